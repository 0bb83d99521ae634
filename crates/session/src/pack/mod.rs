//! Makes a pack of a patch and all the files that it uses.

mod compress;
mod placement;

pub use compress::Coding;

use crate::overwrite::is_same_file;
use crate::{Console, Error};
use placement::Placement;
use santoor_files::AtomicFile;
use santoor_files::pack::{MANIFEST, PackWriter, is_pack};
use santoor_inspect::used_files::{self, Inventory, Role};
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::report::Report;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Component, Path, PathBuf};

pub struct Options<'a> {
    pub patch: &'a Path,
    pub output: &'a Path,
    pub search_paths: &'a [PathBuf],
    pub included: &'a [PathBuf],
    /// With `Some`, sounds are encoded, and Opus gets this many kilobits a second for each channel.
    pub compression_kbps: Option<u16>,
    /// Whether to write the pack though something is missing.
    pub is_forced: bool,
    pub is_interrupted: fn() -> bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub files: usize,
    pub bytes_before: u64,
    pub bytes_after: u64,
}

#[derive(Default)]
pub struct Summary {
    pub files: usize,
    pub bytes: u64,
    pub sounds: BTreeMap<Coding, Tally>,
}

/// By their paths in the pack.
type Contents<'a> = BTreeMap<String, (&'a Path, Role)>;

pub fn make(options: &Options, console: &mut Console) -> Result<Summary, Error> {
    if is_pack(options.patch) {
        return Err(
            Diagnostic::error(options.patch, None, "it is a pack already; give its patch").into()
        );
    }
    santoor_files::read_patch(options.patch)?;
    let patch = absolute(options.patch)?;
    let search_paths = options.search_paths.iter().map(|folder| absolute(folder));
    let search_paths = search_paths.collect::<Result<Vec<_>, _>>()?;
    let included = options.included.iter().map(|path| as_reached(path, &patch, &search_paths));
    let included = included.collect::<Result<Vec<_>, _>>()?;
    let mut inventory = used_files::find(&patch, &search_paths, &included).map_err(shortened)?;
    let placement = Placement::new(&patch, &search_paths, &inventory);
    let mut diagnostics = std::mem::take(&mut inventory.diagnostics);
    diagnostics.extend(placement.manifest.links.iter().map(|link| {
        let text =
            format!("the pack holds the path {}, since the patch names files by it", link.written);
        Diagnostic::new(Severity::Warning, &patch, None, text)
    }));
    let has_errors = diagnostics.iter().any(|it| it.severity == Severity::Error);
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    console.show(diagnostics.into_iter().map(shortened).map(Report::Problem));
    if has_errors && !options.is_forced {
        let output = options.output.display();
        return Err(Error::Host(format!(
            "{output} was not written; fix the errors, or use --force"
        )));
    }
    let contents = contents(&inventory, &placement, options.output).map_err(shortened)?;
    console.start_progress(contents.len() as u64);
    Ok(write(options, &placement, &contents, &inventory, console).map_err(shortened)?)
}

/// Without `..`. A link keeps its name, since the patch's names go by that.
fn absolute(path: &Path) -> Result<PathBuf, Diagnostic> {
    let full = std::path::absolute(path).and_then(|full| {
        full.metadata()?;
        let has_climbed =
            |part: &&Path| part.components().next_back() == Some(Component::ParentDir);
        let Some(start) = full.ancestors().find(has_climbed) else { return Ok(full) };
        Ok(start.canonicalize()?.join(full.strip_prefix(start).unwrap_or(&full)))
    });
    let full = full
        .map_err(|error| Diagnostic::error(path, None, format_args!("cannot pack it: {error}")))?;
    Ok(full.components().collect())
}

/// The path by which the patch would reach something that is to be included.
fn as_reached(path: &Path, patch: &Path, search_paths: &[PathBuf]) -> Result<PathBuf, Diagnostic> {
    let mut folder = patch.with_file_name("");
    let full = absolute(path).or_else(|error| absolute(&folder.join(path)).map_err(|_| error))?;
    if search_paths.iter().any(|searched| full.starts_with(searched)) {
        return Ok(full);
    }
    for ancestor in patch.ancestors().skip(1) {
        if let Ok(rest) = full.strip_prefix(ancestor) {
            return Ok(folder.join(rest));
        }
        folder.push("..");
    }
    Ok(full)
}

