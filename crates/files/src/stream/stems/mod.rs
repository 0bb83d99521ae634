//! Stems that play from disk, locked to the sample, at any rate.
//!
//! The audio thread decides what plays when. It writes that down as a [`Route`] through [`Clip`]s, whose
//! lengths it knows. Every frame of a route follows from the route alone, so the worker may compute it
//! ahead, and when the route changes it only goes back to the first frame that differs.
//!
//! Times and positions are in frames of the engine's rate, with their fractions.

mod buffer;
mod clip;
mod feed;
mod filler;
mod gate;
mod loader;
mod passage;
mod render;
mod resampler;
mod route;
mod source;
mod stem;

pub use buffer::{Frame, MAX_STEMS};
pub use clip::Clip;
pub use feed::{Feed, Streamer};
pub use loader::{ClipLoader, Names};
pub use resampler::Resamplers;
pub use route::{Leg, MAX_LEGS, Route};
