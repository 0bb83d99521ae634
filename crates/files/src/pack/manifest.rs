//! The text in a pack that says which patch to play, and where the folders that it searches are.

use santoor_patch::Diagnostic;
use std::fmt;
use std::path::Path;

pub const MANIFEST: &str = "santoor-pack.txt";
const HEADER: &str = "santoor pack";
const VERSION: u32 = 1;

/// Its paths are from the top of the pack.
#[derive(Debug, Default, PartialEq)]
pub struct Manifest {
    pub patch: String,
    pub search_paths: Vec<String>,
    pub links: Vec<Link>,
}

/// A folder that the patch names by an absolute path, or from `~`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub written: String,
    pub stored: String,
}

impl Manifest {
    pub(super) fn parse(file: &Path, text: &str) -> Result<Self, Diagnostic> {
        let text = text.replace("\r\n", "\n");
        let mut lines =
            (1..).zip(text.split(['\n', '\r']).map(str::trim)).filter(|it| !it.1.is_empty());
        let version = lines.next().and_then(|(_, line)| line.strip_prefix(HEADER));
        match version.and_then(|version| version.trim().parse::<u64>().ok()) {
            Some(version) if version > VERSION.into() => {
                let reason = format_args!(
                    "the pack has format {version}, and this santoor reads up to {VERSION}; use a newer santoor"
                );
                return Err(Diagnostic::error(file, Some(1), reason));
            }
            Some(1..) => {}
            _ => {
                let reason = format_args!("it must start with `{HEADER} {VERSION}`");
                return Err(Diagnostic::error(file, Some(1), reason));
            }
        }
        let mut manifest = Self::default();
        for (number, line) in lines {
            let (key, values) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match (key, &Vec::from_iter(values.trim_start().split('\t'))[..]) {
                ("patch", &[file]) => manifest.patch = file.into(),
                ("path", &[folder]) => manifest.search_paths.push(folder.into()),
                ("link", &[written, stored]) => {
                    manifest.links.push(Link { written: written.into(), stored: stored.into() });
                }
                _ => {
                    let reason = "expected `patch FILE`, `path FOLDER` or `link WRITTEN STORED`";
                    return Err(Diagnostic::error(file, Some(number), reason));
                }
            }
        }
        Ok(manifest)
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADER} {VERSION}\npatch\t{}", self.patch)?;
        self.search_paths.iter().try_for_each(|folder| writeln!(out, "path\t{folder}"))?;
        self.links.iter().try_for_each(|it| writeln!(out, "link\t{}\t{}", it.written, it.stored))
    }
}
