//! Undo and redo, which leave what was saved from elsewhere in place.

use super::Files;
use super::history::{Direction, Step};
use crate::editing::merge::merge;
use santoor_engine::Controller;
use santoor_files::with_slashes;
use santoor_platform::encoding::decode;
use santoor_syntax::encode_like;
use std::path::PathBuf;

impl Files {
    /// Gives the file that it has changed.
    pub fn step(
        &mut self,
        controller: &mut Controller,
        direction: Direction,
    ) -> Result<PathBuf, String> {
        let verb = if direction == Direction::Undo { "undo" } else { "redo" };
        let (mut outcome, mut has_written) = (Err(format!("there is nothing to {verb}")), false);
        while let Some(step) = self.history.pop(direction) {
            let continues = step.continues;
            outcome = self.take_step(step, direction, has_written, verb);
            has_written |= outcome.is_ok();
            if outcome.is_err() || !continues {
                break;
            }
        }
        self.has_news = true;
        if has_written {
            self.reload_edit(controller);
        }
        outcome
    }

    fn take_step(
        &mut self,
        step: Step,
        direction: Direction,
        continues: bool,
        verb: &str,
    ) -> Result<PathBuf, String> {
        let (file, present) = match self.writable(&step.file) {
            Ok(known) => (step.file.clone(), known.clone()),
            Err(error) => {
                self.history.push(direction, step);
                return Err(error);
            }
        };
        let base = step.replaced.as_deref().unwrap_or(&present.bytes);
        let wanted = step.change.apply(base);
        let result = wanted.as_ref().and_then(|wanted| {
            if *base == *present.bytes {
                return Some(wanted.clone());
            }
            let merged = merge(&file, &decode(base.into()), &decode(wanted.clone()), &present.text);
            Some(encode_like(&present.bytes, &merged?))
        });
        if let Some(Err(error)) = result.as_ref().map(|bytes| self.write(&file, bytes)) {
            self.history.push(direction, step);
            return Err(error);
        }
        if let Some(wanted) = wanted.filter(|wanted| Some(wanted) != result.as_ref()) {
            self.history.note_replaced(direction, &file, &wanted.into());
        }
        let result = result.ok_or_else(|| {
            let file = with_slashes(&file);
            format!("cannot {verb} this edit, since a save from elsewhere has changed its lines of {file}")
        })?;
        self.history.note_step(direction, &file, (&present.bytes, &result), continues);
        Ok(file)
    }
}