/// With its file's path from the working folder, if it is under that.
fn shortened(mut diagnostic: Diagnostic) -> Diagnostic {
    let here = std::env::current_dir().unwrap_or_default();
    if let Ok(short) = diagnostic.file.strip_prefix(here) {
        diagnostic.file = short.into();
    }
    diagnostic
}

fn contents<'a>(
    inventory: &'a Inventory,
    placement: &Placement,
    output: &Path,
) -> Result<Contents<'a>, Diagnostic> {
    let mut contents = Contents::new();
    for (path, &role) in &inventory.files {
        let name = placement.name_of(path);
        let refuse = |reason: &str| Err(Diagnostic::error(path, None, reason));
        if is_same_file(path, output) {
            return refuse("the patch uses this file, so the pack cannot take its name");
        } else if name.ends_with(MANIFEST) && !name.contains('/') {
            return refuse("a pack has a file of its own by this name");
        } else if name.contains(char::REPLACEMENT_CHARACTER) {
            return refuse("cannot pack it: its path is not UTF-8");
        }
        let known = contents.entry(name).or_insert((path, role));
        if known.0 != path && !is_same_file(known.0, path) {
            let other = known.0.display();
            return refuse(&format!(
                "in a pack, which has no links, this would be the same file as {other}"
            ));
        }
        known.1 = role.max(known.1);
    }
    Ok(contents)
}

fn write(
    options: &Options,
    placement: &Placement,
    contents: &Contents,
    inventory: &Inventory,
    console: &mut Console,
) -> Result<Summary, Diagnostic> {
    let failure = |error: io::Error| {
        Diagnostic::error(options.output, None, format_args!("cannot write the pack: {error}"))
    };
    let file = AtomicFile::create(options.output).map_err(failure)?;
    let mut writer = PackWriter::new(file, &placement.manifest).map_err(failure)?;
    let mut summary = Summary { files: contents.len(), ..Summary::default() };
    for (name, &(path, role)) in contents {
        if (options.is_interrupted)() {
            return Err(failure(io::Error::other("interrupted")));
        }
        let mut add = || {
            let file = File::open(path)?;
            let (bytes, is_sound) = (file.metadata()?.len(), role >= Role::Sound);
            let kbps = options.compression_kbps.filter(|_| is_sound);
            let encoded = kbps.and_then(|kbps| compress::encode(path, role, kbps));
            let encoded = encoded.filter(|(_, encoded)| (encoded.len() as u64) < bytes);
            let (coding, size) =
                encoded.as_ref().map_or((Coding::Unchanged, bytes), |it| (it.0, it.1.len() as u64));
            if kbps.is_some() {
                let tally = summary.sounds.entry(coding).or_default();
                tally.files += 1;
                tally.bytes_before += bytes;
                tally.bytes_after += size;
            }
            match encoded {
                Some((_, encoded)) => writer.add_file(name, &encoded[..], size, false),
                None => writer.add_file(name, file, size, !is_sound),
            }
        };
        add().map_err(|error| {
            Diagnostic::error(path, None, format_args!("cannot pack it: {error}"))
        })?;
        console.advance(1);
    }
    let folders = inventory.bank_folders.union(&inventory.declared_folders);
    let folders =
        std::collections::BTreeSet::from_iter(folders.map(|it| placement.name_of(it) + "/"));
    for folder in folders.iter().filter(|folder| *folder != "/") {
        if !contents.range(folder.clone()..).next().is_some_and(|it| it.0.starts_with(folder)) {
            writer.add_folder(folder).map_err(failure)?;
        }
    }
    let mut file = writer.finish().map_err(failure)?;
    summary.bytes = file.stream_position().map_err(failure)?;
    file.finish().map_err(failure)?;
    Ok(summary)
}
