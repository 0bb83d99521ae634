//! Finds the mistakes in a patch without running it.
//!
//! The patch is built by the same code that plays it, so the two agree on every box and wire, but
//! no message is sent. The rules that can give an error are in `santoor_rules`, where reloading uses them too.

mod arguments;
pub(crate) mod building;
mod diagnostics;
mod fields;
mod order;
mod substitutes;
#[cfg(test)]
mod tests;

pub use diagnostics::LocatedDiagnostic;
use rustc_hash::FxHashSet;
use santoor_engine::{Settings, classes};
use santoor_files::{pack, vfs};
use santoor_patch::Diagnostic;
use santoor_rules::{Diagnostics, RawDiagnostic, SourceMap};
use santoor_runtime::{Loader, ReloadIdentity, World};
use std::path::{Path, PathBuf};

pub struct Findings {
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// What externals have posted while they were loaded and made.
    pub posted: Vec<String>,
    /// The real paths of the files whose boxes were made.
    pub files: FxHashSet<PathBuf>,
}

pub fn check(patches: &[PathBuf], search_paths: &[PathBuf]) -> Vec<LocatedDiagnostic> {
    check_with(patches, &searching(search_paths)).diagnostics
}

/// A patch that another of them uses is checked only there, where it has its arguments and the names
/// that it needs.
pub fn check_with(patches: &[PathBuf], settings: &Settings) -> Findings {
    let check = |patch: &PathBuf| check_one(patch, settings, &mut LastBuild::default());
    merge(patches.iter().map(check).collect())
}

/// A patch as it was last built. While it lives, the next build shares its samples and need not decode them.
#[derive(Default)]
pub struct LastBuild(Option<Box<World>>);

/// For a patch that is checked many times.
pub fn check_again(patch: &Path, settings: &Settings, last_build: &mut LastBuild) -> Findings {
    merge(vec![check_one(patch, settings, last_build)])
}

fn merge(checked: Vec<Checked>) -> Findings {
    let uses = |one: &Checked, other: &Checked| {
        other.file.as_ref().is_some_and(|file| one.uses.contains(file))
    };
    // Two that use each other are both kept.
    let is_abstraction =
        |one: &Checked| checked.iter().any(|other| uses(other, one) && !uses(one, other));
    let mut seen = FxHashSet::default();
    let found = checked.iter().filter(|one| !is_abstraction(one)).flat_map(|one| &one.found);
    let diagnostics = found.filter(|one| seen.insert(&one.diagnostic)).cloned().collect();
    let files = checked.iter().flat_map(|one| one.uses.iter().cloned()).collect();
    let posted = checked.into_iter().flat_map(|one| one.posted).collect();
    Findings { diagnostics, posted, files }
}

/// The result for one patch. Its paths are canonical.
struct Checked {
    file: Option<PathBuf>,
    uses: FxHashSet<PathBuf>,
    /// In the order of their files and lines.
    found: Vec<LocatedDiagnostic>,
    posted: Vec<String>,
}

pub fn searching(search_paths: &[PathBuf]) -> Settings {
    Settings::default().with(|it| it.search_paths = search_paths.into())
}

/// Builds a patch, and sends it no message.
pub fn build(file: &Path, settings: &Settings) -> Result<Box<World>, Diagnostic> {
    let settings = settings.clone().with(|it| it.real_time = false);
    let mut loader = Loader::new(ReloadIdentity::default());
    loader.restores = false;
    santoor_engine::build(settings, classes::registry().into(), loader, file)
}

fn check_one(file: &Path, settings: &Settings, last_build: &mut LastBuild) -> Checked {
    let (mut diagnostics, mut files) = (Diagnostics::default(), FxHashSet::default());
    let located = pack::locate(file, false);
    let file = located.as_ref().map_or(file, |located| &located.patch);
    let built = build(file, settings);
    if let Err(error) = &located {
        diagnostics.extend([RawDiagnostic::of(error, None)]);
    } else if let Ok(world) = &built {
        let damaged = world.loader.packs.iter().flat_map(|pack| pack.verify());
        diagnostics.extend(damaged.map(|error| RawDiagnostic::of(&error, None)));
        let source_map = SourceMap::new(world);
        files.extend(source_map.canvases.iter().map(|canvas| canvas.file));
        building::check(&source_map, &mut diagnostics);
        santoor_rules::check_text(&source_map, &mut diagnostics);
        order::check(&source_map, &mut diagnostics);
        arguments::check(&source_map, &mut diagnostics);
        fields::check(&source_map, &mut diagnostics);
        substitutes::check(&source_map, &mut diagnostics);
        building::check_signals(&source_map, &mut diagnostics);
    } else if let Err(error) = &built {
        let reasons = building::why_unreadable(file);
        // The file is in order, and so the settings are not.
        diagnostics.extend(reasons.is_empty().then(|| RawDiagnostic::of(error, None)));
        diagnostics.extend(reasons);
    }
    let uses = files.iter().filter_map(|file| vfs::real_path(file).ok()).collect();
    let posted = built.iter().flat_map(|world| building::take_posted(world)).collect();
    let found = diagnostics::locate(diagnostics);
    if let Ok(world) = built {
        last_build.0 = Some(world);
    }
    Checked { file: vfs::real_path(file).ok(), uses, found, posted }
}
