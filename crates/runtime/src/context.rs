//! What an object is given with each call: its place in the patch, and the means to act there.

use crate::node::{Node, Origin};
use crate::scratch::Scratch;
use crate::world::World;
use santoor_patch::atom::{Atom, Escaped, Symbol, Symbols, number};
use santoor_patch::{Diagnostic, Severity};
use std::any::{Any, TypeId};
use std::fmt::{self, Display, Write};
use std::ops::Deref;

/// A box that repeats a mistake says so this often, and then no more.
const MAX_COMPLAINTS: u8 = 8;
const MAX_LABEL_BYTES: usize = 60;

/// One box in its patch. It can do all but send messages, so kernels get it too.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub world: &'a World,
    pub node: &'a Node,
}

/// A [`Site`] that may send. Sending needs `&mut`, so no [`Store`](crate::state::Store) is open then.
pub struct Context<'a>(Site<'a>);

impl<'a> Context<'a> {
    #[inline(always)]
    pub(crate) fn new(site: Site<'a>) -> Self {
        Self(site)
    }

    /// Lends the right to send to another box, to act for it.
    pub fn on_behalf_of<'b>(&'b mut self, node: &'b Node) -> Context<'b> {
        Context(Site { world: self.world, node })
    }
}

impl<'a> Deref for Context<'a> {
    type Target = Site<'a>;

    #[inline(always)]
    fn deref(&self) -> &Site<'a> {
        &self.0
    }
}

impl<'a> Site<'a> {
    /// An empty list to build a message in.
    #[inline]
    pub fn list(&self) -> Scratch<'a, Vec<Atom>> {
        self.world.lists.lend()
    }

    /// An empty string to build a symbol or line in.
    #[inline]
    pub fn string(&self) -> Scratch<'a, String> {
        self.world.strings.lend()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> Scratch<'a, String> {
        let mut text = self.string();
        text.push_str(self.world.symbols.borrow().text(symbol));
        text
    }

    pub fn intern(&self, text: &str) -> Symbol {
        let symbol = self.world.symbols.borrow_mut().intern(text);
        symbol.unwrap_or_else(|| {
            let (count, megabytes) = (Symbols::MAX_COUNT, Symbols::MAX_BYTES >> 20);
            self.error(format_args!(
                "over the limit of {count} symbols or {megabytes} MiB of their text"
            ));
            Symbol::EMPTY
        })
    }

    /// Shows atoms as Pd prints them: parted by spaces, with symbols escaped.
    pub fn show<'b>(&self, atoms: &'b [Atom]) -> Shown<'b>
    where
        'a: 'b,
    {
        Shown { world: self.world, atoms }
    }

    /// A line for standard output.
    pub fn print(&self, line: impl Display) {
        let line = self.world.worded(line);
        self.world.outbox.borrow_mut().print(&line);
    }

    /// Says what went wrong and what to do. The file, line and box are added.
    #[cold]
    pub fn error(&self, message: impl Display) {
        self.complain(Severity::Error, &message);
    }

    #[cold]
    pub fn warn(&self, message: impl Display) {
        self.complain(Severity::Warning, &message);
    }

    /// Reports a problem in a file that this box has read.
    pub fn relay(&self, problem: &Diagnostic) {
        let Diagnostic { severity, file, line, message, .. } = problem;
        let file = self.world.worded(file.display());
        self.world.outbox.borrow_mut().problem(*severity, line.unwrap_or(0), [&file, "", message]);
    }

    fn complain(&self, severity: Severity, message: &dyn Display) {
        let count = self.node.complaints.get();
        if count < MAX_COMPLAINTS {
            self.node.complaints.set(count + 1);
            let ending =
                if count + 1 == MAX_COMPLAINTS { " (no more is reported of this box)" } else { "" };
            self.world.report(severity, self.node.origin, format_args!("{message}{ending}"));
        }
    }

    /// Owns up, once and only when playing live, to work that may make the sound late.
    /// `work` reads on from "it": `reads a file`.
    pub fn note_blocking(&self, work: &str) {
        if self.world.is_live() && !self.node.told_of_blocking.replace(true) {
            self.warn(format_args!(
                "it {work} while sound is playing, which may be heard; do that at load"
            ));
        }
    }

    /// Stores a float for a signal or level inlet. False if the inlet is neither.
    #[inline(always)]
    pub fn set_level(&self, inlet: usize, value: f32) -> bool {
        self.node.level_index(inlet).map(|index| self.world.levels.set(index, value)).is_some()
    }

    /// The patch's one `T`, such as a series of seeds or a table that many boxes share.
    /// It is made on first use, so ask for it once in the constructor.
    pub fn common<T: Any + Send + Default>(&self) -> &'a T {
        let common = &self.world.common;
        let found = common.iter().find(|(kind, _)| *kind == TypeId::of::<T>());
        found
            .or_else(|| common.push(|_| (TypeId::of::<T>(), Box::new(T::default()))))
            .and_then(|(_, item)| item.downcast_ref())
            .unwrap_or_else(|| unreachable!("there are fewer types than an arena holds"))
    }
}

impl World {
    fn worded(&self, message: impl Display) -> Scratch<'_, String> {
        let mut text = self.strings.lend();
        // Writing to a string cannot fail.
        let _ = write!(text, "{message}");
        text
    }

    pub fn report(&self, severity: Severity, origin: Origin, message: impl Display) {
        let message = self.worded(message);
        let symbols = self.symbols.borrow();
        let label = symbols.text(origin.label);
        let (start, rest) = label.split_at(label.floor_char_boundary(MAX_LABEL_BYTES));
        let label =
            self.worded(format_args!("{start}{}", if rest.is_empty() { "" } else { "..." }));
        self.outbox.borrow_mut().problem(
            severity,
            origin.line,
            [symbols.text(origin.file), &label, &message],
        );
    }
}

pub struct Shown<'a> {
    world: &'a World,
    atoms: &'a [Atom],
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbols = self.world.symbols.borrow();
        for (index, atom) in self.atoms.iter().enumerate() {
            if index > 0 {
                out.write_char(' ')?;
            }
            match *atom {
                Atom::Float(value) => number::show(value).fmt(out),
                Atom::Symbol(symbol) => Escaped(symbols.text(symbol)).fmt(out),
                Atom::Pointer(_) => out.write_str("(pointer)"),
                Atom::Semicolon => out.write_char(';'),
                Atom::Comma => out.write_char(','),
                Atom::Dollar(index) => write!(out, "${index}"),
                Atom::DollarSymbol(symbol) => out.write_str(symbols.text(symbol)),
            }?;
        }
        Ok(())
    }
}
