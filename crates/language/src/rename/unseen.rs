//! The places where a name may be used and a rename cannot tell: broken lines, made-up names, presets and scores.

use crate::names::is_local;
use crate::source::{Location, Source};
use crate::workspace::Workspace;
use rustc_hash::FxHashSet;
use santoor_files::{self as files, vfs};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

const MAX_SHOWN: usize = 3;
const MAX_FILES: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Fails if a line that could not be read has the name in it.
pub fn require_readable(sources: &[Rc<Source>], name: &str) -> Result<(), String> {
    let name = name.trim_start_matches("$0");
    let mut skipped =
        sources.iter().flat_map(|it| it.outline().skipped.iter().map(|range| it.at(range)));
    match skipped.find(|place| place.source.slice(&place.range).contains(name)) {
        Some(place) => Err(format!(
            "{} has a syntax error and may use this name; fix that first",
            place.label()
        )),
        None => Ok(()),
    }
}

/// Fails if a line that could not be read may join one of these files to another, which may have the name too.
pub fn require_complete(workspace: &Workspace, scope: &[Rc<Source>]) -> Result<(), String> {
    let own = || scope.iter().filter(|source| !source.is_builtin());
    let inside = FxHashSet::from_iter(own().map(|source| &source.path));
    let names = Vec::from_iter(own().flat_map(|source| workspace.names_of(source)));
    for source in own().cloned().chain(workspace.naming(&names)) {
        let joins = |word: &&str| {
            let used = workspace.abstraction(&source, word).filter(|it| !it.is_builtin());
            used.is_some_and(|it| inside.contains(&it.path) != inside.contains(&source.path))
        };
        for range in &source.outline().skipped {
            let words =
                source.slice(range).split(|it: char| it.is_whitespace() || "[]".contains(it));
            if let Some(word) = words.filter(|word| !word.is_empty()).find(joins) {
                let place = source.at(range).label();
                return Err(format!(
                    "{place} has a syntax error and may use [{word}]; fix that first"
                ));
            }
        }
    }
    Ok(())
}

/// The first few, or `None` for none.
fn listed(all: BTreeSet<String>) -> Option<String> {
    let shown = Vec::from_iter(all.iter().take(MAX_SHOWN).map(String::as_str)).join(", ");
    match all.len() {
        0 => None,
        1..=MAX_SHOWN => Some(shown),
        count => Some(format!("{shown} and {} more", count - MAX_SHOWN)),
    }
}

pub fn places(all: impl IntoIterator<Item = Location>) -> Option<String> {
    listed(all.into_iter().map(|place| place.label()).collect())
}

/// Whether a word such as `$1-level`, or a format such as `voice%d`, may come out as this name.
pub fn may_become(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split(['$', '%']);
    let first = pieces.next().unwrap_or_default();
    let later = pieces.zip(pattern.matches(['$', '%'])).map(|(piece, sign)| {
        let after_digits =
            piece.trim_start_matches(|it: char| it.is_ascii_digit() || sign == "%" && it == '.');
        match sign {
            "%" => after_digits.get(1..).unwrap_or_default(),
            // The name of a field.
            _ if after_digits.len() == piece.len() => {
                piece.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_')
            }
            _ => after_digits,
        }
    });
    let later = Vec::from_iter(later);
    let Some((last, between)) = later.split_last() else { return false };
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let rest = between.iter().fold(middle, |rest, piece| Some(rest?.split_once(piece)?.1));
    // A lone `$1` gets the whole name from a word elsewhere, which is found as such.
    rest.is_some() && !(first.is_empty() && later.iter().all(|piece| piece.is_empty()))
}

/// Warns of the files beside these patches that have the name, alone or in a path: presets, scores, and texts that they read.
pub fn in_other_files(sources: &[Rc<Source>], name: &str) -> Option<String> {
    let is_public = !is_local(name);
    let name = name.trim_start_matches("$0").trim_start_matches(['-', '_', '/']);
    let list = |folder: PathBuf| vfs::list(&folder, MAX_FILES).unwrap_or_default();
    let folders =
        BTreeSet::from_iter(sources.iter().filter(|it| !it.is_builtin()).map(|it| it.folder()));
    let beside = folders.into_iter().flat_map(|folder| {
        let presets = list(folder.join("presets"));
        let deeper = Vec::from_iter(presets.iter().cloned().flat_map(list));
        [list(folder.into()), presets, deeper].concat()
    });
    let is_text = |file: &PathBuf| {
        let is_named = |it: &Rc<Source>| {
            it.text.contains(&*file.file_name().unwrap_or_default().to_string_lossy())
        };
        let counts = match file.extension().and_then(|extension| extension.to_str()) {
            Some("preset") => true,
            Some("score") => is_public,
            Some("txt") => is_public && sources.iter().any(is_named),
            _ => false,
        };
        counts && vfs::is_file(file)
    };
    let has_name = |file: &PathBuf| {
        let text = files::read_start_of_text(file, MAX_FILE_BYTES).unwrap_or_default();
        let is_edge =
            |it: Option<char>| it.is_none_or(|it| it.is_whitespace() || "/;,(#".contains(it));
        text.match_indices(name).any(|(at, _)| {
            is_edge(text[..at].chars().next_back())
                && is_edge(text[at + name.len()..].chars().next())
        })
    };
    let found = beside.filter(is_text).take(MAX_FILES).filter(has_name);
    let files =
        listed(found.filter_map(|it| Some(it.file_name()?.display().to_string())).collect())?;
    Some(format!("presets, scores and texts are not changed, and the old name is in {files}"))
}
