//! The line that says what a reload has changed.

use super::diff::Diff;
use super::message_graph::Vertex;
use super::snapshot::{Entry, PatchSnapshot};
use crate::signal_wires::SignalWire;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::{Merged, NodeId};

const MAX_NAMED: usize = 3;
const MAX_LABEL_LETTERS: usize = 32;

pub(super) struct Summary {
    changes: Vec<String>,
    /// Of each edited box: its text, and whether the author has changed that.
    edited: FxHashMap<NodeId, (String, bool)>,
}

fn shown(snapshot: &PatchSnapshot, entry: &Entry) -> String {
    let label = snapshot.label(entry);
    // A control's settings are a long row of numbers.
    if let Some(name) = entry.control_name.and_then(|name| snapshot.labels.get(&name)) {
        let class = label.split([' ', ']']).next().unwrap_or_default();
        return format!("{}]", format!("{class} {name}").trim_end());
    }
    match label.char_indices().nth(MAX_LABEL_LETTERS) {
        Some((end, _)) => format!("{}…{}", &label[..end], label.chars().next_back().unwrap_or(' ')),
        None => label.into(),
    }
}

/// The copies of an abstraction count once.
fn clause(verb: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let mut seen = FxHashSet::default();
    let items = Vec::from_iter(items.filter(|item| seen.insert(item.clone())));
    let (named, rest) = items.split_at(items.len().min(MAX_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!named.is_empty()).then(|| format!("{verb} {}{more}", named.join(", ")))
}

/// Without the boxes inside them.
fn unpaired(snapshot: &PatchSnapshot, paired: &FxHashSet<NodeId>) -> Vec<String> {
    let (mut found, mut canvases) = (Vec::new(), vec![&snapshot.root]);
    while let Some(entries) = canvases.pop() {
        for entry in entries {
            if paired.contains(&entry.node) {
                // Further copies in a `[clone]` follow from its own text.
                let is_paired =
                    |inside: &&Vec<Entry>| inside.iter().any(|it| paired.contains(&it.node));
                canvases.extend(entry.inside.iter().filter(is_paired));
            } else {
                found.push(shown(snapshot, entry));
            }
        }
    }
    found
}

fn is_rewired(diff: &Diff) -> bool {
    let wires = FxHashSet::from_iter(&diff.new.wires);
    let is_kept = |wire: &SignalWire| {
        let ends = diff.successors.get(&wire.from).zip(diff.successors.get(&wire.to));
        ends.is_some_and(|(&from, &to)| wires.contains(&SignalWire { from, to, ..*wire }))
    };
    let is_wire = |edge: &&super::message_graph::Edge| {
        matches!((edge.from, edge.to), (Vertex::Box(_), Vertex::Box(_)))
    };
    let mut added = diff.new.messages.edges.iter().zip(&diff.is_new_edge).filter(|it| *it.1);
    diff.old.wires.len() != diff.new.wires.len()
        || !diff.old.wires.iter().all(is_kept)
        || diff.lost_edges.iter().any(|edge| is_wire(&edge))
        || added.any(|(edge, _)| is_wire(&edge))
}

impl Summary {
    pub fn of(diff: &Diff) -> Self {
        let (olds, news): (FxHashSet<_>, FxHashSet<_>) = diff.successors.iter().unzip();
        let retyped = diff.pairs.iter().filter(|pair| pair.has_new_text());
        let retyped = retyped.map(|pair| {
            let [old, new] = [shown(diff.old, pair.old), shown(diff.new, pair.new)];
            if old == new { new } else { format!("{old} to {new}") }
        });
        let clauses = [
            clause("changed", retyped),
            clause("added", unpaired(diff.new, &news).into_iter()),
            clause("removed", unpaired(diff.old, &olds).into_iter()),
        ];
        let mut changes = Vec::from_iter(clauses.into_iter().flatten());
        let edited = Vec::from_iter(diff.pairs.iter().filter(|pair| pair.is_edited()));
        if changes.is_empty() {
            let values = edited.iter().map(|pair| shown(diff.new, pair.new));
            changes.extend(
                is_rewired(diff)
                    .then(|| "changed wires".into())
                    .or_else(|| clause("changed the values of", values)),
            );
        }
        let edited =
            edited.iter().map(|it| (it.new.node, (shown(diff.new, it.new), it.has_new_text())));
        Self { changes, edited: edited.collect() }
    }

    pub fn line(
        &self,
        outcomes: impl Iterator<Item = (NodeId, Merged)> + Clone,
        has_lost_boxes: bool,
    ) -> String {
        let with = |wanted: Merged| {
            let boxes = outcomes.clone().filter(move |(_, outcome)| *outcome == wanted);
            let edited = boxes.filter_map(|(id, _)| self.edited.get(&id));
            edited.filter(move |it| it.1 || wanted == Merged::Lost).map(|it| it.0.clone())
        };
        let made = has_lost_boxes.then(|| "the boxes that messages made".to_owned());
        let results = [
            clause("kept the running value of", with(Merged::KeptRunning)),
            clause("lost the state of", made.into_iter().chain(with(Merged::Lost))),
        ];
        let clauses =
            Vec::from_iter(self.changes.iter().cloned().chain(results.into_iter().flatten()));
        if clauses.is_empty() { "no box or wire has changed".into() } else { clauses.join("; ") }
    }
}
