//! The boxes by which a patch refers to its own canvas: `[namecanvas]`, `[pdcontrol]` and `[savestate]`.

use crate::id::CanvasId;
use crate::prelude::*;

fn forward_to_canvas(cx: &mut MessageContext, message: Message) {
    if let Some(receiver) = cx.canvas().receiver(cx.world) {
        cx.on_behalf_of(receiver).receive(0, message);
    }
}

pub struct CanvasName;

class! {
    /// Gives its canvas a name of its own to send messages to.
    CanvasName as "namecanvas" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// That name.
            name: Hidden {
                /// Goes to the canvas.
                anything(message: Message) => pass,
            }
        }
    }
}

impl CanvasName {
    fn new(cx: &mut BuildContext, name: Symbol) -> Self {
        cx.bind(name, 0);
        Self
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        forward_to_canvas(cx, message);
    }
}

pub struct PdControl;

class! {
    /// Tells a patch about itself. A level of 1 means the patch that holds this abstraction, and so on.
    PdControl as "pdcontrol" {
        new();
        inlets {
            /// What to ask.
            question {
                /// Gives the patch's folder, or the path of a file in it.
                dir(level: f32 = 0.0, file: Option<Symbol>) => folder,
                /// Gives the patch's arguments.
                args(level: f32 = 0.0) => arguments,
                /// Gives 0, as there is no window.
                isvisible() => is_visible,
                /// Sends the rest to the canvas.
                sendcanvas(message: &[Atom]) => send_to_canvas,
                /// Does nothing: santoor starts no browser.
                browse() => ignore,
            }
        }
        outlets {
            /// The answer.
            answer,
        }
    }
}

impl PdControl {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn folder(&self, cx: &mut MessageContext, level: f32, file: Option<Symbol>) {
        let mut path = cx.full_folder(cx.scope_above(level as usize));
        path.extend(file.map(|file| cx.text(file).clone()));
        cx.send_symbol(0, cx.intern(&path.to_string_lossy()));
    }

    fn arguments(&self, cx: &mut MessageContext, level: f32) {
        cx.send_list(0, &cx.scope_above(level as usize).arguments);
    }

    fn is_visible(&self, cx: &mut MessageContext) {
        cx.send_float(0, 0.0);
    }

    fn send_to_canvas(&self, cx: &mut MessageContext, words: &[Atom]) {
        forward_to_canvas(cx, Message::from_words(words));
    }

    fn ignore(&self, _: &mut MessageContext) {}
}

pub struct SavedState;

class! {
    /// Gives an abstraction the lists that Pd saved with its box or its `[clone]`, before any loadbang.
    SavedState as "savestate" {
        new();
        inlets {
            /// What to save.
            state {
                /// Does nothing, as santoor saves no patch.
                list() => ignore,
            }
        }
        outlets {
            /// Each saved list.
            restored,
            /// Pd's request to save, which never comes.
            saving,
        }
    }
}

impl SavedState {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn ignore(&self, _: &mut MessageContext) {}
}

/// The record is the word `saved`, and then a list for each `[savestate]` in the canvas.
pub(super) fn restore_state(cx: &NodeContext, canvas: CanvasId, record: &[Atom]) {
    let mut list = cx.list();
    // What a message box would expand was a plain symbol when it was saved.
    list.extend(record.iter().skip(1).map(|&atom| match atom {
        Atom::Float(_) | Atom::Symbol(_) | Atom::Pointer(_) => atom,
        Atom::DollarSymbol(text) => text.into(),
        Atom::Dollar(index) => cx.intern(&format!("${index}")).into(),
        Atom::Semicolon => cx.intern(";").into(),
        Atom::Comma => cx.intern(",").into(),
    }));
    cx.world.canvas(canvas).visit_boxes(cx.world, &|node_cx| {
        if node_cx.node.get::<SavedState>().is_some() {
            node_cx.enter(|cx| cx.send_list(0, &list));
        }
    });
}
