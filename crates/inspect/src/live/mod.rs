//! A playing patch as the panel draws it.
//!
//! The engine lists each canvas when it loads a version. A `scene` joins one of those to the text that it was made from,
//! and lays it out; `canvas` draws that. A [`Readout`] goes to the audio thread and back with the values of the boxes that
//! are drawn, and with a new listing of each canvas that messages have changed. Each `widget` then shows its own value.

mod array;
mod canvas;
mod diagnostics;
mod ports;
mod readout;
mod scene;
mod search;
mod state;
mod style;
mod version;
mod widget;
mod wiring;
mod written;

pub use canvas::LiveCanvas;
pub use diagnostics::Marks;
pub use readout::{Readout, Watch};
pub use search::search;
pub use state::BoxState;
pub use version::{Place, Step, Version};
pub use widget::{Gesture, Shown};
pub use written::WrittenCanvas;
