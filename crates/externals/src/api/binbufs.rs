//! A binbuf is a list of atoms that can be read from text and written as text.

use super::atoms::widen;
use super::memory::copybytes;
use crate::abi::{CAtom, atoms, kind};
use crate::symbols;
use santoor_patch::atom::Word;
use santoor_patch::lexer::{self, Lexer};
use std::ffi::{c_char, c_int};

#[repr(C)]
pub struct Binbuf {
    /// No header has these two, but libraries carry copies of Pd's struct.
    count: c_int,
    first: *mut CAtom,
    atoms: Vec<CAtom>,
}

impl Binbuf {
    /// For C, which frees it with `binbuf_free`.
    pub fn allocate(mut atoms: Vec<CAtom>) -> *mut Self {
        // Externals read the first atom of an empty one.
        atoms.reserve(1);
        let (count, first) = (atoms.len() as c_int, atoms.as_mut_ptr());
        Box::into_raw(Box::new(Self { count, first, atoms }))
    }

    /// Null counts as empty, since a canvas here may have none where Pd's has one.
    pub unsafe fn atoms<'a>(this: *const Self) -> &'a [CAtom] {
        this.as_ref().map_or(&[], |this| &this.atoms)
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Vec<CAtom>)) {
        change(&mut self.atoms);
        (self.count, self.first) = (self.atoms.len() as c_int, self.atoms.as_mut_ptr());
    }

    pub fn set_text(&mut self, text: &[u8]) {
        self.edit(|atoms| {
            atoms.clear();
            atoms.extend(Lexer::new(&widen(text)).map(|(word, _)| CAtom::of_word(word)));
        });
    }
}

/// Each message ends with `ending`, and each other atom with a space.
pub fn text_of(atoms: &[CAtom], ending: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    let mut is_spaced = false;
    for atom in atoms {
        if is_spaced && matches!(atom.kind, kind::SEMICOLON | kind::COMMA) {
            text.pop();
        }
        is_spaced = atom.kind != kind::SEMICOLON;
        if is_spaced {
            atom.write(&mut text);
        }
        text.extend(if is_spaced { b" " } else { ending });
    }
    text
}

/// As a box's contents are saved: a number, or a symbol that [`restored`] turns back into the atom.
fn saved(atom: &CAtom) -> CAtom {
    let is_plain = |text: &[u8]| !text.iter().any(|byte| b";,$\\".contains(byte));
    if atom.float().is_some() || atom.symbol().is_some_and(|it| is_plain(it.bytes())) {
        return *atom;
    }
    CAtom::of_symbol(symbols::intern(atom.text()))
}

fn restored(atom: &CAtom) -> CAtom {
    atom.symbol()
        .map_or(*atom, |it| CAtom::of_word(lexer::restore(Word::Symbol(widen(it.bytes())))))
}

/// For a word of the patch, whose text is UTF-8.
pub fn atom_of_typed(word: &Word) -> CAtom {
    CAtom::of_word(match word {
        Word::Symbol(text) => Word::Symbol(widen(text.as_bytes())),
        Word::DollarSymbol(text) => Word::DollarSymbol(widen(text.as_bytes())),
        other => other.clone(),
    })
}

pub extern "C" fn binbuf_new() -> *mut Binbuf {
    Binbuf::allocate(Vec::new())
}

pub unsafe extern "C" fn binbuf_free(binbuf: *mut Binbuf) {
    if !binbuf.is_null() {
        drop(Box::from_raw(binbuf));
    }
}

pub unsafe extern "C" fn binbuf_duplicate(binbuf: *const Binbuf) -> *mut Binbuf {
    Binbuf::allocate(Binbuf::atoms(binbuf).to_vec())
}

pub extern "C" fn binbuf_clear(binbuf: &mut Binbuf) {
    binbuf.edit(Vec::clear);
}

pub unsafe extern "C" fn binbuf_getnatom(binbuf: *const Binbuf) -> c_int {
    Binbuf::atoms(binbuf).len() as c_int
}

