//! Builds and loadbangs one version of a patch, off the audio thread.

use crate::patch_index::Atlas;
use crate::reload::Outline;
use crate::{Settings, classes};
use rustc_hash::FxHashSet;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::outbox::{self, Report};
use santoor_runtime::{Library, Lineage, World};
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the next reload needs to know of the patch that is playing.
pub struct Version {
    pub outline: Outline,
    pub lineage: Lineage,
    pub needs: Needs,
    /// Empty unless the patch is to be inspectable.
    pub atlas: Arc<Atlas>,
    /// The box and text of each error from building it.
    pub flaws: FxHashSet<(Option<String>, String)>,
}

/// What the playing version wants of its host.
pub struct Needs {
    /// The files and folders that it was made from.
    pub sources: BTreeSet<PathBuf>,
    /// Whether a box has failed, perhaps for want of a file.
    pub has_flaws: bool,
    pub has_input: bool,
}

pub struct Loaded {
    pub world: Box<World>,
    pub version: Version,
    pub reports: VecDeque<Report>,
}

fn take_reports(world: &World) -> VecDeque<Report> {
    let mut outbox = world.outbox.borrow_mut();
    let (mut bytes, length) = (outbox.pending(), outbox.pending().len());
    let reports = std::iter::from_fn(|| outbox::decode(&mut bytes)).collect();
    outbox.consume(length);
    reports
}

pub fn errors(reports: &VecDeque<Report>) -> impl Iterator<Item = &Diagnostic> {
    reports.iter().filter_map(|report| match report {
        Report::Problem(problem) if problem.severity == Severity::Error => Some(problem),
        _ => None,
    })
}

pub fn flaw(problem: &Diagnostic) -> (Option<String>, String) {
    (problem.subject.clone(), problem.message.clone())
}

/// Builds a patch, up to but not including loadbang.
pub fn build(settings: Settings, library: Library, file: &Path) -> Result<Box<World>, Diagnostic> {
    World::build(settings, library, santoor_schedule::plan, file)
}

pub fn load(
    file: &Path,
    settings: &Settings,
    playing: Option<&Version>,
) -> Result<Loaded, Diagnostic> {
    let lineage = playing.map(|version| version.lineage.clone()).unwrap_or_default();
    let library = Library::new(classes::registry(), lineage);
    let world = build(settings.clone(), library, file)?;
    let mut reports = take_reports(&world);
    let flaws: FxHashSet<_> = errors(&reports).map(flaw).collect();
    if playing.is_some() {
        world.rehearse();
    }
    world.start();
    reports.append(&mut take_reports(&world));
    let has_input = world
        .nodes()
        .any(|node| node.object().is_some_and(|object| object.class().names[0] == "adc~"));
    let needs = Needs { sources: world.sources(), has_flaws: !flaws.is_empty(), has_input };
    let lineage = world.library.lineage.borrow().clone();
    let atlas = if settings.internal.is_inspectable { Atlas::of(&world) } else { Atlas::default() };
    let outline =
        if settings.internal.is_editable { Outline::of(&world) } else { Outline::default() };
    let version = Version { atlas: Arc::new(atlas), outline, lineage, needs, flaws };
    Ok(Loaded { world, version, reports })
}
