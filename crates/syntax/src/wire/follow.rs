//! Changes the lines of a canvas as a plan says.

use super::style::Style;
use super::{Body, Line, Lines, boxes, comments, connect, names, split};
use crate::plan::Plan;
use santoor_patch::Side;

/// A file with no text would be taken for a mistake.
const EMPTY_PATCH: &str = "wire 1";

impl Lines {
    pub fn follow(&mut self, plan: &Plan) -> Result<(), String> {
        let (path, line_end) = (plan.view.path, self.line_end);
        let style = Style {
            indent: self.indent(path)?,
            step: self.step().into(),
            line_end,
            is_graph: plan.view.is_graph(),
        };
        let had_text = self.root.iter().any(|line| !line.is_empty());
        let lines = self.canvas_mut(path)?;
        let (mut wires, mut output) = (&plan.replaced_wires[..], Output::default());
        for line in comments::follow(std::mem::take(lines), plan, &style)? {
            let mut pieces = Vec::new();
            for piece in split::follow(line, &mut wires, plan, &style) {
                pieces.extend(boxes::follow(piece, plan, &style)?);
            }
            output.push(pieces);
        }
        *lines = output.finish();
        if let Some(file) = &plan.added {
            // A pasted group of wired boxes stands apart, unless it is about to be wired to the rest.
            let is_block = !file.document.root.wires.is_empty() && plan.new_wires.is_empty();
            append(lines, style.lines_of(file, plan.old_count())?, is_block, &style);
        }
        plan.new_wires.iter().for_each(|&ends| connect::add(lines, ends, plan, &style));
        names::give(lines, plan);
        [Side::Inlet, Side::Outlet]
            .into_iter()
            .for_each(|side| number_ports(lines, &plan.port_order(side)));
        if had_text && self.root.iter().all(Line::is_empty) {
            self.root = vec![Line::new("", Body::Setting(EMPTY_PATCH.into()), line_end)];
        }
        Ok(())
    }
}

/// Gathers lines, and drops an empty one that has lost what it set apart.
#[derive(Default)]
struct Output {
    lines: Vec<Line>,
    follows_removal: bool,
}

impl Output {
    /// `pieces` is what has become of one line.
    fn push(&mut self, pieces: Vec<Line>) {
        let has_room =
            self.lines.last().is_none_or(|it| it.is_empty() || matches!(it.body, Body::Opening));
        if !(self.follows_removal && has_room && matches!(&pieces[..], [line] if line.is_empty())) {
            self.follows_removal = pieces.is_empty();
            self.lines.extend(pieces);
        }
    }

    fn finish(mut self) -> Vec<Line> {
        self.lines.pop_if(|line| self.follows_removal && line.is_empty());
        self.lines
    }
}

fn append(lines: &mut Vec<Line>, added: Vec<Line>, is_block: bool, style: &Style) {
    if lines.iter().all(Line::is_empty) {
        lines.clear();
    }
    let is_comment = |line: &Line| matches!(line.body, Body::Blank) && line.comment.is_some();
    let has_box = lines.iter().any(|line| line.terms().next().is_some());
    let needs_room = lines.last().zip(added.first()).is_some_and(|(last, first)| match last.body {
        Body::Opening => false,
        // The empty line keeps a heading from being drawn by the first box.
        Body::Blank => is_comment(last) && !has_box && !is_comment(first),
        Body::Setting(_) => true,
        _ => is_block || last.inside().is_some() || first.inside().is_some() || is_comment(first),
    });
    lines.extend(needs_room.then(|| Line::new("", Body::Blank, style.line_end)));
    lines.extend(added);
}

/// Keeps each `@port` true, and adds those that the order needs.
fn number_ports(lines: &mut [Line], order: &[usize]) {
    let numbers = rustc_hash::FxHashMap::from_iter(order.iter().zip(0..));
    let terms = lines.iter_mut().flat_map(Line::terms_mut);
    let ports = Vec::from_iter(
        terms.filter_map(|term| Some((*numbers.get(&term.item)?, term.definition.as_mut()?))),
    );
    let given = Vec::from_iter(
        ports.iter().map(|(_, it)| it.get("@port").and_then(|it| it.parse::<usize>().ok())),
    );
    let implied = ports
        .iter()
        .zip(&given)
        .filter(|(_, given)| given.is_none())
        .map(|((number, _), _)| *number);
    if implied.is_sorted()
        && ports.iter().zip(&given).all(|((number, _), given)| given.is_none_or(|it| it == *number))
    {
        return;
    }
    for (written, (number, definition)) in ports.into_iter().enumerate() {
        definition.set("@port", (number != written).then(|| number.to_string()).as_deref());
    }
}
