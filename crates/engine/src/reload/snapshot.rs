//! A version of a patch as its author wrote it, with the keys that its boxes are matched by.

use super::message_graph::MessageGraph;
use crate::signal_wires::{self, SignalWire};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use santoor_messages::{Poly, control_of};
use santoor_patch::atom::Symbol;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::structure::{Block, SignalOutlet, Subpatch};
use santoor_runtime::{Canvas, Connection, Node, NodeId, Origin, World};
use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// The keys that a box is matched by, from the most specific to the least.
pub(super) const MATCH_KEYS: usize = 14;

/// A patch as it was after loadbang.
#[derive(Default)]
pub struct PatchSnapshot {
    pub(super) root: Vec<Entry>,
    pub(super) singletons: Vec<(TypeId, u64)>,
    pub(super) wires: Vec<SignalWire>,
    pub(super) messages: Arc<MessageGraph>,
    /// The boxes whose effect on the sound no wire shows, such as `[dac~]` and `[switch~]`.
    pub(super) sinks: Vec<NodeId>,
    signal_boxes: FxHashSet<NodeId>,
    names: FxHashMap<NodeId, u64>,
    /// The box that others find under each name, such as the oldest `[value]`, by name and class.
    pub(super) holders: FxHashMap<(Symbol, &'static str), NodeId>,
    pub(super) labels: FxHashMap<Symbol, String>,
    /// The size of each `[poly]`.
    pub(super) voices: FxHashMap<NodeId, usize>,
    /// The lines of its loadbang.
    pub printed: FxHashSet<String>,
}

pub(super) struct Entry {
    pub node: NodeId,
    pub class: &'static str,
    pub origin: Origin,
    /// For a control, the name that it receives or else sends, or the empty one.
    pub control_name: Option<Symbol>,
    pub keys: [u64; MATCH_KEYS],
    /// Stands for the names that it is bound to.
    pub names: u64,
    pub fingerprints: Box<[u64]>,
    /// The bits of each inlet's scalar.
    pub scalars: Box<[Option<u32>]>,
    /// The boxes of its abstractions, or its channel instances. A subpatch's boxes lie beside it instead.
    pub inside: Vec<Vec<Entry>>,
}

/// Stands for the subpatches that lead to a canvas: by their names, and by their wiring too.
#[derive(Clone, Copy, Default)]
struct Place {
    named: u64,
    wired: u64,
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

fn control_name(cx: NodeContext) -> Option<Symbol> {
    let [receive, send] = control_of(cx)?.addresses();
    Some(receive.or(send).unwrap_or_default())
}

fn plain_subpatch<'a>(world: &'a World, node: &Node) -> Option<&'a Canvas> {
    Some(world.canvas(node.get::<Subpatch>()?.canvas)).filter(|canvas| canvas.scope.is_none())
}

impl PatchSnapshot {
    pub fn of(world: &World) -> Self {
        let (wires, messages) = (signal_wires::all(world), MessageGraph::of(world).into());
        let mut snapshot = Self { wires, messages, ..Self::default() };
        world.names.visit_bindings(|name, node| {
            let names = snapshot.names.entry(node).or_default();
            *names = names.wrapping_add(hash(name));
            let object = world.node(node).and_then(Node::object);
            if let Some(object) = object.filter(|object| object.shared().is_some()) {
                snapshot.holders.entry((name, object.class().names[0])).or_insert(node);
            }
        });
        snapshot.root = snapshot.entries(world, world.root(), Place::default());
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

    fn entries(&mut self, world: &World, canvas: &Canvas, place: Place) -> Vec<Entry> {
        let (nodes, wires) = (Vec::from_iter(canvas.nodes(world)), canvas.connections.borrow());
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

        let mut entries = Vec::with_capacity(nodes.len());
        for (at, &node) in nodes.iter().enumerate().filter(|(_, node)| node.object().is_some()) {
            let address =
                control_name(NodeContext { world, node }).filter(|it| *it != Symbol::EMPTY);
            let name = node.name.or(address);
            let named = name.map_or(farther[at], |name| hash((name, class[at])));
            let here = |key: &[u64]| hash((place.named, key[at]));
            // A box keeps its state in another subpatch too, but only if more than its class says that it is the same.
            let keys = [
                hash((place.wired, named)),
                hash((place.named, named)),
                here(&farther),
                here(&far),
                here(&near),
                hash((named, text[at])),
                near[at],
                here(&text),
                here(&by_texts),
                text[at],
                named,
                by_texts[at],
                here(&by_classes),
                here(&class),
            ];
            entries.push(self.entry(world, node, keys));
            if let Some(inner) = plain_subpatch(world, node) {
                let inner_place = Place { named: here(&text), wired: hash((place.wired, far[at])) };
                entries.append(&mut self.entries(world, inner, inner_place));
            }
        }
        entries
    }

    fn entry(&mut self, world: &World, node: &Node, keys: [u64; MATCH_KEYS]) -> Entry {
        let cx = NodeContext { world, node };
        let scalar = |inlet| node.scalar_index(inlet).map(|at| world.scalars.get(at).to_bits());
        self.sinks.extend(is_sink(node).then_some(node.id));
        self.signal_boxes.extend(node.is_signal().then_some(node.id));
        self.voices.extend(node.get::<Poly>().map(|poly| (node.id, poly.count(&cx))));
        let control_name = control_name(cx);
        for label in control_name.into_iter().chain([node.origin.label]) {
            self.labels.entry(label).or_insert_with(|| cx.text(label).to_string());
        }
        let files = node.canvases(world).filter(|canvas| canvas.scope.is_some());
        let mut inside = Vec::from_iter(files.map(|it| self.entries(world, it, Place::default())));
        let channel_instances = (1..).map_while(|channel| cx.existing_channel_instance(channel));
        inside.extend(
            channel_instances.map(|instance| vec![self.entry(world, instance, [0; MATCH_KEYS])]),
        );
        Entry {
            node: node.id,
            class: node.object().map_or("", |object| object.class().names[0]),
            origin: node.origin,
            control_name,
            keys,
            names: self.names.get(&node.id).copied().unwrap_or(0),
            fingerprints: node.migrated_fields().map(|field| field.fingerprint()).collect(),
            scalars: (0..node.shape().inlets.len()).map(scalar).collect(),
            inside,
        }
    }

    /// At any depth.
    pub(super) fn all_entries(&self) -> Vec<&Entry> {
        let (mut all, mut next) = (Vec::from_iter(&self.root), 0);
        while let Some(&entry) = all.get(next) {
            all.extend(entry.inside.iter().flatten());
            next += 1;
        }
        all
    }

    pub(super) fn is_signal(&self, id: NodeId) -> bool {
        self.signal_boxes.contains(&id)
    }

    pub(super) fn label(&self, entry: &Entry) -> &str {
        self.labels.get(&entry.origin.label).map_or("", String::as_str)
    }
}
