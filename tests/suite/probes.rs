//! Replays every probe and benchmark patch against a recording of Pd's answer.

use santoor::{Report, Settings};
use santoor_testkit::answer::{self, Answer, CHANNELS, RATE, SUITES, replay_suite};
use std::path::Path;

#[test]
fn probes_agree_with_pd() {
    replay_suite(SUITES[0], false);
}

#[test]
fn benchmark_patches_agree_with_pd() {
    replay_suite(SUITES[1], false);
}

#[test]
fn in_exact_mode_the_last_bits_agree_too() {
    SUITES.into_iter().for_each(|suite| replay_suite(suite, true));
}

#[test]
fn a_reload_at_any_moment_changes_no_line_and_no_sample_of_any_probe() {
    let play = |case: &Path, reloads: bool| {
        let (scratch, mut settings) = (answer::scratch_copy(case), Settings::default());
        settings.real_time = false;
        settings.exact = case.parent().is_some_and(|suite| suite.ends_with("exact"));
        let (mut engine, mut controller) =
            santoor::open(scratch.path().join("main.pd"), &settings).unwrap();
        let (mut printed, mut sound) = (Vec::new(), vec![0.0; 600 * 64 * CHANNELS]);
        for (index, block) in sound.chunks_mut(64 * CHANNELS).enumerate() {
            engine.process(&[], block);
            printed.extend(
                std::iter::from_fn(|| controller.poll())
                    .filter(|report| matches!(report, Report::Print(_))),
            );
            if reloads && [0, 5, 40, 170, 333].contains(&index) {
                controller.reload().unwrap();
            }
        }
        (printed, sound)
    };
    let mut cases = SUITES.map(|(suite, _)| answer::cases(suite)).concat();
    // These make boxes after loading, which a reload does not keep.
    let edits_itself = ["dynamic-dsp", "dynamic-loadbang", "dynamic-open"];
    cases.retain(|case| !edits_itself.iter().any(|name| case.ends_with(name)));
    cases.retain(|case| play(case, true) != play(case, false));
    assert!(cases.is_empty(), "{cases:#?}");
}

#[test]
fn a_recording_tells_waveforms_apart_at_minus_60_db() {
    let tone = |gain: f32, delay: usize| -> Vec<f32> {
        (0..RATE * CHANNELS)
            .map(|at| gain * ((at / CHANNELS + delay) as f32 * 0.01).sin())
            .collect()
    };
    let recording = Answer::parse(&Answer::new("", &tone(1.0, 0)).to_string()).unwrap();
    let agrees = |sound: &[f32]| Answer::new("", sound).compare(&recording).is_ok();
    assert!(agrees(&tone(1.0007, 0)));
    assert!(!agrees(&tone(1.0014, 0)));
    assert!(!agrees(&tone(-1.0, 0)));
    assert!(!agrees(&tone(1.0, 1)));
    assert!(!agrees(&tone(0.0, 0)));

    // Such a click is 13 dB over the limit, and hides only where all four weights are small.
    let hides = |&at: &usize| {
        let mut clicked = tone(1.0, 0);
        clicked[at] += 1.0;
        agrees(&clicked)
    };
    assert!((0..RATE * CHANNELS).step_by(961).filter(hides).count() <= 1);
}

#[test]
fn a_recording_tells_printed_numbers_apart_at_four_digits() {
    let recording = Answer::parse(&Answer::new("x: 1.2345 a", &[0.0]).to_string()).unwrap();
    let agrees = |printed| Answer::new(printed, &[0.0]).compare(&recording).is_ok();
    assert!(agrees("x: 1.23455 a"));
    for other in ["x: 1.235 a", "x: inf a", "x: 1.2345 b", "x: 1.2345", "x: 1.2345 a\nx: 1", ""] {
        assert!(!agrees(other), "{other:?}");
    }
}
