//! Pd's data structures, with what a drawing of them needs to know.

mod access;
mod declaration;
mod instruction;
mod paths;
pub mod record;
mod scalar;
mod template;
mod traversal;
pub mod view;

use santoor_runtime::prelude::*;
pub use scalar::Scalar;

pub const CLASSES: &[&Class] = &[
    declaration::Struct::CLASS,
    instruction::DrawInstruction::CLASS,
    scalar::Scalar::CLASS,
    scalar::ScalarDefine::CLASS,
    scalar::Append::CLASS,
    traversal::PointerObject::CLASS,
    access::Get::CLASS,
    access::Set::CLASS,
    access::Element::CLASS,
    access::GetSize::CLASS,
    access::SetSize::CLASS,
];
