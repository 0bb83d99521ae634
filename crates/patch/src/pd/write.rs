//! Writes a document in Pd's format, with its records in the order that Pd saves them.

use crate::atom::Word;
use crate::document::EXTERNAL_RECORD;
use crate::{Canvas, Document, Item, ItemKind, Position, Record, Wire, escape};

/// The document must have been laid out, and its ports must be numbers.
pub fn write(document: &Document) -> String {
    let mut text = String::new();
    // Before the canvas, Pd would not know what a `$0` stands for.
    let has_dollar = |word: &Word| matches!(word, Word::Dollar(_) | Word::DollarSymbol(_));
    let (own, shared): (Vec<_>, Vec<_>) =
        document.templates.iter().partition(|template| template.words.iter().any(has_dollar));
    shared.iter().for_each(|template| record(&mut text, "#N struct", &template.words));
    canvas(&mut text, &document.root, &own);
    text
}

fn record(text: &mut String, head: &str, words: &[Word]) {
    text.push_str(head);
    for word in words {
        text.push(' ');
        text.push_str(&escape::saved(word));
    }
    text.push_str(";\n");
}

fn canvas(text: &mut String, canvas: &Canvas, templates: &[&Record]) {
    record(text, "#N canvas", &canvas.window);
    for flags in &canvas.declarations {
        record(text, "#X declare", &flags.words);
    }
    templates.iter().for_each(|template| record(text, "#N struct", &template.words));
    canvas.items.iter().for_each(|each| item(text, each));
    // Pd keeps the order of wires only among those of one outlet.
    let mut wires = Vec::from_iter(canvas.wires.iter().filter_map(Wire::ends));
    wires.sort_by_key(|&[from, outlet, ..]| (from, outlet));
    for [from, outlet, to, inlet] in wires {
        record(text, &format!("#X connect {from} {outlet} {to} {inlet}"), &[]);
    }
    if let Some(graph) = &canvas.graph {
        record(text, "#X coords", graph);
    }
    canvas.axes.iter().for_each(|axis| record(text, "#X", axis));
}

fn item(text: &mut String, item: &Item) {
    let Position { x, y } = item.position;
    let placed = |selector: &str| format!("#X {selector} {x} {y}");
    let head = match &item.kind {
        ItemKind::Object => placed("obj"),
        ItemKind::Message => placed("msg"),
        ItemKind::Comment => placed("text"),
        ItemKind::NumberBox => placed("floatatom"),
        ItemKind::SymbolBox => placed("symbolatom"),
        ItemKind::ListBox => placed("listbox"),
        ItemKind::Array => "#X array".into(),
        ItemKind::Scalar => "#X scalar".into(),
        ItemKind::Subpatch(inside) => {
            canvas(text, inside, &[]);
            placed("restore")
        }
    };
    record(text, &head, &item.words);
    match item.width {
        Some(width) if item.inside().is_some() => record(text, &format!("#X f {width}"), &[]),
        Some(width) => text.insert_str(text.len() - ";\n".len(), &format!(", f {width}")),
        None => {}
    }
    for contents in &item.saved {
        match &contents[..] {
            [head, rest @ ..] if head.symbol() == Some(EXTERNAL_RECORD) => {
                record(text, EXTERNAL_RECORD, rest);
            }
            _ => record(text, "#A", contents),
        }
    }
}
