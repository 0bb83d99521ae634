//! `[eq~]`, against the analog filters that its bands stand for.

use super::bench::{Bench, impulse, noise, scaled, sharpest_bend, steady};
use santoor_testkit::measure::{RATE, assert_near, decibels, during, peak, sine};
use std::f64::consts::{PI, TAU};
use std::fmt::Write;

/// In decibels, from an impulse response.
pub fn gain_at(response: &[f32], hz: f64, rate: f64) -> f64 {
    let sum = |wave: fn(f64) -> f64| -> f64 {
        let terms = (0..).zip(response);
        terms.map(|(at, it)| f64::from(*it) * wave(TAU * hz * f64::from(at) / rate)).sum()
    };
    decibels(sum(f64::cos).hypot(sum(f64::sin)))
}

/// The prototypes of the Audio EQ Cookbook, with frequencies warped as by the bilinear transform.
fn prototype_gain(kind: &str, [center, db, q]: [f64; 3], hz: f64, rate: f64) -> f64 {
    let (w, a) = ((PI * hz / rate).tan() / (PI * center / rate).tan(), 10_f64.powf(db / 40.0));
    let size = |[s2, s1, s0]: [f64; 3]| (s0 - s2 * w * w).hypot(s1 * w);
    let (rising, falling) = (size([a, a.sqrt() / q, 1.0]), size([1.0, a.sqrt() / q, a]));
    decibels(match kind {
        "bell" => size([1.0, a / q, 1.0]) / size([1.0, 1.0 / (a * q), 1.0]),
        "lowshelf" => a * falling / rising,
        "highshelf" => a * rising / falling,
        "highpass" => w * w / size([1.0, 1.0 / q, 1.0]),
        _ => 1.0 / size([1.0, 1.0 / q, 1.0]),
    })
}

#[test]
fn each_type_has_its_response_at_any_rate() {
    for (band, numbers) in [
        ("bell 1000 6 2", [1000.0, 6.0, 2.0]),
        ("bell 300 -12", [300.0, -12.0, 1.0]),
        ("lowshelf 200 -9", [200.0, -9.0, 0.5_f64.sqrt()]),
        ("highshelf 5000 7 1", [5000.0, 7.0, 1.0]),
        ("highpass 120", [120.0, 0.0, 0.5_f64.sqrt()]),
        ("lowpass 2000 4", [2000.0, 0.0, 4.0]),
    ] {
        for rate in [22_050, 96_000] {
            let patch = format!("[adc~] => [eq~ {band}] => [dac~]");
            let response = Bench::with(&patch, &[], rate).mono(&impulse(16_384));
            let (kind, rate) = (band.split(' ').next().unwrap(), f64::from(rate));
            for hz in [40.0, 200.0, numbers[0], 1500.0, 9000.0] {
                let wanted = prototype_gain(kind, numbers, hz, rate);
                assert_near(gain_at(&response, hz, rate), wanted, 0.01);
            }
        }
    }
}

#[test]
fn messages_give_what_arguments_do() {
    for (score, bands) in [
        ("/do band 5 highshelf 4000 3;", "lowpass 900 bell 500 6 highshelf 4000 3"),
        ("/do band 0 off;", "bell 500 6"),
        ("/do band 0 highpass 90 2;", "highpass 90 2 bell 500 6"),
        ("/do set 1 hz 2000 30; /do set 1 db -3; /do set 1 q 4;", "lowpass 900 bell 2000 -3 4"),
        ("/do lowpass 300; /do bell 100 2 3;", "lowpass 300 bell 100 2 3"),
        (
            "/do highpass 50; /do lowshelf 200 3; /do highshelf 800 -2;",
            "lowpass 900 bell 500 6 highpass 50 lowshelf 200 3 highshelf 800 -2",
        ),
    ] {
        let input = noise(1, 24_000);
        let mut bench = Bench::new("[eq~ lowpass 900 bell 500 6]");
        let moved = bench.score(&format!("10 {score}")).mono(&input);
        let written = Bench::new(&format!("[eq~ {bands}]")).mono(&input);
        santoor_testkit::assert_same_sound(&moved[20_000..], &written[20_000..], score);
    }
}

#[test]
fn a_move_takes_its_time() {
    let mut bench = Bench::new("[eq~ lowshelf 5000 0]");
    let sound = bench.score("/do set 0 db -20 200;").mono(&steady(1.0, 200));
    assert_near(decibels(sound[4800].into()), -10.0, 0.05);
}

#[test]
fn changes_of_type_and_jumps_do_not_click() {
    let bands = "highpass 3000; bell 100 12 2; off; lowpass 20; lowshelf 400 -20; highshelf 30 6";
    for gap_ms in [3, 50] {
        let change = |band: &str| format!("{gap_ms} /do band 0 {band};");
        let score = String::from_iter(bands.split("; ").map(change))
            + "50 /do lowpass 20000; 50 /do lowpass 30; 50 /do lowpass 20000;";
        let sound = Bench::new("[eq~]").score(&score).mono(&sine(100.0, RATE, 0.6));
        assert!(sharpest_bend(&sound) < 0.004, "{}", sharpest_bend(&sound));
    }
}

#[test]
fn a_resonance_does_not_burst_when_its_q_falls() {
    let mut bench = Bench::new("[eq~ bell 60 12 30]");
    let sound = bench.score("2000 /do set 0 q 0.1;").mono(&sine(60.0, RATE, 2.2));
    // The filter holds 30 times its input. A wide bell may overshoot as it does at any onset, by up to twice.
    let before = peak(during(&sound, 1.9, 2.0));
    assert!(before > 1.9 && peak(during(&sound, 2.0, 2.2)) < 2.0 * before, "{}", peak(&sound));
}

#[test]
fn it_stays_stable_under_wild_moves_and_falls_silent() {
    let mut score = String::new();
    for numbers in noise(2, 1500).chunks(3) {
        let (hz, q) = (700.0 * 60_f32.powf(numbers[0]), 30_f32.powf(numbers[1]));
        write!(score, "1 /do bell {hz} {} {q}; /do lowpass {hz} {q};", 12.0 * numbers[2]).unwrap();
    }
    let mut bench = Bench::new("[eq~]");
    let sound = bench
        .score(&(score + "/do bell 900 0; /do lowpass 900;"))
        .mono(&scaled(&noise(3, 24_000), 0.1));
    assert!((0.05..1.0).contains(&peak(&sound)), "{}", peak(&sound));
    assert_eq!(peak(&bench.mono(&steady(0.0, 200))[9000..]), 0.0);
}
