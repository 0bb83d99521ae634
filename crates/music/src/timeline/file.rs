//! The messages of a timeline's text or MIDI file.

use crate::arguments::fraction;
use santoor_files::midi::codec::{ChannelKind, ChannelMessage};
use santoor_files::midi::{self, Content};
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use santoor_patch::{Diagnostic, Severity, timeline};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

/// All Sound Off, All Notes Off, and the changes of mode, which imply that.
const ENDS_ALL_NOTES: [u8; 6] = [120, 123, 124, 125, 126, 127];

pub struct Contents {
    pub entries: Vec<timeline::Entry>,
    pub diagnostics: Vec<Diagnostic>,
    pub clip_end: Option<f64>,
}

pub fn read(path: &Path, is_in_ms: bool) -> io::Result<Contents> {
    if !midi::has_extension(path) {
        let (entries, errors) = timeline::read(&santoor_files::read_text(path)?);
        let diagnostics = Vec::from_iter(
            errors
                .into_iter()
                .map(|error| Diagnostic::error(path, Some(error.span.line), error.message)),
        );
        return Ok(Contents { entries, diagnostics, clip_end: None });
    }
    let sequence = midi::read(path)?;
    let (mut entries, mut held) = (Vec::new(), BTreeMap::new());
    for event in &sequence.events {
        let beat = if is_in_ms { event.ms } else { event.beat };
        let mut add = |message| entries.push(timeline::Entry { beat, message });
        match &event.content {
            Content::Marker(text) => add(cue(text)),
            Content::Bytes(bytes) => {
                let notes = ChannelMessage::parse(bytes).map(|it| notes_of(it, &mut held));
                notes.into_iter().flatten().map(note).for_each(add);
            }
        }
    }
    let warning = |text| Diagnostic::new(Severity::Warning, path, None, text);
    let end_beat = fraction(sequence.end_beat);
    // A track that ends with the start of a drum hit leaves it no time, so it gets the rest of the beat.
    let mut last = sequence.events.iter().rev().take_while(|event| event.beat == sequence.end_beat);
    let is_open = end_beat == 0.0 || last.any(|event| starts_note(&event.content));
    let last_beat = if is_open { end_beat.floor() + 1.0 } else { end_beat };
    let last_ms = sequence.end_ms + (last_beat - end_beat) * sequence.end_beat_ms;
    Ok(Contents {
        entries,
        diagnostics: sequence.warnings.iter().map(warning).collect(),
        clip_end: Some(if is_in_ms { fraction(last_ms) } else { last_beat }),
    })
}

fn starts_note(content: &Content) -> bool {
    let Content::Bytes(bytes) = content else { return false };
    ChannelMessage::parse(bytes).and_then(ChannelMessage::as_note).is_some_and(|note| note[1] > 0)
}

/// The pitch, velocity and channel of each note that a message starts or ends. `held` counts those
/// that are on, by channel and pitch.
fn notes_of(message: ChannelMessage, held: &mut BTreeMap<[u8; 2], usize>) -> Vec<[u8; 3]> {
    let ChannelMessage { kind, channel, data } = message;
    if let Some([pitch, velocity]) = message.as_note() {
        let count = held.entry([channel, pitch]).or_default();
        *count = count.saturating_add_signed(if velocity > 0 { 1 } else { -1 });
        return vec![[pitch, velocity, channel + 1]];
    }
    if kind != ChannelKind::ControlChange || !ENDS_ALL_NOTES.contains(&data[0]) {
        return Vec::new();
    }
    let ended = held.extract_if([channel, 0]..=[channel, u8::MAX], |_, _| true);
    ended.flat_map(|([_, pitch], count)| vec![[pitch, 0, channel + 1]; count]).collect()
}

fn note(numbers: [u8; 3]) -> Vec<Word> {
    let numbers = numbers.map(|number| Word::Number(number.into()));
    [Word::Symbol("note".into())].into_iter().chain(numbers).collect()
}

fn cue(marker: &str) -> Vec<Word> {
    let words = Lexer::new(marker).map(|(word, _)| word);
    let words = words.filter(|word| !matches!(word, Word::Comma | Word::Semicolon));
    [Word::Symbol("cue".into())].into_iter().chain(words).collect()
}
