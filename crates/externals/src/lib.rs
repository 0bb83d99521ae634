//! Loads Pd's compiled externals unchanged, and gives them the part of Pd's C interface that they use.
//!
//! | Module | Its job |
//! |---|---|
//! | `abi`, `symbols`, `glist`, `chain` | The structs that externals read, their symbols, canvases and signal routines |
//! | `lock`, `frame`, `denormals` | Who may run native code, on behalf of which box, and in which floating-point mode |
//! | `instance`, `patch_state`, `library` | What is kept for a box, for a patch, and for the process |
//! | `dispatch`, `convert`, `boundary` | Messages among C objects, and between those and the patch |
//! | `mailbox`, `console`, `epochs` | What has to wait for the patch; posts and errors; when a cache is out of date |
//! | `listing` | A canvas's whole list of boxes, for externals that walk it |
//! | `api`, `exports` | Pd's functions, and the list of those that a binary can link to |
//! | `boxes` | An external as an object of the patch |
//! | `loading` | Finding and opening binaries |
//! | `host`, `embedding`, `gensym` | A libpd host's own calls of Pd's functions |
//! | `crash` | Naming the external that has crashed |
//!
//! # Safety
//!
//! Every `unsafe extern "C"` function here has the contract of its namesake in `m_pd.h`, and trusts its caller as Pd
//! does. Externals keep state for the whole process, so all native code runs under one lock, which also guards
//! every `Cell` that more than one patch can reach. The runtime does not suspend a cascade while it is held.
#![allow(unsafe_code)]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "nearly every line of Pd's functions follows a caller's pointer"
)]

mod abi;
mod api;
mod boundary;
mod boxes;
mod chain;
mod console;
mod convert;
mod crash;
mod denormals;
mod dispatch;
mod embedding;
mod epochs;
mod exports;
mod frame;
mod gensym;
mod glist;
mod host;
mod instance;
mod library;
mod listing;
mod loading;
mod lock;
mod mailbox;
mod patch_state;
mod symbols;

pub use crash::report_crashes;
pub use embedding::{enter, symbol};
pub use host::{Host, set_host};
pub use loading::Loader;
