//! Finds literal messages that an inlet has no method for.
//!
//! Pd's coercions come from [`coercion`], as in dispatch. Here they act on the class's table, so no method runs.

use crate::diagnostics::{Diagnostics, label};
use crate::literals::Delivery;
use santoor_patch::atom::{Atom, Message, Symbol, Word, Words};
use santoor_patch::{Severity, nearest};
use santoor_runtime::class::coercion::{self, Inlet};
use santoor_runtime::class::table::{Accepted, Argument, Method, Port, Shape, Usage};
use santoor_runtime::prelude::PortKind;

/// Stands for a `$1`, which may be a number or a symbol.
const UNKNOWN: Atom = Atom::Dollar(1);

enum MethodError<'a> {
    NoMethod { inlet: usize, port: &'static Port, selector: &'a str },
    BadArguments(&'static Method),
}

pub fn check<'a>(deliveries: &[Delivery<'_, 'a>], diagnostics: &mut Diagnostics<'a>) {
    for delivery in deliveries {
        // Subpatches and abstractions hand the message on to the port boxes inside.
        if delivery.class() == "pd" {
            continue;
        }
        let Delivery { sender, words, target, mapped, inlet, is_direct } = *delivery;
        // Further away, the message may be meant for only some of the boxes that it reaches.
        let severity = if is_direct { Severity::Error } else { Severity::Warning };
        if !diagnostics.wants(severity) {
            continue;
        }
        let Err(error) = check_words(target.shape(), inlet, words) else { continue };
        diagnostics.add(severity, sender, "method", || {
            let name = target.object().map_or("", |object| object.class().names[0]);
            let target = mapped
                .map_or_else(|| format!("santoor's `{}`", name.trim_start_matches('#')), label);
            match error {
                MethodError::BadArguments(method) => (
                    format!("`{}` has the wrong arguments for {target}", Words(words)),
                    format!("write `{}`", Usage(method.selector, method.arguments)),
                ),
                MethodError::NoMethod { inlet, port, selector } => (
                    match mapped {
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

fn check_words<'a>(shape: &Shape, inlet: usize, words: &'a [Word]) -> Result<(), MethodError<'a>> {
    let atoms = Vec::from_iter(words.iter().map(|word| match word {
        Word::Number(value) => Atom::Float(*value),
        Word::Symbol(text) | Word::DollarSymbol(text) => Atom::Symbol(Symbol::of(text)),
        _ => UNKNOWN,
    }));
    let message = match words {
        [Word::Symbol(first), Word::Dollar(_) | Word::DollarSymbol(_), ..] if first == "float" => {
            Message::Float(0.0)
        }
        [Word::Symbol(_) | Word::Number(_), ..] => Message::from_words(&atoms),
        // It starts with a `$`, and so may be any message.
        _ => return Ok(()),
    };
    check_message(shape, inlet, message, words[0].symbol().unwrap_or_default())
}

/// `written_selector` is the text of the selector, for a [`Message::Other`].
fn check_message<'a>(
    shape: &Shape,
    inlet: usize,
    message: Message<'_>,
    written_selector: &'a str,
) -> Result<(), MethodError<'a>> {
    let Some(&(kind, port)) = shape.inlets.get(inlet) else { return Ok(()) };
    let mut declared = DeclaredInlet { kind, port, mismatched: None };
    if coercion::offer(&mut declared, message) || message == Message::List(&[UNKNOWN]) {
        return declared.mismatched.map_or(Ok(()), |method| Err(MethodError::BadArguments(method)));
    }
    if let Some(atoms) = coercion::list_to_spread(inlet, message) {
        let mut known =
            Vec::from_iter(coercion::spread(shape, atoms).filter(|(_, atom)| *atom != UNKNOWN));
        // Only one error is reported, and the leftmost is the easiest to find.
        known.sort_by_key(|(inlet, _)| *inlet);
        return known.into_iter().try_for_each(|(inlet, atom)| {
            check_message(shape, inlet, Message::from_atom(atom), "")
        });
    }
    let selector = match message {
        Message::Float(_) => "float",
        Message::Symbol(_) => "symbol",
        Message::List(_) => "list",
        _ => written_selector,
    };
    Err(MethodError::NoMethod { inlet, port, selector })
}

/// An inlet as its class declares it.
struct DeclaredInlet {
    kind: PortKind,
    port: &'static Port,
    /// The method that was chosen, if the arguments do not fit it.
    mismatched: Option<&'static Method>,
}

impl Inlet for DeclaredInlet {
    fn call(&mut self, selector: Symbol, atoms: &[Atom], _: Message<'_>) -> bool {
        let method = self.port.methods.iter().find(|it| Symbol::of(it.selector) == selector);
        self.mismatched = method.filter(|method| !fits(method.arguments, atoms));
        method.is_some()
    }

    fn set_scalar(&mut self, _: f32) -> bool {
        self.kind.has_scalar()
    }
}

fn fits(wanted: &[Argument], given: &[Atom]) -> bool {
    let written = wanted.iter().filter(|argument| !argument.kind.is_empty());
    written.take_while(|argument| argument.kind != "list").enumerate().all(|(index, argument)| {
        given.get(index).map_or(argument.optional, |atom| {
            !matches!(
                (argument.kind, atom),
                ("number", Atom::Symbol(_)) | ("symbol", Atom::Float(_))
            )
        })
    })
}
