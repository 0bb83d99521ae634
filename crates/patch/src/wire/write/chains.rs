//! Strings boxes and wires into chains, without changing an order that can be heard.
//!
//! Boxes are written in the order they were made. A wire is written as soon as both of its boxes
//! are, but never before an older wire of its outlet.

use crate::stereo::{self, End};
use crate::{Arrow, Item, ItemKind, Port, Span, Wire};
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

pub enum Line {
    /// A comment, subpatch, array or scalar.
    Item(usize),
    Chain(Chain),
}

pub struct Chain {
    pub source: Term,
    pub steps: Vec<Step>,
}

/// An arrow, and what it points to.
pub struct Step {
    pub arrow: Arrow,
    pub targets: Vec<Term>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub item: usize,
    /// Whether the box is written here, or only its name.
    pub is_new: bool,
    pub port: usize,
}

/// `branches` tells which items have more than one outlet wired.
pub fn plan(items: &[Item], wires: &[[usize; 4]], branches: &[bool]) -> Vec<Line> {
    let mut ports = vec![Ports::default(); items.len()];
    for &[from, outlet, to, inlet] in wires {
        ports[from].unwritten.entry(outlet).or_default().push_back((to, inlet));
        ports[from].wires_out += 1;
        ports[to].feeders.push([from, outlet, inlet]);
        ports[to].last_main_feeder = ports[to].last_main_feeder.max((inlet == 0).then_some(from));
    }
    let mut planner = Planner { items, branches, ports, next: 0, unblocked: VecDeque::new() };
    let mut lines = Vec::new();
    while planner.next < items.len() {
        lines.push(planner.next_item());
        while let Some((item, port)) = planner.unblocked.pop_front() {
            if item < planner.next {
                let chain = planner.chain(Term { item, is_new: false, port }, false);
                lines.extend((!chain.steps.is_empty()).then_some(Line::Chain(chain)));
            }
        }
    }
    lines
}

#[derive(Clone, Default)]
struct Ports {
    /// The item and inlet that each wire leads to, by outlet, oldest first.
    unwritten: BTreeMap<usize, VecDeque<(usize, usize)>>,
    wires_out: usize,
    /// The item, outlet and inlet of each wire that comes in.
    feeders: Vec<[usize; 3]>,
    /// The newest item that is wired to inlet 0.
    last_main_feeder: Option<usize>,
}

struct Planner<'a> {
    items: &'a [Item],
    branches: &'a [bool],
    ports: Vec<Ports>,
    /// The first item that is not written yet.
    next: usize,
    /// The items and outlets whose oldest wire may now be written.
    unblocked: VecDeque<(usize, usize)>,
}

