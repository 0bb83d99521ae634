//! Finds the signals where rounding error is magnified, so that kernels approximate only elsewhere.
//!
//! Near its peak the polynomial cosine gives exactly 1 where Pd's table stays below. That matters only
//! if arithmetic carries the value to a discontinuity, such as that of `[wrap~]`. The quicker forms of a steady
//! cosine and of a ramp are a little off near zero as well, which a nonlinearity such as `[log~]` magnifies.

use crate::graph::{Graph, Source, Work};
use rustc_hash::FxHashMap;
use santoor_exec::fused::Operation;
use santoor_runtime::signal::Sensitivity;
use santoor_runtime::{NodeId, World};

fn sensitivity_of(operation: &Operation) -> Sensitivity {
    use Operation::{Add, Cosine, Multiply, Subtract, SubtractFrom, Wrap};
    match operation {
        Add | Subtract | SubtractFrom | Multiply | Cosine => Sensitivity::Linear,
        Wrap => Sensitivity::Discontinuous,
        _ => Sensitivity::Nonlinear,
    }
}

/// Gives a box the form that rounds as Pd does.
pub fn make_exact(work: &mut Work, inputs: &mut Vec<Source>) {
    match work {
        Work::Node(call) => {
            call.runner = call.exact_runner.unwrap_or(call.runner);
            call.takes_gain = false;
        }
        Work::Fused(operations) => match (&operations[..], &inputs[..]) {
            ([Operation::Cosine], _) => operations[0] = Operation::TableCosine,
            ([Operation::InverseRoot], _) => operations[0] = Operation::ExactInverseRoot,
            // Pd multiplies by the reciprocal of a number.
            ([Operation::Divide], &[left, right @ Source::Scalar(_)]) => {
                *operations = vec![Operation::Divide, Operation::Multiply];
                *inputs = vec![Source::Constant(1.0), right, left];
            }
            _ => {}
        },
        Work::Reblocked(_) | Work::Loop(_) => {}
    }
}

/// `marks` gets those of the nodes that are not linear.
pub fn mark(world: &World, graph: &mut Graph, marks: &mut FxHashMap<NodeId, Sensitivity>) {
    let mut downstream = vec![Sensitivity::Linear; graph.units.len()];
    for (index, unit) in graph.units.iter_mut().enumerate().rev() {
        let sensitivity = downstream[index];
        world.node(unit.node).inspect(|node| node.downstream_sensitivity.set(sensitivity));
        if sensitivity == Sensitivity::Linear {
            marks.remove(&unit.node);
        } else {
            marks.insert(unit.node, sensitivity);
        }
        world.checkpoint(1);
        let upstream = match &mut unit.work {
            Work::Fused(operations) => {
                if sensitivity == Sensitivity::Discontinuous && operations == &[Operation::Cosine] {
                    operations[0] = Operation::TableCosine;
                }
                operations.iter().map(sensitivity_of).fold(sensitivity, Sensitivity::max)
            }
            Work::Node(call) => call.sensitivity,
            Work::Reblocked(canvas) => {
                mark(world, &mut canvas.inside, marks);
                Sensitivity::Nonlinear
            }
            Work::Loop(_) => Sensitivity::Nonlinear,
        };
        // Feedback may take an error round again and again.
        let upstream =
            if unit.subdivision == 0 { upstream } else { upstream.max(Sensitivity::Nonlinear) };
        for source in &unit.inputs {
            if let Source::Output { unit, .. } = *source {
                downstream[unit] = downstream[unit].max(upstream);
            }
        }
    }
}
