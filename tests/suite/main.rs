//! The tests that use santoor from outside. They share one program, because linking is slow.

mod answer;
mod probes;
