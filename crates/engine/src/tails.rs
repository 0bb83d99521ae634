//! Lets a patch's echoes and reverberation ring on after the rest of it has faded out.
//!
//! A signal is wet if it comes from a delay line. The wires by which dry sound joins the wet, or enters a delay line
//! or the output, get a fade each.

use crate::signal_wires::{self, SignalWire};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::{NodeId, World};
use santoor_signals::bus_link;

const DELAY_READERS: &[&str] = &["delread~", "delread4~", "echo~"];
/// What comes into these only controls the sound that they make.
const GENERATORS: &[&str] = &[
    "osc~",
    "phasor~",
    "tabosc4~",
    "noise~",
    "adc~",
    "sampler~",
    "readsf~",
    "tabplay~",
    "tabread~",
    "tabread4~",
    "tabreceive~",
    "loop~",
];
const SINKS: &[&str] = &["dac~", "delwrite~", "echo~"];
/// Any of their inlets may carry sound. In other boxes, a dry signal beside a wet one is a gain or a frequency.
const MIXERS: &[&str] = &["+~", "-~", "expr~", "fexpr~", "snake~ in"];

/// Empty if the patch has no delay line.
pub fn dry_wires(world: &World) -> Vec<SignalWire> {
    let is_one_of = |id: NodeId, classes: &[&str]| {
        let object = world.node(id).and_then(|node| node.object());
        object.is_some_and(|object| classes.contains(&object.class().names[0]))
    };
    let all_of = |classes| {
        Vec::from_iter(world.nodes().map(|node| node.id).filter(|&id| is_one_of(id, classes)))
    };
    let readers = all_of(DELAY_READERS);
    if readers.is_empty() {
        return Vec::new();
    }
    let (wires, buses) =
        (signal_wires::all(world), Vec::from_iter(world.nodes().filter_map(bus_link)));
    let mut targets = FxHashMap::<NodeId, Vec<NodeId>>::default();
    for (from, to) in wires.iter().map(|wire| (wire.from, wire.to)).chain(buses.iter().copied()) {
        targets.entry(from).or_default().push(to);
    }
    let downstream = |mut waiting: Vec<NodeId>| {
        let mut found = FxHashSet::from_iter(waiting.iter().copied());
        while let Some(id) = waiting.pop() {
            let next = targets.get(&id).into_iter().flatten();
            waiting.extend(next.filter(|&&to| !is_one_of(to, GENERATORS) && found.insert(to)));
        }
        found
    };
    let (wet, sound) = (downstream(readers), downstream(all_of(GENERATORS)));
    let wet_wires = wires.iter().filter(|wire| wet.contains(&wire.from) && wet.contains(&wire.to));
    let into_wet_buses = buses.iter().filter(|(_, reader)| wet.contains(reader));
    let wet_inlets = FxHashSet::from_iter(
        wet_wires.map(|wire| (wire.to, wire.inlet)).chain(into_wet_buses.map(|bus| (bus.0, 0))),
    );

    let mut dry = Vec::new();
    signal_wires::visit(world, |drawn, [sources, targets]| {
        let is_dry = |(id, _): &(NodeId, usize)| sound.contains(id) && !wet.contains(id);
        let joins = |&(id, inlet): &(NodeId, usize)| {
            wet_inlets.contains(&(id, inlet))
                || is_one_of(id, SINKS)
                || wet.contains(&id) && is_one_of(id, MIXERS)
        };
        if sources.iter().all(is_dry) && targets.iter().any(joins) {
            dry.push(drawn);
        }
    });
    dry
}
