//! Carries a patch over an edit, so that it sounds as if the new version had been there all along.
//!
//! Boxes are matched by their names, else by their text and their neighbours (`snapshot`, `diff`). Each takes its
//! predecessor's running state (`migration`), and what that last sent (`history`). Those messages are then sent through
//! what the edit has changed (`replay`). Where the sound of an edit ends up (`affected`), it is faded in.

mod affected;
mod diff;
mod held_notes;
mod history;
mod message_graph;
mod migration;
mod replay;
mod roles;
mod snapshot;
mod stale_starts;
mod summary;

pub use diff::pairs;
pub use snapshot::PatchSnapshot;

use crate::user_classes::table_of;
use affected::AffectedOutputs;
use diff::Diff;
use held_notes::Ending;
use history::History;
use message_graph::Vertex;
use migration::NodeMigration;
use replay::Replay;
use roles::Kind;
use rustc_hash::FxHashMap;
use santoor_dsp::declick::MAX_FRAMES;
use santoor_patch::atom::{Message, Symbol};
use santoor_runtime::{Node, NodeId, Succession, Time, World};
use stale_starts::Starts;
use summary::Summary;

/// All that the audio thread needs to go from one version to the next, worked out beforehand.
pub struct Reload {
    endings: Vec<Ending>,
    migrations: Vec<NodeMigration>,
    /// The boxes that loaded with the same names in both versions, by the old one.
    same_bindings: FxHashMap<NodeId, NodeId>,
    /// The indices of the persistent singletons that both versions loaded alike.
    singletons: Vec<(usize, usize)>,
    /// The world has it while it replays.
    replay: Option<Box<Replay>>,
    /// The boxes that hold notes, downstream of an edit, and all those of a user's classes.
    rewired: Vec<NodeId>,
    starts: Starts,
    /// The lines of the new version's loadbang that the old one's did not have.
    prints: Vec<(NodeId, String)>,
    /// By the edit itself, by all that messages can reach from it, and by anything.
    affected: [AffectedOutputs; 3],
    has_cut_wires: bool,
    /// The setting, or [`SHORT_FADE_MS`] if a box cannot play in both versions.
    pub fade_ms: f64,
    is_fade_cut: bool,
    summary: Summary,
}

impl Reload {
    pub fn new(world: &World, old: &PatchSnapshot, new: &PatchSnapshot) -> Self {
        let (diff, graph) = (Diff::of(old, new), &new.messages);
        let same_bindings = diff.pairs.iter().filter(|pair| pair.old.names == pair.new.names);
        let singletons = old.singletons.iter().enumerate().filter_map(|(from, field)| {
            Some((from, new.singletons.iter().position(|other| other == field)?))
        });
        let history = History::new(&diff);
        let edited =
            history.marks.iter().filter(|(_, marks)| marks.is_edited.get()).map(|(id, _)| *id);
        let added = graph.edges.iter().zip(&diff.is_new_edge).filter(|it| *it.1).map(|it| it.0.to);
        let cut = diff.lost_edges.iter().filter_map(|edge| diff.successor(edge.to));
        let reached = graph.downstream(edited.map(Vertex::Box).chain(added).chain(cut));
        let holds_notes = |id: &NodeId| graph.role(*id).holds_notes;
        let users = world.nodes().filter(|node| table_of(node).is_some()).map(|node| node.id);
        let paired = diff.pairs.iter().filter_map(|pair| world.node(pair.new.node));
        let fade_ms = f64::from(world.settings.reload_fade_ms);
        let is_fade_cut = needs_both_versions(world, fade_ms)
            && paired.flat_map(Node::migrated_fields).any(|it| !it.can_be_copied());
        Self {
            fade_ms: if is_fade_cut { SHORT_FADE_MS } else { fade_ms },
            is_fade_cut,
            endings: held_notes::endings(&diff),
            migrations: diff
                .pairs
                .iter()
                .map(|pair| NodeMigration::new(pair, graph.role(pair.new.node).kind))
                .collect(),
            same_bindings: same_bindings.map(|pair| (pair.old.node, pair.new.node)).collect(),
            singletons: singletons.collect(),
            rewired: reached
                .iter()
                .filter_map(|it| it.node())
                .filter(holds_notes)
                .chain(users)
                .collect(),
            starts: Starts::of(&history),
            prints: new_prints(world, &diff),
            affected: [
                AffectedOutputs::of(world, &diff, |_| false),
                AffectedOutputs::of(world, &diff, |id| {
                    new.is_signal(id) && reached.contains(&Vertex::Box(id))
                }),
                AffectedOutputs::everywhere(world),
            ],
            has_cut_wires: false,
            summary: Summary::of(&diff),
            replay: Some(Box::new(Replay::new(history))),
        }
    }

