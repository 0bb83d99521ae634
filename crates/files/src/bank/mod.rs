//! Sample banks: the subfolders, SFZ files and loose recordings of a folder.

mod curve;
mod instrument;
pub mod parameters;
pub mod region;
mod roots;
mod samples;
mod seam;
mod sfz;
mod zone;

pub use instrument::{Instrument, KEYS, Stroke, is_controller, key_of};
pub use roots::LOWEST_ROOT;
pub use samples::{Sample, Samples};
pub use seam::Seam;
pub use zone::{Bank, Looping, Mapping, Zone};

use crate::{sound, vfs};
use rustc_hash::{FxHashMap, FxHasher};
use santoor_patch::atom::{Atom, Symbol, number};
use santoor_patch::{Diagnostic, Severity};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

const MAX_DEPTH: usize = 4;
/// Files and folders that are looked at, so that a wrong folder, such as the home, is soon refused.
const MAX_ENTRIES: usize = 20_000;

/// All banks of one folder.
#[derive(Default)]
pub struct Collection {
    pub banks: FxHashMap<Symbol, Bank>,
    /// In alphabetical order.
    pub names: Vec<String>,
    /// The banks whose names a message box reads as numbers, sorted by those.
    numbers: Vec<(f64, Symbol)>,
    pub diagnostics: Vec<Diagnostic>,
    /// What SFZ files include, or would if it were there. It may lie outside the folder.
    pub includes: Vec<PathBuf>,
    /// Changes with any of the files.
    pub version: u64,
}

struct Loader<'a> {
    samples: &'a Samples,
    collection: Collection,
    hasher: FxHasher,
    entries: usize,
    sfz: sfz::Reader,
    /// SFZ files that gave no bank, and why. Those that are only parts of others go unmentioned.
    unplayable: Vec<(PathBuf, Vec<Diagnostic>)>,
}

