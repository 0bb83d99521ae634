//! Canvases: the patch itself, its subpatches and each instance of an abstraction.

use crate::class::PortKind;
use crate::context::{Context, Site};
use crate::node::{Node, NodeId};
use crate::structure::{Block, Cloner, Subpatch};
use crate::world::World;
use santoor_patch::atom::Atom;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanvasId(pub(crate) u32);

pub struct Canvas {
    pub id: CanvasId,
    pub parent: Option<CanvasId>,
    /// Only a canvas that is a whole file has its own.
    pub scope: Option<Scope>,
    /// Stands for the path of boxes that leads here, and stays the same over a reload.
    pub(crate) path_key: u64,
    /// In the order they were made, which is how wires name them.
    pub boxes: RefCell<Vec<NodeId>>,
    pub connections: RefCell<Vec<Connection>>,
    /// Its `[inlet]` and `[outlet]` boxes, left to right.
    pub inlets: RefCell<Vec<NodeId>>,
    pub outlets: RefCell<Vec<NodeId>>,
    /// Its `[block~]` or `[switch~]`.
    pub block: Cell<Option<NodeId>>,
    /// The box that takes its messages.
    pub(crate) mouth: Cell<Option<NodeId>>,
}

/// What a file's subpatches share.
pub struct Scope {
    pub file: PathBuf,
    pub arguments: Box<[Atom]>,
    pub dollar_zero: u32,
    /// The folders from `declare -path`.
    pub declared: RefCell<Vec<PathBuf>>,
}

impl Scope {
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    pub fn full_folder(&self) -> PathBuf {
        let folder = std::path::absolute(self.folder().join(".")).unwrap_or_default();
        folder.components().collect()
    }
}

/// A wire between two boxes of a canvas, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Connection {
    pub from: usize,
    pub outlet: usize,
    pub to: usize,
    pub inlet: usize,
    pub is_signal: bool,
}

impl Canvas {
    pub(crate) fn new(
        id: CanvasId,
        parent: Option<CanvasId>,
        scope: Option<Scope>,
        path_key: u64,
    ) -> Self {
        let (boxes, connections, inlets, outlets, block, mouth) = Default::default();
        Self { id, parent, scope, path_key, boxes, connections, inlets, outlets, block, mouth }
    }

    /// Ports go by x; of two at the same x, the newer is on the left.
    pub(crate) fn sort_ports(&self, world: &World) {
        for ports in [&self.inlets, &self.outlets] {
            ports
                .borrow_mut()
                .sort_by_key(|&port| (world.node(port).map(|node| node.x), Reverse(port)));
        }
    }

    /// What the canvas looks like as a box: the kinds of its inlets, and of its outlets.
    pub(crate) fn port_kinds(&self, world: &World) -> [Vec<PortKind>; 2] {
        [&self.inlets, &self.outlets].map(|ports| {
            let is_signal = |&port: &NodeId| world.node(port).is_some_and(|node| node.is_signal());
            let kind = |port| if is_signal(port) { PortKind::Signal } else { PortKind::Control };
            ports.borrow().iter().map(kind).collect()
        })
    }

