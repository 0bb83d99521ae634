//! The `.wire` format, in which people write patches by hand. `docs/wire.md` describes it.

mod attributes;
mod controls;
mod conventions;
mod fields;
mod read;
pub mod syntax;
#[cfg(test)]
mod tests;
mod write;

pub use attributes::words;
pub use controls::Control;
pub use conventions::{EMPTY_SYMBOL, atom_box, default_graph, implied_declarations};
pub use read::read;
pub use syntax::is_name;
pub use write::{VAGUE_PORTS, suggest_name, write};
