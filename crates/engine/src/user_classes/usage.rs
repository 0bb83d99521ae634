//! Reads a usage, such as `play <file: symbol> [gain: number = 1]`, and holds arguments to it.

use santoor_patch::atom::{Atom, Word, number};
use santoor_patch::{ItemKind, wire};
use santoor_runtime::class::table::Argument;

const KINDS: [&str; 4] = ["number", "symbol", "number or symbol", "list"];

/// The name and the arguments.
pub fn read(usage: &'static str) -> Result<(&'static str, &'static [Argument]), String> {
    let (name, mut rest) = usage.trim().split_once(' ').unwrap_or((usage.trim(), ""));
    if !can_be_typed(name) {
        return Err(format!("`{name}` cannot be typed as a name"));
    }
    let mut arguments = Vec::<Argument>::new();
    while !rest.trim().is_empty() {
        let inside = |open, close| rest.trim_start().strip_prefix(open)?.split_once(close);
        let (optional, required) = (inside('[', ']'), inside('<', '>'));
        let (text, after) = optional.or(required).ok_or_else(|| {
            format!("write `{}` as `<NAME: KIND>`, or `[NAME: KIND]` if optional", rest.trim())
        })?;
        let argument = read_argument(text, optional.is_some())?;
        match arguments.last() {
            Some(last) if last.kind == "list" => {
                return Err(format!("no argument can follow the list `{}`", last.name));
            }
            Some(last) if last.optional && !argument.optional => {
                return Err(format!(
                    "`{}` follows an optional argument, so make it one",
                    argument.name
                ));
            }
            _ => arguments.push(argument),
        }
        rest = after;
    }
    Ok((name, arguments.leak()))
}

fn can_be_typed(name: &str) -> bool {
    let Ok(document) = wire::read(&format!("[{name}]")) else { return false };
    let is_that_word = |words: &[Word]| matches!(words, [Word::Symbol(word)] if word == name);
    !name.starts_with('#')
        && matches!(&document.root.items[..], [item] if item.kind == ItemKind::Object && is_that_word(&item.words))
}

fn read_argument(text: &'static str, optional: bool) -> Result<Argument, String> {
    let (typed, default) = text.split_once('=').unwrap_or((text, ""));
    let (name, kind) = typed.split_once(':').unwrap_or((typed, ""));
    let [name, kind, default] = [name, kind, default].map(str::trim);
    if !wire::is_name(name) || !KINDS.contains(&kind) {
        Err(format!("write `{text}` as a name, a colon, and one of: {}", KINDS.join(", ")))
    } else if text.contains('=')
        && !(optional && kind == "number" && number::parse(default).is_some())
    {
        Err(format!("only an optional number has a default, as in `[{name}: number = 1]`"))
    } else if kind == "list" && !optional {
        Err(format!("a list may be empty, so write `[{name}: list]`"))
    } else {
        Ok(Argument { name, kind, optional, default })
    }
}

/// As in Pd, there may be spare atoms. In a box, an unfilled `$1` is 0, which passes for the empty symbol.
pub fn fits(declared: &[Argument], atoms: &[Atom], is_box: bool) -> bool {
    let fits = |(index, argument): (usize, &Argument)| match (argument.kind, atoms.get(index)) {
        (_, None) => argument.optional,
        ("number", Some(atom)) => matches!(atom, Atom::Float(_)),
        ("symbol", Some(&Atom::Float(number))) => is_box && number == 0.0,
        _ => true,
    };
    declared.iter().enumerate().all(fits)
}
