//! A user's own objects, written against the public API alone.

mod classes;
mod descriptions;
mod faults;
#[cfg(feature = "inspect")]
mod inspection;
mod messages;
mod reload;
mod sound;
