//! Reads and writes texts as files.

use super::lines::{Lines, is_separator};
use santoor_files as files;
use santoor_patch::atom::Symbols;
use santoor_patch::lexer::Lexer;
use santoor_runtime::prelude::*;
use santoor_runtime::{MAX_LIST, OPENING_WORK};
use std::io::{self, Write};

/// What ends a line in the file.
#[derive(Clone, Copy, PartialEq)]
pub enum LineEnd {
    Semicolon,
    Newline,
}

/// If the file cannot be read, that is reported and the text stays as it is.
pub fn read(cx: &NodeContext, lines: &mut Lines, name: Symbol, line_end: LineEnd) {
    let parse = |text: String| {
        let text = if line_end == LineEnd::Newline { text.replace('\n', ";") } else { text };
        let words = Vec::from_iter(Lexer::new(&text).map(|(word, _)| word).take(MAX_LIST + 1));
        (Vec::with_capacity(words.len()), words)
    };
    let Some((mut atoms, words)) = cx.read_text_file(&cx.text(name), parse) else { return };
    if cx.may_hold(words.len()) && cx.spend(words.len()) {
        atoms.extend(words.iter().inspect(|_| cx.world.checkpoint(1)).map(|word| cx.atom(word)));
        lines.clear();
        lines.append(cx, &atoms);
    }
    cx.world.offload(|| drop((atoms, words)));
}

pub fn write(cx: &NodeContext, lines: &Lines, name: Symbol, line_end: LineEnd) {
    let Some(path) = cx.file_to_write(&cx.text(name)) else { return };
    if !cx.spend(OPENING_WORK + lines.atoms().len()) || cx.world.suppresses_side_effects() {
        return;
    }
    let symbols = &*cx.world.symbols.borrow();
    if let Err(error) = cx
        .world
        .offload(|| files::write_file(&path, |out| write_lines(symbols, lines, line_end, out)))
    {
        cx.error(format_args!("cannot write {}: {error}", path.display()));
    }
}

fn write_lines(
    symbols: &Symbols,
    lines: &Lines,
    line_end: LineEnd,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut atoms = lines.atoms().iter().peekable();
    while let Some(atom) = atoms.next() {
        let gap = if atoms.peek().is_some_and(|next| is_separator(next)) { "" } else { " " };
        match (atom, line_end) {
            (Atom::Semicolon, LineEnd::Semicolon) => writeln!(out, ";"),
            (Atom::Semicolon, LineEnd::Newline) => writeln!(out),
            _ => write!(out, "{}{gap}", symbols.show(&[*atom])),
        }?;
    }
    Ok(())
}
