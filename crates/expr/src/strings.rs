//! The functions that take or make symbols. They follow the C functions of the same names.

use crate::value::Value;
use santoor_runtime::prelude::*;
use std::fmt::Write;
use std::ops::RangeInclusive;

/// The most that `symbol()` pads to.
const MAX_WIDTH: usize = 1000;

#[derive(Clone, Copy)]
pub enum StringFunction {
    Format,
    Join,
    Lower,
    Upper,
    Length,
    Compare,
    CompareAnyCase,
    FromFirstOf,
    SpanOf,
    SpanWithout,
}

impl StringFunction {
    /// The function, and how many arguments it takes.
    pub fn named(name: &str) -> Option<(Self, RangeInclusive<usize>)> {
        Some(match name {
            "symbol" | "sym" => (Self::Format, 0..=3),
            "strcat" => (Self::Join, 1..=usize::MAX),
            "strncat" => (Self::Join, 3..=3),
            "tolower" => (Self::Lower, 1..=1),
            "tonlower" => (Self::Lower, 2..=2),
            "toupper" => (Self::Upper, 1..=1),
            "tonupper" => (Self::Upper, 2..=2),
            "strlen" => (Self::Length, 1..=1),
            "strcmp" => (Self::Compare, 2..=2),
            "strncmp" => (Self::Compare, 3..=3),
            "strcasecmp" => (Self::CompareAnyCase, 2..=2),
            "strncasecmp" => (Self::CompareAnyCase, 3..=3),
            "strpbrk" => (Self::FromFirstOf, 2..=2),
            "strspn" => (Self::SpanOf, 2..=2),
            "strcspn" => (Self::SpanWithout, 2..=2),
            _ => return None,
        })
    }

    pub fn apply(self, cx: &NodeContext, [first, second, third]: [Value; 3]) -> Value {
        let (other, limit) = match self {
            Self::Format => return format(cx, first, count(second), count(third)),
            Self::Lower | Self::Upper | Self::Length => (Value::Symbol(Symbol::EMPTY), second),
            _ => (second, third),
        };
        let (Value::Symbol(text), Value::Symbol(other)) = (first, other) else {
            cx.error("a string function got a number; turn it into a symbol with symbol()");
            return Value::Integer(0);
        };
        let (mut text, mut other) = (cx.text(text), cx.text(other));
        if !cx.spend(text.len() + other.len()) {
            return Value::Nothing;
        }
        let limit = count(limit).unwrap_or(usize::MAX);
        let (text_end, other_end) =
            (text.floor_char_boundary(limit), other.floor_char_boundary(limit));
        let span = |inside| text.find(|letter| other.contains(letter) != inside);
        match self {
            Self::Length => return Value::Integer(text.len() as i64),
            Self::SpanOf => return Value::Integer(span(true).unwrap_or(text.len()) as i64),
            Self::SpanWithout => return Value::Integer(span(false).unwrap_or(text.len()) as i64),
            Self::FromFirstOf => {
                return Value::Symbol(cx.intern(&text[span(false).unwrap_or(text.len())..]));
            }
            Self::Compare => return difference(&text[..text_end], &other[..other_end]),
            Self::CompareAnyCase => {
                text.make_ascii_lowercase();
                other.make_ascii_lowercase();
                return difference(&text[..text_end], &other[..other_end]);
            }
            Self::Lower => text[..text_end].make_ascii_lowercase(),
            Self::Upper => text[..text_end].make_ascii_uppercase(),
            Self::Join | Self::Format => text.push_str(&other[..other_end]),
        }
        Value::Symbol(cx.intern(&text))
    }
}

fn count(value: Value) -> Option<usize> {
    value.number().filter(|count| *count >= 0.0).map(|count| count as usize)
}

/// Between the first bytes that differ, where the end counts as 0.
fn difference(left: &str, right: &str) -> Value {
    let pairs = left.bytes().chain([0]).zip(right.bytes().chain([0]));
    let mut differences = pairs.map(|(left, right)| i64::from(left) - i64::from(right));
    Value::Integer(differences.find(|difference| *difference != 0).unwrap_or(0))
}

/// As `%W.Pd`, `%W.Pf` or `%W.Ps`. With no precision, a float loses its trailing zeros but one.
fn format(cx: &NodeContext, value: Value, precision: Option<usize>, width: Option<usize>) -> Value {
    let (mut text, mut padded) = (cx.string(), cx.string());
    let precision = precision.map(|digits| digits.min(MAX_WIDTH));
    // Writing to a string cannot fail.
    let _ = match (value, precision) {
        (Value::Integer(value), digits) => {
            write!(text, "{value:0width$}", width = digits.unwrap_or(0) + usize::from(value < 0))
        }
        (Value::Float(value), Some(digits)) => write!(text, "{value:.digits$}"),
        (Value::Float(value), None) => write!(text, "{value:.6}").map(|()| {
            while text.ends_with('0') && !text.ends_with(".0") {
                text.pop();
            }
        }),
        (Value::Symbol(symbol), Some(letters)) => write!(text, "{:.letters$}", cx.text(symbol)),
        (Value::Symbol(symbol), None) => write!(text, "{}", cx.text(symbol)),
        _ => Ok(()),
    };
    let _ = write!(padded, "{text:>width$}", width = width.unwrap_or(0).min(MAX_WIDTH));
    Value::Symbol(cx.intern(&padded))
}
