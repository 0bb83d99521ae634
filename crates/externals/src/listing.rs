//! A canvas's list of boxes, which some externals walk.
//!
//! As a rule it has only the externals, and the canvases that lead to them. While one that may look further runs, the
//! lists of its patch have every box in Pd's order, with a proxy for each of santoor's own.

use crate::abi::{CAtom, CClass, CObject, Pd, Sym, atoms, box_kind, flag};
use crate::api::binbufs::Binbuf;
use crate::api::{canvases, globals, inlets, objects, outlets};
use crate::boxes::External;
use crate::frame::{self, Frame, Phase};
use crate::glist::Glist;
use crate::lock::Locked;
use crate::symbols::{self, s_list, s_signal};
use crate::{console, convert};
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::{NodeContext, NodeId};
use santoor_runtime::structure::Subpatch;
use santoor_runtime::{Canvas, Node};
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Arc;

static SHOWN: Locked<Option<Listing>> = Locked::new(None);
/// The classes of proxies, by their names.
static CLASSES: Locked<BTreeMap<&str, Pd>> = Locked::new(BTreeMap::new());

/// What a patch keeps from one listing to the next, since an external may hold their addresses or move them.
#[derive(Clone, Default)]
pub struct Parts {
    /// By the birth of each one's node.
    proxies: FxHashMap<u64, Arc<Proxy>>,
    glists: Vec<Arc<Glist>>,
}

/// The whole lists of one patch, as of one edit.
#[derive(Default)]
struct Listing {
    version: (u64, u64),
    parts: Parts,
    /// By the receiver of each canvas.
    lists: FxHashMap<NodeId, List>,
    nodes: FxHashMap<*mut CObject, NodeId>,
    /// The receiver of each canvas. After a reload a canvas has two addresses, since kept objects know the older.
    receivers: FxHashMap<*mut CObject, NodeId>,
    /// The ends of the wires that have been asked for, with `None` after the last of each outlet.
    wire_ends: Vec<Option<(*mut CObject, usize)>>,
    first_wires: FxHashMap<(NodeId, usize), usize>,
}

struct List {
    canvas: *mut CObject,
    boxes: Vec<*mut CObject>,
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
    listing.add_enclosing(frame, &frame.cx, &frame.instance.glist);
    SHOWN.with(|shown| *shown = Some(listing));
}

/// Call it before an external joins or leaves its canvas.
pub fn hide() {
    if let Some(listing) = SHOWN.with(Option::take) {
        listing.parts.glists.iter().for_each(|glist| glist.show_members());
    }
}

/// A box that asks for its canvas while it is made may walk it from then on, if its library can.
pub fn note_asked(frame: &Frame) {
    if frame.instance.may_walk.get() && frame.instance.object.get().is_null() {
        begin_walking(frame);
    }
}

pub fn begin_walking(frame: &Frame) {
    frame.instance.walks.set(true);
    frame.instance.note_copy();
    show(frame);
}

