//! Builds and loadbangs one version of a patch, off the audio thread.

use crate::patch_index::PatchIndex;
use crate::reload::PatchSnapshot;
use rustc_hash::FxHashSet;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::Registry;
use santoor_runtime::Settings;
use santoor_runtime::report::{self, Report};
use santoor_runtime::{Loader, ReloadIdentity, World};
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the next reload needs to know of the patch that is playing.
pub struct Version {
    pub snapshot: PatchSnapshot,
    pub identity: ReloadIdentity,
    pub needs: Needs,
    /// It has only the controls, unless the patch is to be inspectable.
    pub patch_index: Arc<PatchIndex>,
    /// The box and text of each error from building it.
    pub build_errors: FxHashSet<(Option<String>, String)>,
}

/// What the playing version wants of its host.
pub struct Needs {
    /// The files and folders that it was made from.
    pub sources: BTreeSet<PathBuf>,
    /// Whether a box has failed, perhaps for want of a file.
    pub has_errors: bool,
    pub has_input: bool,
}

pub struct Loaded {
    pub world: Box<World>,
    pub version: Version,
    pub reports: VecDeque<Report>,
}

fn take_reports(world: &World) -> VecDeque<Report> {
    world
        .outbox
        .borrow_mut()
        .drain(|mut bytes| std::iter::from_fn(|| report::decode(&mut bytes)).collect())
}

pub fn errors(reports: &VecDeque<Report>) -> impl Iterator<Item = &Diagnostic> {
    reports.iter().filter_map(|report| match report {
        Report::Problem(diagnostic) if diagnostic.severity == Severity::Error => Some(diagnostic),
        _ => None,
    })
}

pub fn error_key(diagnostic: &Diagnostic) -> (Option<String>, String) {
    (diagnostic.subject.clone(), diagnostic.message.clone())
}

/// Builds a patch, up to but not including loadbang.
pub fn build(
    settings: Settings,
    registry: Arc<Registry>,
    loader: Loader,
    file: &Path,
) -> Result<Box<World>, Diagnostic> {
    World::build(settings, registry, loader, santoor_schedule::plan, file)
}

pub fn load(
    file: &Path,
    settings: &Settings,
    registry: &Arc<Registry>,
    playing: Option<&Version>,
) -> Result<Loaded, Diagnostic> {
    let identity = playing.map(|version| version.identity.clone()).unwrap_or_default();
    let loader = Loader::new(identity);
    let world = build(settings.clone(), registry.clone(), loader, file)?;
    let mut reports = take_reports(&world);
    let build_errors: FxHashSet<_> = errors(&reports).map(error_key).collect();
    if playing.is_some() {
        world.prepare_to_succeed(santoor_runtime::Succession::Reload);
    }
    world.start();
    reports.append(&mut take_reports(&world));
    let has_input = santoor_signals::reads_input(&world);
    let needs = Needs { sources: world.sources(), has_errors: !build_errors.is_empty(), has_input };
    let identity = world.loader.identity.borrow().clone();
    let patch_index = if settings.internal.is_inspectable {
        PatchIndex::of(&world)
    } else {
        PatchIndex::of_controls(&world)
    };
    let snapshot = if settings.internal.is_editable {
        PatchSnapshot::of(&world)
    } else {
        PatchSnapshot::default()
    };
    let version =
        Version { patch_index: Arc::new(patch_index), snapshot, identity, needs, build_errors };
    Ok(Loaded { world, version, reports })
}
