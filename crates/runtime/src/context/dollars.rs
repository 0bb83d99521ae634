//! `$1` and its kin: from a canvas's arguments in an object box, from the message in a message box.

use crate::model::NodeContext;
use santoor_patch::Format;
use santoor_patch::atom::{Atom, Symbol, Word, number};
use std::path::Path;

impl NodeContext<'_> {
    /// Rounds a number to f32 if the patch's text has it, and leaves any other whole.
    pub fn round_if_literal(&self, number: f64) -> f64 {
        let rounded = f64::from(number as f32);
        let is_literal = || self.world.status.long_literals.borrow().contains(&number.to_bits());
        if rounded != number && is_literal() { rounded } else { number }
    }

    fn literal(&self, written: f64) -> f64 {
        let number = number::as_loaded(written);
        if f64::from(number as f32) != number {
            self.world.status.long_literals.borrow_mut().insert(number.to_bits());
        }
        number
    }

    /// Interns a word of a file. Its fractions round to f32, as in Pd.
    pub fn atom(&self, word: &Word) -> Atom {
        match word {
            Word::Number(value) => Atom::Float(self.literal(*value)),
            Word::Symbol(text) => Atom::Symbol(self.intern(text)),
            Word::Semicolon => Atom::Semicolon,
            Word::Comma => Atom::Comma,
            Word::Dollar(index) => Atom::Dollar(*index),
            Word::DollarSymbol(text) => Atom::DollarSymbol(self.intern(text)),
        }
    }

    /// Expands as a message box does: `$0` is 0, and a missing argument is an error.
    #[inline]
    pub fn expand(&self, atom: Atom, arguments: &[Atom]) -> Atom {
        self.expand_after(None, atom, arguments)
    }

    /// `selector` is the word that came before the arguments, which the user may have counted as one.
    #[inline]
    pub fn expand_after(&self, selector: Option<Symbol>, atom: Atom, arguments: &[Atom]) -> Atom {
        if !matches!(atom, Atom::Dollar(_) | Atom::DollarSymbol(_)) {
            return atom;
        }
        self.substitute(atom, |index| {
            let value = index
                .checked_sub(1)
                .map_or(Some(Atom::Float(0.0)), |at| arguments.get(at).copied());
            if value.is_none() {
                self.report_missing(index, selector, arguments.len());
            }
            value
        })
    }

    #[cold]
    fn report_missing(&self, index: usize, selector: Option<Symbol>, count: usize) {
        let start = format_args!("${index} is out of range: the message has {count} arguments");
        let Some(selector) = selector else { return self.error(start) };
        let format = Format::of(Path::new(self.text(self.node.origin.file).as_str()));
        let by_name = match format == Some(Format::Wire) {
            true => "name the words, as in `{$root $scale} @fields root scale`, or ",
            false => "",
        };
        self.error(format_args!(
            "{start}, since its first word, `{}`, is a selector; to count that too, {by_name}put a [list] before this box",
            self.text(selector)
        ));
    }

    /// Expands as an object box does, from the arguments of the abstraction that holds this box.
    pub fn expand_in_canvas(&self, atom: Atom) -> Atom {
        let scope = self.scope();
        let mut private = false;
        let expanded = self.substitute(atom, |index| {
            let zero = Atom::Float(scope.dollar_zero.into());
            let value =
                index.checked_sub(1).map_or(Some(zero), |at| scope.arguments.get(at).copied());
            private |= value.is_some_and(|value| self.comes_from_dollar_zero(value));
            value
        });
        if let Some(name) = expanded.symbol().filter(|_| private) {
            self.world.names.private.borrow_mut().insert(name);
        }
        expanded
    }

    /// A `$0` stays private when it is handed down as an argument.
    fn comes_from_dollar_zero(&self, value: Atom) -> bool {
        match value {
            Atom::Symbol(name) => self.world.names.private.borrow().contains(&name),
            Atom::Float(value) => self
                .enclosing()
                .filter_map(|canvas| canvas.scope.as_ref())
                .any(|scope| f64::from(scope.dollar_zero) == value),
            _ => false,
        }
    }

    /// A missing value is 0 on its own, and stays as written inside a word.
    #[inline]
    fn substitute(&self, atom: Atom, mut value_of: impl FnMut(usize) -> Option<Atom>) -> Atom {
        match atom {
            Atom::Dollar(index) => value_of(index as usize).unwrap_or(Atom::Float(0.0)),
            Atom::DollarSymbol(template) => Atom::Symbol(self.fill_in(template, &mut value_of)),
            _ => atom,
        }
    }

    fn fill_in(&self, template: Symbol, value_of: &mut dyn FnMut(usize) -> Option<Atom>) -> Symbol {
        let (template, mut text) = (self.text(template), self.string());
        let mut rest = template.as_str();
        while let Some(dollar) = rest.bytes().position(|byte| byte == b'$') {
            let end =
                dollar + 1 + rest[dollar + 1..].bytes().take_while(u8::is_ascii_digit).count();
            text.push_str(&rest[..dollar]);
            match rest[dollar + 1..end].parse().ok().and_then(&mut *value_of) {
                Some(Atom::Float(value)) => number::show(value).append_to(&mut text),
                Some(Atom::Symbol(symbol)) => {
                    text.push_str(self.world.symbols.borrow().text(symbol))
                }
                _ => text.push_str(&rest[dollar..end]),
            }
            rest = &rest[end..];
        }
        text.push_str(rest);
        self.intern(&text)
    }
}
