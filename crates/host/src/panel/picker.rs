//! Lets a page choose a patch among this machine's files. A browser's own dialog would not tell the path.

use crate::lock;
use santoor_files::{pack, resolve};
use santoor_patch::Format;
use serde_json::{Value as Json, json};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const MAX_ENTRIES: usize = 2000;

/// Plays a patch or pack, or says why it cannot.
type Open = Box<dyn Fn(&Path) -> Result<(), String> + Send + Sync>;

pub struct Picker {
    /// The file that was chosen last. Browsing starts in its folder.
    pub chosen: Mutex<Option<PathBuf>>,
    open: Open,
}

impl Picker {
    pub fn new(open: impl Fn(&Path) -> Result<(), String> + Send + Sync + 'static) -> Self {
        Self { chosen: Mutex::default(), open: Box::new(open) }
    }

    /// Lists a folder, or opens a file and lists its folder.
    pub fn pick(&self, typed: &str) -> Json {
        let chosen = lock(&self.chosen).clone();
        let start = chosen.as_deref().and_then(Path::parent).filter(|folder| folder.is_dir());
        let start = start.map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_default();
        // A file manager puts quotes around a path that it copies.
        let path = resolve(&start, typed.trim().trim_matches('"'));
        let path = PathBuf::from_iter(path.components());
        let mut problem = if path.is_dir() { None } else { (self.open)(&path).err() };
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(&start);
        let mut entries = entries(folder).unwrap_or_else(|error| {
            problem = Some(format!("cannot list {}: {error}", folder.display()));
            Vec::new()
        });
        if entries.len() > MAX_ENTRIES {
            entries.truncate(MAX_ENTRIES);
            problem
                .get_or_insert(format!("only the first {MAX_ENTRIES} are listed; type the path"));
        }
        let above = folder.parent().map(|parent| entry("..", parent, true));
        let entries = Json::from_iter(above.into_iter().chain(entries));
        let has_patch = lock(&self.chosen).is_some();
        json!({ "path": folder.to_string_lossy(), "entries": entries, "problem": problem, "hasPatch": has_patch })
    }
}

fn entry(name: &str, path: &Path, is_folder: bool) -> Json {
    json!({ "name": name, "path": path.to_string_lossy(), "isFolder": is_folder })
}

/// Patches and packs come before folders. Hidden ones are left out.
fn entries(folder: &Path) -> io::Result<Vec<Json>> {
    let is_playable = |path: &Path| {
        Format::of(path).is_some() || path.extension().is_some_and(|it| it == pack::EXTENSION)
    };
    let mut found = Vec::from_iter(folder.read_dir()?.flatten().filter_map(|it| {
        let (name, path) = (it.file_name().to_string_lossy().into_owned(), it.path());
        let is_folder = path.is_dir();
        let is_shown = !name.starts_with('.') && (is_folder || is_playable(&path));
        is_shown.then(|| (is_folder, name.to_lowercase(), name, path))
    }));
    found.sort();
    Ok(found.iter().map(|(is_folder, _, name, path)| entry(name, path, *is_folder)).collect())
}
