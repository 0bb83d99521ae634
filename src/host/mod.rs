//! The world outside the engine: sound devices, recordings and OSC.

pub mod wav;
