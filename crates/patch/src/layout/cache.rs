//! Remembers where the boxes of each group went, since an edit changes only one or two groups.

use super::group::Group;
use rustc_hash::FxHashMap;

/// A group, with no indices of items, and the work that was spent on it.
type Key = (Group, usize);

/// It keeps what the last layout used, and no more.
#[derive(Default)]
pub struct Cache {
    last: FxHashMap<Key, Vec<(i64, i64)>>,
    used: FxHashMap<Key, Vec<(i64, i64)>>,
}

impl Cache {
    pub(super) fn begin(&mut self) {
        self.last = std::mem::take(&mut self.used);
    }

    pub(super) fn corners(&mut self, group: &Group, work: usize) -> Vec<(i64, i64)> {
        let mut shape = group.clone();
        shape.parts.iter_mut().for_each(|part| part.item = 0);
        let corners = |key: &Key| self.last.remove(key).unwrap_or_else(|| group.arrange(work));
        self.used.entry((shape, work)).or_insert_with_key(corners).clone()
    }
}
