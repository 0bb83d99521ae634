//! The unsafe code of wires and downcasts, on classes of its own so that a sanitizer needs no other crate.

use super::{CompiledGraph, Registry, StepNodes, World};
use crate::prelude::*;
use crate::{Builtins, Loader, Precedence, Settings, SyntaxClasses, structure};
use std::path::Path;
use std::sync::Arc;

/// Its shared part lies behind another field.
#[repr(C)]
struct Adder {
    step: f64,
    last: Cell<f64>,
}

class! {
    /// Adds its argument to a number.
    Adder as "add" {
        new(step: f64 = 1.0);
        inlets {
            /// The number.
            input {
                /// Sends the sum.
                float(value: f64) => add,
            }
        }
        outlets {
            /// The sum.
            sum,
        }
        hooks { shared: last }
    }
}

impl Adder {
    fn new(_: &mut BuildContext, step: f64) -> Self {
        Self { step, last: Cell::new(0.0) }
    }

    fn add(&self, cx: &mut MessageContext, value: f64) {
        self.last.set(value + self.step);
        cx.send_float(0, self.last.get());
    }
}

struct NoSound;

impl CompiledGraph for NoSound {
    fn run(&mut self, _: &World) {}
    fn run_switched(&mut self, _: &World, _: NodeId) {}
    fn reprepare(&mut self, _: &World, _: usize) -> Option<bool> {
        None
    }
    fn bind(&mut self, _: &World) {}
    fn silence_reformatted(&mut self, _: &World) {}
}

/// `count` adders, and `wires` between them by their indices.
fn world(count: usize, wires: &[(usize, usize)]) -> Box<World> {
    let mut text = String::from("#N canvas 0 0 1 1;\n") + &"#X obj 0 0 add;\n".repeat(count);
    text.extend(wires.iter().map(|(from, to)| format!("#X connect {from} 0 {to} 0;\n")));
    let (loader, file) = (Loader::new(Default::default()), Path::new("main.pd"));
    loader.provide(file, santoor_patch::pd::read(&text).unwrap());
    let syntax = SyntaxClasses {
        message_box: "",
        number_box: "",
        symbol_box: "",
        list_box: "",
        array: "",
        scalar: "",
        template: "",
        lone_number: "",
        numbers: "",
    };
    let mut registry = Registry::new(Builtins {
        syntax,
        nodes: &[],
        find_abstraction: |_, _| None,
        advise_on_unknown: |_, _| String::new(),
        preset_names: |_, _| Vec::new(),
        read_preset: |patch, _, _| Err(santoor_patch::Diagnostic::error(patch, None, "none")),
        abstraction_text: |_| None,
    });
    for class in structure::CLASSES.iter().chain([&Adder::CLASS]) {
        registry.add(class, Precedence::Class).unwrap();
    }
    World::build(Settings::default(), Arc::new(registry), loader, |_| Box::new(NoSound), file)
        .unwrap()
}

fn ids(world: &World) -> Vec<NodeId> {
    world.root().boxes.borrow().clone()
}

/// Sends a number to the first box, and returns what each box gave last.
fn send(world: &World, value: f64) -> Vec<f64> {
    let first = world.root().nodes(world).next().unwrap();
    assert!(world.cascade(first, || first.receive(world, 0, Message::Float(value))));
    world.root().nodes(world).map(|node| node.shared::<Cell<f64>>().unwrap().get()).collect()
}

#[test]
fn wires_stay_valid_while_the_arena_grows_and_the_world_moves() {
    // More boxes than one page of the arena holds.
    let world = *world(600, &Vec::from_iter((1..600).map(|to| (0, to))));
    assert_eq!(send(&world, 1.0), [vec![2.0], vec![3.0; 599]].concat());
}

#[test]
fn a_removed_wire_leaves_the_others_and_its_place_is_reused() {
    let world = world(4, &[(0, 1), (0, 2), (0, 3)]);
    let (ids, first) = (ids(&world), world.root().nodes(&world).next().unwrap());
    world.remove_wire(first, 0, ids[1], 0);
    assert_eq!(send(&world, 1.0), [2.0, 0.0, 3.0, 3.0]);
    let links = world.graph.wire_links.len();
    world.add_wire(first, 0, ids[1], 0).unwrap();
    assert_eq!(send(&world, 2.0), [3.0, 4.0, 4.0, 4.0]);
    assert_eq!(world.graph.wire_links.len(), links);
}

#[test]
fn a_downcast_gives_only_the_right_type() {
    let world = world(1, &[]);
    let node = world.node(ids(&world)[0]).unwrap();
    assert_eq!(node.get::<Adder>().map(|adder| adder.step), Some(1.0));
    assert!(node.get::<structure::Subpatch>().is_none() && node.shared::<f64>().is_none());
}

#[test]
fn the_nodes_of_a_step_yield_nothing_for_another_type_or_world() {
    let (own, mut nodes) = (world(2, &[]), StepNodes::with_capacity(2));
    assert!(nodes.members::<Adder>(&own).get(0).is_none());
    nodes.bind(&own, ids(&own).into_iter());
    assert_eq!(nodes.members::<Adder>(&own).get(1).map(|(node, _)| node.id), Some(ids(&own)[1]));
    assert!(nodes.members::<structure::Subpatch>(&own).get(0).is_none());

    drop(own);
    let other = world(2, &[]);
    assert!(nodes.members::<Adder>(&other).get(0).is_none());
    nodes.bind(&other, [ids(&other)[0], other.host().node.id].into_iter());
    assert!(nodes.members::<Adder>(&other).get(0).is_none());
}

#[test]
fn a_removed_node_is_reached_by_no_wire_id_or_step_and_its_slots_are_reused() {
    let (mut world, mut step) =
        (world(4, &[(0, 1), (0, 2), (0, 3), (2, 1), (2, 3)]), StepNodes::with_capacity(1));
    let (old, slots) = (ids(&world), (world.graph.nodes.len(), world.graph.wire_links.len()));
    step.bind(&world, [old[2]].into_iter());
    world.root().boxes.borrow_mut().remove(2);
    world.retire(world.node(old[2]).into_iter());
    world.reclaim();
    assert!(step.members::<Adder>(&world).get(0).is_none());

    let adder = Box::new(Adder { step: 10.0, last: Cell::new(0.0) });
    let new = world.host().add_hidden_node(world.root(), adder).unwrap();
    assert!(world.node(old[2]).is_none());
    assert_eq!(send(&world, 1.0), [2.0, 3.0, 3.0]);
    assert_eq!(new.shared::<Cell<f64>>().unwrap().get(), 0.0);
    [old[1], old[3]].into_iter().for_each(|to| world.add_wire(new, 0, to, 0).unwrap());
    assert_eq!((world.graph.nodes.len(), world.graph.wire_links.len()), slots);
}
