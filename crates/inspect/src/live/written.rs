//! A drawn canvas as its file has it, so that what a page points at can be found in the text.

use super::scene::Scene;
use super::version::{Located, Step, Version};
use santoor_engine::listing::BoxId;
use santoor_patch::{Document, Item, PortSignature, Position};
use std::path::Path;

pub struct WrittenCanvas<'a> {
    located: Located<'a>,
    /// That of the whole file, as it was when the version was loaded.
    pub document: &'a Document,
    /// For each item, the index of the box that was made from it, unless a message has deleted that.
    boxes: Vec<Option<usize>>,
}

impl<'a> WrittenCanvas<'a> {
    /// `None` for a canvas that no file has.
    pub fn of(version: &'a Version, path: &[Step]) -> Option<Self> {
        let located = version.locate(path)?;
        let (document, indices) = (located.file.document.as_deref()?, located.indices());
        let boxes = (0..located.written?.items.len()).map(|it| indices.get(&it).copied()).collect();
        Some(Self { located, document, boxes })
    }

    pub fn file(&self) -> &'a Path {
        &self.located.file.path
    }

    /// The index of each subpatch on the way to it from the top of its file.
    pub fn subpatches(&self) -> &[usize] {
        &self.located.subpatches
    }

    /// The id of the box of each item.
    pub fn ids(&self) -> Vec<Option<BoxId>> {
        self.boxes.iter().map(|index| Some(self.located.id((*index)?))).collect()
    }

    pub fn item(&self, item: usize) -> Option<&'a Item> {
        self.located.written?.items.get(item)
    }

    /// `None` for an item that could not be made.
    pub fn ports(&self, item: usize) -> Option<PortSignature> {
        let index = (*self.boxes.get(item)?)?;
        self.located.listing.boxes[index].class?;
        Some(self.located.ports(index, self.located.item(index)?))
    }

    pub fn all_ports(&self) -> Vec<Option<PortSignature>> {
        (0..self.boxes.len()).map(|item| self.ports(item)).collect()
    }

    /// Where each item is drawn.
    pub fn places(&self) -> Vec<Position> {
        let drawn = Scene::of(&self.located, &mut Default::default()).canvas.items;
        self.boxes.iter().map(|at| at.map(|at| drawn[at].position).unwrap_or_default()).collect()
    }
}
