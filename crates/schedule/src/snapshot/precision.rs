//! Tells each box how keenly its last bits are heard, so that it cuts corners only where they are not.
//!
//! Near its peak the polynomial cosine gives exactly 1 where Pd's table stays below. That matters only
//! if arithmetic carries the value to an edge, such as that of `[wrap~]`. The quicker forms of a steady
//! cosine and of a ramp are a little off near zero as well, which a curve such as `[log~]` magnifies.

use crate::graph::{Graph, Source, Work};
use santoor_exec::fused::in_registers::Operation;
use santoor_runtime::World;
use santoor_runtime::signal::Sensitivity;

fn sensitivity_of(operation: &Operation) -> Sensitivity {
    use Operation::{Add, Cosine, Multiply, Subtract, SubtractFrom, Wrap};
    match operation {
        Add | Subtract | SubtractFrom | Multiply | Cosine => Sensitivity::Linear,
        Wrap => Sensitivity::Discontinuous,
        _ => Sensitivity::Nonlinear,
    }
}

pub fn mark(world: &World, graph: &mut Graph) {
    let mut all_met = vec![Sensitivity::Linear; graph.units.len()];
    for (index, unit) in graph.units.iter_mut().enumerate().rev() {
        let met = all_met[index];
        world.node(unit.node).inspect(|node| node.downstream_sensitivity.set(met));
        let passed_on = match &mut unit.work {
            Work::Fused(operations) => {
                if met == Sensitivity::Discontinuous && operations == &[Operation::Cosine] {
                    operations[0] = Operation::TableCosine;
                }
                operations.iter().map(sensitivity_of).fold(met, Sensitivity::max)
            }
            Work::Node(call) => call.sensitivity,
            Work::Reblocked(canvas) => {
                mark(world, &mut canvas.inside);
                Sensitivity::Nonlinear
            }
        };
        for source in &unit.inputs {
            if let Source::Output { unit, .. } = *source {
                all_met[unit] = all_met[unit].max(passed_on);
            }
        }
    }
}
