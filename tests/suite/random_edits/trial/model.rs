//! What each edit should do to the graph.

use super::generate::Step;
use super::graph::{Ends, Graph, Node};
use santoor_patch::wire::Control;
use santoor_patch::{Format, Item, Position, Span};
use santoor_syntax::{Edit, Edited, Tree};
use std::collections::HashSet;

fn same(wanted: &str, found: &str) -> Result<(), String> {
    let mut pairs = wanted.lines().chain(["the end"]).zip(found.lines().chain(["the end"]));
    pairs.find(|(a, b)| a != b).map_or(Ok(()), |(a, b)| Err(format!("wanted `{a}`, found `{b}`")))
}

pub fn check(
    before: &Graph,
    step: &Step,
    format: Format,
    edited: &Edited,
    (tree, after): (&Tree, &Graph),
) -> Result<(), String> {
    let (old, found) = (before.at(&step.path), after.at(&step.path));
    let mut model = Model {
        graph: old.clone(),
        origins: (0..old.nodes.len()).map(Some).collect(),
        found,
        is_pd: format == Format::Pd,
    };
    model.apply(step)?;
    if let Edit::SetProperties { item, values } = &step.edit
        && !values.iter().all(|value| tree.properties(&step.path, *item).contains(value))
    {
        return Err(format!("the properties are {:?}", tree.properties(&step.path, *item)));
    }
    if edited.items.iter().any(|&item| item >= found.nodes.len()) {
        return Err("a box is selected that is not there".into());
    }
    let kept =
        |order: &[usize]| Vec::from_iter(order.iter().filter_map(|&at| *model.origins.get(at)?));
    let new_order = found.port_order.each_ref().map(|order| kept(order));
    let may_reorder = matches!(step.edit, Edit::Retype { .. } | Edit::SetProperties { .. })
        || model.is_pd && matches!(step.edit, Edit::Move(_));
    for (old, new) in old.port_order.iter().zip(&new_order) {
        if !may_reorder && !old.iter().filter(|it| new.contains(it)).eq(new) {
            return Err("the ports have changed their order".into());
        }
    }
    for (old, new) in model
        .origins
        .iter()
        .zip(&found.nodes)
        .filter_map(|(at, new)| Some((&old.nodes[(*at)?].item, &new.item)))
    {
        let is_free = matches!(step.edit, Edit::Retype { .. } | Edit::SetProperties { .. })
            && old.name != new.name
            && edited.items.len() == 1;
        if old.name.is_some()
            && old.name != new.name
            && !(is_free && found.nodes[edited.items[0]].item == *new)
        {
            return Err(format!("{:?} has lost its name", old.name));
        }
    }

    let mut wanted = before.clone();
    *wanted.at_mut(&step.path) = Graph { port_order: found.port_order.clone(), ..model.graph };
    if let Some((&subpatch, path)) = step.path.split_last() {
        let outer = wanted.at_mut(path);
        outer.nodes[subpatch].ports.clone_from(&after.at(path).nodes[subpatch].ports);
        let has_changed =
            old.port_order.iter().zip(&found.port_order).any(|(a, b)| a.len() != b.len())
                || old.port_order != new_order
                || before.at(path).nodes[subpatch].ports != outer.nodes[subpatch].ports;
        let follow = |side: usize, number: usize| match old.port_order[side].get(number) {
            Some(&port) => {
                found.port_order[side].iter().position(|&at| model.origins[at] == Some(port))
            }
            None => Some(number),
        };
        let count = outer.wires.len();
        for ([from, outlet, to, inlet], span) in std::mem::take(&mut outer.wires) {
            let outlet = if from == subpatch { follow(1, outlet) } else { Some(outlet) };
            let inlet = if to == subpatch { follow(0, inlet) } else { Some(inlet) };
            let ends = outlet.zip(inlet).map(|(outlet, inlet)| [from, outlet, to, inlet]);
            let ends = ends.filter(|&ends| {
                from != subpatch && to != subpatch || !has_changed || outer.allows(ends)
            });
            outer.wires.extend(ends.map(|ends| (ends, span)));
        }
        if outer.wires.len() < count && !edited.notes.iter().any(|note| note.contains("is removed"))
        {
            return Err("a wire outside is removed in silence".into());
        }
    }
    same(&wanted.describe(true), &after.describe(true))
}

