//! A playing patch in a page: its live canvas, and editing it. It needs no server or device, so the panel and the playground share it.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod canvas;
pub mod editing;
pub mod page;
pub mod parts;
