//! What the expansions of this crate's macros refer to.

pub use crate::class::arguments::{Arguments, FromArguments};
pub use crate::class::construct::Built;
pub use crate::class::declare::unraw;
pub use crate::class::dispatch::Methods;
pub use crate::class::table::{Argument, Method, Port, Shape};
pub use crate::model::ClassHandlers;
pub use rustc_hash::FxHasher;
