//! Builds and loadbangs one version of a patch, off the audio thread.

use crate::listing::Listings;
use crate::patch_index::PatchIndex;
use crate::reload::{self, PatchSnapshot};
use crate::signal_wires::SignalWire;
use crate::structure::Structure;
use crate::{recent_input, tails, user_classes};
use santoor_files::vfs;
use santoor_patch::{Diagnostic, Severity};
use santoor_rules::{Detail, Diagnostics, ErrorCounts, SourceMap};
use santoor_runtime::Registry;
use santoor_runtime::Settings;
use santoor_runtime::report::host_protocol::{LOAD, RELOAD, RESTART};
use santoor_runtime::report::{self, Report};
use santoor_runtime::{Loader, ReloadIdentity, Succession, World};
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the next reload needs to know of the patch that is playing.
pub struct Version {
    pub snapshot: PatchSnapshot,
    pub identity: ReloadIdentity,
    pub needs: Needs,
    /// The requests for a new version that the patch has a `[receive]` for, and so answers itself.
    pub own_requests: Vec<&'static str>,
    pub structure: Structure,
    /// Those that fade when another patch takes over, while its tails ring on.
    pub dry_wires: Vec<SignalWire>,
    /// It has only the controls, unless the patch is to be inspectable.
    pub patch_index: Arc<PatchIndex>,
    /// Those that `santoor check` finds. Empty unless the patch is editable.
    pub errors: ErrorCounts,
}

/// What the playing version wants of its host.
pub struct Needs {
    /// The files and folders that it was made from. A pack stands for those in it.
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

impl Loaded {
    /// An error by the rules of `santoor check` that the playing version does not have.
    pub fn new_error(&self, playing: &Version) -> Option<Diagnostic> {
        self.version.errors.first_new(&playing.errors).cloned()
    }
}

fn take_reports(world: &World) -> VecDeque<Report> {
    world
        .outbox
        .borrow_mut()
        .drain(|mut bytes| std::iter::from_fn(|| report::decode(&mut bytes)).collect())
}

fn errors(reports: &VecDeque<Report>) -> impl Iterator<Item = &Diagnostic> {
    reports.iter().filter_map(|report| match report {
        Report::Problem(diagnostic) if diagnostic.severity == Severity::Error => Some(diagnostic),
        _ => None,
    })
}

/// The rules of `santoor check`, applied to a version while it loads.
struct Review<'a>(SourceMap<'a>, Diagnostics<'a>);

impl<'a> Review<'a> {
    /// Call it before loadbang, while the patch is as it was written.
    fn begin(world: &'a World, building: &VecDeque<Report>, is_reload: bool) -> Self {
        // The errors of a first load are only compared, and never shown.
        let detail = if is_reload { Detail::Errors } else { Detail::BareErrors };
        let (source_map, mut found) = (SourceMap::new(world), Diagnostics::new(detail));
        santoor_rules::check_building(&source_map, errors(building), |_, _, _| false, &mut found);
        santoor_rules::check_text(&source_map, &mut found);
        Self(source_map, found)
    }

    fn finish(self, planning: &VecDeque<Report>) -> ErrorCounts {
        let Self(source_map, mut found) = self;
        santoor_rules::check_planning(&source_map, errors(planning), &mut found);
        ErrorCounts::of(&found)
    }
}

/// Builds a patch, up to but not including loadbang.
pub fn build(
    settings: Settings,
    mut registry: Arc<Registry>,
    loader: Loader,
    file: &Path,
) -> Result<Box<World>, Diagnostic> {
    if !settings.classes.is_empty() {
        user_classes::add(Arc::make_mut(&mut registry), &settings.classes)
            .map_err(|reason| Diagnostic::error(file, None, reason))?;
    }
    let world = World::build(settings, registry, loader, santoor_schedule::plan, file)?;
    require_libraries(&world).map_err(|reason| Diagnostic::error(file, None, reason))?;
    if world.settings.internal.is_editable {
        recent_input::make_room(&world);
    }
    Ok(world)
}

/// The host's libraries are inputs as its patch is, so nothing plays without them.
fn require_libraries(world: &World) -> Result<(), String> {
    world.settings.libraries.iter().try_for_each(|name| match world.registry.externals {
        Some(externals) if world.settings.externals => externals.load_library(&world.host(), name),
        Some(_) => Err(format!("the library `{name}` needs the setting `externals`")),
        None => Err(format!("this build of santoor cannot load externals, such as `{name}`")),
    })
}

pub fn load(
    file: &Path,
    settings: &Settings,
    registry: &Arc<Registry>,
    playing: Option<(&Version, Succession)>,
) -> Result<Loaded, Diagnostic> {
    let edited = playing.filter(|(_, succession)| *succession == Succession::Reload);
    let identity = edited.map(|(version, _)| version.identity.clone()).unwrap_or_default();
    let mut loader = Loader::new(identity);
    loader.has_predecessor = playing.is_some();
    loader.is_reload = edited.is_some();
    let world = build(settings.clone(), registry.clone(), loader, file)?;
    let mut reports = take_reports(&world);
    let has_errors = errors(&reports).next().is_some();
    let review =
        settings.internal.is_editable.then(|| Review::begin(&world, &reports, playing.is_some()));
    playing.inspect(|(_, succession)| world.prepare_to_succeed(*succession));
    world.loadbang();
    reports.append(&mut take_reports(&world));
    world.make_ready();
    let mut planning = take_reports(&world);
    let errors = review.map(|review| review.finish(&planning)).unwrap_or_default();
    reports.append(&mut planning);
    let has_input = santoor_signals::reads_input(&world);
    let sources = world.sources().iter().map(|source| vfs::container(source)).collect();
    let needs = Needs { sources, has_errors, has_input };
    let identity = world.loader.identity.borrow().clone();
    let mut patch_index = if settings.internal.is_inspectable {
        PatchIndex::of(&world)
    } else {
        PatchIndex::of_controls(&world)
    };
    let mut snapshot = if settings.internal.is_editable {
        PatchSnapshot::of(&world)
    } else {
        PatchSnapshot::default()
    };
    if settings.internal.is_editable {
        let shown = reports
            .iter()
            .filter_map(|it| if let Report::Print(line) = it { Some(line.clone()) } else { None });
        snapshot.printed =
            world.status.held_prints.borrow().iter().map(|it| it.1.clone()).chain(shown).collect();
    }
    if settings.internal.is_inspectable {
        let same = playing.filter(|(_, succession)| *succession != Succession::Load);
        let pairs =
            same.map(|(old, _)| reload::pairs(&old.snapshot, &snapshot)).unwrap_or_default();
        let last = playing.map(|(old, _)| &old.patch_index.listings);
        patch_index.listings = Listings::of(&world, last, &pairs);
    }
    let own_requests =
        [RELOAD, RESTART, LOAD].into_iter().filter(|it| world.answers_itself(it)).collect();
    let (structure, dry_wires) = (Structure::of(&world), tails::dry_wires(&world));
    let version = Version {
        patch_index: Arc::new(patch_index),
        snapshot,
        identity,
        needs,
        own_requests,
        structure,
        dry_wires,
        errors,
    };
    Ok(Loaded { world, version, reports })
}
