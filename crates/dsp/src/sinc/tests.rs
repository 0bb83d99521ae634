//! Tones through both stages, against the same tones computed directly.

use super::*;
use crate::dispatch;
use fearless_simd::Level;
use std::f64::consts::TAU;

/// The gain of a tone, and the level of all else that comes out, in decibels.
fn play(level: Level, frequency: f64, speed: f64) -> (f64, f64) {
    const FRAMES: usize = 1000;
    let tone = |frame: f64| (TAU * frequency * frame).sin();
    let wave = Wave::new((0..10_000).map(|frame| tone(frame.into()) as f32));
    let (position, step) = (5000 * ONE + ONE / 7, (speed * ONE as f64) as i64);
    let run = Run { frames: FRAMES, position, step, level: 1.0, slope: 0.0 };
    let mut mixer = Mixer::new(level);
    mixer.resize(FRAMES + 1);
    dispatch!(level, simd => mixer.add(simd, &wave, &run, 0, [1.0, 0.0]));
    let out = mixer.side(0);
    assert_eq!(out[FRAMES], 0.0);
    let pairs = (0..FRAMES).map(|frame| {
        (f64::from(out[frame]), tone((position + step * frame as i64) as f64 / ONE as f64))
    });
    let power: f64 = pairs.clone().map(|(_, wanted)| wanted * wanted).sum();
    let gain = pairs.clone().map(|(got, wanted)| got * wanted).sum::<f64>() / power;
    let rest: f64 = pairs.map(|(got, wanted)| (got - gain * wanted).powi(2)).sum();
    (20.0 * gain.abs().log10(), 10.0 * (rest / power).log10())
}

#[test]
fn a_tone_keeps_its_level_and_phase_and_gains_nothing_at_any_speed() {
    for level in [Level::new(), Level::baseline()] {
        for speed in [0.013, 0.47, 0.93, -0.94, 1.0, 1.12, -1.3, 1.36, -1.69, 1.71, 2.5, -3.3_f64] {
            for share in [0.01, 0.11, 0.2, 0.26] {
                let (gain, rest) = play(level, share / speed.abs().max(1.0), speed);
                assert!(gain.abs() < 0.5 && rest < -62.0, "{share} at {speed}: {gain}, {rest}");
            }
        }
    }
}

#[test]
fn a_run_may_start_and_end_anywhere_at_any_speed() {
    let (mut random, mut mixer) = (fastrand::Rng::with_seed(1), Mixer::new(Level::new()));
    for _ in 0..2000 {
        let wave = Wave::new((0..random.usize(..40)).map(|_| 0.5));
        let step = random.i64(-9 * ONE..9 * ONE) << random.u32(..3) >> random.u32(..4);
        let (frames, position) = (random.usize(..200), random.i64(-600 * ONE..600 * ONE));
        let run = Run { frames, position, step, level: 1.0, slope: 0.0 };
        mixer.resize(220);
        let start = random.usize(..=220 - frames);
        dispatch!(mixer.level(), simd => mixer.add(simd, &wave, &run, start, [1.0; 2]));
        assert!(mixer.side(1).iter().all(|sample| sample.abs() < 0.7), "{position} by {step}");
    }
}

#[test]
fn what_would_fold_back_is_gone() {
    for speed in [1.2, 1.35, 1.5, 1.69, 2.0, 2.6, 3.3] {
        for share in [0.59, 0.65, 0.8].into_iter().filter(|share| share / speed < 0.5) {
            let (gain, rest) = play(Level::new(), share / speed, speed);
            assert!(gain.max(rest) < -60.0, "{share} at {speed}: {gain}, {rest}");
        }
    }
}
