//! Finds the header and the tracks of a MIDI file, whether or not their lengths are right.

use super::track::{Flaw, MAX_EVENTS, Track, TrackReader};
use memchr::memmem::find;
use std::io;

const HEADER: &[u8] = b"MThd";
const TRACK: &[u8] = b"MTrk";
const END_MARK: &[u8] = b"\xff\x2f\0";
const MAX_TRACKS: usize = 1 << 16;

pub struct Chunks {
    pub format: u16,
    pub division: [u8; 2],
    pub tracks: Vec<Track>,
    pub warnings: Vec<String>,
}

/// Its body and what follows that, if the bytes start with a whole chunk of any kind.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let ([name, length], rest) = (bytes.as_chunks::<4>().0.first_chunk()?, &bytes[8..]);
    let parts = rest.split_at_checked(u32::from_be_bytes(*length) as usize);
    parts.filter(|_| name.iter().all(|byte| (b' '..=b'~').contains(byte)))
}

pub fn read(bytes: &[u8]) -> io::Result<Chunks> {
    let refuse =
        |cause| Err(io::Error::other(format!("it is no MIDI file that can be played ({cause})")));
    if bytes.starts_with(b"SMF2CLIP") {
        return refuse("it is a MIDI 2.0 clip; save it as a standard MIDI file");
    }
    // RMID and MacBinary put a header of their own first.
    let Some(start) = find(bytes, HEADER) else {
        return refuse(if bytes.is_empty() { "it is empty" } else { "it has no `MThd` header" });
    };
    let Some((&[.., f1, f0, t1, t0, d1, d0], mut rest)) = bytes[start..].split_first_chunk::<14>()
    else {
        return refuse("its header is cut off");
    };
    let (format, promised) = (u16::from_be_bytes([f1, f0]), u16::from_be_bytes([t1, t0]).into());
    if matches!([d1, d0], [0 | 0x80.., 0]) {
        return refuse("its header gives its ticks no length");
    }

    let (mut tracks, mut warnings, mut events) = (Vec::new(), Vec::new(), 0);
    while rest.len() >= 8 {
        if rest.starts_with(TRACK) {
            let track = read_track(&mut rest);
            events += track.items.len();
            tracks.push(track);
            if events > MAX_EVENTS || tracks.len() > MAX_TRACKS {
                let limits = format!("{MAX_EVENTS} events or {MAX_TRACKS} tracks");
                return Err(io::Error::other(format!("it is over the limit of {limits}")));
            }
        } else if rest.starts_with(HEADER) {
            warnings.push("another MIDI file follows its end, and is left out".into());
            break;
        } else if let Some((_, after)) = split_chunk(rest) {
            rest = after;
        } else if let Some(next) = find(rest, TRACK).filter(|_| tracks.len() < promised) {
            rest = &rest[next..];
        } else {
            let text = "a track lies among the stray bytes after its end, and is left out";
            warnings.extend(find(rest, TRACK).map(|_| text.into()));
            break;
        }
    }
    if tracks.is_empty() && promised > 0 {
        return refuse("it has no tracks");
    } else if tracks.len() != promised {
        warnings
            .push(format!("its header promises {promised} tracks, but it has {}", tracks.len()));
    }
    if format == 0 && tracks.len() > 1 {
        warnings.push(format!("format 0 has one track, but its {} play together", tracks.len()));
    }
    Ok(Chunks { format, division: [d1, d0], tracks, warnings })
}

/// Reads the track that `file` starts with, and moves that on to what follows.
fn read_track(file: &mut &[u8]) -> Track {
    let is_borne_out = |(body, after): &(&[u8], &[u8])| {
        body.ends_with(END_MARK)
            || after.is_empty()
            || after.starts_with(TRACK)
            || split_chunk(after).is_some()
    };
    let (declared, all) = (split_chunk(file), &file[8..]);
    let trusted = declared.filter(is_borne_out).map(|(body, _)| body);
    let body = trusted.unwrap_or_else(|| &all[..find(all, TRACK).unwrap_or(all.len())]);
    let mut reader = TrackReader::new(body);
    let has_end_mark = reader.read_to_end_mark();
    // Within a length that is right, events after an early end mark still play. Padding does not.
    let has_more = |rest: &[u8]| !rest.starts_with(TRACK) && rest.iter().any(|&byte| byte > 0x7f);
    while trusted.is_some() && has_more(reader.rest) && reader.read_to_end_mark() {}

    let is_padded = trusted.is_some() && !reader.rest.starts_with(TRACK);
    let length = if is_padded { body.len() } else { body.len() - reader.rest.len() };
    let is_length_right = declared.is_some_and(|(body, _)| body.len() == length);
    *file = &all[length..];
    if !is_length_right {
        reader.add_flaw(if has_end_mark || !file.is_empty() {
            Flaw::WrongLength
        } else {
            Flaw::CutOff
        });
    }
    if reader.track.flaws.contains(&Flaw::CutOff) {
        reader.track.release_all();
    }
    reader.track
}
