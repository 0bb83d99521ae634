//! What an SFZ region does to a voice: envelopes, LFOs, filters, level and place.
//!
//! The voice plays into a mixer of its own, a block or less at a time. Between those steps the pitch
//! and the filters move, and within them the gains follow straight lines.

use super::controls::Control;
use super::envelope::Envelope;
use super::filter::Filter;
use super::lfo::Lfo;
use super::voice::Voice;
use crate::arguments::MIN_FADE_MS;
use crate::pick::{mix, unit};
use santoor_dsp::BLOCK;
use santoor_dsp::sinc::Mixer;
use santoor_files::bank::parameters::{self, EXPONENTIAL, FILTERS, LFOS, Parameters};
use santoor_files::bank::region::{Exclusion, FAST_OFF_SECONDS, OffMode};
use santoor_files::bank::{Instrument, Stroke};

/// The time constant with which the gains follow a controller.
const SMOOTHING_SECONDS: f32 = 0.005;
const MAX_LFO_DB: f32 = 48.0;

/// What the left and the right of a recording give to the left, and then to the right.
type Gains = [f32; 4];

#[derive(Clone, Copy)]
pub struct Articulation {
    pub region: usize,
    /// That of the folder which the region is in.
    pub folder_version: u64,
    pub stroke: Stroke,
    pub exclusion: Exclusion,
    pub is_choked: bool,
    pub parameters: Parameters,
    seed: u64,
    /// Attack, decay, sustain level and release, to which modulations add.
    base_envelope: [f32; 4],
    gain: f32,
    gains: Gains,
    target_gains: Gains,
    envelopes: [Envelope; 3],
    filters: [Filter; FILTERS],
    lfos: [Lfo; LFOS],
    lfo_gain: f32,
    frames_to_wait: usize,
    age_seconds: f64,
}

fn gains(parameters: &Parameters, gain: f32, pan: f32) -> Gains {
    let [left, right] = parameters.pan_law.gains(parameters.pan / 100.0).map(|side| side * gain);
    let [to_left, to_right] = parameters.pan_law.gains(parameters.position / 100.0 + pan);
    let width = (parameters.width / 100.0).clamp(-4.0, 4.0);
    let (own, other) = ((1.0 + width) / 2.0, (1.0 - width) / 2.0);
    [left * own * to_left, right * other * to_left, left * other * to_right, right * own * to_right]
}

impl Articulation {
    pub fn new(
        instrument: &Instrument,
        (folder_version, region): (u64, usize),
        stroke: Stroke,
        base_envelope: [f32; 4],
        serial: u64,
        rate: f32,
    ) -> Self {
        let parameters = Parameters::default();
        let mut new = Self {
            region,
            folder_version,
            stroke,
            exclusion: instrument.regions[region].exclusion,
            is_choked: false,
            parameters,
            seed: mix(serial, region as u64),
            base_envelope,
            gain: 0.0,
            gains: Gains::default(),
            target_gains: Gains::default(),
            envelopes: [Envelope::new(&parameters.envelopes[0], rate); 3],
            filters: Default::default(),
            lfos: Default::default(),
            lfo_gain: 1.0,
            frames_to_wait: 0,
            age_seconds: 0.0,
        };
        new.update(instrument, rate);
        new.gains = new.target_gains;
        new.envelopes = new.parameters.envelopes.each_ref().map(|it| Envelope::new(it, rate));
        new.frames_to_wait = (new.parameters.delay * rate).round() as usize;
        new
    }

    /// Follows the controllers.
    pub fn update(&mut self, instrument: &Instrument, rate: f32) {
        let (seed, mut draws) = (self.seed, 0);
        let random = || {
            draws += 1;
            unit(mix(seed, draws)) as f32
        };
        let (mut parameters, gain) = instrument.evaluate(self.region, &self.stroke, random);
        let ([attack_ms, decay_ms, sustain, release_ms], amplifier) =
            (self.base_envelope, &mut parameters.envelopes[0]);
        amplifier.attack += attack_ms / 1000.0;
        amplifier.decay += decay_ms / 1000.0;
        amplifier.sustain += sustain * 100.0;
        amplifier.release = (amplifier.release + release_ms / 1000.0).max(MIN_FADE_MS / 1000.0);
        for (envelope, settings) in self.envelopes.iter_mut().zip(&parameters.envelopes) {
            if settings.dynamic != 0.0 {
                envelope.fit(settings, rate);
            }
        }
        (self.parameters, self.gain, self.target_gains) =
            (parameters, gain, gains(&parameters, gain, self.stroke.pan));
    }

    pub fn release(&mut self, rate: f32) {
        for (envelope, settings) in self.envelopes.iter_mut().zip(&self.parameters.envelopes) {
            envelope.release(settings, rate);
        }
    }

    /// Ends it as its `off_mode` says.
    pub fn choke(&mut self, rate: f32) {
        let amplifier = self.parameters.envelopes[0];
        let (seconds, release_shape) = match self.exclusion.off_mode {
            OffMode::Fast => (FAST_OFF_SECONDS, EXPONENTIAL),
            OffMode::Normal => (amplifier.release, amplifier.release_shape),
            OffMode::Time => (self.exclusion.off_seconds, self.exclusion.off_shape),
        };
        let release = seconds.max(MIN_FADE_MS / 1000.0);
        self.envelopes[0]
            .choke(&parameters::Envelope { release, release_shape, ..amplifier }, rate);
        self.release(rate);
        self.is_choked = true;
    }

