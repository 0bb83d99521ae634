//! Finds the banks of a folder.

use super::collection::{Collection, LazyBank, Residence};
use super::samples::Samples;
use super::source::{Source, load_zone};
use super::zone::Bank;
use super::{roots, sfz};
use crate::{sound, vfs};
use rustc_hash::FxHasher;
use santoor_patch::atom::{Symbol, number};
use santoor_patch::{Diagnostic, Severity};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

/// How many folders deep a bank may lie.
pub const MAX_DEPTH: usize = 4;
/// Files and folders that are looked at, so that a wrong folder, such as the home, is soon refused.
const MAX_ENTRIES: usize = 20_000;

struct Loader<'a> {
    samples: &'a Samples,
    collection: Collection,
    is_lazy: bool,
    hasher: FxHasher,
    entries: usize,
    sfz: sfz::Reader,
    /// SFZ files that gave no bank, and why. Those that are only parts of others go unmentioned.
    unplayable: Vec<(PathBuf, Vec<Diagnostic>)>,
}

pub fn is_sfz(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sfz"))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

impl Collection {
    /// `path` may also be one SFZ or sound file. Whatever fails is named in `diagnostics`.
    pub fn load(path: &Path, samples: &Samples) -> Self {
        Self::read(path, samples, false)
    }

    /// Like [`Collection::load`], but it reads only the headers of sounds, and no bank can play yet.
    pub fn list(path: &Path) -> Self {
        let mut collection = Self::read(path, &Samples::without_sound(), true);
        collection.banks.clear();
        // A map that is at most half full never grows, whatever has been removed from it.
        collection.banks.reserve(2 * collection.lazy.len() + 2);
        collection.queue.reserve(collection.lazy.len());
        collection
    }

    fn read(path: &Path, samples: &Samples, is_lazy: bool) -> Self {
        samples.drop_unused();
        let (collection, hasher, entries, sfz, unplayable) = Default::default();
        let mut loader = Loader { samples, collection, is_lazy, hasher, entries, sfz, unplayable };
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
        let recordings = Vec::from_iter(loader.sfz.recording_paths);
        Self { version: loader.hasher.finish(), includes, recordings, ..loader.collection }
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
        let (mut zones, mut sources) = (Vec::new(), Vec::new());
        for ((path, stem), root) in sounds.into_iter().zip(&stems).zip(roots::of(&stems)) {
            let (root, diagnostics) = (root.unwrap_or(60.0), &mut self.collection.diagnostics);
            let Some(zone) = load_zone(path, root, self.samples, diagnostics) else { continue };
            if name.is_empty() {
                let bank = Bank { zones: vec![zone.clone()], instrument: None };
                self.add(stem, bank, Source::Sounds(vec![(path.clone(), root)]));
            }
            zones.push(zone);
            sources.push((path.clone(), root));
        }
        let own_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let bank = Bank { zones, instrument: None };
        self.add(if name.is_empty() { &own_name } else { name }, bank, Source::Sounds(sources));
        for path in files.iter().filter(|path| is_sfz(path)) {
            let (bank, diagnostics) = self.sfz.read(path, self.samples, &mut self.hasher);
            if bank.zones.is_empty() {
                self.unplayable.push((path.clone(), diagnostics));
            } else {
                self.collection.diagnostics.extend(diagnostics);
                let name = format!("{name}/{}", stem(path));
                self.add(name.trim_start_matches('/'), bank, Source::Sfz(path.clone()));
            }
        }
    }

    /// Of two banks of one name, an SFZ file wins, and otherwise the first.
    fn add(&mut self, name: &str, bank: Bank, source: Source) {
        let (banks, symbol) = (&mut self.collection.banks, Symbol::of(name));
        if !bank.zones.is_empty() && (bank.instrument.is_some() || !banks.contains_key(&symbol)) {
            bank.zones.iter().for_each(|zone| (name, &zone.sample.origin).hash(&mut self.hasher));
            banks.insert(symbol, bank);
            self.collection.names.push(name.into());
            if self.is_lazy {
                let (name, source, residence) = (name.into(), source.into(), Residence::Unloaded);
                self.collection
                    .lazy
                    .insert(symbol, LazyBank { name, source, residence, number: None });
            }
        }
    }
}
