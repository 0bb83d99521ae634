//! `[fiddle~]`: pitch, loudness and notes.

use super::common::analysis_kernel;
use super::notes::{MAX_PEAKS, NoteTracker, estimate_pitch, resize, send_peaks};
use super::window::AnalysisWindow;
use crate::prelude::*;

pub struct Fiddle {
    analysis: StateCell<AnalysisWindow>,
    notes: Cell<NoteTracker>,
    voices: usize,
    peak_count: usize,
    is_automatic: Cell<bool>,
}

class! {
    /// Follows one pitch and its loudness. It has an outlet for each voice, but finds only the first.
    Fiddle as "fiddle~" {
        new(points: f32 = 1024.0, voices: f32 = 1.0, peaks_to_find: f32 = 20.0, peaks_to_give: f32 = 0.0);
        inlets {
            /// The signal.
            input: Signal {
                /// Gives the present values.
                bang() => analyse,
                /// Whether to give values without a bang.
                auto(on: f32) => set_automatic,
                /// The window in samples.
                npoints(points: f32) => set_points,
                /// How long a pitch must hold to be a note, and how near.
                vibrato(ms: f32, semitones: f32) => set_vibrato,
                /// How sharp a rise is a new note.
                reattack(ms: f32, decibels: f32) => set_growth,
                /// `amp-range LOW HIGH` sets the decibels below which there is no pitch. Others do nothing.
                anything(message: Message) => tune,
            }
        }
        outlets {
            /// The pitch of each new note.
            note,
            /// A bang with each.
            attack,
            /// The pitch, or 0, and the decibels.
            voice[voice_count],
            /// The decibels.
            loudness,
            /// Lists of index, Hz and amplitude.
            peaks[peak_outlets],
        }
        state { analysis, notes, is_automatic }
        hooks { signal: PlainKernel, tick: tick }
    }
}

impl Fiddle {
    fn new(cx: &mut BuildContext, points: f32, voices: f32, _: f32, peaks: f32) -> Self {
        Self {
            analysis: StateCell::new(AnalysisWindow::new(
                if points < 1.0 { 1024.0 } else { points },
                None,
                cx.world.rate(),
            )),
            notes: NoteTracker::new(0.5, 40.0, 10.0),
            voices: (voices as usize).clamp(1, 3),
            peak_count: (peaks as usize).min(MAX_PEAKS),
            is_automatic: true.into(),
        }
    }

    fn voice_count(&self) -> usize {
        self.voices
    }

    fn peak_outlets(&self) -> usize {
        self.peak_count.min(1)
    }

    fn set_automatic(&self, _: &mut MessageContext, on: f32) {
        self.is_automatic.set(on != 0.0);
    }

    fn set_points(&self, cx: &mut MessageContext, points: f32) {
        resize(cx, &self.analysis, points);
    }

    fn set_vibrato(&self, _: &mut MessageContext, stable_ms: f32, vibrato: f32) {
        self.notes.update(|notes| NoteTracker { stable_ms, vibrato, ..notes });
    }

    fn set_growth(&self, _: &mut MessageContext, _: f32, growth: f32) {
        self.notes.update(|notes| NoteTracker { growth, ..notes });
    }

    fn tune(&self, _: &mut MessageContext, message: Message) {
        if let Message::Other(selector, [Atom::Float(low), ..]) = message
            && selector == Symbol::of("amp-range")
        {
            self.notes.update(|notes| NoteTracker { min_decibels: *low as f32, ..notes });
        }
    }

    fn tick(&self, cx: &mut MessageContext) {
        if self.is_automatic.get() {
            self.analyse(cx);
        }
    }

    fn analyse(&self, cx: &mut MessageContext) {
        if !cx.spend(self.analysis.read(cx).points()) {
            return;
        }
        let estimate = estimate_pitch(&mut self.analysis.edit(cx), &self.notes);
        if self.peak_count > 0 {
            self.analysis.edit(cx).find_peaks(self.peak_count, f32::MAX);
            send_peaks(cx, &self.analysis, 3 + self.voices, (1, 3));
        }
        cx.send_float(2 + self.voices, estimate.loudness);
        cx.send_list(
            2,
            &estimate.pitch.map_or([0.0; 2], |pitch| [pitch, estimate.loudness]).map(Atom::from),
        );
        if let Some(note) = estimate.note {
            cx.send_bang(1);
            cx.send_float(0, note);
        }
    }
}

analysis_kernel!(Fiddle);
