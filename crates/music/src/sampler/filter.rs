//! SFZ's filters and equaliser bands, as state-variable filters, which may be moved while they sound.

use santoor_files::bank::parameters::{self, Response};
use std::f32::consts::{LN_2, PI};

const MAX_SECTIONS: usize = 3;
const MIN_CUTOFF_HZ: f32 = 1.0;
/// As a share of the rate.
const MAX_CUTOFF: f32 = 0.49;
const MAX_DECIBELS: f32 = 40.0;

#[derive(Clone, Copy, Default)]
pub struct Filter {
    /// What the coefficients are for.
    settings: parameters::Filter,
    /// Alike sections of two poles, in series. With none it passes everything.
    sections: usize,
    feedback: [f32; 3],
    /// Of the input, the band pass and the low pass.
    mix: [f32; 3],
    /// The two integrators of each section, for the left and the right.
    memory: [[[f32; 2]; 2]; MAX_SECTIONS],
}

impl Filter {
    pub fn tune(&mut self, settings: parameters::Filter, rate: f32) {
        if std::mem::replace(&mut self.settings, settings) == settings {
            return;
        }
        let parameters::Filter { response, poles, cutoff_hz, cents, gain_db, octaves, .. } =
            settings;
        let has_gain =
            matches!(response, Response::Peak | Response::LowShelf | Response::HighShelf);
        if cutoff_hz <= 0.0 || has_gain && gain_db == 0.0 {
            (self.sections, self.memory) = Default::default();
            return;
        }
        let hz = (cutoff_hz * (cents / 1200.0).exp2()).max(MIN_CUTOFF_HZ);
        let angle = PI * (hz / rate).min(MAX_CUTOFF);
        let damping = if poles == 1 {
            // Two equal real poles, of which the mix cancels one.
            2.0
        } else if octaves == 0.0 {
            10_f32.powf(-settings.resonance_db.clamp(-MAX_DECIBELS, MAX_DECIBELS) / 20.0)
        } else {
            let warp = 2.0 * angle / (2.0 * angle).sin();
            2.0 * (LN_2 / 2.0 * (octaves.max(0.001) * warp).min(12.0)).sinh()
        };
        let root_gain = 10_f32.powf(gain_db.clamp(-96.0, MAX_DECIBELS) / 40.0);
        let (gain, mut g, mut k) = (root_gain * root_gain, angle.tan(), damping);
        self.mix = match (response, poles) {
            (Response::LowPass, 1) => [0.0, 1.0, 1.0],
            (Response::HighPass, 1) => [1.0, -1.0, -1.0],
            (Response::BandPass, 1) => [0.0, 1.0, 0.0],
            (Response::AllPass, _) => [-1.0, 2.0, 2.0],
            (Response::LowPass, _) => [0.0, 0.0, 1.0],
            (Response::HighPass, _) => [1.0, -k, -1.0],
            (Response::BandPass, _) => [0.0, k, 0.0],
            (Response::Notch, _) => [1.0, -k, 0.0],
            (Response::Peak, _) => {
                k /= root_gain;
                [1.0, k * (gain - 1.0), 0.0]
            }
            (Response::LowShelf, _) => {
                g /= root_gain.sqrt();
                [1.0, k * (root_gain - 1.0), gain - 1.0]
            }
            (Response::HighShelf, _) => {
                g *= root_gain.sqrt();
                [gain, k * (1.0 - root_gain) * root_gain, 1.0 - gain]
            }
        };
        let first = 1.0 / (1.0 + g * (g + k));
        self.feedback = [first, g * first, g * g * first];
        self.sections = usize::from(poles).div_ceil(2).min(MAX_SECTIONS);
    }

    pub fn process(&mut self, [left, right]: [&mut [f32]; 2]) {
        let ([a1, a2, a3], [dry, band, low]) = (self.feedback, self.mix);
        for kept in &mut self.memory[..self.sections] {
            let mut memory = *kept;
            for (left, right) in left.iter_mut().zip(&mut *right) {
                for (sample, [first, second]) in [left, right].into_iter().zip(&mut memory) {
                    let difference = *sample - *second;
                    let band_pass = a1 * *first + a2 * difference;
                    let low_pass = *second + a2 * *first + a3 * difference;
                    (*first, *second) = (2.0 * band_pass - *first, 2.0 * low_pass - *second);
                    *sample = dry * *sample + band * band_pass + low * low_pass;
                }
            }
            let flush = |it: f32| if (1e-15..1e15).contains(&it.abs()) { it } else { 0.0 };
            *kept = memory.map(|side| side.map(flush));
        }
    }
}
