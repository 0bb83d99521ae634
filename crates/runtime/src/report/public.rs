//! What a patch tells its host. These types are part of the public API.
#![warn(missing_docs)]

use crate::time::Time;
use santoor_patch::Diagnostic;
use santoor_patch::atom::value::Value;

/// What the host is told, by a patch or about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// What `[print]` and its kin say, worded as in Pd.
    Print(String),
    /// An error or a warning, with its place.
    Problem(Diagnostic),
    /// What the patch sent to a name that starts with `/`, or anyone to one under `/santoor/`.
    Sent(Event),
    /// What reached the patch from outside, if
    /// [`Settings::reports_received`](crate::Settings::reports_received) asks for it.
    Received(Event),
    /// A line that says what the engine has reloaded, loaded, saved or learned, if
    /// [`Settings::reports_notices`](crate::Settings::reports_notices) asks for it. Or one that an external has posted.
    Notice(String),
    /// The answer to `Controller::request_array`.
    Array {
        /// The name that was asked for.
        name: String,
        /// All its values at one moment between two blocks.
        samples: Vec<f32>,
    },
}

/// A message that left or entered a patch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The frame in which it happened, counted from the engine's first.
    pub frame: u64,
    /// The name or address that it was sent to.
    pub receiver: String,
    /// Its words. A selector other than `list`, `float`, `symbol` or `bang` is the first.
    pub message: Vec<Value>,
    #[doc(hidden)]
    pub time: Time,
}

impl Event {
    #[doc(hidden)]
    pub fn new(frame: u64, rate_hz: u32, receiver: &str, message: &[Value]) -> Self {
        let time = Time(frame as f64 * Time::UNITS_PER_SECOND / f64::from(rate_hz));
        Self { frame, receiver: receiver.into(), message: message.into(), time }
    }
}
