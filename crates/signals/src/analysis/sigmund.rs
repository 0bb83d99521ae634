//! `[sigmund~]`: pitch, loudness, notes and partials.

use super::common::{analysis_kernel, flag_value};
use super::notes::{MAX_PEAKS, NO_PITCH, NoteTracker, estimate_pitch, resize, send_peaks};
use super::window::{AnalysisWindow, Peak};
use crate::prelude::*;
use santoor_runtime::shared::table::Table;

/// How far a partial may move in one hop, as a share of its frequency.
const MAX_TRACK_STEP: f32 = 0.06;

#[derive(Clone, Copy, PartialEq)]
enum Output {
    Pitch,
    Quality,
    Evenness,
    Loudness,
    Notes,
    Peaks,
    Tracks,
}

pub struct Sigmund {
    analysis: StateCell<AnalysisWindow>,
    notes: Cell<NoteTracker>,
    outputs: Box<[Output]>,
    peak_count: Cell<f32>,
    max_hz: Cell<f32>,
    /// An amplitude of 0 marks a free one.
    tracks: Cell<[Peak; MAX_PEAKS]>,
}

class! {
    /// Analyses a signal. Each of the words `pitch`, `env`, `notes`, `peaks`, `tracks`, `quality` and
    /// `evenness` makes an outlet, by default the first two. Each setting is a flag too, as in `-npts 2048`.
    Sigmund as "sigmund~" {
        new(flags_and_outputs: &[Atom]);
        inlets {
            /// The signal.
            input: Signal {
                /// Analyses a part of an array instead.
                list(array: Symbol, points: f32, onset: f32, rate: f32) => analyse_array,
                /// The window in samples; 1024 at first. It must hold 1.5 periods.
                npts(points: f32) => set_points,
                /// Samples between analyses; 512 at first.
                hop(samples: f32) => set_hop,
                /// How many peaks and tracks to give; 20 at first.
                npeak(count: f32) => peak_count.set,
                /// The highest frequency of a peak.
                maxfreq(hz: f32) => max_hz.set,
                /// Sets `vibrato` in semitones, `stabletime` in ms, or `minpower` or `growth` in dB.
                /// Pd's other settings are for its own method, and do nothing.
                anything(message: Message) => tune,
            }
        }
        outlets {
            /// A pitch, or -1500 for none; decibels; the pitch of each new note; lists of index, Hz,
            /// amplitude, cosine and sine; lists of index, Hz, amplitude and 1 new, 0 going on or -1 empty;
            /// how sure the pitch is; or the share of even harmonics, both from 0 to 1.
            result[count],
        }
        state { analysis, notes, peak_count, max_hz }
        hooks { signal: PlainKernel, tick: analyse }
    }
}

