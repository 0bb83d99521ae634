//! Follows the drawing instructions for each scalar of a canvas. A step gives `None` once it is out of room or work.

use super::instruction::{Figure, Path, Plot, STYLE_CURVE, STYLE_POINTS, Text};
use super::shapes::{BoundedText, Color, Form, Shapes, finite};
use super::templates::Templates;
use santoor_messages::scalar_view::{RecordView, visit_scalar};
use santoor_patch::atom::{Atom, Symbol, Symbols};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Canvas, World};
use std::fmt::{self, Write};

/// How deep arrays may lie within arrays. A template can contain itself.
const MAX_DEPTH: usize = 12;
/// Hidden instructions and empty elements take work, though they take no room.
const WORK_PER_POINT: usize = 4;
/// Searching this many fields for one is about as much work as the rest of a point.
const FIELDS_PER_WORK: usize = 32;
const MAX_TEXT_BYTES: usize = 1024;
const ELLIPSIS: &str = "...";

type Point = [f64; 2];

pub struct Reader<'a> {
    world: &'a World,
    shapes: &'a mut Shapes,
    templates: &'a mut Templates,
    element_limit: usize,
    work_left: usize,
    longest_array: usize,
}

impl<'a> Reader<'a> {
    pub fn new(
        world: &'a World,
        shapes: &'a mut Shapes,
        templates: &'a mut Templates,
        element_limit: usize,
    ) -> Self {
        let work_left = shapes.capacity * WORK_PER_POINT;
        Self { world, shapes, templates, element_limit, work_left, longest_array: 0 }
    }

    /// Replaces the shapes, and gives the length of the longest array that it met.
    pub fn read(mut self, canvas: &Canvas) -> usize {
        self.shapes.clear();
        for node in canvas.nodes(self.world) {
            let mut result = Some(());
            visit_scalar(NodeContext { world: self.world, node }, |scalar| {
                let origin = const { [Symbol::of("x"), Symbol::of("y")] };
                result = self.record(&scalar, origin.map(|field| scalar.number(field)), 0);
            });
            if result.is_none() {
                self.shapes.is_cut_short = true;
                break;
            }
        }
        self.longest_array
    }

    fn spend(&mut self, points: usize, record: &RecordView) -> Option<()> {
        let work = points * (1 + record.fields_in_use() / FIELDS_PER_WORK);
        self.work_left = self.work_left.checked_sub(work)?;
        self.world.checkpoint(work);
        Some(())
    }

    fn record(&mut self, record: &RecordView, origin: Point, depth: usize) -> Option<()> {
        self.spend(1, record)?;
        for index in self.templates.find(self.world, record)? {
            self.spend(1, record)?;
            let instruction = self.templates.instructions[index];
            match instruction.figure {
                _ if instruction.is_shown.number(record) == 0.0 => {}
                Figure::Path(path) => self.path(&path, record, origin)?,
                Figure::Text(text) => self.text(&text, record, origin)?,
                Figure::Plot(_) if depth == MAX_DEPTH => self.shapes.is_cut_short = true,
                Figure::Plot(plot) => self.plot(&plot, record, origin, depth)?,
            }
        }
        Some(())
    }

    fn path(&mut self, path: &Path, record: &RecordView, origin: Point) -> Option<()> {
        if path.points < 2 {
            return Some(());
        }
        self.spend(path.points, record)?;
        let form = Form::Path {
            is_smooth: path.is_smooth,
            fill: path.fill.map(|fill| Color::of(fill.number(record))),
            width: finite(path.width.number(record)),
        };
        let coordinates = &self.templates.coordinates[path.first_coordinate..];
        self.shapes.add(form, Color::of(path.color.number(record)), path.points, |nth| {
            [0, 1].map(|axis| origin[axis] + coordinates[2 * nth + axis].coordinate(record))
        })
    }

