//! Moves boxes into a new subpatch, with a port for the wires that cross its edge.

use super::typing::name_subpatch;
use crate::file::{File, window, window_title};
use crate::plan::Plan;
use crate::spelling::symbol;
use crate::view::{Ends, View, has_tilde, holds};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::layout::Font;
use santoor_patch::wire::{Control, words};
use santoor_patch::{Canvas, Format, Item, ItemKind, Position, Span};

/// In pixels, for a `.pd` file.
const MARGIN: i32 = 20;
const PORT_ROW: i32 = 50;
const PORT_SPACING: i32 = 70;

/// Wires from one outlet that go through one port, oldest first.
struct Crossing {
    wires: Vec<Ends>,
    is_signal: bool,
    /// Whether no later wire of that outlet stays on the side of its source.
    is_last: bool,
    /// The number of the port.
    port: usize,
    /// Whether an earlier crossing has the same targets, and so has made the port.
    is_shared: bool,
}

pub fn wrap(
    plan: &mut Plan,
    items: &[usize],
    name: &str,
    places: &[Position],
) -> Result<(), String> {
    let view = plan.view;
    let mut is_inside = view.selection(items)?;
    for (item, is_inside) in view.canvas.items.iter().zip(&mut is_inside) {
        if let Some(side) = item.port_side().filter(|_| *is_inside) {
            *is_inside = false;
            plan.note(format!(
                "{} stays outside, since it is an {side} of this canvas",
                item.label()
            ));
        }
    }
    if !is_inside.contains(&true) {
        return Err("select the boxes to wrap; inlets and outlets stay where they are".into());
    }
    let [mut inlets, mut outlets] = crossings(view, &is_inside)?;
    refuse_signal_loop(view, &is_inside, &outlets)?;
    let place =
        |index: usize| places.get(index).copied().unwrap_or(view.canvas.items[index].position);
    inlets.sort_by_key(|it| (place(it.wires[0][2]).x, it.wires[0][2], it.wires[0][3]));
    outlets.sort_by_key(|it| (place(it.wires[0][0]).x, it.wires[0][0], it.wires[0][1]));

    number_ports(&mut inlets);
    number_ports(&mut outlets);

    let subpatch = Subpatch::new(view, &is_inside, [&inlets, &outlets]).write(name)?;
    plan.remove(&is_inside);
    plan.add(subpatch);
    let (new, mut ends) = (plan.old_count(), FxHashMap::default());
    for crossing in &inlets {
        let [from, outlet, ..] = crossing.wires[0];
        ends.insert(crossing.wires[0], [from, outlet, new, crossing.port]);
    }
    for crossing in outlets.iter().filter(|it| !it.is_shared) {
        ends.extend(
            crossing.wires.iter().map(|&wire| (wire, [new, crossing.port, wire[2], wire[3]])),
        );
    }
    plan.rewire(|item| is_inside.get(item) == Some(&true), |_, wire| ends.remove(&wire));
    note_changes_of_order(plan, &is_inside);
    Ok(())
}

/// Those that go in, and those that come out. Messages keep their order, so an outlet whose wires go to both sides by turns
/// gets a port for each turn.
fn crossings(view: &View, is_inside: &[bool]) -> Result<[Vec<Crossing>; 2], String> {
    for wire in view.canvas.wires.iter().filter(|wire| view.has_both_boxes(wire)) {
        if is_inside[wire.from] != is_inside[wire.to] && view.resolve(wire).is_none() {
            let [from, to] = [wire.from, wire.to].map(|index| view.canvas.items[index].label());
            return Err(format!(
                "the ports of the wire from {from} to {to} are not known; mend it first, or wrap both boxes"
            ));
        }
    }
    let mut seen = FxHashSet::default();
    let mut wires = Vec::from_iter(view.wires().filter(|wire| seen.insert(*wire)));
    wires.sort_by_key(|wire| (wire[0], wire[1]));
    let crosses = |wire: &Ends| is_inside[wire[0]] != is_inside[wire[2]];
    let mut sides = [Vec::new(), Vec::new()];
    for fan in wires.chunk_by(|a, b| a[..2] == b[..2]) {
        let (side, is_signal) =
            (&mut sides[usize::from(is_inside[fan[0][0]])], carries_signal(view, fan[0]));
        let mut turns = fan.chunk_by(|a, b| is_signal || crosses(a) == crosses(b)).peekable();
        while let Some(turn) = turns.next() {
            let wires = Vec::from_iter(turn.iter().copied().filter(crosses));
            let is_last = turns.peek().is_none()
                && turn.last() == wires.first().filter(|_| is_signal).or(wires.last());
            side.extend((!wires.is_empty()).then_some(Crossing {
                wires,
                is_signal,
                is_last,
                port: 0,
                is_shared: false,
            }));
        }
    }
    Ok(sides)
}

