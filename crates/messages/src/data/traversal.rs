//! `[pointer]`, which walks the scalars of a canvas.

use super::paths;
use super::record::{HEAD, Target, pointer_to, send_pointer};
use super::scalar::Scalar;
use super::template::Kind;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::*;
use std::cell::RefCell;

/// The pointer of each `[pointer]` by its box, and of each `[vpointer]` by its name.
#[derive(Default)]
struct Pointers(RefCell<FxHashMap<Owner, Pointer>>);

type Owner = Result<Symbol, NodeId>;

pub struct PointerObject {
    owner: Owner,
    templates: Box<[Atom]>,
    /// A `[vpointer]` answers with a bang where a `[pointer]` reports that it has none.
    bangs_if_empty: bool,
}

class! {
    /// Holds a pointer, and moves it along a canvas's scalars. Each argument is a template that gets
    /// an outlet. All `[vpointer NAME]` boxes of one name hold the same pointer, which can also be sent
    /// to that name.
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
                /// Goes this many scalars on and gives that one. With a template, only its scalars count.
                next(count: f32 = 1.0, template: Symbol = Symbol::EMPTY, only_selected: f32 = 0.0) => next,
                /// Goes to the canvas's scalar whose `x` and `y` are nearest, and gives it.
                nearest(x: f32, y: f32) => nearest,
                /// Sends the values of these fields out of the last outlet. A field of an array's element is
                /// written `ARRAY INDEX FIELD`.
                get(fields: &[Atom]) => get,
                /// Changes fields, each written as for `get` and then its value. A text takes all that
                /// follows. Given a pointer, stores that.
                set(fields_and_values: &[Atom]) => set,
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
            /// The name of a `[vpointer]`.
            name: Hidden {
                /// Stores it.
                pointer(pointer: Pointer) => store,
                /// Is left to other receivers of the name.
                anything() => ignore,
            }
        }
        outlets {
            /// Pointers to scalars of that argument's template.
            matched[template_count],
            /// Other pointers.
            pointer,
            /// A bang at the end of the canvas, or if a `[vpointer]` has no pointer. Also the answer to `get`.
            end,
        }
        hooks { retire: forget }
    }
}

/// `None` for any other box of a canvas.
fn scalar<'a>(cx: &NodeContext<'a>, id: NodeId) -> Option<Target<'a>> {
    cx.world.node(id)?.get::<Scalar>()?;
    Target::find(cx, pointer_to(id))
}

