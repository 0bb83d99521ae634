//! Sound files decoded beforehand, so that loading one into an array while playing is a copy.

use super::layout::{Container, Layout};
use super::reader::Reader;
use crate::search::find_file;
use crate::vfs;
use rustc_hash::FxHashMap;
use santoor_platform::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// For one patch: 256 MiB.
const MAX_SAMPLES: u64 = 1 << 26;

pub struct Decoded {
    pub layout: Layout,
    /// Interleaved.
    pub samples: Vec<f32>,
    path: PathBuf,
    /// `None` in memory, where no patch can write.
    version: Option<vfs::Version>,
}

/// The files that one list of folders gives, by the names that the patch has for them.
#[derive(Default)]
pub struct PreloadedSounds(FxHashMap<String, Arc<Decoded>>);

impl PreloadedSounds {
    /// Checks the file's date, the one system call here: a patch that records a take and then
    /// loads it must not get the take before.
    pub fn get(&self, name: &str) -> Option<&Decoded> {
        let decoded = self.0.get(name)?;
        decoded
            .version
            .is_none_or(|version| vfs::version(&decoded.path).ok() == Some(version))
            .then_some(decoded)
    }
}

/// The names by which a patch that searches `folders` may refer to the files under `roots`.
fn names_under(roots: &[PathBuf], folders: &[PathBuf]) -> Vec<String> {
    let real = |path: &PathBuf| fs::canonicalize(&Path::new(".").join(path)).ok();
    let (folders, mut names) = (Vec::from_iter(folders.iter().filter_map(real)), Vec::new());
    for entry in roots.iter().filter_map(real).flat_map(|root| fs::walk(&root)) {
        let relative = folders.iter().filter_map(|folder| pathdiff::diff_paths(&entry, folder));
        let spellings = relative.flat_map(|path| [Path::new(".").join(&path), path]);
        names.extend(
            spellings.chain([entry.clone()]).map(|path| path.to_string_lossy().replace('\\', "/")),
        );
    }
    names
}

#[derive(Default)]
pub struct Cache {
    by_folders: FxHashMap<Vec<PathBuf>, Arc<PreloadedSounds>>,
    files: FxHashMap<PathBuf, Arc<Decoded>>,
    samples_held: u64,
}

impl Cache {
    /// Decodes those of `words` that name sound files, and all under `preloaded`, the smallest first,
    /// while there is room.
    /// A file that fails is left to be reported when it is asked for.
    pub fn preload<'a>(
        &mut self,
        folders: Vec<PathBuf>,
        words: impl Iterator<Item = &'a str>,
        preloaded: &[PathBuf],
    ) -> Arc<PreloadedSounds> {
        if let Some(sounds) = self.by_folders.get(&folders) {
            return sounds.clone();
        }
        let names = words.map(String::from).chain(names_under(preloaded, &folders));
        let mut found: Vec<_> = names
            .filter(|name| Container::by_extension(Path::new(name)).is_some())
            .filter_map(|name| find_file(&folders, &name).map(|path| (name, path)))
            .collect();
        found.sort_by_cached_key(|(name, path)| {
            (vfs::version(path).ok().map(|version| version.bytes), name.clone())
        });
        let decoded = found
            .into_iter()
            .filter_map(|(name, path)| Some((name, self.decode(vfs::real_path(&path).ok()?)?)));
        let sounds = Arc::new(PreloadedSounds(decoded.collect()));
        self.by_folders.insert(folders, sounds.clone());
        sounds
    }

    fn decode(&mut self, path: PathBuf) -> Option<Arc<Decoded>> {
        if let Some(decoded) = self.files.get(&path) {
            return Some(decoded.clone());
        }
        let version = Some(vfs::version(&path).ok()?).filter(|_| !vfs::is_in_memory(&path));
        let mut reader = Reader::open(&path, None).ok()?;
        let layout = *reader.layout();
        let held = self.samples_held + layout.frames * layout.channels as u64;
        if held > MAX_SAMPLES {
            return None;
        }
        let samples = reader.read_rest().ok()?;
        self.samples_held = held;
        let decoded = Arc::new(Decoded { layout, samples, path: path.clone(), version });
        self.files.insert(path, decoded.clone());
        Some(decoded)
    }
}