fn number_ports(crossings: &mut [Crossing]) {
    let mut ports = FxHashMap::default();
    for crossing in crossings {
        let (next, targets) =
            (ports.len(), Vec::from_iter(crossing.wires.iter().map(|it| (it[2], it[3]))));
        crossing.port = *ports.entry((crossing.is_signal, targets)).or_insert(next);
        crossing.is_shared = crossing.port < next;
    }
}

/// For a box that could not be made, its name and the inlet must tell.
fn carries_signal(view: &View, [from, outlet, to, inlet]: Ends) -> bool {
    match &view.ports[from] {
        Some(ports) => ports.outlets.get(outlet).is_some_and(|port| port.is_signal),
        None => {
            let takes_signal = |ports: &santoor_patch::PortSignature| {
                ports.inlets.get(inlet).is_some_and(|it| it.is_signal)
            };
            has_tilde(&view.canvas.items[from])
                && view.ports[to].as_deref().map_or(has_tilde(&view.canvas.items[to]), takes_signal)
        }
    }
}

/// A subpatch is computed as a whole, so a signal cannot leave it and come back.
fn refuse_signal_loop(view: &View, is_inside: &[bool], outlets: &[Crossing]) -> Result<(), String> {
    let mut targets = vec![Vec::new(); is_inside.len()];
    view.wires()
        .filter(|&wire| carries_signal(view, wire))
        .for_each(|wire| targets[wire[0]].push(wire[2]));
    let mut waiting = Vec::from_iter(
        outlets.iter().filter(|it| it.is_signal).flat_map(|it| &it.wires).map(|wire| wire[2]),
    );
    while let Some(item) = waiting.pop() {
        let next = std::mem::take(&mut targets[item]);
        if next.iter().any(|&target| is_inside[target]) {
            let label = view.canvas.items[item].label();
            return Err(format!(
                "a signal would leave the subpatch and come back through {label}, which makes a loop; select that too"
            ));
        }
        waiting.extend(next);
    }
    Ok(())
}

/// Writes the new subpatch, from the text that its boxes have.
struct Subpatch<'a> {
    view: &'a View<'a>,
    is_inside: &'a [bool],
    inlets: &'a [Crossing],
    outlets: &'a [Crossing],
    /// The top left corner of the wrapped boxes, and their extent from there.
    corner: Position,
    size: Position,
}

