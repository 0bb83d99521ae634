//! Fills a [`Listing`] with the boxes of a patch.

use super::external::External;
use super::proxies::{proxy_of, set_ports};
use crate::abi::CObject;
use crate::api::canvases;
use crate::frame::Frame;
use crate::glist::Glist;
use crate::listing::{List, Listing};
use santoor_runtime::prelude::{NodeContext, NodeId};
use santoor_runtime::structure::Subpatch;
use santoor_runtime::{Canvas, Node};
use std::sync::Arc;

impl Listing {
    /// No list leads to a copy of a clone, or to a canvas that is still being filled. `glist` stands for that of `cx`.
    pub fn add_enclosing(&mut self, frame: &Frame, cx: &NodeContext, glist: &Arc<Glist>) {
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
                self.objects.glists.push(glist);
            }
        }
        frame.patch.listed.replace(self.objects.clone());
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
        let proxy = known.unwrap_or_else(|| Arc::new(proxy_of(cx)));
        self.objects.proxies.entry(cx.node.birth).or_insert(proxy).object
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
