//! A version of a patch as its author wrote it, and which of its boxes are which in the next.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use santoor_patch::atom::Symbol;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::structure::{Block, SignalOutlet};
use santoor_runtime::{Canvas, Connection, Node, NodeId, World};
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

/// The keys that a box is matched by, from the most specific to the least.
const MATCH_KEYS: usize = 8;

/// A patch as it was after loadbang.
#[derive(Default)]
pub struct PatchSnapshot {
    root: Vec<Entry>,
    pub(super) singletons: Vec<(TypeId, u64)>,
    pub(super) wires: Vec<SignalWire>,
    /// The boxes whose effect on the sound no wire shows, such as `[dac~]` and `[switch~]`.
    pub(super) sinks: Vec<NodeId>,
    names: FxHashMap<NodeId, u64>,
    /// The box that others find under each name, such as the oldest `[value]`, by name and class.
    holders: FxHashMap<(Symbol, &'static str), NodeId>,
}

/// A signal wire, taken through the ports of subpatches to the boxes inside.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SignalWire {
    pub from: NodeId,
    pub outlet: usize,
    pub to: NodeId,
    pub inlet: usize,
}

pub(super) struct Entry {
    pub node: NodeId,
    label: Symbol,
    keys: [u64; MATCH_KEYS],
    /// Stands for the names that it is bound to.
    pub names: u64,
    pub fingerprints: Box<[u64]>,
    /// The bits of each inlet's scalar.
    pub scalars: Box<[Option<u32>]>,
    /// Its canvases, or its channel instances.
    pub inside: Vec<Vec<Entry>>,
}

/// One box in two versions.
pub(super) struct Pair<'a> {
    pub old: &'a Entry,
    pub new: &'a Entry,
    /// Whether its text has changed, or that of a box around it, whose arguments it may use.
    pub is_retyped: bool,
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

/// Whether a box can change the sound by some other way than a signal outlet.
fn is_sink(node: &Node) -> bool {
    let has_signal_outlet = node.shape().outlets.iter().any(|(kind, _)| kind.is_signal());
    let is_port = node.get::<SignalOutlet>().is_some();
    node.is_signal() && !has_signal_outlet && !is_port || node.get::<Block>().is_some()
}

impl PatchSnapshot {
    pub fn of(world: &World) -> Self {
        let mut snapshot = Self::default();
        world.names.visit_bindings(|name, node| {
            let names = snapshot.names.entry(node).or_default();
            *names = names.wrapping_add(hash(name));
            let object = world.node(node).and_then(Node::object);
            if let Some(object) = object.filter(|object| object.shared().is_some()) {
                snapshot.holders.entry((name, object.class().names[0])).or_insert(node);
            }
        });
        snapshot.root = snapshot.add_canvas(world, world.root());
        for node in world.opened_patch_boxes() {
            let file =
                hash(node.canvases(world).next().and_then(|it| Some(&it.scope.as_ref()?.file)));
            let entry = snapshot.entry(world, node, [file; MATCH_KEYS]);
            snapshot.root.push(entry);
        }
        for node in world.builtin_nodes() {
            let class = hash(node.object().map(|object| object.class().names));
            let entry = snapshot.entry(world, node, [class; MATCH_KEYS]);
            snapshot.root.push(entry);
        }
        let singletons = world.singletons.persistent();
        snapshot.singletons =
            singletons.map(|field| ((field as &dyn Any).type_id(), field.fingerprint())).collect();
        snapshot
    }

    fn add_canvas(&mut self, world: &World, canvas: &Canvas) -> Vec<Entry> {
        let nodes: Vec<_> = canvas.nodes(world).collect();
        let wires = canvas.connections.borrow();
        wires
            .iter()
            .filter(|wire| wire.is_signal)
            .for_each(|wire| self.add_wires(world, &nodes, wire));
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
        let keys = [named, farther, far, near, text, by_texts, by_classes, class];

        let boxes = nodes.iter().enumerate().filter(|(_, node)| node.object().is_some());
        let mut entries = Vec::with_capacity(nodes.len());
        for (index, node) in boxes {
            entries.push(self.entry(world, node, keys.each_ref().map(|all| all[index])));
        }
        entries
    }

