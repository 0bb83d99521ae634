//! What the expansions of this crate's macros refer to.

pub use crate::class::arguments::{Arguments, FromArguments};
pub use crate::class::construct::Built;
pub use crate::class::declare::unraw;
pub use crate::class::dispatch::Methods;
pub use crate::class::table::{Argument, Method, Port, Shape};
pub use crate::model::ClassHandlers;
pub use rustc_hash::FxHasher;

/// Only an editor shows the reference in a browser, so no other page need download it.
pub const fn reference_text(doc: &'static str) -> &'static str {
    if cfg!(all(target_family = "wasm", not(feature = "web-docs"))) { "" } else { doc.trim_ascii() }
}