impl Sigmund {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let output = |atom: &Atom| match cx.text(atom.symbol()?).as_str() {
            "pitch" => Some(Output::Pitch),
            "quality" => Some(Output::Quality),
            "evenness" => Some(Output::Evenness),
            "env" => Some(Output::Loudness),
            "note" | "notes" => Some(Output::Notes),
            "peaks" | "spectrum" => Some(Output::Peaks),
            "tracks" => Some(Output::Tracks),
            _ => None,
        };
        let outputs =
            Some(Box::from_iter(arguments.iter().filter_map(output))).filter(|it| !it.is_empty());
        let flag = |name, default| flag_value(arguments, name).unwrap_or(default);
        let notes =
            NoteTracker::new(flag("-vibrato", 1.0), flag("-minpower", 50.0), flag("-growth", 7.0));
        notes.update(|notes| NoteTracker { stable_ms: flag("-stabletime", 50.0), ..notes });
        Self {
            analysis: StateCell::new(AnalysisWindow::new(
                flag("-npts", 1024.0),
                Some(flag("-hop", 512.0)),
                cx.world.rate(),
            )),
            notes,
            outputs: outputs.unwrap_or(Box::new([Output::Pitch, Output::Loudness])),
            peak_count: flag("-npeak", 20.0).into(),
            max_hz: flag("-maxfreq", 1e6).into(),
            tracks: Cell::new([Peak::default(); MAX_PEAKS]),
        }
    }

    fn count(&self) -> usize {
        self.outputs.len()
    }

    fn set_points(&self, cx: &mut MessageContext, points: f32) {
        resize(cx, &self.analysis, points);
    }

    fn set_hop(&self, cx: &mut MessageContext, samples: f32) {
        self.analysis.edit(cx).hop = (samples as usize).max(32);
    }

    fn tune(&self, cx: &mut MessageContext, message: Message) {
        let (mut notes, value) =
            (self.notes.get(), message.as_list().1.first().and_then(|it| it.float()));
        let setting = match cx.text(message.selector()).as_str() {
            "vibrato" => &mut notes.vibrato,
            "stabletime" => &mut notes.stable_ms,
            "minpower" => &mut notes.min_decibels,
            "growth" => &mut notes.growth,
            _ => return,
        };
        *setting = value.unwrap_or(0.0);
        self.notes.set(notes);
    }

    fn analyse_array(
        &self,
        cx: &mut MessageContext,
        array: Symbol,
        points: f32,
        onset: f32,
        rate: f32,
    ) {
        let Some((_, table)) = Table::find(cx, array) else { return };
        if self.analysis.read(cx).points() as f32 != points {
            self.set_points(cx, points);
        }
        let mut analysis = self.analysis.edit(cx);
        let samples = table.samples.read_range(cx, onset as usize, analysis.points());
        let Some(part) =
            samples.get(onset as usize..).and_then(|rest| rest.get(..analysis.points()))
        else {
            return cx.error("the window runs past the end of the array");
        };
        analysis.rate = rate.max(1.0);
        analysis.push(part);
        drop((analysis, samples));
        self.analyse(cx);
    }

    fn analyse(&self, cx: &mut MessageContext) {
        let count = (self.peak_count.get() as usize).min(MAX_PEAKS);
        let mut analysis = self.analysis.edit(cx);
        if !cx.spend(analysis.points()) {
            return;
        }
        let estimate = estimate_pitch(&mut analysis, &self.notes);
        if self.outputs.iter().any(|output| matches!(output, Output::Peaks | Output::Tracks)) {
            analysis.find_peaks(count, self.max_hz.get());
        }
        let (clarity, evenness) = (analysis.clarity, analysis.evenness);
        drop(analysis);
        for (outlet, output) in self.outputs.iter().enumerate().rev() {
            match output {
                Output::Pitch => cx.send_float(outlet, estimate.pitch.unwrap_or(NO_PITCH)),
                Output::Quality => cx.send_float(outlet, clarity),
                Output::Evenness => cx.send_float(outlet, evenness),
                Output::Loudness => cx.send_float(outlet, estimate.loudness),
                Output::Notes => {
                    estimate.note.into_iter().for_each(|note| cx.send_float(outlet, note))
                }
                Output::Peaks => send_peaks(cx, &self.analysis, outlet, (0, 5)),
                Output::Tracks => self.send_tracks(cx, outlet, count),
            }
        }
    }

    /// Stronger peaks choose their tracks first, and those that find none take free ones.
    fn send_tracks(&self, cx: &mut MessageContext, outlet: usize, count: usize) {
        let (old, mut new, mut flags) =
            (self.tracks.get(), [Peak::default(); MAX_PEAKS], [-1.0; MAX_PEAKS]);
        let mut unmatched = arrayvec::ArrayVec::<Peak, MAX_PEAKS>::new();
        for peak in &self.analysis.read(cx).peaks {
            let distance = |track: &usize| (old[*track].hz - peak.hz).abs();
            let near = (0..count)
                .filter(|track| flags[*track] < 0.0 && distance(track) < MAX_TRACK_STEP * peak.hz);
            match near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                Some(track) => (new[track], flags[track]) = (*peak, 0.0),
                None => unmatched.push(*peak),
            }
        }
        for ((track, flag), peak) in
            new.iter_mut().zip(&mut flags).filter(|(_, flag)| **flag < 0.0).zip(unmatched)
        {
            (*track, *flag) = (peak, 1.0);
        }
        self.tracks.set(new);
        for (index, (track, flag)) in new.iter().zip(flags).take(count).enumerate() {
            cx.send_list(outlet, &[index as f32, track.hz, track.amplitude, flag].map(Atom::from));
        }
    }
}

analysis_kernel!(Sigmund);
