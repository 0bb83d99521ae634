//! What plays when editing begins, even if the file is missing or cannot be read as a patch.

use super::disk::Disk;
use crate::console::Console;
use santoor_editor::editing::{Store, empty_patch};
use santoor_files::{self as files, UnsavedText, pack};
use santoor_patch::{Diagnostic, Format};
use std::io::{self, ErrorKind};
use std::path::Path;

pub struct FirstVersion {
    /// An empty patch, in the place of one with syntax errors.
    stand_in: Option<UnsavedText>,
}

impl FirstVersion {
    /// Makes a missing or blank file an empty patch.
    pub fn prepare(patch: &Path, console: &mut Console) -> Result<Self, Diagnostic> {
        let refusal = |reason: &str| Diagnostic::error(patch, None, reason);
        let failure = |error: io::Error| refusal(&format!("cannot edit the patch: {error}"));
        if patch.ancestors().any(pack::is_pack) {
            return Err(refusal("a pack is read-only; edit the patch that it was made from"));
        }
        // Opening a pipe would wait for ever.
        if patch.exists() && !patch.is_file() {
            return Err(refusal("this is no file; name a .wire or .pd file"));
        }
        let format =
            Format::of(patch).ok_or_else(|| refusal("name a .wire or .pd file to edit"))?;
        let text = match files::read_text(patch) {
            Err(error) if error.kind() == ErrorKind::NotFound && !patch.is_symlink() => {
                patch.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failure)?;
                String::new()
            }
            text => text.map_err(failure)?,
        };
        if text.trim().is_empty() {
            Disk::default().write(patch, empty_patch(format).as_bytes()).map_err(failure)?;
            console.say(format_args!("made {} an empty patch", patch.display()));
        } else if files::parse_patch(patch, &text).is_err() {
            let real_path = files::vfs::real_path(patch).map_err(failure)?;
            return Ok(Self { stand_in: Some((real_path, empty_patch(format).into())) });
        }
        Ok(Self { stand_in: None })
    }

    pub fn load<T>(&self, load: impl FnOnce() -> T) -> T {
        files::with_unsaved(self.stand_in.iter().cloned().collect(), load)
    }

    pub(super) fn is_stand_in(&self) -> bool {
        self.stand_in.is_some()
    }
}
