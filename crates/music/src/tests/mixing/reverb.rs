//! The size and the pre-delay of `[reverb~]`.

use super::bench::{Bench, impulse, noise, sharpest_bend, steady};
use santoor_testkit::measure::{
    RATE, assert_near, decay_seconds, decibels, onset, peak, rms, sine,
};

/// Without the dry sound, and 100 ms after the score.
fn settled(arguments: &str, score: &str) -> Bench {
    let mut bench = Bench::new(&format!("[reverb~ {arguments}]"));
    bench.score(&format!("/do dry 0; /do damp 1e+06; 10 {score}")).mono(&steady(0.0, 100));
    bench
}

#[test]
fn the_predelay_only_delays() {
    let plain = settled("1 0.5", "/do mix 0.5;").mono(&impulse(19_200));
    for (arguments, score) in [("1 0.5 1 120", "/do mix 0.5;"), ("1 0.5", "/do predelay 120;")] {
        let late = settled(arguments, score).mono(&impulse(19_200));
        assert_eq!(onset(&late), Some(onset(&plain).unwrap() + 5760));
        santoor_testkit::assert_same_sound(&late[5760..], &plain[..19_200 - 5760], score);
    }
}

#[test]
fn the_size_spaces_the_echoes_and_keeps_the_decay_and_the_level() {
    let first_echo = onset(&settled("1 0.5", "/do mix 0.5;").mono(&impulse(9600))).unwrap() as f64;
    for (arguments, score, size) in [
        ("1.5 0.5 0.5", "/do mix 0.5;", 0.5),
        ("1.5 0.5 2", "/do mix 0.5;", 2.0),
        ("1.5 0.5", "/do size 0.7; 5 /do size 1.2; 5 /do size 1.5;", 1.5),
    ] {
        let burst = [noise(1, 2400), steady(0.0, 2000)].concat();
        let [tail, _] = settled(arguments, score).stereo([&burst, &burst]);
        assert_near(onset(&tail).unwrap() as f64, size * first_echo, 3.0);
        assert_near(decay_seconds(&tail), 1.5, 0.15);
        assert_near(decibels(rms(&tail) / rms(&burst)), -6.0, 1.0);
    }
}

#[test]
fn both_move_without_a_click_and_clear_empties_the_predelay() {
    let moves = (1..40).map(|step| {
        format!("7 /do size {}; /do predelay {};", 0.5 + f64::from(step % 7) / 5.0, step % 5 * 31)
    });
    let mut bench = settled("1 0.5", &format!("/do mix 0.5; 400 {}", String::from_iter(moves)));
    let swell = sine(200.0, RATE, 1.0)
        .into_iter()
        .zip(0..)
        .map(|(it, at)| it * (at as f32 / 2400.0).min(1.0));
    let sound = bench.mono(&Vec::from_iter(swell));
    assert!(sharpest_bend(&sound) < 0.005 * peak(&sound), "{}", sharpest_bend(&sound));

    let mut bench = settled("1 0.5 1 200", "/do mix 0.5; 150 /do clear;");
    assert_eq!(peak(&bench.mono(&impulse(24_000))), 0.0);
}
