//! Computes a stem's part of a route at the engine's rate.
//!
//! The passes of a loop are joined at the stem's own rate, and then resampled as one sound. Legs are
//! resampled apart and added, which comes to the same.

use super::buffer::Frame;
use super::passage::Passage;
use super::source::Source;
use super::stem::Stem;
use std::ops::Range;

/// A frame belongs where its middle falls. It is a little off, or a stem at half the rate of another would
/// have its middles on the other's loop points, and a rounding would decide.
const MIDDLE: f64 = 0.499_913;
/// Logical time is rounded, so the start of a frame may fall slightly short.
const SLACK_FRAMES: f64 = 0.01;

/// Adds the frames from `first` on to `out`.
pub fn add_stem(
    passage: &Passage,
    stem: &Stem,
    source: &mut Source,
    first: i64,
    out: &mut [Frame],
) {
    let Some(resampler) = &stem.resampler else {
        let start = first - (passage.origin + SLACK_FRAMES).floor() as i64;
        let [left, right] = gather(passage, stem, source, start..start + out.len() as i64);
        for (out, (left, right)) in out.iter_mut().zip(left.iter().zip(&right)) {
            *out = [out[0] + left, out[1] + right];
        }
        return;
    };
    let position = |frame: i64| (frame as f64 - passage.origin) / stem.step;
    let reach = resampler.reach() as i64 + 1;
    let [start, end] = [first, first + out.len() as i64].map(|it| position(it).floor() as i64);
    let channels = gather(passage, stem, source, start - reach..end + reach);
    if channels.iter().flatten().any(|sample| *sample != 0.0) {
        for (frame, out) in (first..).zip(out) {
            let [left, right] = resampler.read(&channels, position(frame) - (start - reach) as f64);
            *out = [out[0] + left, out[1] + right];
        }
    }
}

/// The passage as a sound at the stem's rate, counted from its origin. Outside its span it is silent.
fn gather(
    passage: &Passage,
    stem: &Stem,
    source: &mut Source,
    frames: Range<i64>,
) -> [Vec<f32>; 2] {
    let mut channels = [(); 2].map(|()| vec![0.0; (frames.end - frames.start) as usize]);
    let first_at = |time: f64| ((time - passage.origin) / stem.step - MIDDLE).ceil() as i64;
    let (mut next, end) =
        (first_at(passage.start).max(frames.start), first_at(passage.end).min(frames.end));
    while next < end {
        let (position, jump) = passage.locate(passage.origin + (next as f64 + MIDDLE) * stem.step);
        let until = first_at(jump).clamp(next + 1, end);
        let run = (next - frames.start) as usize..(until - frames.start) as usize;
        let runs = channels.each_mut().map(|channel| &mut channel[run.clone()]);
        source.copy(stem, (position / stem.step) as u64, runs);
        next = until;
    }
    channels
}
