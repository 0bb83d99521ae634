//! What a class declares about its arguments, ports and methods.

use std::fmt;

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
    Scalar,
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
    pub const fn has_scalar(self) -> bool {
        matches!(self, Self::Signal | Self::Scalar)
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

/// Lists what an inlet takes.
pub struct Accepted(pub &'static Port);

impl fmt::Display for Accepted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Port { kind, methods, .. } = self.0;
        let implied =
            [kind.is_signal().then_some("a signal"), kind.has_scalar().then_some("a number")];
        let mut names =
            implied.into_iter().flatten().chain(methods.iter().map(|method| method.selector));
        out.write_str(names.next().unwrap_or("nothing"))?;
        names.try_for_each(|name| write!(out, ", {name}"))
    }
}