impl<'a> Subpatch<'a> {
    fn new(
        view: &'a View<'a>,
        is_inside: &'a [bool],
        [inlets, outlets]: [&'a [Crossing]; 2],
    ) -> Self {
        let font = Font::of(&view.file.document);
        let placed = || {
            view.canvas
                .items
                .iter()
                .zip(is_inside)
                .filter(|(item, it)| **it && item.has_place())
                .map(|it| it.0)
        };
        let corner = placed()
            .map(|it| it.position)
            .reduce(|a, b| Position { x: a.x.min(b.x), y: a.y.min(b.y) });
        let (corner, bounds) = (
            corner.unwrap_or_default(),
            placed().map(|it| it.extent(font).at(it)).reduce(|a, b| a.union(b)),
        );
        let reach = |end: i64, start: i32| (end - i64::from(start)).clamp(0, 1 << 24) as i32;
        let size = bounds
            .map(|it| Position { x: reach(it.right(), corner.x), y: reach(it.bottom(), corner.y) });
        Self { view, is_inside, inlets, outlets, corner, size: size.unwrap_or_default() }
    }

    fn is_pd(&self) -> bool {
        self.view.format() == Format::Pd
    }

    /// Where a wrapped box of a `.pd` file goes.
    fn moved(&self, index: usize) -> Position {
        let Position { x, y } = self.view.canvas.items[index].position;
        let along = |value: i32, start: i32| value.saturating_sub(start).clamp(0, 1 << 24) + MARGIN;
        Position { x: along(x, self.corner.x), y: along(y, self.corner.y) + PORT_ROW }
    }

    /// A row of ports, each near the box at the wires' end `end`.
    fn ports(&self, crossings: &[Crossing], class: &str, end: usize, y: i32) -> Vec<Item> {
        let mut least = MARGIN;
        let port = |crossing: &Crossing| {
            let x = self.moved(crossing.wires[0][end]).x.max(least);
            least = x.saturating_add(PORT_SPACING);
            let words = vec![symbol(&[class, if crossing.is_signal { "~" } else { "" }].concat())];
            Item {
                position: Position { x, y },
                is_placed: self.is_pd(),
                ..Item::new(ItemKind::Object, words, Span::default())
            }
        };
        crossings.iter().filter(|it| !it.is_shared).map(port).collect()
    }

    /// The wrapped boxes, and the outlets after them.
    fn body(&self) -> Result<File, String> {
        let excerpt = self.view.file.excerpt(self.view.path)?;
        let view = self.view.in_excerpt(&excerpt)?;
        let mut plan = Plan::new(&view);
        for (index, item) in view.canvas.items.iter().enumerate() {
            if self.is_pd() && self.is_inside[index] && item.has_place() {
                plan.replace(index, Item { position: self.moved(index), ..item.clone() });
            }
        }
        plan.remove(&Vec::from_iter(self.is_inside.iter().map(|it| !it)));
        for (wire, replaced) in view.canvas.wires.iter().zip(&mut plan.replaced_wires) {
            if !view.has_both_boxes(wire) {
                *replaced = Some(Vec::new());
            }
        }
        if !self.outlets.is_empty() {
            let outlets =
                self.ports(self.outlets, "outlet", 0, self.size.y + 2 * MARGIN + PORT_ROW);
            plan.add(File::of_items(view.format(), outlets)?);
        }
        let mut ends = FxHashMap::default();
        for crossing in self.outlets {
            let port = plan.old_count() + crossing.port;
            let wire = [crossing.wires[0][0], crossing.wires[0][1], port, 0];
            if crossing.is_last {
                plan.new_wires.push(wire)
            } else {
                _ = ends.insert(crossing.wires[0], wire)
            }
        }
        let stays = |wire: &Ends| self.is_inside[wire[0]] && self.is_inside[wire[2]];
        plan.rewire(
            |item| self.is_inside.get(item) == Some(&false),
            |_, wire| ends.remove(&wire).or(Some(wire).filter(stays)),
        );
        plan.into_file()
    }

    fn write(&self, name: &str) -> Result<File, String> {
        let title = if name.trim().is_empty() { words("subpatch") } else { words(name) };
        let mut item =
            Item::new(ItemKind::Object, [vec![symbol("pd")], title].concat(), Span::default());
        let size = [
            (self.size.x + 4 * MARGIN).clamp(450, 1200),
            (self.size.y + 4 * PORT_ROW).clamp(300, 800),
        ];
        let (window, items) =
            (window(size, window_title(&item)), self.ports(self.inlets, "inlet", 2, MARGIN));
        item.kind = ItemKind::Subpatch(Canvas { window, items, ..Canvas::default() }.into());
        name_subpatch(self.view, &mut item);
        let wrapped = || (0..self.is_inside.len()).filter(|&index| self.is_inside[index]);
        if wrapped().all(|index| self.view.canvas.items[index].is_placed) {
            (item.position, item.is_placed) = (self.corner, true);
        }

        let shell = File::of_items(self.view.format(), vec![item])?;
        let view = View::plain(&shell, &[0])?;
        let mut plan = Plan::new(&view);
        plan.add(self.body()?);
        let indices = FxHashMap::from_iter(wrapped().zip(plan.old_count()..));
        for (old, &new) in &indices {
            plan.ports[new].clone_from(&self.view.ports[*old]);
        }
        for crossing in self.inlets.iter().filter(|it| !it.is_shared) {
            plan.new_wires.extend(
                crossing.wires.iter().map(|wire| [crossing.port, 0, indices[&wire[2]], wire[3]]),
            );
        }
        plan.into_file()
    }
}

/// Some orders follow from where boxes are, and no wire can keep them.
fn note_changes_of_order(plan: &mut Plan, is_inside: &[bool]) {
    let items = &plan.view.canvas.items;
    let is_among =
        |item: &Item, classes: &[&str]| item.class().is_some_and(|class| classes.contains(&class));
    let on_side =
        |side: bool| items.iter().enumerate().filter(move |&(index, _)| is_inside[index] == side);

    // At loading, subpatches fire before the other boxes of their canvas, each kind oldest first.
    let fires = |item: &Item| {
        is_among(item, &["loadbang"])
            || Control::of(item).is_some_and(|it| it.number("@init", 0) as i64 & 1 == 1)
    };
    let turns = |side| {
        on_side(side)
            .filter(|(_, item)| holds(item, &fires))
            .map(|(at, it)| (it.inside().is_none(), at))
    };
    let (first, last) = (turns(true).min(), turns(true).max());
    if turns(false)
        .any(|turn| first.is_some() && if turn.0 { Some(turn) < last } else { Some(turn) > first })
    {
        plan.note("the wrapped boxes now fire at loading after the other subpatches and before the other boxes of this canvas");
    }

    // Of the receivers of one name, the youngest gets a message first.
    let receives = |item: &Item| {
        item.words.get(1).filter(|_| is_among(item, &["r", "receive"])).map(ToString::to_string)
    };
    let mut oldest = FxHashMap::default();
    on_side(true).for_each(|(index, item)| {
        receives(item).into_iter().for_each(|name| _ = oldest.entry(name).or_insert(index))
    });
    let is_passed = |index: usize, item: &Item| {
        receives(item).is_some_and(|name| oldest.get(&name).is_some_and(|&it| it < index))
    };
    if on_side(false).any(|(index, item)| holds(item, &|it| is_passed(index, it))) {
        plan.note(
            "a wrapped [receive] now gets its messages before those of the same name outside",
        );
    }

    let delays = [
        "delwrite~",
        "delread~",
        "delread4~",
        "vd~",
        "send~",
        "s~",
        "receive~",
        "r~",
        "throw~",
        "catch~",
        "tabsend~",
        "tabreceive~",
    ];
    let names = |side| {
        FxHashSet::from_iter(
            on_side(side)
                .filter(|(_, it)| is_among(it, &delays))
                .filter_map(|(_, it)| it.words.get(1).map(ToString::to_string)),
        )
    };
    if let Some(name) = names(true).intersection(&names(false)).min() {
        plan.note(format!("the boxes that share the signal `{name}` may be computed in another order, which moves it by one block"));
    }
    for (_, item) in on_side(true)
        .filter(|(_, it)| is_among(it, &["block~", "switch~", "namecanvas", "savestate"]))
    {
        plan.note(format!(
            "{} now applies to the new subpatch, and no longer to this canvas",
            item.label()
        ));
    }
}
