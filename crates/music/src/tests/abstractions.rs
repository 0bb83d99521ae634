//! The sound of each embedded abstraction.

use super::{sent, sound, words};
use santoor_testkit::measure::*;

fn mono(chain: &str, score: &str, seconds: f64) -> Vec<f32> {
    let [left, _] = sound(&format!("{chain} -> [dac~]"), score, seconds);
    left
}

/// The decibels that a chain adds to a sine.
fn gain(chain: &str, hz: f64) -> f64 {
    decibels(
        rms(during(&mono(&format!("[osc~ {hz}] -> {chain}"), "", 0.4), 0.2, 0.4)) * 2_f64.sqrt(),
    )
}

#[test]
fn envelope_and_glide_move_as_told() {
    let level = mono(
        "[r /do] -> [envelope~ 10 20 0.5 40]",
        "/do 0.8; 100 /do 0; 100 /do decay 40; /do;",
        0.3,
    );
    for (ms, wanted) in
        [(5, 0.4), (20, 0.6), (90, 0.4), (120, 0.2), (150, 0.0), (210, 1.0), (230, 0.5), (260, 0.0)]
    {
        assert_near(level[48 * ms].into(), wanted, 0.01);
    }
    let glide = mono("[r /do] -> [glide~ 20]", "/do 4; 10 /do 8; 40 /do jump 1;", 0.06);
    for (ms, wanted) in [(1, 4.0), (20, 6.0), (40, 8.0), (51, 1.0)] {
        assert_near(glide[48 * ms].into(), wanted, 0.01);
    }
    let after_jump = mono("[r /do] -> [glide~ 20]", "/do jump 4; 10 /do 8;", 0.03);
    assert_near(after_jump[48 * 20].into(), 6.0, 0.01);
}

#[test]
fn pan_keeps_the_power_and_stereo_noise_is_unrelated() {
    for (position, left) in [(-1.0, 1.0), (0.0, 0.707), (0.5, 0.383)] {
        let sides = sound(&format!("[sig~ 1] -> [pan~ {position}] => [dac~]"), "", 0.01)
            .map(|side| f64::from(side[9]));
        assert_near(sides[0], left, 1e-3);
        assert_near(sides[0].hypot(sides[1]), 1.0, 1e-3);
    }
    let [left, right] = sound("[stereo-noise~] => [dac~]", "", 1.0);
    assert!(rms(&left) > 0.5 && correlation(&left, &right).abs() < 0.02);
}

#[test]
fn lowpass_passes_rings_and_cuts_and_drive_bends_softly() {
    for (chain, hz, wanted) in [
        ("", 50.0, 0.0),
        ("", 1000.0, -3.0),
        ("", 4000.0, -24.0),
        ("500 8", 500.0, 18.0),
        ("500 8", 30.0, 0.0),
    ] {
        assert_near(gain(&format!("[lowpass~ {chain}]"), hz), wanted, 0.5);
    }
    assert_near(gain("[*~ 0.01] -> [drive~ 10]", 200.0), -20.0, 0.1);
    let driven = mono("[osc~ 200] -> [drive~ 10]", "", 0.2);
    assert!(peak(&driven) <= 1.0 && Spectrum::of(&driven, RATE).greatest(590.0, 610.0) > 0.3);
}

#[test]
fn a_string_and_a_wavetable_are_in_tune_and_end_when_told() {
    for note in [40.0, 69.0, 96.0] {
        let string = mono("[r /do] -> [pluck~ 1]", &format!("/do {note} 100;"), 1.2);
        let hz = Spectrum::of(during(&string, 0.02, 0.4), RATE)
            .strongest_hz(hz_of(note - 2.0), hz_of(note + 2.0));
        assert_near(12.0 * (hz / hz_of(note)).log2(), 0.0, 0.05);
        assert!(
            peak(&string) > 0.1
                && rms(during(&string, 1.1, 1.2)) < 0.002 * rms(during(&string, 0.0, 0.1))
        );
    }
    let voice = "array wave 67\narray other 67\n[loadbang] -> {; wave sinesum 64 0 1}\n[r /do] -> [wavetable~ other 5 50 0.5 20]";
    let sound = mono(voice, "/do set wave; /do 57 127; 400 /do 30 0;", 0.5);
    assert_near(pitch(during(&sound, 0.1, 0.4), RATE), 69.0, 0.02);
    assert_near(peak(during(&sound, 0.1, 0.4)).into(), 0.5, 0.01);
    assert_eq!(peak(during(&sound, 0.43, 0.5)), 0.0);
}

#[test]
fn saw_and_pulse_have_their_harmonics_and_few_aliases() {
    for (wave, second) in [("[saw~ 1237]", -6.0), ("[pulse~ 1237 0.25]", -3.0)] {
        let spectrum = Spectrum::of(&mono(wave, "", 0.3), RATE);
        let harmonic =
            |number: f64| spectrum.greatest(1237.0 * number - 9.0, 1237.0 * number + 9.0);
        assert_near(decibels(harmonic(2.0) / harmonic(1.0)), second, 0.3);
        let between = (0..9)
            .map(f64::from)
            .map(|n| spectrum.greatest(1237.0 * n + 40.0, 1237.0 * n + 1197.0));
        assert!(decibels(between.fold(0.0, f64::max) / harmonic(1.0)) < -70.0, "{wave}");
    }
}

