//! Runs a fused chain on one node whose block stays in registers from the first operation to the
//! last.

use super::operation::Operation;
use crate::pool::Ports;
use santoor_dsp::Samples;
use santoor_dsp::vector::*;

/// Runs a chain on one node's ports, whose block is just `K` vectors.
#[inline(always)]
pub fn run_whole<S: Simd, const K: usize>(simd: S, operations: &[Operation], ports: &mut Ports) {
    let (first, others) = ports.split_inputs(operations.len());
    let (mut known, mut values) = (first.constant(), [splat(simd, 0.0); K]);
    if known.is_none() {
        values = load_group(simd, &first.chunks().as_chunks().0[0]);
    }
    for (&operation, other) in operations.iter().zip(others) {
        let (other, is_product) = (other.read(), operation == Operation::Multiply);
        if let Some(value) = known {
            known = match other {
                Samples::Constant(other) => Some(operation.on_numbers(simd, value, other)),
                Samples::Varying(_) => (is_product && value == 0.0).then_some(0.0),
            };
            if known.is_some() {
                continue;
            }
            values = [splat(simd, value); K];
        }
        match other {
            // The commonest operations skip the jump table.
            Samples::Constant(0.0) if is_product => known = Some(0.0),
            _ if is_product => values = Operation::Multiply.on_vectors(values, other, 0),
            _ if operation == Operation::Add => {
                values = Operation::Add.on_vectors(values, other, 0)
            }
            _ => values = operation.on_vectors(values, other, 0),
        }
    }
    match known {
        Some(value) => ports.output(0).set_constant(value),
        None => store_group(values, &mut ports.output(0).chunks().as_chunks_mut().0[0]),
    }
}
