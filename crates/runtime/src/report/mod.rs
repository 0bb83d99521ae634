//! What a patch tells its host.

pub mod codec;
pub mod host_protocol;
mod public;

pub use codec::{Direction, Record, decode};
pub use public::{Event, Report};