#[test]
fn steps_go_round_with_rests() {
    let patch = "[r /do] -> pattern = [steps] -> [s /out]\n[r /set] -> pattern.pattern";
    let lines = sent(patch, "/set 60 - up; /do; /do; /do; /do; /do rewind; /do; /do 5; /do;", 0.01);
    assert_eq!(words(&lines), ["60", "up", "60", "60", "up", "60"]);
}

#[test]
fn a_tree_plays_its_branches_together_and_loses_them_whole() {
    let score = "/do add 1 0 a; /do add 2 0 b; /do add 3 1 c; /do add 3 0 twice; /do add 9 8 orphan; /do start; \
                 1900 /do remove 1; /do remove 0;";
    let lines = sent("[r /do] -> [tree 1] -> [s /out]", score, 5.6);
    let expected = [
        "0 0",
        "48000 1 a",
        "48000 2 b",
        "72000 3 c",
        "96000 0",
        "144000 2 b",
        "168000 0",
        "216000 2 b",
        "240000 0",
    ];
    assert_eq!(Vec::from_iter(lines.iter().map(|line| line.replace("/out ", ""))), expected);
}

#[test]
fn the_ducker_dips_and_recovers_and_the_limiter_holds_its_ceiling() {
    let patch = "[r /key] -> [vline~] -> key = [*~] -> duck.key\n[osc~ 300] -> key.1\n[sig~ 1] -> duck = [ducker~ 12 200]";
    let gains = mono(patch, "100 /key 0.5; 200 /key 0;", 0.8);
    for (ms, wanted) in [(90, 0.0), (200, -12.0), (790, 0.0)] {
        assert_near(decibels(gains[48 * ms].into()), wanted, 0.6);
    }
    assert_near(gain("[*~ 0.5] -> [limiter~]", 300.0), decibels(0.5), 0.01);
    let limited = mono("[osc~ 300] -> [*~ 5] -> [limiter~ 0.5]", "", 0.4);
    let spectrum = Spectrum::of(during(&limited, 0.1, 0.4), RATE);
    assert!(
        peak(&limited) <= 0.5
            && spectrum.greatest(290.0, 310.0) > 0.48
            && spectrum.greatest(400.0, 9000.0) < 0.005
    );
}

/// A reverberation's energy against its input's, in decibels, and its decay time.
fn reverberation(chain: &str, score: &str, seconds: f64) -> (f64, f64) {
    let burst = format!(
        "[loadbang] -> {{1 0 200, 0 0 250}} -> [vline~] -> gate = [*~].1\n[r /do] -> room.1\n[noise~] -> gate -> {chain}"
    );
    let tail = mono(
        &if score.is_empty() { burst.replace("[r /do] -> room.1", "") } else { burst },
        score,
        seconds,
    );
    (decibels(rms(&tail) * (tail.len() as f64 / 800.0).sqrt()), decay_seconds(&tail))
}

#[test]
fn the_reverbs_have_the_levels_and_decay_times_that_were_measured_in_pd() {
    for (chain, score, level, seconds) in [
        ("room = [rev1~]", "/do 40;", 0.2, 2.98),
        ("[rev2~ 100 50]", "", -2.3, 0.67),
        ("[rev2~ 100 80]", "", -0.1, 2.15),
        ("[rev3~ 100 70]", "", -12.3, 1.21),
        ("[rev3~ 80 90 3000 50]", "", -27.7, 3.19),
    ] {
        let measured = reverberation(chain, score, seconds + 0.5);
        assert_near(measured.0, level, 1.0);
        assert_near(measured.1 / seconds, 1.0, 0.12);
    }
}

#[test]
fn reverb_has_its_decay_and_level_and_is_wide() {
    let patch = "[loadbang] -> {1 0 100, 0 0 150} -> [vline~] -> gate = [*~].1\n[r /do] -> room
                 [noise~] -> gate => room = [reverb~ 1.5 0.5] => [dac~]";
    let [left, right] = sound(patch, "/do dry 0; /do damp 1e+06;", 2.0);
    assert_near(decay_seconds(&left), 1.5, 0.15);
    assert_near(decibels(rms(&left) * (left.len() as f64 / 800.0).sqrt()), -6.0, 1.0);
    assert!(correlation(&left, &right).abs() < 0.2);
}

#[test]
fn a_frequency_shift_keeps_one_band_and_output_fades_in_mono_or_stereo() {
    let patch =
        "[osc~ 1000] -> [hilbert~] => shift = [complex-mod~] => [dac~]\n[sig~ 100] -> shift.shift";
    let [up, down] = sound(patch, "", 0.4).map(|side| Spectrum::of(during(&side, 0.1, 0.4), RATE));
    assert!(up.greatest(1090.0, 1110.0) > 0.98 && up.greatest(0.0, 1050.0) < 0.02);
    assert!(down.greatest(890.0, 910.0) > 0.98 && down.greatest(950.0, 9000.0) < 0.02);

    let patch = "[osc~ 500] -> out = [output~]\n[r /do] -> out\n";
    let [left, right] = sound(patch, "100 /do level 0.5; 100 /do mute 1;", 0.3);
    let peaks =
        [0.0, 0.12, 0.22].map(|from| (peak(during(&left, from, from + 0.07)) * 10.0).round());
    assert!(left == right && peaks == [0.0, 5.0, 0.0]);
    assert_eq!(peak(&sound(&format!("{patch}[sig~] -> out.right"), "/do level 1;", 0.1)[1]), 0.0);
}
