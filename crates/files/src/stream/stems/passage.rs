//! Which position of a clip plays at which time.

use std::ops::Range;

/// A stretch of time in which one clip plays with one loop, or none.
#[derive(Clone, Debug)]
pub struct Passage {
    /// A time at which all stems have a frame. It stays the same when only the loop changes.
    pub(super) origin: f64,
    pub start: f64,
    /// Infinite while it loops.
    pub end: f64,
    /// The position at the start.
    from: f64,
    clip_frames: f64,
    pub looped: Option<Range<f64>>,
}

impl Passage {
    pub(super) fn new(clip_frames: f64, start: f64, from: f64, looped: Option<Range<f64>>) -> Self {
        let from = from.min(clip_frames);
        let end = if looped.is_some() { f64::INFINITY } else { start + clip_frames - from };
        Self { origin: start - from, start, end, from, clip_frames, looped }
    }

    /// Ends it at `time`, and gives what goes on from there with another loop.
    pub fn split(&mut self, time: f64, looped: Option<Range<f64>>) -> Self {
        self.end = time;
        Self {
            origin: self.origin,
            ..Self::new(self.clip_frames, time, self.locate(time).0, looped)
        }
    }

    /// The times of a pass, counted from 0, and the position at its start. A loop that lies behind the
    /// first position begins at the end of the clip.
    pub fn pass(&self, number: u64) -> (Range<f64>, f64) {
        let ahead = self.looped.as_ref().map(|looped| looped.end).filter(|&end| end > self.from);
        let first_end = self.start + ahead.unwrap_or(self.clip_frames) - self.from;
        match &self.looped {
            Some(looped) if number > 0 => {
                let end_of = |pass: u64| first_end + pass as f64 * (looped.end - looped.start);
                (end_of(number - 1)..end_of(number), looped.start)
            }
            _ => (self.start..first_end, self.from),
        }
    }

    /// The position at a time, and when that pass ends.
    pub fn locate(&self, time: f64) -> (f64, f64) {
        let after_first = time - self.pass(0).0.end;
        let looped = self.looped.as_ref().filter(|_| after_first >= 0.0);
        let (times, from) =
            self.pass(looped.map_or(0, |it| 1 + (after_first / (it.end - it.start)) as u64));
        (from + time - times.start, times.end)
    }
}
