//! Moves one box's running state into its successor.

use super::diff::Pair;
use super::history::{History, last_sent};
use super::roles::Kind;
use santoor_messages::control_of;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Merged, Node, NodeId, World};

pub(super) struct NodeMigration {
    from: NodeId,
    pub to: NodeId,
    pub kind: Kind,
    is_retyped: bool,
    /// Whether it is a ramp or metronome that only its loadbang has set going, and that now loads otherwise.
    pub starts_again: bool,
    /// What each field and each inlet's scalar had after the old version's loadbang, if the new one's differs.
    fields: Vec<Option<u64>>,
    scalars: Vec<Option<Option<u32>>>,
    /// How many channel instances the old box loaded with. Those have migrations of their own.
    loaded_instances: usize,
    /// The worst that has become of a value that the author changed.
    pub outcome: Merged,
}

fn changes<T: PartialEq + Copy>(old: &[T], new: &[T]) -> Vec<Option<T>> {
    old.iter().zip(new).map(|(old, new)| (old != new).then_some(*old)).collect()
}

impl NodeMigration {
    pub fn new(&Pair { old, new, is_retyped }: &Pair, kind: Kind) -> Self {
        Self {
            from: old.node,
            to: new.node,
            kind,
            is_retyped,
            starts_again: false,
            fields: changes(&old.fingerprints, &new.fingerprints),
            scalars: changes(&old.scalars, &new.scalars),
            loaded_instances: old.inside.len(),
            outcome: Merged::Whole,
        }
    }

    /// If `plays_on`, the old box keeps a copy.
    pub fn apply(&mut self, [old, new]: [&World; 2], history: &History, plays_on: bool) {
        let (Some(from), Some(to)) = (old.node(self.from), new.node(self.to)) else { return };
        let (before, after) =
            (NodeContext { world: old, node: from }, NodeContext { world: new, node: to });
        new.inherit_format(old, from, to);
        let (cut_inlets, kind) = (history.cut_inlets(to.id), self.kind);
        self.starts_again = matches!(kind, Kind::Ramp | Kind::Metronome)
            && self.fields.iter().any(Option::is_some)
            && !history.has_played_input(new, self.to);
        let is_cut = match kind {
            Kind::Function | Kind::Router => cut_inlets != 0,
            Kind::Ramp | Kind::Metronome => cut_inlets & 1 != 0,
            _ => false,
        };
        // A control may have been moved back to where it began.
        let is_moved = kind == Kind::Control && last_sent(new, to.id, 0).serial.was_played();
        let moved =
            is_moved.then(|| control_of(before)).flatten().filter(|it| it.range().is_some());
        let value = moved.map(|control| control.get(&before));
        if !is_cut && !self.starts_again {
            self.merge_fields(from, to, plays_on);
        }
        if let Some(value) = value {
            control_of(after).inspect(|control| control.set_value(&after, value));
        }
        for (inlet, loaded) in self.scalars.iter().enumerate() {
            let Some((from, to)) = from.scalar_index(inlet).zip(to.scalar_index(inlet)) else {
                continue;
            };
            let running = old.scalars.get(from);
            if cut_inlets >> inlet.min(63) & 1 == 0 && *loaded != Some(Some(running.to_bits())) {
                new.scalars.set(to, running);
                self.outcome =
                    self.outcome.max(loaded.map_or(Merged::Whole, |_| Merged::KeptRunning));
            }
        }
        self.keep_later_channels(before, after, plays_on);
    }

    fn merge_fields(&mut self, from: &Node, to: &Node, plays_on: bool) {
        let fields = from.migrated_fields().zip(to.migrated_fields()).zip(&self.fields);
        for (index, ((old, new), loaded)) in fields.enumerate() {
            let merged = loaded.map(|loaded| new.merge(old, loaded, self.is_retyped));
            if merged.is_none() {
                old.swap_with(new);
            }
            if plays_on && matches!(merged, None | Some(Merged::KeptRunning)) {
                old.copy_from(new);
            }
            // The first is the box's clock, which the author does not set.
            self.outcome = self.outcome.max(merged.filter(|_| index > 0).unwrap_or(Merged::Whole));
        }
    }

    /// The channels that a message has added since the load.
    fn keep_later_channels(&self, old: NodeContext, new: NodeContext, plays_on: bool) {
        for (channel, from) in old.existing_channel_instances() {
            if channel > self.loaded_instances && new.existing_channel_instance(channel).is_none() {
                let to = new.channel_instance(channel).node;
                if to.id != new.node.id {
                    new.world.inherit_format(old.world, from, to);
                    for (old, new) in from.migrated_fields().zip(to.migrated_fields()) {
                        old.swap_with(new);
                        plays_on.then(|| old.copy_from(new));
                    }
                }
            }
        }
    }
}
