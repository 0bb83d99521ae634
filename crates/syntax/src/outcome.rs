//! Carries a plan out, and checks that the new text says what the plan means.

use crate::edit::Edited;
use crate::file::{self, File, Syntax};
use crate::plan::Plan;
use crate::view::{Ports, resolve, subpatch_ports};
use santoor_patch::atom::Word;
use santoor_patch::wire::{Control, is_name};
use santoor_patch::{Canvas, Format, Item, ItemKind, Side, Wire};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::discriminant;

const REFUSED: &str = "the file is left as it is, since this edit cannot be written into its text";

/// A wire by its source and outlet, then its target and inlet. Ports that are not known are `None`.
type Link = ((usize, Option<usize>), (usize, Option<usize>));

/// What a canvas should hold after a plan.
struct Intended<'a> {
    path: &'a [usize],
    items: Vec<&'a Item>,
    ports: Ports<'a>,
    links: Vec<Link>,
    /// The indices of its inlets, and those of its outlets.
    port_order: [Vec<usize>; 2],
}

const SIDES: [Side; 2] = [Side::Inlet, Side::Outlet];

impl Plan<'_> {
    pub fn carry_out(mut self) -> Result<Edited, String> {
        let (view, indices) = (self.view, self.new_indices());
        let mut syntax = view.file.syntax.clone();
        syntax.follow(&self)?;
        let parent = view.path.split_last().map(|(_, path)| view.other(path)).transpose()?;
        let mut outer = parent.as_ref().map(Plan::new);
        if let Some((outer, &subpatch)) = outer.as_mut().zip(view.path.last()) {
            self.rewire_outside(outer, subpatch);
            if outer.replaced_wires.iter().any(Option::is_some) {
                syntax.follow(outer)?;
            }
        }
        let text = syntax.to_string();
        let found =
            file::read(view.format(), &text).map_err(|error| format!("{REFUSED}: {error}"))?;
        let intended = Vec::from_iter([&self].into_iter().chain(&outer).map(Plan::intended));
        if !is_as_intended(&view.file.document.root, &found.root, &mut Vec::new(), &intended) {
            return Err(format!("{REFUSED} without changing something else"));
        }
        self.notes.extend(outer.into_iter().flat_map(|outer| outer.notes));
        Ok(Edited {
            text,
            items: self.selected.iter().map(|&it| indices[it]).collect(),
            notes: self.notes,
        })
    }

    /// For a step on the way to an edit.
    pub fn into_file(self) -> Result<File, String> {
        File::parse(self.view.format(), &self.carry_out()?.text)
    }

    /// The items that are ports after the edit, in the order that the format gives them.
    fn ports_in_order(&self, side: Side) -> Vec<usize> {
        if self.view.format() == Format::Wire {
            return self.port_order(side);
        }
        let ports =
            (0..self.items.len()).rev().filter_map(|index| Some((index, self.item(index)?)));
        let mut ports = Vec::from_iter(ports.filter(|(_, item)| item.port_side() == Some(side)));
        ports.sort_by_key(|(_, item)| item.position.x);
        ports.into_iter().map(|(index, _)| index).collect()
    }

    /// Makes the wires to a subpatch follow its `[inlet]` and `[outlet]` boxes.
    fn rewire_outside(&self, outer: &mut Plan, subpatch: usize) {
        let (old, new) = (
            SIDES.map(|side| self.view.canvas.ports(side)),
            SIDES.map(|side| self.ports_in_order(side)),
        );
        let mut items = Vec::new();
        for (x, port) in new.iter().flat_map(|ports| (0..).zip(ports)) {
            let position = santoor_patch::Position { x, y: 0 };
            items.extend(self.item(*port).map(|item| Item { position, ..item.clone() }));
        }
        let signature = subpatch_ports(
            &outer.view.canvas.items[subpatch],
            &Canvas { items, ..Canvas::default() },
        );
        if old == new && outer.signature(subpatch) == Some(&signature) {
            return;
        }
        outer.ports[subpatch] = Some(Cow::Owned(signature));
        outer.rewire(
            |item| item == subpatch,
            |outer, mut ends| {
                for (side, at) in
                    [(0, 2), (1, 0)].into_iter().filter(move |&(_, at)| ends[at] == subpatch)
                {
                    // A wire that had no port before has lost nothing.
                    let Some(port) = old[side].get(ends[at + 1]) else { continue };
                    let Some(number) = new[side].iter().position(|other| other == port) else {
                        outer.note_removal(ends, &format!("its {} is gone", SIDES[side]));
                        return None;
                    };
                    ends[at + 1] = number;
                }
                outer.if_possible(ends)
            },
        );
        let view = outer.view;
        for wire in view.canvas.wires.iter().filter(|it| view.has_both_boxes(it)) {
            if (wire.from == subpatch || wire.to == subpatch) && view.resolve(wire).is_none() {
                let (from, to) = (outer.label(wire.from), outer.label(wire.to));
                outer.note(format!("the wire from {from} to {to} stays as written, since its ports are not known; check it"));
            }
        }
    }

    fn intended(&self) -> Intended<'_> {
        let (indices, mut all) = (self.new_indices(), Vec::new());
        let numbered = |ends: &[usize; 4]| ((ends[0], Some(ends[1])), (ends[2], Some(ends[3])));
        for (wire, replaced) in self.view.canvas.wires.iter().zip(&self.replaced_wires) {
            match replaced {
                Some(wires) => all.extend(wires.iter().map(numbered)),
                None if self.view.has_both_boxes(wire) => all.extend(links(wire, &self.ports)),
                None => {}
            }
        }
        for root in self.added.iter().map(|file| &file.document.root) {
            for wire in root.wires.iter().filter(|wire| wire.from.max(wire.to) < root.items.len()) {
                let (from, to) = (wire.from + self.old_count(), wire.to + self.old_count());
                all.extend(links(&Wire { from, to, ..wire.clone() }, &self.ports));
            }
        }
        all.extend(self.new_wires.iter().map(numbered));
        all.iter_mut().for_each(|(from, to)| (from.0, to.0) = (indices[from.0], indices[to.0]));
        all.sort_by_key(|link| link.0);
        let kept = || (0..self.items.len()).filter(|&index| self.items[index].is_some());
        Intended {
            path: self.view.path,
            items: kept().filter_map(|index| self.item(index)).collect(),
            ports: kept().map(|index| self.signature(index).map(Cow::Borrowed)).collect(),
            links: all,
            port_order: SIDES
                .map(|side| self.ports_in_order(side).into_iter().map(|it| indices[it]).collect()),
        }
    }
}

