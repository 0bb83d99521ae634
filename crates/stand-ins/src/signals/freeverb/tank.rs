//! Jezar's Freeverb: for each side, eight damped combs in parallel and then four all-pass filters in series.

use santoor_dsp::declick::{Declicker, FadeSpec, MAX_FRAMES};
use santoor_dsp::{BLOCK, flush};
use santoor_runtime::macro_support::FxHasher;
use santoor_runtime::prelude::State;

/// The lengths below are in frames at this rate.
const TUNING_RATE: f64 = 44_100.0;
const COMB_FRAMES: [usize; 8] = [1116, 1188, 1277, 1356, 1422, 1491, 1557, 1617];
const ALLPASS_FRAMES: [usize; 4] = [556, 441, 341, 225];
/// How much longer the combs on the right are. Unlike Jezar's, Pd's version has the same all-pass filters on both sides.
const STEREO_SPREAD: usize = 23;
const ALLPASS_FEEDBACK: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Decay {
    pub feedback: f32,
    /// The pole of the low-pass filter in each comb.
    pub damping: f32,
}

/// Its next frame is read and then written over.
struct Ring {
    samples: Vec<f32>,
    head: usize,
}

impl Ring {
    fn new(frames: usize) -> Self {
        Self { samples: vec![0.0; frames.max(1)], head: 0 }
    }

    fn frames_to_end(&self) -> usize {
        self.samples.len() - self.head
    }

    /// The next frames, which must not go past the end.
    #[inline(always)]
    fn take(&mut self, frames: usize) -> &mut [f32] {
        let start = self.head;
        self.head = if frames == self.frames_to_end() { 0 } else { start + frames };
        &mut self.samples[start..start + frames]
    }

    /// Visits the next frames in as many runs as it takes, each beside its part of `signal`.
    #[inline(always)]
    fn pass(&mut self, mut signal: &mut [f32], visit: impl Fn(&mut f32, &mut f32)) {
        while !signal.is_empty() {
            let (part, rest) = signal.split_at_mut(signal.len().min(self.frames_to_end()));
            self.take(part.len()).iter_mut().zip(part).for_each(|(kept, new)| visit(kept, new));
            signal = rest;
        }
    }
}

struct Side {
    combs: [Ring; 8],
    damped: [f32; 8],
    allpasses: [Ring; 4],
}

impl Side {
    fn new(rate: f32, spread: usize) -> Self {
        let ring =
            |frames: usize| Ring::new((frames as f64 * f64::from(rate) / TUNING_RATE) as usize);
        let combs = COMB_FRAMES.map(|frames| ring(frames + spread));
        Self { combs, damped: [0.0; 8], allpasses: ALLPASS_FRAMES.map(ring) }
    }

    fn rings(&mut self) -> impl Iterator<Item = &mut Ring> {
        self.combs.iter_mut().chain(&mut self.allpasses)
    }

    fn process(&mut self, Decay { feedback, damping }: Decay, input: &[f32], out: &mut [f32]) {
        let (mut damped, mut done) = (self.damped, 0);
        while done < input.len() {
            let frames =
                self.combs.iter().map(Ring::frames_to_end).fold(input.len() - done, Ord::min);
            let (input, out) = (&input[done..][..frames], &mut out[done..][..frames]);
            let mut runs = self.combs.each_mut().map(|comb| comb.take(frames));
            // All but the recursion of the filters is done on whole runs, which become vectors.
            out.fill(0.0);
            for run in &mut runs {
                for (out, sample) in out.iter_mut().zip(&mut **run) {
                    *out += *sample;
                    *sample *= 1.0 - damping;
                }
            }
            let mut cut = runs.each_mut().map(|run| &mut run[..frames]);
            for frame in 0..frames {
                for (run, damped) in cut.iter_mut().zip(&mut damped) {
                    *damped = run[frame] + *damped * damping;
                    run[frame] = *damped;
                }
            }
            for run in runs {
                for (sample, input) in run.iter_mut().zip(input) {
                    *sample = flush(input + *sample * feedback);
                }
            }
            done += frames;
        }
        self.damped = damped.map(flush);
        for allpass in &mut self.allpasses {
            allpass.pass(out, |kept, sample| {
                (*kept, *sample) = (flush(*sample + *kept * ALLPASS_FEEDBACK), *kept - *sample);
            });
        }
    }
}

pub struct Tank {
    sides: [Side; 2],
    /// The past of the input, from which a jump in it is hidden after a reload.
    past: Ring,
    declicker: Declicker,
    /// For how much longer it has to be silent before it is known to be empty.
    frames_to_rest: usize,
}

impl Tank {
    /// About how many samples it holds.
    pub fn size(rate: f32) -> usize {
        let frames: usize = COMB_FRAMES.iter().chain(&ALLPASS_FRAMES).sum();
        (2.0 * frames as f64 * f64::from(rate) / TUNING_RATE) as usize + 2 * MAX_FRAMES
    }

    pub fn new(rate: f32) -> Self {
        let sides = [0, STEREO_SPREAD].map(|spread| Side::new(rate, spread));
        let (past, declicker) = (Ring::new(MAX_FRAMES), Declicker::default());
        Self { sides, past, declicker, frames_to_rest: 0 }
    }

    pub fn is_at_rest(&self) -> bool {
        self.frames_to_rest == 0 && !self.declicker.is_fading()
    }

    /// As in the original, each comb's filter keeps its one sample.
    pub fn clear(&mut self) {
        if self.frames_to_rest > 0 {
            let rings = self.sides.iter_mut().flat_map(Side::rings).chain([&mut self.past]);
            rings.for_each(|ring| ring.samples.fill(0.0));
        }
    }

    /// Takes up to a block, and gives the reverberation of each side.
    pub fn process(&mut self, decay: Decay, input: &mut [f32]) -> [[f32; BLOCK]; 2] {
        self.declicker.apply(input);
        self.past.pass(input, |kept, sample| *kept = *sample);
        let mut wet = [[0.0; BLOCK]; 2];
        for (side, wet) in self.sides.iter_mut().zip(&mut wet) {
            side.process(decay, input, &mut wet[..input.len()]);
        }
        let is_silent = input.iter().chain(wet.as_flattened()).all(|sample| *sample == 0.0);
        self.frames_to_rest = match is_silent {
            true => self.frames_to_rest.saturating_sub(input.len()),
            false => 2 * self.sides[1].combs[7].samples.len().max(MAX_FRAMES),
        };
        wet
    }
}

impl State for Tank {
    fn digest(&self, hasher: &mut FxHasher) {
        self.sides[0].combs[0].samples.len().digest(hasher);
    }

    fn copy_from(&mut self, other: &Self) {
        for (side, other) in self.sides.iter_mut().zip(&other.sides) {
            side.damped = other.damped;
            for (ring, other) in side.rings().zip(other.combs.iter().chain(&other.allpasses)) {
                if ring.samples.len() == other.samples.len() {
                    ring.samples.copy_from_slice(&other.samples);
                    ring.head = other.head;
                }
            }
        }
        self.frames_to_rest = other.frames_to_rest;
    }

    fn silence(&mut self) {
        self.clear();
        self.sides.iter_mut().for_each(|side| side.damped = [0.0; 8]);
        self.frames_to_rest = 0;
    }

    fn keeps_sound(&self) -> bool {
        true
    }

    fn begin_declick(&mut self, fade: FadeSpec) {
        self.declicker.begin(&self.past.samples, self.past.head, fade);
    }
}
