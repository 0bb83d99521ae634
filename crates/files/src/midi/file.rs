//! Standard MIDI files, as one list of events in the order of time.

use super::chunks::{self, Chunks};
use super::track::{Item, Track};
use std::io;
use std::path::Path;

const DEFAULT_BEAT_MS: f64 = 500.0;
/// Its tracks follow each other. In the other formats they play together.
const SEQUENTIAL_FORMAT: u16 = 2;

pub struct Event {
    pub beat: f64,
    /// By the file's own tempo changes.
    pub ms: f64,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    /// One whole message, as a port would carry it.
    Bytes(Vec<u8>),
    Marker(String),
}

pub struct Sequence {
    pub events: Vec<Event>,
    /// Where the last track ends, which may be after a rest.
    pub end_beat: f64,
    pub end_ms: f64,
    /// The length of a beat there.
    pub end_beat_ms: f64,
    /// What was lost or repaired, to tell the user.
    pub warnings: Vec<String>,
}

pub fn has_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["mid", "midi", "smf", "kar", "rmi"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn read(path: &Path) -> io::Result<Sequence> {
    let Chunks { format, division, tracks, mut warnings } =
        chunks::read(&crate::text::read_bytes(path)?)?;
    warn_of_flaws(&tracks, &mut warnings);
    let (mut merged, mut end_tick) = (Vec::new(), 0);
    for track in tracks {
        let start = if format == SEQUENTIAL_FORMAT { end_tick } else { 0 };
        merged.extend(track.items.into_iter().map(|(tick, item)| (start + tick, item)));
        end_tick = end_tick.max(start + track.end_tick);
    }
    merged.sort_by_key(|(tick, _)| *tick);

    // A negative first byte counts the frames of a time code in a second, where 29 means 29.97.
    let (ticks_per_beat, has_tempo) = match -f64::from(division[0] as i8) {
        ..=0.0 => (f64::from(u16::from_be_bytes(division)), true),
        frames => {
            let frames = if frames == 29.0 { 30.0 / 1.001 } else { frames };
            (frames * f64::from(division[1]) * DEFAULT_BEAT_MS / 1000.0, false)
        }
    };
    let (mut events, mut beat_ms, mut last) = (Vec::new(), DEFAULT_BEAT_MS, (0.0, 0.0));
    for (tick, item) in merged {
        let beat = tick as f64 / ticks_per_beat;
        let ms = last.1 + (beat - last.0) * beat_ms;
        let content = match item {
            Item::Channel(message) => Content::Bytes(message.to_bytes().to_vec()),
            Item::Sysex(bytes) => Content::Bytes(bytes),
            Item::Marker(text) => Content::Marker(text),
            Item::Tempo(microseconds) => {
                if has_tempo {
                    (beat_ms, last) = (f64::from(microseconds) / 1000.0, (beat, ms));
                }
                continue;
            }
        };
        events.push(Event { beat, ms, content });
    }
    let end_beat = end_tick as f64 / ticks_per_beat;
    let end_ms = last.1 + (end_beat - last.0) * beat_ms;
    Ok(Sequence { events, end_beat, end_ms, end_beat_ms: beat_ms, warnings })
}

/// Each kind is told once, of the first track that has it.
fn warn_of_flaws(tracks: &[Track], warnings: &mut Vec<String>) {
    let mut told = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        for &flaw in &track.flaws {
            if !told.contains(&flaw) {
                told.push(flaw);
                warnings.push(format!("track {} {}", index + 1, flaw.text()));
            }
        }
    }
}
