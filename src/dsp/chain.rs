//! Chains of operations on each sample alone, such as multiply, add, clip. The running value is a
//! single number for as long as it is constant. One node's block of the usual size stays in registers
//! from the first operation to the last; any other block, and a sheet, takes them in passes.

use super::crew::{Crew, Desk, Role};
use super::pool::{Ports, Samples};
use super::sheet::PAIRS;
use super::vector::*;
use super::{Chunk, cosine};

/// An input of a chain, of one node or of a crew.
#[derive(Clone, Copy)]
struct Operand<'a, S: Simd> {
    level: Floats<S>,
    /// If there are none, it is its level throughout.
    chunks: Option<&'a [Chunk]>,
}

impl<'a, S: Simd> Operand<'a, S> {
    #[inline(always)]
    fn of(simd: S, samples: Samples<'a>) -> Self {
        match samples {
            Samples::Constant(value) => Self { level: splat(simd, value), chunks: None },
            Samples::Varying(chunks) => Self { level: splat(simd, 0.0), chunks: Some(chunks) },
        }
    }
}

/// Each takes the running value on its left and the next input on its right. From `Cosine` on, they ignore that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    SubtractFrom,
    /// Unlike in Pd, a silent block times one that is not finite may be silent.
    Multiply,
    /// Dividing by zero gives zero.
    Divide,
    DivideInto,
    Max,
    Min,
    Cosine,
    TableCosine,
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

    /// `None` for one that needs vectors.
    #[inline(always)]
    pub fn on_sample(self, left: f32, right: f32) -> Option<f32> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::SubtractFrom => right - left,
            Self::Multiply => left * right,
            _ => return None,
        })
    }

    #[inline(always)]
    fn on_numbers<S: Simd>(self, simd: S, left: f32, right: f32) -> f32 {
        match self.on_sample(left, right) {
            Some(result) => result,
            None => {
                self.on_vectors([splat(simd, left)], Operand::of(simd, Samples::Constant(right)), 0)
                    [0][0]
            }
        }
    }

    #[inline(always)]
    fn on_vectors<S: Simd, const K: usize>(
        self,
        mut values: [Floats<S>; K],
        other: Operand<S>,
        group: usize,
    ) -> [Floats<S>; K] {
        let simd = values[0].simd;
        let zero = splat(simd, 0.0);
        // Each operation fetches its own operand, which so needs no registers.
        macro_rules! each {
            (|$left:ident| $result:expr) => {
                for value in &mut values {
                    let $left = *value;
                    *value = $result;
                }
            };
            (|$left:ident, $right:ident| $result:expr) => {
                match other.chunks {
                    None => {
                        let $right = other.level;
                        each!(|$left| $result);
                    }
                    Some(chunks) => {
                        for (value, chunk) in
                            values.iter_mut().zip(&chunks.as_chunks::<K>().0[group])
                        {
                            let ($left, $right) = (*value, load(simd, chunk));
                            *value = $result;
                        }
                    }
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
            Self::TableCosine => each!(|value| load(simd, &cosine::all_by_table(value.to_array()))),
            Self::Absolute => each!(|value| value.abs()),
            Self::Wrap => each!(|value| value - value.floor()),
            Self::Root => each!(|value| value.simd_gt(0.0).select(value.sqrt(), zero)),
            Self::InverseRoot => {
                each!(|value| value.simd_gt(0.0).select((zero + 1.0) / value.sqrt(), zero))
            }
        }
        values
    }
}

/// Runs a chain on one node's ports, whose block is just `K` vectors.
#[inline(always)]
pub fn run_whole<S: Simd, const K: usize>(simd: S, operations: &[Operation], ports: &mut Ports) {
    let (first, others) = ports.split_inputs(operations.len());
    let (mut known, mut values) = (first.constant(), [splat(simd, 0.0); K]);
    if known.is_none() {
        values = load_group(simd, &first.chunks().as_chunks().0[0]);
    }
    for (&operation, other) in operations.iter().zip(others) {
        let is_product = operation == Operation::Multiply;
        match (known, other.read()) {
            // The commonest steps are spared the jump by table.
            (None, other @ Samples::Varying(_)) if is_product => {
                values = Operation::Multiply.on_vectors(values, Operand::of(simd, other), 0)
            }
            (None, other @ Samples::Varying(_)) if operation == Operation::Add => {
                values = Operation::Add.on_vectors(values, Operand::of(simd, other), 0)
            }
            (Some(0.0), Samples::Varying(_)) | (None, Samples::Constant(0.0)) if is_product => {
                known = Some(0.0)
            }
            (None, other) if is_product => {
                values = Operation::Multiply.on_vectors(values, Operand::of(simd, other), 0)
            }
            (Some(value), Samples::Constant(other)) => {
                known = Some(operation.on_numbers(simd, value, other))
            }
            (_, other) => {
                if let Some(value) = known.take() {
                    values = [splat(simd, value); K];
                }
                values = operation.on_vectors(values, Operand::of(simd, other), 0);
            }
        }
    }
    match known {
        Some(value) => ports.output(0).set_constant(value),
        None => store_group(values, &mut ports.output(0).chunks().as_chunks_mut().0[0]),
    }
}

/// Runs a chain on one node's ports, `K` vectors at a time. The block must be a multiple of that.
/// Of a longer block it computes just the first `most_groups` of them.
#[inline(always)]
pub fn run<S: Simd, const K: usize>(
    simd: S,
    operations: &[Operation],
    ports: &mut Ports,
    most_groups: usize,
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
    let mut from =
        Some(Operand::of(simd, first.map_or_else(|| ports.input(0).read(), Samples::Constant)));
    while start < operations.len() {
        let next = (start + 2).min(operations.len());
        let others = [ports.input(start + 1).read(), ports.input(next).read()];
        let others = [Operand::of(simd, others[0]), Operand::of(simd, others[1])];
        let count = pass_length(&operations[start..]);
        let length = ports.chunk_count().min(most_groups.saturating_mul(K));
        let out = &mut ports.output(0).chunks()[..length];
        pass::<S, K>(from.take(), &operations[start..][..count], others, out);
        start += count;
    }
}

/// Runs a chain on a crew that is handed a sheet, unless most of its nodes multiply by silence.
/// There must be an operation.
#[inline(always)]
pub fn run_abreast<S: Simd>(operations: &[Operation], desk: &mut Desk<S>, crew: &Crew) -> bool {
    let (mut is_handed, mut muted) = (false, 0);
    for (index, input) in crew.inputs.iter().enumerate() {
        if desk.is_handed(input) {
            is_handed = true;
        } else if input.role != Role::Level
            && operations[index.saturating_sub(1)] == Operation::Multiply
        {
            muted |= desk.silent(input);
        }
    }
    if !is_handed || !crew.has_half_in(!muted) {
        return false;
    }
    let out = &mut desk.write(&crew.outputs[0])[..PAIRS];
    let (first, mut start) = (desk.hear(&crew.inputs[0]), 0);
    macro_rules! operand {
        ($heard:ident) => {
            Operand { level: $heard.0, chunks: $heard.1.as_ref().map(|it| &it[..PAIRS]) }
        };
    }
    let mut from = Some(operand!(first));
    while start < operations.len() {
        let count = pass_length(&operations[start..]);
        let one = desk.hear(&crew.inputs[start + 1]);
        let two = if count == 2 { desk.hear(&crew.inputs[start + 2]) } else { (one.0, None) };
        let others = [operand!(one), operand!(two)];
        pass::<S, GROUP>(from.take(), &operations[start..][..count], others, out);
        start += count;
    }
    true
}

/// How many operations the next pass takes.
#[inline(always)]
fn pass_length(operations: &[Operation]) -> usize {
    use Operation::{Add, Max, Min, Multiply};
    1 + usize::from(matches!(operations, [Add | Multiply, Add | Multiply, ..] | [Max, Min, ..]))
}

/// Takes a long run of samples through one or two operations, in a loop that has to choose nothing.
/// It starts from what `out` holds, unless it is given something else.
#[inline(always)]
fn pass<S: Simd, const K: usize>(
    from: Option<Operand<S>>,
    operations: &[Operation],
    [one, two]: [Operand<S>; 2],
    out: &mut [Chunk],
) {
    use Operation::{Add, Cosine, Max, Min, Multiply, Subtract};
    let (simd, out) = (one.level.simd, out.as_chunks_mut::<K>().0);
    if let Some(Operand { level, chunks: None }) = from {
        out.iter_mut().for_each(|out| store_group([level; K], out));
    }
    let from = from.and_then(|from| from.chunks).unwrap_or_default().as_chunks::<K>().0;
    macro_rules! sweep {
        ($($operation:expr, $other:ident);+) => {{
            for (group, out) in out.iter_mut().enumerate() {
                let values = load_group(simd, from.get(group).unwrap_or(out));
                $(let values = $operation.on_vectors(values, $other, group);)+
                store_group(values, out);
            }
        }};
    }
    match *operations {
        [Add, Add] => sweep!(Add, one; Add, two),
        [Add, Multiply] => sweep!(Add, one; Multiply, two),
        [Multiply, Add] => sweep!(Multiply, one; Add, two),
        [Multiply, Multiply] => sweep!(Multiply, one; Multiply, two),
        [Max, Min] => sweep!(Max, one; Min, two),
        [Add] => sweep!(Add, one),
        [Subtract] => sweep!(Subtract, one),
        [Multiply] => sweep!(Multiply, one),
        // Fewer vectors at a time leave registers for the polynomial.
        [Cosine] => {
            for (group, out) in out.iter_mut().enumerate() {
                let start = *from.get(group).unwrap_or(out);
                for (out, turns) in out.iter_mut().zip(&start) {
                    cosine::of_turns([load(simd, turns)])[0].store_array(out);
                }
            }
        }
        _ => sweep!(operations[0], one),
    }
}
