//! The texts in the fields of scalars. They lie apart, so that one can be used while its scalar is not open.

use super::lines::Lines;
use santoor_runtime::Arena;
use santoor_runtime::prelude::*;
use std::cell::RefCell;

#[derive(Default)]
pub struct FieldTexts {
    all: Arena<StateCell<Lines>>,
    unused: RefCell<Vec<u32>>,
}

impl FieldTexts {
    /// The index of a text with these atoms. `None` if there is no room.
    pub fn add(&self, cx: &NodeContext, list: &[Atom]) -> Option<u32> {
        let unused = self.unused.borrow_mut().pop();
        let index = unused.or_else(|| {
            self.all.push(|_| StateCell::default()).map(|_| self.all.len() as u32 - 1)
        })?;
        let mut lines = self.get(index)?.edit(cx);
        lines.clear();
        lines.append_list(cx, list);
        Some(index)
    }

    pub fn get(&self, index: u32) -> Option<&StateCell<Lines>> {
        self.all.get(index)
    }

    pub fn release(&self, index: u32) {
        self.unused.borrow_mut().push(index);
    }
}
