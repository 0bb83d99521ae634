//! Finds where the sound of an edit ends up: the output channels and the delay lines downstream
//! of it. Only those are faded, so that the rest of the patch goes on exactly as it would have.

use super::diff::{Diff, Pair};
use crate::signal_wires::SignalWire;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_dsp::declick::{FadeSpec, lookback_for};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{PrepareContext, Resource, Use};
use santoor_runtime::structure::Block;
use santoor_runtime::{Node, NodeId, World};
use santoor_signals::output_channel;

#[derive(Default)]
pub struct AffectedOutputs {
    boxes: FxHashSet<NodeId>,
    /// The inlets of `[dac~]` boxes, of which one may be touched and another not.
    inlets: FxHashSet<(NodeId, usize)>,
    /// Set by an edit whose reach cannot be told, such as the removal of a `[throw~]`.
    is_everywhere: bool,
    /// The boxes that may keep their input to play it later.
    delaying: Vec<NodeId>,
}

/// Something that signal boxes share by name. A missing holder stands for any.
type Shared = (Resource, Option<NodeId>);

impl AffectedOutputs {
    /// `is_reached` adds boxes to those that have been edited.
    pub fn of(world: &World, diff: &Diff, is_reached: impl Fn(NodeId) -> bool) -> Self {
        let (mut affected, Diff { old, new, pairs, successors, .. }) = (Self::default(), diff);
        // The first field is the box's clock, which makes no sound.
        let is_alike = |pair: &&Pair| {
            !pair.is_retyped
                && !is_reached(pair.new.node)
                && pair.old.fingerprints[1..] == pair.new.fingerprints[1..]
                && pair.old.scalars == pair.new.scalars
        };
        let alike = FxHashSet::from_iter(pairs.iter().filter(is_alike).map(|pair| pair.new.node));
        let edited = world.nodes().filter(|node| !alike.contains(&node.id));
        for node in edited.filter(|node| node.object().is_some()) {
            affected.is_everywhere |= node.get::<Block>().is_some();
            // A float to a clone's signal inlet is kept by the clone, not by the ports inside.
            let has_scalars = node.shape().inlets.iter().any(|(kind, _)| kind.has_scalar());
            let ports = node.canvases(world).filter(|_| has_scalars);
            affected.boxes.extend(ports.flat_map(|canvas| canvas.inlets.borrow().clone()));
            affected.inlets.extend((0..node.shape().inlets.len()).map(|inlet| (node.id, inlet)));
            affected.boxes.insert(node.id);
        }
        let kept = pairs.iter().filter(|pair| !pair.is_retyped).map(|pair| pair.old.node);
        let kept = FxHashSet::from_iter(kept);
        affected.is_everywhere |= old.sinks.iter().any(|node| !kept.contains(node));

        let mut before = FxHashSet::default();
        for wire in &old.wires {
            match [wire.from, wire.to].map(|end| successors.get(&end).copied()) {
                [Some(from), Some(to)] => before.insert(SignalWire { from, to, ..*wire }),
                [None, Some(to)] => affected.touch(to, wire.inlet),
                _ => false,
            };
        }
        for wire in before.symmetric_difference(&new.wires.iter().copied().collect()) {
            affected.touch(wire.to, wire.inlet);
        }
        affected.spread(world, &new.wires);
        affected.touch_further_channels(world);
        affected.inlets.retain(|&(node, inlet)| {
            world.node(node).is_some_and(|node| output_channel(node, inlet).is_some())
        });
        let is_touched = |node: &&Node| affected.is_everywhere || affected.boxes.contains(&node.id);
        let delaying = world.nodes().filter(is_touched).filter(|node| is_delaying(node));
        Self { delaying: delaying.map(|node| node.id).collect(), ..affected }
    }

    /// For when boxes that messages made are gone.
    pub fn everywhere(world: &World) -> Self {
        let delaying = world.nodes().filter(|node| is_delaying(node)).map(|node| node.id).collect();
        Self { is_everywhere: true, delaying, ..Self::default() }
    }