    /// The factor by which it is about to change the level of its voice.
    pub fn loudness(&self) -> f32 {
        self.envelopes[0].peak() * self.gains.iter().fold(0.0, |most, gain| gain.abs().max(most))
    }

    /// Tunes the filters for the next frames. Returns their factor on the speed, and the gain of the LFOs.
    fn modulate(&mut self, frames: usize, rate: f32) -> (f64, f32) {
        let (all, seconds) = (&self.parameters, frames as f32 / rate);
        let [mut cutoff_cents, mut cents] = [1, 2].map(|index| {
            let (envelope, settings) = (&mut self.envelopes[index], &all.envelopes[index]);
            let before = envelope.level;
            settings.depth * (before + envelope.advance(frames, settings, rate)) / 2.0
        });
        let mut decibels = 0.0;
        for (lfo, settings) in self.lfos.iter_mut().zip(&all.lfos) {
            if [settings.pitch_cents, settings.volume_db, settings.cutoff_cents] != [0.0; 3] {
                let value = lfo.advance(settings, self.age_seconds as f32, seconds, self.seed);
                cents += value * settings.pitch_cents;
                decibels += value * settings.volume_db;
                cutoff_cents += value * settings.cutoff_cents;
            }
        }
        let mut filters = all.filters;
        filters[0].cents += cutoff_cents;
        self.filters.iter_mut().zip(filters).for_each(|(filter, to)| filter.tune(to, rate));
        self.age_seconds += f64::from(seconds);
        let octaves = (cents + all.tune_cents.iter().sum::<f32>()) / 1200.0;
        let gain = if decibels == 0.0 { 1.0 } else { 10_f32.powf(decibels.min(MAX_LFO_DB) / 20.0) };
        (if octaves == 0.0 { 1.0 } else { f64::from(octaves.clamp(-64.0, 64.0)).exp2() }, gain)
    }

    fn follow_pan(&mut self, voice: &Voice) {
        let pan = voice.controls.ramp(Control::Pan).value();
        if std::mem::replace(&mut self.stroke.pan, pan) != pan {
            self.target_gains = gains(&self.parameters, self.gain, pan);
            if !voice.has_sounded {
                self.gains = self.target_gains;
            }
        }
    }

    /// Adds its voice to the mix, up to a frame. `own` is a mixer of one block.
    #[inline(never)]
    pub fn add(
        &mut self,
        voice: &mut Voice,
        (rate, bend): (f32, f64),
        until: usize,
        own: &mut Mixer,
        mixer: &mut Mixer,
    ) {
        let waited = self.frames_to_wait.min(until - voice.mixed);
        let mut start = voice.mixed + waited;
        self.frames_to_wait -= waited;
        if waited > 0 {
            voice.controls.advance(waited);
        }
        while start < until && !voice.is_over() && !self.envelopes[0].is_over() {
            let frames =
                (until - start).min(BLOCK - start % BLOCK).min(self.envelopes[0].straight_frames());
            let (speed, lfo_gain) = self.modulate(frames, rate);
            self.follow_pan(voice);
            own.clear();
            (voice.mixed, voice.is_watched) = (0, true);
            santoor_dsp::dispatch!(own.level(), simd => {
                santoor_dsp::vector::align_stack();
                voice.add(simd, rate, bend * speed, frames, own);
            });
            let [left, right] = own.sides().map(|side| &mut side[..frames]);
            self.filters.iter_mut().for_each(|filter| filter.process([left, right]));
            let output = mixer.sides().map(|side| &mut side[start..][..frames]);
            self.amplify([left, right], output, lfo_gain, rate);
            start += frames;
        }
        if self.envelopes[0].is_over() || self.frames_to_wait > 0 && voice.is_released() {
            voice.end();
        }
        (voice.mixed, voice.is_watched) = (until, true);
    }

    fn amplify(
        &mut self,
        [left, right]: [&[f32]; 2],
        output: [&mut [f32]; 2],
        lfo_gain: f32,
        rate: f32,
    ) {
        let (frames, envelope) = (left.len(), &mut self.envelopes[0]);
        let first = envelope.level * std::mem::replace(&mut self.lfo_gain, lfo_gain);
        let last = envelope.advance(frames, &self.parameters.envelopes[0], rate) * lfo_gain;
        let (from, share) =
            (self.gains.map(|gain| gain * first), frames as f32 / rate / SMOOTHING_SECONDS);
        for (gain, wanted) in self.gains.iter_mut().zip(self.target_gains) {
            let gap = (*gain - wanted) * (1.0 - share).max(0.0);
            *gain = if gap.abs() < 1e-6 { wanted } else { wanted + gap };
        }
        for (side, output) in output.into_iter().enumerate() {
            let [(of_left, left_slope), (of_right, right_slope)] = [2 * side, 2 * side + 1]
                .map(|at| (from[at], (self.gains[at] * last - from[at]) / frames as f32));
            for (frame, (out, (left, right))) in
                output.iter_mut().zip(left.iter().zip(right)).enumerate()
            {
                let frame = frame as i32 as f32;
                *out += left * (of_left + left_slope * frame)
                    + right * (of_right + right_slope * frame);
            }
        }
    }
}
