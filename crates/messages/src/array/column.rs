//! One field of each element of an array in a scalar, seen as an array of numbers.

use super::contents;
use crate::data::record::{Field, Target};
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;
use std::ops::Range;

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

    /// `None` if there is no such array, which is reported.
    #[inline(always)]
    pub fn find<'a>(&'a self, cx: &NodeContext<'a>) -> Option<Points<'a>> {
        let scalar = self.array.target(cx)?;
        Some(match scalar.table() {
            Some(table) => Points::Table(table),
            None => {
                Points::Elements { column: self, scalar, size: scalar.size(self.array.name.get())? }
            }
        })
    }
}

/// The array that a box works on.
pub enum Points<'a> {
    Table(&'a Table),
    Elements { column: &'a Column, scalar: Target<'a>, size: usize },
}

impl<'a> Points<'a> {
    pub fn size(&self, cx: &NodeContext) -> usize {
        match self {
            Self::Table(table) => table.samples.length(cx),
            Self::Elements { size, .. } => *size,
        }
    }

    pub fn resize(&self, cx: &NodeContext, size: usize) {
        match self {
            Self::Table(table) => _ = contents::resize(cx, table, size),
            Self::Elements { column, scalar, .. } => scalar.resize(column.array.name.get(), size),
        }
    }

    /// A table that holds at least this range of the points.
    pub fn read(&self, cx: &NodeContext, range: Range<usize>) -> Option<&'a Table> {
        match *self {
            Self::Table(table) => Some(table),
            Self::Elements { column, scalar, size } => {
                let mut samples = column.copy.samples.edit(cx);
                samples.resize(size, 0.0);
                let (array, field) = (column.array.name.get(), column.element_field);
                scalar.edit_numbers(array, field, range, |index, value| {
                    samples[index] = *value as f32
                })?;
                Some(&column.copy)
            }
        }
    }

    /// Writes as many as the range holds. As in Pd, a symbol counts as 0.
    #[inline(always)]
    pub fn write(&self, cx: &NodeContext, range: Range<usize>, atoms: &[Atom]) {
        match self {
            Self::Table(table) => contents::write_atoms(cx, table, range, atoms),
            Self::Elements { column, scalar, .. } => {
                let (array, field) = (column.array.name.get(), column.element_field);
                let (start, count) = (range.start, range.len().min(atoms.len()));
                scalar.edit_numbers(array, field, start..start + count, |index, value| {
                    *value = atoms[index - start].float().unwrap_or(0.0).into()
                });
            }
        }
    }
}
