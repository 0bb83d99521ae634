//! Checks that an edit leaves all other lines as they are, line ends included.

use super::generate::Step;
use super::graph::Graph;
use santoor_patch::Format;
use santoor_patch::lexer::line_starts;
use santoor_patch::wire::syntax::{Statement, statement};
use santoor_syntax::Edit;
use std::ops::Range;

/// The lines of one statement or record.
struct Unit {
    range: Range<usize>,
    /// 1 if it opens a subpatch, and -1 if it closes one.
    nesting: i32,
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    line_starts(text, text.len())
        .chain([text.len()])
        .map(move |end| std::mem::replace(&mut start, end)..end)
        .filter(|it| !it.is_empty())
}

fn units(format: Format, text: &str) -> Vec<Unit> {
    let mut units = Vec::<Unit>::new();
    let mut push = |range: Range<usize>, nesting: i32, goes_on: bool| match units.last_mut() {
        Some(last) if goes_on => last.range.end = range.end,
        _ => units.push(Unit { range, nesting }),
    };
    let (mut start, mut is_open) = (0, false);
    while format == Format::Wire && start < text.len() {
        let Ok((rest, statement, comment)) = statement(&text[start..]) else { break };
        let nesting = i32::from(matches!(statement, Statement::Sub { .. }))
            - i32::from(matches!(statement, Statement::End(_)));
        let is_comment = matches!(statement, Statement::Blank) && comment.is_some();
        push(
            start..text.len() - rest.len(),
            nesting,
            is_open && is_comment && comment.is_some_and(|it| it.starts_with("#  ")),
        );
        (start, is_open) = (text.len() - rest.len(), is_comment);
    }
    for range in lines(text).filter(|_| format == Format::Pd) {
        let line = text[range.clone()].trim();
        let starts = |heads: &[&str]| heads.iter().any(|head| line.starts_with(head));
        let nesting = i32::from(starts(&["#N canvas", "#X graph"]))
            - i32::from(starts(&["#X restore", "#X pop"]));
        push(range, nesting, is_open || starts(&["#A", "#C", "#X f "]));
        is_open = !line.is_empty() && (!line.ends_with(';') || line.ends_with("\\;"));
    }
    units
}

/// Where in the text an edit may act: at these offsets, and if they say so in the whole subpatch there.
fn concerned(format: Format, text: &str, root: &Graph, step: &Step) -> Vec<(usize, bool)> {
    let graph = root.at(&step.path);
    let (items, mut ends, cut) = match &step.edit {
        Edit::Retype { item, .. } | Edit::SetProperties { item, .. } => {
            (vec![*item], Vec::new(), &[][..])
        }
        Edit::Delete { items, wires } => (items.clone(), Vec::new(), &wires[..]),
        Edit::Wrap { items, .. } => (items.clone(), Vec::new(), &[][..]),
        Edit::Move(places) => (Vec::new(), places.iter().map(|it| it.0).collect(), &[][..]),
        Edit::Connect([from, _, to, _]) if format == Format::Wire => {
            (Vec::new(), vec![*from, *to], &[][..])
        }
        Edit::Put { source, .. } if format == Format::Wire => {
            (Vec::new(), Vec::from_iter(*source), &[][..])
        }
        _ => (Vec::new(), Vec::new(), &[][..]),
    };
    let wired = ends.first().copied().filter(|_| !matches!(step.edit, Edit::Move(_)));
    let shifts =
        format == Format::Pd && matches!(step.edit, Edit::Delete { .. } | Edit::Wrap { .. });
    // In a `.pd` file, a wire to the new subpatch must come after it, and with it the younger ones of its outlet.
    let feeds_wrapped = |wire: &[usize; 4]| {
        let is_wrap = format == Format::Pd && matches!(step.edit, Edit::Wrap { .. });
        is_wrap
            && graph
                .wires
                .iter()
                .any(|(other, _)| other[..2] == wire[..2] && items.contains(&other[2]))
    };
    let wires = graph.wires.iter().filter(|(wire, _)| {
        let is_moved = |end: usize| {
            items.contains(&end) || shifts && items.first().is_some_and(|&first| end > first)
        };
        is_moved(wire[0])
            || is_moved(wire[2])
            || feeds_wrapped(wire)
            || cut.contains(wire)
            || wired.is_some_and(|it| it == wire[0] || it == wire[2])
    });
    let mut places = Vec::from_iter(wires.map(|(_, span)| (span.start as usize, false)));
    places.extend(items.iter().map(|&at| (graph.nodes[at].item.span.start as usize, true)));

    let is_port = |at: &usize| graph.nodes[*at].item.port_side().is_some();
    if items.iter().chain(&ends).any(is_port)
        || step.made.port_order.iter().any(|it| !it.is_empty())
    {
        ends.extend(graph.port_order.concat().into_iter().filter(|_| format == Format::Wire));
        if let Some((&subpatch, path)) = step.path.split_last() {
            let outer = root
                .at(path)
                .wires
                .iter()
                .filter(|(wire, _)| wire[0] == subpatch || wire[2] == subpatch);
            places.extend(outer.map(|(_, span)| (span.start as usize, false)));
        }
    }
    places.extend(ends.iter().map(|&at| (graph.nodes[at].item.span.start as usize, false)));
    if format == Format::Pd && graph.part(&items).nodes.iter().any(|node| node.holds(&["declare"]))
    {
        places.extend(text.match_indices("#X declare").map(|(at, _)| (at, false)));
    }
    places
}

/// Gives the text that had to stay.
pub fn check(
    format: Format,
    [old, new]: [&str; 2],
    root: &Graph,
    step: &Step,
) -> Result<String, String> {
    let units = units(format, old);
    let mut is_free = vec![false; units.len()];
    for (offset, is_whole) in concerned(format, old, root, step) {
        let (mut at, mut depth) = (units.partition_point(|unit| unit.range.end <= offset), 0);
        let direction = units[at].nesting as isize;
        while let Some(unit) = units.get(at) {
            (is_free[at], depth) = (true, depth + unit.nesting);
            at =
                if is_whole && depth != 0 { at.wrapping_add_signed(direction) } else { usize::MAX };
        }
    }
    let kept = String::from_iter(
        units.iter().zip(is_free).filter(|it| !it.1).map(|(unit, _)| &old[unit.range.clone()]),
    );
    let mut found = lines(new).map(|range| &new[range]);
    // An empty line may go with what it set apart, and a last line may gain its line end.
    for line in lines(&kept).map(|range| &kept[range]).filter(|line| !line.trim().is_empty()) {
        if !found.any(|other| other == line || other.trim_end_matches(['\r', '\n']) == line) {
            return Err(format!("the line {line:?} has changed"));
        }
    }
    let ends = |text: &str| {
        Vec::from_iter(
            lines(text)
                .map(|it| text[it].trim_start_matches(|it| !matches!(it, '\r' | '\n')).to_owned()),
        )
    };
    let known = ends(old);
    match ends(new)
        .into_iter()
        .find(|end| !end.is_empty() && known.len() > 1 && !known.contains(end))
    {
        Some(end) => Err(format!("a new line ends in {end:?}")),
        None => Ok(kept),
    }
}
