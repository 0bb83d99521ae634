//! The drawing instructions of the templates that one reading has met, so that each is parsed once.

use super::instruction::{Instruction, MAX_COORDINATES, Operand};
use santoor_messages::scalar_view::{DrawInstruction, RecordView};
use santoor_patch::atom::Symbol;
use santoor_runtime::World;
use std::ops::Range;

const MAX_TEMPLATES: usize = 256;
const MAX_INSTRUCTIONS: usize = 1024;
/// What parsing an instruction counts as at a checkpoint.
const PARSING_WORK: usize = 16;

pub struct Templates {
    /// Each with its part of `instructions`.
    known: Vec<(Symbol, Range<usize>)>,
    pub instructions: Vec<Instruction>,
    pub coordinates: Vec<Operand>,
}

impl Templates {
    /// For a drawing of this many points.
    pub fn with_capacity(points: usize) -> Self {
        Self {
            known: Vec::with_capacity(points.min(MAX_TEMPLATES)),
            instructions: Vec::with_capacity(points.min(MAX_INSTRUCTIONS)),
            coordinates: Vec::with_capacity(8 * points.min(MAX_INSTRUCTIONS) + MAX_COORDINATES),
        }
    }

    pub fn clear(&mut self) {
        self.known.clear();
        self.instructions.clear();
        self.coordinates.clear();
    }

    /// The instructions for a record. `None` if there is no room for them.
    pub fn find(&mut self, world: &World, record: &RecordView) -> Option<Range<usize>> {
        if let Some((_, range)) = self.known.iter().find(|(name, _)| *name == record.template) {
            return Some(range.clone());
        }
        has_room(&self.known, 1)?;
        let first = self.instructions.len();
        for node in record.template_canvas().into_iter().flat_map(|canvas| canvas.nodes(world)) {
            world.checkpoint(1);
            let Some(source) = node.get::<DrawInstruction>() else { continue };
            has_room(&self.instructions, 1).and(has_room(&self.coordinates, MAX_COORDINATES))?;
            let parsed = Instruction::parse(source, &world.symbols.borrow(), &mut self.coordinates);
            self.instructions.push(parsed);
            world.checkpoint(PARSING_WORK);
        }
        self.known.push((record.template, first..self.instructions.len()));
        Some(first..self.instructions.len())
    }
}

fn has_room<T>(list: &Vec<T>, count: usize) -> Option<()> {
    (list.len() + count <= list.capacity()).then_some(())
}
