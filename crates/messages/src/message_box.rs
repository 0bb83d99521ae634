//! The message box, and the running of stored text with commas, semicolons and dollars in it.

use crate::short_list::{self, ShortList};
use santoor_runtime::prelude::*;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[MessageBox::CLASS];

/// Room for what `set` and `add` may put into a box while the patch plays.
const SPARE_ATOMS: usize = 32;

/// What `$1` and its kin stand for.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    /// The word before them, for an error to tell of.
    selector: Option<Symbol>,
    items: &'a [Atom],
}

impl Arguments<'_> {
    fn expand(self, cx: &NodeContext, atom: Atom) -> Atom {
        cx.expand_after(self.selector, atom, self.items)
    }
}

/// Sends the messages in `text`, a copy that is expanded in place.
fn evaluate(cx: &mut MessageContext, text: &mut [Atom], arguments: Arguments) {
    let mut rest = run_line(cx, text, arguments, |cx, message| cx.send(0, message));
    while let Some((&mut first, line)) = rest.split_first_mut() {
        rest = match first {
            Atom::Semicolon | Atom::Comma => line,
            _ => run_addressed_line(cx, first, line, arguments),
        };
    }
}

fn run_addressed_line<'a>(
    cx: &mut MessageContext,
    receiver: Atom,
    text: &'a mut [Atom],
    arguments: Arguments,
) -> &'a mut [Atom] {
    let receiver = arguments.expand(cx, receiver);
    if let Some(name) = receiver.symbol().filter(|name| cx.is_bound(*name)) {
        return run_line(cx, text, arguments, |cx, message| cx.send_to(name, message));
    }
    report_no_receiver(cx, receiver);
    let end = text.iter().position(|atom| *atom == Atom::Semicolon).unwrap_or(text.len());
    &mut text[end..]
}

#[cold]
pub fn report_no_receiver(cx: &NodeContext, name: Atom) {
    cx.error(format_args!(
        "nothing is named `{}`; check the spelling, or add a [receive] for it",
        cx.show(&[name])
    ));
}

/// Delivers the messages up to the first semicolon, and returns the text after it.
#[inline]
fn run_line<'a>(
    cx: &mut MessageContext,
    text: &'a mut [Atom],
    arguments: Arguments,
    deliver: impl Fn(&mut MessageContext, Message),
) -> &'a mut [Atom] {
    let (mut start, mut index) = (0, 0);
    loop {
        let is_plain =
            |atom: &&Atom| matches!(atom, Atom::Float(_) | Atom::Symbol(_) | Atom::Pointer(_));
        index += text[index..].iter().take_while(is_plain).count();
        match text.get(index) {
            Some(&atom @ (Atom::Dollar(_) | Atom::DollarSymbol(_))) => {
                text[index] = arguments.expand(cx, atom)
            }
            separator => {
                if start < index {
                    deliver(cx, Message::from_words(&text[start..index]));
                }
                start = index + 1;
                if !matches!(separator, Some(Atom::Comma)) {
                    break;
                }
            }
        }
        index += 1;
    }
    text.get_mut(start..).unwrap_or_default()
}

/// Takes `; NAME` from the front of a text, and then a last semicolon from its end.
#[inline(always)]
fn split_receiver(text: &[Atom]) -> (Option<Symbol>, &[Atom]) {
    match text {
        [Atom::Semicolon, Atom::Symbol(name), rest @ .., Atom::Semicolon]
        | [Atom::Semicolon, Atom::Symbol(name), rest @ ..] => (Some(*name), rest),
        _ => (None, text),
    }
}

/// Expands a text that is one short message. `None` if it is not, or if a `$` needs more than a copy.
#[inline(always)]
fn expand_short(text: &[Atom], arguments: &[Atom], words: &mut ShortList) -> Option<()> {
    (1..=short_list::CAPACITY).contains(&text.len()).then_some(())?;
    for atom in text {
        match *atom {
            Atom::Dollar(number) => {
                words.push(*arguments.get((number as usize).wrapping_sub(1))?)?
            }
            atom => words.push(atom)?,
        }
    }
    Some(())
}

/// The number that a text stands for, if it is no more than that.
#[inline(always)]
fn lone_number(text: &[Atom], arguments: &[Atom]) -> Option<f64> {
    match (text, arguments) {
        (&[Atom::Float(value)], _) | ([Atom::Dollar(1)], &[Atom::Float(value), ..]) => Some(value),
        _ => None,
    }
}

pub struct MessageBox {
    pub(crate) text: StateCell<Vec<Atom>>,
    /// With `@fields`, it takes a message as `[list]` would hand it on.
    has_fields: bool,
}

class! {
    /// Sends its text. A comma parts messages, a semicolon is followed by the name of a receiver,
    /// and `$1` stands for the first item of the message that came in.
    MessageBox as "#message" {
        new(text: &[Atom]);
        inlets {
            /// Sends or edits the text.
            input {
                /// Sends the text with these items for `$1`, `$2` and so on.
                list(items: &[Atom]) => send,
                /// Replaces the text.
                set(message: Message, words: &[Atom]) => set,
                /// Adds words and a semicolon.
                add(message: Message, words: &[Atom]) => add_line,
                /// Adds words.
                add2(message: Message, words: &[Atom]) => add_words,
                /// Adds a comma.
                addcomma(message: Message) => add_comma,
                /// Adds a semicolon.
                addsemi(message: Message) => add_semicolon,
                /// Adds `$1` or another such number.
                adddollar(message: Message, number: f32) => add_dollar,
                /// Adds a word with a `$` in front: `1-level` adds `$1-level`.
                adddollsym(message: Message, word: Symbol) => add_dollar_symbol,
                /// Sends the text with 0 for `$1`, as a mouse click does.
                click(message: Message) => click,
                /// Counts as a list of its arguments, without the selector. In a box with `@fields`, the selector
                /// is the first field, even if it is `set`, `add` or `click`.
                anything(message: Message) => send_arguments,
            }
        }
        outlets {
            /// The messages before the first semicolon.
            message,
        }
        state { text }
    }
}

