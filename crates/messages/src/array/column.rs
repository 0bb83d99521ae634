//! One field of each element of an array in a scalar, seen as an array of numbers.

use crate::data::record::{Field, Target};
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

/// What finding an element counts as at a checkpoint.
const ELEMENT_WORK: usize = 4;

pub struct Column {
    pub array: Field,
    element_field: Symbol,
    copy: Table,
}

impl Column {
    /// Takes `-s TEMPLATE FIELD` and then `-f TEMPLATE FIELD` from the front of a box's arguments.
    pub fn from_flags(arguments: &[Atom]) -> (Option<Box<Self>>, &[Atom]) {
        let (Some(array), rest) = Field::from_flag("-s", arguments) else {
            return (None, arguments);
        };
        let (element, rest) = Field::from_flag("-f", rest);
        let element_field = element.map_or(Symbol::of("y"), |field| field.name.get());
        let copy = Table::new(Vec::new());
        (Some(Box::new(Self { array, element_field, copy })), rest)
    }

    fn element<'a>(
        &self,
        cx: &NodeContext<'a>,
        scalar: &Target,
        index: usize,
    ) -> Option<Target<'a>> {
        cx.world.checkpoint(ELEMENT_WORK);
        Target::find(cx, scalar.element(self.array.name.get(), index).filter(|_| cx.spend(1))?)
    }

    pub fn read<'a>(&'a self, cx: &NodeContext<'a>) -> Option<&'a Table> {
        let scalar = self.array.target(cx)?;
        if let Some(table) = scalar.table() {
            return Some(table);
        }
        let mut samples = self.copy.samples.edit(cx);
        samples.clear();
        for index in 0..scalar.size(self.array.name.get())? {
            samples.push(self.element(cx, &scalar, index)?.get(self.element_field)?.float()?);
        }
        Some(&self.copy)
    }

    pub fn write(&self, cx: &NodeContext) -> Option<()> {
        let scalar = self.array.target(cx).filter(|scalar| scalar.table().is_none())?;
        let samples = self.copy.samples.read(cx);
        scalar.resize(self.array.name.get(), samples.len());
        for (index, &sample) in samples.iter().enumerate() {
            self.element(cx, &scalar, index)?.set(self.element_field, sample.into());
        }
        Some(())
    }
}
