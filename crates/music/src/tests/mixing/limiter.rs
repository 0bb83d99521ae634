//! `[limiter~]`, measured by an oversampling of its own and by a standard meter.

use super::bench::{Bench, noise, patch_for, scaled};
use ebur128::{EbuR128, Mode};
use santoor_testkit::measure::{RATE, assert_near, decibels, during, largest_step, peak, sine};
use std::f64::consts::PI;

const FRAMES: usize = 6400;

/// By 8 times, with 96 taps under a Blackman window.
fn oversampled_peak(sound: &[f32]) -> f64 {
    let phase_peak = |phase: u32| {
        let taps = Vec::from_iter((-47..=48).map(|tap| {
            let at = PI * (f64::from(tap) - f64::from(phase) / 8.0);
            at.sin() / at * (0.42 + 0.5 * (at / 48.0).cos() + 0.08 * (at / 24.0).cos())
        }));
        let point = |near: &[f32]| near.iter().zip(&taps).map(|(a, b)| f64::from(*a) * b).sum();
        sound.windows(taps.len()).map(point).map(f64::abs).fold(0.0, f64::max)
    };
    (1..8).map(phase_peak).fold(peak(sound).into(), f64::max)
}

fn metered_peak(sound: &[f32]) -> f64 {
    let mut meter = EbuR128::new(1, 48_000, Mode::TRUE_PEAK).unwrap();
    meter.add_frames_f32(sound).unwrap();
    meter.true_peak(0).unwrap()
}

fn nasty_signals() -> [(&'static str, Vec<f32>); 8] {
    let made = |of: fn(f64) -> f64| (0..FRAMES).map(|at| of(at as f64) as f32).collect();
    let hiss = noise(1, FRAMES);
    let bursts = (0..).zip(&hiss).map(|(at, it)| it * if at % 2000 < 30 { 50.0 } else { 0.1 });
    [
        ("samples that miss each peak", made(|at| 0.7 * (PI * (at / 2.0 + 0.25)).sin())),
        ("a square", made(|at| 3.0 * (0.41 * at).sin().signum())),
        ("a sweep", made(|at| 4.0 * (0.45 * PI * at * at / FRAMES as f64).sin())),
        ("gated 20 kHz", made(|at| 2.0 * (at * PI / 1.2).sin() * f64::from(at % 2000.0 < 300.0))),
        ("a doublet", made(|at| 90.0 * (f64::from(at == 99.0) - f64::from(at == 100.0)))),
        ("bursts", bursts.collect()),
        ("random signs", hiss.iter().map(|it| 0.49 * it.signum()).collect()),
        ("noise", scaled(&hiss, 8.0)),
    ]
}

#[test]
fn the_ceiling_holds_between_the_samples() {
    for rate in [44_100, 48_000, 96_000] {
        for (name, input) in nasty_signals() {
            let mut bench = Bench::with("[adc~] => [limiter~ 0.5] => [dac~]", &[], rate);
            let [_, sound] = bench.stereo([&[0.0; FRAMES], &input]);
            let [fine, metered] =
                [oversampled_peak, metered_peak].map(|it| decibels(it(&sound) / 0.5));
            assert!(peak(&sound) <= 0.5, "{name}");
            assert!((-1.0..0.1).contains(&fine) && metered < 0.03, "{name}: {fine}, {metered}");
        }
    }
}

#[test]
fn quieter_sound_is_only_delayed_by_3_ms() {
    for (rate, delay) in [(8000, 24), (44_100, 132), (48_000, 144), (192_000, 576)] {
        let input = [sine(997.0, RATE, 0.1), scaled(&noise(1, 1600), 0.3), vec![0.0; 640]].concat();
        let sound = Bench::with(&patch_for("[limiter~]"), &[], rate).mono(&input);
        assert_eq!(sound[delay..], input[..input.len() - delay]);
    }
}

#[test]
fn a_new_ceiling_comes_without_a_click_and_the_gain_returns() {
    let patch = patch_for("[limiter~ 0.9]") + "[r /ceiling] -> it.ceiling";
    let mut bench = Bench::with(&patch, &[], 48_000);
    let sound = bench.score("102 /ceiling 0.25; 100 /ceiling 1;").mono(&sine(100.0, RATE, 0.6));
    assert_near(peak(during(&sound, 0.106, 0.2)).into(), 0.249, 0.001);
    assert_eq!(peak(during(&sound, 0.5, 0.6)), 0.5);
    assert!(largest_step(&sound) < 0.02, "{}", largest_step(&sound));
}
