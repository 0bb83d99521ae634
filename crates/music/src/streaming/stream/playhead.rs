//! Follows a route to tell what happens when, and changes the part that lies ahead.

use santoor_files::stream::stems::{Clip, Leg, Route};
use std::ops::Range;
use std::sync::Arc;

/// Positions that are this near are the same.
const ROUNDING_FRAMES: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// By its index in the present clip.
    Marker(usize),
    Wrap,
    /// The same file goes on with another loop.
    NewLoop,
    NextFile,
    End,
}

/// Its times are those of the route.
#[derive(Clone)]
pub struct Playhead {
    pub route: Route,
    leg: usize,
    pass: u64,
    /// The first marker that has not been passed.
    marker: usize,
}

impl Playhead {
    pub fn new(leg: Leg) -> Self {
        let mut playhead = Self { route: Route::of(leg), leg: 0, pass: 0, marker: 0 };
        playhead.enter(0, 0);
        playhead
    }

    pub fn leg(&self) -> &Leg {
        &self.route.legs[self.leg]
    }

    pub fn last_leg(&self) -> &Leg {
        &self.route.legs[self.route.legs.len() - 1]
    }

    fn enter(&mut self, leg: usize, pass: u64) {
        (self.leg, self.pass) = (leg, pass);
        let from = self.leg().passage.pass(pass).1 - ROUNDING_FRAMES;
        self.marker = self.leg().clip.markers.partition_point(|marker| marker.0 < from);
    }

    /// What comes next, and when.
    pub fn peek(&self) -> (Step, f64) {
        let Leg { clip, passage, serial } = self.leg();
        let (times, from) = passage.pass(self.pass);
        let wraps = passage.looped.is_some() && times.end <= passage.end;
        let (step, end) = match self.route.legs.get(self.leg + 1) {
            _ if wraps => (Step::Wrap, times.end),
            Some(next) if next.serial == *serial => (Step::NewLoop, passage.end),
            Some(_) => (Step::NextFile, passage.end),
            None => (Step::End, passage.end),
        };
        // A marker at the very end of a file counts, but not one at the end of a loop within it.
        let is_file_end =
            step != Step::NewLoop && from + end - times.start > clip.frames - ROUNDING_FRAMES;
        let limit = end + if is_file_end { ROUNDING_FRAMES } else { -ROUNDING_FRAMES };
        match clip.markers.get(self.marker).map(|marker| times.start + marker.0 - from) {
            Some(time) if time < limit => (Step::Marker(self.marker), time),
            _ => (step, end),
        }
    }

    pub fn take(&mut self, step: Step) {
        match step {
            Step::Marker(index) => self.marker = index + 1,
            Step::Wrap => self.enter(self.leg, self.pass + 1),
            Step::NewLoop | Step::NextFile => {
                self.enter(self.leg + 1, 0);
                // The leg before may still ring.
                while self.leg > 1 {
                    self.drop_first_leg();
                }
            }
            Step::End => {}
        }
    }

    fn drop_first_leg(&mut self) {
        self.route.legs.remove(0);
        match self.leg.checked_sub(1) {
            Some(leg) => self.leg = leg,
            None => self.enter(0, 0),
        }
    }

    /// Only a flood of changes fills the route, and then its oldest leg goes.
    pub fn push(&mut self, leg: Leg) {
        if self.route.legs.is_full() {
            self.drop_first_leg();
        }
        self.route.legs.push(leg);
    }

    /// The length of the loop that plays at a time.
    pub fn loop_frames_at(&self, time: f64) -> Option<f64> {
        let looped = self.route.legs[self.leg_at(time)].passage.looped.as_ref();
        looped.map(|looped| looped.end - looped.start)
    }

    fn leg_at(&self, time: f64) -> usize {
        self.route.legs.iter().rposition(|leg| leg.passage.start <= time).unwrap_or(0).max(self.leg)
    }

    /// Gives the file that plays at `now` another loop from `time` on, and drops the files after it. Returns
    /// from when on the sound differs, or `None` if that file is over.
    pub fn change_loop(
        &mut self,
        [now, time]: [f64; 2],
        looped: impl FnOnce(&Arc<Clip>) -> Option<Range<f64>>,
    ) -> Option<f64> {
        let index = self.leg_at(now);
        let passage = &self.route.legs[index].passage;
        if now >= passage.end {
            return None;
        }
        // A change that was put off gives way to this one.
        let time = time.clamp(passage.start, passage.end);
        self.route.legs.truncate(index + 1);
        let leg = &mut self.route.legs[index];
        let old_jump = leg.passage.locate(time).1.min(leg.passage.end);
        let passage = leg.passage.split(time, looped(&leg.clip));
        let (new_jump, next) = (passage.pass(0).0.end, Leg { passage, ..leg.clone() });
        if index > self.leg
            && leg.passage.start == time
            && self.route.legs[index - 1].serial == next.serial
        {
            self.route.legs.pop();
        }
        self.push(next);
        Some(old_jump.min(new_jump))
    }
}
