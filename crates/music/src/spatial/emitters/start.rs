//! The message `start`.

use super::Emitters;
use crate::banks::Variation;
use crate::endings;
use crate::handle::{Ending, Handle};
use crate::playhead::Playhead;
use crate::ramp::Ramp;
use crate::spatial::emitter::{Emitter, Importance};
use crate::spatial::messages::vectors;
use crate::spatial::placement::Pose;
use crate::spatial::pool::{EmitterPool, MAX_EMITTERS};
use crate::spatial::vector::Vector;
use crate::start_flags::StartFlags;
use santoor_runtime::prelude::*;

impl Emitters {
    pub(super) fn start(&self, cx: &mut MessageContext, id: Atom, bank: Atom, rest: &[Atom]) {
        let Some(handle) = Handle::of(cx, id) else { return };
        self.send_endings(cx, endings::MAX_WAITING);
        self.change(cx, |pool| {
            pool.endings.note_start(handle);
            pool.find(handle).inspect(|former| pool.retire(*former, Ending::Released));
            let emitter = position_and_flags(cx, rest).and_then(|(position, flags)| {
                let variation = self.banks.next_variation(cx, bank)?;
                Some((new_emitter(cx, handle, &variation, position, flags), variation.rules.limit))
            });
            let is_started =
                emitter.is_some_and(|(emitter, limit)| self.admit(cx, pool, emitter, limit));
            if !is_started {
                pool.endings.push(handle, Ending::Stolen);
            }
        });
    }

    /// False if it is dropped.
    fn admit(
        &self,
        cx: &NodeContext,
        pool: &mut EmitterPool,
        emitter: Emitter,
        limit: usize,
    ) -> bool {
        if pool.is_paused() && !emitter.playhead.loops() {
            return false;
        }
        let searches = limit < MAX_EMITTERS || pool.is_full();
        if !cx.spend_on_moving(pool.voices.polyphony + if searches { pool.len() } else { 0 }) {
            return false;
        }
        if searches {
            let of_bank = |it: &(usize, &Emitter)| it.1.bank == emitter.bank;
            while pool.live().filter(of_bank).count() >= limit
                && let Some((oldest, _)) =
                    pool.live().filter(of_bank).min_by_key(|(_, it)| (!it.is_released, it.serial))
            {
                pool.retire(oldest, Ending::Stolen);
            }
        }
        self.surroundings(cx, cx.now(), |surroundings| pool.start(cx, emitter, surroundings));
        true
    }
}

fn position_and_flags(cx: &NodeContext, words: &[Atom]) -> Option<(Vector, StartFlags)> {
    let (position, flags) = words.split_at(words.len().min(3));
    let Some(position) = vectors::<1>(position).and_then(|it| it.first().copied()) else {
        cx.error("write `start ID BANK X Y Z`, with finite numbers");
        return None;
    };
    Some((position, StartFlags::of(cx, flags, true)?))
}

fn new_emitter(
    cx: &NodeContext,
    handle: Handle,
    variation: &Variation,
    position: Vector,
    flags: StartFlags,
) -> Emitter {
    let Variation { zone, rules, deviation, .. } = variation;
    let mut playhead = Playhead::new(zone, rules.is_looped, false);
    playhead.jump((f64::from(flags.offset_ms) * playhead.rate() / 1000.0).round());
    Emitter {
        handle: Some(handle),
        next_moved: 0,
        bank: rules.bank,
        priority: rules.priority,
        serial: 0,
        origin: cx.world.is_loading().then_some(position),
        pose: Pose::resting(position, cx.now()),
        playhead,
        deviation: (deviation.gain, (f64::from(deviation.semitones) / 12.0).exp2()),
        gain: Ramp::at(flags.gain),
        pitch: Ramp::at(flags.pitch),
        occlusion: Ramp::at(0.0),
        release: Ramp::at(1.0),
        is_released: false,
        doppler: 1.0,
        importance: Importance::INAUDIBLE,
        voice: None,
        played: 0,
        is_new: true,
    }
}
