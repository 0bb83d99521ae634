//! Presets: the values of a patch's parameters and their MIDI controllers, as text.

use crate::atom::Word;
use crate::lexer::{Lexer, without_comments};
use crate::score::likely_typos;
use crate::{Span, SyntaxError, escape};
use std::fmt;

const VERSION: f64 = 1.0;

#[derive(Debug, Default, PartialEq)]
pub struct Preset {
    pub values: Vec<(String, f64)>,
    /// A parameter, and the number and channel of its controller.
    pub controllers: Vec<(String, [f64; 2])>,
}

/// Fails for a file that is no preset. A line that makes no sense is left out, and returned.
pub fn read(text: &str) -> Result<(Preset, Vec<SyntaxError>), SyntaxError> {
    let words: Vec<(Word, Span)> = Lexer::new(&without_comments(text)).collect();
    let mut lines =
        words.split(|(word, _)| *word == Word::Semicolon).filter(|line| !line.is_empty());
    match lines.next().unwrap_or_default() {
        [(Word::Symbol(word), _), (Word::Number(VERSION), _)] if word == "preset" => {}
        [(Word::Symbol(word), span), (Word::Number(version), _)] if word == "preset" => {
            return Err(SyntaxError::new(
                *span,
                format!("version {version} of the format needs a newer santoor"),
            ));
        }
        _ => {
            let span = Span { line: 1, ..Span::default() };
            return Err(SyntaxError::new(
                span,
                "this is no preset: its first line is not `preset 1;`",
            ));
        }
    }
    let (mut preset, mut errors) = (Preset::default(), Vec::new());
    for line in lines {
        let (known, words) = (errors.len(), Vec::from_iter(line.iter().map(|(word, _)| word)));
        errors.extend(likely_typos(line, |_| true));
        let name =
            words.get(1).map(|word| word.symbol().map_or_else(|| word.to_string(), String::from));
        match (words[0].symbol(), name, words.get(2..).unwrap_or_default()) {
            (Some("set"), Some(name), [Word::Number(value)]) => preset.values.push((name, *value)),
            (Some("learn"), Some(name), [Word::Number(number), Word::Number(channel)]) => {
                preset.controllers.push((name, [*number, *channel]));
            }
            _ if errors.len() > known => {}
            _ => errors.push(SyntaxError::new(
                line[0].1,
                "expected `set NAME VALUE;` or `learn NAME CONTROLLER CHANNEL;`",
            )),
        }
    }
    Ok((preset, errors))
}

impl fmt::Display for Preset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |name: &String| escape::typed(&Word::Symbol(name.clone()), |_| false);
        writeln!(out, "preset {VERSION};")?;
        for (name, value) in &self.values {
            match value.fract() {
                0.0 => writeln!(out, "set {} {value};", spelled(name)),
                _ => writeln!(out, "set {} {};", spelled(name), *value as f32),
            }?;
        }
        let mut controllers = self.controllers.iter();
        controllers.try_for_each(|(name, [number, channel])| {
            writeln!(out, "learn {} {number} {channel};", spelled(name))
        })
    }
}

#[test]
fn a_preset_reads_back_and_typos_are_reported() {
    let values = vec![("a b;".into(), 0.25), ("7".into(), 1_234_567_891.0)];
    let preset = Preset { values, controllers: vec![("/gain".into(), [74.0, 1.0])] };
    assert_eq!(read(&preset.to_string()).unwrap(), (preset, vec![]));
    let (preset, errors) =
        read("# mine\r\npreset 1;\r\nset a 0,5;\r\nset b 1\r\nset c 2;\r\nx;\r\n\tset d 3")
            .unwrap();
    assert_eq!(preset.values, [("d".into(), 3.0)]);
    assert_eq!(Vec::from_iter(errors.iter().map(|error| error.span.line)), [3, 4, 6]);
    assert_eq!(read("# mine\rpreset 1;\r# soft\rset d 3;\r").unwrap(), (preset, vec![]));
    assert!(read("preset 2;").unwrap_err().message.contains("newer"));
    assert!(read("").unwrap_err().message.contains("no preset"));
}
