//! SFZ's low-frequency oscillators.

use crate::pick::{mix, unit};
use santoor_files::bank::parameters;
use std::f32::consts::TAU;

#[derive(Clone, Copy, Default)]
pub struct Lfo {
    cycles: f64,
}

impl Lfo {
    /// Its value from -1 to 1, in a voice that has sounded for `age` seconds and goes on for `seconds`.
    pub fn advance(
        &mut self,
        settings: &parameters::Lfo,
        age: f32,
        seconds: f32,
        seed: u64,
    ) -> f32 {
        let awake = age - settings.delay;
        if awake < 0.0 {
            return 0.0;
        }
        let cycles = self.cycles + f64::from(settings.phase);
        self.cycles += f64::from(settings.hz * seconds);
        let phase = (cycles - cycles.floor()) as f32;
        let pulse = |width: f32| if phase < width { 1.0 } else { -1.0 };
        let value = match settings.wave as i32 {
            0 => 1.0 - (4.0 * (phase + 0.25).fract() - 2.0).abs(),
            1 => (TAU * phase).sin(),
            2 => pulse(0.75),
            3 => pulse(0.5),
            4 => pulse(0.25),
            5 => pulse(0.125),
            6 => 2.0 * phase - 1.0,
            7 => 1.0 - 2.0 * phase,
            // A new random value twice in each cycle.
            _ => 2.0 * unit(mix(seed, (2.0 * cycles) as u64)) as f32 - 1.0,
        };
        if awake < settings.fade { value * awake / settings.fade } else { value }
    }
}
