//! What the panel shows of presets.

use santoor_patch::Diagnostic;
use std::path::PathBuf;

/// A host with no panel never takes them.
const MAX_PROBLEMS: usize = 16;

/// The preset that was last recalled or saved.
pub struct CurrentPreset {
    pub patch: PathBuf,
    pub file: PathBuf,
    pub values: Vec<(String, f64)>,
}

#[derive(Default)]
pub struct PresetStatus {
    pub current: Option<CurrentPreset>,
    /// Counts the requests, any of which may have changed the folder.
    pub requests: u64,
    /// Those of the requests, for the panel to take. One of MIDI learn has its parameter's name.
    pub problems: Vec<(Option<String>, Diagnostic)>,
}

impl PresetStatus {
    pub(super) fn add_problem(&mut self, parameter: Option<String>, problem: &Diagnostic) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push((parameter, problem.clone()));
        }
    }
}
