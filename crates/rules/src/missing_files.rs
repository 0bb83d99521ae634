//! Files and folders that the patch names and that are not there.

use crate::diagnostics::{Diagnostics, RawDiagnostic};
use crate::file_names::{Access, FileName};
use crate::source_map::SourceMap;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_files::{self as files, vfs};
use santoor_patch::atom::Word;
use santoor_patch::{Severity, nearest};
use std::path::{Path, PathBuf};

/// How many files of a folder are looked through for advice.
const MAX_LISTED: usize = 1 << 16;

/// Sorted within each folder.
pub fn files_in(folders: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    folders.flat_map(|folder| {
        let mut files = vfs::list(&Path::new(".").join(folder), MAX_LISTED).unwrap_or_default();
        files.sort();
        files
    })
}

/// `for_folders` is the severity of a missing folder of banks.
pub fn check<'a>(
    source_map: &SourceMap<'a>,
    names: &[FileName<'_, 'a>],
    for_folders: Severity,
    diagnostics: &mut Diagnostics<'a>,
) {
    let writes = names.iter().filter(|name| name.access == Access::Write);
    let written = FxHashSet::from_iter(writes.map(|name| name.word.and_then(Word::symbol)));
    // A file of a name that is made while the patch plays may be any file.
    let may_be_written = written.contains(&None) || source_map.has_externals();
    let severity = if may_be_written { Severity::Warning } else { Severity::Error };
    // `write` adds an extension to a name that has none.
    let is_written = |name: &str| {
        written.contains(&Some(name))
            || written.contains(&Path::new(name).with_extension("").to_str())
    };
    // The copies of an abstraction all ask for the same files.
    let mut exists = FxHashMap::default();
    for named in names {
        let Some(name) = named.text().filter(|name| !is_written(name)) else { continue };
        let (folders, is_folder) =
            (named.target.cx.search_folders(), named.access == Access::ReadFolder);
        let find = if is_folder { files::find } else { files::find_file };
        let known = exists.entry((folders.clone(), name.clone(), is_folder));
        if !*known.or_insert_with(|| find(&folders, &name).is_some()) {
            let (severity, noun) =
                if is_folder { (for_folders, "folder") } else { (severity, "file") };
            diagnostics.add_with_search(severity, named.sender, "file", || {
                (format!("there is no {noun} {name}"), || advice(&folders, &name))
            });
        }
    }
    if diagnostics.wants(Severity::Warning) {
        check_declared_folders(source_map, diagnostics);
    }
}

fn advice(folders: &[PathBuf], name: &str) -> String {
    let (within, wanted) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    let neighbours = files_in(folders.iter().map(|folder| files::resolve(folder, within)));
    let names =
        Vec::from_iter(neighbours.filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())));
    let names = || names.iter().map(String::as_str).filter(|other| *other != wanted);
    match names()
        .find(|other| other.eq_ignore_ascii_case(wanted))
        .or_else(|| nearest(wanted, names()))
    {
        Some(meant) => format!("did you mean {within}{meant}?"),
        None => "put it beside the patch, or add its folder with --path".into(),
    }
}

fn check_declared_folders(source_map: &SourceMap, diagnostics: &mut Diagnostics) {
    for canvas in &source_map.canvases {
        let Some(scope) = &canvas.built.scope else { continue };
        for record in &canvas.written.declarations {
            let paths = record.words.windows(2).filter(|pair| pair[0].symbol() == Some("-path"));
            let roots = || {
                source_map
                    .world
                    .settings
                    .search_paths
                    .iter()
                    .map(PathBuf::as_path)
                    .chain([scope.folder()])
            };
            let is_missing =
                |folder: &&str| !roots().any(|root| vfs::is_folder(&root.join(folder)));
            diagnostics.extend(paths.filter_map(|pair| pair[1].symbol()).filter(is_missing).map(|folder| {
                let text = format!("there is no folder {folder} to declare; put it beside the patch, or add the folder that holds it with --path");
                RawDiagnostic::new(Severity::Warning, canvas.file, Some(record.span), &text)
            }));
        }
    }
}
