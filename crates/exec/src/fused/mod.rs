//! Fused chains: runs of pointwise operations, such as multiply, add and clip, computed as one
//! node.
//!
//! No operation is reordered, so no bit changes. The running value is a single number for as long
//! as it is constant. The commonest short chains get [specialised code](specialised_sequences), and
//! the rest are interpreted.
//!
//! | Form | For |
//! |---|---|
//! | [`in_registers`] | One node at 64 frames |
//! | [`in_passes`] | Any other block size, and voice groups |

pub mod in_passes;
pub mod in_registers;
mod operation;

pub use operation::{Operation, specialised_sequences};
