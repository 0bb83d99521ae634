//! santoor plays Pure Data patches, live or offline.
//!
//! [`open`] gives an [`Engine`], which fills audio buffers, and a [`Controller`], which sends it
//! messages from another thread.
//!
//! ```
//! let (mut engine, mut controller) = santoor::open("patches/chimes/main.pd", &Default::default())?;
//! controller.send("/note", &[69.0.into(), 100.0.into()])?;
//!
//! let mut stereo = [0.0; 2 * 4800];
//! engine.process(&[], &mut stereo);
//! assert!(stereo.iter().any(|sample| sample.abs() > 0.01));
//! # Ok::<(), santoor::Diagnostic>(())
//! ```

// The default build, which uses all of the core, still finds dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module imports only from those above it.
mod atom;

mod dsp;

mod patch;

mod files;

mod runtime;

mod schedule;

mod objects;

mod engine;

mod ffi;

#[cfg(feature = "cli")]
mod inspect;

#[cfg(feature = "cli")]
mod host;

#[cfg(feature = "cli")]
mod cli;

#[cfg(all(feature = "cli", any(test, fuzzing)))]
pub mod fuzzing;

#[cfg(test)]
#[path = "../tests/suite/measure.rs"]
mod measure;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_line;
pub use engine::{Controller, Engine, Settings, Value, open};
pub use files::Assets;
pub use patch::{Diagnostic, Severity};
pub use runtime::outbox::{Event, Report};
