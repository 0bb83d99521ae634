//! `[pointer]`, which walks the scalars of a canvas.

use super::record::{HEAD, Target, pointer_to, send_pointer};
use super::scalar::Scalar;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::*;
use santoor_runtime::structure::CanvasReceiver;
use std::cell::RefCell;

/// The pointer of each `[pointer]` by its box, and of each `[vpointer]` by its name.
#[derive(Default)]
struct Pointers(RefCell<FxHashMap<Owner, Pointer>>);

type Owner = Result<Symbol, NodeId>;

pub struct PointerObject {
    owner: Owner,
    templates: Box<[Atom]>,
}

class! {
    /// Holds a pointer, and moves it along a canvas's scalars. Each argument is a template that gets
    /// an outlet. All `[vpointer NAME]` boxes of one name hold the same pointer.
    PointerObject as "pointer" | "vpointer" {
        new(templates: &[Atom]);
        inlets {
            /// Moves or gives the pointer.
            control {
                /// Gives it.
                bang() => give,
                /// Stores it and gives it.
                pointer(pointer: Pointer) => pass,
                /// Goes to the start of the canvas of that name, such as `pd-data`.
                traverse(canvas: Symbol) => traverse,
                /// Goes back to the start, and gives that.
                rewind() => rewind,
                /// Goes to the next scalar and gives it.
                next() => next,
                /// Like `next` for 0. For 1 it wants a selected scalar, which is an error here.
                vnext(only_selected: f32 = 0.0) => next_selected,
                /// Deletes the scalar, and goes on to the next.
                delete() => delete,
                /// Gives the pointer if it equals that one, and else bangs the last outlet.
                equal(other: Pointer) => compare,
                /// Sends the pointer to a name.
                send(name: Symbol) => send_to,
                /// Sends the rest to the pointer's canvas.
                send-window(message: &[Atom]) => send_to_canvas,
            }
            /// The pointer to hold.
            place {
                /// Stores it.
                pointer(pointer: Pointer) => store,
            }
        }
        outlets {
            /// Pointers to scalars of that argument's template.
            matched[template_count],
            /// Other pointers.
            pointer,
            /// A bang at the end of the canvas.
            end,
        }
        hooks { retire: forget }
    }
}

impl PointerObject {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let (owner, templates) = match (cx.name, arguments) {
            ("vpointer", [Atom::Symbol(name), templates @ ..]) => (Ok(*name), templates),
            _ => (Err(cx.node.id), arguments),
        };
        cx.singleton::<Pointers>().0.borrow_mut().entry(owner).or_default();
        Self { owner, templates: templates.into() }
    }

    /// A name that others may share keeps its pointer.
    fn forget(&self, cx: &NodeContext) {
        if self.owner.map_or(true, |name| cx.is_of_deleted_instance(name)) {
            cx.singleton::<Pointers>().0.borrow_mut().remove(&self.owner);
        }
    }

    fn template_count(&self) -> usize {
        self.templates.len()
    }

    fn store(&self, cx: &NodeContext, pointer: Pointer) {
        cx.singleton::<Pointers>().0.borrow_mut().insert(self.owner, pointer);
    }

    /// The pointer and its box. If it is empty or out of date, that is reported.
    fn place<'a>(&self, cx: &NodeContext<'a>) -> Option<(Pointer, NodeContext<'a>)> {
        let pointer = *cx.singleton::<Pointers>().0.borrow().get(&self.owner)?;
        let node = cx.world.node(NodeId(pointer.node)).filter(|node| !node.is_deleted.get());
        if node.is_none() {
            cx.error("its pointer is empty or out of date; send it `traverse` or a pointer");
        }
        Some((pointer, NodeContext { node: node?, ..*cx }))
    }

    fn give(&self, cx: &mut MessageContext) {
        if let Some((pointer, _)) = self.place(cx) {
            let template = Target::find(cx, pointer).map(|target| target.template.into());
            let outlet = self.templates.iter().position(|name| Some(*name) == template);
            cx.send(outlet.unwrap_or(self.templates.len()), Message::Pointer(pointer));
        }
    }

    fn pass(&self, cx: &mut MessageContext, pointer: Pointer) {
        self.store(cx, pointer);
        self.give(cx);
    }

    fn traverse(&self, cx: &mut MessageContext, name: Symbol) {
        match cx.find::<CanvasReceiver>(name) {
            Some((receiver, _)) => {
                self.store(cx, Pointer { record: HEAD, ..pointer_to(receiver.id) })
            }
            None => cx.error(format_args!("there is no canvas `{}`", cx.text(name))),
        }
    }

    fn rewind(&self, cx: &mut MessageContext) {
        if let Some(receiver) =
            self.place(cx).and_then(|(_, place)| place.canvas().receiver(place.world))
        {
            self.pass(cx, Pointer { record: HEAD, ..pointer_to(receiver.id) });
        }
    }

    fn following(cx: &NodeContext, place: &NodeContext) -> Option<NodeId> {
        let boxes = place.canvas().boxes.borrow();
        let start = boxes.iter().position(|&id| id == place.node.id).map_or(0, |index| index + 1);
        let is_scalar =
            |id: &NodeId| cx.world.node(*id).is_some_and(|it| it.get::<Scalar>().is_some());
        boxes[start..].iter().copied().find(is_scalar).filter(|_| cx.spend_on_moving(start))
    }

    fn go_to(&self, cx: &mut MessageContext, scalar: Option<NodeId>) {
        self.store(cx, scalar.map_or(Pointer::EMPTY, pointer_to));
        if scalar.is_some() { self.give(cx) } else { cx.send_bang(self.templates.len() + 1) }
    }

    fn next(&self, cx: &mut MessageContext) {
        if let Some((_, place)) = self.place(cx) {
            self.go_to(cx, Self::following(cx, &place));
        }
    }

    fn next_selected(&self, cx: &mut MessageContext, only_selected: f32) {
        if only_selected == 0.0 {
            self.next(cx);
        } else {
            cx.error("nothing can be selected, since there is no window; use `next`");
        }
    }

    fn delete(&self, cx: &mut MessageContext) {
        match self.place(cx) {
            Some((Pointer { record: 0, .. }, place)) if place.node.get::<Scalar>().is_some() => {
                let following = Self::following(cx, &place);
                place.delete_box();
                self.go_to(cx, following);
            }
            Some(_) => cx.error("only a scalar on a canvas can be deleted"),
            None => {}
        }
    }

    fn compare(&self, cx: &mut MessageContext, other: Pointer) {
        match self.place(cx) {
            Some((pointer, _)) if pointer == other => self.give(cx),
            Some(_) => cx.send_bang(self.templates.len() + 1),
            None => {}
        }
    }

    fn send_to(&self, cx: &mut MessageContext, name: Symbol) {
        if let Some((pointer, _)) = self.place(cx) {
            send_pointer(cx, name, pointer);
        }
    }

    fn send_to_canvas(&self, cx: &mut MessageContext, words: &[Atom]) {
        if let Some(receiver) = self.place(cx).and_then(|(_, it)| it.canvas().receiver(it.world)) {
            cx.on_behalf_of(receiver).receive(0, Message::from_words(words));
        }
    }
}
