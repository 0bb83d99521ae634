//! Outlets, by which an external's messages enter the patch.

use crate::abi::{CAtom, CObject, COutlet, CPointer, Pd, Sym, atoms};
use crate::boundary::send_now_or_later;
use crate::frame::{self, Frame, Phase};
use crate::instance::{Instance, StoredMessage};
use crate::mailbox::Request;
use crate::symbols::{s_, s_bang, s_float, s_list, s_pointer, s_signal, s_symbol};
use crate::{dispatch, epochs};
use santoor_runtime::Node;
use santoor_runtime::prelude::{MessageContext, NodeContext};
use std::cell::Cell;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

#[repr(C)]
pub struct Outlet {
    c: COutlet,
    /// It holds while [`epochs::WIRES`] has this value.
    epoch: Cell<u64>,
    shortcut: Cell<Option<Shortcut>>,
}

/// An outlet's only wire, if that leads to another external. A message then crosses it as it would in Pd, unconverted.
#[derive(Clone, Copy)]
struct Shortcut {
    inlet: NonNull<Pd>,
    node: *const Node,
    instance: *const Instance,
}

pub unsafe extern "C" fn outlet_new(owner: *mut CObject, selector: Option<Sym>) -> *mut COutlet {
    let c = COutlet {
        owner,
        next: null_mut(),
        connections: null_mut(),
        selector,
        instance: null(),
        index: 0,
    };
    let outlet =
        Box::into_raw(Box::new(Outlet { c, epoch: Cell::new(0), shortcut: Cell::new(None) }))
            .cast();
    *CObject::outlets(owner)
        .last()
        .map_or(&raw mut (*owner).outlets, |last| &raw mut (*last).next) = outlet;
    outlet
}

pub unsafe extern "C" fn outlet_free(outlet: *mut COutlet) {
    let owner = (*outlet).owner;
    let before = CObject::outlets(owner).find(|it| (**it).next == outlet);
    *before.map_or(&raw mut (*owner).outlets, |it| &raw mut (*it).next) = (*outlet).next;
    drop(Box::from_raw(outlet.cast::<Outlet>()));
}

pub extern "C" fn outlet_getsymbol(outlet: &COutlet) -> Option<Sym> {
    outlet.selector
}

impl Outlet {
    /// False if there is no shortcut, or it has yet to be looked for.
    #[inline(always)]
    unsafe fn take_shortcut(&self, atoms: usize, deliver: impl FnOnce(*mut Pd)) -> bool {
        let Some(Shortcut { inlet, node, instance }) = self.shortcut.get() else { return false };
        let is_taken = frame::with(
            #[inline(always)]
            |frame| {
                self.epoch.get() == epochs::WIRES.get()
                    && frame.phase == Phase::Method
                    && frame.cx.count_send(
                        atoms,
                        #[inline(always)]
                        || {
                            let (cx, instance) = (
                                NodeContext { node: &*node, ..frame.cx },
                                ManuallyDrop::new(Arc::from_raw(instance)),
                            );
                            frame::run_as(
                                Some(&Frame { cx, instance: &instance, ..*frame }),
                                || deliver(inlet.as_ptr()),
                            )
                        },
                    )
            },
        );
        is_taken == Some(true)
    }

    /// Copies of arrays are brought up to date, and a reload or the panel sees a message, only on the way through the patch.
    #[cold]
    fn find_shortcut(&self, Frame { cx, patch, instance, .. }: &Frame) -> Option<Shortcut> {
        let mut wires = cx.world.targets_of(cx.node, self.c.index);
        let (node, inlet) = wires.next().filter(|_| wires.next().is_none())?;
        let target = patch.instances.borrow().get(&node.id)?.upgrade()?;
        let inlet = NonNull::new(*target.inlets.borrow().get(inlet)?)?;
        let is_plain =
            !instance.has_copies.get() && !target.has_copies.get() && target.is_in(patch.id());
        let is_unwatched = !cx.world.is_loading() && !cx.world.settings.internal.is_inspectable;
        (is_plain && is_unwatched).then_some(Shortcut {
            inlet,
            node,
            instance: Arc::as_ptr(&target),
        })
    }

    /// Runs `send` if the outlet's own box is in a method, as it nearly always is.
    #[inline(always)]
    unsafe fn send_from_own_box(
        &self,
        send: impl FnOnce(&Frame, &mut MessageContext, usize),
    ) -> bool {
        let is_sent = frame::with(
            #[inline(always)]
            |frame| {
                let is_own = frame.phase == Phase::Method
                    && self.c.instance == Arc::as_ptr(frame.instance).cast();
                if is_own {
                    if self.epoch.replace(epochs::WIRES.get()) != epochs::WIRES.get() {
                        self.shortcut.set(self.find_shortcut(frame));
                    }
                    frame.call_patch(
                        frame.cx.node,
                        #[inline(always)]
                        |cx| send(frame, cx, self.c.index),
                    );
                }
                is_own
            },
        );
        is_sent == Some(true)
    }
}

