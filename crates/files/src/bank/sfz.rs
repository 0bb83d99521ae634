//! Reads the regions of an SFZ instrument.

use super::zone::{Looping, Mapping};
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while1};
use nom::character::complete::{char, multispace1, space0, space1};
use nom::combinator::{recognize, rest};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Offset, Parser};
use santoor_patch::atom::pitch;
use santoor_patch::{Diagnostic, Severity};
use std::collections::BTreeMap;
use std::path::Path;

/// Each of these inherits the opcodes of those before it.
const HEADERS: [&str; 5] = ["control", "global", "master", "group", "region"];
const MAX_DEFINITIONS: usize = 1000;
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub struct Region {
    /// From the folder of the SFZ file.
    pub file: String,
    pub line: u32,
    pub mapping: Mapping,
    folder: String,
    /// Set by what cannot be played, such as a sound for the release of a key.
    is_skipped: bool,
}

enum Token<'a> {
    Header(&'a str),
    Opcode(&'a str, &'a str),
    Definition(&'a str, &'a str),
    Stray(&'a str),
}

fn line(text: &str) -> IResult<&str, &str> {
    take_till(|letter| matches!(letter, '\r' | '\n')).parse(text)
}

fn whitespace(text: &str) -> IResult<&str, usize> {
    let block = recognize((tag("/*"), alt((terminated(take_until("*/"), tag("*/")), rest))));
    many0_count(alt((multispace1, preceded(tag("//"), line), block))).parse(text)
}

fn name(text: &str) -> IResult<&str, &str> {
    take_while1(|letter: char| letter.is_ascii_alphanumeric() || "_$".contains(letter)).parse(text)
}

/// A value may have spaces, and ends where the next opcode, header or comment begins.
fn value(text: &str) -> IResult<&str, &str> {
    let ends = |&(at, letter): &(usize, char)| {
        matches!(letter, '<' | '\r' | '\n')
            || ["//", "/*"].iter().any(|mark| text[at..].starts_with(mark))
            || matches!(letter, ' ' | '\t')
                && (name, space0, char('=')).parse(&text[at + 1..]).is_ok()
    };
    let (value, rest) =
        text.split_at(text.char_indices().find(ends).map_or(text.len(), |(at, _)| at));
    Ok((rest, value.trim()))
}

fn token(text: &str) -> IResult<&str, Token<'_>> {
    alt((
        delimited(char('<'), name, char('>')).map(Token::Header),
        (terminated(name, (space0, char('='))), value)
            .map(|(name, value)| Token::Opcode(name, value)),
        (preceded((tag("#define"), space1), name), value)
            .map(|(name, value)| Token::Definition(name, value)),
        take_while1(|letter| !matches!(letter, '\r' | '\n')).map(Token::Stray),
    ))
    .parse(text)
}

