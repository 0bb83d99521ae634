//! Whatever reads a patch, or the classes, without playing.

pub mod check;
pub mod drawing;
pub mod profile;
pub mod reference;
pub mod resolve_ports;
pub mod unknown_objects;
