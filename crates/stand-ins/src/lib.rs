//! Stand-ins for the externals that patches use most, so that those patches play where no binary can be loaded.
//!
//! An abstraction of the same name comes before a stand-in, and so does the original where externals are allowed.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod console;
pub mod libraries;
mod messages;
mod network;
pub mod originals;
mod signals;

use santoor_runtime::Class;

pub fn classes() -> impl Iterator<Item = &'static Class> {
    let families = [messages::FAMILIES, signals::FAMILIES, network::FAMILIES];
    families.into_iter().flatten().copied().flatten().copied()
}
