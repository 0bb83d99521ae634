//! The `@name values` that follow a box, and the words inside one.

use super::conventions::{EMPTY_SYMBOL, symbol};
use super::syntax::{Attribute, ParseFailure};
use crate::atom::Word;
use crate::lexer::Lexer;
use crate::nearest;

pub fn words(text: &str) -> Vec<Word> {
    let is_empty = |start: u32, end: u32| &text[start as usize..end as usize] == EMPTY_SYMBOL;
    Lexer::new(text)
        .map(|(word, span)| if is_empty(span.start, span.end) { symbol("") } else { word })
        .collect()
}

/// Hands out attributes by name. What nobody asks for is an error.
pub struct Attributes<'a> {
    given: Vec<Attribute<'a>>,
    asked: Vec<&'static str>,
    failures: Vec<ParseFailure<'a>>,
}

impl<'a> Attributes<'a> {
    pub fn new(given: Vec<Attribute<'a>>) -> Self {
        Self { given, asked: Vec::new(), failures: Vec::new() }
    }

    pub fn reject(&mut self, at: &'a str, message: impl Into<String>) {
        self.failures.push(ParseFailure { at, message: message.into() });
    }

    /// Each time that it is given, with its place.
    pub fn every(&mut self, name: &'static str) -> Vec<(&'a str, Vec<Word>)> {
        if !self.given.is_empty() {
            self.asked.push(name);
        }
        let found = self.given.extract_if(.., |attribute| attribute.name == name);
        found.map(|attribute| (attribute.name, words(attribute.text))).collect()
    }

    pub fn one(&mut self, name: &'static str) -> Option<(&'a str, Vec<Word>)> {
        let mut found = self.every(name).into_iter();
        let first = found.next();
        found.for_each(|(at, _)| self.reject(at, format!("`{name}` is given twice")));
        first
    }

    pub fn whole_numbers<const COUNT: usize>(
        &mut self,
        name: &'static str,
        wanted: &str,
    ) -> Option<[i32; COUNT]> {
        let (at, words) = self.one(name)?;
        let whole = |word: &Word| {
            word.number().filter(|value| value.fract() == 0.0).map(|value| value as i32)
        };
        let numbers =
            words.iter().map(whole).collect::<Option<Vec<_>>>().and_then(|all| all.try_into().ok());
        if numbers.is_none() {
            self.reject(at, format!("expected {wanted} after `{name}`"));
        }
        numbers
    }

    pub fn count(&mut self, name: &'static str) -> Option<u32> {
        self.whole_numbers(name, "a whole number").map(|[count]| count.max(0) as u32)
    }

    pub fn finish(self) -> Vec<ParseFailure<'a>> {
        let Self { given, asked, mut failures } = self;
        for Attribute { name, .. } in given {
            let message = match nearest(name, asked.iter().copied()) {
                Some(meant) => {
                    format!("there is no attribute `{name}` here; did you mean `{meant}`?")
                }
                None if asked.is_empty() => "expected no attribute here".into(),
                None => format!(
                    "there is no attribute `{name}` here; expected one of {}",
                    asked.join(" ")
                ),
            };
            failures.push(ParseFailure { at: name, message });
        }
        failures
    }
}