pub extern "C" fn binbuf_getvec(binbuf: Option<&Binbuf>) -> *mut CAtom {
    binbuf.map_or(std::ptr::null_mut(), |it| it.first)
}

/// 0 if there is no memory for it.
pub extern "C" fn binbuf_resize(binbuf: &mut Binbuf, count: c_int) -> c_int {
    let Ok(count) = usize::try_from(count) else { return 0 };
    binbuf.edit(|atoms| {
        if atoms.try_reserve(count.saturating_sub(atoms.len())).is_ok() {
            atoms.resize(count, CAtom::of_index(kind::NULL, 0));
        }
    });
    (binbuf.atoms.len() == count).into()
}

#[unsafe(export_name = "santoor_pd_add_atoms")]
pub unsafe extern "C" fn binbuf_add(binbuf: *mut Binbuf, count: c_int, first: *const CAtom) {
    // Its own atoms would move as it grows.
    let own = Binbuf::atoms(binbuf).as_ptr_range().contains(&first);
    let copy = own.then(|| atoms(count, first).to_vec());
    (*binbuf).edit(|all| all.extend_from_slice(copy.as_deref().unwrap_or(atoms(count, first))));
}

pub extern "C" fn binbuf_addsemi(binbuf: &mut Binbuf) {
    binbuf.edit(|atoms| atoms.push(CAtom::of_index(kind::SEMICOLON, 0)));
}

pub unsafe extern "C" fn binbuf_addbinbuf(binbuf: *mut Binbuf, other: *const Binbuf) {
    let added = Vec::from_iter(Binbuf::atoms(other).iter().map(saved));
    (*binbuf).edit(|atoms| atoms.extend(added));
}

pub unsafe extern "C" fn binbuf_restore(binbuf: *mut Binbuf, count: c_int, first: *const CAtom) {
    let added = Vec::from_iter(atoms(count, first).iter().map(restored));
    (*binbuf).edit(|atoms| atoms.extend(added));
}

pub unsafe extern "C" fn binbuf_text(binbuf: &mut Binbuf, text: *const u8, length: usize) {
    binbuf.set_text(if length == 0 { &[] } else { std::slice::from_raw_parts(text, length) });
}

/// The caller frees the text, which has no closing zero.
pub unsafe extern "C" fn binbuf_gettext(
    binbuf: *const Binbuf,
    result: *mut *mut c_char,
    length: *mut c_int,
) {
    let atoms = Binbuf::atoms(binbuf);
    let mut text = text_of(atoms, b";\n");
    text.pop_if(|last| *last == b' ');
    *length = text.len() as c_int;
    // Some externals rely on one all the same.
    text.push(0);
    *result = copybytes(text.as_ptr().cast(), text.len()).cast();
}

/// The expected texts are what Pd 0.55 gives.
#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &[u8]) -> Vec<CAtom> {
        // SAFETY: it is new.
        let mut binbuf = unsafe { Box::from_raw(binbuf_new()) };
        binbuf.set_text(text);
        assert_eq!(binbuf.count as usize, binbuf.atoms.len());
        binbuf.atoms
    }

    const TYPED: &[u8] = br"a\ b, $2 x$3 \$4 a$b \; c\\d 1e9 +2 .5 $1\ x ; ; z , ; 0.123456789";

    #[test]
    fn text_is_read_and_written_as_in_pd() {
        let written = "a\\ b, $2 x$3 \\$4 a$b \\; c\\\\d 1e+09 +2 0.5 $1\\ x;\n;\nz,;\n0.123457 ";
        assert_eq!(text_of(&read(TYPED), b";\n"), written.as_bytes());
        assert_eq!(text_of(&read(b"1 2, 3; caf\xe9;"), b"\n"), b"1 2, 3\ncaf\xe9\n");
    }

    #[test]
    fn saved_atoms_are_plain_and_are_restored() {
        for atom in read(TYPED) {
            let (saved, back) = (saved(&atom), restored(&saved(&atom)));
            assert!(matches!(saved.kind, kind::FLOAT | kind::SYMBOL));
            assert_eq!((back.kind, back.text()), (atom.kind, atom.text()));
        }
    }
}
