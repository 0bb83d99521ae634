//! Standard MIDI files, as one list of events in the order of time.

use midly::{MetaMessage, Smf, Timing, TrackEventKind};
use std::io;
use std::path::Path;

const DEFAULT_BEAT_MS: f64 = 500.0;

pub struct Event {
    pub beat: f64,
    /// By the file's own tempo changes.
    pub ms: f64,
    pub content: Content,
}

pub enum Content {
    /// One whole message, as a port would carry it.
    Bytes(Vec<u8>),
    Marker(String),
}

pub fn has_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["mid", "midi", "smf"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn read(path: &Path) -> io::Result<Vec<Event>> {
    let bytes = crate::text::read_bytes(path)?;
    let file = Smf::parse(&bytes)
        .map_err(|error| io::Error::other(format!("it is no whole MIDI file ({error})")))?;
    let tracks = file.tracks.iter().flat_map(|track| {
        track.iter().scan(0_u64, |tick, event| {
            *tick += u64::from(event.delta.as_int());
            Some((*tick, event.kind))
        })
    });
    let mut merged = Vec::from_iter(tracks);
    merged.sort_by_key(|(tick, _)| *tick);

    let (ticks_per_beat, has_tempo) = match file.header.timing {
        Timing::Metrical(ticks) => (f64::from(ticks.as_int()), true),
        Timing::Timecode(frames, ticks) => {
            (f64::from(frames.as_f32()) * f64::from(ticks) * DEFAULT_BEAT_MS / 1000.0, false)
        }
    };
    let (mut events, mut beat_ms, mut last) = (Vec::new(), DEFAULT_BEAT_MS, (0.0, 0.0));
    for (tick, kind) in merged {
        let beat = tick as f64 / ticks_per_beat.max(1.0);
        let ms = last.1 + (beat - last.0) * beat_ms;
        match (kind, kind.as_live_event()) {
            (_, Some(message)) => {
                let mut bytes = Vec::new();
                message.write_std(&mut bytes)?;
                events.push(Event { beat, ms, content: Content::Bytes(bytes) });
            }
            (TrackEventKind::Meta(MetaMessage::Marker(text) | MetaMessage::CuePoint(text)), _) => {
                let content = Content::Marker(String::from_utf8_lossy(text).into());
                events.push(Event { beat, ms, content });
            }
            (TrackEventKind::Meta(MetaMessage::Tempo(microseconds)), _) if has_tempo => {
                (beat_ms, last) = (f64::from(microseconds.as_int()) / 1000.0, (beat, ms));
            }
            _ => {}
        }
    }
    Ok(events)
}
