//! What a user's object can do when it is called.

use super::arguments::Word;
use std::fmt::{self, Display};

/// The engine's side of a [`Context`].
pub trait Effects {
    fn send(&mut self, outlet: usize, words: &mut dyn Iterator<Item = Word<'_>>);
    fn set_clock(&mut self, delay_ms: Option<f64>);
    fn error(&mut self, message: &dyn Display);
}

/// An object's outlets, its clock, and the way to report an error.
pub struct Context<'a>(&'a mut dyn Effects);

pub fn lend(effects: &mut dyn Effects) -> Context<'_> {
    Context(effects)
}

#[warn(missing_docs)]
impl Context<'_> {
    /// Sends a message. `outlet` counts all outlets from 0. A leading symbol is the selector, and no words make a bang.
    ///
    /// Messages leave in order once the method has returned, so one may come back to the same object. Those from
    /// `process` leave at the start of the next block.
    pub fn send<'w>(&mut self, outlet: usize, words: impl IntoIterator<Item = Word<'w>>) {
        self.0.send(outlet, &mut words.into_iter());
    }

    /// Has `tick` called after this much logical time, instead of at any time asked for before. In `process`, the time
    /// counts from the end of the block.
    pub fn set_clock(&mut self, delay_ms: f64) {
        self.0.set_clock(Some(delay_ms));
    }

    /// Takes back what [`Context::set_clock`] asked for.
    pub fn stop_clock(&mut self) {
        self.0.set_clock(None);
    }

    /// Reports an error, to which the box's file, line and text are added. With `format_args!`, nothing is allocated.
    pub fn error(&mut self, message: impl Display) {
        self.0.error(&message);
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Context").finish_non_exhaustive()
    }
}
