//! An external as an object of the patch.

mod external;
mod kernel;
mod lifetime;
mod lists;
mod poller;
mod program;
mod proxies;
mod running;

pub use external::make;
pub use poller::libraries_instance;
