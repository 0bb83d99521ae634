//! The box that every patch has for the mouse and the keyboard. They act through its messages, so a recorded score
//! replays them.
//!
//! A message names a box by its route: the index of each box on the way with that of its copy, then its own index, and
//! then the [`checksum`] of its text. So one that was meant for another version of the patch moves no box with another text.

use super::atoms::AtomBox;
use super::parameter::control_of;
use crate::data::Scalar;
use crate::desktop;
use crate::message_box::MessageBox;
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::GUI;
use santoor_runtime::shared::table::Table;
use santoor_runtime::{Canvas, Node, World};

const CLICK: Symbol = Symbol::of("click");
const MOVE: Symbol = Symbol::of("move");
const TYPE: Symbol = Symbol::of("type");
const DRAW: Symbol = Symbol::of("draw");

pub struct GuiInput;

class! {
    /// The receiver of what is done on the panel's drawing.
    GuiInput as "#gui" {
        new();
        inlets {
            /// What was done.
            action: Hidden {
                /// A route, and then `click`, `move VALUE`, `type WORDS...` or `draw INDEX VALUE INDEX VALUE`.
                list(route_and_action: &[Atom]) => act,
                /// A key has gone down or up.
                key(is_down: f32, number: f32, name: Symbol) => press_key,
            }
        }
    }
}

/// It has six digits, which a score keeps.
pub fn checksum(label: Symbol) -> u32 {
    label.short_hash() % 1_000_000
}

pub fn is_scalar(node: &Node) -> bool {
    node.get::<Scalar>().is_some()
}

/// The boxes that a route counts. Scalars come and go too often, and other open patches follow those of the first.
pub fn routed_boxes<'a>(world: &'a World, canvas: &'a Canvas) -> impl Iterator<Item = &'a Node> {
    let opened = (0..).map_while(move |index| world.opened_patch_box(index));
    let opened = opened.take_while(|_| canvas.id == world.root().id);
    canvas.nodes(world).filter(|node| !is_scalar(node)).chain(opened)
}

fn box_at<'a>(world: &'a World, route: &[Atom]) -> Option<&'a Node> {
    let index = |atom: &Atom| atom.float().map(|index| index as usize);
    let child = |canvas, at| routed_boxes(world, canvas).nth(index(at)?);
    let (steps, [last, sum]) = route.split_last_chunk()?;
    let canvas = steps.chunks(2).try_fold(world.root(), |canvas, step| {
        child(canvas, &step[0])?.canvases(world).nth(index(step.get(1)?)?)
    })?;
    child(canvas, last).filter(|node| index(sum) == Some(checksum(node.origin.label) as usize))
}

/// Sets the points on the line between two, each an index and a value.
fn draw(cx: &NodeContext, table: &Table, [from, first, to, last]: [f64; 4]) {
    let [from, to] = [from, to].map(|index| (index as usize).min(table.samples.length(cx) - 1));
    table.samples.edit_in_parts(cx, from.min(to)..from.max(to) + 1, |start, part| {
        for (index, point) in (start..).zip(part) {
            let share = index.abs_diff(to) as f64 / from.abs_diff(to).max(1) as f64;
            *point = (last + share * (first - last)) as f32;
        }
    });
}

impl GuiInput {
    fn new(cx: &mut BuildContext) -> Self {
        cx.bind(cx.intern(GUI), 0);
        Self
    }

    fn act(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        use Atom::Float;
        let (route, action) =
            atoms.split_at(atoms.iter().take_while(|it| it.float().is_some()).count());
        let Some(node) = box_at(cx.world, route) else {
            return cx.warn("a click or move in the panel is left out, since its box has changed");
        };
        let (action, mut cx) = (Message::from_words(action), cx.on_behalf_of(node));
        let control = control_of(*cx);
        match (action, control, node.get::<AtomBox>(), node.shared::<Table>()) {
            // To a message box with fields, `click` is a word like any other.
            (Message::Other(CLICK, []), ..) if node.get::<MessageBox>().is_some() => {
                cx.receive(0, Message::Float(0.0))
            }
            (Message::Other(CLICK, []), ..) if !node.shape().inlets.is_empty() => {
                cx.receive(0, action)
            }
            (Message::Other(MOVE, &[Float(value)]), Some(control), ..) => {
                control.set_value(&cx, value);
                control.send_value(&mut cx);
            }
            (Message::Other(TYPE, words), _, Some(atom_box), _) => atom_box.enter(&mut cx, words),
            (
                Message::Other(DRAW, &[Float(from), Float(first), Float(to), Float(last)]),
                ..,
                Some(table),
            ) => draw(&cx, table, [from, first, to, last]),
            _ => cx.warn("the panel cannot do that to this box"),
        }
    }

    fn press_key(&self, cx: &mut MessageContext, is_down: f32, number: f32, name: Symbol) {
        desktop::press_key(cx, is_down != 0.0, number, name);
    }
}

/// Recorded scores hold it.
#[test]
fn the_checksum_of_a_text_stays_the_same() {
    assert_eq!(checksum(Symbol::of("{440}")), 749_753);
}
