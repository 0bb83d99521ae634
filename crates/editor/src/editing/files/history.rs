//! The edits that can be undone and redone, across files.

use santoor_syntax::Change;
use serde_json::{Value as Json, json};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_STEPS: usize = 10_000;
const MAX_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// Takes one file to a version that it has had.
pub struct Step {
    pub file: PathBuf,
    pub change: Change,
    /// What the change applies to, if a save from elsewhere has replaced that.
    pub replaced: Option<Arc<[u8]>>,
    /// Whether the step below it is taken with it.
    pub continues: bool,
}

impl Step {
    fn bytes(&self) -> usize {
        self.change.size() + self.replaced.as_ref().map_or(0, |it| it.len())
    }
}

/// The last step of each list is the next.
#[derive(Default)]
pub struct History {
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
}

impl History {
    fn steps(&mut self, direction: Direction) -> &mut VecDeque<Step> {
        match direction {
            Direction::Undo => &mut self.undo,
            Direction::Redo => &mut self.redo,
        }
    }

    pub fn note_edit(&mut self, file: &Path, (old, new): (&[u8], &[u8]), amends: bool) {
        self.redo.clear();
        self.note_step(Direction::Redo, file, (old, new), amends);
    }

    /// A step that was taken in one direction can be taken back in the other.
    pub fn note_step(
        &mut self,
        direction: Direction,
        file: &Path,
        (old, new): (&[u8], &[u8]),
        continues: bool,
    ) {
        let back = if direction == Direction::Undo { Direction::Redo } else { Direction::Undo };
        let change = Change::between(new, old);
        self.push(back, Step { file: file.into(), change, replaced: None, continues });
    }

    pub fn push(&mut self, direction: Direction, step: Step) {
        self.steps(direction).push_back(step);
        self.trim(direction);
    }

    pub fn pop(&mut self, direction: Direction) -> Option<Step> {
        self.steps(direction).pop_back()
    }

    /// The file no longer has the bytes that its next step applies to.
    pub fn note_replaced(&mut self, direction: Direction, file: &Path, bytes: &Arc<[u8]>) {
        if let Some(step) = self.steps(direction).iter_mut().rfind(|it| it.file == file) {
            step.replaced.get_or_insert_with(|| bytes.clone());
        }
        self.trim(direction);
    }

    fn trim(&mut self, direction: Direction) {
        let steps = self.steps(direction);
        let mut bytes: usize = steps.iter().map(Step::bytes).sum();
        while steps.len() > MAX_STEPS || bytes > MAX_BYTES && steps.len() > 1 {
            bytes -= steps.pop_front().map_or(0, |it| it.bytes());
        }
        steps.front_mut().into_iter().for_each(|oldest| oldest.continues = false);
    }

    pub fn to_json(&self) -> Json {
        json!({ "canUndo": !self.undo.is_empty(), "canRedo": !self.redo.is_empty() })
    }
}
