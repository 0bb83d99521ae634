//! Finds the mistakes in a patch without running it.
//!
//! The patch is built by the same code that plays it, so the two agree on every box and wire, but
//! no message is sent. What would go wrong only later is worked out from the text of the boxes.

mod building;
mod finding;
mod literals;
mod methods;
mod names;
mod order;
mod reading;
mod source_map;
#[cfg(test)]
mod tests;

use finding::Findings;
pub use finding::Located;
use rustc_hash::FxHashSet;
use santoor_engine::{Settings, classes};
use santoor_runtime::{Loader, ReloadIdentity};
use source_map::Survey;
use std::path::{Path, PathBuf};

/// A patch that another of them uses is judged only there, where it has its arguments and the names
/// that it needs.
pub fn check(patches: &[PathBuf], search_paths: &[PathBuf]) -> Vec<Located> {
    let checked = Vec::from_iter(patches.iter().map(|patch| check_one(patch, search_paths)));
    let uses = |one: &Checked, other: &Checked| {
        other.file.as_ref().is_some_and(|file| one.uses.contains(file))
    };
    // Two that use each other are both kept.
    let is_part = |one: &Checked| checked.iter().any(|other| uses(other, one) && !uses(one, other));
    let mut seen = FxHashSet::default();
    let found = checked.iter().filter(|one| !is_part(one)).flat_map(|one| &one.found);
    found.filter(|one| seen.insert(&one.diagnostic)).cloned().collect()
}

/// Its paths are canonical.
struct Checked {
    file: Option<PathBuf>,
    uses: FxHashSet<PathBuf>,
    /// In the order of their files and lines.
    found: Vec<Located>,
}

fn check_one(file: &Path, search_paths: &[PathBuf]) -> Checked {
    let settings = Settings::default().with(|it| {
        it.search_paths = search_paths.into();
        it.real_time = false;
    });
    let mut loader = Loader::new(ReloadIdentity::default());
    loader.restores = false;
    let built = santoor_engine::build(settings, classes::registry(), loader, file);
    let (mut findings, mut files) = (Findings::default(), FxHashSet::default());
    if let Ok(world) = &built {
        let survey = Survey::new(world);
        files.extend(survey.sheets.iter().map(|sheet| sheet.file));
        let deliveries = literals::deliveries(&survey);
        building::check(&survey, &mut findings);
        names::check(&survey, &deliveries, &mut findings);
        methods::check(&deliveries, &mut findings);
        reading::check(&survey, &deliveries, &mut findings);
        order::check(&survey, &mut findings);
        building::check_signals(&survey, &mut findings);
    } else {
        findings.extend(building::why_unreadable(file));
    }
    let uses = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    Checked { file: file.canonicalize().ok(), uses, found: findings.locate() }
}
