//! What a class declares about itself, and what the runtime asks of its objects.

use crate::build::Creation;
use crate::context::{Context, Site};
use crate::signal::Signal;
use crate::state::Carry;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::atom::{Atom, Message, Symbol};
use std::any::Any;
use std::fmt;

/// Made by the `class!` table, so that dispatch, messages and documentation cannot disagree.
pub struct Class {
    /// The first is the usual one. A name that starts with `#` cannot be typed into a box.
    pub names: &'static [&'static str],
    pub doc: &'static str,
    /// Where it is declared, which decides its page of the reference.
    pub module: &'static str,
    pub arguments: &'static [Argument],
    pub inlets: &'static [Port],
    pub outlets: &'static [Port],
    pub create: Constructor,
}

type Constructor = fn(&mut Creation<'_>, &[Atom]) -> Result<Box<dyn Object>, String>;

pub struct Port {
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: PortKind,
    /// Whether the box's arguments decide how many of this port there are, none included.
    pub counted: bool,
    pub methods: &'static [Method],
}

impl Port {
    pub fn repeated(rows: &'static [Self], counts: &[usize]) -> Vec<(PortKind, &'static Self)> {
        rows.iter()
            .zip(counts)
            .flat_map(|(row, &count)| std::iter::repeat_n((row.kind, row), count))
            .collect()
    }
}

pub struct Method {
    /// `anything` stands for every message that no other method takes.
    pub selector: &'static str,
    pub doc: &'static str,
    pub arguments: &'static [Argument],
}

pub struct Argument {
    pub name: &'static str,
    /// Empty for what the user does not write.
    pub kind: &'static str,
    pub optional: bool,
    /// The default as the table writes it, or empty.
    pub default: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortKind {
    Control,
    /// An inlet of this kind reads as the last float it got while it has no signal wire.
    Signal,
    /// An inlet that takes floats only, which the kernel sees as a constant signal.
    Level,
    /// Reached by name or from the parent canvas, never by a wire beside the box.
    Hidden,
}

impl PortKind {
    pub fn is_signal(self) -> bool {
        self == Self::Signal
    }

    pub fn is_hidden(self) -> bool {
        self == Self::Hidden
    }

    /// Whether an inlet of this kind is an input of the kernel.
    pub fn has_level(self) -> bool {
        self.is_signal() || self == Self::Level
    }
}

/// The ports that one box really has, each with the row of the table that declares it.
#[derive(Default)]
pub struct Shape {
    pub inlets: Vec<(PortKind, &'static Port)>,
    pub outlets: Vec<(PortKind, &'static Port)>,
}

impl Shape {
    /// Overrides the table's kinds, for as many ports as are given.
    pub fn set_kinds(&mut self, inlets: &[PortKind], outlets: &[PortKind]) {
        let pairs = self.inlets.iter_mut().zip(inlets).chain(self.outlets.iter_mut().zip(outlets));
        pairs.for_each(|(port, kind)| port.0 = *kind);
    }
}

/// Implemented by the `class!` table only.
pub trait Object: Any + Send {
    fn class(&self) -> &'static Class;
    fn shape(&self) -> Shape;
    fn receive(&self, cx: &mut Context<'_>, inlet: usize, message: &Message<'_>);

    /// The same for the commonest message, which so stays in a register.
    fn receive_float(&self, cx: Context<'_>, inlet: usize, value: f64);

    /// The fields that survive a reload, by index.
    fn state(&self, index: usize) -> Option<&dyn Carry>;

    /// The box's clock is due.
    fn tick(&self, _cx: &mut Context<'_>) {}

    fn loadbang(&self, _cx: &mut Context<'_>) {}

    /// Takes one record of the contents that were saved with the box.
    fn restore(&self, _cx: &mut Context<'_>, _record: &[Atom]) {}

    /// The box has been deleted, and should give back what is large or scarce.
    fn retire(&self, _site: &Site<'_>) {}

    /// What other boxes find under this box's names, if not the object itself.
    fn shared(&self) -> Option<&dyn Any> {
        None
    }

    fn signal(&self) -> Option<&dyn Signal> {
        None
    }
}

pub trait Declared {
    const CLASS: &'static Class;
}

/// Lets a constructor return either the object or a `Result` with the reason for refusing.
pub trait Built<T> {
    fn built(self) -> Result<T, String>;
}

impl<T: Object> Built<T> for T {
    fn built(self) -> Result<T, String> {
        Ok(self)
    }
}

impl<T: Object> Built<T> for Result<T, String> {
    fn built(self) -> Self {
        self
    }
}

/// Shows how to write a box or message: `set NAME [ONSET]`.
pub struct Usage(pub &'static str, pub &'static [Argument]);

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)?;
        self.1.iter().filter(|argument| !argument.kind.is_empty()).try_for_each(|argument| {
            let Argument { name, kind, optional, .. } = argument;
            if *optional {
                write!(out, " [{name}: {kind}]")
            } else {
                write!(out, " <{name}: {kind}>")
            }
        })
    }
}

impl Class {
    pub fn bad_arguments(&self) -> String {
        format!("bad arguments; write `{}`", Usage(self.names[0], self.arguments))
    }
}

/// Classes by name. A two-word name such as `list split` is one entry.
pub struct Registry {
    classes: FxHashMap<Symbol, (&'static str, &'static Class)>,
    yielding: FxHashSet<&'static str>,
}

impl Registry {
    pub fn new(classes: impl IntoIterator<Item = &'static Class>) -> Self {
        let entries = classes.into_iter().flat_map(|class| {
            class.names.iter().map(move |&name| (Symbol::of(name), (name, class)))
        });
        Self { classes: entries.collect(), yielding: FxHashSet::default() }
    }

    /// Marks the classes that Pd lacks. An abstraction of the same name comes before them, so that
    /// a new class never changes an old patch.
    pub fn yielding(mut self, classes: impl IntoIterator<Item = &'static Class>) -> Self {
        self.yielding.extend(classes.into_iter().flat_map(|class| class.names));
        self
    }

    pub fn yields(&self, name: &str) -> bool {
        self.yielding.contains(name)
    }

    pub fn get(&self, name: Symbol) -> Option<(&'static str, &'static Class)> {
        self.classes.get(&name).copied()
    }
}
