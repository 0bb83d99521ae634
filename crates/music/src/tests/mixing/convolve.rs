//! `[convolve~]`, against the direct sum.

use super::bench::{Bench, impulse, noise, patch_for, scaled, sharpest_bend, sound_file, steady};
use super::eq::gain_at;
use santoor_testkit::measure::{RATE, assert_near, largest_step, peak, sine};

fn bench(files: &[(&str, Vec<u8>)]) -> Bench {
    Bench::with(&patch_for("[convolve~ a.wav]"), files, 48_000)
}

/// A file with one sample that is not 0.
fn echo(level: f32, frame: usize) -> Vec<u8> {
    sound_file(&[&[vec![0.0; frame], vec![level]].concat()], 48_000)
}

/// Every 37th frame is compared, which meets each place in a block. `paths` has an input and a response for each term.
#[track_caller]
fn assert_is_direct_sum(sound: &[f32], paths: &[(&[f32], &[f32])]) {
    let allowed = 1e-5 * f64::from(peak(sound));
    for frame in (0..sound.len()).step_by(37) {
        let terms =
            paths.iter().flat_map(|(input, response)| input[..=frame].iter().rev().zip(*response));
        let sum: f64 = terms.map(|(a, b)| f64::from(*a) * f64::from(*b)).sum();
        assert_near(sound[frame].into(), sum, allowed);
    }
}

#[test]
fn it_is_within_100_db_of_the_direct_sum_at_any_length_and_layout() {
    // The gap is longer than most of the responses, so it sleeps and wakes.
    let [left, right] =
        [1, 2].map(|seed| [noise(seed, 9000), vec![0.0; 14_001], noise(seed + 2, 5159)].concat());
    for frames in [1, 64, 65, 448, 449, 4032, 4033, 13_000] {
        let [a, b, c, d] = [5, 6, 7, 8].map(|seed| scaled(&noise(seed, frames), 0.02));
        let play = |channels: &[&[f32]]| {
            bench(&[("a.wav", sound_file(channels, 48_000))]).stereo([&left, &right])
        };
        let (mono, stereo, crossed) = (play(&[&a]), play(&[&a, &b]), play(&[&a, &b, &c, &d]));
        assert_is_direct_sum(&mono[1], &[(&right, &a)]);
        assert_is_direct_sum(&stereo[0], &[(&left, &a)]);
        assert_is_direct_sum(&stereo[1], &[(&right, &b)]);
        assert_is_direct_sum(&crossed[0], &[(&left, &a), (&right, &c)]);
        assert_is_direct_sum(&crossed[1], &[(&left, &b), (&right, &d)]);
    }
}

#[test]
fn an_impulse_gives_all_of_a_long_file_and_then_silence() {
    let response = noise(1, 144_000);
    let sound = bench(&[("a.wav", sound_file(&[&response], 48_000))]).mono(&impulse(160_000));
    santoor_testkit::assert_same_sound(&sound[..144_000], &response, "the response");
    assert!(peak(&sound[144_000..]) < 1e-5 && peak(&sound[155_000..]) == 0.0);
}

#[test]
fn a_file_at_another_rate_keeps_its_gain_and_its_timing() {
    for rate in [24_000, 44_100, 96_000] {
        for (frame, tolerance) in [(0, 0.05), (rate as usize / 100, 0.001)] {
            let file = sound_file(&[&[vec![0.0; frame], vec![0.5]].concat()], rate);
            let sound = bench(&[("a.wav", file)]).mono(&impulse(1280));
            for hz in [50.0, 500.0, 2000.0] {
                assert_near(gain_at(&sound, hz, RATE), -6.02, tolerance + 0.001);
            }
            assert_eq!(sound[frame * 48_000 / rate as usize], peak(&sound));
        }
    }
}

#[test]
fn open_crossfades_the_input_and_lets_the_old_response_ring_out() {
    let mut bench = bench(&[("a.wav", echo(0.5, 9600)), ("b.wav", echo(0.25, 0))]);
    let sound = bench.score("300 /do open b.wav 100;").mono(&steady(1.0, 700));
    for (ms, wanted) in [(299, 0.5), (350, 0.625), (450, 0.75), (550, 0.5), (650, 0.25)] {
        assert_near(sound[48 * ms].into(), wanted, 0.001);
    }
    assert!(largest_step(&sound[9700..]) < 0.0002);
}

