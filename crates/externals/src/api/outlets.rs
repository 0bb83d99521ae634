//! Outlets, by which an external's messages enter the patch.

use crate::abi::{CAtom, CObject, COutlet, CPointer, Pd, Sym, atoms};
use crate::boundary::send_now_or_later;
use crate::frame::{self, Frame, Phase};
use crate::instance::{Instance, StoredMessage};
use crate::mailbox::Request;
use crate::symbols::{s_, s_bang, s_float, s_list, s_pointer, s_signal, s_symbol};
use crate::{dispatch, epochs};
use santoor_runtime::prelude::{Message, NodeContext};
use santoor_runtime::{Content, LastSent, Node};
use std::cell::Cell;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::sync::Arc;

#[repr(C)]
pub struct Outlet {
    c: COutlet,
    /// The route holds while [`epochs::WIRES`] has this value.
    epoch: Cell<u64>,
    route: Cell<Route>,
}

/// Where an outlet's messages go. Most need not be converted for the patch.
#[derive(Clone, Copy)]
struct Route {
    way: Way,
    /// The outlet's own box, or for [`Way::Direct`] the one that it leads to.
    node: *const Node,
    instance: *const Instance,
    inlet: *mut Pd,
    last_sent: *const Cell<LastSent>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Unwired,
    /// Its only wire leads to another external.
    Direct,
    ThroughPatch,
}

impl Route {
    const fn through_patch(node: *const Node) -> Self {
        Self {
            way: Way::ThroughPatch,
            node,
            instance: null(),
            inlet: null_mut(),
            last_sent: null(),
        }
    }

    /// Copies of arrays are brought up to date, and loadbang or the panel sees a message, only on the way through the patch.
    fn shortcut(Frame { cx, patch, instance, .. }: &Frame, outlet: usize) -> Option<Self> {
        if cx.world.is_loading() || cx.world.settings.internal.is_inspectable {
            return None;
        }
        let last_sent = cx.node.last_sent(outlet)?;
        let mut wires = cx.world.targets_of(cx.node, outlet);
        let Some((node, inlet)) = wires.next() else {
            return Some(Self { way: Way::Unwired, last_sent, ..Self::through_patch(cx.node) });
        };
        let target = patch.instances.borrow().get(&node.id)?.upgrade()?;
        let inlet = *target.inlets.borrow().get(inlet)?;
        let has_copies = instance.has_copies.get() || target.has_copies.get();
        (wires.next().is_none() && !has_copies && target.is_in(patch.id())).then_some(Self {
            way: Way::Direct,
            node,
            instance: Arc::as_ptr(&target),
            inlet,
            last_sent,
        })
    }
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
    let (epoch, route) = (Cell::new(0), Cell::new(Route::through_patch(null())));
    let outlet = Box::into_raw(Box::new(Outlet { c, epoch, route })).cast();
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
    /// The frame of the method that sends, if the route is up to date. It outlives the call that asks.
    #[inline(always)]
    unsafe fn routed_in<'a>(&self) -> Option<&'a Frame<'a>> {
        let is_routed =
            |frame: &Frame| frame.phase == Phase::Method && self.epoch.get() == epochs::WIRES.get();
        frame::with(|frame| is_routed(frame).then(|| &*std::ptr::from_ref(frame).cast()))?
    }

    /// False if the send is near a limit, and so must go through the patch.
    #[inline(always)]
    unsafe fn send_directly(
        &self,
        frame: &Frame,
        atoms: usize,
        content: Content,
        deliver: impl FnOnce(*mut Pd),
    ) -> bool {
        frame.cx.count_send(
            atoms,
            #[inline(always)]
            || {
                let Route { node, instance, inlet, last_sent, .. } = self.route.get();
                frame.cx.world.note_send(&*last_sent, content);
                let cx = NodeContext { node: &*node, ..frame.cx };
                let instance = &*ManuallyDrop::new(Arc::from_raw(instance));
                let inner = Frame { cx, patch: frame.patch, instance, phase: Phase::Method };
                frame::run_as(Some(&inner), || deliver(inlet))
            },
        )
    }

    /// Only a method of the outlet's own box looks for it, which is where nearly all messages come from.
    fn find_route(&self, frame: &Frame) {
        if frame.phase == Phase::Method && self.c.instance == Arc::as_ptr(frame.instance).cast() {
            let shortcut = Route::shortcut(frame, self.c.index);
            self.route.set(shortcut.unwrap_or(Route::through_patch(frame.cx.node)));
            self.epoch.set(epochs::WIRES.get());
        }
    }
}

/// What a reload needs to know of a message.
#[inline(always)]
unsafe fn content_of(selector: Sym, atoms: &[CAtom]) -> Content {
    let (is_list, is_float) = (selector == &s_list, selector == &s_float);
    match atoms {
        [only] if is_list || is_float => {
            only.float().map_or(Content::Data, |it| Content::Number(it.into()))
        }
        [] if is_list => Content::Bang,
        _ if selector == &s_bang => Content::Bang,
        _ if is_list || is_float || selector == &s_symbol || selector == &s_pointer => {
            Content::Data
        }
        _ => Content::of(Message::Other(selector.entry().hash, &[])),
    }
}

