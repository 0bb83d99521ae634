//! Chains of operations on each sample alone, such as multiply, add, clip. The running value stays
//! in registers from the first to the last, and is a single number for as long as it is constant.

use super::cosine;
use super::pool::{Input, Ports};
use super::vector::*;

/// Each takes the running value on its left and the next input on its right. The last five ignore that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    SubtractFrom,
    /// Unlike in Pd, a silent block times one that is not finite is silent.
    Multiply,
    /// Dividing by zero gives zero.
    Divide,
    DivideInto,
    Max,
    Min,
    Cosine,
    Absolute,
    Wrap,
    Root,
    InverseRoot,
}

impl Operation {
    /// The same operation with the running value on its right.
    pub fn reversed(self) -> Self {
        match self {
            Self::Subtract => Self::SubtractFrom,
            Self::Divide => Self::DivideInto,
            _ => self,
        }
    }

    #[inline(always)]
    fn on_numbers<S: Simd>(self, simd: S, left: f32, right: f32) -> f32 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            _ => self.on_vectors([splat(simd, left)], [splat(simd, right)])[0][0],
        }
    }

    #[inline(always)]
    fn on_vectors<S: Simd, const K: usize>(
        self,
        mut values: [Floats<S>; K],
        others: [Floats<S>; K],
    ) -> [Floats<S>; K] {
        let zero = splat(values[0].simd, 0.0);
        macro_rules! each {
            (|$left:ident, $right:pat_param| $result:expr) => {
                for (value, $right) in values.iter_mut().zip(others) {
                    let $left = *value;
                    *value = $result;
                }
            };
        }
        match self {
            Self::Add => each!(|left, right| left + right),
            Self::Subtract => each!(|left, right| left - right),
            Self::SubtractFrom => each!(|left, right| right - left),
            Self::Multiply => each!(|left, right| left * right),
            Self::Divide => each!(|left, right| right.simd_eq(0.0).select(zero, left / right)),
            Self::DivideInto => each!(|left, right| left.simd_eq(0.0).select(zero, right / left)),
            Self::Max => each!(|left, right| left.max(right)),
            Self::Min => each!(|left, right| left.min(right)),
            Self::Cosine => values = cosine::of_turns(values),
            Self::Absolute => each!(|value, _| value.abs()),
            Self::Wrap => each!(|value, _| value - value.floor()),
            Self::Root => each!(|value, _| value.simd_gt(0.0).select(value.sqrt(), zero)),
            Self::InverseRoot => {
                each!(|value, _| value.simd_gt(0.0).select((zero + 1.0) / value.sqrt(), zero))
            }
        }
        values
    }
}

/// Runs a chain on one node's ports, `K` vectors at a time. The block must be a multiple of that.
#[inline(always)]
pub fn run<S: Simd, const K: usize>(simd: S, operations: &[Operation], ports: &mut Ports) {
    for group in 0..ports.chunk_count() / K {
        let mut rest = operations.iter().zip(ports.inputs().skip(1));
        let first = ports.input(0);
        let (mut constant, mut values) = (first.constant(), fetch(simd, first, group));
        loop {
            if let Some(mut value) = constant.take() {
                let (operation, other) = loop {
                    let Some((&operation, other)) = rest.next() else {
                        return ports.output(0).set_constant(value);
                    };
                    match other.constant() {
                        Some(other) => value = operation.on_numbers(simd, value, other),
                        None if value == 0.0 && operation == Operation::Multiply => {}
                        None => break (operation, other),
                    }
                };
                values = operation.on_vectors([splat(simd, value); K], fetch(simd, other, group));
            }
            let Some((&operation, other)) = rest.next() else { break };
            if operation == Operation::Multiply && other.is_silent() {
                constant = Some(0.0);
            } else {
                values = operation.on_vectors(values, fetch(simd, other, group));
            }
        }
        store_group(values, &mut ports.output(0).chunks().as_chunks_mut().0[group]);
    }
}

#[inline(always)]
fn fetch<S: Simd, const K: usize>(simd: S, input: Input, group: usize) -> [Floats<S>; K] {
    match input.constant() {
        Some(value) => [splat(simd, value); K],
        None => load_group(simd, &input.chunks().as_chunks().0[group]),
    }
}
