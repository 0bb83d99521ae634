//! Compiles a recurrence. It drops what nothing reads, joins products to their sums, and moves what is the same
//! in every frame out of the loop.

use super::graph::{Operator, Recurrence, Term, Value};

pub(super) type Register = u16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub operator: Operator,
    pub operands: [Register; 3],
    pub result: Register,
    /// Whether the first operand is the result before, which so need not come back from memory.
    pub continues: bool,
}

/// Voices with equal programs can share a run. The first registers are the variables, and then come the inputs.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub(super) variables: usize,
    pub(super) registers: usize,
    /// Those that are read.
    pub(super) inputs: Vec<(usize, Register)>,
    /// With the bits of each.
    pub(super) constants: Vec<(Register, u32)>,
    pub(super) once: Vec<Instruction>,
    pub(super) each_frame: Vec<Instruction>,
    pub(super) outputs: Vec<Register>,
    /// To a variable and from a register, after each frame.
    pub(super) updates: Vec<(Register, Register)>,
}

impl Program {
    /// `is_steady` says for each input whether it is always constant for a block. `None` if it is too large.
    pub fn new(recurrence: &Recurrence, is_steady: &[bool]) -> Option<Self> {
        let Recurrence { terms, updates, outputs, .. } = recurrence;
        Register::try_from(updates.len() + is_steady.len() + terms.len()).ok()?;
        let mut varies = Vec::with_capacity(terms.len());
        for term in terms {
            varies.push(match *term {
                Term::Constant(_) => false,
                Term::Input(index) => !is_steady[index],
                Term::Variable(index) => updates[index].is_some(),
                Term::Apply(Operator::Call { is_pure: false, .. }, _) => true,
                Term::Apply(_, operands) => operands.iter().any(|operand| varies[operand.0]),
            });
        }
        let kept = Vec::from_iter(outputs.iter().chain(updates.iter().flatten()).copied());
        let terms = join_products(terms, &count_readers(terms, &kept), &varies);
        let readers = count_readers(&terms, &kept);

        let (variables, mut places) = (updates.len(), Vec::<Register>::new());
        let mut program =
            Self { variables, registers: variables + is_steady.len(), ..Self::default() };
        for (index, &term) in terms.iter().enumerate() {
            let fresh = program.registers as Register;
            places.push(match term {
                _ if readers[index] == 0 => 0,
                Term::Variable(variable) => variable as Register,
                Term::Input(input) => {
                    program.inputs.push((input, (variables + input) as Register));
                    (variables + input) as Register
                }
                Term::Constant(value) => {
                    program.constants.push((fresh, value.to_bits()));
                    program.registers += 1;
                    fresh
                }
                Term::Apply(operator, operands) => {
                    let list =
                        if varies[index] { &mut program.each_frame } else { &mut program.once };
                    append(list, operator, operands.map(|operand| places[operand.0]), fresh);
                    program.registers += 1;
                    fresh
                }
            });
        }
        program.inputs.sort_unstable();
        program.inputs.dedup();
        program.outputs = outputs.iter().map(|output| places[output.0]).collect();
        let update = |(variable, next): (usize, &Option<Value>)| {
            Some((variable as Register, places[(*next)?.0]))
        };
        program.updates = updates.iter().enumerate().rev().filter_map(update).collect();
        Some(program)
    }
}

fn append(
    list: &mut Vec<Instruction>,
    operator: Operator,
    mut operands: [Register; 3],
    result: Register,
) {
    let previous = list.last().map(|last| last.result);
    if matches!(operator, Operator::Add | Operator::Multiply) && Some(operands[1]) == previous {
        operands.swap(0, 1);
    }
    list.push(Instruction { operator, operands, result, continues: Some(operands[0]) == previous });
}

/// How many live terms read each. A call with an effect is always live.
fn count_readers(terms: &[Term], kept: &[Value]) -> Vec<usize> {
    let mut readers = vec![0; terms.len()];
    kept.iter().for_each(|value| readers[value.0] += 1);
    for (index, term) in terms.iter().enumerate().rev() {
        let Term::Apply(operator, operands) = *term else { continue };
        readers[index] += usize::from(matches!(operator, Operator::Call { is_pure: false, .. }));
        for (place, operand) in operands.iter().enumerate() {
            if readers[index] > 0 && !operands[..place].contains(operand) {
                readers[operand.0] += 1;
            }
        }
    }
    readers
}

fn join_products(terms: &[Term], readers: &[usize], varies: &[bool]) -> Vec<Term> {
    let factors = |value: Value| match terms[value.0] {
        Term::Apply(Operator::Multiply, [left, right, _]) if readers[value.0] == 1 => {
            varies[value.0].then_some([left, right])
        }
        _ => None,
    };
    let joined = |term: &Term| {
        let (operator, other, [left, right]) = match *term {
            Term::Apply(Operator::Subtract, [a, b, _]) => {
                (Operator::SubtractProduct, a, factors(b)?)
            }
            Term::Apply(Operator::Add, [a, b, _]) => match factors(b) {
                Some(factors) => (Operator::AddProduct, a, factors),
                None => (Operator::AddProduct, b, factors(a)?),
            },
            _ => return None,
        };
        Some(Term::Apply(operator, [other, left, right]))
    };
    terms.iter().map(|term| joined(term).unwrap_or(*term)).collect()
}