#[test]
fn quick_changes_do_not_click_and_the_last_one_stays() {
    let names = ["a.wav", "b.wav", "c.wav"];
    let files =
        [(0, 1.0), (1, -1.0), (2, 0.5)].map(|(at, level)| (names[at], echo(level, 500 * at)));
    let score = String::from_iter((1..=29).map(|at| format!("6 /do open {};", names[at % 3])));
    let input = sine(100.0, RATE, 0.4);
    let sound = bench(&files).score(&score).mono(&input);
    assert!(sharpest_bend(&sound) < 0.003, "{}", sharpest_bend(&sound));
    assert_near(sound[19_100].into(), 0.5 * f64::from(input[18_100]), 1e-5);
}

#[test]
fn a_response_that_is_opened_in_silence_is_whole_at_once() {
    let mut bench = Bench::with(&patch_for("[convolve~]"), &[("b.wav", echo(0.25, 0))], 48_000);
    assert_eq!(peak(&bench.mono(&impulse(64))), 0.0);
    assert_eq!(bench.score("/do open b.wav 500;").mono(&impulse(64))[0], 0.25);
}

#[test]
fn clear_ends_the_tail_without_a_click() {
    let mut bench = bench(&[("a.wav", sound_file(&[&[1e-4; 48_000]], 48_000))]);
    let input = [steady(1.0, 100), steady(0.0, 200)].concat();
    let sound = bench.score("200 /do clear;").mono(&input);
    assert!(sound[9599] > 0.4 && peak(&sound[10_600..]) == 0.0 && largest_step(&sound) < 0.001);
}

#[test]
fn a_reload_follows_the_file_unless_another_was_opened() {
    let mut bench = bench(&[("a.wav", echo(0.5, 0)), ("b.wav", echo(0.25, 0))]);
    let level_after_saving = |bench: &mut Bench, level| {
        bench.mono(&steady(1.0, 40));
        std::fs::write(bench.0.folder.path().join("a.wav"), echo(level, 0)).unwrap();
        bench.0.controller.reload().unwrap();
        bench.mono(&steady(1.0, 100))[4700]
    };
    assert_eq!(level_after_saving(&mut bench, 0.75), 0.75);
    assert_eq!(level_after_saving(bench.score("/do open b.wav;"), 0.125), 0.25);
}

#[test]
fn a_bad_file_is_named_and_the_rest_plays() {
    let short: &[f32] = &[0.5; 10];
    for (file, reason) in [
        (("other.wav", vec![]), "cannot find the file a.wav"),
        (("a.wav", b"RIFF, and then nonsense".to_vec()), "a.wav as an impulse response"),
        (("a.wav", sound_file(&[&[]], 48_000)), "a.wav as an impulse response"),
        (("a.wav", sound_file(&[short; 3], 48_000)), "it has 3 channels, and needs 1, 2 or 4"),
        (("a.wav", sound_file(&[short], 100)), "its rate is 100 Hz"),
        (("a.wav", sound_file(&[&[0.1; 124_000]], 4000)), "longer than the limit of 30 seconds"),
    ] {
        let patch = patch_for("[convolve~ a.wav]") + "[sig~ 0.125] -> [dac~]";
        let mut bench = Bench::with(&patch, &[file, ("good.wav", echo(0.5, 0))], 48_000);
        assert_eq!(bench.stereo([&[1.0; 64]; 2])[0], [0.125; 64]);
        let said = bench.0.diagnostics();
        assert!(said.len() == 1 && said[0].contains("main.wire:1: error"), "{said:?}");
        assert!(said[0].contains(reason), "{said:?}");
        let score = "/do open good.wav; 30 /do open a.wav;";
        assert_eq!(bench.score(score).stereo([&[1.0; 3200]; 2])[0][3100], 0.625);
    }
}
