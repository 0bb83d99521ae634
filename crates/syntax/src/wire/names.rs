//! The names of boxes and of their ports.

use super::{Line, Lines, Term};
use crate::plan::Plan;
use crate::spelling::fresh_name;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::wire::{VAGUE_PORTS, is_name, suggest_name};
use santoor_patch::{Item, Side};

/// How a port is written after its box. Port 0 needs nothing, unless it has a name that the author chose.
pub(super) fn port_text(plan: &Plan, index: usize, side: Side, number: usize) -> Option<String> {
    let ports = plan.signature(index).map_or(&[][..], |it| it.side(side));
    let is_chosen = plan.item(index).is_some_and(|item| {
        side == Side::Outlet && item.names_outlets_by_arguments()
            || ports.len() > 1
                && (item.inside().is_some()
                    || !item.fields.is_empty() && item.side_of_fields() == Some(side))
    });
    let name = ports.get(number).and_then(|port| port.name.as_deref()).filter(|&name| {
        let is_unique = ports.iter().filter(|port| port.name.as_deref() == Some(name)).count() == 1;
        is_unique && is_name(name) && (is_chosen || !VAGUE_PORTS.contains(&name))
    });
    match name {
        Some(name) if number > 0 || is_chosen && side == Side::Outlet => Some(name.into()),
        _ => (number > 0).then(|| number.to_string()),
    }
}

/// The port that a term stands for beside a `->`, if that is known.
pub(super) fn port_number(plan: &Plan, term: &Term, side: Side, is_between: bool) -> Option<usize> {
    let Some(port) = &term.port else { return Some(0) };
    port.parse().ok().or_else(|| {
        let signature = plan.signature(term.item)?;
        match (
            signature.find(side, port),
            signature.find(side.opposite(), port).filter(|_| is_between),
        ) {
            (None, Some(_)) => Some(0),
            (number, other) => number.filter(|_| other.is_none()),
        }
    })
}

pub(super) fn name_of<'a>(plan: &'a Plan, index: usize) -> Option<&'a str> {
    plan.item(index)?.name.as_deref().filter(|name| is_name(name))
}

impl Lines {
    /// Whether the box's name stands anywhere but at its brackets.
    pub fn mentions(&self, path: &[usize], item: usize) -> bool {
        self.canvas(path).is_ok_and(|lines| is_mentioned(lines, item))
    }
}

pub(super) fn is_mentioned(lines: &[Line], item: usize) -> bool {
    lines.iter().flat_map(Line::terms).any(|term| term.item == item && term.definition.is_none())
}

/// Writes each box's name wherever the box stands, and makes one for a box that is mentioned and has none.
pub(super) fn give(lines: &mut [Line], plan: &Plan) {
    let terms = || lines.iter().flat_map(Line::terms);
    let own = |term: &Term| name_of(plan, term.item).map(String::from);
    let mut made = FxHashMap::default();
    let mut taken = None;
    for term in
        terms().filter(|term| term.definition.is_none() && name_of(plan, term.item).is_none())
    {
        let taken = taken.get_or_insert_with(|| FxHashSet::from_iter(terms().filter_map(own)));
        made.entry(term.item).or_insert_with(|| fresh_name(&suggestion(plan, term.item), taken));
    }
    for term in lines.iter_mut().flat_map(Line::terms_mut) {
        let name =
            name_of(plan, term.item).or(made.get(&term.item).map(String::as_str)).unwrap_or("");
        if term.name != name {
            // Without its name, `sub voice` needs its text.
            if let Some(definition) =
                term.definition.as_mut().filter(|it| it.text.is_empty() && !term.name.is_empty())
                && plan
                    .item(term.item)
                    .is_some_and(|it| it.words.get(1).and_then(|it| it.symbol()) != Some(name))
            {
                definition.text = format!("[pd {}]", term.name);
            }
            term.name = name.into();
        }
    }
    for line in lines {
        if let super::Body::Keyed(keyed) = &mut line.body
            && !keyed.term.name.is_empty()
            && !keyed.keyword.ends_with(char::is_whitespace)
        {
            keyed.keyword.push(' ');
        }
    }
}

/// From the box's own words, or else from those of its neighbours.
fn suggestion(plan: &Plan, index: usize) -> String {
    let copy = |index: usize| {
        let item = plan.item(index)?;
        Some(match item.inside() {
            Some(_) => Item::new(
                santoor_patch::ItemKind::Subpatch(Box::default()),
                item.words.clone(),
                item.span,
            ),
            None => Item::new(item.kind.clone(), item.words.clone(), item.span),
        })
    };
    let (mut items, mut wires) = (Vec::from_iter(copy(index)), Vec::new());
    let written = plan.view.canvas.wires.iter().filter(|it| it.from == index || it.to == index);
    let own = written.filter_map(|wire| plan.view.resolve(wire)).flatten();
    for [from, outlet, to, inlet] in own.chain(plan.new_wires.iter().copied()) {
        let (other, ends) = match (from == index, to == index) {
            (true, false) => (to, [0, outlet, items.len(), inlet]),
            (false, true) => (from, [items.len(), outlet, 0, inlet]),
            _ => continue,
        };
        if let Some(other) = copy(other) {
            items.push(other);
            wires.push(ends);
        }
    }
    if items.is_empty() { "object".into() } else { suggest_name(&items, &wires, 0) }
}
