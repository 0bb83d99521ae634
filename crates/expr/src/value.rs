//! What a register of the interpreter can hold.

use santoor_patch::atom::Symbol;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    /// An argument that was left out, or the result of an error. It is never sent.
    Nothing,
    Integer(i64),
    Float(f32),
    Symbol(Symbol),
    /// In `[expr~]`, the samples of this input of the kernel.
    Input(usize),
    /// In `[expr~]`, the samples in this one of the box's buffers.
    Buffer(usize),
}

impl Value {
    #[inline(always)]
    pub fn number(self) -> Option<f32> {
        match self {
            Self::Float(value) => Some(value),
            Self::Integer(value) => Some(value as f32),
            _ => None,
        }
    }
}
