//! `[compressor~]`, and the threshold of `[ducker~]`.

use super::bench::{Bench, noise, patch_for, scaled, steady};
use santoor_testkit::measure::{RATE, assert_near, decibels, during, largest_step, peak, sine};

fn tone(db: f32, seconds: f64) -> Vec<f32> {
    scaled(&sine(1000.0, RATE, seconds), 2.0 * 10_f32.powf(db / 20.0))
}

#[test]
fn a_steady_tone_lies_on_the_curve() {
    for (arguments, score, input, output) in [
        ("-20 4 5 100", "", -30.0, -30.0),
        ("-20 4 5 100", "", -20.0, -20.0),
        ("-20 4 5 100", "", -4.0, -16.0),
        ("", "", -2.0, -14.0),
        ("-20 2 5 100 -makeup 6", "", 0.0, -4.0),
        ("-20 2 5 100 -knee 16", "", -20.0, -21.0),
        ("-20 2 5 100 -knee 16", "", -29.0, -29.0),
        ("", "/do threshold -30; /do ratio 10; /do makeup 3;", -10.0, -25.0),
        ("-20 2", "/do knee 16;", -20.0, -21.0),
    ] {
        let mut bench = Bench::new(&format!("[compressor~ {arguments}]"));
        let sound = bench.score(score).mono(&tone(input, 0.3));
        assert_near(decibels(peak(during(&sound, 0.2, 0.3)).into()), output, 0.05);
    }
}

#[test]
fn attack_and_release_are_time_constants() {
    for (arguments, score) in [("-20 2 10 200", ""), ("-20 2", "/do attack 10; /do release 200;")] {
        let input = [steady(1.0, 200), steady(0.01, 300)].concat();
        let sound = Bench::new(&format!("[compressor~ {arguments}]")).score(score).mono(&input);
        let reduction = |ms: usize| decibels((input[48 * ms] / sound[48 * ms]).into());
        assert_near(reduction(10), 6.32, 0.02);
        assert_near(reduction(199), 10.0, 0.01);
        assert_near(reduction(410), 3.68, 0.02);
    }
}

#[test]
fn the_louder_side_turns_both_down_and_the_outlet_says_how_far() {
    let patch = patch_for("[compressor~ -20 2 1 50]") + "it.reduction -> [s /down]";
    let mut bench = Bench::with(&patch, &[], 48_000);
    let [left, right] = bench.stereo([&steady(0.01, 120), &steady(-1.0, 120)]);
    assert_near(decibels(left[5000].into()), -50.0, 0.01);
    assert_near(decibels((-right[5000]).into()), -10.0, 0.01);
    assert_near(bench.readings("/down")[1][0], 10.0, 0.01);
}

#[test]
fn a_wired_key_takes_the_place_of_the_sound_even_while_it_is_silent() {
    let patch = patch_for("[compressor~ -20 2 1 10]") + "[r /key] -> [sig~] -> it.key";
    let sound = Bench::with(&patch, &[], 48_000).score("100 /key 1;").mono(&steady(0.5, 200));
    assert_eq!(sound[4000], 0.5);
    assert_near(decibels(2.0 * f64::from(sound[9000])), -10.0, 0.01);
}

#[test]
fn compressors_chain_without_keying_each_other_and_leave_quiet_sound_as_it_is() {
    let chain = "[compressor~ -20 2 1 50] => [compressor~ -20 2 1 50]";
    assert_near(decibels(Bench::new(chain).mono(&steady(1.0, 400))[19_000].into()), -15.0, 0.02);
    let quiet = scaled(&noise(1, 640), 0.09);
    assert_eq!(Bench::new(chain).mono(&quiet), quiet);
}

#[test]
fn settings_move_without_a_click() {
    let score = "20 /do threshold -40; 20 /do makeup 6; 20 /do ratio 1; 20 /do makeup 0;";
    let sound = Bench::new("[compressor~ 0 4 0 0]").score(score).mono(&steady(0.5, 100));
    assert!(sound[1700] < 0.03 && largest_step(&sound) < 0.01, "{}", largest_step(&sound));
}

#[test]
fn the_ducker_ignores_a_key_below_its_threshold() {
    for (arguments, score) in [("12 100 -30", ""), ("12 100", "/threshold -30;")] {
        let patch = format!(
            "[sig~ 1] => duck = [ducker~ {arguments}] => [dac~]
            [adc~ 1] -> duck.key
            [r /threshold] -> duck.threshold"
        );
        let key = [tone(-30.5, 0.2), tone(-24.0, 0.2)].concat();
        let gains = Bench::with(&patch, &[], 48_000).score(score).mono(&key);
        assert_eq!(gains[9000], 1.0);
        assert_near(decibels(gains[19_000].into()), -12.0, 1.0);
    }
}
