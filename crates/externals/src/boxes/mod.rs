//! An external as an object of the patch.

mod chain;
mod external;
mod layout;
mod lifetime;
mod poller;
mod running;

pub use external::make;
pub use poller::libraries_instance;
