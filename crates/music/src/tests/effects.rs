//! `[echo~]` and `[curve~]`.

use super::sound;
use santoor_testkit::measure::*;

const IMPULSE: &str = "[r /hit] -> {1, 0 0 0.03} -> [vline~] => echo = [echo~ 0.75 0.5] => [dac~]
[r /tempo] -> [tempo]\n[r /do] -> echo";
const TONE: &str =
    "[osc~ 437] => echo = [echo~ 0.75 0] => [dac~]\n[r /tempo] -> [tempo]\n[r /do] -> echo";

fn spikes(sound: &[f32]) -> Vec<(usize, f32)> {
    sound.iter().copied().enumerate().filter(|(_, sample)| sample.abs() > 1e-3).collect()
}

#[test]
fn an_echo_returns_on_its_sample_at_each_tempo() {
    for (bpm, frames) in [(120, 18_000), (90, 24_000)] {
        let [left, right] = sound(IMPULSE, &format!("/tempo {bpm}; /do mix 1; 100 /hit;"), 1.2);
        let start = onset(&left).unwrap();
        assert_eq!(
            spikes(&left)[..3],
            [(start, 1.0), (start + frames, 1.0), (start + 2 * frames, 0.5)]
        );
        assert_eq!(left, right);
    }
}

#[test]
fn two_tempo_changes_20_ms_apart_neither_click_nor_bend() {
    let [calm, _] = sound(TONE, "/do dry 0; /do mix 1;", 1.5);
    let [changed, _] = sound(TONE, "/do dry 0; /do mix 1; 1000 /tempo 90; 20 /tempo 143;", 1.5);
    let [calm, changed] = [&calm, &changed].map(|sound| during(sound, 0.8, 1.3));
    assert!(calm != changed && largest_step(changed) <= 1.5 * largest_step(calm));
    let spectrum = Spectrum::of(changed, RATE);
    assert!(spectrum.energy(380.0, 500.0) > 0.999 * spectrum.energy(0.0, 24_000.0));
    assert_near(spectrum.strongest_hz(20.0, 2000.0), 437.0, 3.0);
}

#[test]
fn hold_repeats_unchanged_damp_dulls_and_clear_forgets() {
    let [held, _] =
        sound(IMPULSE, "/do mix 1; /hit; 100 /do hold 1; 100 /hit; 1000 /do clear;", 2.0);
    assert_eq!(Vec::from_iter(spikes(&held).iter().map(|spike| spike.1)), [1.0; 5]);
    let [damped, _] = sound(IMPULSE, "/do damp 500; 50 /hit;", 1.0);
    assert!(Spectrum::of(during(&damped, 0.4, 0.45), RATE).centroid_hz() < 2000.0);
}

#[test]
fn a_curve_maps_clamps_and_glides_from_the_sample_of_its_message() {
    let at = |arguments: &str, x: f64| {
        sound(&format!("[r /x] -> [curve~ {arguments}] -> [dac~]"), &format!("/x {x};"), 0.002)[0]
            [10]
    };
    assert_eq!([-5.0, 0.25, 1.5, 9.0].map(|x| at("0 0 1 8 2 4", x)), [0.0, 2.0, 6.0, 4.0]);
    assert_eq!(at("0 100 1 10000 -exp", 0.5), 1000.0);
    let [glide, _] = sound("[r /x] -> [curve~ 0 0 1 2 -smooth 10] -> [dac~]", "103.1 /x 1;", 0.2);
    assert_eq!((onset(&glide), glide[4948 + 239], glide[4948 + 479]), (Some(4948), 1.0, 2.0));
    let [swept, _] = sound("[phasor~ 1] -> [curve~ 0 1 1 0] -> [dac~]", "", 0.5);
    assert_near(swept[12_000].into(), 0.75, 1e-4);
}
