//! Scores, in the format of Pd's `[qlist]`: a wait in milliseconds, a receiver, a message, a semicolon.

use crate::atom::Word;
use crate::atom::value::Value;
use crate::lexer::{Lexer, NO_BREAK_ADVICE, NO_BREAK_SPACE};
use crate::{Span, SyntaxError};

#[derive(Debug, PartialEq)]
pub struct Cue {
    /// After the cue before it.
    pub wait_ms: Option<f64>,
    /// Empty for a wait on its own.
    pub receiver: String,
    pub message: Vec<Word>,
    pub line: u32,
}

impl Cue {
    pub fn values(&self) -> Vec<Value> {
        let value = |word: &Word| match word {
            Word::Number(value) => Value::Number(*value),
            Word::Symbol(text) => Value::Symbol(text.clone()),
            other => Value::Symbol(other.to_string()),
        };
        self.message.iter().map(value).collect()
    }
}

/// Any text is a score to Pd, so likely typos are returned beside what it would play.
pub fn read(text: &str) -> (Vec<Cue>, Vec<SyntaxError>) {
    // Pd has no way to write the empty symbol, which OSC can bring.
    let is_empty = |span: Span| text.get(span.start as usize..span.end as usize) == Some("\"\"");
    let words: Vec<_> = Lexer::new(text)
        .map(|(word, span)| (if is_empty(span) { Word::Symbol(String::new()) } else { word }, span))
        .collect();
    let (mut cues, mut errors) = (Vec::new(), Vec::new());
    for entry in words.split(|(word, _)| *word == Word::Semicolon) {
        let Some((first, start)) = entry.first() else { continue };
        errors.extend(likely_typos(entry, looks_like_cue));
        let mut wait_ms = first.number().map(|ms| f64::from(ms as f32));
        let mut rest =
            entry.iter().map(|(word, _)| word).skip_while(|word| word.symbol().is_none());
        let receiver = rest.next().and_then(Word::symbol).unwrap_or("");
        let rest: Vec<_> = rest.map(rounded).collect();
        for message in rest.split(|word| *word == Word::Comma) {
            cues.push(Cue {
                wait_ms: wait_ms.take(),
                receiver: receiver.into(),
                message: message.into(),
                line: start.line,
            });
        }
    }
    (cues, errors)
}

/// The cues of both, each at its own time. At one time, those of `first` come first.
pub fn merged(first: Vec<Cue>, second: Vec<Cue>) -> Vec<Cue> {
    let timed = |cues: Vec<Cue>| {
        cues.into_iter().scan(0.0, |ms, cue| {
            *ms += cue.wait_ms.unwrap_or(0.0).max(0.0);
            Some((*ms, cue))
        })
    };
    let mut all = Vec::from_iter(timed(first).chain(timed(second)));
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut last_ms = 0.0;
    let waited = |(ms, cue): (f64, Cue)| {
        let wait_ms = Some(ms - std::mem::replace(&mut last_ms, ms)).filter(|wait| *wait > 0.0);
        Cue { wait_ms, ..cue }
    };
    all.into_iter().map(waited).collect()
}

/// Whole numbers keep all their digits, as they do in OSC; decimals are f32.
fn rounded(word: &Word) -> Word {
    match *word {
        Word::Number(value) if value.fract() != 0.0 => Word::Number((value as f32).into()),
        _ => word.clone(),
    }
}

fn decimal_comma(words: &[(Word, Span)]) -> Option<SyntaxError> {
    let [(Word::Number(_), whole), (Word::Comma, comma), (Word::Number(_), fraction)] = words
    else {
        return None;
    };
    let message = "a comma between digits starts a new message; write decimals with a point".into();
    (whole.end == comma.start && comma.end == fraction.start)
        .then_some(SyntaxError { span: *comma, message })
}

/// Pd wraps long messages, so only a line that reads like a cue is taken for one.
fn looks_like_cue(words: &[(Word, Span)]) -> bool {
    match words {
        [(Word::Number(_), _), (Word::Symbol(_), _), ..] => true,
        [(Word::Symbol(receiver), _), ..] => receiver.starts_with('/'),
        _ => false,
    }
}

/// The no-break spaces, decimal commas and missing semicolons among the words between two semicolons.
pub(super) fn likely_typos(
    words: &[(Word, Span)],
    starts_entry: impl Fn(&[(Word, Span)]) -> bool,
) -> impl Iterator<Item = SyntaxError> {
    let message = "this line has no semicolon, so the next one is read as part of its message";
    let unended = (1..words.len())
        .filter(move |&at| words[at].1.line > words[at - 1].1.line && starts_entry(&words[at..]))
        .map(move |at| SyntaxError::new(words[at - 1].1, message));
    let is_glued =
        |(word, _): &&(Word, Span)| word.symbol().is_some_and(|text| text.contains(NO_BREAK_SPACE));
    let glued =
        words.iter().find(is_glued).map(|(_, span)| SyntaxError::new(*span, NO_BREAK_ADVICE));
    glued.into_iter().chain(words.windows(3).filter_map(decimal_comma)).chain(unended)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_keeps_the_receiver_and_integers_stay_whole() {
        let (cues, typos) = read("/world 1234567891 0.1;\n250 level 1, 2;\n40");
        let summary: Vec<_> =
            cues.iter().map(|cue| (cue.wait_ms, cue.receiver.as_str(), cue.line)).collect();
        assert_eq!(
            summary,
            [
                (None, "/world", 1),
                (Some(250.0), "level", 2),
                (None, "level", 2),
                (Some(40.0), "", 3)
            ]
        );
        assert_eq!(cues[0].message, [Word::Number(1_234_567_891.0), Word::Number(0.1_f32.into())]);
        assert_eq!(typos, []);
    }

    #[test]
    fn typos_are_reported_with_their_lines() {
        let (_, typos) = read("a 1;\n/b 2\n10 /c 3;\n/d 0,5;");
        let found: Vec<_> =
            typos.iter().map(|typo| (typo.span.line, typo.message.contains("semicolon"))).collect();
        assert_eq!(found, [(2, true), (4, false)]);
        assert_eq!(read("10\u{a0}/c 3;").1[0].message, NO_BREAK_ADVICE);
    }
}
