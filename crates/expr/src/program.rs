//! A compiled expression: steps that read and write numbered registers, with forward jumps only.

use crate::arithmetic::{Binary, Unary};
use crate::strings::StringFunction;
use crate::value::Value;

pub type Register = usize;

/// The register that always holds [`Value::Nothing`].
pub const NOTHING: Register = 0;

#[derive(Clone, Copy)]
pub enum Operation {
    Unary(Unary),
    Binary(Binary),
    Copy,
    /// Leaves out this many steps.
    Skip(usize),
    SkipIfZero(usize),
    /// `if` with a signal for its condition, which computes both branches.
    Select,
    Random,
    Variable,
    SetVariable,
    Element,
    SetElement,
    Size,
    Sum,
    Average,
    String(StringFunction),
    /// An earlier sample of this inlet or outlet of `[fexpr~]`.
    PastInput(usize),
    PastOutput(usize),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub operation: Operation,
    pub operands: [Register; 3],
    pub result: Register,
    /// Where the result goes if it is a signal. Its operands are in earlier buffers.
    pub buffer: Option<usize>,
}

pub struct Expression {
    pub steps: Box<[Step]>,
    pub result: Register,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InletKind {
    Float,
    Integer,
    Symbol,
    Signal,
}

#[derive(Clone, Copy)]
pub struct Inlet {
    pub kind: InletKind,
    pub register: Register,
}

pub struct Program {
    /// One for each outlet.
    pub expressions: Vec<Expression>,
    pub inlets: Vec<Inlet>,
    /// What the registers start with, constants included.
    pub registers: Vec<Value>,
    pub buffers: usize,
}
