//! What an editor tells of a patch's text: completions, references and diagnostics. It needs no server or device.

mod box_help;

pub use box_help::{BoxHelp, Completion, help_in_box};
