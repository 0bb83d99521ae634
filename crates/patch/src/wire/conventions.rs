//! What the reader and the writer of `.wire` must agree on.

use crate::atom::Word;
use crate::{Canvas, ItemKind, Record};

pub const VERSION: &str = "1";
/// Stands for the symbol without letters, which Pd's editor has no way to type.
pub const EMPTY_SYMBOL: &str = "\\_";
/// How many saved values of an array Pd puts in one `#A` record.
pub const VALUES_PER_RECORD: usize = 1000;

/// What is written in brackets, yet is no object box.
pub const ATOM_BOXES: [(&str, ItemKind); 3] = [
    ("floatatom", ItemKind::NumberBox),
    ("symbolatom", ItemKind::SymbolBox),
    ("listbox", ItemKind::ListBox),
];

pub fn atom_box(first_word: &str) -> Option<ItemKind> {
    ATOM_BOXES.into_iter().find(|(name, _)| *name == first_word).map(|(_, kind)| kind)
}

/// The records that Pd saves at the top of a file for the `[declare]` boxes anywhere in it.
pub fn implied_declarations(canvas: &Canvas) -> Vec<Record> {
    let records = canvas.items.iter().flat_map(|item| match item.inside() {
        Some(inside) => implied_declarations(inside),
        None if item.class() == Some("declare") && item.words.len() > 1 => {
            vec![Record { words: item.words[1..].into(), span: item.span }]
        }
        None => Vec::new(),
    });
    records.collect()
}

/// How Pd shows a new array of this size.
pub fn default_graph(size: &Word) -> Vec<Word> {
    let size = size.number().unwrap_or(100.0);
    [0.0, 1.0, size, -1.0, 200.0, 140.0, 1.0, 0.0, 0.0].map(Word::Number).into()
}

pub fn symbol(text: &str) -> Word {
    Word::Symbol(text.into())
}
