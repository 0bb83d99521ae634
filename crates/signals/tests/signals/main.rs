//! The tests of signal objects that a probe cannot make. They share one program, because linking is slow.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod analysis;
mod channels;
mod lent_arrays;
mod stream;