impl MessageBox {
    /// Those that are written out after its semicolons.
    pub fn receivers(&self, cx: &NodeContext) -> Vec<Symbol> {
        let text = self.text.read(cx);
        let addressed = text.windows(2).filter(|pair| pair[0] == Atom::Semicolon);
        addressed.filter_map(|pair| pair[1].symbol()).collect()
    }

    fn new(cx: &mut BuildContext, words: &[Atom]) -> Self {
        let mut text = Vec::with_capacity(words.len() + SPARE_ATOMS);
        text.extend_from_slice(words);
        Self { text: StateCell::new(text), has_fields: cx.has_fields }
    }

    /// Most boxes hold one message, for the outlet or for one name, and many only a number.
    #[inline(always)]
    fn send(&self, cx: &mut MessageContext, items: &[Atom]) {
        self.send_after(cx, None, items);
    }

    #[inline(always)]
    fn send_after(&self, cx: &mut MessageContext, selector: Option<Symbol>, items: &[Atom]) {
        let (name, number) = {
            let text = self.text.read(cx);
            let (name, message) = split_receiver(&text);
            (name, lone_number(message, items))
        };
        match (name, number) {
            (None, Some(value)) => cx.send_float(0, value),
            (Some(name), Some(value)) if cx.is_bound(name) => {
                cx.send_to(name, Message::Float(value))
            }
            _ => self.send_words(&mut cx.reborrow(), selector, items),
        }
    }

    #[inline(never)]
    fn send_words(&self, cx: &mut MessageContext, selector: Option<Symbol>, items: &[Atom]) {
        let (text, mut words) = (self.text.read(cx), ShortList::default());
        let (name, message) = split_receiver(&text);
        let is_short = expand_short(message, items, &mut words).is_some();
        drop(text);
        match name {
            None if is_short => cx.send(0, Message::from_words(&words)),
            Some(name) if is_short && cx.is_bound(name) => {
                cx.send_to(name, Message::from_words(&words))
            }
            _ => self.send_all(cx, Arguments { selector, items }),
        }
    }

    #[inline(never)]
    fn send_all(&self, cx: &mut MessageContext, arguments: Arguments) {
        let mut text = cx.list();
        text.extend_from_slice(&self.text.read(cx));
        if cx.spend(text.len()) {
            evaluate(cx, &mut text, arguments);
        }
    }

    #[inline(always)]
    fn send_arguments(&self, cx: &mut MessageContext, message: Message) {
        match self.has_fields {
            true => self.send_fields(cx, message),
            false => self.send_after(cx, Some(message.selector()), message.as_list().1),
        }
    }

    #[inline(never)]
    fn send_fields(&self, cx: &mut MessageContext, message: Message) {
        let mut fields = cx.list();
        message.append_to(&mut fields);
        if cx.spend(fields.len()) {
            self.send_words(cx, None, &fields);
        }
    }

    fn click(&self, cx: &mut MessageContext, message: Message) {
        match self.has_fields {
            true => self.send_fields(cx, message),
            false => self.send(cx, &[Atom::Float(0.0)]),
        }
    }

    fn set(&self, cx: &mut MessageContext, message: Message, words: &[Atom]) {
        if self.has_fields {
            return self.send_fields(cx, message);
        }
        self.text.edit(cx).clear();
        self.add(cx, words);
    }

    fn add(&self, cx: &mut MessageContext, words: &[Atom]) {
        let mut text = self.text.edit(cx);
        if cx.may_hold(text.len() + words.len()) {
            cx.append(&mut text, Message::List(words));
        }
    }

    #[inline(never)]
    fn add_words(&self, cx: &mut MessageContext, message: Message, words: &[Atom]) {
        if self.has_fields { self.send_fields(cx, message) } else { self.add(cx, words) }
    }

    fn add_line(&self, cx: &mut MessageContext, message: Message, words: &[Atom]) {
        self.add_words(cx, message, words);
        if !self.has_fields {
            self.add(cx, &[Atom::Semicolon]);
        }
    }

    fn add_comma(&self, cx: &mut MessageContext, message: Message) {
        self.add_words(cx, message, &[Atom::Comma]);
    }

    fn add_semicolon(&self, cx: &mut MessageContext, message: Message) {
        self.add_words(cx, message, &[Atom::Semicolon]);
    }

    fn add_dollar(&self, cx: &mut MessageContext, message: Message, number: f32) {
        self.add_words(cx, message, &[Atom::Dollar(number as u32)]);
    }

    fn add_dollar_symbol(&self, cx: &mut MessageContext, message: Message, word: Symbol) {
        let mut text = cx.string();
        let _ = write!(text, "${}", cx.text(word));
        let word = Atom::DollarSymbol(cx.intern(&text));
        self.add_words(cx, message, &[word]);
    }
}
