//! Reads and writes texts as files.

use super::lines::{Lines, is_separator};
use santoor_files as files;
use santoor_patch::lexer::Lexer;
use santoor_runtime::prelude::*;
use std::io::{self, Write};

/// What ends a line in the file.
#[derive(Clone, Copy, PartialEq)]
pub enum LineEnd {
    Semicolon,
    Newline,
}

/// If the file cannot be read, that is reported and the text stays as it is.
pub fn read(cx: &NodeContext, lines: &mut Lines, name: Symbol, line_end: LineEnd) {
    cx.note_blocking("reads a file");
    let Some(path) = cx.find_file(&cx.text(name)) else { return };
    let text = match files::read_text(&path) {
        Ok(text) if line_end == LineEnd::Newline => text.replace('\n', ";"),
        Ok(text) => text,
        Err(error) => return cx.error(format_args!("cannot read {}: {error}", path.display())),
    };
    let mut atoms = Vec::new();
    for (word, _) in Lexer::new(&text) {
        if !cx.may_hold(atoms.len() + 1) || !cx.spend(1) {
            return;
        }
        atoms.push(cx.atom(&word));
    }
    lines.clear();
    lines.append(cx, &atoms);
}

pub fn write(cx: &NodeContext, lines: &Lines, name: Symbol, line_end: LineEnd) {
    cx.note_blocking("writes a file");
    let Some(path) = cx.file_to_write(&cx.text(name)) else { return };
    if cx.spend(lines.atoms().len())
        && !cx.world.suppresses_side_effects()
        && let Err(error) = files::write_file(&path, |out| write_lines(cx, lines, line_end, out))
    {
        cx.error(format_args!("cannot write {}: {error}", path.display()));
    }
}

fn write_lines(
    cx: &NodeContext,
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
            _ => write!(out, "{}{gap}", cx.show(&[*atom])),
        }?;
    }
    Ok(())
}