    /// Runs on the audio thread, between two blocks. The new version's time 0 becomes `start`. If `plays_on`, the old
    /// one keeps a copy of its state. If a step meets a bug, the new version plays with the state that it has got.
    pub fn migrate(&mut self, old: &World, new: &mut World, start: Time, plays_on: bool) {
        let cause = old.host().node;
        self.endings.iter().for_each(|ending| ending.apply(old));
        old.guarded(cause, || new.inherit_names(old, &mut self.same_bindings));
        old.guarded(cause, || new.shift_times_to(old, start));
        let (new, Some(replay)) = (&*new, &mut self.replay) else { return };
        replay.start = start;
        old.guarded(cause, || self.has_cut_wires = replay.history.inherit(old, new));
        old.guarded(cause, || self.starts.mark_stale(new, &mut replay.history));
        for migration in &mut self.migrations {
            old.guarded(cause, || migration.apply([old, new], &replay.history, plays_on));
        }
        old.guarded(cause, || {
            for &(from, to) in &self.singletons {
                let fields =
                    old.singletons.persistent().nth(from).zip(new.singletons.persistent().nth(to));
                if let Some((old, new)) = fields {
                    old.swap_with(new);
                    plays_on.then(|| old.copy_from(new));
                }
            }
        });
        new.guarded(new.host().node, || new.take_over_from(old, Succession::Reload, start));
    }

    /// Fades the edit in where it is heard. It is all heard if messages had changed the old version's signal boxes.
    pub fn declick(&self, world: &World, is_everywhere: bool, plays_on: bool) {
        let has_replayed = self.replay.as_ref().is_some_and(|it| it.has_reached_signals.get());
        let reach = if is_everywhere { 2 } else { usize::from(self.has_cut_wires || has_replayed) };
        world.guarded(world.host().node, || {
            self.affected[reach].begin_declick(world, self.fade_ms, plays_on)
        });
    }

    /// Call it once `world` is the playing version. True if that has changed any signal box.
    pub fn replay(&mut self, world: &World) -> bool {
        let Some(replay) = self.replay.take() else { return false };
        for node in self
            .starts
            .stale(world, &replay.history, |kind| !matches!(kind, Kind::Ramp | Kind::Timer))
        {
            world.cascade(node, || node.receive(world, 0, Message::Other(Symbol::of("stop"), &[])));
        }
        for node in self.rewired.iter().filter_map(|&id| world.node(id)) {
            world.cascade(node, || node.note_rewiring(world));
        }
        self.replay = world.intercept(replay, |replay| {
            let stale =
                |wanted| self.starts.stale(world, &replay.history, move |kind| kind == wanted);
            replay.skip_waits(world, stale(Kind::Timer));
            let restarted =
                self.migrations.iter().filter(|it| it.kind == Kind::Ramp && it.starts_again);
            let ramps = restarted.filter_map(|it| world.node(it.to)).chain(stale(Kind::Ramp));
            ramps.for_each(|node| replay.settle(world, node));
            replay.run(world);
        });
        let Some(replay) = &self.replay else { return false };
        for (_, line) in
            self.prints.iter().filter(|it| !replay.history.has_played_input(world, it.0))
        {
            world.host().print(line);
        }
        replay.has_reached_signals.get()
    }

    /// Once it is over.
    pub fn summary(&self, has_lost_boxes: bool) -> String {
        let line =
            self.summary.line(self.migrations.iter().map(|it| (it.to, it.outcome)), has_lost_boxes);
        if self.is_fade_cut {
            format!("{line}; faded in {SHORT_FADE_MS} ms, since an external cannot play twice")
        } else {
            line
        }
    }
}

/// A reload that fades for longer plays both versions meanwhile.
const MAX_DECLICK_MS: f64 = 40.0;
/// One version is enough for this at any rate.
const SHORT_FADE_MS: f64 = 20.0;

pub fn needs_both_versions(world: &World, fade_ms: f64) -> bool {
    let longest = 1000.0 * MAX_FRAMES as f64 / f64::from(world.rate());
    fade_ms > longest.clamp(SHORT_FADE_MS, MAX_DECLICK_MS)
}

/// A line that differs with no edit upstream comes only of the files that this loadbang may not write.
fn new_prints(world: &World, diff: &Diff) -> Vec<(NodeId, String)> {
    let (mut prints, graph) = (world.status.held_prints.take(), &diff.new.messages);
    prints.retain(|(_, line)| !diff.old.printed.contains(line));
    if !prints.is_empty() {
        let retyped =
            diff.pairs.iter().filter(|pair| pair.is_retyped).map(|pair| Vertex::Box(pair.new.node));
        let added = graph.edges.iter().zip(&diff.is_new_edge).filter(|it| *it.1).map(|it| it.0.to);
        let reached = graph.downstream(retyped.chain(added));
        prints.retain(|(id, _)| reached.contains(&Vertex::Box(*id)));
    }
    prints
}
