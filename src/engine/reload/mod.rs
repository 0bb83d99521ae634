//! Carries running state from one version of a patch to the next.
//!
//! Boxes are matched by their names, else by their text and their neighbours, never by index.
//! A field that had the same value after both loads keeps its running value; one that the author
//! changed takes the new one.

#[cfg(test)]
mod tests;

use crate::runtime::{Canvas, Connection, Node, NodeId, World};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

/// Ways to recognise a box, from the most telling to the least.
const CLUES: usize = 8;

/// A canvas as it was after loadbang.
pub struct Outline(Vec<Entry>);

struct Entry {
    node: NodeId,
    clues: [u64; CLUES],
    fingerprints: Box<[u64]>,
    /// The bits of each inlet's level.
    levels: Box<[Option<u32>]>,
    inside: Vec<Outline>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Mixes each box's key with those of the boxes that it is wired to, in any order.
fn with_neighbours(own: &[u64], theirs: &[u64], wires: &[Connection]) -> Vec<u64> {
    let mut sums = vec![0_u64; own.len()];
    for &Connection { from, outlet, to, inlet, .. } in wires {
        sums[from] = sums[from]
            .wrapping_add(hash((false, outlet, inlet, theirs[to])).rotate_left(17).wrapping_pow(3));
        sums[to] = sums[to].wrapping_add(
            hash((true, outlet, inlet, theirs[from])).rotate_left(17).wrapping_pow(3),
        );
    }
    own.iter().zip(sums).map(hash).collect()
}

impl Outline {
    pub fn of(world: &World) -> Self {
        Self::of_canvas(world, world.root())
    }

    fn of_canvas(world: &World, canvas: &Canvas) -> Self {
        let nodes: Vec<_> = canvas.nodes(world).collect();
        let wires = canvas.connections.borrow();
        let class_of = |node: &&Node| {
            let file = node
                .canvases(world)
                .next()
                .and_then(|inside| inside.scope.as_ref())
                .map(|scope| &scope.file);
            hash((node.object().map(|object| object.class().names), file))
        };
        let class: Vec<_> = nodes.iter().map(class_of).collect();
        let text: Vec<_> = nodes
            .iter()
            .zip(&class)
            .map(|(node, class)| hash((node.origin.label, class)))
            .collect();
        let near = with_neighbours(&text, &text, &wires);
        let far = with_neighbours(&near, &near, &wires);
        let farther = with_neighbours(&far, &far, &wires);
        let (by_texts, by_classes) =
            (with_neighbours(&class, &text, &wires), with_neighbours(&class, &class, &wires));
        let by_name = |(index, node): (usize, &&Node)| {
            node.name.map_or(farther[index], |name| hash((name, class[index])))
        };
        let named = nodes.iter().enumerate().map(by_name).collect();
        let clues = [named, farther, far, near, text, by_texts, by_classes, class];

        let mut entries = Vec::new();
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.object().is_some()) {
            let level = |inlet| node.level_index(inlet).map(|at| world.levels.get(at).to_bits());
            entries.push(Entry {
                node: node.id,
                clues: clues.each_ref().map(|keys| keys[index]),
                fingerprints: node.carried().map(|field| field.fingerprint()).collect(),
                levels: (0..node.shape().inlets.len()).map(level).collect(),
                inside: node.canvases(world).map(|canvas| Self::of_canvas(world, canvas)).collect(),
            });
        }
        Self(entries)
    }

    /// Pairs boxes clue by clue. Those that a clue cannot tell apart pair in the order they were made.
    fn pairs<'a>(&'a self, new: &'a Self) -> Vec<(&'a Entry, &'a Entry)> {
        let (mut old, mut new): (Vec<_>, Vec<_>) =
            (self.0.iter().collect(), new.0.iter().collect());
        let mut pairs = Vec::new();
        for clue in 0..CLUES {
            let mut waiting = FxHashMap::<u64, VecDeque<&Entry>>::default();
            old.iter()
                .for_each(|entry| waiting.entry(entry.clues[clue]).or_default().push_back(entry));
            new.retain(|&entry| {
                let partner = waiting.get_mut(&entry.clues[clue]).and_then(VecDeque::pop_front);
                partner.map(|partner| pairs.push((partner, entry))).is_none()
            });
            old = waiting.into_values().flatten().collect();
            old.sort_by_key(|entry| entry.node);
        }
        pairs
    }
}

/// What one box takes over from its forerunner, by index.
struct Heritage {
    from: NodeId,
    to: NodeId,
    fields: Vec<usize>,
    levels: Vec<usize>,
}

/// A new version on its way to the engine, and then the old one on its way back.
pub struct Swap {
    world: Box<World>,
    heritages: Vec<Heritage>,
}

fn agreeing<T: PartialEq>(old: &[T], new: &[T]) -> Vec<usize> {
    old.iter()
        .zip(new)
        .enumerate()
        .filter(|(_, (old, new))| old == new)
        .map(|(index, _)| index)
        .collect()
}

impl Swap {
    pub fn new(world: Box<World>, old: &Outline, new: &Outline) -> Self {
        let (mut heritages, mut canvases) = (Vec::new(), vec![(old, new)]);
        while let Some((old, new)) = canvases.pop() {
            for (old, new) in old.pairs(new) {
                let (fields, levels) = (
                    agreeing(&old.fingerprints, &new.fingerprints),
                    agreeing(&old.levels, &new.levels),
                );
                heritages.push(Heritage { from: old.node, to: new.node, fields, levels });
                canvases.extend(old.inside.iter().zip(&new.inside));
            }
        }
        Self { world, heritages }
    }

    /// Runs on the audio thread, between two blocks.
    pub fn apply(&mut self, playing: &mut Box<World>) {
        let (old, new) = (&**playing, &*self.world);
        new.succeed(old, || self.heritages.iter().for_each(|heritage| heritage.pass_on(old, new)));
        std::mem::swap(playing, &mut self.world);
    }
}

impl Heritage {
    fn pass_on(&self, old: &World, new: &World) {
        let (Some(from), Some(to)) = (old.node(self.from), new.node(self.to)) else { return };
        let fields = from.carried().zip(to.carried()).enumerate();
        fields
            .filter(|(index, _)| self.fields.contains(index))
            .for_each(|(_, (old, new))| old.trade(new));
        for (from, to) in self
            .levels
            .iter()
            .filter_map(|&inlet| from.level_index(inlet).zip(to.level_index(inlet)))
        {
            new.levels.set(to, old.levels.get(from));
        }
    }
}
