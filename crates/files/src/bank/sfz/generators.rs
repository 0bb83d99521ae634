//! The waves that a region names with a star, such as `sample=*sine`.

use crate::bank::sample::{Origin, Sample};
use crate::bank::samples::Samples;
use santoor_dsp::sinc::Wave;
use std::f32::consts::{PI, TAU};
use std::io;
use std::sync::Arc;

pub const SILENCE: &str = "*silence";
pub const NOISE: &str = "*noise";
const PERIOD: usize = 512;
const CYCLES: usize = 8;
/// At this rate a cycle sounds note 60.
const TONE_RATE: u32 = 133_952;
const NOISE_RATE: u32 = 48_000;

/// The sum of the harmonics that fit well into a period.
fn tone(weight: impl Fn(usize) -> f32) -> Wave {
    let sample = |frame: usize| -> f32 {
        let angle = |harmonic| TAU * (harmonic * frame % PERIOD) as f32 / PERIOD as f32;
        (1..PERIOD / 3).map(|harmonic| weight(harmonic) * angle(harmonic).sin()).sum()
    };
    Wave::new(Vec::from_iter((0..PERIOD).map(sample)).repeat(CYCLES).into_iter())
}

fn noise() -> Wave {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(1), next).take(4 * NOISE_RATE as usize);
    Wave::new(states.map(|state| state as i32 as f32 / i32::MAX as f32))
}

/// `name` is in lower case.
pub fn get(name: &str, samples: &Samples) -> io::Result<Arc<Sample>> {
    samples.get_or_make(Origin::Generator(name.into()), 0, |origin| {
        let odd = |harmonic: usize| (harmonic % 2) as f32 / harmonic as f32;
        let sign = |turns: usize| if turns.is_multiple_of(2) { 1.0 } else { -1.0 };
        let wave = match name {
            SILENCE => Wave::new(std::iter::empty()),
            NOISE => noise(),
            "*sine" => tone(|harmonic| (harmonic == 1).into()),
            "*saw" => tone(|harmonic| 2.0 / PI * sign(harmonic + 1) / harmonic as f32),
            "*square" => tone(|harmonic| 4.0 / PI * odd(harmonic)),
            "*tri" | "*triangle" => {
                tone(|harmonic| 8.0 / (PI * PI) * sign(harmonic / 2) * odd(harmonic).powi(2))
            }
            _ => return Err(io::Error::other("santoor has no such generator")),
        };
        Ok(Sample::new(origin, if name == NOISE { NOISE_RATE } else { TONE_RATE }, wave, None))
    })
}
