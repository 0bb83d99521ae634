//! Binding C objects to names. The bindings are the process's, and each patch has a hidden box for each name of its own.

use super::arrays;
use crate::abi::{CAtom, CClass, Pd, Sym};
use crate::boundary::{NativeSection, update_thing};
use crate::frame::{self, Frame, Phase};
use crate::instance::{Binding, Instance, Place};
use crate::lock::{self, Locked};
use crate::patch_state::PatchState;
use crate::symbols::{Entry, s__X};
use crate::{convert, dispatch, host};
use santoor_runtime::prelude::*;
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::Arc;

/// The names that have any, by their addresses.
static BOUND: Locked<BTreeMap<usize, &'static Entry>> = Locked::new(BTreeMap::new());
/// What `#X` stood for before each `pd_pushsym`.
static PUSHED: Locked<Vec<*mut Pd>> = Locked::new(Vec::new());
/// The box whose destructor is running, and the patch that it was in.
static FREEING: Locked<Option<(u64, Arc<Instance>)>> = Locked::new(None);

/// A destructor has no frame, but must find the helpers that its own box has used.
pub fn while_freeing(instance: &Arc<Instance>, place: Option<Place>, destroy: impl FnOnce()) {
    let freeing = place.map(|place| (place.patch, instance.clone()));
    let outer = FREEING.with(|it| std::mem::replace(it, freeing));
    destroy();
    FREEING.with(|it| *it = outer);
}

pub extern "C" fn pd_bind(target: *mut Pd, name: Sym) {
    edit(name, |bindings| {
        // Objects that read their saved contents clear `#A` in this way before they take it.
        if name.thing.get().is_null() {
            bindings.clear();
        }
        bindings.push(Binding { target, owner: frame::owner(), finders: Vec::new() });
    });
    host::update_names();
}

pub extern "C" fn pd_unbind(target: *mut Pd, name: Sym) {
    edit(name, |bindings| {
        bindings.iter().rposition(|it| it.target == target).map(|at| bindings.remove(at));
    });
}

fn edit(name: Sym, change: impl FnOnce(&mut Vec<Binding>)) {
    let (_guard, entry) = (lock::hold(), name.entry());
    change(&mut entry.bindings.borrow_mut());
    let (key, is_bound) = (std::ptr::from_ref(entry).addr(), !entry.bindings.borrow().is_empty());
    BOUND.with(|all| if is_bound { all.insert(key, entry) } else { all.remove(&key) });
    update_thing(entry);
    frame::with(|frame| {
        frame.instance.has_names.set(true);
        update_receiver(frame, entry);
    });
}

/// Another patch's objects are not found, or the loadbang of a new version would change the one that plays.
pub unsafe extern "C" fn pd_findbyclass(name: Sym, class: *const CClass) -> *mut Pd {
    if arrays::is_array_class(class) {
        return arrays::find(name);
    }
    let _guard = lock::hold();
    let caller = frame::with(|frame| {
        frame.instance.has_names.set(true);
        frame.instance.has_searched_by_class.set(true);
        (frame.patch.id(), frame.instance.clone())
    });
    let caller = caller.or_else(|| FREEING.with(|it| it.clone()));
    let mut bindings = name.entry().bindings.borrow_mut();
    let fitting = bindings.iter_mut().filter(|it| (*it.target).cast_const() == class);
    let Some((patch, instance)) = caller else {
        return fitting.map(|it| it.target).next().unwrap_or(null_mut());
    };
    let seen = fitting.filter(|it| it.is_used_by(&instance) || it.serves(patch));
    seen.min_by_key(|it| !it.is_used_by(&instance)).map_or(null_mut(), |binding| {
        binding.add_finder(&instance);
        binding.target
    })
}

/// For a box that is made anew, and must not find what it used before.
pub fn forget(instance: &Arc<Instance>) {
    BOUND.with(|all| {
        for entry in all.values() {
            entry.bindings.borrow_mut().iter_mut().for_each(|it| it.remove_user(instance));
        }
    });
}

/// The new boxes of a reload that use a second helper of the same name and class as a kept box's, such as the contents
/// of a named `[coll]`. They must be made again to share the kept one.
pub fn users_of_duplicate_helpers(patch: u64) -> Vec<Arc<Instance>> {
    let is_kept = |it: &Binding| it.users().any(|user| user.is_in(patch) && user.is_kept.get());
    let mut to_remake = Vec::new();
    BOUND.with(|all| {
        for bindings in all.values().map(|entry| entry.bindings.borrow()) {
            let (kept, fresh): (Vec<_>, Vec<_>) =
                bindings.iter().filter(|it| it.is_helper()).partition(|it| is_kept(it));
            // SAFETY: an object unbinds itself before it is freed.
            let is_duplicate =
                |it: &&Binding| kept.iter().any(|kept| unsafe { *kept.target == *it.target });
            let users = fresh.into_iter().filter(is_duplicate).flat_map(Binding::users);
            to_remake.extend(users.filter(|it| it.is_in(patch) && it.has_searched_by_class.get()));
        }
    });
    to_remake
}