    /// True if the box was untouched until now.
    fn touch(&mut self, node: NodeId, inlet: usize) -> bool {
        self.inlets.insert((node, inlet));
        self.boxes.insert(node)
    }

    /// No wire leads to a channel instance, so it follows its box.
    fn touch_further_channels(&mut self, world: &World) {
        for (id, inlet) in Vec::from_iter(self.inlets.iter().copied()) {
            let instances = world
                .node(id)
                .into_iter()
                .flat_map(|node| NodeContext { world, node }.existing_channel_instances());
            instances.for_each(|(_, instance)| _ = self.touch(instance.id, inlet));
        }
    }

    fn spread(&mut self, world: &World, all: &[SignalWire]) {
        let mut wires = FxHashMap::<_, Vec<_>>::default();
        all.iter().for_each(|wire| wires.entry(wire.from).or_default().push(wire));
        let mut readers = FxHashMap::<Shared, Vec<_>>::default();
        let mut writings = FxHashMap::<NodeId, Vec<Shared>>::default();
        for node in world.nodes() {
            let gives_signal = node.shape().outlets.iter().any(|(kind, _)| kind.is_signal());
            for Use { resource, holder, .. } in uses(NodeContext { world, node }) {
                if gives_signal {
                    readers.entry((resource, holder)).or_default().push(node.id);
                } else {
                    writings.entry(node.id).or_default().push((resource, holder));
                }
            }
            if !node.is_signal() && node.object().is_some_and(|object| object.shared().is_some()) {
                writings.insert(
                    node.id,
                    vec![(Resource::Array, Some(node.id)), (Resource::Variable, None)],
                );
            }
        }

        let mut frontier = Vec::from_iter(self.boxes.iter().copied());
        while let Some(node) = frontier.pop() {
            for wire in wires.get(&node).into_iter().flatten() {
                frontier.extend(self.touch(wire.to, wire.inlet).then_some(wire.to));
            }
            for &(resource, holder) in writings.get(&node).into_iter().flatten() {
                let reached: Vec<_> = if holder.is_some() {
                    [holder, None]
                        .iter()
                        .filter_map(|&holder| readers.remove(&(resource, holder)))
                        .collect()
                } else {
                    readers.extract_if(|key, _| key.0 == resource).map(|(_, nodes)| nodes).collect()
                };
                frontier
                    .extend(reached.into_iter().flatten().filter(|&node| self.boxes.insert(node)));
            }
        }
    }

    /// Runs on the audio thread, once `world` has the running state. A crossfade covers the outputs, but not what delay
    /// lines will play later.
    pub fn begin_declick(&self, world: &World, ms: f64, has_crossfade: bool) {
        let frames = (ms as f32 * world.rate() / 1000.0) as usize;
        let fade = FadeSpec { frames, lookback: lookback_for(self.delaying.len()) };
        for node in self.delaying.iter().filter_map(|&node| world.node(node)) {
            node.migrated_fields().for_each(|field| field.begin_declick(fade));
        }
        let channels = world.settings.output_channels;
        for channel in (0..channels).filter(|_| !has_crossfade) {
            let plays_there = |&(node, inlet): &(NodeId, usize)| {
                world.node(node).and_then(|node| output_channel(node, inlet)) == Some(channel)
            };
            if self.is_everywhere || self.inlets.iter().any(plays_there) {
                world.io.declick(channel, FadeSpec { frames, lookback: lookback_for(channels) });
            }
        }
    }
}

fn is_delaying(node: &Node) -> bool {
    node.is_signal() && node.migrated_fields().any(|field| field.keeps_sound())
}

fn uses(cx: NodeContext) -> Vec<Use> {
    let mut uses = Vec::new();
    if let Some(signal) = cx.node.object().and_then(|object| object.signal()) {
        signal.prepare(&mut PrepareContext::new(cx, cx.format(), &mut uses));
    }
    uses
}
