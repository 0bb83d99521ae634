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
//!
//! A patch can also use [objects of your own](object).

#![warn(missing_docs)]

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "inspect")]
mod inspect;
pub mod object;

// Nothing names the C functions, which `libsantoor` must still export.
use santoor_capi as _;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_line;
#[cfg(feature = "inspect")]
pub use inspect::{check, doc};
pub use santoor_engine::{Controller, Engine, ReloadOn, Settings, Value, open};
/// Plays a patch from memory:
///
/// ```
/// let assets = santoor::Assets::new();
/// assets.insert("music/main.wire", *b"[tone] => [dac~]");
/// assets.insert("music/tone.wire", *b"[sig~ 0.25] -> [outlet~]");
///
/// let mut settings = santoor::Settings::default();
/// settings.assets = Some(assets);
/// let (mut engine, _) = santoor::open("music/main.wire", &settings)?;
/// let mut frame = [0.0; 2];
/// engine.process(&[], &mut frame);
/// assert_eq!(frame, [0.25; 2]);
/// # Ok::<(), santoor::Diagnostic>(())
/// ```
pub use santoor_files::Assets;
pub use santoor_patch::{Diagnostic, Severity};
pub use santoor_runtime::report::{Event, Report};
