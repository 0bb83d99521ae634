//! Pairs each box of a built patch with the text that it was made from.

use rustc_hash::FxHashMap;
use santoor_patch::atom::{Symbol, Word};
use santoor_patch::{self as patch, Item, ItemKind};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Canvas, NodeId, World};
use std::collections::VecDeque;
use std::path::Path;

/// A box, and the number of one of its inlets.
pub type Inlet = (NodeId, usize);

/// One box. An abstraction's boxes are here once for each copy.
pub struct Placed<'a> {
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

impl Placed<'_> {
    /// A word of an object box as its class got it, if that is a name.
    pub fn name(&self, index: usize) -> Option<Symbol> {
        let atom = self.cx.expand_in_canvas(self.cx.atom(self.item.words.get(index)?));
        atom.symbol().filter(|name| *name != Symbol::EMPTY)
    }

    pub fn wired_from(&self, outlet: usize) -> impl Iterator<Item = Inlet> {
        self.wires.iter().filter(move |wire| wire.0 == outlet).map(|wire| wire.1)
    }

    pub fn has_failed(&self) -> bool {
        self.class.is_empty() && self.item.kind == ItemKind::Object && !self.item.words.is_empty()
    }
}

/// One canvas, as it was built and as it was written.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub built: &'a Canvas,
    pub written: &'a patch::Canvas,
    pub file: &'a Path,
    parent: Option<NodeId>,
    lacks_arguments: bool,
}

pub struct Survey<'a> {
    pub world: &'a World,
    pub sheets: Vec<Sheet<'a>>,
    pub boxes: Vec<Placed<'a>>,
    indices: FxHashMap<NodeId, usize>,
    pub receivers: FxHashMap<Symbol, Vec<Inlet>>,
}

impl<'a> Survey<'a> {
    pub fn new(world: &'a World) -> Self {
        let (sheets, boxes, indices) = Default::default();
        let mut survey = Self { world, sheets, boxes, indices, receivers: world.names.receivers() };
        let of_file = |built: &'a Canvas, parent, lacks_arguments| {
            let file = built.scope.as_ref()?.file.as_path();
            Some(Sheet {
                built,
                written: &world.loader.read(file)?.root,
                file,
                parent,
                lacks_arguments,
            })
        };
        let mut waiting = VecDeque::from_iter(of_file(world.root(), None, true));
        while let Some(sheet) = waiting.pop_front() {
            for placed in survey.add(sheet) {
                let parent = Some(placed.cx.node.id);
                let insides =
                    placed.cx.node.canvases(world).filter_map(|built| match placed.item.inside() {
                        Some(written) => Some(Sheet { built, written, parent, ..sheet }),
                        None => of_file(built, parent, placed.lacks_arguments),
                    });
                waiting.extend(insides);
            }
        }
        survey
    }

    fn add(&mut self, sheet: Sheet<'a>) -> &[Placed<'a>] {
        let (world, first) = (self.world, self.boxes.len());
        for (node, item) in sheet.built.nodes(world).zip(&sheet.written.items) {
            let takes_arguments = matches!(item.kind, ItemKind::Object | ItemKind::Array)
                && item.words.iter().any(has_argument);
            self.indices.insert(node.id, self.boxes.len());
            self.boxes.push(Placed {
                cx: NodeContext { world, node },
                item,
                file: sheet.file,
                class: node.object().map_or("", |object| object.class().names[0]),
                parent: sheet.parent,
                wires: Vec::new(),
                lacks_arguments: sheet.lacks_arguments && takes_arguments,
                is_embedded: santoor_abstractions::text(sheet.file).is_some(),
            });
        }
        let boxes = &mut self.boxes[first..];
        for wire in sheet.built.connections.borrow().iter().filter(|wire| !wire.is_signal) {
            let target = boxes[wire.to].cx.node.id;
            boxes[wire.from].wires.push((wire.outlet, (target, wire.inlet)));
        }
        self.sheets.push(sheet);
        boxes
    }

    pub fn get(&self, id: NodeId) -> Option<&Placed<'a>> {
        self.indices.get(&id).map(|&index| &self.boxes[index])
    }

    /// Whether the patch looks like an abstraction, whose user may supply the names that it lacks.
    pub fn is_part(&self) -> bool {
        let root = self.world.root();
        !root.inlets.borrow().is_empty()
            || !root.outlets.borrow().is_empty()
            || self.boxes.iter().any(|placed| placed.lacks_arguments)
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