fn is_sfz(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sfz"))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

impl Collection {
    /// `path` may also be one SFZ or sound file. Whatever fails is named in `diagnostics`.
    pub fn load(path: &Path, samples: &Samples) -> Self {
        samples.drop_unused();
        let (collection, hasher, entries, sfz, unplayable) = Default::default();
        let mut loader = Loader { samples, collection, hasher, entries, sfz, unplayable };
        if vfs::is_folder(path) {
            loader.folder(path, "", 0);
        } else {
            loader.files(&[path.into()], path, "");
        }
        for (path, diagnostics) in loader.unplayable.drain(..) {
            if !vfs::real_path(&path).is_ok_and(|path| loader.sfz.included.contains(&path)) {
                loader.collection.diagnostics.extend(diagnostics);
            }
        }
        if loader.entries > MAX_ENTRIES {
            loader.fail(
                path,
                format_args!("it is over the limit of {MAX_ENTRIES} files and folders"),
            );
        }
        loader.collection.names.sort();
        loader.collection.names.dedup();
        loader.number_banks(path);
        let includes = Vec::from_iter(loader.sfz.include_paths);
        Self { version: loader.hasher.finish(), includes, ..loader.collection }
    }

    /// The bank whose name reads as this number, such as `0042` for 42.
    pub fn numbered(&self, name: Atom) -> Option<Symbol> {
        let Atom::Float(wanted) = name else { return None };
        let exact = self.numbers.binary_search_by(|(number, _)| number.total_cmp(&wanted)).ok();
        // A fraction is rounded on its way through a patch.
        let rounded = || {
            self.numbers
                .iter()
                .find(|(number, _)| number.fract() != 0.0 && *number as f32 == wanted as f32)
        };
        exact.map(|index| &self.numbers[index]).or_else(rounded).map(|(_, bank)| *bank)
    }

    /// Carries the playing state of each SFZ instrument over a reload.
    pub fn migrate_from(&mut self, old: &Self) {
        for (name, bank) in &mut self.banks {
            let former = old.banks.get(name).and_then(|bank| bank.instrument.as_ref());
            if let (Some(instrument), Some(former)) = (&mut bank.instrument, former) {
                instrument.migrate_from(former);
            }
        }
    }

    /// Takes in its files, and the controllers and key switches that messages have set.
    pub fn hash_settings(&self, hasher: &mut impl Hasher) {
        self.version.hash(hasher);
        let instruments = self.banks.values().filter_map(|bank| bank.instrument.as_ref());
        instruments.for_each(|instrument| instrument.hash_settings(hasher));
    }
}

impl Loader<'_> {
    fn fail(&mut self, path: &Path, message: impl std::fmt::Display) {
        self.collection.diagnostics.push(Diagnostic::error(path, None, message));
    }

    /// Of the names that read as one number, the shortest gets it.
    fn number_banks(&mut self, path: &Path) {
        let Collection { names, numbers, diagnostics, .. } = &mut self.collection;
        let mut named =
            Vec::from_iter(names.iter().filter_map(|name| Some((number::parse(name)?, name))));
        let rank = |name: &str| (name.contains(['e', 'E']), name.len());
        named.sort_by(|a, b| a.0.total_cmp(&b.0).then(rank(a.1).cmp(&rank(b.1))));
        for alike in named.chunk_by(|a, b| a.0 == b.0) {
            let (number, first) = alike[0];
            numbers.push((number, Symbol::of(first)));
            for (_, other) in &alike[1..] {
                let text = format!(
                    "the number {other} names the bank `{first}`; for the bank `{other}`, write `\\{other}` or send a string"
                );
                diagnostics.push(Diagnostic::new(Severity::Warning, path, None, text));
            }
        }
    }

    /// `name` is the path from the top folder, or empty.
    fn folder(&mut self, folder: &Path, name: &str, depth: usize) {
        let mut paths = match vfs::list(folder, MAX_ENTRIES + 1) {
            Ok(paths) => paths,
            Err(error) => {
                return self.fail(folder, format_args!("cannot read the folder: {error}"));
            }
        };
        // Hidden files include the `._` companions that macOS leaves on other disks.
        paths.retain(|path| {
            !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.')
        });
        paths.sort();
        self.entries += paths.len();
        if self.entries > MAX_ENTRIES {
            return;
        }
        let (folders, files): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| vfs::is_folder(path));
        for inner in folders.iter().filter(|_| depth < MAX_DEPTH) {
            let own_name = inner.file_name().unwrap_or_default().to_string_lossy();
            self.folder(inner, format!("{name}/{own_name}").trim_start_matches('/'), depth + 1);
        }
        self.files(&files, folder, name);
    }

    fn files(&mut self, files: &[PathBuf], folder: &Path, name: &str) {
        let sounds = Vec::from_iter(files.iter().filter(|path| sound::has_extension(path)));
        let stems = Vec::from_iter(sounds.iter().map(|path| stem(path)));
        let mut zones = Vec::new();
        for ((path, stem), root) in sounds.into_iter().zip(&stems).zip(roots::of(&stems)) {
            let mapping = Mapping { root: root.unwrap_or(60.0), ..Mapping::default() };
            let zone = self.samples.get(path).and_then(|sample| {
                let mapping = mapping.with_loop_of(&sample);
                Zone::new(sample, mapping, self.samples)
            });
            match zone {
                Ok(zone) => {
                    let warn = |text| Diagnostic::new(Severity::Warning, path, None, text);
                    self.collection.diagnostics.extend(zone.sample.warnings.iter().map(warn));
                    if name.is_empty() {
                        self.add(stem, Bank { zones: vec![zone.clone()], instrument: None });
                    }
                    zones.push(zone);
                }
                Err(error) => self.fail(path, format_args!("cannot load the sound: {error}")),
            }
        }
        let own_name = folder.file_name().unwrap_or_default().to_string_lossy();
        self.add(if name.is_empty() { &own_name } else { name }, Bank { zones, instrument: None });
        for path in files.iter().filter(|path| is_sfz(path)) {
            let (bank, diagnostics) = self.sfz.read(path, self.samples, &mut self.hasher);
            if bank.zones.is_empty() {
                self.unplayable.push((path.clone(), diagnostics));
            } else {
                self.collection.diagnostics.extend(diagnostics);
                self.add(format!("{name}/{}", stem(path)).trim_start_matches('/'), bank);
            }
        }
    }

    /// Of two banks of one name, an SFZ file wins, and otherwise the first.
    fn add(&mut self, name: &str, bank: Bank) {
        let (banks, symbol) = (&mut self.collection.banks, Symbol::of(name));
        if !bank.zones.is_empty() && (bank.instrument.is_some() || !banks.contains_key(&symbol)) {
            bank.zones.iter().for_each(|zone| (name, &zone.sample.origin).hash(&mut self.hasher));
            banks.insert(symbol, bank);
            self.collection.names.push(name.into());
        }
    }
}
