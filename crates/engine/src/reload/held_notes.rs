//! Ends the held notes whose ends would not arrive in the new version, while the old one can still pass them on.

use super::diff::Diff;
use super::message_graph::Vertex;
use super::roles::Kind;
use santoor_patch::atom::{Atom, Message, Symbol};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{NodeId, World};

/// Bounds the search in a patch with many such boxes. Any more have their notes ended.
const MAX_VISITS: usize = 1 << 22;

pub(super) enum Ending {
    All(NodeId),
    /// Those of a `[poly]` beyond this many voices.
    Beyond(NodeId, usize),
}

pub(super) fn endings(diff: &Diff) -> Vec<Ending> {
    let (old, new) = (&diff.old.messages, &diff.new.messages);
    if diff.lost_edges.is_empty() {
        return Vec::new();
    }
    let near_cuts = old.downstream(diff.lost_edges.iter().map(|edge| edge.to));
    let (entries, mut visits) = (diff.old.all_entries(), 0);
    let loadbangs =
        Vec::from_iter(entries.iter().filter(|it| it.class == "loadbang").map(|it| it.node));
    let loadbangs = rustc_hash::FxHashSet::from_iter(loadbangs);
    let holders = entries.iter().filter(|entry| old.role(entry.node).holds_notes);
    let endings = holders.filter_map(|entry| {
        let (id, plays_itself) = (entry.node, entry.class == "sampler~");
        let Some(successor) = diff.successor(Vertex::Box(id)) else {
            return (!plays_itself).then_some(Ending::All(id));
        };
        if visits > MAX_VISITS {
            return Some(Ending::All(id));
        }
        // A `[makenote]` ends its own notes.
        if entry.class != "makenote" && near_cuts.contains(&Vertex::Box(id)) {
            let (before, after) = (old.upstream(Vertex::Box(id)), new.upstream(successor));
            visits += before.len() + after.len();
            let is_source = |vertex: &&Vertex| {
                let is_setting = |id| old.role(id).kind == Kind::Control || loadbangs.contains(&id);
                old.incoming(**vertex).next().is_none() && !vertex.node().is_some_and(is_setting)
            };
            let is_lost =
                |vertex: &Vertex| diff.successor(*vertex).is_none_or(|it| !after.contains(&it));
            let sources = Vec::from_iter(before.iter().filter(is_source).map(is_lost));
            // A sampler's inlet takes its settings too, and `stop` would end more than held notes.
            if sources.contains(&true) && !(plays_itself && sources.contains(&false)) {
                return Some(Ending::All(id));
            }
        }
        let (before, after) = (old.downstream([Vertex::Box(id)]), new.downstream([successor]));
        visits += before.len() + after.len();
        let sustains = |id| {
            old.role(id).kind == Kind::Ramp || old.role(id).holds_notes || diff.old.is_signal(id)
        };
        let mut reached = before.iter().filter(|vertex| vertex.node().is_some_and(sustains));
        if !plays_itself
            && reached.clone().any(|it| diff.successor(*it).is_some_and(|it| !after.contains(&it)))
        {
            return Some(Ending::All(id));
        }
        let voices = *diff.new.voices.get(&successor.node()?)?;
        let has_lost_voices =
            voices < *diff.old.voices.get(&id)? && reached.any(|it| diff.successor(*it).is_none());
        has_lost_voices.then_some(Ending::Beyond(id, voices))
    });
    endings.collect()
}

impl Ending {
    pub fn apply(&self, world: &World) {
        let (Self::All(id) | Self::Beyond(id, _)) = *self;
        let Some(node) = world.node(id).filter(|node| !node.is_deleted.get()) else { return };
        world.cascade(node, || match (self, node.object()) {
            (Self::Beyond(_, voices), _) => {
                node.receive(
                    world,
                    0,
                    Message::Other(Symbol::of("resize"), &[Atom::Float(*voices as f64)]),
                );
            }
            (_, Some(object)) if object.class().names[0] == "noteout" => {
                object.retire(&NodeContext { world, node })
            }
            _ => node.receive(world, 0, Message::Other(Symbol::of("stop"), &[])),
        });
    }
}
