//! What an editor tells of a patch's text: completions, references and diagnostics. It needs no server or device.
//!
//! A text that is being typed seldom loads. So all but the diagnostics go by an outline of the text, which skips what
//! makes no sense, and not by the built patch.

mod attributes;
mod box_help;
mod box_words;
mod checker;
mod classes;
mod complete;
mod completion;
mod describe;
mod fields;
mod hover;
mod mentions;
mod messages;
mod names;
mod navigation;
mod outline;
mod ports;
mod project;
mod rename;
mod repair;
mod source;
mod target;
mod usages;
mod workspace;

pub use box_help::{BoxHelp, help_in_box};
pub use checker::{Checker, Finding};
pub use complete::{Completions, complete};
pub use completion::{Completion, CompletionKind};
pub use navigation::{References, Symbol, SymbolKind, symbols};
pub use rename::Renaming;
pub use source::{Location, Source};
pub use workspace::Workspace;
