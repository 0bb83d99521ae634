//! Groups independent units of one kernel, and orders the groups.
//!
//! Units at the same depth of the dependency graph cannot depend on each other, and copies of a
//! voice have the same depths whether they are clones, abstractions or pasted by hand. Groups with
//! room to spare are then joined across depths.

use super::across_voices::grouping;
use super::dependencies::dependencies;
use crate::graph::{MAX_RUN_AHEAD_FRAMES, Nodes, Unit, Work};
use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Reversed};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use santoor_dsp::reblock::Border;
use santoor_exec::fused::Operation;
use santoor_exec::recurrence::Program;
use santoor_runtime::NodeId;
use santoor_runtime::structure::Blocking;
use std::any::TypeId;
use std::hash::Hash;

/// With an edge to each batch that must come later.
type Batches = DiGraph<Batch, ()>;

/// The units of one kernel call.
#[derive(Clone, Default)]
pub struct Batch {
    pub units: Vec<usize>,
    /// If it has any voice groups, they are all of its units.
    group_sizes: Vec<usize>,
}

impl Batch {
    /// The units of each, with the place of the first.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &[usize])> {
        self.group_sizes.iter().scan(0, |end, &size| {
            *end += size;
            Some((*end - size, &self.units[*end - size..*end]))
        })
    }

    fn lanes(&self) -> usize {
        self.units.len().max(self.group_sizes.len() * GROUP_VOICES)
    }
}

/// A search for a path gives up after this many edges, so that planning stays linear.
const MAX_SEARCH: usize = 200;

/// What units must have in common to share a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind<'a> {
    /// With the bus that it adds to, so that a batch can be summed before it is stored.
    Call(TypeId, Option<NodeId>),
    Fused(&'a [Operation]),
    /// With the bits of its rate, its overlap, its repeats and its phase. Their graphs are joined, so that their nodes batch.
    Reblocked(Border, u32, usize, usize, u64),
    Loop(&'a Program),
    Alone(usize),
}

/// In an order that they can run in.
pub fn batches(units: &[Unit], nodes: &Nodes, batch_size: usize, with_groups: bool) -> Vec<Batch> {
    let Nodes { resources, subdivisions, .. } = nodes;
    let dependencies = dependencies(units, resources);
    let mut ranks = Vec::<(_, usize)>::new();
    for (index, unit) in units.iter().enumerate() {
        let earlier = dependencies.neighbors_directed(NodeIndex::new(index), Incoming);
        let depth = earlier.map(|earlier| ranks[earlier.index()].1 + 1).max().unwrap_or(0);
        let kind = match &unit.work {
            Work::Node(call) if call.takes_gain => {
                Kind::Call(call.id, resources.uses_of(unit).first().and_then(|used| used.holder))
            }
            Work::Node(call) => Kind::Call(call.id, None),
            Work::Fused(operations) => Kind::Fused(operations),
            Work::Reblocked(canvas) if canvas.blocking.format.frames <= MAX_RUN_AHEAD_FRAMES => {
                let Blocking { border, format, repeats, phase, .. } = canvas.blocking;
                Kind::Reblocked(border, format.rate.to_bits(), format.overlap, repeats, phase)
            }
            Work::Reblocked(_) => Kind::Alone(index),
            Work::Loop(own) => own
                .feedback
                .per_frame
                .as_ref()
                .map_or(Kind::Alone(index), |it| Kind::Loop(&it.program)),
        };
        let has_block = unit.subdivision != 0 && !matches!(kind, Kind::Fused(_));
        let block = has_block.then(|| subdivisions[unit.subdivision].frames);
        ranks.push(((kind, block, unit.inputs.len(), unit.outputs), depth));
    }
    let groups = if with_groups { grouping::form(units, &ranks) } else { Vec::new() };
    let group_of: FxHashMap<_, _> =
        groups.iter().flat_map(|group| group.iter().map(move |&unit| (unit, &group[..]))).collect();
    let (mut batches, mut shapes) = (Batches::new(), Vec::new());
    let mut filling = FxHashMap::<_, NodeIndex>::default();
    let mut batch_of = vec![NodeIndex::end(); units.len()];
    for (index, &(shape, depth)) in ranks.iter().enumerate() {
        if batch_of[index] != NodeIndex::end() {
            continue;
        }
        let group = group_of.get(&index).copied();
        let key = ((shape, group.is_some()), depth);
        let open = filling.get(&key).copied().filter(|&batch| batches[batch].lanes() < batch_size);
        let batch = open.unwrap_or_else(|| {
            shapes.push(key.0);
            batches.add_node(Batch::default())
        });
        filling.insert(key, batch);
        batches[batch].group_sizes.extend(group.map(<[_]>::len));
        for &unit in group.unwrap_or(&[index]) {
            batches[batch].units.push(unit);
            batch_of[unit] = batch;
        }
    }
    let mut known = FxHashSet::default();
    for edge in dependencies.raw_edges() {
        let ends = [edge.source(), edge.target()].map(|unit| batch_of[unit.index()]);
        if known.insert(ends) {
            batches.add_edge(ends[0], ends[1], ());
        }
    }
    join_small(&mut batches, &shapes, batch_size);

    // Running each batch as soon as its first unit's turn comes takes one group of voices to its
    // end before the next starts, so that few buffers are alive and they stay in the cache.
    let mut order = Vec::new();
    let mut walk = DfsPostOrder::empty(Reversed(&batches));
    for batch in batches.node_indices() {
        walk.move_to(batch);
        while let Some(ready) = walk.next(Reversed(&batches)) {
            order.push(batches[ready].clone());
        }
    }
    order.retain(|batch| !batch.units.is_empty());
    order
}

/// Moves a batch into the last one of its shape, if they fit and neither depends on the other.
/// It stays behind empty, to pass the order on to what depends on it.
fn join_small(batches: &mut Batches, shapes: &[impl Hash + Eq], batch_size: usize) {
    let mut latest = FxHashMap::<_, NodeIndex>::default();
    for (batch, shape) in batches.node_indices().zip(shapes) {
        let host = latest.get(shape).copied().filter(|&host| {
            batches[host].lanes() + batches[batch].lanes() <= batch_size
                && !may_reach(batches, host, batch)
                && !may_reach(batches, batch, host)
        });
        if let Some(host) = host {
            for earlier in Vec::from_iter(batches.neighbors_directed(batch, Incoming)) {
                batches.add_edge(earlier, host, ());
            }
            batches.add_edge(host, batch, ());
            let Batch { units, group_sizes } = std::mem::take(&mut batches[batch]);
            batches[host].units.extend(units);
            batches[host].group_sizes.extend(group_sizes);
        } else if batches[batch].lanes() < batch_size {
            latest.insert(shape, batch);
        }
    }
}

/// False only if there is surely no path.
fn may_reach(batches: &Batches, from: NodeIndex, to: NodeIndex) -> bool {
    let (mut seen, mut waiting, mut edges) = (FxHashSet::default(), vec![to], 0);
    while let Some(batch) = waiting.pop() {
        for earlier in batches.neighbors_directed(batch, Incoming) {
            edges += 1;
            if earlier == from || edges > MAX_SEARCH {
                return true;
            }
            waiting.extend(seen.insert(earlier).then_some(earlier));
        }
    }
    false
}
