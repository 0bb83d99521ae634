//! The words on a line of a music file, and the lengths that they give.

use crate::arguments::fraction;
use crate::streaming::messages::{MAX_MS, number_in};

#[derive(Clone, Copy)]
pub enum Length {
    Bars(f64),
    Beats(f64),
    Ms(f64),
}

impl Default for Length {
    fn default() -> Self {
        Self::Ms(0.0)
    }
}

impl Length {
    fn new(amount: f64, unit: &str) -> Option<Self> {
        Some(match unit {
            "bar" | "bars" => Self::Bars(fraction(amount)),
            "beat" | "beats" => Self::Beats(fraction(amount)),
            "s" => Self::Ms(amount * 1000.0),
            "ms" => Self::Ms(amount),
            _ => return None,
        })
    }
}

/// Spaces part words, except between double quotes. A `#` at the start of a word begins a comment.
#[derive(Clone)]
pub struct Words<'a>(&'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text =
            Some(self.0.trim_start()).filter(|text| !text.is_empty() && !text.starts_with('#'))?;
        let quoted = text.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let word;
        (word, self.0) = quoted
            .unwrap_or_else(|| text.split_at(text.find(char::is_whitespace).unwrap_or(text.len())));
        Some(word)
    }
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(line)
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    pub fn is_empty(&self) -> bool {
        self.peek().is_none()
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        self.peek().filter(|word| is_wanted(word)).and_then(|_| self.next())
    }

    pub fn skip_word(&mut self, wanted: &str) -> bool {
        self.next_if(|word| word == wanted).is_some()
    }

    pub fn name(&mut self, what: &str) -> Result<&'a str, String> {
        self.next().ok_or_else(|| format!("the line ends too soon; write {what}"))
    }

    /// All up to the comment, with its spaces, since the name of a file may have some.
    pub fn rest(&mut self) -> Option<&'a str> {
        let (text, first) = (self.0, self.next()?);
        Some(if self.by_ref().count() == 0 {
            first
        } else {
            text[..text.len() - self.0.len()].trim()
        })
    }

    /// The number, and the unit if there is one, with or without a space before it.
    fn amount(&mut self) -> Option<(f64, Option<Length>)> {
        let word = self.next()?;
        let (number, unit) = word.split_at(word.trim_end_matches(char::is_alphabetic).len());
        let amount = number_in(number).filter(|amount| (0.0..=MAX_MS).contains(amount))?;
        if !unit.is_empty() {
            return Some((amount, Some(Length::new(amount, unit)?)));
        }
        let unit = self.next_if(|unit| Length::new(amount, unit).is_some());
        Some((amount, unit.and_then(|unit| Length::new(amount, unit))))
    }

    pub fn length(&mut self) -> Result<Length, String> {
        let length = self
            .amount()
            .and_then(|(amount, length)| length.or((amount == 0.0).then(Length::default)));
        length.ok_or_else(|| {
            "write a length from 0 up, as in `2 bars`, `1 beat`, `1.5 s` or `300 ms`".into()
        })
    }

    /// As in a timeline, a number alone counts beats.
    pub fn place(&mut self) -> Result<Length, String> {
        let place =
            self.amount().map(|(amount, length)| length.unwrap_or(Length::Beats(fraction(amount))));
        place.ok_or_else(|| "write a place from 0 up after `cue`, as in `cue 4 bars chorus`".into())
    }

    pub fn finish(&self) -> Result<(), String> {
        self.peek().map_or(Ok(()), |word| Err(format!("the line should end before `{word}`")))
    }
}
