//! The requests for a new version, and the versions that are on their way to the engine.

use crate::patch_index::PatchIndex;
use santoor_patch::Diagnostic;
use santoor_runtime::report::Event;
use santoor_runtime::report::host_protocol::{LOAD, RELOAD, RESTART};
use std::path::PathBuf;
use std::sync::Arc;

/// Each is a whole patch.
pub const QUEUED_VERSIONS: usize = 8;

/// In the order in which one makes another needless.
#[derive(PartialEq, PartialOrd)]
pub enum Request {
    Reload,
    Restart,
    Load(PathBuf, f64),
}

/// A version that the engine has yet to change to.
pub struct Pending {
    pub patch: Patch,
    pub is_another_patch: bool,
    /// What its loadbang sent, which goes out when it begins to play.
    pub sent: Vec<Event>,
    /// The presets that have been asked for while it waits for a beat.
    pub recalls: Vec<Event>,
}

/// What presets need to know of a version.
#[derive(Clone)]
pub struct Patch {
    pub file: PathBuf,
    pub index: Arc<PatchIndex>,
}

/// A version that could be built, and was refused for its errors.
pub struct Refusal {
    pub index: Arc<PatchIndex>,
    pub errors: Vec<Diagnostic>,
}

pub fn is_request(address: &str) -> bool {
    [RELOAD, RESTART, LOAD].contains(&address)
}
