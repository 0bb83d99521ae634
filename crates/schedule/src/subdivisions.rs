//! The canvases whose blocks are shorter than those of the graph that their units are in.

use santoor_runtime::signal::Format;
use std::ops::Index;

/// A canvas that cuts the blocks around it into smaller ones. Its units are in the graph around it.
pub struct Subdivision {
    pub frames: usize,
    pub parent: usize,
    pub gate: usize,
}

/// They are counted from 1, and 0 stands for none.
#[derive(Default)]
pub struct Subdivisions(Vec<Subdivision>);

impl Subdivisions {
    pub fn add(&mut self, subdivision: Subdivision) -> usize {
        self.0.push(subdivision);
        self.0.len()
    }

    /// This one and those around it.
    pub fn outwards(&self, first: usize) -> impl Iterator<Item = usize> {
        let some = |index: usize| (index > 0).then_some(index);
        std::iter::successors(some(first), move |&inner| some(self[inner].parent))
    }

    /// The innermost that holds them all.
    pub fn around(&self, all: impl Iterator<Item = usize>) -> usize {
        let common =
            |one, other| self.outwards(one).find(|&it| self.outwards(other).any(|own| own == it));
        all.reduce(|one, other| common(one, other).unwrap_or(0)).unwrap_or(0)
    }

    /// That of a unit's own canvas, where the graph runs at `format`.
    pub fn format(&self, subdivision: usize, format: Format) -> Format {
        if subdivision == 0 {
            format
        } else {
            Format { frames: self[subdivision].frames, ..format }
        }
    }
}

impl Index<usize> for Subdivisions {
    type Output = Subdivision;

    fn index(&self, index: usize) -> &Subdivision {
        &self.0[index - 1]
    }
}
