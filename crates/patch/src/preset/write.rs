//! Writes a preset in the newest version.

use super::contents::{Preset, VERSION};
use crate::atom::Word;
use crate::atom::value::{Value, ValueRef};
use crate::escape;
use std::fmt::{self, Formatter};

const POINTS_PER_LINE: usize = 16;

fn spelled(text: &str) -> String {
    // After a line break, `#` would start a comment.
    let has_break = text.contains(['\r', '\n']);
    escape::typed(&Word::Symbol(text.into()), |letter| has_break && letter == '#')
}

fn write_number(out: &mut Formatter, value: f64) -> fmt::Result {
    let short = value as f32;
    match short.abs() {
        size if size.is_nan() => write!(out, " 0"),
        f32::INFINITY => write!(out, " {}e999", short.signum()),
        ..1e16 if value.fract() == 0.0 => write!(out, " {value}"),
        1e-5..1e16 => write!(out, " {short}"),
        _ => write!(out, " {short:e}"),
    }
}

fn write_line<'a>(
    out: &mut Formatter,
    start: impl fmt::Display,
    words: impl IntoIterator<Item = ValueRef<'a>>,
) -> fmt::Result {
    write!(out, "{start}")?;
    for word in words {
        match word {
            ValueRef::Number(value) => write_number(out, value),
            // The empty symbol is `""`, so one that is all quotes gets two more as well.
            ValueRef::Symbol(text) if text.bytes().all(|byte| byte == b'"') => {
                write!(out, " \"\"{text}")
            }
            ValueRef::Symbol(text) => write!(out, " {}", spelled(text)),
        }?;
    }
    writeln!(out, ";")
}

impl fmt::Display for Preset {
    /// What is long comes last, so the start of a file tells whose it is.
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "preset {VERSION};")?;
        self.patch.iter().try_for_each(|patch| writeln!(out, "patch {};", spelled(patch)))?;
        for (name, value) in &self.values {
            write_line(out, format_args!("set {}", spelled(name)), [ValueRef::Number(*value)])?;
        }
        for (name, mapping) in &self.controllers {
            write_line(out, format_args!("learn {}", spelled(name)), mapping.words())?;
        }
        for (name, list) in &self.states {
            write_line(
                out,
                format_args!("state {}", spelled(name)),
                list.iter().map(ValueRef::of),
            )?;
        }
        let is_end = |word: &Value| matches!(word, Value::Symbol(text) if text == ";");
        for (name, text) in &self.texts {
            writeln!(out, "text {};", spelled(name))?;
            for line in text.split_inclusive(is_end) {
                let (start, words) = match line {
                    [words @ .., last] if is_end(last) => ("line", words),
                    _ => ("words", line),
                };
                write_line(out, start, words.iter().map(ValueRef::of))?;
            }
        }
        for (name, points) in &self.arrays {
            writeln!(out, "array {};", spelled(name))?;
            for line in points.chunks(POINTS_PER_LINE) {
                write_line(out, "points", line.iter().map(|&it| ValueRef::Number(it.into())))?;
            }
        }
        Ok(())
    }
}
