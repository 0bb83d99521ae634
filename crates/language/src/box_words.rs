//! Completes a word inside a box: a class, an abstraction or a name.

use crate::completion::{Completion, CompletionKind};
use crate::mentions::Mentions;
use crate::names::{Form, Mention, Namespace, Role, has_argument, is_local};
use crate::source::{BoxRef, Source};
use crate::workspace::{Workspace, is_patch};
use crate::{classes, describe, outline};
use santoor_files::{self as files, vfs};
use santoor_inspect::reference::entries;
use santoor_patch::Format;
use santoor_patch::atom::Escaped;
use std::path::Path;
use std::rc::Rc;

const MAX_FILES_IN_FOLDER: usize = 2000;
/// A summary costs the reading of a file.
const MAX_SUMMARIES: usize = 100;
const HEADING_BYTES: u64 = 4096;
/// The reference has these, but no object box holds them.
const NOT_TYPED: [&str; 2] = ["message", "canvas"];

impl Workspace {
    /// The cursor is at `offset`, in the word with the index `word`. `family` has the files whose names count.
    pub(crate) fn complete_object(
        &self,
        it: &BoxRef,
        (word, offset): (usize, usize),
        typed: &str,
        family: &dyn Fn() -> Vec<Rc<Source>>,
    ) -> Vec<Completion> {
        let written = it.written();
        if word == 0 {
            return [self.abstractions(&it.source, typed), classes_after("")].concat();
        }
        let head = written.head().unwrap_or_default();
        let is_flag = |index| written.symbol(index).is_none_or(|word| word.starts_with('-'));
        if head == "clone" && (1..word).all(is_flag) {
            let mut builtin = classes_after("");
            builtin.retain(|it| classes::named(&it.word).is_none() && !classes::is_pds(&it.word));
            return [self.abstractions(&it.source, typed), builtin].concat();
        }
        let second_words = if word == 1 { classes_after(&format!("{head} ")) } else { Vec::new() };
        if !second_words.is_empty() && head != "readsf~" {
            return second_words;
        }
        self.complete_name(it, offset, family)
    }

    /// The names that fit the word of a box that reaches to `offset`.
    pub(crate) fn complete_name(
        &self,
        it: &BoxRef,
        offset: usize,
        family: &dyn Fn() -> Vec<Rc<Source>>,
    ) -> Vec<Completion> {
        let mut mentions = Mentions::new(self);
        let is_here = |one: &Mention| outline::touches(&one.range, offset);
        let mut wanted = mentions.in_box(it);
        wanted.retain(|one| is_here(one) && one.form != Form::Built);
        let fits = |other: &Mention| {
            wanted.iter().any(|one| {
                let is_variable = one.form == Form::Variable && other.namespace == Namespace::Array;
                one.namespace == other.namespace
                    || is_variable
                    || one.sends() && other.namespace.receives()
            })
        };
        let mut found = Vec::new();
        for source in if wanted.is_empty() { Vec::new() } else { family() } {
            let is_own = source.path == it.source.path;
            for other in mentions.in_file(&source).iter().filter(|other| fits(other)) {
                let is_private = is_local(&other.name) || has_argument(&other.name);
                let is_typed = Rc::ptr_eq(&source, &it.source) && is_here(other);
                if !is_typed
                    && (is_own || !is_private)
                    && other.name.chars().any(|it| !"$0123456789".contains(it))
                {
                    let place = source.at(&other.range).label();
                    let summary = format!("{}, {place}", other.namespace.noun());
                    let word = if is_private {
                        other.name.clone()
                    } else {
                        Escaped(&other.name).to_string()
                    };
                    found
                        .push((other.role, Completion::new(CompletionKind::Name, &word, &summary)));
                }
            }
        }
        found.sort_by_key(|(role, _)| *role == Role::Use);
        found.into_iter().map(|(_, completion)| completion).collect()
    }

    /// Those on the search path of a file. After `lib/`, those in that folder.
    fn abstractions(&self, user: &Source, typed: &str) -> Vec<Completion> {
        let prefix = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
        let mut found = Vec::new();
        for folder in self.search_folders(user) {
            let folder = if folder.as_os_str().is_empty() { ".".into() } else { folder };
            let mut paths =
                vfs::list(&folder.join(prefix), MAX_FILES_IN_FOLDER).unwrap_or_default();
            paths.sort();
            for path in paths {
                let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()) else { continue };
                let name = format!("{prefix}{stem}");
                let is_hidden =
                    stem.starts_with('.') || stem.ends_with("-help") || classes::is_pds(&name);
                if is_hidden || !name.contains(typed) {
                    continue;
                }
                // `[kit]` may also be `kit/kit.wire`.
                let inner =
                    || files::find_abstraction(std::slice::from_ref(&path), stem, &user.path);
                let file = if is_patch(&path) { Some(path.clone()) } else { inner() };
                if let Some(file) = file.filter(|file| *file != user.path) {
                    let summary = if found.len() < MAX_SUMMARIES { summary(&file) } else { None };
                    let summary = summary.unwrap_or_else(|| {
                        format!(
                            "The abstraction {}.",
                            file.file_name().unwrap_or_default().display()
                        )
                    });
                    let word = Escaped(&name).to_string();
                    found.push(Completion::new(CompletionKind::Class, &word, &summary));
                }
            }
        }
        found
    }
}

fn summary(file: &Path) -> Option<String> {
    let start = files::read_start_of_text(file, HEADING_BYTES).ok()?;
    let heading = outline::read(Format::of(file)?, &start).heading;
    Some(describe::usage_and_purpose(&heading).1.to_owned()).filter(|it| !it.is_empty())
}

/// The word that follows `before` in each name of a class or a built-in abstraction.
fn classes_after(before: &str) -> Vec<Completion> {
    let named =
        entries().iter().flat_map(|entry| entry.names.iter().map(move |name| (*name, entry)));
    let words = named.filter_map(|(name, entry)| {
        let word = name
            .strip_prefix(before)
            .filter(|it| !it.contains(' ') && !NOT_TYPED.contains(&name))?;
        Some(Completion::new(CompletionKind::Class, word, entry.summary()))
    });
    words.collect()
}