impl Region {
    /// `Ok(false)` for an opcode that santoor does not have.
    fn set(&mut self, opcode: &str, value: &str) -> Result<bool, &'static str> {
        let number = || {
            let number = value.parse::<f32>().ok().filter(|number| number.is_finite());
            number.ok_or("a number, with a point for decimals")
        };
        let key =
            || number().ok().or_else(|| pitch::of_name(value)).ok_or("a note such as 60 or c#4");
        let frame = || {
            value.parse::<i64>().map(|frame| frame.clamp(-1, 1 << 30)).map_err(|_| "a whole number")
        };
        let mapping = &mut self.mapping;
        match opcode {
            "sample" => self.file = value.into(),
            "default_path" => self.folder = value.into(),
            "trigger" => self.is_skipped = value.starts_with("release") || value == "legato",
            "key" => (mapping.root, mapping.keys) = (key()?, key()?..=key()?),
            "lokey" => mapping.keys = key()?..=*mapping.keys.end(),
            "hikey" => mapping.keys = *mapping.keys.start()..=key()?,
            "pitch_keycenter" => mapping.root = key()?,
            "pitch_keytrack" => mapping.key_tracking = number()? / 100.0,
            "lovel" => mapping.velocities = number()?..=*mapping.velocities.end(),
            "hivel" => mapping.velocities = *mapping.velocities.start()..=number()?,
            "lorand" => mapping.chance.start = number()?,
            "hirand" => mapping.chance.end = number()?,
            "seq_length" => mapping.sequence_length = (number()? as u32).max(1),
            "seq_position" => mapping.sequence_position = (number()? as u32).saturating_sub(1),
            "transpose" => mapping.transpose = number()?,
            "tune" | "pitch" => mapping.cents = number()?,
            "volume" => mapping.gain = 10_f32.powf(number()?.min(48.0) / 20.0),
            "pan" => mapping.pan = number()? / 100.0,
            "offset" => mapping.frames.start = frame()?.max(0) as usize,
            "end" => mapping.frames.end = (frame()? + 1) as usize,
            "loop_start" | "loopstart" => mapping.loop_frames.start = frame()?.max(0) as usize,
            "loop_end" | "loopend" => mapping.loop_frames.end = (frame()? + 1) as usize,
            "loop_mode" | "loopmode" => {
                mapping.looping = match value {
                    "no_loop" => Looping::Never,
                    "one_shot" => Looping::OneShot,
                    "loop_continuous" => Looping::Always,
                    "loop_sustain" => Looping::UntilReleased,
                    _ => return Err("no_loop, one_shot, loop_continuous or loop_sustain"),
                }
            }
            "ampeg_attack" => mapping.envelope[0] = Some(number()? * 1000.0),
            "ampeg_decay" => mapping.envelope[1] = Some(number()? * 1000.0),
            "ampeg_sustain" => mapping.envelope[2] = Some(number()? / 100.0),
            "ampeg_release" => mapping.envelope[3] = Some(number()? * 1000.0),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

pub fn read(path: &Path, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Region> {
    let (mut regions, mut skipped, mut definitions) =
        (Vec::new(), BTreeMap::new(), BTreeMap::new());
    let (mut levels, mut level) = (HEADERS.map(|_| Region::default()), None);
    let (mut rest, mut line, mut counted) = (text, 1, 0);
    let mut finish = |level, levels: &[Region; 5]| {
        let region = &levels[4];
        if level == Some(4) && !region.is_skipped {
            let file = format!("{}{}", region.folder, region.file).replace('\\', "/");
            regions.push(Region { file, ..region.clone() });
        }
    };
    while let Ok((start, _)) = whitespace(rest)
        && let Ok((after, token)) = token(start)
    {
        line += text[counted..text.offset(start)].matches('\n').count() as u32;
        (rest, counted) = (after, text.offset(start));
        match token {
            Token::Header(header) => {
                finish(level, &levels);
                level = HEADERS.iter().position(|known| *known == header);
                match level {
                    Some(0) => {}
                    Some(level) => {
                        let inherited = Region { line, ..levels[level - 1].clone() };
                        levels[level..].fill(inherited);
                    }
                    None => _ = skipped.entry(format!("<{header}>")).or_insert(line),
                }
            }
            Token::Definition(name, value) if definitions.len() < MAX_DEFINITIONS => {
                definitions.insert(name, value);
            }
            Token::Opcode(opcode, value) => {
                // The longer of two names that begin alike comes first.
                let substitute = |value: String, (name, replacement): (&&str, &&str)| {
                    if value.len().max(replacement.len()) > MAX_VALUE_BYTES {
                        value
                    } else {
                        value.replace(name, replacement)
                    }
                };
                let value = definitions.iter().rev().fold(value.to_owned(), substitute);
                let inheritors = level.map_or(&mut [][..], |level| &mut levels[level..]);
                match inheritors.iter_mut().map(|region| region.set(opcode, &value)).last() {
                    Some(Ok(false)) => _ = skipped.entry(opcode.into()).or_insert(line),
                    Some(Err(wanted)) => {
                        let message = format!("`{opcode}={value}` is left out; write {wanted}");
                        diagnostics.push(Diagnostic::error(path, Some(line), message));
                    }
                    _ => {}
                }
            }
            Token::Definition(words, _) | Token::Stray(words) => {
                let start = String::from_iter(words.chars().take(40));
                let message =
                    format!("`{}` is no header or opcode, and is left out", start.escape_debug());
                diagnostics.push(Diagnostic::error(path, Some(line), message));
            }
        }
    }
    finish(level, &levels);
    if let Some(&first) = skipped.values().min() {
        let names = Vec::from_iter(skipped.into_keys()).join(", ");
        let message = format_args!("santoor skips these: {names}");
        diagnostics.push(Diagnostic::new(Severity::Warning, path, Some(first), message));
    }
    regions
}
