//! The values of the presets that may be pushed. They are read as the patch loads, so that a push allocates nothing.

use crate::gui::parameters::place_names;
use rustc_hash::FxHashMap;
use santoor_files::{Assets, vfs};
use santoor_patch::preset::is_place;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::prelude::*;
use santoor_runtime::{Builtins, OPENING_WORK, PresetFile};
use std::path::{Path, PathBuf};

/// Any further or larger presets are read when they are first pushed.
const MAX_PRELOADED: usize = 256;
const MAX_PRELOADED_BYTES: u64 = 1 << 16;
const MAX_KEPT: usize = 2 * MAX_PRELOADED;

pub struct Snapshot {
    pub path: PathBuf,
    /// `None` for an asset, whose change comes with a reload.
    version: Option<vfs::Version>,
    /// As the file spells them.
    pub names: Vec<String>,
    /// A parameter is here with and without a first slash.
    pub values: FxHashMap<Symbol, f64>,
    pub problems: Vec<Diagnostic>,
}

impl Snapshot {
    fn new(PresetFile { path, preset, errors: mut problems }: PresetFile) -> Self {
        if preset.arrays.len() + preset.texts.len() + preset.states.len() > 0 {
            let message =
                "a snapshot takes only the `set` lines, and leaves out arrays, texts and lists";
            problems.push(Diagnostic::new(Severity::Warning, &path, None, message));
        }
        let mut values = FxHashMap::default();
        for (name, value) in &preset.values {
            let bare = name.trim_start_matches('/');
            values.insert(Symbol::of(name), *value);
            if !is_place(name) {
                values.extend([bare, &format!("/{bare}")].map(|it| (Symbol::of(it), *value)));
            }
        }
        let version = vfs::version(&path).ok().filter(|_| Assets::holding(&path).is_none());
        let names = preset.values.into_iter().map(|(name, _)| name).collect();
        Self { path, version, names, values, problems }
    }

    fn is_current(&self) -> bool {
        self.version.is_none() || vfs::version(&self.path).ok() == self.version
    }
}

pub struct Library {
    pub snapshots: FxHashMap<Symbol, Snapshot>,
    places: Vec<String>,
}

fn patch_file<'a>(cx: &NodeContext<'a>) -> &'a Path {
    &cx.world.host().scope().file
}

impl Library {
    pub fn new(cx: &NodeContext) -> Self {
        let Builtins { preset_names, read_preset, .. } = cx.world.registry.builtins;
        let (patch, places) = (patch_file(cx), place_names(cx.world));
        let names = preset_names(patch, MAX_PRELOADED_BYTES);
        // One that cannot be read says so when it is pushed.
        let snapshots = names.iter().take(MAX_PRELOADED).filter_map(|name| {
            Some((Symbol::of(name), Snapshot::new(read_preset(patch, name, &places).ok()?)))
        });
        Self { snapshots: snapshots.collect(), places }
    }

    /// Has the worker read a preset that is new or has changed. False if that fails, which is reported.
    pub fn fetch(
        &mut self,
        cx: &NodeContext,
        name: Symbol,
        is_in_use: impl Fn(Symbol) -> bool + Send,
    ) -> bool {
        if cx.world.offload(|| self.snapshots.get(&name).is_some_and(Snapshot::is_current)) {
            return true;
        }
        let (read, patch) = (cx.world.registry.builtins.read_preset, patch_file(cx));
        let text = &*cx.text(name);
        let fetch = move || -> Result<(), Diagnostic> {
            let snapshot = Snapshot::new(read(patch, text, &self.places)?);
            if self.snapshots.len() >= MAX_KEPT {
                self.snapshots.retain(|name, _| is_in_use(*name));
            }
            self.snapshots.insert(name, snapshot);
            Ok(())
        };
        cx.spend(OPENING_WORK) && cx.world.offload(fetch).inspect_err(|it| cx.relay(it)).is_ok()
    }
}
