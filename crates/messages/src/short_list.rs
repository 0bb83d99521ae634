//! Builds the usual message, a few numbers and symbols, on the stack. That is several times faster than in a
//! scratch list, which the caller falls back on when a method here gives `None`.

use arrayvec::ArrayVec;
use santoor_runtime::prelude::*;

/// Each nested message may hold one such list, so it must stay small.
pub const CAPACITY: usize = 16;

#[derive(Default)]
pub struct ShortList(ArrayVec<Atom, CAPACITY>);

impl ShortList {
    #[inline(always)]
    pub fn push(&mut self, atom: Atom) -> Option<()> {
        // To copy all of an atom's bytes at once stalls the processor, if they have only just been written in parts.
        // The compiler would make such a copy of `Atom::Float(value)`, but not of a call through a pointer.
        let (float, symbol): (fn(_) -> _, fn(_) -> _) = (Atom::Float, Atom::Symbol);
        match atom {
            _ if self.0.len() >= CAPACITY => return None,
            Atom::Float(value) => self.0.push(float(value)),
            Atom::Symbol(value) => self.0.push(symbol(value)),
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub fn extend(&mut self, atoms: impl IntoIterator<Item = Atom>) -> Option<()> {
        for atom in atoms {
            self.push(atom)?;
        }
        Some(())
    }

    /// Adds the atoms of [`Message::as_list`].
    #[inline(always)]
    pub fn append(&mut self, message: Message) -> Option<()> {
        if !matches!(message, Message::List(_)) {
            self.extend(message.as_list().0)?;
        }
        self.extend(message.atoms().iter().copied())
    }
}

impl std::ops::Deref for ShortList {
    type Target = [Atom];

    #[inline(always)]
    fn deref(&self) -> &[Atom] {
        &self.0
    }
}
