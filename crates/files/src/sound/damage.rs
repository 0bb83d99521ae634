//! What is said of a file that cannot be read, or only in part.

use std::fmt::Display;
use std::io;

/// A decoder gives up after so many damaged places, since it searches on from each.
const MAX_DAMAGED_PLACES: u32 = 100;

pub(super) fn damaged(cause: impl Display) -> io::Error {
    io::Error::other(format!("it is damaged ({cause})"))
}

pub(super) fn unsupported(format: impl Display) -> io::Error {
    io::Error::other(format!("{format} is not supported; save it as a plain WAV or a FLAC"))
}

pub(super) fn cut_off(frames: u64, promised: u64) -> String {
    format!("it is cut off: it has {frames} of the {promised} frames that its header promises")
}

/// For a file that has all its bytes.
pub(super) fn lacks_frames(frames: u64, promised: u64) -> String {
    damaged(format_args!("{frames} of its {promised} frames can be read")).to_string()
}

/// What was lost or repaired, for the user. A decoder adds at most a few.
pub(super) type Warnings = Vec<String>;

/// Counts the places in a stream that do not decode.
#[derive(Default)]
pub(super) struct DamagedPlaces(u32);

impl DamagedPlaces {
    pub fn count(&mut self) -> io::Result<()> {
        self.0 += 1;
        if self.0 > MAX_DAMAGED_PLACES {
            return Err(damaged(format_args!("in over {MAX_DAMAGED_PLACES} places")));
        }
        Ok(())
    }
}

/// For a stream that goes on after the damage. Only the first place is named.
pub(super) fn warn_of_gap(frame: u64, warnings: &mut Warnings) {
    const START: &str = "it is damaged at frame";
    if !warnings.iter().any(|warning| warning.starts_with(START)) {
        warnings.push(format!("{START} {frame}, so some of its sound is missing"));
    }
}
