//! Builds the usual, short message on the stack, which is several times faster than in a scratch list.

use arrayvec::ArrayVec;
use santoor_runtime::prelude::*;

/// Each nested message may hold one, so it must stay small.
pub const SHORT: usize = 16;

#[derive(Default)]
pub struct ShortList(ArrayVec<Atom, SHORT>);

impl ShortList {
    /// The caller sees to it that there is room.
    #[inline(always)]
    pub fn push(&mut self, atom: &Atom) {
        // To copy all bytes at once stalls the processor, if they have only just been written in parts.
        match *atom {
            Atom::Float(value) => self.0.push(Atom::Float(value)),
            Atom::Symbol(symbol) => self.0.push(Atom::Symbol(symbol)),
            other => self.0.push(other),
        }
    }

    #[inline(always)]
    pub fn extend(&mut self, atoms: &[Atom]) {
        atoms.iter().for_each(|atom| self.push(atom));
    }

    /// Adds the atoms of [`Message::as_list`].
    #[inline(always)]
    pub fn append(&mut self, message: Message) {
        match message {
            Message::Bang | Message::List(_) => {}
            _ => message.as_list().0.iter().for_each(|first| self.push(first)),
        }
        self.extend(message.atoms());
    }
}

impl std::ops::Deref for ShortList {
    type Target = [Atom];

    #[inline(always)]
    fn deref(&self) -> &[Atom] {
        &self.0
    }
}
