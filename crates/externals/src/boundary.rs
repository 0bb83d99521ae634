//! Calls from the patch into native code and back, and what must be brought up to date at each.
//!
//! Externals read four things without asking: a symbol's `s_thing`, the words of an array, a `[value]`, and a canvas's boxes.

use crate::abi::{CAtom, CClass, CSymbol, Pd, Sym, atoms};
use crate::api::globals;
use crate::convert;
use crate::epochs;
use crate::frame::{self, Frame, Phase};
use crate::host;
use crate::instance::StoredMessage;
use crate::library;
use crate::lock::{self, Locked};
use crate::mailbox::{self, Request};
use crate::symbols::{Entry, s_list};
use santoor_runtime::Node;
use santoor_runtime::prelude::{MessageContext, NodeContext};
use santoor_runtime::shared::table::Table;
use santoor_runtime::shared::variable::Variable;
use std::cell::Cell;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The patch whose receivers the symbols show, and the generation of its names then.
static SHOWN: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
static WITH_RECEIVERS: Locked<Vec<&'static Entry>> = Locked::new(Vec::new());

static RECEIVERS_NAME: CSymbol = CSymbol::new(c"bindlist");
static mut RECEIVERS_CLASS: CClass = CClass::taking_anything(&RECEIVERS_NAME, send_to_receivers);

/// Takes the lock, and keeps the patch's messages from being suspended, until it is dropped.
pub struct NativeSection<'a> {
    is_in_native_code: &'a Cell<bool>,
    outermost: Option<lock::Guard>,
}

impl<'a> NativeSection<'a> {
    #[inline(always)]
    pub fn begin(world: &'a santoor_runtime::World) -> Self {
        let is_in_native_code = &world.status.is_in_native_code;
        let is_nested = is_in_native_code.replace(true);
        Self { is_in_native_code, outermost: (!is_nested).then(lock::hold) }
    }
}

impl Drop for NativeSection<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.is_in_native_code.set(self.outermost.is_none());
    }
}

impl Frame<'_> {
    /// Runs native code on behalf of this frame's box.
    #[inline(always)]
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        let _section = NativeSection::begin(self.cx.world);
        self.show_patch();
        self.enter_shown(work)
    }

    /// For a caller that has begun a section, and shown the patch in it.
    #[inline(always)]
    pub fn enter_shown<T>(&self, work: impl FnOnce() -> T) -> T {
        self.lend_copies();
        let result = frame::run_as(Some(self), work);
        self.take_values_back();
        result
    }

    /// Lets a box send from inside native code. No panic may unwind through that.
    #[inline(always)]
    pub fn call_patch(&self, node: &Node, work: impl FnOnce(&mut MessageContext)) {
        self.take_values_back();
        let cx = NodeContext { node, ..self.cx };
        if catch_unwind(AssertUnwindSafe(|| cx.enter(work))).is_err() {
            cx.world.report_panic(node);
        }
        self.show_patch();
        self.lend_copies();
    }

    /// Sends to the first inlet of a box of the patch.
    pub unsafe fn send_to_node(&self, node: &Node, selector: Sym, atoms: &[CAtom]) {
        self.call_patch(node, |cx| self.with_message(selector, atoms, |it| cx.receive(0, it)));
    }

    /// Whether what it sends has to wait.
    #[inline(always)]
    pub fn is_in_signal_code(&self) -> bool {
        matches!(self.phase, Phase::DspMethod | Phase::Perform)
    }

    #[inline(always)]
    pub fn show_patch(&self) {
        let generation = self.cx.world.names.generation();
        if SHOWN[0].load(Relaxed) != self.patch.id() || SHOWN[1].load(Relaxed) != generation {
            self.show_receivers();
        }
    }

    #[inline(always)]
    fn lend_copies(&self) {
        if self.instance.has_copies.get() {
            self.update_copies();
        }
    }

    /// Nearly every box changes the names while a patch is built, so a constructor does without.
    #[cold]
    fn show_receivers(&self) {
        epochs::WIRES.advance();
        globals::show_dsp_state(self.cx.world);
        let (names, ours) = (&self.cx.world.names, self.patch.receivers.borrow());
        if self.phase == Phase::Constructor && SHOWN[0].load(Relaxed) == self.patch.id() {
            return;
        }
        if SHOWN[0].load(Relaxed) != self.patch.id() {
            globals::show(self.cx.world);
        }
        WITH_RECEIVERS.with(|entries| {
            let earlier = entries.len();
            entries.iter().for_each(|entry| entry.has_receiver.set(false));
            names.visit_bindings(|name, node| {
                let entry = convert::entry_of(&self.cx, name);
                if ours.get(&name) != Some(&node) && !entry.has_receiver.replace(true) {
                    entries.push(entry);
                }
            });
            entries.iter().for_each(|entry| update_thing(entry));
            entries.drain(..earlier);
        });
        SHOWN[0].store(self.patch.id(), Relaxed);
        SHOWN[1].store(names.generation(), Relaxed);
    }

    #[inline(never)]
    fn update_copies(&self) {
        if self.instance.walks.get() && !self.is_in_signal_code() {
            crate::listing::show(self);
        }
        for array in self.instance.arrays.borrow_mut().iter_mut() {
            let table = self.cx.find::<Table>(array.name);
            if table
                .is_some_and(|(_, table)| table.samples.lend_words(&self.cx, &mut array.current))
            {
                self.instance.dsp_call.take();
                epochs::CHAINS.advance();
            }
        }
        for value in self.instance.values.borrow_mut().iter_mut() {
            let entry = value.name.entry();
            Variable::find(&self.cx, entry.hash).inspect(|it| entry.value.set(it.get() as f32));
            value.seen = entry.value.get();
        }
    }

    #[inline(always)]
    fn take_values_back(&self) {
        #[inline(never)]
        fn take_back(frame: &Frame) {
            for value in frame.instance.values.borrow_mut().iter_mut() {
                let entry = value.name.entry();
                if std::mem::replace(&mut value.seen, entry.value.get()) != value.seen {
                    Variable::find(&frame.cx, entry.hash).inspect(|it| it.set(value.seen.into()));
                }
            }
        }
        if self.instance.has_copies.get() {
            take_back(self);
        }
    }
}

