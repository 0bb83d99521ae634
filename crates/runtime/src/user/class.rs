//! A user's description of a class, as it was written. The engine checks it when a patch is opened.

use super::arguments::Arguments;
use super::object::Object;
use std::error::Error;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// A kind of object: its name, ports and messages, and how to make one. Add it to
/// [`Settings::classes`](crate::Settings::classes). Port names in `.wire` patches, the checks on what a box gets, and its
/// reference all come from this.
///
/// A *usage* is a name and then its arguments, as in `play <file: symbol> [gain: number = 1] [more: list]`. Those in
/// square brackets may be left out, and a number there may have a default. The kinds are `number`, `symbol`,
/// `number or symbol`, and `list` for all that follows.
///
/// A mistake in the description is the error of `open`.
#[derive(Clone)]
pub struct Class {
    description: Description,
    /// Its panics are caught, and only leave a box unmade.
    factory: Arc<AssertUnwindSafe<Box<Factory>>>,
}

pub type Factory = dyn Fn(Arguments<'_>) -> Result<Box<dyn Object>, String> + Send + Sync;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Description {
    pub usage: String,
    pub doc: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub kind: RowKind,
    /// A port's name, or a message's usage.
    pub text: String,
    pub doc: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowKind {
    Inlet { is_signal: bool },
    Outlet { is_signal: bool },
    Message { is_setting: bool },
}

pub fn description(class: &Class) -> &Description {
    &class.description
}

pub fn factory(class: &Class) -> &Factory {
    &*class.factory.0
}

#[warn(missing_docs)]
impl Class {
    /// `usage` is the box as it is typed, and `doc` says what it does.
    ///
    /// `make` gets the box's arguments, which are of the declared kinds, and its error becomes the box's. It may capture
    /// data of the host. It runs off the audio thread, for each box whenever a patch is opened, reloaded or checked.
    pub fn new<T: Object>(
        usage: &str,
        doc: &str,
        make: impl Fn(Arguments) -> Result<T, Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        let factory: Box<Factory> = Box::new(move |arguments| match make(arguments) {
            Ok(object) => Ok(Box::new(object)),
            Err(error) => Err(error.to_string()),
        });
        Self {
            description: Description { usage: usage.into(), doc: doc.into(), rows: Vec::new() },
            factory: Arc::new(AssertUnwindSafe(factory)),
        }
    }

    /// Adds an inlet for the messages that are declared after it.
    #[must_use]
    pub fn inlet(self, name: &str, doc: &str) -> Self {
        self.with(RowKind::Inlet { is_signal: false }, name, doc)
    }

    /// Adds an inlet for a signal, and for any messages that are declared after it. With no signal wire, it has the last
    /// number that it got. At first that is the box's argument of the same name, or else 0.
    #[must_use]
    pub fn signal_inlet(self, name: &str, doc: &str) -> Self {
        self.with(RowKind::Inlet { is_signal: true }, name, doc)
    }

    /// Adds a message to the last inlet. The selector `anything` stands for all that no other takes.
    #[must_use]
    pub fn message(self, usage: &str, doc: &str) -> Self {
        self.with(RowKind::Message { is_setting: false }, usage, doc)
    }

    /// Like [`Class::message`], for one that only sets a value, so that a reload may send it again.
    #[must_use]
    pub fn setting(self, usage: &str, doc: &str) -> Self {
        self.with(RowKind::Message { is_setting: true }, usage, doc)
    }

    /// Adds an outlet for messages.
    #[must_use]
    pub fn outlet(self, name: &str, doc: &str) -> Self {
        self.with(RowKind::Outlet { is_signal: false }, name, doc)
    }

    /// Adds an outlet for a signal.
    #[must_use]
    pub fn signal_outlet(self, name: &str, doc: &str) -> Self {
        self.with(RowKind::Outlet { is_signal: true }, name, doc)
    }

    fn with(mut self, kind: RowKind, text: &str, doc: &str) -> Self {
        self.description.rows.push(Row { kind, text: text.into(), doc: doc.into() });
        self
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Class").field("usage", &self.description.usage).finish_non_exhaustive()
    }
}
