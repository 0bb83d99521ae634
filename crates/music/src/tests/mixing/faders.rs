//! `[gain~]` and `[bus~]`.

use super::bench::{Bench, patch_for, steady};
use santoor_testkit::measure::{assert_near, decibels, largest_step};

#[test]
fn a_gain_starts_at_its_argument_and_moves_in_its_time() {
    let patch = patch_for("[gain~ 0.5]") + "[r /gain] -> it.gain";
    let score = "10 /gain 1; 90 /do gain 0 100; 150 /gain 2 1000; 100 /gain 2;";
    let sound = Bench::with(&patch, &[], 48_000).score(score).mono(&steady(1.0, 400));
    for (ms, wanted) in
        [(0, 0.5), (15, 0.75), (21, 1.0), (150, 0.5), (220, 0.0), (300, 0.1), (361, 2.0)]
    {
        assert_near(sound[48 * ms].into(), wanted, 0.002);
    }
    assert!(largest_step(&sound) < 0.004);
    assert_eq!(Bench::new("[gain~]").mono(&steady(0.3, 4))[0], 0.3);
    assert_eq!(Bench::new("[gain~ 0]").mono(&steady(0.3, 4))[0], 0.0);
}

#[test]
fn what_loadbang_sets_is_there_at_once_unless_it_has_a_time() {
    for (message, first, later) in [("0.25", 0.25, 0.25), ("0, 1 100", 0.0, 0.5)] {
        let patch = patch_for("[gain~]") + &format!("[loadbang] -> {{{message}}} -> it.gain");
        let sound = Bench::with(&patch, &[], 48_000).mono(&steady(1.0, 60));
        assert_near(sound[0].into(), first, 0.001);
        assert_near(sound[2400].into(), later, 0.001);
    }
}

#[test]
fn a_fade_goes_on_through_silence() {
    let mut bench = Bench::new("[gain~ 0]");
    bench.score("/do gain 1 200;").mono(&steady(0.0, 100));
    assert_near(bench.mono(&steady(1.0, 4))[0].into(), 0.5, 0.001);
}

#[test]
fn a_bus_is_a_parameter_in_decibels_and_is_silent_at_the_bottom() {
    let patch = patch_for("[bus~ music -6]") + "[r /level] -> it.level";
    let score = "20 /bus/music -20; 20 /level 6; 20 /santoor/parameter bus/music -14 200;
        220 /bus/music -34 200; 220 /bus/music -80; 20 /santoor/learn /bus/music 7 1;
        /santoor/midi 1 176 7 127;";
    let sound = Bench::with(&patch, &[], 48_000).score(score).mono(&steady(1.0, 560));
    let levels = [(0, -6.0), (35, -20.0), (55, 6.0), (275, -14.0), (495, -34.0), (550, 12.0)];
    for (ms, wanted) in levels {
        assert_near(decibels(sound[48 * ms].into()), wanted, 0.01);
    }
    assert_near(decibels(sound[48 * 170].into()), -4.0, 0.5);
    assert_near(decibels(sound[48 * 390].into()), -24.0, 0.5);
    assert_eq!(sound[48 * 515], 0.0);
    assert!(largest_step(&sound) < 0.01);
}

#[test]
fn presets_hold_a_bus_and_a_reload_keeps_what_was_played() {
    let mut bench = Bench::new("[bus~ music]");
    bench.score("/bus/music -20; /santoor/preset/save low; /bus/music -3;").mono(&steady(1.0, 40));
    bench.0.edit_wire(&patch_for("[bus~ music -40]"));
    assert_near(decibels(bench.mono(&steady(1.0, 100))[4700].into()), -3.0, 0.01);
    bench.0.controller.send("/santoor/preset/load", &["low".into()]).unwrap();
    assert_near(bench.mono(&steady(1.0, 40))[1900].into(), 0.1, 1e-5);
}

#[test]
fn the_meter_gives_each_side_after_the_fader() {
    let patch = patch_for("[bus~ music -6]") + "it.meter -> [s /meter]";
    let mut bench = Bench::with(&patch, &[], 48_000);
    bench.stereo([&steady(-1.0, 48), &steady(0.1, 48)]);
    bench.mono(&steady(0.0, 60));
    let readings = bench.readings("/meter");
    assert_near(readings[0][0], -6.0, 0.001);
    assert_near(readings[0][1], -26.0, 0.001);
    assert_eq!(readings[1..], [[-100.0; 2]]);
}
