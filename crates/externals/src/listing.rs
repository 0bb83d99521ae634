//! A canvas's list of boxes, which some externals walk.
//!
//! As a rule it has only the externals, and the canvases that lead to them. While one that may look further runs, the
//! lists of its patch have every box in Pd's order, with a proxy for each of santoor's own.

use crate::abi::CObject;
use crate::frame::Frame;
use crate::glist::{Glist, ListedObjects};
use crate::lock::Locked;
use rustc_hash::FxHashMap;
use santoor_runtime::Node;
use santoor_runtime::prelude::{NodeContext, NodeId};
use std::sync::{Arc, OnceLock};

type AddEnclosing = fn(&mut Listing, &Frame, &NodeContext, &Arc<Glist>);

static SHOWN: Locked<Option<Listing>> = Locked::new(None);
/// Adds the canvases around a box. `boxes` sets it, since that module imports this one and cannot be called from here.
pub static ADD_ENCLOSING: OnceLock<AddEnclosing> = OnceLock::new();

/// The whole lists of one patch, as of one edit.
#[derive(Default)]
pub struct Listing {
    version: (u64, u64),
    pub objects: ListedObjects,
    /// By the receiver of each canvas.
    pub lists: FxHashMap<NodeId, List>,
    pub nodes: FxHashMap<*mut CObject, NodeId>,
    /// The receiver of each canvas. After a reload a canvas has two addresses, since kept objects know the older.
    pub receivers: FxHashMap<*mut CObject, NodeId>,
    /// The ends of the wires that have been asked for, with `None` after the last of each outlet.
    wire_ends: Vec<Option<(*mut CObject, usize)>>,
    first_wires: FxHashMap<(NodeId, usize), usize>,
}

pub struct List {
    pub canvas: *mut CObject,
    pub boxes: Vec<*mut CObject>,
}

/// Gives the frame's patch whole lists, if it has none or has been edited since.
pub fn show(frame: &Frame) {
    let version = (frame.patch.id(), frame.cx.world.edit_count());
    let is_current = |it: &Listing| {
        it.version == version && it.receivers.contains_key(&frame.instance.glist.object())
    };
    if SHOWN.with(|shown| shown.as_ref().is_some_and(is_current)) {
        return;
    }
    let earlier = SHOWN.with(|shown| shown.take_if(|it| it.version == version));
    hide();
    let mut listing = earlier.unwrap_or_else(|| Listing { version, ..Listing::default() });
    ADD_ENCLOSING.get().inspect(|add| add(&mut listing, frame, &frame.cx, &frame.instance.glist));
    SHOWN.with(|shown| *shown = Some(listing));
}

/// Call it before an external joins or leaves its canvas.
pub fn hide() {
    if let Some(listing) = SHOWN.with(Option::take) {
        listing.objects.glists.iter().for_each(|glist| glist.show_members());
    }
}

/// A box that asks for its canvas while it is made may walk it from then on, if its library can.
pub fn note_canvas_request(frame: &Frame) {
    if frame.instance.may_walk.get() && frame.instance.object.get().is_null() {
        begin_walking(frame);
    }
}

pub fn begin_walking(frame: &Frame) {
    frame.instance.walks.set(true);
    frame.instance.note_copy();
    show(frame);
}

/// As [`show`], and also lists a canvas that may lie elsewhere in the patch.
pub fn show_canvas(frame: &Frame, inside: &NodeContext, glist: &Arc<Glist>) {
    show(frame);
    if let Some(mut listing) = SHOWN.with(Option::take) {
        ADD_ENCLOSING.get().inspect(|add| add(&mut listing, frame, inside, glist));
        SHOWN.with(|shown| *shown = Some(listing));
    }
}

/// Gives `None` while no lists of this patch are shown.
fn with_listing<T>(frame: &Frame, work: impl FnOnce(&mut Listing) -> Option<T>) -> Option<T> {
    SHOWN.with(|shown| work(shown.as_mut().filter(|it| it.version.0 == frame.patch.id())?))
}

/// The box that an object in a list stands for.
pub fn node_of<'a>(frame: &Frame<'a>, object: *mut CObject) -> Option<&'a Node> {
    let id = with_listing(frame, |it| {
        let object = it.receivers.get(&object).map_or(object, |id| it.lists[id].canvas);
        it.nodes.get(&object).copied()
    });
    frame.cx.world.node(id?).filter(|node| !node.is_deleted.get())
}

pub fn receiver_of<'a>(frame: &Frame<'a>, glist: &Glist) -> Option<&'a Node> {
    frame.cx.world.node(with_listing(frame, |it| it.receivers.get(&glist.object()).copied())?)
}

/// Where the wires of an outlet begin, for [`wire_end`].
pub fn first_wire(frame: &Frame, object: *mut CObject, outlet: usize) -> Option<usize> {
    let (world, node) = (frame.cx.world, node_of(frame, object)?);
    let canvas = world.canvas(node.canvas);
    let (boxes, wires) = (canvas.boxes.borrow(), canvas.connections.borrow());
    with_listing(frame, |Listing { lists, nodes, wire_ends, first_wires, .. }| {
        let list = &lists.get(&canvas.receiver(world)?.id)?.boxes;
        let object_at = |index| list.iter().find(|it| nodes.get(*it) == boxes.get(index)).copied();
        Some(*first_wires.entry((node.id, outlet)).or_insert_with(|| {
            let own = wires.iter().filter(|it| boxes[it.from] == node.id && it.outlet == outlet);
            let first = wire_ends.len();
            wire_ends.extend(own.filter_map(|it| Some((object_at(it.to)?, it.inlet))).map(Some));
            wire_ends.push(None);
            first
        }))
    })
}

/// The object and inlet that a wire leads to. The outlet's next wire, if it has one, has the next number.
pub fn wire_end(frame: &Frame, wire: usize) -> Option<(*mut CObject, usize)> {
    with_listing(frame, |it| *it.wire_ends.get(wire)?)
}
