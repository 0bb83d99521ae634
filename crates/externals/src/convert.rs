//! Symbols, atoms and messages, from the patch's form to C's and back.

use crate::abi::{CAtom, CPointer, CWord, Sym, kind};
use crate::api::binbufs::atom_of_typed;
use crate::frame::Frame;
use crate::symbols::{self, Entry, s_};
use santoor_patch::lexer::Lexer;
use santoor_runtime::prelude::{Atom, Message, NodeContext, Pointer, Symbol};
use std::mem::MaybeUninit;

/// A longer list is converted on the heap.
const SHORT_LIST: usize = 32;

#[inline]
pub fn entry_of(cx: &NodeContext, symbol: Symbol) -> &'static Entry {
    symbols::find(symbol).unwrap_or_else(|| symbols::intern(cx.text(symbol).as_str()).entry())
}

#[inline]
pub fn symbol_to_c(cx: &NodeContext, symbol: Symbol) -> Sym {
    entry_of(cx, symbol).symbol
}

/// A pointer gives `None`, since it needs a place to lie in.
#[inline]
pub fn atom_to_c(cx: &NodeContext, atom: Atom) -> Option<CAtom> {
    Some(match atom {
        Atom::Float(value) => CAtom::of_float(value as f32),
        Atom::Symbol(symbol) => CAtom::of_symbol(symbol_to_c(cx, symbol)),
        Atom::Pointer(_) => return None,
        Atom::Semicolon => CAtom::of_index(kind::SEMICOLON, 0),
        Atom::Comma => CAtom::of_index(kind::COMMA, 0),
        Atom::Dollar(index) => CAtom::of_index(kind::DOLLAR, index as _),
        Atom::DollarSymbol(symbol) => CAtom {
            kind: kind::DOLLAR_SYMBOL,
            word: CWord { symbol: Some(symbol_to_c(cx, symbol)) },
        },
    })
}

/// Lends `work` a copy that it may change.
#[inline]
pub fn with_c_atoms<T>(
    cx: &NodeContext,
    atoms: &[Atom],
    work: impl FnOnce(&mut [CAtom]) -> T,
) -> T {
    let mut short = [MaybeUninit::<CAtom>::uninit(); SHORT_LIST];
    // Each is made in its place. Copying a whole atom right after its parts were stored would stall.
    let fill = |(place, atom): (&mut MaybeUninit<CAtom>, &Atom)| match *atom {
        Atom::Float(value) => Some(_ = place.write(CAtom::of_float(value as f32))),
        _ => atom_to_c(cx, *atom).map(|atom| _ = place.write(atom)),
    };
    if let Some(short) = short.get_mut(..atoms.len())
        && short.iter_mut().zip(atoms).try_for_each(fill).is_some()
    {
        // SAFETY: all of these have just been written.
        return work(unsafe { short.assume_init_mut() });
    }
    let (mut all, _pointers) = with_pointers(cx, atoms);
    work(&mut all)
}

#[cold]
fn with_pointers(cx: &NodeContext, atoms: &[Atom]) -> (Vec<CAtom>, Vec<CPointer>) {
    let of = |Pointer { node, record, stamp }| CPointer {
        node: node as usize,
        record,
        stamp: stamp as usize,
    };
    let held =
        atoms.iter().filter_map(|it| if let Atom::Pointer(it) = *it { Some(of(it)) } else { None });
    let mut pointers = Vec::from_iter(held);
    let mut places = pointers.iter_mut().map(|pointer| CAtom::of_pointer(pointer));
    let all =
        atoms.iter().filter_map(|atom| atom_to_c(cx, *atom).or_else(|| places.next())).collect();
    (all, pointers)
}

/// The box's words as they were typed. `None` for a comment, an array or a scalar, whose words are not kept.
pub fn words_of(cx: &NodeContext) -> Option<Vec<CAtom>> {
    let label = cx.text(cx.node.origin.label);
    let text = label.strip_prefix(['[', '{'])?.strip_suffix([']', '}'])?;
    Some(Lexer::new(text).map(|(word, _)| atom_of_typed(&word)).collect())
}

impl Frame<'_> {
    #[inline]
    pub fn symbol(&self, symbol: Sym) -> Symbol {
        let (entry, stamp) = (symbol.entry(), self.patch.symbol_stamp.get().0);
        if entry.interned_at.replace(stamp) != stamp {
            self.cx.intern(&symbol.text());
        }
        entry.hash
    }

    #[inline]
    pub unsafe fn atom(&self, atom: &CAtom) -> Atom {
        match atom.kind {
            kind::FLOAT => atom.word.float.into(),
            kind::SYMBOL => self.symbol(atom.word.symbol.unwrap_or(&s_)).into(),
            kind::POINTER => {
                Atom::Pointer(atom.word.pointer.as_ref().map_or(Pointer::EMPTY, |it| Pointer {
                    node: it.node as u32,
                    record: it.record,
                    stamp: it.stamp as u32,
                }))
            }
            kind::SEMICOLON => Atom::Semicolon,
            kind::COMMA => Atom::Comma,
            kind::DOLLAR => Atom::Dollar(atom.word.index as u32),
            kind::DOLLAR_SYMBOL => Atom::DollarSymbol(self.symbol(atom.word.symbol.unwrap_or(&s_))),
            _ => Atom::Float(0.0),
        }
    }

    #[inline]
    pub unsafe fn with_message(&self, selector: Sym, atoms: &[CAtom], work: impl FnOnce(Message)) {
        let mut list = self.cx.list();
        list.extend(atoms.iter().map(|atom| self.atom(atom)));
        work(Message::new(self.symbol(selector), &list));
    }
}
