//! Reads a preset of any version.

use super::contents::{MAX_POINTS, Preset, VERSION, too_many_points};
use super::mapping::Mapping;
use crate::atom::Word;
use crate::atom::value::{Value, ValueRef};
use crate::lexer::{Lexer, NO_BREAK_ADVICE, without_comments};
use crate::score::likely_typos;
use crate::{Span, SyntaxError};

/// No preset within the limits has as many, so a longer file is not held in memory.
const MAX_WORDS: usize = 3 * MAX_POINTS;
const KEYWORDS: [&str; 9] =
    ["patch", "set", "learn", "state", "text", "line", "words", "array", "points"];

type Line = [(Word, Span)];

/// The entry that the next line may add to.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    Text,
    Array,
    /// One that has had a bad line. Without that line its other values would be out of place.
    Spoiled,
}

/// Fails for a file that is no preset. A line that makes no sense is left out, and returned.
pub fn read(text: &str) -> Result<(Preset, Vec<SyntaxError>), SyntaxError> {
    let words = Vec::from_iter(Lexer::new(&without_comments(text)).take(MAX_WORDS));
    let mut lines =
        words.split(|(word, _)| *word == Word::Semicolon).filter(|line| !line.is_empty());
    check_version(lines.next().unwrap_or_default())?;
    if let Some((_, span)) = words.get(MAX_WORDS - 1) {
        return Err(SyntaxError::new(*span, too_many_points()));
    }
    let (mut preset, mut errors, mut open) = (Preset::default(), Vec::new(), Open::Nothing);
    for line in lines {
        let Err(problems) = read_line(line, &mut preset, &mut open) else { continue };
        errors.extend(problems);
        let adds = matches!(line[0].0.symbol(), Some("line" | "words" | "points"));
        let spoiled = match open {
            _ if !adds && starts_entry(line) => None,
            Open::Text => preset.texts.pop().map(|(name, _)| name),
            Open::Array => preset.arrays.pop().map(|(name, _)| name),
            _ => None,
        };
        let left_out = |name| SyntaxError::new(line[0].1, format!("so `{name}` is left out"));
        errors.extend(spoiled.map(left_out));
        open = Open::Spoiled;
    }
    Ok((preset, errors))
}

fn check_version(line: &Line) -> Result<(), SyntaxError> {
    match line {
        [(Word::Symbol(word), span), (Word::Number(version), _)] if word == "preset" => {
            if [1.0, VERSION].contains(version) {
                return Ok(());
            }
            let message = format!("version {version} of the format needs a newer santoor");
            Err(SyntaxError::new(*span, message))
        }
        _ => Err(SyntaxError::new(
            Span { line: 1, ..Span::default() },
            format!("this is no preset: its first line is not `preset {VERSION};`"),
        )),
    }
}

fn starts_entry(words: &Line) -> bool {
    words[0].0.symbol().is_some_and(|word| KEYWORDS.contains(&word))
}

fn read_line(line: &Line, preset: &mut Preset, open: &mut Open) -> Result<(), Vec<SyntaxError>> {
    // A name or a text may have a no-break space on purpose.
    let has_typo = likely_typos(line, starts_entry).any(|typo| typo.message != NO_BREAK_ADVICE);
    let outcome = if has_typo { Err("") } else { add(line, preset, open) };
    outcome.map_err(|message| {
        let typos = Vec::from_iter(likely_typos(line, starts_entry));
        if typos.is_empty() { vec![SyntaxError::new(line[0].1, message)] } else { typos }
    })
}

fn add(line: &Line, preset: &mut Preset, open: &mut Open) -> Result<(), &'static str> {
    let (keyword, rest) = (line[0].0.symbol().unwrap_or_default(), &line[1..]);
    match (keyword, *open, preset.texts.last_mut(), preset.arrays.last_mut()) {
        ("line" | "words" | "points", Open::Spoiled, ..) => {}
        ("line" | "words", Open::Text, Some((_, text)), _) => {
            text.extend(values(rest)?);
            text.extend((keyword == "line").then(|| ";".into()));
        }
        ("points", Open::Array, _, Some((_, points))) => points.extend(numbers(rest)?),
        ("line" | "words", ..) => return Err("this belongs after `text NAME;`"),
        ("points", ..) => return Err("this belongs after `array NAME;`"),
        _ => *open = add_entry(keyword, rest, preset)?,
    }
    Ok(())
}

fn add_entry(keyword: &str, words: &Line, preset: &mut Preset) -> Result<Open, &'static str> {
    let name = words.first().map(|(word, _)| text_of(word));
    match (keyword, name, words.get(1..).unwrap_or_default()) {
        ("patch", Some(name), []) => preset.patch = Some(name),
        ("patch", ..) => return Err("expected `patch NAME;`"),
        ("set", Some(name), [(Word::Number(value), _)]) => preset.values.push((name, *value)),
        ("set", ..) => return Err("expected `set NAME VALUE;`"),
        ("learn", Some(name), rest) => {
            let mapping = Mapping::parse(values(rest)?.iter().map(ValueRef::of))?;
            preset.controllers.push((name, mapping));
        }
        ("state", Some(name), rest) => preset.states.push((name, values(rest)?)),
        ("text", Some(name), []) => {
            preset.texts.push((name, Vec::new()));
            return Ok(Open::Text);
        }
        ("text", ..) => return Err("expected `text NAME;`, and then `line WORDS;`"),
        ("array", Some(name), []) => {
            preset.arrays.push((name, Vec::new()));
            return Ok(Open::Array);
        }
        ("array", ..) => return Err("expected `array NAME;`, and then `points NUMBERS;`"),
        _ => {
            return Err("expected `set`, `learn`, `state`, `text`, `array` or `patch`, and a name");
        }
    }
    Ok(Open::Nothing)
}

fn text_of(word: &Word) -> String {
    match word {
        Word::Symbol(text) | Word::DollarSymbol(text) => text.clone(),
        other => other.to_string(),
    }
}

fn numbers(words: &Line) -> Result<Vec<f32>, &'static str> {
    let number = |(word, _): &(Word, Span)| Some(word.number()? as f32);
    words.iter().map(number).collect::<Option<_>>().ok_or("an array's points are numbers")
}

fn values(words: &Line) -> Result<Vec<Value>, &'static str> {
    let value = |(word, _): &(Word, Span)| match word {
        Word::Comma => Err("a comma needs a backslash before it"),
        // Whole numbers keep all their digits, as in a score.
        Word::Number(value) if value.fract() == 0.0 => Ok(Value::Number(*value)),
        Word::Number(value) => Ok(Value::Number((*value as f32).into())),
        Word::Symbol(text) if text.len() >= 2 && text.bytes().all(|byte| byte == b'"') => {
            Ok(text[2..].into())
        }
        other => Ok(Value::Symbol(text_of(other))),
    };
    words.iter().map(value).collect()
}
