//! The values that patches pass around: symbols, atoms, messages, and Pd's way of writing numbers.

mod element;
mod message;
pub mod number;
pub mod pitch;
pub mod printf;
mod recent;
mod symbol;
mod symbol_table;
pub mod value;
mod word;

pub use element::{Atom, Pointer};
pub use message::Message;
pub use symbol::Symbol;
pub use symbol_table::{NotInterned, Symbols, TableSize};
pub use word::{Escaped, Word, Words};
