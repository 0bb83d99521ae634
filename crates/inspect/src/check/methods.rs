//! Whether an inlet has a method for a literal message. This follows `runtime::dispatch`, from the
//! class's table instead of by calling it; a test holds the two together.

use super::finding::{Findings, label};
use super::literals::Delivery;
use santoor_patch::atom::{Word, Words};
use santoor_patch::{Severity, nearest};
use santoor_runtime::class::table::{Accepted, Argument, Method, Port, Shape, Usage};

enum Refusal<'a> {
    NoMethod { inlet: usize, port: &'static Port, selector: &'a str },
    BadArguments(&'static Method),
}

pub fn check<'a>(deliveries: &[Delivery<'_, 'a>], findings: &mut Findings<'a>) {
    for delivery in deliveries {
        // Subpatches and abstractions hand the message on to the port boxes inside.
        if delivery.class() == "pd" {
            continue;
        }
        let Delivery { sender, words, target, placed, inlet, is_direct } = *delivery;
        let Err(refusal) = offer(target.shape(), inlet, words) else { continue };
        // Further away, the message may be meant for only some of the boxes that it reaches.
        let severity = if is_direct { Severity::Error } else { Severity::Warning };
        findings.add(severity, sender, "method", || {
            let name = target.object().map_or("", |object| object.class().names[0]);
            let target = placed
                .map_or_else(|| format!("santoor's `{}`", name.trim_start_matches('#')), label);
            match refusal {
                Refusal::BadArguments(method) => (
                    format!("`{}` has the wrong arguments for {target}", Words(words)),
                    format!("write `{}`", Usage(method.selector, method.arguments)),
                ),
                Refusal::NoMethod { inlet, port, selector } => (
                    match placed {
                        Some(_) => {
                            format!("{target} has no method for `{selector}` at inlet {inlet}")
                        }
                        None => format!("{target} has no method for `{selector}`"),
                    },
                    advice(port, selector, words),
                ),
            }
        });
    }
}

fn advice(port: &'static Port, selector: &str, words: &[Word]) -> String {
    let selectors = || port.methods.iter().map(|method| method.selector);
    match nearest(selector, selectors()).filter(|_| words[0].symbol().is_some()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if matches!(words, [Word::Symbol(_)])
            && selector != "bang"
            && selectors().any(|other| other == "symbol") =>
        {
            format!("a lone word is a selector, so write `symbol {selector}`")
        }
        None => format!("it takes {}", Accepted(port)),
    }
}

fn offer<'a>(shape: &Shape, inlet: usize, words: &'a [Word]) -> Result<(), Refusal<'a>> {
    match words {
        [Word::Symbol(selector), arguments @ ..] => call(shape, inlet, selector, arguments),
        [Word::Number(_)] => call(shape, inlet, "float", words),
        [Word::Number(_), ..] => call(shape, inlet, "list", words),
        // It starts with a `$`, and so may be any message.
        _ => Ok(()),
    }
}

/// The message that one word of a list makes. `None` for a `$1`, which may be of either type.
fn kind_of(word: &Word) -> Option<&'static str> {
    match word {
        Word::Number(_) => Some("float"),
        Word::Symbol(_) | Word::DollarSymbol(_) => Some("symbol"),
        _ => None,
    }
}

fn call<'a>(
    shape: &Shape,
    inlet: usize,
    selector: &'a str,
    arguments: &[Word],
) -> Result<(), Refusal<'a>> {
    let Some(&(kind, port)) = shape.inlets.get(inlet) else { return Ok(()) };
    let method = |selector: &str| port.methods.iter().find(|method| method.selector == selector);
    let takes =
        |selector: &str| method(selector).is_some() || selector == "float" && kind.has_scalar();
    let fit = |method: &'static Method, arguments| {
        if fits(method.arguments, arguments) { Ok(()) } else { Err(Refusal::BadArguments(method)) }
    };
    // Left without its value, a float is 0 and a symbol is empty.
    let value = match (selector, arguments.first()) {
        ("bang", _) => Some(None),
        ("float", None) => Some(Some(Word::Number(0.0))),
        ("float", Some(Word::Symbol(_))) => None,
        ("float", Some(word)) => Some(Some(word.clone())),
        ("symbol", _) => Some(Some(Word::Symbol(String::new()))),
        _ => None,
    };
    let is_taken = match (&value, method(selector), method("list"), arguments) {
        (Some(_), ..) if takes(selector) => true,
        (Some(value), _, Some(list), _) => return fit(list, value.as_slice()),
        (None, Some(method), ..) => return fit(method, arguments),
        (None, _, _, []) if selector == "list" => takes("bang"),
        (None, _, _, [only]) if selector == "list" => kind_of(only).is_none_or(takes),
        _ => false,
    };
    if is_taken || takes("anything") {
        return Ok(());
    }
    if selector != "list" || inlet != 0 || arguments.is_empty() {
        return Err(Refusal::NoMethod { inlet, port, selector });
    }
    let spread = arguments.iter().zip(&shape.inlets).enumerate();
    spread
        .filter(|(inlet, (_, (kind, _)))| *inlet == 0 || !kind.is_hidden())
        .filter_map(|(inlet, (word, _))| Some((inlet, kind_of(word)?)))
        .try_for_each(|(inlet, selector)| call(shape, inlet, selector, &[]))
}

fn fits(wanted: &[Argument], given: &[Word]) -> bool {
    let written = wanted.iter().filter(|argument| !argument.kind.is_empty());
    written.take_while(|argument| argument.kind != "list").enumerate().all(|(index, argument)| {
        given.get(index).map_or(argument.optional, |word| {
            !matches!(
                (argument.kind, kind_of(word)),
                ("number", Some("symbol")) | ("symbol", Some("float"))
            )
        })
    })
}
