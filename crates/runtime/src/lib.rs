//! The running patch: class declarations, nodes and wires, names, clocks and budgets.
//!
//! | Module | Its job |
//! |---|---|
//! | `parts` | The state of a patch, part by part |
//! | `model` | [`World`], [`Node`], `Object` and the contexts. Read it first |
//! | `class`, `state`, `signal` | What a class declares and implements |
//! | `context` | What an object can do when it is called |
//! | `world` | Events, blocks, plans and reloading |
//! | `build`, `structure` | From a document to nodes; subpatches, clones and their ports |
//! | `user` | The public types for a user's own objects |
//!
//! # Messages
//!
//! A send is a depth-first call, as in Pd, so an object can be entered again through its own outlet.
//! Methods therefore take `&self`, and scalar state lives in `Cell`s. Growable state lives in a `StateCell`,
//! whose guard borrows the context. Sending needs the context mutably, so sending with a cell open does
//! not compile.
//!
//! - A number travels as f64 and computes as f32, so a 32-bit seed from a game is routed and stored whole.
//! - A symbol is a 64-bit hash of its text. It means the same in every thread and after a reload, and
//!   selectors are constants, so that dispatch compiles to a direct call.
//! - A wire holds a function for each kind of message, so that a message crosses it in registers.
//! - A pointer is a node's id with a stamp, checked at each use, so a stale one is an error and no crash.
//! - Nothing is global: symbols, names, clocks, `$0` and seed counters belong to one [`World`].

mod arena;
mod build;
pub mod class;
mod context;
mod hint;
mod id;
#[doc(hidden)]
pub mod macro_support;
mod model;
mod parts;
pub mod prelude;
pub mod report;
mod settings;
pub mod shared;
pub mod signal;
mod state;
pub mod structure;
mod time;
pub mod user;
mod world;

pub use arena::Arena;
pub use class::builtins::{Builtins, Precedence, PresetFile, SyntaxClasses};
pub use id::{CanvasId, NodeId, Origin};
pub use model::registry::NameTaken;
pub use model::{Class, Constructor, Externals, Interceptor, NewObject, Node, Registry, World};
pub use parts::audio_io::OutputChannel;
pub use parts::budget::{MAX_LIST, OPENING_WORK};
pub use parts::canvas::{Canvas, Connection};
pub use parts::channel_instances::MAX_CHANNELS;
pub use parts::fade::{Fade, scale};
pub use parts::last_sent::{Content, LastSent, Serial};
pub use parts::loader::{Loader, ReloadIdentity};
pub use parts::musical_clocks::{Follower, Turn};
pub use parts::status::PD_VERSION;
pub use parts::tap::{MAX_TAPS, Tap, TapState, TappedMessages, TappedSignal};
pub use parts::telemetry::{Reading, TelemetryRequest};
pub use parts::transport::{HostTime, Transport};
pub use settings::{Optimisations, ReloadOn, Settings};
pub use state::migrate::{Merged, Migrate};
pub use time::{Due, Time};
pub use world::reload::Succession;