struct Model<'a> {
    graph: Graph,
    /// The old index of each box.
    origins: Vec<Option<usize>>,
    /// The result. What an edit is free to choose, such as the places of pasted boxes, is taken from it.
    found: &'a Graph,
    is_pd: bool,
}

impl Model<'_> {
    fn found(&self, index: usize) -> Result<Node, String> {
        self.found.nodes.get(index).cloned().ok_or_else(|| format!("box {index} is missing"))
    }

    fn add(&mut self, node: Node) -> usize {
        self.graph.nodes.push(node);
        self.origins.push(None);
        self.origins.len() - 1
    }

    fn connect(&mut self, ends: Ends) {
        self.graph.wires.push((ends, Span::default()));
    }

    fn remove(&mut self, items: &[usize]) {
        let kept = Vec::from_iter((0..self.origins.len()).filter(|at| !items.contains(at)));
        (self.graph, self.origins) =
            (self.graph.part(&kept), kept.iter().map(|&at| self.origins[at]).collect());
    }

    fn drop_impossible_wires(&mut self, item: usize) {
        let graph = self.graph.clone();
        self.graph
            .wires
            .retain(|&(ends, _)| ends[0] != item && ends[2] != item || graph.allows(ends));
    }

    fn apply(&mut self, Step { edit, made, .. }: &Step) -> Result<(), String> {
        match edit {
            Edit::Put { at, source, .. } => {
                let mut node = made.nodes[0].clone();
                (node.item.position, node.item.is_placed) = (*at, self.is_pd);
                node.inside
                    .iter_mut()
                    .flat_map(|it| &mut it.nodes)
                    .for_each(|array| array.item.is_placed = self.is_pd);
                let new = self.add(node);
                source.inspect(|&source| self.connect([source, 0, new, 0]));
            }
            Edit::Retype { item, .. } => self.retype(*item, &made.nodes[0])?,
            Edit::Move(places) => {
                for &(at, place) in places {
                    let item = &mut self.graph.nodes[at].item;
                    if self.is_pd || item.port_side().is_none() {
                        (item.position, item.is_placed) =
                            (place.unwrap_or_default(), place.is_some());
                    }
                }
            }
            Edit::Connect(ends) => self.connect(*ends),
            Edit::Delete { items, wires } => {
                self.graph.wires.retain(|wire| !wires.contains(&wire.0));
                self.remove(items);
            }
            Edit::Paste { .. } => {
                let first = self.origins.len();
                let pasted = self.found.part(&Vec::from_iter(first..self.found.nodes.len()));
                same(&made.describe(false), &pasted.describe(false))?;
                pasted.nodes.into_iter().for_each(|node| _ = self.add(node));
                pasted.wires.iter().for_each(|&([from, outlet, to, inlet], _)| {
                    self.connect([from + first, outlet, to + first, inlet])
                });
            }
            Edit::Wrap { items, .. } => self.wrap(items)?,
            Edit::SetProperties { item, .. } => {
                let (old, new) = (self.graph.nodes[*item].clone(), self.found(*item)?);
                let is_plain = !old.is_array() && Control::like(&old.item).is_none();
                self.graph.nodes[*item] = if is_plain {
                    Node { item: Item { width: new.item.width, ..old.item }, ..old }
                } else {
                    new
                };
                if self.graph.nodes[*item].item.is_atom_box() {
                    self.drop_impossible_wires(*item);
                }
            }
        }
        Ok(())
    }

    fn retype(&mut self, index: usize, made: &Node) -> Result<(), String> {
        let (old, found) = (self.graph.nodes[index].clone(), self.found(index)?);
        let head = |node: &Node| {
            node.inside.as_ref().map_or(node, |it| &it.nodes[0]).item.words[..2].to_vec()
        };
        let has_place = old.item.is_placed && (self.is_pd || made.item.port_side().is_none());
        let mut new = made.clone();
        if old.is_array() {
            same(&format!("{:?}", head(made)), &format!("{:?}", head(&found)))?;
            new = found.clone();
        } else if old.inside.is_some() && made.inside.is_some() {
            (new.inside, new.ports) = (old.inside, old.ports);
        } else if Control::like(&old.item).is_some() && Control::like(&made.item).is_some() {
            same(&format!("{:?}", made.item.class()), &format!("{:?}", found.item.class()))?;
            new = found.clone();
        }
        let width =
            if Control::like(&new.item).is_some() { found.item.width } else { old.item.width };
        let position = if has_place { old.item.position } else { Position::default() };
        new.item = Item { position, is_placed: has_place, width, ..new.item };
        self.graph.nodes[index] = new;
        self.drop_impossible_wires(index);
        Ok(())
    }

    /// Takes the new subpatch apart again. Following each wire through its ports must give the old graph.
    fn wrap(&mut self, items: &[usize]) -> Result<(), String> {
        let (old, last) = (self.graph.clone(), self.found.nodes.len().saturating_sub(1));
        let subpatch = self.found(last)?;
        let inside = subpatch.inside.as_ref().ok_or("the youngest box is no subpatch")?;
        let wrapped = Vec::from_iter(
            (0..inside.nodes.len()).filter(|&at| inside.nodes[at].item.port_side().is_none()),
        );
        self.remove(items);
        let outside = Vec::from_iter(self.origins.iter().flatten().copied());
        if (outside.len(), items.len()) != (last, wrapped.len()) {
            return Err("boxes are lost or added".into());
        }
        let from = |graph: &Graph, at: usize, outlet: usize| {
            Vec::from_iter(
                graph
                    .wires
                    .iter()
                    .filter(|it| it.0[..2] == [at, outlet])
                    .map(|it| [it.0[2], it.0[3]]),
            )
        };
        let old_index = |at: usize| wrapped.iter().position(|&it| it == at).map(|at| items[at]);
        let mut whole = Graph { wires: Vec::new(), ..old.clone() };
        for &([source, outlet, to, inlet], span) in
            self.found.wires.iter().filter(|it| it.0[0] != last)
        {
            let inner = || {
                from(inside, inside.port_order[0][inlet], 0)
                    .into_iter()
                    .filter_map(|[to, inlet]| Some([old_index(to)?, inlet]))
                    .collect()
            };
            let targets = if to == last { inner() } else { vec![[outside[to], inlet]] };
            whole.wires.extend(
                targets.into_iter().map(|[to, inlet]| ([outside[source], outlet, to, inlet], span)),
            );
        }
        for &([source, outlet, to, inlet], span) in &inside.wires {
            let Some(source) = old_index(source) else { continue };
            let targets = match inside.port_order[1].iter().position(|&it| it == to) {
                Some(port) => from(self.found, last, port)
                    .into_iter()
                    .map(|[to, inlet]| [outside[to], inlet])
                    .collect(),
                None => Vec::from_iter(old_index(to).map(|to| [to, inlet])),
            };
            whole
                .wires
                .extend(targets.into_iter().map(|[to, inlet]| ([source, outlet, to, inlet], span)));
        }
        items
            .iter()
            .zip(&wrapped)
            .for_each(|(&old, &new)| whole.nodes[old] = inside.nodes[new].clone());
        // All the wires of a signal share one port. A wire that a file has twice is made once.
        let [old, whole] = [old, whole].map(|mut graph| {
            let is_message = |nodes: &[Node], ends: Ends| {
                nodes[ends[0]]
                    .ports
                    .as_ref()
                    .is_some_and(|it| it.outlets.get(ends[1]).is_none_or(|it| !it.is_signal))
            };
            graph.wires.sort_by_key(|wire| (!is_message(&graph.nodes, wire.0)).then_some(wire.0));
            let mut seen = HashSet::new();
            graph.wires.retain(|wire| seen.insert(wire.0));
            graph.describe(false)
        });
        same(&old, &whole)?;
        self.add(subpatch.clone());
        self.graph.wires.clone_from(&self.found.wires);
        Ok(())
    }
}
