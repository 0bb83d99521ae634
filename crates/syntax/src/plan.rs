//! What an edit does to the boxes and wires of one canvas, whatever the format.
//!
//! Items go by their old indices throughout, and added ones count on from there.

use crate::file::File;
use crate::spelling::label;
use crate::view::{Ends, Ports, View, evident_ports, resolve};
use santoor_patch::stereo::{self, End};
use santoor_patch::{Arrow, Item, PortSignature, Side, Span, Wire};
use std::borrow::Cow;

/// Attributes with their `@`, each with its value as the file spells it.
pub type Settings = Vec<(String, String)>;

pub struct Plan<'a> {
    pub view: &'a View<'a>,
    /// `None` for one that is removed, and owned for one that is changed or added.
    pub items: Vec<Option<Cow<'a, Item>>>,
    /// As they are after the edit.
    pub ports: Ports<'a>,
    /// For each wire of the text, those that take its place, unless it stays as written.
    pub replaced_wires: Vec<Option<Vec<Ends>>>,
    /// In the format of the file. Its boxes are the youngest.
    pub added: Option<File>,
    /// Each is the youngest of its outlet.
    pub new_wires: Vec<Ends>,
    /// All the settings of the changed control, where `.wire` is to give them as attributes.
    pub control: Option<Settings>,
    /// A box of a `.wire` file, and the number that it gets among the ports.
    pub port_number: Option<(usize, usize)>,
    pub selected: Vec<usize>,
    pub notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self {
            view,
            items: view.canvas.items.iter().map(|item| Some(Cow::Borrowed(item))).collect(),
            ports: view.ports.iter().map(|it| it.as_deref().map(Cow::Borrowed)).collect(),
            replaced_wires: vec![None; view.canvas.wires.len()],
            added: None,
            new_wires: Vec::new(),
            control: None,
            port_number: None,
            selected: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn old_count(&self) -> usize {
        self.view.canvas.items.len()
    }

    pub fn item(&self, index: usize) -> Option<&Item> {
        self.items.get(index)?.as_deref()
    }

    /// The old and the new form of an item that is changed.
    pub fn change(&self, index: usize) -> Option<(&Item, &Item)> {
        let Some(Cow::Owned(new)) = self.items.get(index)? else { return None };
        Some((self.view.canvas.items.get(index)?, new))
    }

    pub fn signature(&self, index: usize) -> Option<&PortSignature> {
        self.ports.get(index)?.as_deref()
    }

    pub fn label(&self, index: usize) -> String {
        let item = self.item(index).or(self.view.canvas.items.get(index));
        item.map_or_else(|| format!("box {index}"), label)
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if self.notes.last() != Some(&note) {
            self.notes.push(note);
        }
    }

    pub fn replace(&mut self, index: usize, item: Item) {
        if item != self.view.canvas.items[index] {
            self.items[index] = Some(Cow::Owned(item));
        }
        self.selected.push(index);
    }

    /// Removes the items that are marked, and their wires.
    pub fn remove(&mut self, is_removed: &[bool]) {
        self.items.iter_mut().zip(is_removed).filter(|it| *it.1).for_each(|(item, _)| *item = None);
        for (wire, replaced) in self.view.canvas.wires.iter().zip(&mut self.replaced_wires) {
            if [wire.from, wire.to].iter().any(|&end| is_removed.get(end) == Some(&true)) {
                *replaced = Some(Vec::new());
            }
        }
    }

    pub fn add(&mut self, file: File) {
        for item in &file.document.root.items {
            self.selected.push(self.items.len());
            self.items.push(Some(Cow::Owned(item.clone())));
            self.ports.push(evident_ports(item).map(Cow::Owned));
        }
        self.added = Some(file);
        for (index, wire) in self.view.canvas.wires.iter().enumerate() {
            if !self.view.has_both_boxes(wire) && wire.from.max(wire.to) < self.items.len() {
                self.replaced_wires[index] = Some(Vec::new());
                self.note("a wire to a box that the file lacks is removed, since it would reach a new one");
            }
        }
    }

    /// Puts what `new_ends` gives in the place of each wire of the chosen boxes. A written wire stays if it comes to the same.
    pub fn rewire(
        &mut self,
        is_chosen: impl Fn(usize) -> bool,
        mut new_ends: impl FnMut(&mut Self, Ends) -> Option<Ends>,
    ) {
        let view = self.view;
        for (index, wire) in view.canvas.wires.iter().enumerate() {
            let is_concerned = is_chosen(wire.from) || is_chosen(wire.to);
            let Some(old) = is_concerned.then(|| view.resolve(wire)).flatten() else { continue };
            let new = Vec::from_iter(old.into_iter().filter_map(|ends| new_ends(self, ends)));
            self.replaced_wires[index] =
                (resolve(wire, &self.ports).as_ref() != Some(&new)).then_some(new);
        }
    }

    /// Why there can be no such wire, as far as the ports are known.
    pub fn obstacle(&self, [from, outlet, to, inlet]: Ends) -> Option<String> {
        let ends = [(from, Side::Outlet, outlet), (to, Side::Inlet, inlet)];
        let mut is_signal = [None; 2];
        for ((item, side, number), is_signal) in ends.into_iter().zip(&mut is_signal) {
            let Some(ports) = self.signature(item).map(|it| it.side(side)) else { continue };
            *is_signal = ports.get(number).map(|port| port.is_signal);
            if ports.is_empty() {
                return Some(format!("{} has no {side}s", self.label(item)));
            } else if is_signal.is_none() {
                return Some(format!("{} has no {side} {number}", self.label(item)));
            }
        }
        (is_signal == [Some(true), Some(false)]).then(|| {
            let (source, target) = (self.label(from), self.label(to));
            format!("outlet {outlet} of {source} gives a signal, and inlet {inlet} of {target} takes only messages")
        })
    }

    pub fn note_removal(&mut self, [from, _, to, _]: Ends, reason: &str) {
        self.note(format!(
            "the wire from {} to {} is removed: {reason}",
            self.label(from),
            self.label(to)
        ));
    }

    /// The wire itself if it can stay. Otherwise a note says why not.
    pub fn if_possible(&mut self, ends: Ends) -> Option<Ends> {
        let Some(obstacle) = self.obstacle(ends) else { return Some(ends) };
        self.note_removal(ends, &obstacle);
        None
    }

    /// `=>` or `->>`, if one of them stands for just these wires and would not mislead a reader.
    pub fn arrow_for(&self, wires: &[Ends]) -> Option<Arrow> {
        let &[[from, _, to, _], _, ..] = wires else { return None };
        let end = |index| {
            Some(End {
                signature: self.signature(index)?,
                is_built_in: self.item(index)?.inside().is_none(),
            })
        };
        let (source, target) = (end(from)?, end(to)?);
        let has_named_outlets = self.item(from)?.names_outlets_by_arguments();
        [Arrow::Signals, Arrow::All].into_iter().find(|&arrow| {
            let (outlet, inlet) = (santoor_patch::Port::Unstated, santoor_patch::Port::Unstated);
            let wire = Wire { from, outlet, to, inlet, arrow, span: Span::default() };
            let misleads = match arrow {
                Arrow::Signals => stereo::mistake(&wire, &source, &target).is_some(),
                _ => has_named_outlets,
            };
            !misleads && resolve(&wire, &self.ports).as_deref() == Some(wires)
        })
    }

    /// For each item, its index after the edit. That of a removed one means nothing.
    pub fn new_indices(&self) -> Vec<usize> {
        let mut count = 0;
        let next = |item: &Option<_>| {
            count += usize::from(item.is_some());
            count.saturating_sub(1)
        };
        self.items.iter().map(next).collect()
    }

    /// The items that are ports after the edit, in the order that they have in a `.wire` file.
    pub fn port_order(&self, side: Side) -> Vec<usize> {
        let is_port = |index: &usize| self.item(*index).and_then(Item::port_side) == Some(side);
        let added = self.added.iter().flat_map(|file| file.document.root.ports(side));
        let mut order = self.view.canvas.ports(side);
        order.extend(added.map(|index| index + self.old_count()));
        order.retain(is_port);
        if let Some((index, number)) = self.port_number.filter(|(index, _)| is_port(index)) {
            order.retain(|&other| other != index);
            order.insert(number.min(order.len()), index);
        }
        order
    }
}
