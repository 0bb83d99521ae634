//! The boxes and wires of a patch's canvases, as plain data that another thread can draw.

use rustc_hash::{FxHashMap, FxHasher};
use santoor_messages::{is_scalar, routed_boxes};
use santoor_patch::{Document, Position};
use santoor_runtime::{Canvas, Connection, Node, NodeId, World};
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Names a box in every version of the patch that has it.
pub type BoxId = u64;

/// A canvas, by the box that it is in. That outlasts the canvas's own id, which may be given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CanvasKey {
    pub owner: NodeId,
    pub copy: usize,
}

impl CanvasKey {
    pub const ROOT: Self = Self { owner: NodeId(0), copy: 0 };

    pub fn find(self, world: &World) -> Option<&Canvas> {
        if self == Self::ROOT {
            return Some(world.root());
        }
        world.node(self.owner).filter(|it| !it.is_deleted.get())?.canvases(world).nth(self.copy)
    }
}

pub struct ListedBox {
    pub node: NodeId,
    pub label: String,
    pub line: u32,
    pub position: Position,
    /// Its usual name. `None` for a comment, and for a box that has failed.
    pub class: Option<&'static str>,
    /// For each inlet and each outlet, whether it is for signals, and the name that its class gives it.
    pub ports: [Vec<(bool, Option<&'static str>)>; 2],
    /// How many canvases are inside it.
    pub copies: usize,
}

/// What only a canvas that is a whole file has.
pub struct ListedFile {
    pub path: PathBuf,
    pub document: Option<Arc<Document>>,
    /// The values of `$0`, `$1` and so on.
    pub dollars: Vec<String>,
}

/// One canvas. Its boxes are those that a route counts.
pub struct Listing {
    pub fingerprint: u64,
    pub file: Option<ListedFile>,
    pub boxes: Vec<ListedBox>,
    pub wires: Vec<Connection>,
    pub has_scalars: bool,
}

impl ListedBox {
    fn of(world: &World, node: &Node) -> Self {
        // The box of a patch that `pd open` has opened was never written.
        let file = node.canvases(world).next().filter(|it| it.parent.is_none());
        let file = file.and_then(|it| it.scope.as_ref()?.file.file_name());
        let label = file.map(|name| format!("[{}]", name.to_string_lossy()));
        Self {
            node: node.id,
            label: label.unwrap_or_else(|| world.host().text(node.origin.label).to_string()),
            line: node.origin.line,
            position: node.position,
            class: node.object().map(|object| object.class().names[0]),
            ports: node.declared_ports(),
            copies: node.copies(),
        }
    }
}

impl Listing {
    /// Changes when messages have changed what the canvas's listing would hold. It does not allocate.
    pub fn fingerprint(world: &World, canvas: &Canvas) -> u64 {
        let (mut hasher, boxes) = (FxHasher::default(), canvas.boxes.borrow());
        for node in routed_boxes(world, canvas) {
            (node.id, node.copies()).hash(&mut hasher);
        }
        for wire in canvas.connections.borrow().iter() {
            (boxes.get(wire.from), wire.outlet, boxes.get(wire.to), wire.inlet).hash(&mut hasher);
        }
        canvas.nodes(world).any(is_scalar).hash(&mut hasher);
        hasher.finish()
    }

    pub fn of(world: &World, canvas: &Canvas) -> Self {
        let (host, mut counted) = (world.host(), 0);
        let indices = Vec::from_iter(canvas.nodes(world).map(|node| {
            let index = counted;
            counted += usize::from(!is_scalar(node));
            index
        }));
        let renumbered = |wire: &Connection| {
            Some(Connection { from: *indices.get(wire.from)?, to: *indices.get(wire.to)?, ..*wire })
        };
        let file = canvas.scope.as_ref().map(|scope| {
            let arguments = scope.arguments.chunks(1).map(|word| host.show(word).to_string());
            ListedFile {
                path: scope.file.clone(),
                document: world.loader.read(&scope.file).cloned(),
                dollars: std::iter::once(scope.dollar_zero.to_string()).chain(arguments).collect(),
            }
        });
        Self {
            fingerprint: Self::fingerprint(world, canvas),
            file,
            boxes: routed_boxes(world, canvas).map(|node| ListedBox::of(world, node)).collect(),
            wires: canvas.connections.borrow().iter().filter_map(renumbered).collect(),
            has_scalars: counted < indices.len(),
        }
    }
}

/// All canvases of one version, as they were after loadbang.
#[derive(Default)]
pub struct Listings {
    pub canvases: FxHashMap<CanvasKey, Arc<Listing>>,
    /// How many versions were built before it. The id of a new box is made of this and its node's.
    pub serial: u32,
    /// How many have been built to follow it, with those that were refused.
    successors: AtomicU32,
    /// The boxes that the version before had too, from either side.
    inherited: FxHashMap<NodeId, BoxId>,
    heirs: FxHashMap<BoxId, NodeId>,
}

impl Listings {
    /// `pairs` has each box of the `last` version with its successor.
    pub fn of(world: &World, last: Option<&Self>, pairs: &[(NodeId, NodeId)]) -> Self {
        let mut all = Self {
            serial: last.map_or(0, |it| it.serial + it.successors.fetch_add(1, Relaxed) + 1),
            ..Self::default()
        };
        for (last, &(old, new)) in last.iter().flat_map(|last| std::iter::repeat(last).zip(pairs)) {
            all.inherited.insert(new, last.id_of(old));
            all.heirs.insert(last.id_of(old), new);
        }
        let mut waiting = vec![(CanvasKey::ROOT, world.root())];
        while let Some((key, canvas)) = waiting.pop() {
            all.canvases.insert(key, Listing::of(world, canvas).into());
            for node in routed_boxes(world, canvas) {
                let insides = node.canvases(world).enumerate();
                waiting.extend(insides.map(|(copy, it)| (CanvasKey { owner: node.id, copy }, it)));
            }
        }
        all
    }

    pub fn id_of(&self, node: NodeId) -> BoxId {
        let own = u64::from(self.serial) << u32::BITS | u64::from(node.0);
        self.inherited.get(&node).copied().unwrap_or(own)
    }

    pub fn node_of(&self, id: BoxId) -> Option<NodeId> {
        let own = Some(NodeId(id as u32)).filter(|node| self.id_of(*node) == id);
        self.heirs.get(&id).copied().or(own)
    }
}
