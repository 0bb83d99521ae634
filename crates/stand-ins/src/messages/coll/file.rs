//! Reads and writes a collection as text: `KEY, LIST;` for each entry.

use super::collection::{Collection, Key};
use santoor_files as files;
use santoor_patch::atom::{Symbols, Word};
use santoor_patch::lexer::{Lexer, NO_BREAK_ADVICE, NO_BREAK_SPACE};
use santoor_runtime::prelude::*;
use santoor_runtime::{MAX_LIST, OPENING_WORK};
use std::io::{self, Write};

/// False if the file cannot be read, which is reported and leaves the collection as it is.
pub fn read(cx: &NodeContext, collection: &mut Collection, name: Symbol) -> bool {
    let name = cx.text(name);
    let parse = |text: String| {
        let no_break_line = text.lines().position(|line| line.contains(NO_BREAK_SPACE));
        (Vec::from_iter(Lexer::new(&text).take(MAX_LIST + 1)), no_break_line)
    };
    let Some((words, no_break_line)) = cx.read_text_file(&name, parse) else { return false };
    if let Some(index) = no_break_line {
        cx.warn(format_args!("line {} of {name}: {NO_BREAK_ADVICE}", index + 1));
    }
    let fits = cx.may_hold(words.len()) && cx.spend(words.len());
    if fits {
        collection.clear();
        for line in words.split(|(word, _)| *word == Word::Semicolon).filter(|it| !it.is_empty()) {
            let mut atoms = cx.list();
            atoms.extend(line.iter().inspect(|_| cx.world.checkpoint(1)).map(|it| atom(cx, &it.0)));
            match entry(&atoms) {
                Some((key, list)) => collection.insert(cx, collection.len(), key, list),
                None => cx.error(format_args!(
                    "line {} of {name} is left out; write a whole number or a name, one comma, and a list",
                    line[0].1.line
                )),
            }
        }
    }
    cx.world.offload(|| drop(words));
    fits
}

/// Nothing expands a `$1` here, so it is a plain symbol.
fn atom(cx: &NodeContext, word: &Word) -> Atom {
    match word {
        Word::Dollar(_) | Word::DollarSymbol(_) => cx.intern(&word.to_string()).into(),
        _ => cx.atom(word),
    }
}

fn entry(atoms: &[Atom]) -> Option<(Key, &[Atom])> {
    let (key, list) = match *atoms {
        [key, Atom::Comma, ref list @ ..] => (Key::of(key)?, list),
        [one, other, Atom::Comma, ref list @ ..] => (Key::of_pair(one, other)?, list),
        _ => return None,
    };
    (!list.contains(&Atom::Comma)).then_some((key, list))
}

pub fn write(cx: &NodeContext, collection: &Collection, name: Symbol) {
    let Some(path) = cx.file_to_write(&cx.text(name)) else { return };
    if cx.spend(OPENING_WORK + collection.size()) && !cx.world.suppresses_side_effects() {
        let symbols = &*cx.world.symbols.borrow();
        let job = || files::write_file(&path, |out| write_entries(symbols, collection, out));
        if let Err(error) = cx.world.offload(job) {
            cx.error(format_args!("cannot write {}: {error}", path.display()));
        }
    }
}

fn write_entries(
    symbols: &Symbols,
    collection: &Collection,
    out: &mut impl Write,
) -> io::Result<()> {
    for (key, list) in collection.iter() {
        // A number as Pd shows it would keep only six digits.
        let number = key.number.map(|number| number.to_string());
        let name = key.name.map(|name| symbols.show(&[name.into()]).to_string());
        let key = Vec::from_iter(number.into_iter().chain(name)).join(" ");
        writeln!(out, "{key}, {};", symbols.show(list))?;
    }
    Ok(())
}
