//! Tools that examine a patch and need no device: the checker, drawings, plots, profiles and the reference.

pub mod check;
pub mod digits;
pub mod drawing;
pub mod live;
pub mod plot;
pub mod profile;
pub mod reference;
pub mod resolve_ports;
pub mod scalars;
pub mod unknown_objects;
pub mod used_files;
