//! The messages about sounds that have an ID, and `pause`.

use super::controls::Control;
use super::voice::Voice;
use super::{STATUS, Sampler};
use crate::arguments::{MIN_FADE_MS, checked_ms};
use crate::endings;
use crate::handle::{Ending, Handle};
use crate::start_flags::{GAINS, PANS, PITCHES, StartFlags, is_within};
use santoor_runtime::prelude::*;

impl Sampler {
    pub(super) fn start(&self, cx: &mut MessageContext, id: Atom, name: Atom, flags: &[Atom]) {
        let Some(handle) = Handle::of(cx, id) else { return };
        self.send_endings(cx, endings::MAX_WAITING);
        let (mut started, mut pool) = (cx.list(), self.voice_pool.edit(cx));
        pool.catch_up(cx, self.bend.get());
        pool.hand_over(handle, self.envelope.get()[3].max(MIN_FADE_MS));
        drop(pool);
        let mut unplayed = Some(Ending::Stolen);
        if let Some(flags) = StartFlags::of(cx, flags, false) {
            let variation = || self.banks.next_variation(cx, name).map(|it| it.index);
            let zone = if flags.note.is_none() { variation().map(Some) } else { Some(None) };
            if let Some(zone) = zone
                && !self.handle_unreported(cx, name, &mut started, |handler| {
                    unplayed = handler.start(handle, flags, zone);
                })
            {
                self.banks.report_unplayable(cx, name);
            }
        }
        self.voice_pool.edit(cx).endings.extend(unplayed.map(|ending| (handle, ending)));
        self.voice_pool.read(cx).endings.schedule(cx);
        Self::report_started(cx, name, &started);
    }

    pub(super) fn send_endings(&self, cx: &mut MessageContext, spared: usize) {
        endings::send(cx, STATUS, spared, &self.voice_pool, |pool| &mut pool.endings);
    }

    /// Changes the voices of a sound, as they are at present. One that has ended is passed over.
    fn change_sound(&self, cx: &NodeContext, id: Atom, change: impl FnMut(&mut Voice, f32)) {
        let Some(handle) = Handle::of(cx, id) else { return };
        let mut pool = self.voice_pool.edit(cx);
        pool.catch_up(cx, self.bend.get());
        pool.change_sound(handle, change);
        pool.endings.warn_unless_started(cx, handle);
    }

    pub(super) fn set(&self, cx: &mut MessageContext, id: Atom, what: Symbol, value: f32, ms: f32) {
        let controls = [
            ("gain", Control::Gain, GAINS),
            ("pitch", Control::Pitch, PITCHES),
            ("pan", Control::Pan, PANS),
        ];
        let Some((name, control, range)) = controls.into_iter().find(|it| Symbol::of(it.0) == what)
        else {
            return cx.error("write `set ID gain|pitch|pan VALUE MS`");
        };
        if is_within(cx, name, value, range) && checked_ms(cx, ms).is_some() {
            self.change_sound(cx, id, |voice, rate| voice.glide(control, value, ms, rate));
        }
    }

    pub(super) fn release_sound(&self, cx: &mut MessageContext, id: Atom, ms: Option<f32>) {
        if checked_ms(cx, ms.unwrap_or(0.0)).is_none() {
            return;
        }
        let mut key = None;
        self.change_sound(cx, id, |voice, rate| {
            key = key.or(Some(voice.note).filter(|_| !voice.is_released()));
            ms.inspect(|ms| voice.fade(ms.max(MIN_FADE_MS), rate));
        });
        let Some(note) = key else { return };
        let (name, mut started) = (note.bank.into(), cx.list());
        // An SFZ instrument hears of the key, and without a fade plays its release.
        self.handle_unreported(cx, name, &mut started, |handler| match ms {
            Some(_) => handler.lift_silently(note.pitch),
            None => handler.lift(Some(note.pitch)),
        });
        if ms.is_none() {
            self.voice_pool.edit(cx).release_note(note.serial);
        }
        Self::report_started(cx, name, &started);
    }

    pub(super) fn pause(&self, cx: &mut MessageContext, on: f32, ms: f32) {
        if checked_ms(cx, ms).is_some() {
            self.voice_pool(cx).pause(on != 0.0, ms);
        }
    }
}
