//! Joins the recurrences of a loop's units into one program.

use crate::graph::{Graph, PerFrame, Source, Work};
use rustc_hash::FxHashMap;
use santoor_exec::recurrence::{Program, Recurrence, Value};
use santoor_runtime::NodeId;

/// `None` if some unit has no recurrence, or it is too large.
pub fn compile(
    graph: &Graph,
    inputs: &[Source],
    recurrences: &FxHashMap<NodeId, Recurrence>,
) -> Option<PerFrame> {
    let (mut whole, mut outputs) = (Recurrence::default(), Vec::<Vec<Value>>::new());
    let (mut holders, mut calls) = (Vec::new(), Vec::new());
    let given = Vec::from_iter((0..inputs.len()).map(|input| whole.input(input)));
    let value = |outputs: &[Vec<Value>], source: &Source| match *source {
        Source::Input(input) => Some(given[input]),
        Source::Output { unit, output } => outputs[unit].get(output).copied(),
        _ => None,
    };
    for unit in &graph.units {
        let operands: Vec<_> =
            unit.inputs.iter().map(|it| value(&outputs, it)).collect::<Option<_>>()?;
        outputs.push(if let Work::Fused(operations) = &unit.work {
            let steps = operations.iter().zip(&operands[1..]);
            vec![steps.fold(operands[0], |left, (&it, &right)| whole.operate(it, left, right))]
        } else {
            let own = recurrences.get(&unit.node)?;
            holders.extend((own.variables() > 0).then_some((unit.node, whole.variables())));
            calls.extend((0..own.calls()).map(|call| (unit.node, call)));
            whole.inline(own, &operands)
        });
    }
    whole.outputs = graph.results.iter().map(|it| value(&outputs, it)).collect::<Option<_>>()?;
    let is_steady = |source: &Source| !matches!(source, Source::Output { .. } | Source::Input(_));
    let program = Program::new(&whole, &Vec::from_iter(inputs.iter().map(is_steady)))?;
    let mut gates = Vec::from_iter(graph.units.iter().map(|unit| unit.gate));
    gates.sort_unstable();
    gates.dedup();
    let node = graph.units[0].node;
    (calls.len() <= PerFrame::MAX_CALLS).then_some(PerFrame {
        program,
        holders,
        calls,
        gates,
        node,
    })
}
