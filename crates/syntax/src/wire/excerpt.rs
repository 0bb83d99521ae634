//! The text of one canvas, to stand elsewhere.

use super::print::print_lines;
use super::{Body, Keyed, Line, Lines};
use crate::lines::adapt;

impl Lines {
    pub fn excerpt(&self, path: &[usize]) -> Result<String, String> {
        let indent = self.indent(path)?;
        let mut lines = without_settings(self.canvas(path)?.clone(), &indent);
        let subpatch = path
            .split_last()
            .and_then(|(&item, outer)| self.canvas(outer).ok()?.iter().find(|it| it.defines(item)));
        let text =
            subpatch.and_then(|line| line.keyed()?.term.definition.as_ref()).map(|it| &it.text);
        if text.is_some_and(|text| text.trim_matches(['[', ']']).trim() == "graph") {
            // Outside its graph, an array would get a graph of its own.
            let arrays =
                lines.iter_mut().filter(|line| line.keyed().is_some_and(Keyed::is_short_array));
            arrays
                .flat_map(Line::terms_mut)
                .flat_map(|it| &mut it.definition)
                .for_each(|it| it.set("@bare", Some("")));
        }
        let mut text = String::new();
        print_lines(&lines, self.line_end, &mut text);
        Ok(adapt(&text, self.line_end, |own| own.strip_prefix(&indent).unwrap_or("").into()))
    }
}

/// Leaves out what belongs to a file or a subpatch as a whole, and the empty lines at both ends.
pub(super) fn without_settings(mut lines: Vec<Line>, indent: &str) -> Vec<Line> {
    lines.retain_mut(|line| {
        if !matches!(line.body, Body::Setting(_) | Body::Opening) {
            return true;
        }
        (line.body, line.indent) = (Body::Blank, indent.into());
        line.comment.as_mut().map(|comment| comment.space.clear()).is_some()
    });
    let has_item = |line: &Line| {
        !matches!(line.body, Body::Blank)
            || line.comment.as_ref().is_some_and(|it| it.item.is_some())
    };
    lines.truncate(lines.iter().rposition(has_item).map_or(0, |last| last + 1));
    lines.split_off(lines.iter().position(has_item).unwrap_or(0))
}
