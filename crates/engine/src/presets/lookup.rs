//! Finds presets for the patch itself, which reads its snapshots without the controller.

use super::folder::{self, Folder, Heads};
use super::name::Name;
use super::recall;
use crate::patch_index::PatchIndex;
use santoor_files::vfs;
use santoor_patch::Diagnostic;
use santoor_runtime::PresetFile;
use std::path::Path;

/// The index only tells how well a preset fits, which makes no difference when it is asked for by name.
fn with_folder<T>(patch: &Path, work: impl FnOnce(Folder) -> T) -> T {
    work(Folder { patch, index: &PatchIndex::default(), heads: &mut Heads::default() })
}

pub fn names(patch: &Path, max_bytes: u64) -> Vec<String> {
    let is_small = |file: &Path| vfs::version(file).is_ok_and(|it| it.bytes <= max_bytes);
    let small = with_folder(patch, |folder| folder.all()).filter(|(_, file)| is_small(file));
    small.map(|(name, _)| name.as_str().into()).collect()
}

pub fn read(patch: &Path, name: &str, places: &[String]) -> Result<PresetFile, Diagnostic> {
    let name = Name::new(Some(&name.into())).map_err(|it| Diagnostic::error(patch, None, it))?;
    let path = with_folder(patch, |mut folder| folder.file_to_load(&name))?;
    let (mut preset, errors) = folder::read(&path)?;
    recall::follow_edits(&mut preset, &places.iter().cloned().collect());
    Ok(PresetFile { path, preset, errors })
}
