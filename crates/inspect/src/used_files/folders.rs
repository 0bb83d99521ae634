//! Lists the files under a folder, and those that fit a name with unknown parts.

use santoor_files::{pack, resolve};
use santoor_patch::Diagnostic;
use std::path::{Path, PathBuf};

pub const MAX_DEPTH: usize = 16;
const MAX_ENTRIES: usize = 250_000;

/// In order, without hidden files and packs. `depth` is the number of folders that may lie between.
pub fn walk(top: &Path, depth: usize, errors: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    let (mut files, mut waiting, mut count) = (Vec::new(), vec![(top.to_owned(), 0)], 0);
    while let Some((folder, level)) = waiting.pop() {
        let entries = santoor_files::vfs::list(&folder, MAX_ENTRIES + 1).unwrap_or_else(|error| {
            let message = format_args!("cannot read the folder: {error}");
            errors.push(Diagnostic::error(&folder, None, message));
            Vec::new()
        });
        count += entries.len();
        if count > MAX_ENTRIES {
            let message = format_args!("it is over the limit of {MAX_ENTRIES} files and folders");
            errors.push(Diagnostic::error(top, None, message));
            return Vec::new();
        }
        let is_hidden = |path: &PathBuf| {
            path.file_name().is_some_and(|it| it.to_string_lossy().starts_with('.'))
        };
        for path in entries.into_iter().filter(|path| !is_hidden(path)) {
            if path.is_dir() && level < depth {
                waiting.push((path, level + 1));
            } else if path.is_file() && !pack::is_pack(&path) {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

/// A name such as `voice/$1.ogg`, as the texts around its unknown parts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub written: String,
    parts: Vec<String>,
}

impl Pattern {
    /// For a word of a message box.
    pub fn with_dollars(written: &str) -> Self {
        Self::split(written, '$', |rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()))
    }

    /// For the argument of `[makefilename]`.
    pub fn with_percents(written: &str) -> Self {
        Self::split(written, '%', |rest| {
            rest.split_once(|it: char| it.is_ascii_alphabetic()).map_or("", |(_, after)| after)
        })
    }

    fn split(written: &str, mark: char, after_variable: fn(&str) -> &str) -> Self {
        let mut pieces = written.split(mark);
        let first = pieces.next();
        let parts = first.into_iter().chain(pieces.map(after_variable)).map(Into::into).collect();
        Self { written: written.into(), parts }
    }

    /// Whether it would fit nearly any path.
    pub fn is_open(&self) -> bool {
        !self.parts.iter().any(|part| part.contains(char::is_alphanumeric))
    }

    pub fn ending(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    /// The folder before the first unknown part, and the parts after that folder. A leading `$1/` is taken for the
    /// patch's own folder, as `[pdcontrol]` gives it.
    fn folder_and_rest(&self) -> (&str, Vec<&str>) {
        let mut parts = Vec::from_iter(self.parts.iter().map(String::as_str));
        if let ["", second, ..] = parts[..]
            && let Some(relative) = second.strip_prefix('/')
        {
            parts.splice(..2, [relative]);
        }
        let (folder, start) = parts[0].split_at(parts[0].rfind('/').map_or(0, |slash| slash + 1));
        parts[0] = start;
        (folder, parts)
    }

    /// The files that fit, and with `takes_folders` the outermost folders that do.
    pub fn matches(
        &self,
        from: &Path,
        takes_folders: bool,
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<PathBuf> {
        let (folder, parts) = self.folder_and_rest();
        let top = resolve(from, folder);
        if !top.is_dir() || top.parent().is_none() {
            return Vec::new();
        }
        // Under a folder of its own, an unknown part may have slashes too.
        let depth = match folder.contains(char::is_alphanumeric) || takes_folders {
            true => MAX_DEPTH,
            false => {
                parts.concat().matches('/').count() + usize::from(self.parts.len() > parts.len())
            }
        };
        let is_match = |path: &Path| {
            let name = path.strip_prefix(&top).unwrap_or(path).to_string_lossy().replace('\\', "/");
            let inner = name.split_once('/').filter(|_| self.parts.len() > parts.len());
            !name.is_empty() && (fits(&name, &parts) || inner.is_some_and(|it| fits(it.1, &parts)))
        };
        let found = walk(&top, depth, errors).into_iter().filter_map(|file| {
            let places = file.ancestors().take_while(|it| *it != top);
            let places = places.take(if takes_folders { usize::MAX } else { 1 });
            places.filter(|it| is_match(it)).last().map(PathBuf::from)
        });
        let mut found = Vec::from_iter(found);
        found.dedup();
        found
    }
}

fn fits(name: &str, parts: &[&str]) -> bool {
    let [first, middle @ .., last] = parts else { return parts == [name] };
    let inside = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let rest =
        |inside| middle.iter().try_fold(inside, |rest: &str, part| Some(rest.split_once(part)?.1));
    inside.and_then(rest).is_some()
}