#[inline(never)]
unsafe fn send_otherwise(outlet: *const Outlet, selector: Sym, atoms: &[CAtom]) {
    let (address, index) = ((*outlet).c.instance.cast::<Instance>(), (*outlet).c.index);
    if address.is_null() {
        return;
    }
    Arc::increment_strong_count(address);
    let instance = Arc::from_raw(address);
    send_now_or_later(
        |frame| send_from(frame, &instance, index, selector, atoms),
        || Request::Outlet(instance.clone(), index, StoredMessage::new(selector, atoms)),
    );
}

/// For the outlet of any box. One in another version of the patch sends nothing.
pub unsafe fn send_from(
    frame: &Frame,
    instance: &Arc<Instance>,
    outlet: usize,
    selector: Sym,
    atoms: &[CAtom],
) {
    if let Some(sender) = frame.on_behalf_of(instance) {
        frame.call_patch(sender.cx.node, |cx| {
            frame.with_message(selector, atoms, |message| cx.send(outlet, message))
        });
    }
}

/// Each way has a function of its own, so that the short one saves no registers for the other.
macro_rules! outlet_function {
    ($name:ident($($argument:ident: $type:ty),*), $count:expr, |$inlet:ident| $deliver:expr, |$frame:pat_param, $cx:ident, $index:ident| $send:expr, $selector:expr, $atoms:expr) => {
        pub unsafe extern "C" fn $name(outlet: *const Outlet $(, $argument: $type)*) {
            #[inline(never)]
            unsafe fn through_patch(outlet: *const Outlet $(, $argument: $type)*) {
                if !(*outlet).send_from_own_box(#[inline(always)] |$frame, $cx, $index| $send) {
                    send_otherwise(outlet, $selector, $atoms);
                }
            }
            if !(*outlet).take_shortcut($count, #[inline(always)] |$inlet| $deliver) {
                through_patch(outlet $(, $argument)*);
            }
        }
    };
}

outlet_function!(
    outlet_bang(),
    0,
    |inlet| dispatch::pd_bang(inlet),
    |_, cx, index| cx.send_bang(index),
    &s_bang,
    &[]
);
outlet_function!(
    outlet_float(value: f32),
    0,
    |inlet| dispatch::pd_float(inlet, value),
    |_, cx, index| cx.send_float(index, value),
    &s_float,
    &[CAtom::of_float(value)]
);
outlet_function!(
    outlet_symbol(symbol: Option<Sym>),
    0,
    |inlet| dispatch::pd_symbol(inlet, symbol.unwrap_or(&s_)),
    |frame, cx, index| cx.send_symbol(index, frame.symbol(symbol.unwrap_or(&s_))),
    &s_symbol,
    &[CAtom::of_symbol(symbol.unwrap_or(&s_))]
);
outlet_function!(
    outlet_anything(selector: Option<Sym>, count: c_int, first: *const CAtom),
    count.max(0) as usize,
    |inlet| dispatch::pd_typedmess(inlet, selector, count, first),
    |frame, cx, index| frame.with_message(selector.unwrap_or(&s_list), atoms(count, first), |it| cx.send(index, it)),
    selector.unwrap_or(&s_list),
    atoms(count, first)
);
outlet_function!(
    outlet_list(_selector: Option<Sym>, count: c_int, first: *const CAtom),
    count.max(0) as usize,
    |inlet| dispatch::pd_list(inlet, None, count, first),
    |frame, cx, index| frame.with_message(&s_list, atoms(count, first), |it| cx.send(index, it)),
    &s_list,
    atoms(count, first)
);

pub unsafe extern "C" fn outlet_pointer(outlet: *const Outlet, pointer: *mut CPointer) {
    send_otherwise(outlet, &s_pointer, &[CAtom::of_pointer(pointer)]);
}

/// Whether each outlet of an object carries a signal.
pub unsafe fn kinds_of(object: *const CObject) -> impl Iterator<Item = bool> {
    CObject::outlets(object).map(|outlet| (*outlet).selector == Some(&s_signal))
}

pub unsafe extern "C" fn obj_noutlets(object: *const CObject) -> c_int {
    kinds_of(object).count() as c_int
}

pub unsafe extern "C" fn obj_nsigoutlets(object: *const CObject) -> c_int {
    kinds_of(object).filter(|is_signal| *is_signal).count() as c_int
}

pub unsafe extern "C" fn obj_issignaloutlet(object: *const CObject, index: c_int) -> c_int {
    kinds_of(object).nth(index as usize).unwrap_or(false).into()
}
