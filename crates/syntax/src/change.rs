//! The difference between two versions of a file, which can be made and taken back.

/// Replaces one run of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    start: usize,
    removed: Vec<u8>,
    inserted: Vec<u8>,
    /// How many bytes follow the run.
    tail: usize,
}

impl Change {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[start..], &new[start..]);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let run = |bytes: &[u8]| bytes[..bytes.len() - tail].to_vec();
        Self { start, removed: run(old), inserted: run(new), tail }
    }

    /// `None` if `bytes` have another length than the old version, or differ from it within the run.
    pub fn apply(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (head, rest) = bytes.split_at_checked(self.start)?;
        let tail = rest.strip_prefix(&self.removed[..]).filter(|tail| tail.len() == self.tail)?;
        Some([head, &self.inserted, tail].concat())
    }

    #[must_use]
    pub fn inverse(&self) -> Self {
        Self { removed: self.inserted.clone(), inserted: self.removed.clone(), ..*self }
    }

    /// The bytes that it holds, for a limit on a history.
    pub fn size(&self) -> usize {
        self.removed.len() + self.inserted.len()
    }
}
