//! Scratch lists and strings, and the text of symbols.

use crate::model::{NodeContext, World};
use crate::parts::scratch::Scratch;
use santoor_patch::atom::{Atom, Message, NotInterned, Symbol, Symbols, TableSize};
use std::fmt::{self, Display};

const ATOMS_PER_CHECKPOINT: usize = 512;

impl<'a> NodeContext<'a> {
    /// An empty list to build a message in.
    #[inline]
    pub fn list(&self) -> Scratch<'a, Vec<Atom>> {
        self.world.scratch.lists.take()
    }

    /// Adds a message's atoms to a list, on the worker if that moves many.
    #[inline(always)]
    pub fn append(&self, list: &mut Vec<Atom>, message: Message) {
        #[cold]
        #[inline(never)]
        fn offload(world: &World, list: &mut Vec<Atom>, message: Message) {
            world.offload(|| message.append_to(list));
        }
        match message {
            Message::Bang => {}
            Message::List(atoms) if !World::is_bulk(atoms.len()) => list.extend_from_slice(atoms),
            Message::List(atoms) | Message::Other(_, atoms) if World::is_bulk(atoms.len()) => {
                offload(self.world, list, message)
            }
            _ => message.append_to(list),
        }
    }

    /// An empty string to build a symbol or line in.
    #[inline]
    pub fn string(&self) -> Scratch<'a, String> {
        self.world.scratch.strings.take()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> Scratch<'a, String> {
        let mut text = self.string();
        text.push_str(self.world.symbols.borrow().text(symbol));
        text
    }

    /// Live, this may wait for room, so nothing that a kernel opens may be open.
    pub fn intern(&self, text: &str) -> Symbol {
        let symbol = self.intern_within(text, Symbols::LIMIT);
        // A box may keep what it is made from anywhere, so a sweep must spare all of that.
        if self.node.object().is_none() {
            self.node.symbols.borrow_mut().push(symbol);
        }
        symbol
    }

    /// Like [`NodeContext::intern`], for a method. Bytes that are not UTF-8 become the replacement character.
    #[inline]
    pub fn intern_bytes(&self, bytes: &[u8]) -> Symbol {
        let known = self.world.symbols.borrow_mut().known(bytes);
        known.unwrap_or_else(|| {
            let text = String::from_utf8_lossy(bytes);
            if text.as_bytes() != bytes {
                self.warn("symbols are UTF-8, and these bytes are not, so some are replaced");
            }
            self.intern(&text)
        })
    }

    /// For a word from the host or the network, which has room even if the patch has used up its own.
    pub fn intern_from_outside(&self, text: &str) -> Symbol {
        self.intern_within(text, Symbols::OUTSIDE_LIMIT)
    }

    /// A symbol that is refused can still be compared and routed.
    #[inline]
    fn intern_within(&self, text: &str, limit: TableSize) -> Symbol {
        self.world
            .intern(text, limit)
            .unwrap_or_else(|reason| self.report_not_interned(text, &reason))
    }

    #[cold]
    fn report_not_interned(&self, text: &str, reason: &NotInterned) -> Symbol {
        let (symbol, TableSize { count, bytes }) = (Symbol::of(text), Symbols::LIMIT);
        match reason {
            NotInterned::Collision => self.error(format_args!(
                "`{}` and `{}` have the same hash, and so count as one symbol; change either",
                text.escape_debug(),
                self.text(symbol).escape_debug()
            )),
            _ => self.error(format_args!(
                "over the limit of {count} symbols or {} MiB of their text; a new one shows as empty",
                bytes >> 20
            )),
        }
        symbol
    }

    /// Shows atoms as Pd prints them: parted by spaces, with symbols escaped.
    pub fn show<'b>(&self, atoms: &'b [Atom]) -> Shown<'b>
    where
        'a: 'b,
    {
        Shown { world: self.world, atoms }
    }
}

pub struct Shown<'a> {
    world: &'a World,
    atoms: &'a [Atom],
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, part) in self.atoms.chunks(ATOMS_PER_CHECKPOINT).enumerate() {
            if index > 0 {
                self.world.checkpoint(ATOMS_PER_CHECKPOINT);
                out.write_str(" ")?;
            }
            self.world.symbols.borrow().show(part).fmt(out)?;
        }
        Ok(())
    }
}