    fn entry(&mut self, world: &World, node: &Node, keys: [u64; MATCH_KEYS]) -> Entry {
        let scalar = |inlet| node.scalar_index(inlet).map(|at| world.scalars.get(at).to_bits());
        self.sinks.extend(is_sink(node).then_some(node.id));
        let mut inside =
            Vec::from_iter(node.canvases(world).map(|canvas| self.add_canvas(world, canvas)));
        let channel_instances = (1..)
            .map_while(|channel| NodeContext { world, node }.existing_channel_instance(channel));
        inside.extend(
            channel_instances.map(|instance| vec![self.entry(world, instance, [0; MATCH_KEYS])]),
        );
        Entry {
            node: node.id,
            label: node.origin.label,
            keys,
            names: self.names.get(&node.id).copied().unwrap_or(0),
            fingerprints: node.migrated_fields().map(|field| field.fingerprint()).collect(),
            scalars: (0..node.shape().inlets.len()).map(scalar).collect(),
            inside,
        }
    }

    fn add_wires(&mut self, world: &World, nodes: &[&Node], wire: &Connection) {
        let ends = |node: &Node, port: usize, ports: fn(&Canvas) -> &RefCell<Vec<NodeId>>| {
            let inner = node.canvases(world).filter_map(|canvas| {
                ports(canvas).borrow().get(port).map(|&port_box| (port_box, 0))
            });
            Vec::from_iter(inner.chain(node.is_signal().then_some((node.id, port))))
        };
        let sources = ends(nodes[wire.from], wire.outlet, |canvas| &canvas.outlets);
        let targets = ends(nodes[wire.to], wire.inlet, |canvas| &canvas.inlets);
        // Between two clones, the second stands in the middle, so that wires do not multiply.
        let middle = [(nodes[wire.to].id, wire.inlet)];
        let stages: &[&[_]] =
            if targets.len() > 1 { &[&sources, &middle, &targets] } else { &[&sources, &targets] };
        for stage in stages.windows(2) {
            for &(from, outlet) in stage[0] {
                self.wires.extend(stage[1].iter().map(|&(to, inlet)| SignalWire {
                    from,
                    outlet,
                    to,
                    inlet,
                }));
            }
        }
    }

    /// Every box of this version that the next has too, at any depth.
    pub(super) fn pair_with<'a>(&'a self, next: &'a Self) -> Vec<Pair<'a>> {
        let (mut pairs, mut canvases) = (Vec::new(), vec![(&self.root, &next.root, false)]);
        while let Some((old, new, is_in_retyped)) = canvases.pop() {
            for (old, new) in Self::pair_up(old, new) {
                let is_retyped = is_in_retyped || old.label != new.label;
                let inside = old.inside.iter().zip(&new.inside);
                canvases.extend(inside.map(|(old, new)| (old, new, is_retyped)));
                pairs.push(Pair { old, new, is_retyped });
            }
        }
        // What a name holds stays with the name, though its box moves or another comes before it.
        let (old, new) = (self.holder_entries(), next.holder_entries());
        let by_name = self.holders.iter().filter_map(|(name, holder)| {
            let (old, new) = (*old.get(holder)?, *new.get(next.holders.get(name)?)?);
            Some(Pair { old, new, is_retyped: old.label != new.label })
        });
        let by_name = Vec::from_iter(by_name);
        let (olds, news): (FxHashSet<_>, FxHashSet<_>) =
            by_name.iter().map(|pair| (pair.old.node, pair.new.node)).unzip();
        pairs.retain(|pair| !olds.contains(&pair.old.node) && !news.contains(&pair.new.node));
        pairs.extend(by_name);
        pairs
    }

    fn holder_entries(&self) -> FxHashMap<NodeId, &Entry> {
        let holders = FxHashSet::from_iter(self.holders.values());
        let (mut found, mut waiting) = (FxHashMap::default(), Vec::from_iter(&self.root));
        while let Some(entry) = waiting.pop() {
            found.extend(holders.contains(&entry.node).then_some((entry.node, entry)));
            waiting.extend(entry.inside.iter().flatten());
        }
        found
    }

    /// Pairs boxes key by key. Those that a key cannot tell apart pair in the order they were made.
    fn pair_up<'a>(old: &'a [Entry], new: &'a [Entry]) -> Vec<(&'a Entry, &'a Entry)> {
        let (mut old, mut new): (Vec<_>, Vec<_>) = (old.iter().collect(), new.iter().collect());
        let mut pairs = Vec::new();
        for key in 0..MATCH_KEYS {
            let mut waiting = FxHashMap::<u64, VecDeque<&Entry>>::default();
            old.iter()
                .for_each(|entry| waiting.entry(entry.keys[key]).or_default().push_back(entry));
            new.retain(|&entry| {
                let partner = waiting.get_mut(&entry.keys[key]).and_then(VecDeque::pop_front);
                partner.map(|partner| pairs.push((partner, entry))).is_none()
            });
            old = waiting.into_values().flatten().collect();
            old.sort_by_key(|entry| entry.node);
        }
        pairs
    }
}
