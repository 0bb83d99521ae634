//! The sounds that a `loop` message plays round from their end to their start, where a lossy codec leaves a tick.

use super::inventory::{Inventory, Role};
use rustc_hash::FxHashSet;
use santoor_patch::atom::Word;
use santoor_rules::SourceMap;
use santoor_runtime::NodeId;
use std::path::Path;

/// Notes the banks that get `loop BANK 1`, and gives the streams that get `loop 1`.
pub fn scan(source_map: &SourceMap, inventory: &mut Inventory) -> FxHashSet<NodeId> {
    let may_be_on = |switch: &Word| switch.number() != Some(0.0);
    let mut streams = FxHashSet::default();
    let deliveries = santoor_rules::deliveries(source_map).unwrap_or_default();
    for delivery in deliveries.iter().filter(|it| it.selector() == Some("loop")) {
        match (delivery.class(), &delivery.words[1..]) {
            ("stream~", [switch]) if may_be_on(switch) => _ = streams.insert(delivery.target.id),
            ("sampler~" | "emitters~", [bank, switch]) if may_be_on(switch) => {
                let name = bank.symbol().map_or_else(|| bank.to_string(), Into::into);
                inventory.looped_banks.insert(name);
            }
            _ => {}
        }
    }
    streams
}

/// A bank has the name of its folder, or of its one file.
pub fn mark_banks(inventory: &mut Inventory) {
    let is_looped = |bank: &Path| inventory.looped_banks.iter().any(|name| bank.ends_with(name));
    for (file, role) in inventory.files.iter_mut().filter(|(_, role)| **role == Role::Sound) {
        if is_looped(&file.with_extension("")) || file.parent().is_some_and(is_looped) {
            *role = Role::ExactSound;
        }
    }
}
