//! The types of `santoor.h`. Their layouts never change.

use std::ffi::c_char;

/// Settings, an engine or a controller. It is never 0, and no closed handle is given out again.
pub type SantoorHandle = u64;

/// What a call has come to. Failures are negative.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SantoorStatus {
    /// It is done.
    Ok = 0,
    /// `santoor_poll` has no report for now.
    Empty = 1,
    /// A pointer is null, a text is not UTF-8, or a length cannot be right.
    BadArgument = -1,
    /// The handle is closed, is of another kind, or never was one.
    BadHandle = -2,
    /// Another thread is using the engine.
    Busy = -3,
    /// It could not be done, and `santoor_last_error` says why.
    Failed = -4,
    /// santoor has met a bug of its own.
    Bug = -5,
}

/// One word of a message.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SantoorValue {
    /// The symbol, or null for a number.
    pub symbol: *const c_char,
    /// The number, if it is no symbol.
    pub number: f64,
}

/// What a report is. A later release may add kinds, so pass over any that you do not know.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SantoorKind {
    /// `text` is a line from `[print]`.
    Print = 0,
    /// `text` is a warning, with its file and line.
    Warning = 1,
    /// `text` is an error, with its file and line.
    Error = 2,
    /// The patch has sent `count` of `words` to the address in `text`, at `frame`.
    Sent = 3,
    /// The array named `text` has `count` of `samples`.
    Array = 4,
    /// `text` says what has been reloaded, loaded, saved or learned, if the option `reports_notices` is set.
    /// Or it is a line that an external has posted.
    Notice = 5,
}

/// News from a patch. Its pointers hold until the controller is next polled, or closed.
#[repr(C)]
pub struct SantoorReport {
    /// Which of the other fields mean something.
    pub kind: SantoorKind,
    /// Counted from the engine's first.
    pub frame: u64,
    /// Never null.
    pub text: *const c_char,
    /// The words of a message.
    pub words: *const SantoorValue,
    /// The values of an array.
    pub samples: *const f32,
    /// How many words or samples there are.
    pub count: usize,
}
