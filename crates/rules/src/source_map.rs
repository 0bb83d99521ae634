//! Pairs each box of a built patch with the text that it was made from.

use rustc_hash::FxHashMap;
use santoor_patch::atom::{Symbol, Word};
use santoor_patch::{self as patch, Item, ItemKind};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Canvas, Node, NodeId, World};
use std::collections::VecDeque;
use std::path::Path;

/// A box, and the number of one of its inlets.
pub type Inlet = (NodeId, usize);

/// One box. An abstraction's boxes are here once for each copy.
pub struct MappedBox<'a> {
    pub cx: NodeContext<'a>,
    pub item: &'a Item,
    pub file: &'a Path,
    /// The usual name of its class: `pd` for any subpatch or abstraction, and empty if it has none.
    pub class: &'static str,
    /// The subpatch, abstraction or clone that it is in.
    pub parent: Option<NodeId>,
    /// Its message wires, each with its outlet, in the order that they fire.
    pub wires: Vec<(usize, Inlet)>,
    /// Whether it uses a `$1` that has no value only because an abstraction is checked by itself.
    pub lacks_arguments: bool,
    pub is_embedded: bool,
}

impl MappedBox<'_> {
    /// A word of an object box as its class got it, if that is a name.
    pub fn name(&self, index: usize) -> Option<Symbol> {
        let atom = self.cx.expand_in_canvas(self.cx.atom(self.item.words.get(index)?));
        atom.symbol().filter(|name| *name != Symbol::EMPTY)
    }

    pub fn wired_from(&self, outlet: usize) -> impl Iterator<Item = Inlet> {
        self.wires.iter().filter(move |wire| wire.0 == outlet).map(|wire| wire.1)
    }

    pub fn is_external(&self) -> bool {
        self.class == "#external"
    }

    pub fn has_failed(&self) -> bool {
        self.class.is_empty() && self.item.kind == ItemKind::Object && !self.item.words.is_empty()
    }
}

/// One canvas, as it was built and as it was written.
#[derive(Clone, Copy)]
pub struct MappedCanvas<'a> {
    pub built: &'a Canvas,
    pub written: &'a patch::Canvas,
    pub file: &'a Path,
    parent: Option<NodeId>,
    lacks_arguments: bool,
}

pub struct SourceMap<'a> {
    pub world: &'a World,
    pub canvases: Vec<MappedCanvas<'a>>,
    pub boxes: Vec<MappedBox<'a>>,
    indices: FxHashMap<NodeId, usize>,
    pub receivers: FxHashMap<Symbol, Vec<Inlet>>,
}

impl<'a> SourceMap<'a> {
    pub fn new(world: &'a World) -> Self {
        let (canvases, boxes, indices) = Default::default();
        let mut source_map =
            Self { world, canvases, boxes, indices, receivers: world.names.receivers() };
        let of_file = |built: &'a Canvas, parent, lacks_arguments| {
            let file = built.scope.as_ref()?.file.as_path();
            Some(MappedCanvas {
                built,
                written: &world.loader.read(file)?.root,
                file,
                parent,
                lacks_arguments,
            })
        };
        let roots = std::iter::once(world.root()).chain(world.opened_patches());
        let mut waiting = VecDeque::from_iter(roots.filter_map(|root| of_file(root, None, true)));
        while let Some(canvas) = waiting.pop_front() {
            for mapped in source_map.add(canvas) {
                let parent = Some(mapped.cx.node.id);
                let insides =
                    mapped.cx.node.canvases(world).filter_map(|built| match mapped.item.inside() {
                        Some(written) => Some(MappedCanvas { built, written, parent, ..canvas }),
                        None => of_file(built, parent, mapped.lacks_arguments),
                    });
                waiting.extend(insides);
            }
        }
        source_map
    }

    fn add(&mut self, canvas: MappedCanvas<'a>) -> &[MappedBox<'a>] {
        let (world, first) = (self.world, self.boxes.len());
        let is_embedded = santoor_abstractions::text(canvas.file).is_some();
        // An initbang may have cleared the canvas and made other boxes. A subpatch whose ports it has changed has a
        // new box, with another line.
        let is_as_written = |(node, item): &(&Node, &Item)| {
            node.origin.line == item.span.line || node.canvases(world).next().is_some()
        };
        for (node, item) in
            canvas.built.nodes(world).zip(&canvas.written.items).take_while(is_as_written)
        {
            let takes_arguments = matches!(item.kind, ItemKind::Object | ItemKind::Array)
                && item.words.iter().any(has_argument);
            self.indices.insert(node.id, self.boxes.len());
            self.boxes.push(MappedBox {
                cx: NodeContext { world, node },
                item,
                file: canvas.file,
                class: node.object().map_or("", |object| object.class().names[0]),
                parent: canvas.parent,
                wires: Vec::new(),
                lacks_arguments: canvas.lacks_arguments && takes_arguments,
                is_embedded,
            });
        }
        let boxes = &mut self.boxes[first..];
        let (wires, count) = (canvas.built.connections.borrow(), boxes.len());
        for wire in wires.iter().filter(|wire| !wire.is_signal && wire.from.max(wire.to) < count) {
            let target = boxes[wire.to].cx.node.id;
            boxes[wire.from].wires.push((wire.outlet, (target, wire.inlet)));
        }
        self.canvases.push(canvas);
        boxes
    }

    pub fn get(&self, id: NodeId) -> Option<&MappedBox<'a>> {
        self.indices.get(&id).map(|&index| &self.boxes[index])
    }

    /// Native code may take any name, make boxes and write files.
    pub fn has_externals(&self) -> bool {
        self.boxes.iter().any(MappedBox::is_external)
    }

    /// Whether the patch looks like an abstraction, whose user may supply the names that it lacks.
    pub fn is_abstraction(&self) -> bool {
        let root = self.world.root();
        !root.inlets.borrow().is_empty()
            || !root.outlets.borrow().is_empty()
            || self.boxes.iter().any(|mapped| mapped.lacks_arguments)
    }
}

/// Whether the word has a `$1` or higher in it.
pub fn has_argument(word: &Word) -> bool {
    let is_argument = |after: &str| after.starts_with(|digit| ('1'..='9').contains(&digit));
    match word {
        Word::Dollar(index) => *index > 0,
        Word::DollarSymbol(text) => text.split('$').skip(1).any(is_argument),
        _ => false,
    }
}
