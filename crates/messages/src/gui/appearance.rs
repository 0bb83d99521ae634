//! The messages that have changed how a control or an array looks, kept for the panel.

use santoor_runtime::prelude::*;

/// No class has more kinds of such message.
const MAX_SETTINGS: usize = 12;
const MAX_WORDS: usize = 4;
const POSITION: Symbol = Symbol::of("pos");

/// The last message with one selector.
#[derive(Clone, Copy)]
pub struct Setting {
    pub selector: Symbol,
    pub words: [Option<Atom>; MAX_WORDS],
}

state_fields!(Setting { selector, words });

/// It has no room, and keeps nothing, unless the patch is inspectable.
pub struct Appearance(Vec<Setting>);

state_fields!(Appearance { 0 }
    const FITS_ANY_VERSION: bool = true;
);

impl Appearance {
    pub fn new(cx: &NodeContext) -> StateCell<Self> {
        let room = if cx.world.settings.internal.is_inspectable { MAX_SETTINGS } else { 0 };
        StateCell::new(Self(Vec::with_capacity(room)))
    }

    pub fn settings(&self) -> &[Setting] {
        &self.0
    }

    pub fn note(&mut self, message: Message) {
        let (selector, atoms) = (message.selector(), message.atoms());
        let setting = Setting { selector, words: std::array::from_fn(|at| atoms.get(at).copied()) };
        match self.0.iter().position(|old| old.selector == selector) {
            Some(at) => self.0[at] = setting,
            None if self.0.len() < self.0.capacity() => self.0.push(setting),
            None => {}
        }
    }

    pub fn note_position(&mut self, position: [f32; 2]) {
        self.note(Message::Other(POSITION, &position.map(Atom::from)));
    }

    /// Where the box is, if a message has moved it.
    pub fn position(&self) -> Option<[f32; 2]> {
        let [x, y, ..] = self.0.iter().find(|it| it.selector == POSITION)?.words;
        Some([x?.float()?, y?.float()?])
    }
}