#[inline(never)]
unsafe fn send_otherwise(outlet: *const Outlet, selector: Sym, atoms: &[CAtom]) {
    let (address, index) = ((*outlet).c.instance.cast::<Instance>(), (*outlet).c.index);
    if address.is_null() {
        return;
    }
    let is_sent = frame::with(|frame| {
        (*outlet).find_route(frame);
        let is_routine = frame.phase == Phase::Perform && Arc::as_ptr(frame.instance) == address;
        is_routine && send_to_later_routines(frame, index, selector, atoms)
    });
    if is_sent == Some(true) {
        return;
    }
    Arc::increment_strong_count(address);
    let instance = Arc::from_raw(address);
    send_now_or_later(
        |frame| send_from(frame, &instance, index, selector, atoms),
        || Request::Outlet(instance.clone(), index, StoredMessage::new(selector, atoms)),
    );
}

/// Delivers a perform routine's message at once if every target is a signal external that runs later, since those may
/// need it in this block. False if it has to wait.
unsafe fn send_to_later_routines(
    frame: &Frame,
    outlet: usize,
    selector: Sym,
    atoms: &[CAtom],
) -> bool {
    let Frame { cx, patch, .. } = frame;
    let later = |(node, inlet): (&Node, usize)| {
        let instance = patch.instances.borrow().get(&node.id)?.upgrade()?;
        let inlet = *instance.inlets.borrow().get(inlet)?;
        (node.is_signal() && node.rank.get() > cx.node.rank.get()).then_some((instance, inlet))
    };
    let targets = || cx.world.targets_of(cx.node, outlet).map(later);
    if targets().next().is_none() || targets().any(|it| it.is_none()) {
        return false;
    }
    for (instance, inlet) in targets().flatten() {
        let deliver = || dispatch::send(inlet, selector, atoms);
        frame.on_behalf_of(&instance).inspect(|frame| frame.enter_shown(deliver));
    }
    true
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

/// Each way has a function of its own that is jumped to, so that none saves registers for another.
macro_rules! outlet_function {
    ($name:ident($($argument:ident: $type:ty),*), $content:expr, |$inlet:ident| $deliver:expr, |$frame:ident, $cx:ident, $index:ident| $send:expr, $selector:expr, $atoms:expr) => {
        pub unsafe extern "C" fn $name(outlet: &Outlet $(, $argument: $type)*) {
            #[inline(never)]
            unsafe extern "C" fn directly(outlet: &Outlet, $($argument: $type,)* frame: &Frame) {
                let atoms = <[CAtom]>::len($atoms);
                if !outlet.send_directly(frame, atoms, $content, #[inline(always)] |$inlet| $deliver) {
                    otherwise(outlet $(, $argument)*);
                }
            }
            #[inline(never)]
            unsafe extern "C" fn through_patch(outlet: &Outlet, $($argument: $type,)* $frame: &Frame) {
                let $index = outlet.c.index;
                $frame.call_patch(&*outlet.route.get().node, #[inline(always)] |$cx| $send);
            }
            #[cold]
            #[inline(never)]
            unsafe extern "C" fn otherwise(outlet: &Outlet $(, $argument: $type)*) {
                send_otherwise(outlet, $selector, $atoms);
            }
            let Some(frame) = outlet.routed_in() else { return otherwise(outlet $(, $argument)*) };
            let route = outlet.route.get();
            match route.way {
                Way::Direct => directly(outlet, $($argument,)* frame),
                Way::Unwired => frame.cx.world.note_send(&*route.last_sent, $content),
                Way::ThroughPatch => through_patch(outlet, $($argument,)* frame),
            }
        }
    };
}

outlet_function!(
    outlet_bang(),
    Content::Bang,
    |inlet| dispatch::pd_bang(inlet),
    |frame, cx, index| cx.send_bang(index),
    &s_bang,
    &[]
);
outlet_function!(
    outlet_float(value: f32),
    Content::Number(value.into()),
    |inlet| dispatch::pd_float(inlet, value),
    |frame, cx, index| cx.send_float(index, value),
    &s_float,
    &[CAtom::of_float(value)]
);
outlet_function!(
    outlet_symbol(symbol: Option<Sym>),
    Content::Data,
    |inlet| dispatch::pd_symbol(inlet, symbol.unwrap_or(&s_)),
    |frame, cx, index| cx.send_symbol(index, frame.symbol(symbol.unwrap_or(&s_))),
    &s_symbol,
    &[CAtom::of_symbol(symbol.unwrap_or(&s_))]
);
outlet_function!(
    outlet_anything(selector: Option<Sym>, count: c_int, first: *const CAtom),
    content_of(selector.unwrap_or(&s_list), atoms(count, first)),
    |inlet| dispatch::pd_typedmess(inlet, selector, count, first),
    |frame, cx, index| frame.with_message(selector.unwrap_or(&s_list), atoms(count, first), |it| cx.send(index, it)),
    selector.unwrap_or(&s_list),
    atoms(count, first)
);
outlet_function!(
    outlet_list(_selector: Option<Sym>, count: c_int, first: *const CAtom),
    content_of(&s_list, atoms(count, first)),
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
