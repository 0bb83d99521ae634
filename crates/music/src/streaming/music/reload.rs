//! Carries the music over a reload, also when its file has changed.

use super::booking::Booking;
use super::conductor::{Conductor, Schedule};
use super::plan::{Part, Request};
use super::score::Score;
use crate::streaming::mixer::MAX_LAYERS;
use arrayvec::ArrayVec;
use rustc_hash::FxHasher;
use santoor_runtime::prelude::*;

/// How long a change by the author takes to fade in.
const EDIT_FADE_MS: f64 = 20.0;

/// A conductor, and what of it the game has set. The rest follows the author's edits.
pub struct Performance {
    pub conductor: Conductor,
    /// The state that loadbang has asked for.
    pub first_state: Option<Atom>,
    pub is_steered: bool,
    pub moved_layers: ArrayVec<Atom, MAX_LAYERS>,
    /// The plan is from an earlier version of the file.
    pub needs_plan: bool,
}

impl State for Performance {
    fn digest(&self, hasher: &mut FxHasher) {
        self.conductor.score.hash.digest(hasher);
        self.first_state.digest(hasher);
        self.conductor.mixer.gains().for_each(|(_, gain)| gain.digest(hasher));
    }

    fn shift_times(&mut self, by: Time) {
        self.conductor.mixer.clock.shift_times(by);
    }

    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        let gains = ArrayVec::<_, MAX_LAYERS>::from_iter(self.conductor.mixer.gains());
        let (new, before) = (&mut self.conductor, &mut old.conductor);
        std::mem::swap(&mut new.mixer, &mut before.mixer);
        before.mixer.listen_to(&new.mixer);
        (self.is_steered, self.needs_plan) = (old.is_steered, true);
        self.moved_layers.clone_from(&old.moved_layers);
        for (name, gain) in gains.into_iter().filter(|layer| !self.moved_layers.contains(&layer.0))
        {
            match before.mixer.gains().find(|layer| layer.0 == name) {
                Some((_, known)) if known == gain => {}
                known => new.mixer.set_gain(name, gain, known.map_or(0.0, |_| EDIT_FADE_MS)),
            }
        }
        take_schedule(new, before);
        if !self.is_steered && self.first_state != old.first_state {
            match self.first_state.and_then(|name| new.score.state_named(name)) {
                Some(state) => restart(new, Some(state)),
                None => new.cut(EDIT_FADE_MS),
            }
        }
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.conductor.mixer.listen_to(&other.conductor.mixer);
        self.conductor.schedule.clone_from(&other.conductor.schedule);
    }
}

fn restart(conductor: &mut Conductor, state: Option<usize>) {
    conductor.cut(EDIT_FADE_MS);
    let time = conductor.mixer.now() as f64;
    conductor.schedule.request = state.map(|state| Request { state, time });
}

/// Indices change, and names stay. If the present part is no more, its state starts again.
fn take_schedule(new: &mut Conductor, old: &Conductor) {
    let now = new.mixer.now() as f64;
    let state_of = |index: usize| new.score.state_named(old.score.states[index].name);
    let request =
        old.schedule.request.and_then(|it| Some(Request { state: state_of(it.state)?, ..it }));
    let translated = |booking: &Booking| translate(booking, [&old.score, &new.score], now);
    let present = translated(&old.schedule.parts[0]).filter(|it| it.part.end(&new.score) >= now);
    let Some(present) = present else {
        let state = request
            .map(|it| it.state)
            .or_else(|| old.schedule.parts[0].part.state.and_then(state_of));
        return restart(new, state);
    };
    // The next plan takes those voices that it can use, and ends the others.
    let waiting = old.schedule.parts[1..].iter().map(|booking| Booking {
        part: Part { state: None, segment: None, downbeat: f64::INFINITY, ..booking.part },
        ..*booking
    });
    new.schedule = Schedule {
        parts: [present].into_iter().chain(waiting).collect(),
        followers: old.schedule.followers.clone(),
        stingers: old.schedule.stingers.iter().filter_map(translated).collect(),
        request,
        ..old.schedule
    };
}

/// The same place in the same segment of the new score.
fn translate(booking: &Booking, [old, new]: [&Score; 2], now: f64) -> Option<Booking> {
    let mut part = Part { transition: None, ..booking.part };
    if let Some(state) = part.state {
        part.state = Some(new.state_named(old.states[state].name)?);
    }
    let steps = part.state.map_or(&[][..], |state| &new.states[state].segments);
    let Some(before) = booking.part.segment(old) else {
        return steps.is_empty().then_some(Booking { part, ..*booking });
    };
    let index = new.segment_named(before.name)?;
    let segment = &new.segments[index];
    (part.segment, part.downbeat) = (Some(index), part.downbeat + (segment.pickup - before.pickup));
    if part.next_step > 0 && steps.get(part.next_step - 1) != Some(&index) {
        part.next_step = 1 + steps.iter().position(|step| *step == index)?;
    }
    let next_cue = segment.cues.partition_point(|cue| part.downbeat + cue.place < now);
    Some(Booking { part, next_cue, ..*booking })
}