/// As [`show`], and for a canvas that need not lie around the frame's box.
pub fn show_canvas(frame: &Frame, inside: &NodeContext) {
    show(frame);
    if let Some(mut listing) = SHOWN.with(Option::take) {
        listing.add_enclosing(frame, inside, &canvases::glist_of(inside, frame.patch));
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

impl Listing {
    /// No list leads to a copy of a clone, or to a canvas that is still being filled. `glist` stands for that of `cx`.
    fn add_enclosing(&mut self, frame: &Frame, cx: &NodeContext, glist: &Arc<Glist>) {
        let mut unlinked = Vec::from_iter(pair_up(cx, glist));
        for canvas in Vec::from_iter(cx.enclosing()).into_iter().rev() {
            self.add_canvas(frame, canvas, &mut unlinked);
        }
        for (glist, receiver) in unlinked {
            let Some(list) = self.lists.get(&receiver.id) else { continue };
            if self.receivers.insert(glist.object(), receiver.id).is_none() {
                let canvas = cx.world.canvas(receiver.canvas);
                let [inlets, outlets] = [&canvas.inlets, &canvas.outlets].map(|ports| {
                    let is_signal = |id: &NodeId| cx.world.node(*id).is_some_and(Node::is_signal);
                    Vec::from_iter(ports.borrow().iter().map(is_signal))
                });
                // SAFETY: the listing keeps its proxies and canvases, and is hidden before an external is freed.
                unsafe {
                    set_ports(glist.object(), &inlets, &outlets);
                    glist.show_all(&list.boxes);
                }
                self.parts.glists.push(glist);
            }
        }
        frame.patch.listed.replace(self.parts.clone());
    }

    /// `unlinked` gathers every glist that stands for a canvas.
    fn add_canvas<'a>(
        &mut self,
        frame: &Frame<'a>,
        canvas: &'a Canvas,
        unlinked: &mut Vec<(Arc<Glist>, &'a Node)>,
    ) -> Option<*mut CObject> {
        let world = frame.cx.world;
        let receiver = canvas.receiver(world)?;
        if let Some(known) = self.lists.get(&receiver.id) {
            return Some(known.canvas);
        }
        let new = || canvases::glist_of(&NodeContext { world, node: receiver }, frame.patch);
        let glist = frame.patch.known_glist(receiver.id).unwrap_or_else(new);
        let mut list = List { canvas: glist.object(), boxes: Vec::new() };
        unlinked.push((glist, receiver));
        for node in canvas.nodes(world).filter(|node| !node.is_being_made.get()) {
            let cx = NodeContext { world, node };
            let external = External::of(node).map(External::instance);
            let external = external.filter(|it| !it.object.get().is_null());
            unlinked.extend(external.iter().flat_map(|it| pair_up(&cx, &it.glist)));
            let inner = node.get::<Subpatch>().map(|it| world.canvas(it.canvas));
            let object = external
                .map(|it| it.object.get())
                .or_else(|| self.add_canvas(frame, inner?, unlinked))
                .unwrap_or_else(|| self.add_proxy(frame, &cx));
            self.nodes.insert(object, node.id);
            list.boxes.push(object);
        }
        Some(self.lists.entry(receiver.id).or_insert(list).canvas)
    }

    fn add_proxy(&mut self, frame: &Frame, cx: &NodeContext) -> *mut CObject {
        let known = frame.patch.listed.borrow().proxies.get(&cx.node.birth).cloned();
        let proxy = known.unwrap_or_else(|| Arc::new(Proxy::of(cx)));
        self.parts.proxies.entry(cx.node.birth).or_insert(proxy).0
    }
}

/// A glist and those around it, each with the receiver of its canvas.
fn pair_up<'a>(
    cx: &NodeContext<'a>,
    innermost: &Arc<Glist>,
) -> impl Iterator<Item = (Arc<Glist>, &'a Node)> {
    let glists = std::iter::successors(Some(innermost.clone()), |it| it.parent.clone());
    // A library is set up on the outermost canvas, whichever box has asked for it.
    let canvases =
        cx.enclosing().skip(cx.enclosing().count().saturating_sub(innermost.depth() + 1));
    let world = cx.world;
    glists.zip(canvases.filter_map(|canvas| canvas.receiver(world)))
}

/// Gives an object of ours these ports, each of which takes signals or does not.
pub unsafe fn set_ports(object: *mut CObject, inlets: &[bool], outlets: &[bool]) {
    objects::free_ports(object);
    let selector = |is_signal: &bool| is_signal.then_some(&s_signal);
    inlets.iter().for_each(|it| _ = inlets::inlet_new(object, object.cast(), selector(it), None));
    outlets.iter().for_each(|it| _ = outlets::outlet_new(object, selector(it)));
}

/// A box of santoor's own. It has that box's class name, words, place and ports, and passes messages on to it.
struct Proxy(*mut CObject);

// SAFETY: it is used only under the lock, and shares nothing when it is freed.
unsafe impl Send for Proxy {}
// SAFETY: as above.
unsafe impl Sync for Proxy {}

impl Proxy {
    fn of(cx: &NodeContext) -> Self {
        let (node, syntax) = (cx.node, cx.world.registry.builtins.syntax);
        let (name, words) = (node.object().map(|it| it.class().names[0]), convert::words_of(cx));
        let (class, kind) = match name {
            // Pd has one class for comments, and for boxes that are empty or have failed.
            None if words.is_none() => (globals::text_class(), box_kind::COMMENT),
            None => (globals::text_class(), box_kind::OBJECT),
            Some(name) if name == syntax.message_box => (class_of("message"), box_kind::MESSAGE),
            Some(name) if name == syntax.number_box => (class_of("gatom"), box_kind::ATOM),
            Some(port @ ("inlet~" | "outlet~")) => {
                (class_of(port.trim_end_matches('~')), box_kind::OBJECT)
            }
            Some(name) => (class_of(name.trim_start_matches('#')), box_kind::OBJECT),
        };
        let [inlets, outlets] = [&node.shape().inlets, &node.shape().outlets].map(|ports| {
            let shown = ports.iter().take_while(|(kind, _)| !kind.is_hidden());
            Vec::from_iter(shown.map(|(kind, _)| kind.is_signal()))
        });
        // SAFETY: the class is of objects, and this one is new.
        unsafe {
            let object = objects::pd_new(class).cast::<CObject>();
            (*object).binbuf = Binbuf::allocate(words.unwrap_or_default()).cast();
            (*object).box_kind = kind;
            (*object).place_at(node.position);
            set_ports(object, &inlets, &outlets);
            Self(object)
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        // SAFETY: no list leads to it any more.
        unsafe { objects::pd_free(self.0.cast()) }
    }
}

pub const fn proxy_class(name: Sym) -> CClass {
    let mut class = CClass::taking_anything(name, send_to_box);
    class.flags = flag::GRAPHICAL | flag::PATCHABLE;
    class
}

fn class_of(name: &'static str) -> Pd {
    let new = || Box::into_raw(Box::new(proxy_class(symbols::intern(name))));
    CLASSES.with(|all| *all.entry(name).or_insert_with(new))
}

unsafe extern "C" fn send_to_box(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let selector = selector.unwrap_or(&s_list);
    let sent = frame::with(|frame| {
        let node = node_of(frame, target.cast()).filter(|_| !frame.is_in_signal_code());
        let node = node.filter(|node| !node.shape().inlets.is_empty())?;
        if frame.phase != Phase::Repeat {
            frame.call_patch(node, |cx| {
                frame.with_message(selector, atoms(count, first), |it| cx.receive(0, it))
            });
        }
        Some(())
    });
    if sent.flatten().is_none() {
        let (selector, class) = (selector.text(), (**target).name.text());
        console::error(format_args!("`{selector}` cannot reach a box of the class {class}"));
    }
}
