//! Fan-out that reaches a box's hot inlet before one of its cold inlets, so that the box computes
//! with the value from the time before.

use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::Severity;
use santoor_rules::{Diagnostics, Inlet, MappedBox, SourceMap, label};
use santoor_runtime::prelude::{NodeId, PortKind};

/// How many inlets are followed from each wire. Further on, the order is the author's design.
const MAX_REACH: usize = 24;

/// Whether the box outputs at once, whatever comes to its first inlet. After one that waits or
/// chooses, nothing is known of the order.
fn outputs_at_once(mapped: &MappedBox) -> bool {
    const MODULES: [&str; 4] = [
        "santoor_messages::operators",
        "santoor_messages::functions",
        "santoor_messages::packing",
        "santoor_expr::control",
    ];
    const CLASSES: &str =
        "#message #floatatom bang float int makefilename swap symbol tabread tabread4 trigger";
    let module = mapped.cx.node.object().map_or("", |object| object.class().module);
    MODULES.contains(&module)
        || CLASSES.split(' ').any(|class| class == mapped.class)
        || matches!(mapped.class, "list append" | "list prepend" | "list trim" | "list length")
}

/// The inlets of a subpatch or an external mean what its author likes, and a signal box computes only later.
fn has_cold_inlets(mapped: &MappedBox) -> bool {
    let first = mapped.cx.node.shape().inlets.first();
    first.is_some_and(|(kind, _)| *kind == PortKind::Control)
        && (!mapped.cx.node.is_signal() || matches!(mapped.class, "line~" | "vline~"))
        && !matches!(
            mapped.class,
            "pd" | "clone" | "until" | "timer" | "realtime" | "cputime" | "vu"
        )
        && !mapped.is_external()
}

/// The inlets that a message on this wire is sure to come to.
fn reach(source_map: &SourceMap, source: NodeId, first: Inlet) -> Vec<Inlet> {
    let (mut inlets, mut next) = (vec![first], 0);
    while let Some(&(id, inlet)) = inlets.get(next) {
        let passes = |mapped: &&MappedBox| inlet == 0 && id != source && outputs_at_once(mapped);
        let wires = source_map.get(id).filter(passes).into_iter().flat_map(|mapped| &mapped.wires);
        for (_, further) in wires.take(MAX_REACH) {
            if inlets.len() < MAX_REACH && !inlets.contains(further) {
                inlets.push(*further);
            }
        }
        next += 1;
    }
    inlets
}

pub fn check<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    for source in source_map.boxes.iter().filter(|mapped| mapped.wires.len() > 1) {
        let id = source.cx.node.id;
        // For each outlet, the boxes that its earlier wires have triggered.
        let mut fired = FxHashMap::<usize, FxHashSet<NodeId>>::default();
        for &(outlet, first) in &source.wires {
            let (inlets, fired) = (reach(source_map, id, first), fired.entry(outlet).or_default());
            // A wire that triggers the box as well has its own order, or feeds the box's result back.
            let is_late = |(target, inlet): &&Inlet| {
                *inlet > 0
                    && *target != id
                    && fired.contains(target)
                    && !inlets.contains(&(*target, 0))
            };
            for &(target, inlet) in inlets.iter().filter(is_late) {
                let Some(target) = source_map.get(target).filter(|target| has_cold_inlets(target))
                else {
                    continue;
                };
                diagnostics.add(Severity::Warning, source, "order", || {
                    let (name, line) = (label(target), target.item.span.line);
                    (
                        format!("outlet {outlet} reaches the hot inlet of {name} (line {line}) before its inlet {inlet}, which then still has its old value"),
                        format!("put a [trigger] after this outlet, and feed inlet {inlet} from its right outlet"),
                    )
                });
            }
            fired.extend(inlets.iter().filter(|(_, inlet)| *inlet == 0).map(|(target, _)| *target));
        }
    }
}
