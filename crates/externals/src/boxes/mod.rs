//! An external as an object of the patch.

mod external;
mod kernel;
mod lifetime;
mod poller;
mod program;
mod running;

pub use external::{External, make};
pub use poller::libraries_instance;
