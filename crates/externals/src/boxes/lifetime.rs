//! Calls a box's constructor, and frees what that has made.

use crate::abi::{CAtom, CMethod, CObject, Sym, box_kind, kind};
use crate::api::binbufs::{Binbuf, atom_of_typed};
use crate::api::{bindings, canvases, evaluation, inlets, objects, outlets};
use crate::frame::{self, Frame};
use crate::instance::{Instance, StoredMessage};
use crate::lock::{self, Locked};
use crate::{crash, dispatch, epochs, listing, symbols};
use santoor_patch::atom::Word;
use santoor_runtime::prelude::PortKind;
use std::collections::BTreeMap;
use std::sync::Arc;

const SPARE_ATOMS: usize = 16;

/// Every object in a box of any patch, by its box's text and its address.
static LIVING: Locked<BTreeMap<(u64, usize), Arc<Instance>>> = Locked::new(BTreeMap::new());

/// All that it takes to make a box's object.
pub struct Recipe {
    pub constructor: CMethod,
    /// The name as it was typed, and the arguments.
    pub text: StoredMessage,
    /// The box's words, with each `$1` still in them.
    pub typed: Vec<Word>,
}

#[derive(Clone, PartialEq)]
pub struct Ports {
    pub inlets: Vec<PortKind>,
    pub outlets: Vec<PortKind>,
    pub has_dsp: bool,
}

pub fn dsp_selector() -> Sym {
    symbols::intern("dsp")
}

impl Ports {
    /// The lock must be held.
    pub fn of(instance: &Instance) -> Option<Self> {
        let kind = |is_signal| if is_signal { PortKind::Signal } else { PortKind::Control };
        let object = Some(instance.object.get()).filter(|it| !it.is_null())?;
        // SAFETY: an instance's object is alive.
        Some(unsafe {
            Self {
                inlets: inlets::all_of(object).map(|inlet| kind(inlet.is_signal)).collect(),
                outlets: outlets::kinds_of(object).map(kind).collect(),
                has_dsp: (*(*object).class).method(dsp_selector()).is_some(),
            }
        })
    }
}

/// Gives the frame's instance its object.
pub fn construct(
    frame: &Frame,
    Recipe { constructor, text, typed }: &Recipe,
) -> Result<Ports, String> {
    // Some read the arguments that they expect without counting.
    let spare = [CAtom::of_index(kind::NULL, 0); SPARE_ATOMS];
    let mut arguments = Vec::from_iter(text.atoms.iter().map(evaluation::as_word).chain(spare));
    let (instance, arguments) = (frame.instance, &mut arguments[..text.atoms.len()]);
    // SAFETY: its library has registered it as a constructor, with the kinds of its arguments.
    frame.enter(|| unsafe {
        instance.may_walk.set(frame.patch.may_walk(constructor));
        let call = || dispatch::call(constructor, None, text.selector, arguments);
        let made = canvases::with_current(&instance.glist, call).ok_or("bad arguments")?;
        if made.is_null() {
            return Err("its library has refused to make it".into());
        }
        let object = Some(objects::pd_checkobject(made)).filter(|it| !it.is_null());
        let object = object.ok_or("its library has made something that cannot be in a box")?;
        for (index, outlet) in CObject::outlets(object).enumerate() {
            ((*outlet).instance, (*outlet).index) = (Arc::as_ptr(instance).cast(), index);
        }
        (*object).box_kind = box_kind::OBJECT;
        (*object).place_at(frame.cx.node.position);
        (*object).binbuf = Binbuf::allocate(typed.iter().map(atom_of_typed).collect()).cast();
        instance.object.set(object);
        listing::hide();
        instance.glist.add_member(object);
        instance.inlets.replace(inlets::all_of(object).map(|inlet| inlet.target).collect());
        LIVING.with(|all| all.insert(key(instance), instance.clone()));
        Ports::of(instance).ok_or_else(String::new)
    })
}

fn key(instance: &Arc<Instance>) -> (u64, usize) {
    (instance.text, Arc::as_ptr(instance).addr())
}

/// The ports of a box with the same text in another patch.
pub fn twin_elsewhere(instance: &Instance) -> Option<Ports> {
    LIVING.with(|all| {
        let mut same = all.range((instance.text, 0)..=(instance.text, usize::MAX)).map(|it| it.1);
        let patch = instance.place.get()?.patch;
        Ports::of(same.find(|other| !other.is_in(patch))?)
    })
}

/// No call may be inside the object.
pub fn free(instance: &Arc<Instance>) {
    let _guard = lock::hold();
    let ports = Ports::of(instance);
    let place = instance.place.take();
    instance.inlets.take();
    if let Some(ports) = ports {
        LIVING.with(|all| all.remove(&key(instance)));
        listing::hide();
        instance.glist.remove_member(instance.object.get());
        // SAFETY: it is alive, and this was its only owner.
        let destroy =
            || unsafe { objects::pd_free(instance.object.replace(std::ptr::null_mut()).cast()) };
        crash::attribute_to(&instance.description, || {
            frame::run_as(None, || bindings::while_freeing(instance, place, destroy))
        });
        epochs::FREES.advance();
        epochs::WIRES.advance();
        ports.has_dsp.then(|| epochs::CHAINS.advance());
    }
    instance.dsp_call.take();
    instance.clocks.take();
    instance.arrays.take();
}
