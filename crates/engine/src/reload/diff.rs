//! Which boxes of one version of a patch are which in the next, and which wires differ.

use super::message_graph::{Edge, Vertex};
use super::snapshot::{Entry, MATCH_KEYS, PatchSnapshot};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::NodeId;
use std::collections::VecDeque;

/// One box in two versions.
pub(super) struct Pair<'a> {
    pub old: &'a Entry,
    pub new: &'a Entry,
    /// Whether its text has changed, or that of a box around it, whose arguments it uses.
    pub is_retyped: bool,
}

pub(super) struct Diff<'a> {
    pub old: &'a PatchSnapshot,
    pub new: &'a PatchSnapshot,
    pub pairs: Vec<Pair<'a>>,
    pub successors: FxHashMap<NodeId, NodeId>,
    /// For each message edge of the new version, whether the old one lacks it.
    pub is_new_edge: Vec<bool>,
    /// Those of the old version that the new one lacks.
    pub lost_edges: Vec<Edge>,
}

impl Pair<'_> {
    pub fn has_new_text(&self) -> bool {
        self.old.origin.label != self.new.origin.label
    }

    /// Whether the two loaded differently, by an edit of the box or of what it got at loadbang.
    pub fn is_edited(&self) -> bool {
        self.is_retyped
            || self.old.fingerprints != self.new.fingerprints
            || self.old.scalars != self.new.scalars
    }
}

impl<'a> Diff<'a> {
    pub fn of(old: &'a PatchSnapshot, new: &'a PatchSnapshot) -> Self {
        let pairs = pair_all(old, new);
        let successors = pairs.iter().map(|pair| (pair.old.node, pair.new.node)).collect();
        let mut diff =
            Self { old, new, pairs, successors, is_new_edge: Vec::new(), lost_edges: Vec::new() };
        let (all, mut kept) = (FxHashSet::from_iter(&new.messages.edges), FxHashSet::default());
        for &edge in &old.messages.edges {
            let ends = diff.successor(edge.from).zip(diff.successor(edge.to));
            match ends.map(|(from, to)| Edge { from, to, ..edge }).filter(|it| all.contains(it)) {
                Some(same) => _ = kept.insert(same),
                None => diff.lost_edges.push(edge),
            }
        }
        diff.is_new_edge = new.messages.edges.iter().map(|edge| !kept.contains(edge)).collect();
        diff
    }

    pub fn successor(&self, vertex: Vertex) -> Option<Vertex> {
        match vertex {
            Vertex::Box(id) => self.successors.get(&id).copied().map(Vertex::Box),
            name @ Vertex::Name(_) => Some(name),
        }
    }
}

/// Each box that two versions share, in the old one and in the new.
pub fn pairs(old: &PatchSnapshot, new: &PatchSnapshot) -> Vec<(NodeId, NodeId)> {
    pair_all(old, new).iter().map(|pair| (pair.old.node, pair.new.node)).collect()
}

/// Every box of one version that the next has too, at any depth.
fn pair_all<'a>(before: &'a PatchSnapshot, after: &'a PatchSnapshot) -> Vec<Pair<'a>> {
    let (mut pairs, mut canvases) = (Vec::new(), vec![(&before.root, &after.root, false)]);
    while let Some((old, new, is_in_retyped)) = canvases.pop() {
        for (old, new) in pair_up(old, new) {
            let is_retyped = old.origin.label != new.origin.label
                || is_in_retyped && (after.label(new).contains('$') || new.keys == [0; MATCH_KEYS]);
            let inside = old.inside.iter().zip(&new.inside);
            canvases.extend(inside.map(|(old, new)| (old, new, is_retyped)));
            pairs.push(Pair { old, new, is_retyped });
        }
    }
    // What a name holds stays with the name, though its box moves or another comes before it.
    let [old, new] = [before, after].map(|snapshot| {
        let holders = FxHashSet::from_iter(snapshot.holders.values());
        let entries = snapshot.all_entries().into_iter().filter(|it| holders.contains(&it.node));
        FxHashMap::from_iter(entries.map(|entry| (entry.node, entry)))
    });
    let by_name = before.holders.iter().filter_map(|(name, holder)| {
        let (old, new) = (*old.get(holder)?, *new.get(after.holders.get(name)?)?);
        Some(Pair { old, new, is_retyped: old.origin.label != new.origin.label })
    });
    let by_name = Vec::from_iter(by_name);
    let (olds, news): (FxHashSet<_>, FxHashSet<_>) =
        by_name.iter().map(|pair| (pair.old.node, pair.new.node)).unzip();
    pairs.retain(|pair| !olds.contains(&pair.old.node) && !news.contains(&pair.new.node));
    pairs.extend(by_name);
    pairs
}

/// Pairs boxes key by key. Those that a key cannot tell apart pair in the order they were made.
fn pair_up<'a>(old: &'a [Entry], new: &'a [Entry]) -> Vec<(&'a Entry, &'a Entry)> {
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.iter().collect(), new.iter().collect());
    let mut pairs = Vec::new();
    for key in 0..MATCH_KEYS {
        let mut waiting = FxHashMap::<u64, VecDeque<&Entry>>::default();
        old.iter().for_each(|entry| waiting.entry(entry.keys[key]).or_default().push_back(entry));
        new.retain(|&entry| {
            let partner = waiting.get_mut(&entry.keys[key]).and_then(VecDeque::pop_front);
            partner.map(|partner| pairs.push((partner, entry))).is_none()
        });
        old = waiting.into_values().flatten().collect();
        old.sort_by_key(|entry| entry.node);
    }
    pairs
}
