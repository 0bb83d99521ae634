//! Keeps the engine's newest version, the editor's texts and the files alike.

use super::known_file::KnownFile;
use super::notices::Offer;
use super::{Files, access, conflicts};
use santoor_engine::Controller;
use santoor_files::{read_bytes, vfs, with_slashes, with_unsaved};
use santoor_patch::Format;
use santoor_runtime::report::host_protocol::RELOAD;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The patch files of the playing version, and of one that was refused.
fn used_files(controller: &Controller) -> BTreeSet<PathBuf> {
    let refusal = controller.refusal();
    let indices = refusal.iter().map(|it| &it.index).chain([controller.patch_index()]);
    let listings = indices.flat_map(|index| index.listings.canvases.values());
    let listed = listings.filter_map(|it| Some(&it.file.as_ref()?.path));
    let all = BTreeSet::from_iter(listed.chain(&controller.needs().sources));
    let is_patch =
        |it: &&PathBuf| Format::of(it).is_some() && santoor_abstractions::text(it).is_none();
    all.into_iter().filter(is_patch).cloned().collect()
}

impl Files {
    /// Looks at the files of each version that has been tried.
    pub fn follow_versions(&mut self, controller: &mut Controller) {
        let attempts = controller.attempts().0;
        match self.seen_attempts.replace(attempts) {
            Some(seen) if seen == attempts => return,
            Some(_) => {}
            None => {
                self.patch = controller.file().into();
                self.note_old_copies();
            }
        }
        (self.used, self.has_news) = (used_files(controller), true);
        for file in self.used.clone() {
            // The engine says so if one cannot be read.
            let _ = self.open(&file);
        }
        if self.requested_attempt != Some(attempts) {
            self.take_in_saves(controller);
        }
    }

    /// Does not wait for the watcher, so that no edit is made to a text that has been replaced.
    pub fn take_in_saves(&mut self, controller: &mut Controller) {
        if self.read_again() {
            self.reload(controller);
        }
    }

    /// Whether any file has changed.
    pub fn read_again(&mut self) -> bool {
        let files = Vec::from_iter(self.known.keys().cloned());
        let changes = files.iter().filter_map(|file| self.read_one_again(file)).count();
        self.has_news |= changes > 0;
        changes > 0
    }

    fn read_one_again(&mut self, file: &Path) -> Option<()> {
        let known = self.known.get_mut(file)?;
        known.real_path = access::real_path(file).unwrap_or_else(|| known.real_path.clone());
        if !vfs::is_file(file) {
            (!std::mem::replace(&mut known.is_missing, true)).then_some(())?;
            let text = format!("{} has been deleted or renamed", with_slashes(file));
            return self
                .used
                .contains(file)
                .then(|| self.notices.add(file.into(), text, Offer::Restore));
        }
        let bytes = read_bytes(file).ok()?;
        let was_missing = std::mem::take(&mut known.is_missing);
        self.notices.list.retain(|it| it.file != file || !matches!(it.offer, Offer::Restore));
        if *bytes == *known.bytes {
            return was_missing.then_some(());
        }
        let (old, new) = (known.clone(), KnownFile::new(known.real_path.clone(), bytes));
        self.take_in_save(file, old, new);
        Some(())
    }

    /// The engine gets the very texts that the editor has, whatever is saved meanwhile.
    fn load(&mut self, controller: &mut Controller, request: fn(&mut Controller)) {
        let present = self.known.values().filter(|it| !it.is_missing);
        let texts = present.map(|it| (it.real_path.clone(), it.text.clone())).collect();
        self.requested_attempt = Some(controller.attempts().0 + 1);
        with_unsaved(texts, || request(controller));
    }

    pub fn reload(&mut self, controller: &mut Controller) {
        self.load(controller, |controller| controller.request(RELOAD, &[]));
        self.edited_attempt = None;
    }

    pub(super) fn reload_edit(&mut self, controller: &mut Controller) {
        self.reload(controller);
        self.edited_attempt = self.requested_attempt;
    }

    pub fn play_anyway(&mut self, controller: &mut Controller) -> Result<(), String> {
        self.load(controller, Controller::request_despite_errors);
        let error = controller.attempts().1.as_ref().filter(|_| !self.awaits_version(controller));
        error.map_or(Ok(()), |error| Err(format!("this version cannot be played: {error}")))
    }

    /// True while the engine's queue of versions is full.
    pub fn awaits_version(&self, controller: &Controller) -> bool {
        self.requested_attempt > Some(controller.attempts().0)
    }

    pub fn is_an_edit(&self, controller: &Controller) -> bool {
        self.edited_attempt >= Some(controller.attempts().0)
    }

    pub fn has_loaded(&self, file: &Path) -> bool {
        let real_path = access::real_path(file);
        match self.known.values().find(|it| Some(&it.real_path) == real_path.as_ref()) {
            Some(known) => {
                let is_same = || read_bytes(file).is_ok_and(|bytes| *bytes == *known.bytes);
                known.has_changed && !known.is_missing && vfs::is_file(file) && is_same()
            }
            None => conflicts::is_copy(file),
        }
    }
}
