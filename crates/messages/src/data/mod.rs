//! Pd's data structures, without their drawing.

mod access;
mod declaration;
mod paths;
pub mod record;
mod scalar;
mod template;
mod traversal;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    declaration::Struct::CLASS,
    declaration::DrawInstruction::CLASS,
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
