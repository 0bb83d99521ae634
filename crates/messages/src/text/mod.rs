//! Stored messages: the `[text]` classes, and the older `[qlist]` and `[textfile]`.

mod access;
mod define;
mod file;
mod lines;
mod qlist;
mod search;
mod sequence;
#[cfg(test)]
mod tests;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    define::Define::CLASS,
    access::Get::CLASS,
    access::Set::CLASS,
    access::Insert::CLASS,
    access::Delete::CLASS,
    access::Size::CLASS,
    access::ToList::CLASS,
    access::FromList::CLASS,
    search::Search::CLASS,
    sequence::Sequence::CLASS,
    qlist::Qlist::CLASS,
    qlist::Textfile::CLASS,
];
