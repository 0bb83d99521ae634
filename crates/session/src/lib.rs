//! A patch while it plays, and the services around it: ports, recordings, reloading and the panel.
//!
//! This crate joins `santoor-host` to `santoor-inspect`. It takes plain options and parses no command line.

mod console;
mod error;
pub mod flac;
pub mod opus;
mod output_queue;
pub mod overwrite;
pub mod pack;
mod service;
pub mod services;
mod session;
pub mod sound_file;
mod terminal;
mod vorbis_comments;

pub use console::Console;
pub use error::Error;
pub use service::{Service, SessionContext};
pub use session::Session;
