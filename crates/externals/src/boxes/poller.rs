//! The hidden box that a patch with externals has. At the start of each block it does what Pd's scheduler would.

use super::external::External;
use super::lifetime;
use crate::api::{bindings, canvases, clocks, outlets, polling};
use crate::boundary::{NativeSection, send_by_name};
use crate::epochs::FREES;
use crate::frame::{Frame, Phase};
use crate::instance::{Instance, Place};
use crate::listing::{self, Listing};
use crate::mailbox::{self, Request};
use crate::patch_state::{PatchState, Unique};
use rustc_hash::FxHashSet;
use santoor_runtime::prelude::*;
use std::cell::RefCell;
use std::sync::Arc;

/// The instance that owns what no box does. It is made on first use, with the poller.
pub fn libraries_instance<'a>(
    cx: &NodeContext,
    patch: &'a Arc<PatchState>,
) -> Result<&'a Arc<Instance>, String> {
    if let Some(instance) = patch.libraries.get() {
        return Ok(instance);
    }
    listing::ADD_ENCLOSING.get_or_init(|| Listing::add_enclosing);
    let (host, _section) = (cx.world.host(), NativeSection::begin(cx.world));
    let add = |object: Box<dyn Object>| {
        host.add_hidden_node(cx.world.root(), object).ok_or("the patch is full")
    };
    let place = Place { patch: patch.id(), node: add(Box::new(Libraries(patch.clone())))?.id };
    let instance = Instance::new(place, canvases::glist_of(&host, patch), 0, "a library".into());
    let node = add(Box::new(Poller {
        patch: patch.clone(),
        frees_seen: Cell::new(None),
        waiting: RefCell::default(),
    }))?;
    NodeContext { node, ..host }.set_clock(host.due_at(host.now()));
    Ok(patch.libraries.get_or_init(|| Arc::new(instance)))
}

struct Libraries(Arc<PatchState>);

class! {
    /// Runs the clocks that belong to a library, and to none of its boxes, and sends what signal code could not.
    Libraries as "#external-libraries" {
        new();
        hooks { tick: run_clock, symbols: note_sweep }
    }
}

impl Libraries {
    fn new(cx: &mut BuildContext) -> Self {
        Self(PatchState::of(cx).clone())
    }

    fn run_clock(&self, cx: &mut MessageContext) {
        let frame = |instance| Frame { cx: **cx, patch: &self.0, instance, phase: Phase::Method };
        self.0.libraries.get().map(frame).inspect(send_deferred).inspect(clocks::tick);
    }

    /// C keeps the text of its symbols, so the patch may forget them, and be told again.
    fn note_sweep(&self, _: &NodeContext, _: &mut dyn FnMut(Symbol)) {
        self.0.symbol_stamp.set(Unique::default());
    }
}

impl Drop for Libraries {
    fn drop(&mut self) {
        self.0.libraries.get().inspect(|instance| lifetime::free(instance));
    }
}

struct Poller {
    patch: Arc<PatchState>,
    /// `None` until the patch plays.
    frees_seen: Cell<Option<u64>>,
    /// The boxes that have no object yet.
    waiting: RefCell<Vec<NodeId>>,
}

class! {
    /// Serves the threads and sockets of externals.
    Poller as "#external-poller" {
        new();
        hooks { tick: poll }
    }
}

impl Poller {
    fn new(cx: &mut BuildContext) -> Self {
        Self {
            patch: PatchState::of(cx).clone(),
            frees_seen: Cell::new(None),
            waiting: RefCell::default(),
        }
    }

    fn poll(&self, cx: &mut MessageContext) {
        let next = Some(cx.world.block_end()).filter(|end| *end > cx.now());
        cx.set_clock(cx.due_at(next.unwrap_or(cx.now().plus_ms(1.0))));
        let has_deferred = !self.patch.deferred.borrow().is_empty();
        let has_news = self.frees_seen.get() != Some(FREES.get());
        let Some(instance) = self
            .patch
            .libraries
            .get()
            .filter(|_| has_news || has_deferred || mailbox::has_any() || polling::has_any())
        else {
            return;
        };
        let frame = Frame { cx: **cx, patch: &self.patch, instance, phase: Phase::Method };
        frame.enter(|| {
            if has_news {
                self.follow_changes(&frame);
            }
            send_deferred(&frame);
            if mailbox::has_any() {
                mailbox::take(self.patch.id())
                    .into_iter()
                    .for_each(|request| answer(&frame, request));
            }
            if polling::has_any() {
                polling::ready(self.patch.id())
                    .into_iter()
                    .for_each(|descriptor| read(&frame, descriptor));
            }
        });
    }

    /// The patch has begun to play, or objects have been freed.
    fn follow_changes(&self, frame: &Frame) {
        let (world, mut waiting) = (frame.cx.world, self.waiting.take());
        if self.frees_seen.replace(Some(FREES.get())).is_none() {
            waiting.extend(
                world.nodes().filter(|node| External::of(node).is_some()).map(|node| node.id),
            );
            let to_remake = bindings::users_of_duplicate_helpers(self.patch.id());
            let to_remake = to_remake.iter().filter_map(|it| Some(it.place.get()?.node));
            for node in FxHashSet::from_iter(to_remake).into_iter().filter_map(|id| world.node(id))
            {
                External::of(node).inspect(|it| it.remake(&NodeContext { world, node }));
            }
            for node in waiting.iter().filter_map(|id| world.node(*id)) {
                External::of(node).inspect(|it| it.resume(&NodeContext { world, node }));
            }
        }
        let is_done = |node| {
            External::of(node).is_none_or(|it| it.finish_waiting(&NodeContext { world, node }))
        };
        waiting.retain(|id| {
            world.node(*id).is_some_and(|node| !node.is_deleted.get() && !is_done(node))
        });
        self.waiting.replace(waiting);
        bindings::update_receivers(frame);
    }
}

fn send_deferred(frame: &Frame) {
    let mut deferred = frame.patch.deferred.take();
    deferred.sort_by_key(|(rank, _)| *rank);
    frame.enter(|| deferred.drain(..).for_each(|(_, request)| answer(frame, request)));
    if frame.patch.deferred.borrow().is_empty() {
        frame.patch.deferred.replace(deferred);
    }
}

fn answer(frame: &Frame, request: Request) {
    // SAFETY: a stored message holds no pointer.
    unsafe {
        match request {
            Request::Outlet(instance, outlet, it) => {
                outlets::send_from(frame, &instance, outlet, it.selector, &it.atoms)
            }
            Request::Name(_, name, it) => send_by_name(name, it.selector, &it.atoms),
            Request::Clock(clock, change) => _ = clocks::apply(frame, &clock, change),
        }
    }
}

fn read(poller: &Frame, descriptor: i32) {
    let Some(watch) = polling::watch_of(descriptor) else { return };
    let frame = poller.on_behalf_of(watch.owner.living().unwrap_or(poller.instance));
    // SAFETY: an object stops watching before it is freed.
    frame.inspect(|frame| frame.enter(|| unsafe { (watch.function)(watch.data, descriptor) }));
}
