//! What a word may name, and how.

use santoor_patch::wire::syntax::is_name_letter;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Message,
    Array,
    Text,
    Value,
    DelayLine,
    SignalSend,
    SignalCatch,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// It has the name, as a `[receive]`, an array or a `[delwrite~]` does.
    Definition,
    /// It sends to the name, or finds what has it.
    Use,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// A word of an object box, or an attribute's.
    Argument,
    /// A word of a message box, where `$1` is no argument of the file.
    Message,
    /// A part of an expression.
    Variable,
    /// The box makes the name from this word and more.
    Built,
}

#[derive(Clone)]
pub struct Mention {
    pub namespace: Namespace,
    pub role: Role,
    pub form: Form,
    pub name: String,
    pub range: Range<usize>,
}

impl Mention {
    pub fn receives(&self) -> bool {
        self.role == Role::Definition && self.namespace.receives()
    }

    pub fn sends(&self) -> bool {
        self.role == Role::Use && self.namespace == Namespace::Message
    }
}

impl Namespace {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Message => "a send and receive name",
            Self::Array => "an array",
            Self::Text => "a text",
            Self::Value => "a [value]",
            Self::DelayLine => "a delay line",
            Self::SignalSend => "a [send~]",
            Self::SignalCatch => "a [catch~]",
        }
    }

    /// Whether a message that is sent to a name comes to this too.
    pub fn receives(self) -> bool {
        matches!(self, Self::Message | Self::Array | Self::Text | Self::Value)
    }
}

/// Whether the name has a `$1` or higher in it, or the name of a field.
pub fn has_argument(name: &str) -> bool {
    name.split('$')
        .skip(1)
        .any(|after| after.starts_with(|first| is_name_letter(first) && first != '0'))
}

/// Such a name means something only in its own file.
pub fn is_local(name: &str) -> bool {
    name.contains("$0")
}
