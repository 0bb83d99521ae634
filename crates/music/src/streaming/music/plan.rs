//! Works out which segments follow the present one, and when. Times are in played frames.

use super::score::{Rule, Score, Segment};
use super::script::{Ending, When};
use arrayvec::ArrayVec;
use santoor_runtime::prelude::*;

pub const MAX_PARTS: usize = 8;

/// How a part takes over from the one before.
#[derive(Clone, Copy)]
pub struct Transition {
    pub rule: Rule,
    /// Whether it comes on the frame of its message.
    pub is_sudden: bool,
}

/// One playing of a segment, or a silence.
#[derive(Clone, Copy)]
pub struct Part {
    /// A bridge belongs to the state that it leads to.
    pub state: Option<usize>,
    pub segment: Option<usize>,
    /// The place of the segment after it in its state's list.
    pub next_step: usize,
    pub opens_state: bool,
    /// When its first bar starts.
    pub downbeat: f64,
    /// `None` if it follows by itself.
    pub transition: Option<Transition>,
    /// The start and the end of a fade, which may go on over several parts.
    pub fade_in: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub state: usize,
    pub time: f64,
}

impl Part {
    pub const fn silence(downbeat: f64) -> Self {
        Self {
            state: None,
            segment: None,
            next_step: 0,
            opens_state: false,
            downbeat,
            transition: None,
            fade_in: None,
        }
    }

    fn of_step(score: &Score, state: usize, step: usize, downbeat: f64) -> Self {
        let segment = score.states[state].segments.get(step).copied();
        Self {
            state: Some(state),
            segment,
            next_step: step + 1,
            opens_state: true,
            ..Self::silence(downbeat)
        }
    }

    pub fn segment<'a>(&self, score: &'a Score) -> Option<&'a Segment> {
        self.segment.map(|index| &score.segments[index])
    }

    /// When its files start.
    pub fn start(&self, score: &Score) -> f64 {
        self.downbeat - self.segment(score).map_or(0.0, |segment| segment.pickup)
    }

    pub fn end(&self, score: &Score) -> f64 {
        self.downbeat + self.segment(score).map_or(f64::INFINITY, |segment| segment.length)
    }

    /// What follows if nothing is asked for. Silence goes on for ever.
    pub fn successor(&self, score: &Score) -> Option<Self> {
        let next = self.next_in_state(score)?;
        Some(Self { fade_in: self.fade_in.filter(|fade| fade[1] > next.start(score)), ..next })
    }

    fn next_in_state(&self, score: &Score) -> Option<Self> {
        let (index, end) = (self.segment.and(self.state)?, self.end(score));
        let state = &score.states[index];
        let (step, opens_state) = match state.ending {
            _ if self.next_step == 0 || self.next_step < state.segments.len() => {
                (self.next_step, self.next_step == 0)
            }
            Ending::Loop(first) => (first, false),
            Ending::Once => return Some(Self::silence(end)),
            Ending::Then(next) => return Some(Self::of_step(score, next, 0, end)),
        };
        Some(Self { opens_state, ..Self::of_step(score, index, step, end) })
    }

    /// The first such point in it that is at `earliest` or later. If no such cue is to come in its
    /// state, its end stands in.
    pub fn next_point(&self, score: &Score, when: When<Atom>, earliest: f64) -> Option<f64> {
        let Some(segment) = self.segment(score) else { return Some(earliest.max(self.downbeat)) };
        let place = earliest - self.downbeat;
        let point = segment.next_point(when, place).or_else(|| {
            let (When::Cue(word), Some(state)) = (when, self.state) else { return None };
            let state = &score.states[state];
            let first = if let Ending::Loop(first) = state.ending { first } else { usize::MAX };
            let mut coming = state.segments.iter().skip(first.min(self.next_step));
            let has_cue =
                coming.any(|&index| score.segments[index].cues_with(word).next().is_some());
            segment.next_point(When::End, place).filter(|_| !has_cue)
        });
        point.map(|point| self.downbeat + point)
    }

    /// A cue at the start of the state's next segment counts as the end of this one, so that the next never begins.
    fn exit_point(&self, score: &Score, when: When<Atom>, earliest: f64) -> Option<f64> {
        self.next_point(score, when, earliest).or_else(|| {
            let next = self.next_in_state(score).filter(|next| next.state == self.state)?;
            next.next_point(score, when, earliest).filter(|point| *point <= next.downbeat)
        })
    }

    /// The first part of the wanted state, or its bridge, if this part has a point that leaves time for the pickup.
    fn give_way(&self, score: &Score, Request { state, time }: Request) -> Option<Self> {
        let rule = self.state.map_or(Rule::USUAL, |from| score.rule(from, state));
        let mut part = Self::of_step(score, state, 0, 0.0);
        let mut lead = -part.start(score);
        if let Some(bridge) = rule.bridge {
            part = Self { segment: Some(bridge), next_step: 0, opens_state: false, ..part };
            lead = (lead - part.end(score)).max(-part.start(score));
        }
        part.downbeat = self.exit_point(score, rule.when, time + lead)?;
        part.transition = Some(Transition { rule, is_sudden: part.downbeat < time + 1.0 });
        part = part.fitted_to_head(score, time);
        let (start, fade) =
            (part.start(score), part.segment(score).map(|it| it.grid.frames(rule.fade_in)));
        Some(Self {
            fade_in: fade.filter(|&frames| frames > 0.0).map(|frames| [start, start + frames]),
            ..part
        })
    }

    /// A resampled clip can start at short notice only on a whole frame. It moves as a whole, so that
    /// the next segment still joins it exactly.
    pub fn fitted_to_head(self, score: &Score, now: f64) -> Self {
        let start = self.start(score);
        let is_moved =
            self.segment(score).is_some_and(|it| it.clip.reach > 0.0 && start - now < notice(it));
        Self {
            downbeat: self.downbeat - if is_moved { start - whole_frame(start) } else { 0.0 },
            ..self
        }
    }
}

/// The frame in which a time falls.
pub fn whole_frame(time: f64) -> f64 {
    (time + crate::sample_accurate_events::SLACK_FRAMES).floor()
}

/// How long the worker may take to open a segment's files and decode from anywhere: 100 ms.
pub fn notice(segment: &Segment) -> f64 {
    100.0 * segment.grid.frames_per_ms
}

/// Adds what follows the last of the parts: at least one more, and all that may start before the next plan is made.
pub fn extend(score: &Score, parts: &mut ArrayVec<Part, MAX_PARTS>, mut request: Option<Request>) {
    let first_new = parts.len();
    while let Some(last) = parts.last().filter(|_| !parts.is_full()) {
        request = request.filter(|request| Some(request.state) != last.state);
        let lead = score.longest_pickup + last.segment(score).map_or(0.0, notice);
        let is_needed =
            parts.get(first_new).is_none_or(|next| last.end(score) - lead < next.downbeat);
        let next = request.and_then(|request| last.give_way(score, request));
        request = request.filter(|_| next.is_none());
        let Some(next) = next.or_else(|| last.successor(score).filter(|_| is_needed)) else {
            break;
        };
        parts.push(next);
    }
}
