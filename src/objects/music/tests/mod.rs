//! The music classes and the embedded abstractions, tested by what they print and play.

mod names;
