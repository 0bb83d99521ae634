//! Keeps a command from replacing a file that it reads.

use santoor_patch::Diagnostic;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Sees through links and `..`. Only plain files are compared, since opening a pipe may block.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// What a command that plays a patch reads.
pub struct Inputs<'a> {
    pub patch: &'a Path,
    /// The other files of the command line.
    pub given: Vec<&'a Path>,
    /// What the patch was loaded from. A folder among them does not stand for its files.
    pub sources: &'a BTreeSet<PathBuf>,
}

impl Inputs<'_> {
    /// Fails if `output`, which `option` names, is one of the inputs.
    pub fn check_output(&self, option: &str, output: &Path) -> Result<(), Diagnostic> {
        // A file in a pack is lost with the pack.
        let is_lost = |input: &Path| input.ancestors().any(|file| is_same_file(file, output));
        let reason = if is_lost(self.patch) || self.given.iter().any(|file| is_lost(file)) {
            "the command reads this file"
        } else if self.sources.iter().any(|file| is_lost(file)) {
            "the patch uses this file"
        } else {
            return Ok(());
        };
        let message = format_args!("{reason}, so {option} cannot replace it; give another name");
        Err(Diagnostic::error(output, None, message))
    }
}
