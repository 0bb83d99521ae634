//! Switches stacks, on the targets that `build.rs` names.

pub use corosensei::stack::DefaultStack;
pub use corosensei::{Coroutine, CoroutineResult, Yielder};
