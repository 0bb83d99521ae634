//! The hidden node that takes a canvas's messages, such as `obj` and `connect`.

use crate::Node;
use crate::prelude::*;
use crate::shared::table::Table;
use santoor_patch::atom::Word;
use santoor_patch::{Item, ItemKind, Position, Span, lexer};

/// What Pd's editor would act on. To drop these without a word would hide a change that never came.
const EDITOR_MESSAGES: &[&str] = &[
    "cut",
    "paste",
    "duplicate",
    "undo",
    "mouse",
    "key",
    "read",
    "write",
    "mergefile",
    "menusave",
];

pub struct CanvasReceiver {
    name: Cell<Symbol>,
}

class! {
    /// A canvas, as the receiver `pd-NAME` of a subpatch, `pd-FILE` of a file, or by `[namecanvas]`.
    /// Boxes are counted from 0 in the order that they were made.
    CanvasReceiver as "#canvas" {
        new();
        inlets {
            /// Messages to the canvas.
            name: Hidden {
                /// Makes an object box, from its place and its text. It gets no loadbang yet.
                obj(place_and_text: &[Atom]) => add_object,
                /// Makes a message box.
                msg(place_and_text: &[Atom]) => add_message,
                /// Makes a comment.
                text(place_and_text: &[Atom]) => add_comment,
                /// Makes a number box.
                floatatom(place_and_settings: &[Atom]) => add_number_box,
                /// Makes a symbol box.
                symbolatom(place_and_settings: &[Atom]) => add_symbol_box,
                /// Makes a list box.
                listbox(place_and_settings: &[Atom]) => add_list_box,
                /// Makes an array. With only a name, deletes the canvas's array of that name.
                array(name_and_size: &[Atom]) => add_array,
                /// Makes a scalar.
                scalar(template_and_values: &[Atom]) => add_scalar,
                /// Wires an outlet to an inlet.
                connect(from: f32, outlet: f32, to: f32, inlet: f32) => connect,
                /// Removes that wire.
                disconnect(from: f32, outlet: f32, to: f32, inlet: f32) => disconnect,
                /// Deletes every box.
                clear() => clear,
                /// Sends loadbang to every box.
                loadbang() => fire,
                /// Changes the NAME in `pd-NAME`.
                rename(name: Symbol) => rename,
                /// Closes a patch that `pd open` has opened.
                menuclose() => close,
                /// Concerns Pd's window, and does nothing.
                anything(message: Message) => ignore,
            }
        }
    }
}

fn word(cx: &NodeContext, atom: Atom) -> Word {
    match atom {
        Atom::Float(value) => Word::Number(value),
        Atom::Symbol(symbol) => lexer::restore(Word::Symbol(cx.text(symbol).clone())),
        other => lexer::restore(Word::Symbol(cx.show(&[other]).to_string())),
    }
}

fn add(cx: &NodeContext, kind: ItemKind, atoms: &[Atom]) {
    let placed = if matches!(kind, ItemKind::Array | ItemKind::Scalar) { 0 } else { 2 };
    let (place, text) = atoms.split_at(placed.min(atoms.len()));
    let [x, y] = [0, 1].map(|at| place.get(at).and_then(|it| it.float()).unwrap_or(0.0) as i32);
    let span = Span { line: cx.node.origin.line, ..Span::default() };
    let item = Item::new(kind, text.iter().map(|&atom| word(cx, atom)).collect(), span);
    cx.add_box(&Item { position: Position { x, y }, ..item });
}

impl CanvasReceiver {
    fn new(_: &mut BuildContext) -> Self {
        Self::nameless()
    }

    pub(crate) fn nameless() -> Self {
        Self { name: Cell::new(Symbol::EMPTY) }
    }

    /// With its `pd-`.
    pub fn name(&self) -> Symbol {
        self.name.get()
    }

    pub(crate) fn rename(&self, cx: &NodeContext, name: Symbol) {
        let name = cx.intern(&format!("pd-{}", cx.text(name)));
        cx.unbind(self.name.replace(name));
        cx.bind(name, 0);
    }

    fn add_object(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::Object, atoms);
    }

    fn add_message(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::Message, atoms);
    }

    fn add_comment(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::Comment, atoms);
    }

    fn add_number_box(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::NumberBox, atoms);
    }

    fn add_symbol_box(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::SymbolBox, atoms);
    }

    fn add_list_box(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::ListBox, atoms);
    }

    fn add_array(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let [Atom::Symbol(name)] = *atoms else { return add(cx, ItemKind::Array, atoms) };
        let is_its_own =
            |node: &&Node| node.canvas == cx.node.canvas && node.shape().outlets.is_empty();
        match cx.find::<Table>(name).map(|(node, _)| node).filter(is_its_own) {
            Some(node) => NodeContext { node, ..**cx }.delete_box(),
            None => cx.error(format_args!("this canvas has no array {} to delete", cx.text(name))),
        }
    }

    fn add_scalar(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        add(cx, ItemKind::Scalar, atoms);
    }

    fn connect(&self, cx: &mut MessageContext, from: f32, outlet: f32, to: f32, inlet: f32) {
        let ends = [from, outlet, to, inlet].map(|number| number as i32 as usize);
        if let Err(error) = cx.connect_boxes(ends) {
            cx.error(format_args!("cannot `connect {from} {outlet} {to} {inlet}`: {error}"));
        }
    }

    fn disconnect(&self, cx: &mut MessageContext, from: f32, outlet: f32, to: f32, inlet: f32) {
        cx.disconnect_boxes([from, outlet, to, inlet].map(|number| number as i32 as usize));
    }

    fn clear(&self, cx: &mut MessageContext) {
        cx.clear_canvas();
    }

    fn fire(&self, cx: &mut MessageContext) {
        cx.canvas().loadbang_within(cx.world);
    }

    fn close(&self, cx: &mut MessageContext) {
        if !cx.close_patch() && cx.canvas().parent.is_none() {
            cx.warn("the first patch cannot be closed by a message, and plays on");
        }
    }

    fn ignore(&self, cx: &mut MessageContext, message: Message) {
        let is_taken = cx.externals().is_some_and(|it| it.send_to_canvas(cx, message));
        let selector = cx.text(message.selector());
        if !is_taken && EDITOR_MESSAGES.contains(&selector.as_str()) {
            cx.warn(format_args!("`{selector}` needs Pd's editor, and does nothing here"));
        }
    }
}
