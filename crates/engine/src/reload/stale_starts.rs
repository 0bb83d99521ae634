//! Finds what the new version's loadbang has set going, but would be long over had it been there all along.

use super::history::History;
use super::message_graph::Vertex;
use super::roles::Kind;
use santoor_runtime::{Content, Node, NodeId, World};

/// How many timers have all that follows them looked through.
const MAX_SEARCHES: usize = 64;

/// The edited boxes that can have something under way, in the order that they were made. A timer comes with the boxes
/// of both versions that it reaches.
pub(super) struct Starts(Vec<Start>);

struct Start {
    id: NodeId,
    reached: Vec<NodeId>,
    is_stale: bool,
}

impl Starts {
    pub fn of(history: &History) -> Self {
        let graph = &history.graph;
        let runs = graph
            .roles
            .iter()
            .filter(|(_, role)| role.stops || matches!(role.kind, Kind::Ramp | Kind::Timer));
        let mut boxes = Vec::from_iter(
            runs.map(|(&id, _)| id).filter(|&id| history.is_edited(Vertex::Box(id))),
        );
        boxes.sort();
        let mut searches = 0..MAX_SEARCHES;
        let with_reach = |id: NodeId| {
            let is_searched = graph.role(id).kind == Kind::Timer && searches.next().is_some();
            let reached = graph.downstream(is_searched.then_some(Vertex::Box(id))).into_iter();
            let is_old = |id: &NodeId| history.marks.get(id).is_some_and(|marks| !marks.is_new);
            Start {
                id,
                reached: reached.filter_map(Vertex::node).filter(is_old).collect(),
                is_stale: false,
            }
        };
        Self(boxes.into_iter().map(with_reach).collect())
    }

    /// Call it before any message is sent.
    pub fn mark_stale(&mut self, world: &World, history: &mut History) {
        if !self.0.is_empty() {
            history.find_outdated(world);
        }
        for Start { id, reached, is_stale } in &mut self.0 {
            // A late first value would take the place of one that has been played.
            let is_overtaken = || reached.iter().any(|&it| history.has_played_input(world, it));
            let is_new = history.marks.get(id).is_some_and(|marks| marks.is_new);
            *is_stale = (is_new || !history.has_played_input(world, *id))
                && (has_outdated_start(world, history, *id) || is_overtaken());
        }
    }

    pub fn stale<'a>(
        &'a self,
        world: &'a World,
        history: &'a History,
        is_wanted: impl Fn(Kind) -> bool + 'a,
    ) -> impl Iterator<Item = &'a Node> {
        let nodes = self.0.iter().filter(|it| it.is_stale).filter_map(|it| world.node(it.id));
        nodes.filter(move |node| is_wanted(history.graph.role(node.id).kind))
    }
}

fn has_outdated_start(world: &World, history: &History, id: NodeId) -> bool {
    let role = history.graph.role(id);
    history.edges_into((id, 0)).any(|at| {
        let is_setting = matches!(history.record(world, at).content(), Content::Selector(it) if role.is_set_by(it));
        history.is_outdated[at].get() && !is_setting
    })
}
