//! Plays given samples through an effect.

use crate::tests::wav;
use santoor_engine::Settings;
use santoor_testkit::{Player, offline};

/// The effect is named `it`, gets `[adc~]` and `/do`, and feeds `[dac~]`.
pub fn patch_for(effect: &str) -> String {
    format!("[adc~] => it = {effect} => [dac~]\n[r /do] -> it\n")
}

pub struct Bench(pub Player);

impl Bench {
    pub fn new(effect: &str) -> Self {
        Self::with(&patch_for(effect), &[], 48_000)
    }

    pub fn with(patch: &str, files: &[(&str, Vec<u8>)], rate: u32) -> Self {
        let settings: Settings = offline().with(|it| {
            it.input_channels = 2;
            it.sample_rate = rate;
        });
        let files = files.iter().map(|(name, bytes)| (*name, &bytes[..]));
        let files = Vec::from_iter(files.chain([("main.wire", patch.as_bytes())]));
        Self(Player::with_files(&files, &settings))
    }

    /// Starts a score, without playing any of it.
    pub fn score(&mut self, score: &str) -> &mut Self {
        self.0.perform(score, 0.0);
        self
    }

    /// Whole blocks come out, and the input is filled up with silence.
    pub fn stereo(&mut self, input: [&[f32]; 2]) -> [Vec<f32>; 2] {
        let mut input = interleaved(&input);
        input.resize(input.len().next_multiple_of(128), 0.0);
        let mut output = vec![0.0; input.len()];
        self.0.engine.process(&input, &mut output);
        [0, 1].map(|side| output.iter().skip(side).step_by(2).copied().collect())
    }

    /// Feeds both sides alike, and gives the left. There must be no diagnostic.
    #[track_caller]
    pub fn mono(&mut self, input: &[f32]) -> Vec<f32> {
        let [left, _] = self.stereo([input, input]);
        assert_eq!(self.0.diagnostics(), [""; 0]);
        left
    }

    /// The numbers of each message that has left by this address.
    pub fn readings(&mut self, address: &str) -> Vec<Vec<f64>> {
        let events = self.0.events().into_iter().filter(|event| &*event.receiver == address);
        events.map(|event| event.message.iter().filter_map(|it| it.as_number()).collect()).collect()
    }
}

fn interleaved(channels: &[&[f32]]) -> Vec<f32> {
    (0..channels[0].len()).flat_map(|at| channels.iter().map(move |it| it[at])).collect()
}

pub fn sound_file(channels: &[&[f32]], rate: u32) -> Vec<u8> {
    wav(&interleaved(channels), rate, channels.len() as u16)
}

/// Uniform from -1 to 1.
pub fn noise(seed: u64, frames: usize) -> Vec<f32> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), next).skip(2).take(frames);
    states.map(|state| (state >> 32) as i32 as f32 / i32::MAX as f32).collect()
}

pub fn scaled(sound: &[f32], gain: f32) -> Vec<f32> {
    sound.iter().map(|sample| sample * gain).collect()
}

pub fn steady(level: f32, ms: usize) -> Vec<f32> {
    vec![level; 48 * ms]
}

pub fn impulse(frames: usize) -> Vec<f32> {
    (0..frames).map(|at| f32::from(at == 0)).collect()
}

/// The greatest second difference, which a corner shows in as well as a jump.
pub fn sharpest_bend(sound: &[f32]) -> f32 {
    sound.windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).abs()).fold(0.0, f32::max)
}
