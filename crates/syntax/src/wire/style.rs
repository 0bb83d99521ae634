//! Makes new text look like that around it.

use super::excerpt::without_settings;
use super::{Body, Line, Lines};
use crate::file::{File, Syntax};
use crate::lines::adapt;
use santoor_patch::{Format, Item};

const DEFAULT_STEP: &str = "  ";

/// How new text is to look on one canvas.
pub(super) struct Style {
    pub indent: String,
    /// How much deeper the inside of a subpatch is indented.
    pub step: String,
    pub line_end: &'static str,
    /// In a graph, an array has no graph of its own.
    pub is_graph: bool,
}

fn last_indent(lines: &[Line]) -> Option<&str> {
    lines
        .iter()
        .rfind(|line| !line.is_empty() && !matches!(line.body, Body::Opening))
        .map(|line| &*line.indent)
}

impl Lines {
    pub(super) fn step(&self) -> &str {
        let mut steps = self
            .root
            .iter()
            .filter_map(|line| last_indent(line.inside()?)?.strip_prefix(&line.indent));
        steps.find(|step| !step.is_empty()).unwrap_or(DEFAULT_STEP)
    }

    /// The indentation of a canvas's last statement, or one step more than its subpatch has.
    pub(super) fn indent(&self, path: &[usize]) -> Result<String, String> {
        Ok(match (last_indent(self.canvas(path)?), path.split_last()) {
            (Some(indent), _) => indent.into(),
            (None, Some((&item, outer))) => {
                let subpatch = self.canvas(outer)?.iter().find(|line| line.defines(item));
                [subpatch.map_or("", |line| &line.indent), self.step()].concat()
            }
            (None, None) => String::new(),
        })
    }
}

impl Style {
    /// The boxes and wires of a file as lines of this canvas, with their items counted from `first`.
    pub fn lines_of(&self, file: &File, first: usize) -> Result<Vec<Line>, String> {
        let text = file.syntax.to_string();
        let own_step =
            if let Syntax::Wire(lines) = &file.syntax { lines.step() } else { DEFAULT_STEP };
        let text = adapt(&text, self.line_end, |own| {
            [&*self.indent, &own.replace(own_step, &self.step)].concat()
        });
        let mut lines = without_settings(Lines::parse(&text)?.root, &self.indent);
        for line in &mut lines {
            line.comments().flat_map(|it| &mut it.item).for_each(|item| *item += first);
            for term in line.terms_mut() {
                term.item += first;
                term.definition
                    .iter_mut()
                    .for_each(|it| it.remove(|name| self.is_graph && name == "@bare"));
            }
            if line.end.is_empty() {
                line.end = self.line_end.into();
            }
        }
        Ok(lines)
    }

    /// An item as the writer puts it, at the indentation of the line that it replaces.
    pub fn written(&self, item: &Item, index: usize, indent: &str) -> Result<Vec<Line>, String> {
        let style = Self { indent: indent.into(), step: self.step.clone(), ..*self };
        style.lines_of(&File::of_items(Format::Wire, vec![item.clone()])?, index)
    }
}