impl Planner<'_> {
    fn is_box(&self, index: usize) -> bool {
        let item = &self.items[index];
        item.is_atom_box() || matches!(item.kind, ItemKind::Object | ItemKind::Message)
    }

    fn oldest(&self, from: usize, outlet: usize) -> Option<(usize, usize)> {
        self.ports[from].unwritten.get(&outlet)?.front().copied()
    }

    fn define_next(&mut self) {
        let ports = &self.ports[self.next];
        self.unblocked.extend(ports.feeders.iter().map(|&[from, outlet, _]| (from, outlet)));
        self.unblocked.extend(ports.unwritten.keys().map(|&outlet| (self.next, outlet)));
        self.next += 1;
    }

    fn next_item(&mut self) -> Line {
        let (item, ports) = (self.next, &self.ports[self.next]);
        if !self.is_box(item) {
            self.define_next();
            return Line::Item(item);
        }
        let leads_in = |&&[from, outlet, inlet]: &&[usize; 3]| {
            from < item
                && self.oldest(from, outlet) == Some((item, inlet))
                && (inlet == 0 || ports.wires_out == 0)
        };
        let feeders = ports.feeders.iter().filter(leads_in);
        let source = match feeders.min_by_key(|&&[from, _, inlet]| (inlet, Reverse(from))) {
            Some(&[from, outlet, _]) => Term { item: from, is_new: false, port: outlet },
            None => {
                let port = ports.unwritten.keys().next().copied().unwrap_or(0);
                self.define_next();
                Term { item, is_new: true, port }
            }
        };
        Line::Chain(self.chain(source, true))
    }

    fn chain(&mut self, source: Term, may_define: bool) -> Chain {
        let (mut steps, mut last) = (Vec::<Step>::new(), source);
        loop {
            // The outlets of a box that branches read best on lines of their own.
            let starts_lines = (self.branches[last.item]
                || (!steps.is_empty() && self.items[last.item].names_outlets_by_arguments()))
                && (last.is_new || !steps.is_empty());
            let step = match self.paired_step(last, may_define) {
                None if !starts_lines => self.step(last, may_define),
                paired => paired,
            };
            let Some(step) = step else { break };
            let goes_on =
                matches!(step.targets[..], [Term { item, port: 0, .. }] if item < self.next);
            last = step.targets[0];
            steps.push(step);
            if !goes_on {
                break;
            }
        }
        Chain { source, steps }
    }

    fn may_reach(&self, to: usize, may_define: bool) -> bool {
        to < self.next || (may_define && to == self.next && self.is_box(to))
    }

    /// Takes the oldest wire of an outlet as written.
    fn take(&mut self, from: usize, outlet: usize) -> Option<Term> {
        let (item, port) = self.ports[from].unwritten.get_mut(&outlet)?.pop_front()?;
        self.unblocked.push_back((from, outlet));
        let is_new = item == self.next && self.is_box(item);
        if is_new {
            self.define_next();
        }
        Some(Term { item, is_new, port })
    }

    fn step(&mut self, Term { item: from, port, .. }: Term, may_define: bool) -> Option<Step> {
        let (to, inlet) = self.oldest(from, port)?;
        // Naming a box early spares a name here, if that box needs one anyway.
        let spares_a_name = may_define
            && self.ports[from].wires_out == 1
            && (inlet > 0 || !self.is_box(to) || self.ports[to].last_main_feeder != Some(from));
        if !self.may_reach(to, may_define) && !spares_a_name {
            return None;
        }
        let first = self.take(from, port)?;
        let may_go_on = first.is_new && first.port == 0 && self.ports[to].wires_out > 0;
        let mut targets = vec![first];
        while let Some((other, _)) = self.oldest(from, port)
            && (other == to || !may_go_on)
            && self.may_reach(other, may_define && self.ports[other].wires_out == 0)
        {
            targets.extend(self.take(from, port));
        }
        Some(Step { arrow: Arrow::Single, targets })
    }

    /// `=>` or `->>`, where it stands for just the wires that are next in turn.
    fn paired_step(
        &mut self,
        Term { item: from, port, .. }: Term,
        may_define: bool,
    ) -> Option<Step> {
        let (to, _) = self
            .oldest(from, 0)
            .filter(|&(to, inlet)| (port, inlet) == (0, 0) && self.may_reach(to, may_define))?;
        let (source, target) = (&self.items[from], &self.items[to]);
        // The outlets of a [route] read better by their names.
        if source.names_outlets_by_arguments() {
            return None;
        }
        let is_lone = self.ports[from].unwritten[&0].get(1) == Some(&(to, 1))
            && (target.class() == Some("dac~") || target.inside().is_some());
        if !is_lone && self.oldest(from, 1) != Some((to, 1)) {
            return None;
        }
        let (outlet, inlet, span) = (Port::Unstated, Port::Unstated, Span::default());
        let (outlets, inlets) = (source.fixed_signature()?, target.fixed_signature()?);
        let mut wire = Wire { from, outlet, to, inlet, arrow: Arrow::Signals, span };
        let end = |item: &Item, signature| End { signature, is_built_in: item.inside().is_none() };
        if wire.resolve(outlets, inlets).is_err()
            || stereo::mistake(&wire, &end(source, outlets), &end(target, inlets)).is_some()
        {
            wire.arrow = Arrow::All;
        }
        let (arrow, pairs) = (wire.arrow, wire.resolve(outlets, inlets).ok()?);
        let is_next =
            |&(outlet, inlet): &(usize, usize)| self.oldest(from, outlet) == Some((to, inlet));
        let fits = match pairs[..] {
            [(0, 0), (0, 1)] => is_lone,
            [(0, 0), _, ..] => pairs.iter().all(is_next),
            _ => false,
        };
        if !fits {
            return None;
        }
        let ends = Vec::from_iter(pairs.iter().filter_map(|&(outlet, _)| self.take(from, outlet)));
        Some(Step { arrow, targets: ends[..1].into() })
    }
}
