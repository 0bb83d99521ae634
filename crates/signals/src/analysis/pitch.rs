//! `[sigmund~]` and `[fiddle~]`: pitch, loudness, notes and partials.

use super::flag_value;
use super::window::{Ear, Peak};
use crate::prelude::*;
use santoor_runtime::shared::table::Table;

const NO_PITCH: f32 = -1500.0;
const MAX_PEAKS: usize = 100;
/// How far a partial may move in one hop, as a share of its frequency.
const TRACK_REACH: f32 = 0.06;

/// Finds where notes begin: a pitch that has held still, and is new or struck again.
#[derive(Clone, Copy)]
struct Notes {
    vibrato: f32,
    stable_ms: f32,
    min_decibels: f32,
    growth: f32,
    candidate: f32,
    held_ms: f32,
    sounding: f32,
    loudness: f32,
}

state_fields!(Notes { vibrato, stable_ms, min_decibels, growth });

impl Notes {
    fn new(vibrato: f32, min_decibels: f32, growth: f32) -> Cell<Self> {
        let (candidate, sounding) = (NO_PITCH, NO_PITCH);
        Cell::new(Self {
            vibrato,
            stable_ms: 50.0,
            min_decibels,
            growth,
            candidate,
            held_ms: 0.0,
            sounding,
            loudness: 0.0,
        })
    }
}

struct Heard {
    pitch: Option<f32>,
    loudness: f32,
    note: Option<f32>,
}

fn listen(ear: &mut Ear, state: &Cell<Notes>) -> Heard {
    let (mut notes, loudness) = (state.get(), ear.loudness());
    let pitch = ear.pitch().filter(|_| loudness >= notes.min_decibels);
    let now = pitch.unwrap_or(NO_PITCH);
    if pitch.is_none() || loudness > notes.loudness + notes.growth {
        (notes.sounding, notes.candidate) = (NO_PITCH, NO_PITCH);
    }
    if (now - notes.candidate).abs() > notes.vibrato {
        (notes.candidate, notes.held_ms) = (now, 0.0);
    }
    notes.held_ms += ear.hop_ms();
    let note = pitch.filter(|now| {
        notes.held_ms >= notes.stable_ms && (now - notes.sounding).abs() > notes.vibrato
    });
    state.set(Notes { sounding: note.unwrap_or(notes.sounding), loudness, ..notes });
    Heard { pitch, loudness, note }
}

fn send_peaks(
    cx: &mut MessageContext,
    ear: &StateCell<Ear>,
    outlet: usize,
    (first, fields): (usize, usize),
) {
    for index in 0..MAX_PEAKS {
        let Some(peak) = ear.read(cx).peaks.get(index).copied() else { break };
        cx.send_list(outlet, &peak.atoms(first + index)[..fields]);
    }
}

