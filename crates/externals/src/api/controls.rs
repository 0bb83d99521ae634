//! What an external that is built like Pd's sliders and toggles shares with them: its flags, and its two names.

use super::{bindings, canvases, drawing, evaluation, objects};
use crate::abi::{CAtom, CClass, CObject, Function, Sym};
use crate::glist::Glist;
use crate::symbols;
use std::ffi::{c_int, c_uint, c_void};

/// The bits of [`Control::style`].
const FONT: c_uint = 0x3f;
const RECEIVES: c_uint = 1 << 6;
const SENDS: c_uint = 1 << 7;
const PASSES_INPUT_ON: c_uint = 1 << 26;
/// The bits of [`Control::options`], each with those that stand for it in a saved patch.
const OPTIONS: [(c_uint, c_int); 2] = [(1, 1), (1 << 25, 2 | 1 << 20)];

/// `t_iemgui`.
#[repr(C)]
pub struct Control {
    object: CObject,
    glist: *const Glist,
    draw: Function,
    size: [c_int; 2],
    private: *mut c_void,
    label_place: [c_int; 2],
    font: [u8; 1000],
    style: c_uint,
    font_size: c_int,
    options: c_uint,
    colours: [c_int; 3],
    send: Option<Sym>,
    receive: Option<Sym>,
    label: Option<Sym>,
}

impl Control {
    fn set(&mut self, bit: c_uint, is_on: bool) {
        self.style = if is_on { self.style | bit } else { self.style & !bit };
    }

    fn bound_name(&self) -> Option<Sym> {
        self.receive.filter(|_| self.style & RECEIVES != 0)
    }

    unsafe fn realise(&self, name: Option<Sym>) -> Option<Sym> {
        unless_empty(name?).map(|name| evaluation::canvas_realizedollar(self.glist, name))
    }
}

fn unless_empty(name: Sym) -> Option<Sym> {
    (name.bytes() != b"empty").then_some(name)
}

pub unsafe extern "C" fn iemgui_new(class: *mut CClass) -> *mut Control {
    let control = objects::pd_new(class).cast::<Control>();
    let glist = canvases::canvas_getcurrent();
    (&raw mut (*control).draw).write(objects::nullfn);
    ((*control).glist, (*control).font_size) = (glist, drawing::glist_getfont(glist));
    control
}

pub unsafe extern "C" fn iemgui_free(control: *mut Control) {
    if let Some(name) = (*control).bound_name() {
        bindings::pd_unbind(control.cast(), name);
    }
}

/// Takes the names from three of a box's arguments, if it has any.
pub unsafe extern "C" fn iemgui_new_getnames(
    control: &mut Control,
    first: c_int,
    arguments: *const CAtom,
) {
    let name = |offset| {
        let atom = arguments.as_ref().map(|_| *arguments.offset(first as isize + offset))?;
        let number = atom.float().map(|it| symbols::intern((it as c_int).to_string()));
        number.or_else(|| unless_empty(atom.symbol()?))
    };
    [control.send, control.receive, control.label] = [0, 1, 2].map(name);
}

/// One that hears itself must not pass its input on.
pub extern "C" fn iemgui_verify_snd_ne_rcv(control: &mut Control) {
    let has_both = control.style & (SENDS | RECEIVES) == SENDS | RECEIVES;
    control.set(PASSES_INPUT_ON, !has_both || control.send != control.receive);
}

pub unsafe extern "C" fn iemgui_send(_: *mut c_void, control: &mut Control, name: Option<Sym>) {
    control.send = control.realise(name);
    control.set(SENDS, control.send.is_some());
    iemgui_verify_snd_ne_rcv(control);
}

pub unsafe extern "C" fn iemgui_receive(_: *mut c_void, control: *mut Control, name: Option<Sym>) {
    let name = (*control).realise(name);
    if name != (*control).bound_name() {
        iemgui_free(control);
        name.inspect(|name| bindings::pd_bind(control.cast(), name));
    }
    (*control).receive = name;
    (*control).set(RECEIVES, name.is_some());
    iemgui_verify_snd_ne_rcv(&mut *control);
}

pub extern "C" fn iem_inttosymargs(options: &mut c_uint, saved: c_int) {
    *options = OPTIONS.iter().filter(|it| saved & it.1 != 0).map(|it| it.0).sum();
}

pub extern "C" fn iem_symargstoint(options: &c_uint) -> c_int {
    OPTIONS.iter().filter(|it| options & it.0 != 0).map(|it| it.1).sum()
}

pub extern "C" fn iem_inttofstyle(style: &mut c_uint, saved: c_int) {
    *style = saved as c_uint & FONT;
}

pub extern "C" fn iem_fstyletoint(style: &c_uint) -> c_int {
    (style & FONT) as c_int
}
