//! Reading an atom, writing it as text, and holding a pointer.

use super::memory::copy_text;
use crate::abi::{CAtom, CPointer, CWord, Sym, atoms, kind};
use crate::symbols::{self, s_, s_float};
use santoor_patch::atom::{Pointer, Word, number};
use std::ffi::{c_char, c_int, c_uint};

/// One letter for each byte. Pd's syntax is all ASCII, so a text in any encoding survives the lexer in this form.
pub fn widen(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// The inverse of [`widen`].
pub fn narrow(text: String) -> Vec<u8> {
    if text.is_ascii() { text.into() } else { text.chars().map(|letter| letter as u8).collect() }
}

impl CAtom {
    /// Of a word whose text is [widened](widen).
    pub fn of_word(word: Word) -> Self {
        let symbol = |text| symbols::intern(narrow(text));
        match word {
            Word::Number(value) => Self::of_float(value as f32),
            Word::Symbol(text) => Self::of_symbol(symbol(text)),
            Word::Semicolon => Self::of_index(kind::SEMICOLON, 0),
            Word::Comma => Self::of_index(kind::COMMA, 0),
            Word::Dollar(index) => Self::of_index(kind::DOLLAR, index as c_int),
            Word::DollarSymbol(text) => {
                Self { kind: kind::DOLLAR_SYMBOL, word: CWord { symbol: Some(symbol(text)) } }
            }
        }
    }

    pub fn dollar(&self) -> Option<c_int> {
        // SAFETY: the kind says which field is set.
        if self.kind == kind::DOLLAR { Some(unsafe { self.word.index }) } else { None }
    }

    pub fn dollar_symbol(&self) -> Option<Sym> {
        // SAFETY: as above.
        if self.kind == kind::DOLLAR_SYMBOL { unsafe { self.word.symbol } } else { None }
    }

    /// Appends it as Pd writes it, with a backslash before whatever would split or expand a symbol.
    pub fn write(&self, text: &mut Vec<u8>) {
        if let Some(symbol) = self.symbol().or(self.dollar_symbol()) {
            let bytes = symbol.bytes();
            for (at, byte) in bytes.iter().enumerate() {
                let is_dollar = *byte == b'$' && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
                if b" ,;\\".contains(byte) || is_dollar && self.kind == kind::SYMBOL {
                    text.push(b'\\');
                }
                text.push(*byte);
            }
            return;
        }
        let mut shown = String::new();
        match (self.float(), self.dollar(), self.kind) {
            (Some(value), ..) => number::show(value.into()).append_to(&mut shown),
            (_, Some(index), _) => shown = format!("${index}"),
            (.., kind::SEMICOLON) => shown.push(';'),
            (.., kind::COMMA) => shown.push(','),
            (.., kind::POINTER) => shown.push_str("(pointer)"),
            _ => {}
        }
        text.extend(shown.bytes());
    }

    pub fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.write(&mut text);
        text
    }
}

pub extern "C" fn atom_getfloat(atom: &CAtom) -> f32 {
    atom.float().unwrap_or(0.0)
}

pub extern "C" fn atom_getint(atom: &CAtom) -> isize {
    number::truncate_wide(atom_getfloat(atom)) as isize
}

/// Any other atom gives the symbol `float`, as in Pd.
pub extern "C" fn atom_getsymbol(atom: &CAtom) -> Sym {
    atom.symbol().unwrap_or(&s_float)
}

pub extern "C" fn atom_gensym(atom: &CAtom) -> Sym {
    let of_number = || atom.float().map(|_| symbols::intern(atom.text()));
    atom.symbol().or_else(of_number).unwrap_or_else(|| symbols::intern("???"))
}

unsafe fn nth<'a>(index: c_int, count: c_int, first: *const CAtom) -> Option<&'a CAtom> {
    atoms(count, first).get(usize::try_from(index).ok()?)
}

pub unsafe extern "C" fn atom_getfloatarg(index: c_int, count: c_int, first: *const CAtom) -> f32 {
    nth(index, count, first).map_or(0.0, |atom| atom_getfloat(atom))
}

pub unsafe extern "C" fn atom_getintarg(index: c_int, count: c_int, first: *const CAtom) -> isize {
    nth(index, count, first).map_or(0, |atom| atom_getint(atom))
}

pub unsafe extern "C" fn atom_getsymbolarg(index: c_int, count: c_int, first: *const CAtom) -> Sym {
    nth(index, count, first).and_then(CAtom::symbol).unwrap_or(&s_)
}

/// A symbol that is too long ends in `*`, and of such a number only the sign is left.
pub unsafe extern "C" fn atom_string(atom: &CAtom, buffer: *mut c_char, size: c_uint) {
    let (mut text, room) = (atom.text(), (size as usize).saturating_sub(2));
    if text.len() > room {
        let (kept, mark) = match atom.float() {
            Some(value) => (0, if value < 0.0 { b'-' } else { b'+' }),
            None => (room, b'*'),
        };
        text.truncate(kept);
        text.push(mark);
    }
    copy_text(&text, buffer, size as usize);
}

pub unsafe extern "C" fn gpointer_init(pointer: *mut CPointer) {
    let Pointer { node, record, stamp } = Pointer::EMPTY;
    pointer.write(CPointer { node: node as usize, record, stamp: stamp as usize });
}

pub unsafe extern "C" fn gpointer_copy(from: *const CPointer, to: *mut CPointer) {
    to.copy_from(from, 1);
}

/// Only whether it is set. The box that gets it checks whether it is out of date.
pub extern "C" fn gpointer_check(pointer: &CPointer, _may_be_head: c_int) -> c_int {
    let is_blank = (pointer.node, pointer.record, pointer.stamp) == (0, 0, 0);
    (!is_blank && pointer.node as u32 != Pointer::EMPTY.node).into()
}

#[test]
fn an_atom_is_cut_to_its_buffer_as_in_pd() {
    let shown = |atom: CAtom, size| {
        let mut buffer = [1; 16];
        // SAFETY: no size here is beyond the buffer's.
        unsafe {
            atom_string(&atom, buffer.as_mut_ptr(), size);
            std::ffi::CStr::from_ptr(buffer.as_ptr()).to_string_lossy().into_owned()
        }
    };
    let symbol = |text| CAtom::of_symbol(symbols::intern(text));
    assert_eq!(
        [3, 6, 12].map(|size| shown(symbol("abcdefghij"), size)),
        ["a*", "abcd*", "abcdefghij"]
    );
    assert_eq!([7, 8].map(|size| shown(CAtom::of_float(-12345.0), size)), ["-", "-12345"]);
    assert_eq!(shown(symbol("a b$1;$"), 16), r"a\ b\$1\;$");
}