    pub fn block<'a>(&self, world: &'a World) -> Option<(&'a Node, &'a Block)> {
        let node = world.node(self.block.get()?)?;
        Some((node, node.get()?))
    }

    /// Holds no borrow between boxes, so that a box may add others.
    pub fn nodes<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Node> {
        (0..).map_while(|index| world.node(*self.boxes.borrow().get(index)?))
    }

    pub fn mouth<'a>(&self, world: &'a World) -> Option<&'a Node> {
        world.node(self.mouth.get()?)
    }

    /// Each box's loadbang is an event of its own.
    pub(crate) fn loadbang(&self, world: &World) {
        self.visit_for_loadbang(world, &|site| {
            world.cascade(site.node, || site.loadbang());
        });
    }

    /// Loadbangs as a part of the event that is under way.
    pub(crate) fn loadbang_within(&self, world: &World) {
        self.visit_for_loadbang(world, &|site| {
            if site.spend(1) {
                site.loadbang();
            }
        });
    }

    /// Abstractions and clones at any depth first, then subpatches, inner first, then own boxes.
    fn visit_for_loadbang(&self, world: &World, visit: &dyn Fn(Site)) {
        self.visit_abstractions(world, visit);
        self.visit_boxes(world, visit);
    }

    fn visit_abstractions(&self, world: &World, visit: &dyn Fn(Site)) {
        for child in self.nodes(world).flat_map(|node| node.canvases(world)) {
            if child.scope.is_some() {
                child.visit_for_loadbang(world, visit)
            } else {
                child.visit_abstractions(world, visit)
            }
        }
    }

    /// Its own boxes, after those of its subpatches.
    pub(crate) fn visit_boxes(&self, world: &World, visit: &dyn Fn(Site)) {
        let children = self.nodes(world).flat_map(|node| node.canvases(world));
        children
            .filter(|child| child.scope.is_none())
            .for_each(|child| child.visit_boxes(world, visit));
        self.nodes(world).for_each(|node| visit(Site { world, node }));
    }
}

impl Node {
    /// The canvases inside this box: one for a subpatch or abstraction, many for a clone.
    pub fn canvases<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Canvas> {
        let single = self.get::<Subpatch>().map(|subpatch| subpatch.canvas);
        let copies = self.get::<Cloner>().into_iter().flat_map(Cloner::instances);
        single.into_iter().chain(copies).map(|id| world.canvas(id))
    }

    /// Message wires go straight to a subpatch's port boxes.
    pub(crate) fn through_port<'a>(
        &'a self,
        world: &'a World,
        port: usize,
        side: fn(&Canvas) -> &RefCell<Vec<NodeId>>,
    ) -> (&'a Self, usize) {
        let inner = self.get::<Subpatch>().and_then(|subpatch| {
            world.node(*side(world.canvas(subpatch.canvas)).borrow().get(port)?)
        });
        inner.map_or((self, port), |inner| (inner, 0))
    }

    pub fn is_signal(&self) -> bool {
        self.object().is_some_and(|object| object.signal().is_some())
    }
}

impl<'a> Site<'a> {
    fn loadbang(self) {
        self.node.object().inspect(|object| object.loadbang(&mut Context::new(self)));
    }

    /// The file this many abstractions further out, or else the outermost.
    pub fn scope_above(&self, levels: usize) -> &'a Scope {
        let scopes = self.enclosing().filter_map(|canvas| canvas.scope.as_ref());
        scopes.take(levels.saturating_add(1)).last().unwrap_or_else(|| self.scope())
    }

    pub fn canvas(&self) -> &'a Canvas {
        self.world.canvas(self.node.canvas)
    }

    /// This box's canvas, and those around it out to the patch itself.
    pub fn enclosing(&self) -> impl Iterator<Item = &'a Canvas> + use<'a> {
        let world = self.world;
        std::iter::successors(Some(self.canvas()), move |canvas| {
            canvas.parent.map(|id| world.canvas(id))
        })
    }

    pub fn scope(&self) -> &'a Scope {
        let scope = self.enclosing().find_map(|canvas| canvas.scope.as_ref());
        scope.unwrap_or_else(|| unreachable!("the outermost canvas is a file"))
    }

    /// Where this box looks for files, in order: declared folders, its own file's, the host's.
    pub fn search_folders(&self) -> Vec<PathBuf> {
        let scopes = self.enclosing().filter_map(|canvas| canvas.scope.as_ref());
        let mut folders: Vec<_> =
            scopes.flat_map(|scope| scope.declared.borrow().clone()).collect();
        folders.push(self.scope().folder().to_owned());
        folders.extend_from_slice(&self.world.settings.search_paths);
        folders
    }

    /// The file that this box means by `name`. If there is none, that is reported.
    pub fn find_file(&self, name: &str) -> Option<PathBuf> {
        let found = santoor_files::find_file(&self.search_folders(), name);
        if found.is_none() {
            self.error(format_args!("cannot find the file {name}; put it beside the patch, or add its folder with --path"));
        }
        found
    }
}