    fn text(&mut self, text: &Text, record: &RecordView, origin: Point) -> Option<()> {
        let (all, start) = (self.shapes.text.capacity(), self.shapes.text.len());
        let limit = (start + MAX_TEXT_BYTES).min(all.checked_sub(ELLIPSIS.len())?);
        let mut written = None;
        record.visit_atoms(text.field, |atoms| {
            let mut out = BoundedText { text: &mut self.shapes.text, limit };
            written = Some(write_words(&mut out, &self.world.symbols.borrow(), text.label, atoms));
        });
        match written {
            None => return Some(()),
            Some(Ok(())) => {}
            Some(Err(_)) if limit < start + MAX_TEXT_BYTES => return None,
            Some(Err(_)) => self.shapes.text.push_str(ELLIPSIS),
        }
        let form = Form::Text { bytes: (self.shapes.text.len() - start) as u32 };
        self.shapes.add(form, Color::of(text.color.number(record)), 1, |_| {
            [0, 1].map(|axis| origin[axis] + text.place[axis].coordinate(record))
        })
    }

    fn plot(&mut self, plot: &Plot, owner: &RecordView, origin: Point, depth: usize) -> Option<()> {
        let Some(array) = owner.array(plot.array).filter(|array| array.length > 0) else {
            return Some(());
        };
        self.longest_array = self.longest_array.max(array.length);
        let count = array.length.min(self.element_limit);
        self.spend(count, &array.element(0))?;
        // The first and the last element are always among those that are drawn.
        let stride = (array.length - 1) as f64 / (count - 1).max(1) as f64;
        let [x_field, y_field, width_field] = plot.element_fields;
        let has_x = array.blank.has_number(x_field.name);
        let [left, top] = [0, 1].map(|axis| origin[axis] + plot.origin[axis].number(owner));
        let spacing = plot.spacing.number(owner);
        let element = |nth: usize| {
            let index = (nth as f64 * stride).round();
            let element = array.element(index as usize);
            let x =
                if has_x { x_field.scale(element.number(x_field.name)) } else { index * spacing };
            (element, [left + x, top + y_field.scale(element.number(y_field.name))])
        };

        let (color, style) = (Color::of(plot.color.number(owner)), plot.style.number(owner));
        let (width, is_smooth) = (finite(plot.width.number(owner)), style == STYLE_CURVE);
        if style == STYLE_POINTS {
            let length = (!has_x).then(|| finite(spacing * stride.max(1.0)));
            self.shapes.add(Form::Bars { length, width }, color, count, |nth| element(nth).1)?;
        } else if array.blank.has_number(width_field.name) {
            // The outline runs along one side of the trace, and back along the other.
            let form = Form::Path { is_smooth, fill: Some(color), width: 1.0 };
            self.shapes.add(form, color, 2 * count, |nth| {
                let (nth, side) =
                    if nth < count { (nth, -1.0) } else { (2 * count - 1 - nth, 1.0) };
                let (element, [x, y]) = element(nth);
                [x, y + side * width_field.scale(element.number(width_field.name))]
            })?;
        } else if width > 0.0 {
            let form = Form::Path { is_smooth, fill: None, width };
            self.shapes.add(form, color, count, |nth| element(nth).1)?;
        }

        if plot.shows_elements.number(owner) != 0.0
            && !self.templates.find(self.world, &array.blank)?.is_empty()
        {
            for (element, place) in (0..count).map(element) {
                self.record(&element, place, depth + 1)?;
            }
        }
        Some(())
    }
}

/// A semicolon ends a line. A text that is still as it was saved has its separators as symbols.
fn write_words(
    out: &mut impl Write,
    symbols: &Symbols,
    label: Symbol,
    atoms: &[Atom],
) -> fmt::Result {
    out.write_str(symbols.text(label))?;
    let mut gap = "";
    for atom in atoms {
        let is_end = [Atom::Semicolon, Symbol::of(";").into()].contains(atom);
        if !is_end && ![Atom::Comma, Symbol::of(",").into()].contains(atom) {
            out.write_str(gap)?;
        }
        match atom.symbol() {
            Some(symbol) => out.write_str(symbols.text(symbol))?,
            None => write!(out, "{}", symbols.show(&[*atom]))?,
        }
        gap = if is_end { "\n" } else { " " };
    }
    Ok(())
}