pub extern "C" fn pd_pushsym(target: *mut Pd) {
    PUSHED.with(|stack| stack.push(s__X.thing.replace(target)));
}

pub extern "C" fn pd_popsym(_: *mut Pd) {
    PUSHED.with(|stack| s__X.thing.set(stack.pop().unwrap_or(null_mut())));
}

/// Gives the patch a receiver for each name that its objects have, and no other.
pub fn update_receivers(frame: &Frame) {
    let had = Vec::from_iter(
        frame.patch.receivers.borrow().keys().map(|it| convert::entry_of(&frame.cx, *it)),
    );
    let bound = BOUND.with(|all| Vec::from_iter(all.values().copied()));
    had.into_iter().chain(bound).for_each(|entry| update_receiver(frame, entry));
}

fn update_receiver(frame: &Frame, entry: &'static Entry) {
    let (Frame { cx, patch, .. }, name) = (frame, entry.hash);
    let is_wanted = entry.bindings.borrow().iter().any(|it| it.serves(patch.id()));
    let present = patch.receivers.borrow().get(&name).and_then(|id| cx.world.node(*id));
    match present {
        Some(node) if !is_wanted => {
            NodeContext { node, ..*cx }.unbind(name);
            patch.receivers.borrow_mut().remove(&name);
            patch.spare_receivers.borrow_mut().push(node.id);
        }
        None if is_wanted => {
            let spare = patch.spare_receivers.borrow_mut().pop().and_then(|id| cx.world.node(id));
            let new = || cx.add_hidden_node(cx.world.root(), Box::new(Receiver(Cell::new(None))));
            let Some(node) = spare.or_else(new) else { return };
            node.get::<Receiver>().inspect(|it| it.0.set(Some(entry.symbol)));
            patch.receivers.borrow_mut().insert(name, node.id);
            NodeContext { node, ..*cx }.listen(frame.symbol(entry.symbol), 0);
        }
        _ => {}
    }
}

struct Receiver(Cell<Option<Sym>>);

class! {
    /// Stands for the externals that are bound to one name.
    Receiver as "#external-receiver" {
        new();
        inlets {
            /// The name.
            name: Hidden {
                /// Goes to each of them.
                anything(message: Message) => deliver,
            }
        }
    }
}

impl Receiver {
    fn new(_: &mut BuildContext) -> Self {
        Self(Cell::new(None))
    }

    /// Newest first. An object may unbind itself or others meanwhile.
    fn deliver(&self, cx: &mut MessageContext, message: Message) {
        let patch = PatchState::of(cx);
        let Some((name, instance)) = self.0.get().zip(patch.libraries.get()) else { return };
        let _section = NativeSection::begin(cx.world);
        let (bindings, mut left) = (&name.entry().bindings, usize::MAX);
        while let Some(next) = { left.min(bindings.borrow().len()) }.checked_sub(1) {
            let (target, user) = {
                let binding = &bindings.borrow()[next];
                (binding.target, binding.user_in(patch.id()).or_else(|| binding.users().next()))
            };
            let frame = Frame { cx: **cx, patch, instance, phase: Phase::Method };
            if let Some(frame) = frame.on_behalf_of(user.as_ref().unwrap_or(instance)) {
                // SAFETY: an object unbinds itself before it is freed.
                frame.enter(|| unsafe { deliver(cx, target, message) });
            }
            left = next;
        }
    }
}

/// Hands one of the patch's messages to a C object.
#[inline(always)]
pub unsafe fn deliver(cx: &NodeContext, target: *mut Pd, message: Message) {
    #[inline(never)]
    unsafe fn deliver_atoms(cx: &NodeContext, target: *mut Pd, selector: Symbol, atoms: &[Atom]) {
        convert::with_c_atoms(cx, atoms, |atoms| {
            dispatch::send(target, convert::symbol_to_c(cx, selector), atoms)
        });
    }
    match message {
        Message::Bang => dispatch::pd_bang(target),
        Message::Float(value) => dispatch::pd_float(target, value as f32),
        Message::Symbol(symbol) => dispatch::pd_symbol(target, convert::symbol_to_c(cx, symbol)),
        // A wire carries a pointer as a list of one.
        Message::Pointer(pointer) | Message::List(&[Atom::Pointer(pointer)]) => {
            deliver_atoms(cx, target, Symbol::POINTER, &[Atom::Pointer(pointer)])
        }
        Message::List(atoms) => deliver_atoms(cx, target, Symbol::LIST, atoms),
        Message::Other(selector, atoms) => deliver_atoms(cx, target, selector, atoms),
    }
}

/// Hands a record that was saved with the frame's box to the object that has bound `name` to wait for it.
pub fn restore(frame: &Frame, name: Sym, record: &[CAtom]) -> Option<()> {
    let is_own =
        |it: &&Binding| it.owner.0.as_ref().is_some_and(|it| Arc::ptr_eq(it, frame.instance));
    let target = name.entry().bindings.borrow().iter().rfind(is_own)?.target;
    // SAFETY: an object unbinds itself before it is freed.
    unsafe { dispatch::pd_forwardmess(target, record.len() as _, record.as_ptr()) };
    Some(())
}
