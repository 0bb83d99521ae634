//! Which words of a box or a message are names.

use super::expressions;
use super::kinds::{Form, Mention, Namespace, Role};
use crate::classes;
use crate::outline::{BoxKind, Token, WrittenBox};

type Slot = (Namespace, Role);

const SENDER: Slot = (Namespace::Message, Role::Use);
const RECEIVER: Slot = (Namespace::Message, Role::Definition);

pub fn mention((namespace, role): Slot, form: Form, token: &Token) -> Option<Mention> {
    let name = token.name().filter(|name| !name.is_empty())?;
    Some(Mention { namespace, role, form, name, range: token.range.clone() })
}

/// What the first argument of a class names.
fn first_argument(class: &str) -> Option<Slot> {
    use {Namespace::*, Role::*};
    Some(match class {
        "send" => SENDER,
        "receive" | "namecanvas" => RECEIVER,
        "value" => (Value, Definition),
        "send~" => (SignalSend, Definition),
        "receive~" => (SignalSend, Use),
        "catch~" => (SignalCatch, Definition),
        "throw~" => (SignalCatch, Use),
        "delwrite~" => (DelayLine, Definition),
        "delread~" | "delread4~" => (DelayLine, Use),
        "array define" => (Array, Definition),
        "text define" => (Text, Definition),
        _ if class.starts_with("text ") => (Text, Use),
        _ if class.starts_with("tab") || class.starts_with("array ") => (Array, Use),
        _ => return None,
    })
}

/// Those that the box's own class takes. `text` is that of its file.
pub fn in_box(text: &str, written: &WrittenBox) -> Vec<Mention> {
    let argument = |slot, token| mention(slot, Form::Argument, token);
    let built = |prefix: &str, token: &Token| {
        let it = mention(RECEIVER, Form::Built, token)?;
        Some(Mention { name: format!("{prefix}{}", it.name), ..it })
    };
    match written.kind {
        BoxKind::Array => {
            let slot = (Namespace::Array, Role::Definition);
            return Vec::from_iter(written.words.first().and_then(|name| argument(slot, name)));
        }
        BoxKind::Subpatch => {
            let own = written.name.clone().filter(|_| written.words.is_empty());
            let name = own.and_then(|name| crate::outline::tokens(text, name).next());
            return Vec::from_iter(
                name.as_ref().or(written.words.get(1)).and_then(|it| built("pd-", it)),
            );
        }
        _ => {}
    }
    let Some((class, first)) = classes::of(written) else { return Vec::new() };
    let (class, arguments) = (class.names[0], &written.words[first..]);
    match (class, first_argument(class), arguments) {
        ("expr" | "expr~" | "fexpr~", _, [first, ..]) => {
            let end = arguments.last().map_or(first.range.end, |last| last.range.end);
            expressions::mentions(text, first.range.start..end)
        }
        ("bus~", _, [name, ..]) => Vec::from_iter(built("/bus/", name)),
        ("knob", ..) => {
            let flagged = arguments.windows(2).filter_map(|pair| match pair[0].word.symbol()? {
                "-send" => argument(SENDER, &pair[1]),
                "-receive" => argument(RECEIVER, &pair[1]),
                _ => None,
            });
            flagged.collect()
        }
        (_, Some(slot), _) => {
            let is_flag = |token: &Token| token.word.symbol().is_some_and(|it| it.starts_with('-'));
            let names = match class {
                "array define" | "text define" => {
                    let name = arguments.iter().position(|it| !is_flag(it) && it.name().is_some());
                    name.map_or(&[][..], |at| &arguments[at..=at])
                }
                // It works on a field of a scalar.
                _ if first == 2 && arguments.first().is_some_and(is_flag) => &[],
                _ if has_channels(class) => arguments,
                _ => &arguments[..arguments.len().min(1)],
            };
            names.iter().filter_map(|name| argument(slot, name)).collect()
        }
        _ => in_control(written),
    }
}

/// Such a class takes an array for each channel.
fn has_channels(class: &str) -> bool {
    class.starts_with("tab") && class.ends_with('~') && class != "tabosc4~"
}

fn in_control(written: &WrittenBox) -> Vec<Mention> {
    let Some(control) = classes::control(written) else { return Vec::new() };
    let none = if written.head().is_some_and(classes::is_atom_box) { "-" } else { "empty" };
    let named =
        [("@send", SENDER), ("@receive", RECEIVER)].into_iter().filter_map(|(name, slot)| {
            let field = control.fields.iter().position(|(field, _)| *field == name)?;
            let in_row =
                written.words.get(1 + control.values[..field].iter().map(Vec::len).sum::<usize>());
            let attribute = written.attribute(name);
            let token = attribute.and_then(|attribute| attribute.words.first()).or(in_row)?;
            let it = mention(slot, Form::Argument, token).filter(|it| it.name != none)?;
            Some(Mention { name: with_dollars(&it.name), ..it })
        });
    named.collect()
}

/// Older versions of Pd save the `$1` of a control's name as `#1`.
fn with_dollars(name: &str) -> String {
    let is_dollar = |at: usize| name[at + 1..].starts_with(|digit: char| digit.is_ascii_digit());
    name.char_indices().map(|(at, it)| if it == '#' && is_dollar(at) { '$' } else { it }).collect()
}

/// The selectors that [`in_message`] knows.
pub const SELECTORS: [&str; 7] = ["set", "symbol", "read", "write", "send", "receive", "rename"];

/// Those in a message that comes to this inlet of a box.
pub fn in_message(target: &WrittenBox, inlet: usize, words: &[Token]) -> Vec<Mention> {
    let class = match target.kind {
        BoxKind::Array => classes::named("array define"),
        _ => classes::of(target).map(|(class, _)| class),
    };
    let name = class.map_or(target.head().unwrap_or(""), |class| class.names[0]);
    let has_method = |selector| {
        class.is_some_and(|it| classes::methods(it).iter().any(|it| it.selector == selector))
    };
    let first = words.get(1..2).unwrap_or_default();
    let selector = words.first().and_then(|token| token.word.symbol()).unwrap_or("");
    let (slot, names) = match (selector, inlet, first_argument(name)) {
        ("set", 0, _) if name == "wavetable~" => ((Namespace::Array, Role::Use), first),
        ("set", 0, Some(slot @ (_, Role::Use))) if has_method("set") => {
            (slot, if has_channels(name) { &words[1..] } else { first })
        }
        ("symbol", 1.., Some((namespace, _))) => ((namespace, Role::Use), first),
        ("read" | "write", 0, _) if name == "soundfiler" => {
            let plain = Vec::from_iter(words.iter().map(|token| token.word.clone()));
            let count = santoor_rules::file_and_arrays(&plain).len().saturating_sub(1);
            ((Namespace::Array, Role::Use), &words[words.len() - count..])
        }
        ("send", 0, _)
            if has_method("send") && !name.contains("send") && !name.starts_with("net") =>
        {
            (SENDER, first)
        }
        ("receive", 0, _) if has_method("receive") => (RECEIVER, first),
        ("rename", 0, Some(slot)) if has_method("rename") => (slot, first),
        _ => return Vec::new(),
    };
    let found = names.iter().filter_map(|token| mention(slot, Form::Message, token));
    found.filter(|it| it.name != "empty").collect()
}
