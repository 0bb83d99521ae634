//! The text beside the canvas, on its way to a page and back. Only the lines that change are sent.

use crate::page::Update;
use santoor_platform::thread::lock;
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

/// A page is at most one update behind.
const KEPT_REVISIONS: usize = 3;

#[derive(Clone, PartialEq)]
pub struct Source {
    /// Its lines end in LF.
    pub text: Arc<str>,
    /// The browser stores unsent text under it.
    pub real_path: PathBuf,
    /// Why it may not be written.
    pub read_only: Option<String>,
}

/// It holds nothing until the editor has read the file.
type Slot = Mutex<Option<Source>>;

/// The files that pages show, by the names that the engine has for them.
#[derive(Clone, Default)]
pub struct Sources(Arc<Mutex<BTreeMap<PathBuf, Weak<Slot>>>>);

impl Sources {
    pub fn shown_files(&self) -> Vec<PathBuf> {
        let mut slots = lock(&self.0);
        slots.retain(|_, slot| slot.strong_count() > 0);
        slots.keys().cloned().collect()
    }

    pub fn set(&self, file: PathBuf, source: Source) {
        let slot = lock(&self.0).get(&file).and_then(Weak::upgrade);
        slot.inspect(|slot| *lock(slot) = Some(source));
    }

    pub fn section(&self) -> SourceSection {
        SourceSection { sources: self.clone(), ..SourceSection::default() }
    }

    fn slot(&self, file: PathBuf) -> Arc<Slot> {
        let mut slots = lock(&self.0);
        slots.retain(|_, slot| slot.strong_count() > 0);
        let slot = slots.get(&file).and_then(Weak::upgrade).unwrap_or_default();
        slots.insert(file, Arc::downgrade(&slot));
        slot
    }
}

/// `[FIRST, COUNT, LINES]`: so many lines from this one on are replaced with those.
fn splice_between(old: &str, new: &str) -> Json {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split('\n')));
    let (head, tail) = super::lines::common_ends(&old, &new);
    json!([head, old.len() - head - tail, new[head..new.len() - tail]])
}

fn apply_splice(old: &str, splice: &Json) -> Option<String> {
    let (first, count, inserted) =
        serde_json::from_value::<(usize, usize, Vec<String>)>(splice.clone()).ok()?;
    let lines = Vec::from_iter(old.split('\n'));
    let inserted = Vec::from_iter(inserted.iter().map(String::as_str));
    Some(
        [lines.get(..first)?, &inserted, lines.get(first.checked_add(count)?..)?]
            .concat()
            .join("\n"),
    )
}

/// That of one page.
#[derive(Default)]
pub struct SourceSection {
    sources: Sources,
    shown: Option<(String, Arc<Slot>)>,
    sent: Option<Source>,
    /// The last texts that were sent, with their numbers.
    revisions: VecDeque<(u64, Arc<str>)>,
    last_written: Arc<str>,
}

impl SourceSection {
    pub fn show(&mut self, file: &str) -> PathBuf {
        (self.shown, self.sent) = (Some((file.into(), self.sources.slot(file.into()))), None);
        file.into()
    }

    pub fn read_write(&mut self, write: &Json) -> Option<(Arc<str>, Arc<str>)> {
        self.read_texts(write).inspect(|(_, text)| self.last_written = text.clone())
    }

    /// The text that the user began with, and the one that they made of it. The first is given by the number of a
    /// revision, or in full, or else is what this page wrote last.
    pub fn read_texts(&self, write: &Json) -> Option<(Arc<str>, Arc<str>)> {
        let base = match &write["base"] {
            Json::Null => self.last_written.clone(),
            Json::String(text) => text.as_str().into(),
            number => self.revisions.iter().find(|it| *number == it.0)?.1.clone(),
        };
        apply_splice(&base, &write["splice"]).map(|text| (base, text.into()))
    }

    pub fn update(&mut self, update: &mut Update) -> Option<()> {
        let (file, slot) = self.shown.as_ref()?;
        let source = lock(slot).clone().filter(|it| self.sent.as_ref() != Some(it))?;
        let (revision, old) = self.revisions.back().map_or((0, ""), |it| (it.0 + 1, &it.1));
        let message = json!({
            "file": file,
            "revision": revision,
            "splice": splice_between(old, &source.text),
            "realPath": source.real_path.to_string_lossy(),
            "readOnly": source.read_only,
        });
        update.insert("source", message);
        self.revisions.push_back((revision, source.text.clone()));
        self.revisions.drain(..self.revisions.len().saturating_sub(KEPT_REVISIONS));
        self.sent = Some(source);
        Some(())
    }
}
