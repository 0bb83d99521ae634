//! The plain number, symbol and list boxes.

use super::control::{Adjustable, as_name, expanded};
use super::parameter_range::ParameterRange;
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::parameter::Overlay;

const RESERVED_ATOMS: usize = 64;

#[derive(Clone, Copy)]
enum Kind {
    Number,
    Symbol,
    List,
}

pub struct AtomBox {
    kind: Kind,
    pub(super) contents: StateCell<Vec<Atom>>,
    receive: Option<Symbol>,
    send: Option<Symbol>,
    range: (f64, f64),
    overlay: Cell<Option<Overlay>>,
}

class! {
    /// A box that shows a number, a symbol or a list. A receive name takes the place of its inlet,
    /// and a send name that of its outlet.
    AtomBox as "#floatatom" | "#symbolatom" | "#listbox" {
        new(saved_settings: &[Atom]);
        inlets {
            /// What to hold.
            value {
                /// Sends the contents.
                bang() => output,
                /// Sets the contents and sends them. A number or symbol box takes the first atom.
                list(atoms: &[Atom]) => pass,
                /// Sets the contents without sending them.
                set(atoms: &[Atom]) => set,
            }
        }
        outlets {
            /// The contents.
            value[outlets],
        }
        state { contents, overlay }
        hooks { kinds: hide_inlet, tick: output }
    }
}

impl AtomBox {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let [receive, send] = [5, 6].map(|position| name(cx, *settings.get(position)?));
        receive.inspect(|name| cx.listen(*name, 0));
        let (kind, contents) = match cx.name {
            "#floatatom" => (Kind::Number, vec![Atom::Float(0.0)]),
            "#symbolatom" => (Kind::Symbol, vec![Atom::Symbol(Symbol::EMPTY)]),
            _ => (Kind::List, Vec::with_capacity(RESERVED_ATOMS)),
        };
        let limit = |position: usize| {
            settings.get(position).and_then(|atom| atom.float()).map_or(0.0, f64::from)
        };
        Self {
            kind,
            contents: StateCell::new(contents),
            receive,
            send,
            range: (limit(1), limit(2)),
            overlay: Cell::new(None),
        }
    }

    fn outlets(&self) -> usize {
        usize::from(self.send.is_none())
    }

    fn hide_inlet(&self, shape: &mut Shape) {
        if self.receive.is_some() {
            shape.set_kinds(&[PortKind::Hidden], &[]);
        }
    }

    /// An atom of the wrong kind becomes 0, or the symbol `float`.
    fn set(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let kept = match (self.kind, atoms) {
            (Kind::List, _) => atoms,
            (_, []) => return,
            (Kind::Number, [Atom::Float(_), ..]) | (Kind::Symbol, [Atom::Symbol(_), ..]) => {
                &atoms[..1]
            }
            (Kind::Number, _) => &[Atom::Float(0.0)],
            (Kind::Symbol, _) => &[Atom::Symbol(Symbol::FLOAT)],
        };
        kept.clone_into(&mut self.contents.edit(cx));
    }

    #[inline(always)]
    fn pass(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        match (self.kind, atoms, self.send) {
            (Kind::Number, &[Atom::Float(value), ..], None) if self.overlay.get().is_none() => {
                self.set_value(cx, value);
                cx.send_float(0, value);
            }
            _ => self.set_and_output(&mut cx.reborrow(), atoms),
        }
    }

    fn set_and_output(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        // An empty list is a bang, and only `set` empties a list box.
        if !atoms.is_empty() {
            self.set(cx, atoms);
        }
        self.output(cx);
    }

    /// What typing into it does.
    pub(super) fn enter(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.set(cx, atoms);
        self.output(cx);
    }

    fn output(&self, cx: &mut MessageContext) {
        if self.overlay.get().is_some() {
            return self.send_overlaid(cx);
        }
        let mut atoms = cx.list();
        atoms.extend_from_slice(&self.contents.read(cx));
        let message = match (self.kind, &atoms[..]) {
            (Kind::Number | Kind::Symbol, [atom]) => Message::from_atom(*atom),
            _ => Message::List(&atoms),
        };
        match self.send {
            None => cx.send(0, message),
            Some(_) if self.send == self.receive => {
                cx.error("its send and receive names are the same, which would loop; change one");
            }
            Some(name) => {
                // There is no wire, but a reload asks the outlet what was sent last.
                cx.send(0, message);
                cx.send_to(name, message);
            }
        }
    }
}

impl Adjustable for AtomBox {
    fn addresses(&self) -> [Option<Symbol>; 2] {
        [self.receive, self.send]
    }

    fn range(&self) -> Option<ParameterRange> {
        matches!(self.kind, Kind::Number).then(|| ParameterRange::of_range(self.range, false))
    }

    fn get(&self, cx: &NodeContext) -> f64 {
        if let [Atom::Float(value)] = self.contents.read(cx)[..] { value } else { 0.0 }
    }

    fn set_value(&self, cx: &NodeContext, value: f64) {
        self.contents.edit(cx).fill(Atom::Float(value));
    }

    fn send_value(&self, cx: &mut MessageContext) {
        self.output(cx);
    }

    fn overlay(&self) -> &Cell<Option<Overlay>> {
        &self.overlay
    }
}

/// A saved `-` is no name, so a name that starts with one is saved with two. Old files have `#` for `$`.
fn name(cx: &NodeContext, saved: Atom) -> Option<Symbol> {
    let text = cx.text(as_name(cx, saved)?);
    let name = text.strip_prefix('-').map_or_else(|| text.replace('#', "$"), str::to_owned);
    (!name.is_empty()).then(|| expanded(cx, cx.intern(&name)))
}