/// A C object that has a name to itself is the name's `s_thing`, as libraries expect. Otherwise a proxy is.
pub fn update_thing(entry: &'static Entry) {
    entry.receivers.set(&raw mut RECEIVERS_CLASS);
    entry.symbol.thing.set(match (&entry.bindings.borrow()[..], entry.has_receiver.get()) {
        ([], false) => std::ptr::null_mut(),
        ([only], false) => only.target,
        _ => entry.receivers.as_ptr(),
    });
}

unsafe extern "C" fn send_to_receivers(
    proxy: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let entry = &*proxy.byte_sub(std::mem::offset_of!(Entry, receivers)).cast::<Entry>();
    send_by_name(entry.symbol, selector.unwrap_or(&s_list), atoms(count, first));
}

pub unsafe fn send_by_name(name: Sym, selector: Sym, atoms: &[CAtom]) {
    let stored = || StoredMessage::new(selector, atoms);
    let now = |frame: &Frame| {
        if frame.phase == Phase::Setup {
            library::register(|it| it.messages.push((name, stored())));
        }
        frame.call_patch(frame.cx.node, |cx| {
            frame.with_message(selector, atoms, |message| cx.send_to(frame.symbol(name), message))
        });
    };
    send_now_or_later(now, || Request::Name(frame::owner(), name, stored()));
}

/// A message has to wait if it comes from signal code, or from no box.
pub fn send_now_or_later(now: impl FnOnce(&Frame), later: impl Fn() -> Request) {
    let handled = host::with_frame(|frame| match frame.phase {
        Phase::Repeat => {}
        Phase::DspMethod | Phase::Perform => {
            let (patch, libraries) = (frame.patch, frame.patch.libraries.get());
            let mut deferred = patch.deferred.borrow_mut();
            if deferred.len() < mailbox::MAX_REQUESTS {
                deferred.push((frame.cx.node.rank.get(), later()));
            }
            frame
                .cx
                .world
                .status
                .awaits_sound
                .set(libraries.and_then(|it| Some(it.place.get()?.node)));
        }
        _ => now(frame),
    });
    handled.unwrap_or_else(|| mailbox::post(later()));
}
