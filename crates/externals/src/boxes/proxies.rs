//! The C objects that stand for santoor's own boxes in a canvas's list.

use crate::abi::{CAtom, CClass, CObject, CSymbol, Pd, Sym, atoms, box_kind, flag};
use crate::api::binbufs::Binbuf;
use crate::api::{inlets, objects, outlets};
use crate::frame::{self, Phase};
use crate::glist::Proxy;
use crate::lock::Locked;
use crate::symbols::{self, s_list, s_signal};
use crate::{console, convert, listing};
use santoor_runtime::prelude::NodeContext;
use std::collections::BTreeMap;
use std::ffi::c_int;

/// By their names.
static CLASSES: Locked<BTreeMap<&str, Pd>> = Locked::new(BTreeMap::new());

static TEXT_NAME: CSymbol = CSymbol::new(c"text");
static mut TEXT_CLASS: CClass = proxy_class(&TEXT_NAME);
#[unsafe(no_mangle)]
static mut text_class: Pd = &raw mut TEXT_CLASS;

/// Gives an object of ours these ports, each of which takes signals or does not.
pub unsafe fn set_ports(object: *mut CObject, inlets: &[bool], outlets: &[bool]) {
    objects::free_ports(object);
    let selector = |is_signal: &bool| is_signal.then_some(&s_signal);
    inlets.iter().for_each(|it| _ = inlets::inlet_new(object, object.cast(), selector(it), None));
    outlets.iter().for_each(|it| _ = outlets::outlet_new(object, selector(it)));
}

/// It has the box's class name, words, place and ports, and passes messages on to it.
pub fn proxy_of(cx: &NodeContext) -> Proxy {
    let (node, syntax) = (cx.node, cx.world.registry.builtins.syntax);
    let (name, words) = (node.object().map(|it| it.class().names[0]), convert::words_of(cx));
    let (class, kind) = match name {
        // Pd has one class for comments, and for boxes that are empty or have failed.
        None if words.is_none() => (&raw mut TEXT_CLASS, box_kind::COMMENT),
        None => (&raw mut TEXT_CLASS, box_kind::OBJECT),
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
        Proxy { object, free: objects::pd_free }
    }
}

const fn proxy_class(name: Sym) -> CClass {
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
        let node = listing::node_of(frame, target.cast()).filter(|_| !frame.is_in_signal_code());
        let node = node.filter(|node| !node.shape().inlets.is_empty())?;
        if frame.phase != Phase::Repeat {
            frame.send_to_node(node, selector, atoms(count, first));
        }
        Some(())
    });
    if sent.flatten().is_none() {
        let (selector, class) = (selector.text(), (**target).name.text());
        console::error(format_args!("`{selector}` cannot reach a box of the class {class}"));
    }
}
