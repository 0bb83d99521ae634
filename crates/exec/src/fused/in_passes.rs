//! Runs a fused chain on a long block or an interleaved one, in passes of up to three operations.
//! Each pass is a loop with no dispatch inside it.

use super::operation::{Operand, Operation, specialised_sequences};
use crate::pool::Ports;
use crate::voice_group::{PlanBuffers, Role, VoiceGroup};
use santoor_dsp::across_voices::interleaved::PAIRS;
use santoor_dsp::vector::*;
use santoor_dsp::{Chunk, LANES, Samples, cosine};
use std::cell::Cell;

/// Runs a chain on one node's ports, `K` vectors at a time. The block must be a multiple of that.
/// It computes just the vectors that hold the first `frames` samples.
#[inline(always)]
pub fn run<S: Simd, const K: usize>(
    simd: S,
    operations: &[Operation],
    ports: &mut Ports,
    frames: usize,
) {
    // Nothing that comes before a product with silence has any effect.
    let (mut first, mut start) = (ports.input(0).constant(), 0);
    let steps = operations.iter().zip(ports.inputs().skip(1));
    for (index, (&operation, other)) in steps.enumerate() {
        let is_product = operation == Operation::Multiply;
        let known = match (first.filter(|_| start == index), other.constant()) {
            (Some(value), Some(other)) => operation.on_numbers(simd, value, other),
            (Some(0.0), None) | (None, Some(0.0)) if is_product => 0.0,
            _ => continue,
        };
        (first, start) = (Some(known), index + 1);
    }
    if let Some(value) = first.filter(|_| start == operations.len()) {
        return ports.output(0).set_constant(value);
    }
    if operations.is_empty() {
        return copy(simd, ports.input(0).chunks(), ports.output(0).chunks());
    }
    let mut from = Some(first.map_or_else(|| ports.input(0).read(), Samples::Constant));
    while start < operations.len() {
        let input = |offset: usize| ports.input((start + offset).min(operations.len())).read();
        let others = [input(1), input(2), input(3)];
        let length = ports.chunk_count().min(frames.div_ceil(LANES));
        let out = &mut ports.output(0).chunks()[..length];
        let from = match from.take() {
            Some(Samples::Varying(chunks)) => chunks.as_chunks::<K>().0,
            Some(Samples::Constant(scalar)) => {
                out.fill([scalar; LANES]);
                &[]
            }
            None => &[],
        };
        let out = Cell::from_mut(out).as_slice_of_cells().as_chunks::<K>().0;
        start += pass(
            &operations[start..],
            #[inline(always)]
            |group| match from.get(group) {
                Some(chunks) => load_group(simd, chunks),
                None => load_cells(simd, &out[group]),
            },
            #[inline(always)]
            |index| others[index],
            out,
        );
    }
}

type Groups = [[Cell<Chunk>; GROUP]; PAIRS / GROUP];

#[derive(Clone, Copy)]
struct InterleavedOperand<'a, S: Simd> {
    scalar: Floats<S>,
    /// `None` if the operand is `scalar` throughout.
    groups: Option<&'a Groups>,
}

impl<S: Simd> Operand<S> for InterleavedOperand<'_, S> {
    #[inline(always)]
    fn join<const K: usize>(
        self,
        group: usize,
        values: &mut [Floats<S>; K],
        how: impl Fn(Floats<S>, Floats<S>) -> Floats<S>,
    ) {
        let Some(groups) = self.groups else {
            for value in values {
                *value = how(*value, self.scalar);
            }
            return;
        };
        for (value, cell) in values.iter_mut().zip(&groups[group]) {
            *value = how(*value, Floats::load_array(value.simd, cell.get()));
        }
    }
}

/// Runs a chain on a voice group that has an interleaved input, unless most of its nodes multiply
/// by silence. There must be an operation.
#[inline(always)]
pub fn run_across_voices<S: Simd>(
    simd: S,
    operations: &[Operation],
    buffers: &mut PlanBuffers,
    group: &VoiceGroup,
) -> bool {
    let (mut interleaved, mut wanted, mut muted) = (0_u32, 1_u32, 0);
    for (index, input) in group.inputs.iter().enumerate() {
        if buffers.is_interleaved(input) {
            interleaved |= 1 << index;
        } else if input.role != Role::Scalar {
            wanted |= u32::from(buffers.varying(simd, input) != 0) << index;
            if operations[index.saturating_sub(1)] == Operation::Multiply {
                muted |= buffers.silent(simd, input);
            }
        }
    }
    if interleaved == 0 || !group.has_half_in(!muted) {
        return false;
    }
    let mut missing = wanted & !interleaved;
    while missing != 0 {
        buffers.ensure_interleaved(simd, &group.inputs[missing.trailing_zeros() as usize]);
        missing &= missing - 1;
    }
    let (cells, whole) = (buffers.cells::<LANES, PAIRS>(), interleaved | wanted);
    let groups = |column| -> &Groups { &cells.of(column).as_chunks().0.as_chunks().0[0] };
    let (out, mut from, mut start) = (groups(&group.outputs[0]), groups(&group.inputs[0]), 0);
    while start < operations.len() {
        start += pass(
            &operations[start..],
            #[inline(always)]
            |group| load_cells(simd, &from[group]),
            #[inline(always)]
            |offset| {
                let input = &group.inputs[start + offset + 1];
                match whole >> (start + offset + 1) & 1 {
                    0 => InterleavedOperand { scalar: cells.scalars(simd, input), groups: None },
                    _ => {
                        InterleavedOperand { scalar: splat(simd, 0.0), groups: Some(groups(input)) }
                    }
                }
            },
            out,
        );
        from = out;
    }
    true
}

/// Takes each group from `from` through the first few operations, and says how many those were.
#[inline(always)]
fn pass<S: Simd, T: Operand<S>, const K: usize>(
    operations: &[Operation],
    from: impl Fn(usize) -> [Floats<S>; K],
    operand: impl Fn(usize) -> T,
    out: &[[Cell<Chunk>; K]],
) -> usize {
    use Operation::*;
    macro_rules! sweep {
        ($($operation:expr),+) => {{
            let mut others = [operand(0); [$(stringify!($operation)),+].len()];
            for (index, other) in others.iter_mut().enumerate().skip(1) {
                *other = operand(index);
            }
            for (group, out) in out.iter().enumerate() {
                let (mut values, mut index) = (from(group), 0);
                $(
                    index += 1;
                    values = $operation.on_vectors(values, others[index - 1], group);
                )+
                store_cells(values, out);
            }
            others.len()
        }};
    }
    macro_rules! compiled_in {
        ($([$($operation:ident),+]),+) => {
            match operations {
                $([$($operation),+, ..] if K > 1 => return sweep!($($operation),+),)+
                _ => {}
            }
        };
    }
    specialised_sequences!(compiled_in);
    if operations[0] != Cosine {
        return sweep!(operations[0]);
    }
    for (group, out) in out.iter().enumerate() {
        // Fewer vectors at a time leave registers for the polynomial.
        for (out, turns) in out.iter().zip(from(group)) {
            out.set(cosine::of_turns([turns])[0].to_array());
        }
    }
    1
}
