//! Stored messages: the `[text]` classes, and the older `[qlist]` and `[textfile]`.

mod access;
mod define;
pub(crate) mod fields;
mod file;
pub(crate) mod lines;
mod qlist;
mod search;
mod sequence;
#[cfg(test)]
mod tests;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    define::TextDefine::CLASS,
    access::TextGet::CLASS,
    access::TextSet::CLASS,
    access::TextInsert::CLASS,
    access::TextDelete::CLASS,
    access::TextSize::CLASS,
    access::TextToList::CLASS,
    access::TextFromList::CLASS,
    search::TextSearch::CLASS,
    sequence::TextSequence::CLASS,
    qlist::Qlist::CLASS,
    qlist::Textfile::CLASS,
];
