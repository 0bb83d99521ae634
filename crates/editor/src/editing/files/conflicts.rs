//! Changes to one file from two sides. They are merged if they do not touch. Otherwise the file keeps the side that
//! it has, and the other goes into a copy beside it.

use super::access::folder_of;
use super::known_file::KnownFile;
use super::notices::{Notice, Offer};
use super::{Direction, Files};
use crate::editing::lines::{with_ends_like, with_lf};
use crate::editing::merge::{diff, likely_base, merge};
use santoor_engine::Controller;
use santoor_files::{vfs, with_slashes};
use santoor_syntax::encode_like;
use std::path::{Path, PathBuf};

const MAX_LISTED_FILES: usize = 10_000;

fn copy_of(file: &Path, number: usize) -> PathBuf {
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    file.with_extension(format!("conflict-{number}.{extension}"))
}

pub fn is_copy(file: &Path) -> bool {
    let mark = file.file_stem().and_then(|stem| Path::new(stem).extension()?.to_str());
    mark.and_then(|it| it.strip_prefix("conflict-")).is_some_and(|it| it.parse::<usize>().is_ok())
}

impl Files {
    /// Saves what was typed in a page, whose text was `base` before.
    pub fn save_typed(
        &mut self,
        controller: &mut Controller,
        file: &Path,
        base: &str,
        text: &str,
    ) -> Result<(), String> {
        let present = self.writable(file)?.text.clone();
        if let Some(merged) = merge(file, base, text, &present) {
            return self.save(controller, file, &merged, false);
        }
        let copy = self.write_copy(file, &with_ends_like(&present, text))?;
        // The user may have typed on before the page showed the conflict.
        let is_superseded = |it: &Notice| {
            it.file == file
                && matches!(&it.offer, Offer::PageVersion { text, .. } if **text == *base)
        };
        if let Some(at) = self.notices.list.iter().position(is_superseded) {
            let superseded = self.notices.list.remove(at);
            self.remove_copy(&superseded.offer);
        }
        self.add_conflict(file, "changed while you typed", text, Ok(copy));
        Ok(())
    }

    /// Takes in a save from elsewhere, which may come from a text editor that has not seen the page's edits.
    pub(super) fn take_in_save(&mut self, file: &Path, old: KnownFile, new: KnownFile) {
        let saved = new.text.clone();
        self.known.insert(file.into(), KnownFile { has_changed: true, ..new });
        for direction in [Direction::Undo, Direction::Redo] {
            self.history.note_replaced(direction, file, &old.bytes);
        }
        let Some(base) = likely_base(&old.versions, &saved).filter(|base| **base != old.text)
        else {
            return;
        };
        let merged = merge(file, base, &old.text, &saved);
        if merged.as_deref() == Some(&saved) {
            return;
        }
        // A return to the very same version may be meant, as with a checkout.
        if let Some(merged) = merged.filter(|_| *base != saved)
            && self.write_edit(file, &merged, false).is_ok()
        {
            let text = format!(
                "{} was saved from elsewhere without the page's last edits, so they are merged in; undo takes them out",
                with_slashes(file)
            );
            return self.notices.add(file.into(), text, Offer::Nothing);
        }
        let copy = self.write_copy(file, &old.text);
        self.add_conflict(file, "was saved from elsewhere over edits of the page", &old.text, copy);
    }

    fn add_conflict(&mut self, file: &Path, what: &str, text: &str, copy: Result<PathBuf, String>) {
        let place = match &copy {
            Ok(copy) => format!("is kept in {}", with_slashes(copy)),
            Err(error) => format!("lasts only until santoor ends ({error})"),
        };
        let message = format!("{} {what}; the page's version {place}", with_slashes(file));
        let diff = self.known.get(file).map(|it| diff(&it.text, text)).unwrap_or_default();
        let offer = Offer::PageVersion { text: with_lf(text).into(), copy: copy.ok(), diff };
        self.notices.add(file.into(), message, offer);
        self.has_news = true;
    }

    fn write_copy(&mut self, file: &Path, text: &str) -> Result<PathBuf, String> {
        let bytes = encode_like(&self.open(file)?.bytes, text);
        let is_free = |copy: &PathBuf| vfs::version(copy).is_err();
        let copy = (1..).map(|number| copy_of(file, number)).find(is_free).unwrap_or_default();
        let real = super::access::check(&self.patch, &copy)?;
        let failure = |error| format!("cannot write {}: {error}", with_slashes(&copy));
        self.store.replace(&real, None, &bytes).map_err(failure)?;
        Ok(copy)
    }

    /// Only if it is still as it was written. One that cannot be removed does no harm.
    fn remove_copy(&mut self, offer: &Offer) {
        if let Offer::PageVersion { text, copy: Some(copy), .. } = offer
            && santoor_files::read_text(copy).is_ok_and(|it| *with_lf(&it) == **text)
        {
            let _ = self.store.remove(copy);
        }
    }

    /// Tells of the copies that an earlier run has left beside the patch.
    pub(super) fn note_old_copies(&mut self) {
        let files = vfs::list(folder_of(&self.patch), MAX_LISTED_FILES).unwrap_or_default();
        for copy in files.iter().filter(|it| is_copy(it)) {
            let copy = self.patch.with_file_name(copy.file_name().unwrap_or_default());
            let text = format!(
                "{} holds one side of an earlier conflict; delete it once you have no use for it",
                with_slashes(&copy)
            );
            self.notices.add(copy, text, Offer::Nothing);
        }
    }

    /// Removes a notice, after doing what it offers if the user `accepts`.
    pub fn resolve(
        &mut self,
        controller: &mut Controller,
        id: u64,
        accepts: bool,
    ) -> Result<(), String> {
        let notice = self.notices.list.iter().find(|it| it.id == id).cloned();
        let Notice { file, offer, .. } = notice.ok_or("another page has answered this already")?;
        self.has_news = true;
        match &offer {
            Offer::Restore if accepts => {
                let bytes = self.open(&file)?.bytes.clone();
                self.write(&file, &bytes)?;
                self.reload_edit(controller);
            }
            Offer::PageVersion { text, .. } if accepts => {
                let present = self.writable(&file)?.text.clone();
                let copy = self.write_copy(&file, &present)?;
                self.save(controller, &file, &with_ends_like(&present, text), false)?;
                self.remove_copy(&offer);
                let text =
                    format!("the version that was replaced is kept in {}", with_slashes(&copy));
                self.notices.add(file, text, Offer::Nothing);
            }
            _ => {}
        }
        self.notices.list.retain(|it| it.id != id);
        Ok(())
    }
}