fn links(wire: &Wire, ports: &Ports) -> Vec<Link> {
    match resolve(wire, ports) {
        Some(all) => {
            all.iter().map(|ends| ((ends[0], Some(ends[1])), (ends[2], Some(ends[3])))).collect()
        }
        None => vec![((wire.from, None), (wire.to, None))],
    }
}

/// Only the order among the wires of one outlet can be heard.
fn all_links(canvas: &Canvas, ports: &Ports) -> Vec<Link> {
    let whole = canvas.wires.iter().filter(|wire| wire.from.max(wire.to) < canvas.items.len());
    let mut all = Vec::from_iter(whole.flat_map(|wire| links(wire, ports)));
    all.sort_by_key(|link| link.0);
    all
}

/// `old` stands for each canvas that no plan is about.
fn is_as_intended(old: &Canvas, found: &Canvas, path: &mut Vec<usize>, plans: &[Intended]) -> bool {
    let unchanged;
    let intended = match plans.iter().find(|plan| plan.path == path) {
        Some(plan) => plan,
        None => {
            let (links, port_order) =
                (all_links(old, &Vec::new()), SIDES.map(|side| old.ports(side)));
            unchanged = Intended {
                path: &[],
                items: old.items.iter().collect(),
                ports: Vec::new(),
                links,
                port_order,
            };
            &unchanged
        }
    };
    (&old.graph, &old.axes) == (&found.graph, &found.axes)
        && intended.items.len() == found.items.len()
        && intended.links == all_links(found, &intended.ports)
        && intended.port_order == SIDES.map(|side| found.ports(side))
        && intended.items.iter().zip(&found.items).enumerate().all(|(index, (wanted, found))| {
            path.push(index);
            let insides = wanted.inside().zip(found.inside());
            let is_same = is_same_box(wanted, found)
                && insides.is_none_or(|(wanted, found)| is_as_intended(wanted, found, path, plans));
            path.pop();
            is_same
        })
}

fn is_same_box(wanted: &Item, found: &Item) -> bool {
    let place = |item: &Item| item.is_placed.then_some(item.position);
    let settings =
        |item: &Item| Control::of(item).map(|it| (it.values, item.class().map(String::from)));
    // A box may have been given a name, so that a wire can mention it.
    wanted.name.as_ref().is_none_or(|name| !is_name(name) || found.name.as_ref() == Some(name))
        && discriminant(&wanted.kind) == discriminant(&found.kind)
        && (place(wanted), wanted.width, &wanted.fields)
            == (place(found), found.width, &found.fields)
        && (wanted.words == found.words
            || settings(wanted).is_some_and(|it| Some(it) == settings(found)))
        && (wanted.saved == found.saved
            || wanted.kind == ItemKind::Array && contents(wanted) == contents(found))
}

/// The values of an array that are not 0, however they are cut into records, and its other records.
fn contents(array: &Item) -> (BTreeMap<usize, &Word>, Vec<&Vec<Word>>) {
    let (mut values, mut others) = (BTreeMap::new(), Vec::new());
    for record in &array.saved {
        match &record[..] {
            [Word::Number(first), rest @ ..] => values.extend((*first as u32 as usize..).zip(rest)),
            _ => others.push(record),
        }
    }
    values.retain(|_, value| value.number() != Some(0.0));
    (values, others)
}

impl Syntax {
    fn follow(&mut self, plan: &Plan) -> Result<(), String> {
        match self {
            Self::Pd(records) => records.follow(plan),
            Self::Wire(lines) => lines.follow(plan),
        }
    }
}
