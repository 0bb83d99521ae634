//! The tests of the stand-ins. They share one program, because linking is slow.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod collections;
mod initbang;
mod knob;
mod link;
mod messages;
mod network;
mod originals;
mod signals;
