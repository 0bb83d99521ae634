//! Finds where the sound of an edit ends up: the output channels and the delay lines downstream
//! of it. Only those get a seam, so that the rest of the patch goes on exactly as it would have.

use super::diff::{Flow, Pair, PatchSnapshot};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_dsp::declick::{FadeSpec, MAX_LOOKBACK};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{PrepareContext, Resource, Use};
use santoor_runtime::structure::Block;
use santoor_runtime::{Node, NodeId, World};
use santoor_signals::output_channel;

const SEAM_SECONDS: f32 = 0.02;
/// The frames that all seams together may look back, which bounds their cost to one block.
const TOTAL_LOOKBACK: usize = 16 * MAX_LOOKBACK;
const MIN_LOOKBACK: usize = 256;

#[derive(Default)]
pub struct AffectedOutputs {
    boxes: FxHashSet<NodeId>,
    /// The inlets of `[dac~]` boxes, of which one may be touched and another not.
    inlets: FxHashSet<(NodeId, usize)>,
    /// Set by an edit whose reach cannot be told, such as the removal of a `[throw~]`.
    is_everywhere: bool,
    /// The boxes that may keep their input to play it later.
    keepers: Vec<NodeId>,
}

/// Something that signal boxes share by name. A missing holder stands for any.
type Shared = (Resource, Option<NodeId>);

impl AffectedOutputs {
    pub fn of(world: &World, [old, new]: [&PatchSnapshot; 2], pairs: &[Pair]) -> Self {
        let mut wake = Self::default();
        let heirs = FxHashMap::from_iter(pairs.iter().map(|pair| (pair.old.node, pair.new.node)));
        // The first field is the box's clock, which makes no sound.
        let is_alike = |pair: &&Pair| {
            !pair.is_retyped
                && pair.old.fingerprints[1..] == pair.new.fingerprints[1..]
                && pair.old.levels == pair.new.levels
        };
        let alike = FxHashSet::from_iter(pairs.iter().filter(is_alike).map(|pair| pair.new.node));
        let edited = world.nodes().filter(|node| !alike.contains(&node.id));
        for node in edited.filter(|node| node.object().is_some()) {
            wake.is_everywhere |= node.get::<Block>().is_some();
            // A float to a clone's signal inlet is kept by the clone, not by the ports inside.
            let has_levels = node.shape().inlets.iter().any(|(kind, _)| kind.has_scalar());
            let ports = node.canvases(world).filter(|_| has_levels);
            wake.boxes.extend(ports.flat_map(|canvas| canvas.inlets.borrow().clone()));
            wake.inlets.extend((0..node.shape().inlets.len()).map(|inlet| (node.id, inlet)));
            wake.boxes.insert(node.id);
        }
        let kept = pairs.iter().filter(|pair| !pair.is_retyped).map(|pair| pair.old.node);
        let kept = FxHashSet::from_iter(kept);
        wake.is_everywhere |= old.outposts.iter().any(|node| !kept.contains(node));

        let mut before = FxHashSet::default();
        for flow in &old.flows {
            match [flow.from, flow.to].map(|end| heirs.get(&end).copied()) {
                [Some(from), Some(to)] => before.insert(Flow { from, to, ..*flow }),
                [None, Some(to)] => wake.touch(to, flow.inlet),
                _ => false,
            };
        }
        for flow in before.symmetric_difference(&new.flows.iter().copied().collect()) {
            wake.touch(flow.to, flow.inlet);
        }
        wake.spread(world, &new.flows);
        wake.inlets.retain(|&(node, inlet)| {
            world.node(node).is_some_and(|node| output_channel(node, inlet).is_some())
        });
        let is_touched = |node: &&Node| wake.is_everywhere || wake.boxes.contains(&node.id);
        let touched = world.nodes().filter(is_touched).filter(|node| node.is_signal());
        let keepers =
            touched.filter(|node| node.migrated_fields().any(|field| field.keeps_sound()));
        Self { keepers: keepers.map(|node| node.id).collect(), ..wake }
    }

    /// True if the box was untouched until now.
    fn touch(&mut self, node: NodeId, inlet: usize) -> bool {
        self.inlets.insert((node, inlet));
        self.boxes.insert(node)
    }

    fn spread(&mut self, world: &World, flows: &[Flow]) {
        let mut wires = FxHashMap::<_, Vec<_>>::default();
        flows.iter().for_each(|flow| wires.entry(flow.from).or_default().push(flow));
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
            for flow in wires.get(&node).into_iter().flatten() {
                frontier.extend(self.touch(flow.to, flow.inlet).then_some(flow.to));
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

    /// Runs on the audio thread, once `world` has the running state.
    pub fn begin_declick(&self, world: &World) {
        let frames = (SEAM_SECONDS * world.rate()) as usize;
        let lookback = |seams: usize| (TOTAL_LOOKBACK / seams.max(1)).max(MIN_LOOKBACK);
        let fade = FadeSpec { frames, lookback: lookback(self.keepers.len()) };
        for node in self.keepers.iter().filter_map(|&node| world.node(node)) {
            node.migrated_fields().for_each(|field| field.begin_declick(fade));
        }
        let channels = world.settings.output_channels;
        for channel in 0..channels {
            let plays_there = |&(node, inlet): &(NodeId, usize)| {
                world.node(node).and_then(|node| output_channel(node, inlet)) == Some(channel)
            };
            if self.is_everywhere || self.inlets.iter().any(plays_there) {
                world.io.declick(channel, FadeSpec { frames, lookback: lookback(channels) });
            }
        }
    }
}

fn uses(cx: NodeContext) -> Vec<Use> {
    let mut uses = Vec::new();
    if let Some(signal) = cx.node.object().and_then(|object| object.signal()) {
        signal.prepare(&mut PrepareContext::new(cx, cx.format(), &mut uses));
    }
    uses
}