impl PointerObject {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let (owner, templates) = match (cx.name, arguments) {
            ("vpointer", [Atom::Symbol(name), templates @ ..]) => (Ok(*name), templates),
            _ => (Err(cx.node.id), arguments),
        };
        cx.singleton::<Pointers>().0.borrow_mut().entry(owner).or_default();
        if let Ok(name) = owner {
            cx.bind(name, 2);
        }
        Self { owner, templates: templates.into(), bangs_if_empty: cx.name == "vpointer" }
    }

    fn ignore(&self, _: &mut MessageContext) {}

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

    fn last_outlet(&self) -> usize {
        self.templates.len() + 1
    }

    /// The pointer and its box. If it is empty or out of date, that is reported.
    fn place<'a>(&self, cx: &mut MessageContext<'a>) -> Option<(Pointer, NodeContext<'a>)> {
        let pointer = *cx.singleton::<Pointers>().0.borrow().get(&self.owner)?;
        let node = cx.world.node(NodeId(pointer.node)).filter(|node| !node.is_deleted.get());
        match node {
            Some(node) => return Some((pointer, NodeContext { node, ..**cx })),
            None if self.bangs_if_empty => cx.send_bang(self.last_outlet()),
            None => {
                cx.error("its pointer is empty or out of date; send it `traverse` or a pointer")
            }
        }
        None
    }

    /// The same for a pointer that must be to a scalar or an element.
    fn target<'a>(&self, cx: &mut MessageContext<'a>) -> Option<Target<'a>> {
        let (pointer, _) = self.place(cx)?;
        if self.bangs_if_empty && Target::find(cx, pointer).is_none() {
            cx.send_bang(self.last_outlet());
            return None;
        }
        Target::expect(cx, pointer, Symbol::EMPTY)
    }

    fn get(&self, cx: &mut MessageContext, fields: &[Atom]) {
        if !fields.is_empty()
            && let Some(target) = self.target(cx)
        {
            let mut values = cx.list();
            if paths::get(cx, target, fields, &mut values).is_some() {
                cx.send_list(self.last_outlet(), &values);
            }
        }
    }

    fn set(&self, cx: &mut MessageContext, words: &[Atom]) {
        if let [Atom::Pointer(pointer)] = *words {
            self.store(cx, pointer);
        } else if let Some(target) = self.target(cx) {
            paths::set(cx, target, words);
        }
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
        match cx.find_canvas(name) {
            Some(receiver) => self.store(cx, Pointer { record: HEAD, ..pointer_to(receiver.id) }),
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

    /// The scalar that is `skipped` after the next. With a template, only its scalars count.
    fn following(
        cx: &NodeContext,
        place: &NodeContext,
        skipped: usize,
        template: Symbol,
    ) -> Option<NodeId> {
        let boxes = place.canvas().boxes.borrow();
        let start = boxes.iter().position(|&id| id == place.node.id).map_or(0, |index| index + 1);
        let is_any = [Symbol::EMPTY, const { Symbol::of("-") }].contains(&template);
        let counts =
            |id: &NodeId| scalar(cx, *id).is_some_and(|it| is_any || it.template == template);
        let passed = boxes[start..].iter().copied().take_while(|_| cx.spend(1));
        passed.filter(counts).nth(skipped).filter(|_| cx.spend_on_moving(start))
    }

    fn go_to(&self, cx: &mut MessageContext, scalar: Option<NodeId>) {
        self.store(cx, scalar.map_or(Pointer::EMPTY, pointer_to));
        if scalar.is_some() { self.give(cx) } else { cx.send_bang(self.last_outlet()) }
    }

    fn next(&self, cx: &mut MessageContext, count: f32, template: Symbol, only_selected: f32) {
        if only_selected != 0.0 {
            return cx.error("nothing can be selected, since there is no window; use `next`");
        }
        let Some((_, place)) = self.place(cx) else { return };
        let found = match (count as usize).checked_sub(1) {
            Some(skipped) => Self::following(cx, &place, skipped, template),
            None => scalar(cx, place.node.id).map(|_| place.node.id),
        };
        self.go_to(cx, found);
    }

    fn next_selected(&self, cx: &mut MessageContext, only_selected: f32) {
        self.next(cx, 1.0, Symbol::EMPTY, only_selected);
    }

    fn nearest(&self, cx: &mut MessageContext, x: f32, y: f32) {
        let Some((_, place)) = self.place(cx) else { return };
        let distance = |target: Target| {
            let [across, down] = [("x", x), ("y", y)].map(|(name, wanted)| {
                let field =
                    Some(Symbol::of(name)).filter(|&it| target.kind(it) == Some(Kind::Float));
                field.and_then(|field| target.get(field)?.float()).unwrap_or(0.0) - wanted
            });
            across * across + down * down
        };
        let nodes = place.canvas().nodes(cx.world).take_while(|_| cx.spend(1));
        let distances = nodes.filter_map(|node| Some((node.id, distance(scalar(cx, node.id)?))));
        let best = distances.filter(|(_, it)| it.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((id, _)) = best {
            self.go_to(cx, Some(id));
        }
    }

    fn delete(&self, cx: &mut MessageContext) {
        match self.place(cx) {
            Some((Pointer { record: 0, .. }, place)) if place.node.get::<Scalar>().is_some() => {
                let following = Self::following(cx, &place, 0, Symbol::EMPTY);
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
            Some(_) => cx.send_bang(self.last_outlet()),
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
