//! Changes to a patch that its own messages make: boxes and wires that come and go in mid-cascade.

use super::canvas::Builder;
use crate::arena::Arena;
use crate::id::NodeId;
use crate::model::{BuildContext, Node, NodeContext, Object};
use crate::parts::budget::BOX_WORK;
use crate::parts::canvas::{Canvas, Connection};
use crate::structure::Subpatch;
use rustc_hash::FxHashSet;
use santoor_patch::atom::Word;
use santoor_patch::{Item, Record, Span};
use std::path::Path;

const MAX_OPENED_PATCHES: usize = 256;

impl Canvas {
    /// Renumbers the ends of the wires. A wire goes if either end has no new number.
    fn renumber(&self, new_index: impl Fn(usize) -> Option<usize>) {
        self.connections.borrow_mut().retain_mut(|wire| {
            let ends = new_index(wire.from).zip(new_index(wire.to));
            ends.map(|ends| (wire.from, wire.to) = ends).is_some()
        });
    }

    fn ports(&self) -> [Vec<NodeId>; 2] {
        [&self.inlets, &self.outlets].map(|ports| ports.borrow().clone())
    }
}

impl<'a> NodeContext<'a> {
    fn builder(&self) -> Builder<'a> {
        Builder { cx: *self, canvas: self.canvas(), file: self.node.origin.file }
    }

    fn may_edit(&self, work: usize) -> bool {
        !self.node.is_deleted.get() && self.spend(work)
    }

    /// Acts on the flags of a `declare`, for the boxes that are made from now on.
    pub fn declare(&self, flags: Vec<Word>) {
        let span = Span { line: self.node.origin.line, ..Span::default() };
        self.builder().declare(&Record { words: flags, span });
    }

    /// Adds a box to this box's canvas.
    pub(crate) fn add_box(&self, item: &Item) {
        let (world, canvas) = (self.world, self.canvas());
        let (ports, count) = (canvas.ports(), world.graph.nodes_made.get());
        if !self.may_edit(BOX_WORK) {
            return;
        }
        if item.class() == Some("declare") {
            self.builder().declare(&Record { words: item.words.clone(), span: item.span });
        }
        let Some(node) = self.builder().add(item) else { return self.report_full() };
        world.postpone_plan();
        self.refit(ports);
        let is_whole = self.spend(BOX_WORK * (world.graph.nodes_made.get() - count) as usize);
        if is_whole && node.canvases(world).any(|inside| inside.scope.is_some()) {
            // Pd rebuilds once when it has read the file, and again when it has closed its canvas.
            world.rebuild();
            world.rebuild();
        }
    }

    pub(crate) fn report_full(&self) {
        if self.world.is_out_of_memory() {
            return self.report_out_of_memory();
        }
        let limit = Arena::<Node>::CAPACITY;
        self.error(format_args!("the patch is over the limit of {limit} boxes"));
    }

    /// Puts an object with no ports among the boxes of this box's canvas.
    pub fn insert_box(&self, index: usize, object: Box<dyn Object>) -> Option<&'a Node> {
        let canvas = self.canvas();
        if !self.may_edit(BOX_WORK + canvas.boxes.borrow().len() / 16) {
            return None;
        }
        let node = self.add_hidden_node(canvas, object)?;
        canvas.boxes.borrow_mut().insert(index, node.id);
        canvas.renumber(|old| Some(old + usize::from(old >= index)));
        self.world.graph.note_edit();
        Some(node)
    }

    /// Makes a box that belongs to a canvas without being among its boxes.
    pub fn add_hidden_node(&self, canvas: &Canvas, object: Box<dyn Object>) -> Option<&'a Node> {
        let Node { origin, position, .. } = *self.node;
        let made = self.world.graph.add_node(|id| Node::new(id, canvas.id, origin, position));
        let Some(node) = made else {
            self.report_full();
            return None;
        };
        BuildContext::new(NodeContext { node, ..*self }).install(Ok(object));
        Some(node)
    }

    /// Deletes this box, with its wires.
    pub fn delete_box(&self) {
        let (world, canvas, id) = (self.world, self.canvas(), self.node.id);
        let index = canvas.boxes.borrow().iter().position(|&other| other == id);
        if let Some(index) = index.filter(|_| self.may_edit(BOX_WORK)) {
            let source_of = |wire: &Connection| {
                let source = self.builder().box_at(wire.from).ok().filter(|_| wire.to == index)?;
                Some(source.through_port(world, wire.outlet, |canvas| &canvas.outlets).0)
            };
            let sources = Vec::from_iter(canvas.connections.borrow().iter().filter_map(source_of));
            canvas.boxes.borrow_mut().remove(index);
            canvas.renumber(|old| (old != index).then(|| old - usize::from(old > index)));
            let had_signals = world.retire(std::iter::once(self.node));
            sources.into_iter().for_each(|source| world.drop_wires_to_deleted(source));
            let sides = [&canvas.inlets, &canvas.outlets];
            if sides.iter().any(|ports| ports.borrow().contains(&id)) {
                let ports = canvas.ports();
                sides.iter().for_each(|ports| ports.borrow_mut().retain(|&port| port != id));
                let node = canvas.receiver(world).unwrap_or(self.node);
                NodeContext { world, node }.refit(ports);
            }
            let was_block = canvas.block.get() == Some(id);
            was_block.then(|| canvas.block.take());
            if had_signals || was_block {
                world.rebuild();
            }
        }
    }

    pub(crate) fn clear_canvas(&self) {
        let (world, canvas) = (self.world, self.canvas());
        if !self.may_edit(BOX_WORK) {
            return;
        }
        let (ports, had_signals) = (canvas.ports(), world.retire(canvas.nodes(world)));
        [&canvas.boxes, &canvas.inlets, &canvas.outlets].iter().for_each(|ids| drop(ids.take()));
        canvas.connections.take();
        canvas.block.take();
        self.refit(ports);
        if had_signals {
            world.rebuild();
        }
    }

    pub(crate) fn connect_boxes(
        &self,
        [from, outlet, to, inlet]: [usize; 4],
    ) -> Result<(), String> {
        let (builder, wires) = (self.builder(), &self.canvas().connections);
        if !self.may_edit(1 + wires.borrow().len() / 16) {
            return Ok(());
        }
        let ends = [(from, builder.box_at(from)?), (to, builder.box_at(to)?)];
        let mut made: FxHashSet<_> =
            wires.borrow().iter().filter(|wire| wire.from == from).copied().collect();
        builder.join(ends, (outlet, inlet), &mut made)?;
        if wires.borrow().last().is_some_and(|wire| wire.is_signal) {
            self.world.rebuild();
        }
        Ok(())
    }

    /// As in Pd, a wire that is not there is no mistake.
    pub(crate) fn disconnect_boxes(&self, ends: [usize; 4]) {
        let (world, builder, wires) = (self.world, self.builder(), &self.canvas().connections);
        let is_meant = |wire: &Connection| [wire.from, wire.outlet, wire.to, wire.inlet] == ends;
        let index = wires.borrow().iter().position(is_meant);
        let Some(index) = index.filter(|index| self.may_edit(1 + index / 16)) else { return };
        let wire = wires.borrow_mut().remove(index);
        world.graph.note_edit();
        if wire.is_signal {
            world.rebuild();
        } else if let (Ok(source), Ok(target)) =
            (builder.box_at(wire.from), builder.box_at(wire.to))
        {
            let (source, outlet) =
                source.through_port(world, wire.outlet, |canvas| &canvas.outlets);
            let (target, inlet) = target.through_port(world, wire.inlet, |canvas| &canvas.inlets);
            world.remove_wire(source, outlet, target.id, inlet);
        }
    }

    /// Gives this canvas a new box on its parent if its ports have changed. Wires follow their ports.
    fn refit(&self, old_ports: [Vec<NodeId>; 2]) {
        let (world, canvas) = (self.world, self.canvas());
        canvas.sort_ports(world);
        let new_ports = canvas.ports();
        let Some(parent) = canvas.parent.filter(|_| new_ports != old_ports) else { return };
        let parent = world.canvas(parent);
        let is_owner =
            |node: &Node| node.get::<Subpatch>().is_some_and(|it| it.canvas == canvas.id);
        let index = parent.nodes(world).position(is_owner);
        let Some(index) = index else { return };
        let Some(owner) = self.add_hidden_node(parent, Box::new(Subpatch::around(world, canvas)))
        else {
            return;
        };
        let old_owner = std::mem::replace(&mut parent.boxes.borrow_mut()[index], owner.id);
        if let Some(old_owner) = world.node(old_owner) {
            // Its arguments are among them.
            owner.symbols.swap(&old_owner.symbols);
            world.mark_deleted(old_owner);
        }
        let follow = |side: usize, end: usize, port: &mut usize| {
            let moved =
                || new_ports[side].iter().position(|id| Some(id) == old_ports[side].get(*port));
            end != index || moved().map(|moved| *port = moved).is_some()
        };
        parent.connections.borrow_mut().retain_mut(|wire| {
            follow(0, wire.to, &mut wire.inlet) && follow(1, wire.from, &mut wire.outlet)
        });
        world.replan();
    }

    /// Opens a patch beside the first, as `pd open` does.
    pub(crate) fn open_patch(&self, file: &Path) -> Result<(), String> {
        let (world, count) = (self.world, self.world.graph.nodes_made.get());
        if !self.may_edit(BOX_WORK) {
            return Ok(());
        }
        let canvas = self.load_patch(file)?;
        world.rebuild();
        if self.spend(BOX_WORK * (world.graph.nodes_made.get() - count) as usize) {
            canvas.loadbang_within(world);
        }
        Ok(())
    }

    pub(crate) fn load_patch(&self, file: &Path) -> Result<&'a Canvas, String> {
        let world = self.world;
        if world.graph.opened_patches.borrow().len() >= MAX_OPENED_PATCHES {
            return Err(format!("over the limit of {MAX_OPENED_PATCHES} open patches"));
        }
        let canvas = BuildContext::new(*self).load_file(file, &[], None)?;
        let owner = self.add_hidden_node(world.root(), Box::new(Subpatch::around(world, canvas)));
        world.graph.opened_patches.borrow_mut().extend(owner.map(|owner| owner.id));
        Ok(canvas)
    }

    /// False if this box's canvas is no patch that `pd open` has opened.
    pub fn close_patch(&self) -> bool {
        let world = self.world;
        let is_owner = |node: &&Node| node.canvases(world).any(|it| it.id == self.node.canvas);
        let owner = world
            .graph
            .opened_patches
            .borrow()
            .iter()
            .filter_map(|&id| world.node(id))
            .find(is_owner);
        let Some(owner) = owner else { return false };
        world.graph.opened_patches.borrow_mut().retain(|&id| id != owner.id);
        world.retire(std::iter::once(owner));
        world.rebuild();
        true
    }
}
