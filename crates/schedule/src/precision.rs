//! Tells each box how keenly its last bits are heard, so that it cuts corners only where they are not.
//!
//! Near its peak the polynomial cosine gives exactly 1 where Pd's table stays below. That matters only
//! if arithmetic carries the value to an edge, such as that of `[wrap~]`. The quicker forms of a steady
//! cosine and of a ramp are a little off near zero as well, which a curve such as `[log~]` magnifies.

use crate::flatten::{Graph, Source, Work};
use santoor_exec::fused::in_registers::Operation;
use santoor_runtime::World;
use santoor_runtime::signal::Response;

fn response_of(operation: &Operation) -> Response {
    use Operation::{Add, Cosine, Multiply, Subtract, SubtractFrom, Wrap};
    match operation {
        Add | Subtract | SubtractFrom | Multiply | Cosine => Response::Even,
        Wrap => Response::Edge,
        _ => Response::Curve,
    }
}

pub fn mark(world: &World, graph: &mut Graph) {
    let mut all_met = vec![Response::Even; graph.units.len()];
    for (index, unit) in graph.units.iter_mut().enumerate().rev() {
        let met = all_met[index];
        world.node(unit.node).inspect(|node| node.meets.set(met));
        let passed_on = match &mut unit.work {
            Work::Chain(operations) => {
                if met == Response::Edge && operations == &[Operation::Cosine] {
                    operations[0] = Operation::TableCosine;
                }
                operations.iter().map(response_of).fold(met, Response::max)
            }
            Work::Node(call) => call.response,
            Work::Reblocked(canvas) => {
                mark(world, &mut canvas.inside);
                Response::Curve
            }
        };
        for source in &unit.inputs {
            if let Source::Output { unit, .. } = *source {
                all_met[unit] = all_met[unit].max(passed_on);
            }
        }
    }
}
