//! The messages that have changed how a control or an array looks, kept for the panel.

use santoor_runtime::prelude::*;

/// Room for the last message of each kind. An array's have the labels of its axes.
pub const CONTROL_ATOMS: usize = 48;
pub const ARRAY_ATOMS: usize = 192;
const MAX_WORDS: usize = 64;
const POSITION: Symbol = Symbol::of("pos");

/// The last message with each selector, with a semicolon after each. It keeps nothing unless the patch is inspectable.
pub struct Appearance(Vec<Atom>);

state_fields!(Appearance { 0 }
    const FITS_ANY_VERSION: bool = true;
);

impl Appearance {
    pub fn new(cx: &NodeContext, atoms: usize) -> StateCell<Self> {
        let room = if cx.world.settings.internal.is_inspectable { atoms } else { 0 };
        StateCell::new(Self(Vec::with_capacity(room)))
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.0
    }

    fn find(&self, selector: Symbol) -> Option<std::ops::Range<usize>> {
        let mut end = 0;
        self.0.split_inclusive(|atom| *atom == Atom::Semicolon).find_map(|message| {
            end += message.len();
            (message[0] == Atom::Symbol(selector)).then(|| end - message.len()..end)
        })
    }

    pub fn note(&mut self, message: Message) {
        self.0.drain(self.find(message.selector()).unwrap_or_default());
        if let Some(room) = (self.0.capacity() - self.0.len()).checked_sub(2) {
            let words =
                message.atoms().iter().filter(|it| matches!(it, Atom::Float(_) | Atom::Symbol(_)));
            self.0.push(message.selector().into());
            self.0.extend(words.take(room.min(MAX_WORDS)).chain([&Atom::Semicolon]));
        }
    }

    pub fn note_position(&mut self, position: [f32; 2]) {
        self.note(Message::Other(POSITION, &position.map(Atom::from)));
    }

    /// Where the box is, if a message has moved it.
    pub fn position(&self) -> Option<[f32; 2]> {
        let [_, x, y, ..] = self.0[self.find(POSITION)?] else { return None };
        Some([x.float()?, y.float()?])
    }
}