fn resize(cx: &NodeContext, ear: &StateCell<Ear>, points: f32) {
    cx.note_blocking("finds memory for its analysis");
    let mut ear = ear.edit(cx);
    if cx.spend(points.min(1e5) as usize) {
        *ear = Ear::new(points, Some(ear.hop as f32), ear.rate);
    }
}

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
    ear: StateCell<Ear>,
    notes: Cell<Notes>,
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
        state { ear, notes, peak_count, max_hz }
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
        let flag = |name, usual| flag_value(arguments, name).unwrap_or(usual);
        let notes =
            Notes::new(flag("-vibrato", 1.0), flag("-minpower", 50.0), flag("-growth", 7.0));
        notes.update(|notes| Notes { stable_ms: flag("-stabletime", 50.0), ..notes });
        Self {
            ear: StateCell::new(Ear::new(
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
        resize(cx, &self.ear, points);
    }

    fn set_hop(&self, cx: &mut MessageContext, samples: f32) {
        self.ear.edit(cx).hop = (samples as usize).max(32);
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
        if self.ear.read(cx).points() as f32 != points {
            self.set_points(cx, points);
        }
        let (mut ear, samples) = (self.ear.edit(cx), table.samples.read(cx));
        let Some(part) = samples.get(onset as usize..).and_then(|rest| rest.get(..ear.points()))
        else {
            return cx.error("the window runs past the end of the array");
        };
        ear.rate = rate.max(1.0);
        ear.hear(part);
        drop((ear, samples));
        self.analyse(cx);
    }

    fn analyse(&self, cx: &mut MessageContext) {
        let count = (self.peak_count.get() as usize).min(MAX_PEAKS);
        let mut ear = self.ear.edit(cx);
        if !cx.spend(ear.points()) {
            return;
        }
        let heard = listen(&mut ear, &self.notes);
        if self.outputs.iter().any(|output| matches!(output, Output::Peaks | Output::Tracks)) {
            ear.find_peaks(count, self.max_hz.get());
        }
        let (clarity, evenness) = (ear.clarity, ear.evenness);
        drop(ear);
        for (outlet, output) in self.outputs.iter().enumerate().rev() {
            match output {
                Output::Pitch => cx.send_float(outlet, heard.pitch.unwrap_or(NO_PITCH)),
                Output::Quality => cx.send_float(outlet, clarity),
                Output::Evenness => cx.send_float(outlet, evenness),
                Output::Loudness => cx.send_float(outlet, heard.loudness),
                Output::Notes => {
                    heard.note.into_iter().for_each(|note| cx.send_float(outlet, note))
                }
                Output::Peaks => send_peaks(cx, &self.ear, outlet, (0, 5)),
                Output::Tracks => self.send_tracks(cx, outlet, count),
            }
        }
    }

    /// Stronger peaks choose their tracks first, and those that find none take free ones.
    fn send_tracks(&self, cx: &mut MessageContext, outlet: usize, count: usize) {
        let (old, mut new, mut flags) =
            (self.tracks.get(), [Peak::default(); MAX_PEAKS], [-1.0; MAX_PEAKS]);
        let mut strays = arrayvec::ArrayVec::<Peak, MAX_PEAKS>::new();
        for peak in &self.ear.read(cx).peaks {
            let distance = |track: &usize| (old[*track].hz - peak.hz).abs();
            let near = (0..count)
                .filter(|track| flags[*track] < 0.0 && distance(track) < TRACK_REACH * peak.hz);
            match near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                Some(track) => (new[track], flags[track]) = (*peak, 0.0),
                None => strays.push(*peak),
            }
        }
        for ((track, flag), peak) in
            new.iter_mut().zip(&mut flags).filter(|(_, flag)| **flag < 0.0).zip(strays)
        {
            (*track, *flag) = (peak, 1.0);
        }
        self.tracks.set(new);
        for (index, (track, flag)) in new.iter().zip(flags).take(count).enumerate() {
            cx.send_list(outlet, &[index as f32, track.hz, track.amplitude, flag].map(Atom::from));
        }
    }
}

pub struct Fiddle {
    ear: StateCell<Ear>,
    notes: Cell<Notes>,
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
        state { ear, notes, is_automatic }
        hooks { signal: PlainKernel, tick: tick }
    }
}

impl Fiddle {
    fn new(cx: &mut BuildContext, points: f32, voices: f32, _: f32, peaks: f32) -> Self {
        Self {
            ear: StateCell::new(Ear::new(
                if points < 1.0 { 1024.0 } else { points },
                None,
                cx.world.rate(),
            )),
            notes: Notes::new(0.5, 40.0, 10.0),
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
        resize(cx, &self.ear, points);
    }

    fn set_vibrato(&self, _: &mut MessageContext, stable_ms: f32, vibrato: f32) {
        self.notes.update(|notes| Notes { stable_ms, vibrato, ..notes });
    }

    fn set_growth(&self, _: &mut MessageContext, _: f32, growth: f32) {
        self.notes.update(|notes| Notes { growth, ..notes });
    }

    fn tune(&self, _: &mut MessageContext, message: Message) {
        if let Message::Other(selector, [Atom::Float(low), ..]) = message
            && selector == Symbol::of("amp-range")
        {
            self.notes.update(|notes| Notes { min_decibels: *low as f32, ..notes });
        }
    }

    fn tick(&self, cx: &mut MessageContext) {
        if self.is_automatic.get() {
            self.analyse(cx);
        }
    }

    fn analyse(&self, cx: &mut MessageContext) {
        if !cx.spend(self.ear.read(cx).points()) {
            return;
        }
        let heard = listen(&mut self.ear.edit(cx), &self.notes);
        if self.peak_count > 0 {
            self.ear.edit(cx).find_peaks(self.peak_count, f32::MAX);
            send_peaks(cx, &self.ear, 3 + self.voices, (1, 3));
        }
        cx.send_float(2 + self.voices, heard.loudness);
        cx.send_list(
            2,
            &heard.pitch.map_or([0.0; 2], |pitch| [pitch, heard.loudness]).map(Atom::from),
        );
        if let Some(note) = heard.note {
            cx.send_bang(1);
            cx.send_float(0, note);
        }
    }
}

/// The kernel of a class with an `ear`, whose clock does the analysis.
macro_rules! listener {
    ($($type:ident),+) => {$(
        impl PlainKernel for $type {
            fn prepare(&self, cx: &mut PrepareContext) {
                self.ear.edit(cx).rate = cx.format.rate;
            }

fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
                    if self.ear.edit(cx).hear(buffers.input(0)) {
                        cx.defer_tick();
                    }
}
        }
    )+};
}

listener!(Sigmund, Fiddle);
pub(super) use listener;
