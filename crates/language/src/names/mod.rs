//! The names by which boxes find each other with no wire: of sends, arrays, texts, values, delay lines and buses.

mod expressions;
mod kinds;
pub mod slots;

pub use kinds::{Form, Mention, Namespace, Role, has_argument, is_local};
