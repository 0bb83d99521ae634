//! Filling in `$1`, and sending a binbuf's atoms as a message box would.

use super::binbufs::Binbuf;
use super::{canvases, objects};
use crate::abi::{CAtom, CClass, CSymbol, Pd, Sym, atoms, kind};
use crate::glist::Glist;
use crate::symbols::{self, s__X, s_list};
use crate::{boundary, console, dispatch};
use std::ffi::c_int;

static PD_NAME: CSymbol = CSymbol::new(c"pd");
static mut PD_CLASS: CClass = CClass::taking_anything(&PD_NAME, send_to_pd);
#[unsafe(no_mangle)]
static mut glob_pdobject: Pd = &raw mut PD_CLASS;

#[derive(Clone, Copy)]
struct Arguments<'a> {
    zero: u32,
    rest: &'a [CAtom],
}

impl<'a> Arguments<'a> {
    /// As in Pd, `$0` is 0 unless a canvas has been made the current one.
    unsafe fn of_call(count: c_int, first: *const CAtom) -> Self {
        let canvas = s__X.thing.get().as_mut().map(|it| canvases::pd_checkglist(it));
        let zero = canvas.and_then(|it| it.cast::<Glist>().as_ref()).map_or(0, |it| it.dollar_zero);
        Self { zero, rest: atoms(count, first) }
    }

    fn get(self, index: usize) -> Option<CAtom> {
        let zero = CAtom::of_float(self.zero as f32);
        index.checked_sub(1).map_or(Some(zero), |at| self.rest.get(at).copied())
    }

    /// With `keeps_missing`, a `$1` that has no argument stays as it is. Otherwise it gives `None`.
    fn expand(self, symbol: Sym, keeps_missing: bool) -> Option<Sym> {
        let mut parts = symbol.bytes().split(|byte| *byte == b'$');
        let mut text = parts.next()?.to_vec();
        for part in parts {
            let (digits, rest) =
                part.split_at(part.iter().take_while(|it| it.is_ascii_digit()).count());
            match str::from_utf8(digits).ok().and_then(|it| self.get(it.parse().ok()?)) {
                Some(atom) => {
                    text.extend(atom.symbol().map_or_else(|| atom.text(), |it| it.bytes().into()))
                }
                None if keeps_missing || digits.is_empty() => {
                    text.extend(b"$".iter().chain(digits))
                }
                None => return None,
            }
            text.extend(rest);
        }
        Some(symbols::intern(text))
    }

    /// In an object's text, separators are plain words and a missing argument is no error.
    fn fill(self, atom: &CAtom, is_object: bool) -> CAtom {
        let (filled, fallback) = if let Some(index) = atom.dollar() {
            (self.get(index as usize), CAtom::of_float(0.0))
        } else if let Some(symbol) = atom.dollar_symbol() {
            (self.expand(symbol, is_object).map(CAtom::of_symbol), CAtom::of_symbol(symbol))
        } else {
            return as_word(atom);
        };
        if filled.is_none() && !is_object {
            console::error(format_args!(
                "{} is out of range: the message has {} arguments",
                String::from_utf8_lossy(&atom.text()),
                self.rest.len()
            ));
        }
        filled.unwrap_or(fallback)
    }

    fn receiver(self, name: &CAtom) -> Option<*mut Pd> {
        let name = self.fill(name, false);
        let found = name.symbol().map(|it| it.thing.get()).filter(|it| !it.is_null());
        if found.is_none() {
            let name = name.text();
            console::error(format_args!("nothing receives `{}`", String::from_utf8_lossy(&name)));
        }
        found
    }
}

/// A constructor gets a comma or a semicolon as a symbol.
pub fn as_word(atom: &CAtom) -> CAtom {
    if is_separator(atom) { CAtom::of_symbol(symbols::intern(atom.text())) } else { *atom }
}

fn is_separator(atom: &CAtom) -> bool {
    matches!(atom.kind, kind::SEMICOLON | kind::COMMA)
}

pub unsafe extern "C" fn binbuf_realizedollsym(
    symbol: Sym,
    count: c_int,
    first: *const CAtom,
    keeps_missing: c_int,
) -> Option<Sym> {
    Arguments::of_call(count, first).expand(symbol, keeps_missing != 0)
}

pub unsafe extern "C" fn canvas_realizedollar(glist: *const Glist, symbol: Sym) -> Sym {
    let glist = canvases::or_current(glist).filter(|_| symbol.bytes().contains(&b'$'));
    let arguments = glist.map(|it| Arguments { zero: it.dollar_zero, rest: &it.arguments });
    arguments.and_then(|it| it.expand(symbol, true)).unwrap_or(symbol)
}

/// After a semicolon, or from the start if there is no target, the first word names the receiver.
pub unsafe extern "C" fn binbuf_eval(
    binbuf: *const Binbuf,
    target: *mut Pd,
    count: c_int,
    first: *const CAtom,
) {
    // A receiver may change the binbuf.
    let (text, arguments) = (Binbuf::atoms(binbuf).to_vec(), Arguments::of_call(count, first));
    let mut message = Vec::new();
    let mut send = |target: *mut Pd, atoms: &[CAtom], is_object| {
        message.clear();
        message.extend(atoms.iter().map(|atom| arguments.fill(atom, is_object)));
        dispatch::pd_forwardmess(target, message.len() as c_int, message.as_mut_ptr());
    };
    if objects::is_maker(target) {
        return send(target, &text, true);
    }
    let mut given = Some(target).filter(|it| !it.is_null());
    for mut messages in text.split(|atom| atom.kind == kind::SEMICOLON) {
        let named = || {
            messages = &messages[messages.iter().position(|atom| !is_separator(atom))?..];
            arguments.receiver(messages.split_off_first()?)
        };
        if let Some(target) = given.take().or_else(named) {
            messages.split(is_separator).for_each(|atoms| send(target, atoms, false));
        }
    }
}

#[unsafe(export_name = "santoor_pd_send_atoms")]
unsafe extern "C" fn send_atoms(target: *mut Pd, selector: Sym, count: c_int, first: *const CAtom) {
    dispatch::send(target, selector, atoms(count, first));
}

unsafe extern "C" fn send_to_pd(
    _: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    boundary::send_by_name(symbols::intern("pd"), selector.unwrap_or(&s_list), atoms(count, first));
}

#[test]
fn dollars_in_a_symbol_are_filled_as_in_pd() {
    let rest = [CAtom::of_float(1.5), CAtom::of_symbol(symbols::intern("a b"))];
    let expand = |text, keeps_missing| {
        let filled =
            Arguments { zero: 1003, rest: &rest }.expand(symbols::intern(text), keeps_missing);
        filled.map_or("none".into(), |it| it.text())
    };
    let texts = ["$1-$2", "$0-a", "a$b$", "$1$", "x$3"];
    assert_eq!(texts.map(|it| expand(it, false)), ["1.5-a b", "1003-a", "a$b$", "1.5$", "none"]);
    assert_eq!(expand("$1x$3", true), "1.5x$3");
}
