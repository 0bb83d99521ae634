//! libpd's C interface. Its calls act at once on the calling thread, so they work on an
//! [`Instance`](santoor_engine::Instance), with no queue between.
//!
//! Each call locks its instance, as libpd's do. Hooks are called once the lock is released.

mod atoms;
mod audio;
mod current;
#[cfg(all(unix, feature = "externals"))]
mod externals;
mod header;
mod hooks;
mod instance;
mod lifecycle;
mod pending_hooks;
mod sending;

pub use current::edit_instance;
