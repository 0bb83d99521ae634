//! The level, envelope, spectrum, pitch and loops of an SFZ region, by measurement.

use super::{hundredths, instrument, looped_wav, wav};
use santoor_testkit::measure::*;

#[track_caller]
fn render(opcodes: &str, file: Vec<u8>, score: &str, seconds: f64) -> [Vec<f32>; 2] {
    let mut player = instrument(&format!("<region> sample=a.wav {opcodes}"), &[("a.wav", file)]);
    let sound = player.perform(score, seconds);
    assert_eq!(player.diagnostics(), [""; 0]);
    sound
}

/// The gain of the left side over time.
#[track_caller]
fn gains(opcodes: &str, score: &str, seconds: f64) -> impl Fn(f64) -> f64 + use<> {
    let ones = wav(&[1.0; 96_000], 48_000, 1);
    let [left, _] = render(&format!("pitch_keytrack=0 {opcodes}"), ones, score, seconds);
    move |seconds| left[(seconds * RATE) as usize].into()
}

#[track_caller]
fn assert_gain(opcodes: &str, message: &str, wanted: f64) {
    let gain = gains(opcodes, &format!("/do {message};"), 0.02)(0.01);
    assert!((gain - wanted).abs() < 2e-3, "{opcodes}; {message}: {gain}");
}

#[test]
fn the_gain_is_the_square_of_the_velocity_unless_the_region_says() {
    assert_gain("", "note i 60 63.5", 0.25);
    assert_gain("", "play i 60 0.5", 0.25);
    assert_gain("", "play i 60 -2", -2.0);
    assert_gain("amp_veltrack=0", "play i 60 0.5", 1.0);
    assert_gain("amp_veltrack=0", "play i 60 0", 0.0);
    assert_gain("amp_veltrack=40", "note i 60 63.5", 0.7);
    assert_gain("amp_veltrack=-100", "note i 60 63.5", 0.75);
    assert_gain("amp_velcurve_40=1", "note i 60 10", 0.25);
    assert_gain("amp_velcurve_1=0.2 amp_velcurve_3=0.3", "note i 60 2", 0.25);
    assert_gain("amp_veltrack=0 amp_veltrack_oncc9=100", "cc i 9 127, note i 60 63.5", 0.25);
}

#[test]
fn volumes_add_and_amplitudes_multiply() {
    let volumes = "volume=-1 group_volume=-2 master_volume=-3 global_volume=-14";
    assert_gain(volumes, "play i", 0.1);
    assert_gain("amplitude=50 group_amplitude=50 phase=invert", "play i", -0.25);
    assert_gain("amp_keycenter=c3 amp_keytrack=-2", "play i 58", 0.1);
    assert_gain("gain_cc1=-20 amplitude_cc2=50", "cc i 1 127, cc i 2 127, play i", 0.05);
    let curve = "amplitude_oncc1=100 amplitude_curvecc1=9 <curve> curve_index=9 v000=1 v100=0";
    assert_gain(curve, "cc i 1 25, play i", 0.75);
    assert_gain("", "cc i 7 63.5, cc i 11 63.5, note i 60 127", 0.0625);
    assert_gain("", "cc i 10 0, note i 60 127", 2_f64.sqrt());
}

#[test]
fn chance_varies_each_note_within_its_range() {
    let mut player = instrument("<region> sample=8.wav volume=-6.03 amp_random=6", &[]);
    let levels = hundredths(&mut player, &["stop, play i"; 20].join(";"));
    assert!(levels.iter().all(|level| (3.99..=8.0).contains(level)), "{levels:?}");
    assert!(levels.iter().any(|it| *it < 5.0) && levels.iter().any(|it| *it > 7.0), "{levels:?}");
}

#[test]
fn crossfades_keep_the_power_or_the_gain() {
    assert_gain("xfin_lokey=56 xfin_hikey=72", "play i 60", 0.5);
    assert_gain("xfout_lokey=56 xfout_hikey=72 xf_keycurve=gain", "play i 60", 0.75);
    assert_gain("amp_veltrack=0 xfout_lovel=20 xfout_hivel=60", "note i 60 50", 0.5);
    assert_gain("amp_veltrack=0 xfout_lovel=20 xfout_hivel=60", "note i 60 60", 0.0);
    let gain =
        gains("xfin_locc1=0 xfin_hicc1=100", "/do cc i 1 25, play i; 50 /do cc i 1 100;", 0.2);
    assert_near(gain(0.04), 0.5, 1e-3);
    assert!(gain(0.051) < 0.7, "it jumps");
    assert_near(gain(0.15), 1.0, 1e-3);
}

#[test]
fn pan_keeps_the_power_and_width_narrows() {
    let sides = |opcodes: &str| {
        let file = wav(&[0.5, 0.1].repeat(4800), 48_000, 2);
        render(opcodes, file, "/do note i 60 127;", 0.02).map(|side| (side[400] * 1e3).round())
    };
    assert_eq!(sides(""), [500.0, 100.0]);
    assert_eq!(sides("pan=-100"), [707.0, 0.0]);
    assert_eq!(sides("pan=-100 pan_law=balance"), [500.0, 0.0]);
    assert_eq!(sides("width=-100"), [100.0, 500.0]);
    assert_eq!(sides("width=0 position=100"), [0.0, 424.0]);
}

#[test]
fn decay_and_release_fall_by_90_decibels_in_their_time() {
    let opcodes = "delay=0.02 ampeg_delay=0.03 ampeg_start=20 ampeg_attack=0.1 ampeg_hold=0.05 \
        ampeg_decay=0.9 ampeg_sustain=10 ampeg_release=0.45";
    let gain = gains(opcodes, "/do note i 60 127; 600 /do off i;", 1.1);
    assert_eq!([gain(0.049), gain(1.051)], [0.0; 2]);
    assert_near(gain(0.1), 0.6, 1e-3);
    for (seconds, wanted) in [(0.19, 0.0), (0.3, -10.0), (0.41, -20.0), (0.59, -20.0), (0.7, -40.0)]
    {
        assert_near(decibels(gain(seconds)), wanted, 0.05);
    }
    let straight = "ampeg_decay=0.2 ampeg_sustain=50 ampeg_decay_shape=0 ampeg_decay_zero=0";
    assert_near(gains(straight, "/do play i;", 0.2)(0.1), 0.75, 1e-3);
    let slowed = "ampeg_vel2attack=0.2 ampeg_attack_oncc1=0.2";
    assert_near(gains(slowed, "/do cc i 1 127, play i;", 0.2)(0.1), 0.25, 1e-3);
}

#[test]
fn a_choke_takes_the_time_of_its_mode_and_a_dynamic_release_follows_its_controller() {
    let after_50_ms = |opcodes: &str, message: &str| {
        let sfz = format!("key=60 off_by=1 {opcodes} <region> key=61 group=1 sample=*silence");
        decibels(gains(&sfz, &format!("/do play i 60; 10 /do {message};"), 0.1)(0.06))
    };
    assert!(after_50_ms("ampeg_release=0.9", "play i 61") < -200.0);
    assert_near(after_50_ms("ampeg_release=0.9 off_mode=normal", "play i 61"), -5.0, 0.05);
    assert_near(after_50_ms("off_time=0.45", "play i 61"), -10.0, 0.05);
    let release = "ampeg_release=0.45 ampeg_release_oncc1=0.45";
    assert_near(after_50_ms(release, "off i, cc i 1 127"), -10.0, 0.05);
    assert_near(
        after_50_ms(&format!("{release} ampeg_dynamic=1"), "off i, cc i 1 127"),
        -5.0,
        0.05,
    );
}

#[test]
fn filters_have_their_slopes_and_follow_key_velocity_and_envelope() {
    let at_1_khz = |opcodes: &str| {
        let tone = wav(&sine(1000.0, RATE, 0.3), 48_000, 1);
        let level = rms(&sine(1000.0, RATE, 0.1));
        let [left, _] = render(&format!("pitch_keytrack=0 {opcodes}"), tone, "/do play i 72;", 0.3);
        decibels(rms(during(&left, 0.1, 0.2)) / level)
    };
    for (opcodes, wanted) in [
        ("cutoff=125", -36.1),
        ("cutoff=125 fil_type=lpf_4p", -72.2),
        ("cutoff=1000 fil_type=lpf_1p", -3.0),
        ("cutoff=1000 fil_type=hpf_1p", -3.0),
        ("cutoff=4000 fil_type=hpf_2p", -24.2),
        ("cutoff=1000 resonance=12", 12.0),
        ("cutoff=1000 resonance=12 fil_type=bpf_2p", 0.0),
        ("cutoff=500 fil_type=brf_2p", -1.6),
        ("cutoff=700 fil_type=apf_1p", 0.0),
        ("cutoff=1000 fil_type=lsh fil_gain=-12", -6.0),
        ("cutoff=50 fil_type=hsh fil_gain=6", 6.0),
        ("cutoff=1000 resonance=3 cutoff2=1000 resonance2=4", 7.0),
        ("cutoff=500 resonance=9 fil_keytrack=100", 9.0),
        ("cutoff=250 resonance=9 fil_veltrack=2400", 9.0),
        ("cutoff=250 resonance=9 fileg_depth=4800 fileg_sustain=50", 9.0),
        ("cutoff=500 resonance=9 cutoff_oncc11=1200", 9.0),
        ("eq2_freq=1000 eq2_gain=-9", -9.0),
        ("eq1_freq=500 eq1_gain=8 eq1_bw=2", 4.0),
    ] {
        let got = at_1_khz(opcodes);
        assert!((got - wanted).abs() < 0.15, "{opcodes}: {got}");
    }
}

#[test]
fn pitch_follows_roots_controllers_envelope_and_lfos() {
    let pitch_of = |opcodes: &str| {
        let tone = looped_wav(&sine(440.0, RATE, 0.5), 69, [0, 23_999, 0]);
        let wheel = if opcodes.contains("oncc1") { ", cc i 1 127" } else { "" };
        pitch(&render(opcodes, tone, &format!("/do play i 69{wheel};"), 0.3)[0], RATE)
    };
    for (opcodes, wanted) in [
        ("", 78.0),
        ("pitch_keycenter=sample", 69.0),
        ("key=69 group_tune=50 pitch_veltrack=100 pitch_oncc1=200", 72.5),
        ("key=69 pitcheg_depth=-1200 pitcheg_sustain=50", 63.0),
        ("key=69 lfo01_wave=3 lfo01_freq=1 lfo01_pitch=300", 72.0),
        ("key=69 lfo2_phase=0.75 lfo2_pitch_oncc1=300", 66.0),
        ("key=69 pitchlfo_freq=9 pitchlfo_depth=300 pitchlfo_delay=1", 69.0),
        ("sample=*sine", 69.0),
        ("sample=*saw key=69 transpose=-12", 57.0),
    ] {
        assert!((pitch_of(opcodes) - wanted).abs() < 0.02, "{opcodes}: {}", pitch_of(opcodes));
    }
    let tremolo = gains("amplfo_freq=5 amplfo_depth=6", "/do play i;", 0.2);
    assert_near(decibels(tremolo(0.05)), 6.0, 0.05);
    assert_near(decibels(tremolo(0.15)), -6.0, 0.05);
}

#[test]
fn a_stored_loop_plays_in_its_direction_unless_the_region_says() {
    let frames = |opcodes: &str, direction: u32, score: &str| {
        let ramp = Vec::from_iter((0..4800).map(|frame| frame as f32 / 8192.0));
        let [left, _] = render(opcodes, looped_wav(&ramp, 60, [1000, 2999, direction]), score, 0.2);
        [2500, 3500, 5500, 7500].map(|frame| (left[frame] * 8192.0).round())
    };
    let held = "/do note i 60 127;";
    assert_eq!(frames("", 0, held), [2500.0, 1500.0, 1500.0, 1500.0]);
    assert_eq!(frames("", 1, held), [2500.0, 2499.0, 1500.0, 2499.0]);
    assert_eq!(frames("", 2, held), [2500.0, 2499.0, 2499.0, 2499.0]);
    assert_eq!(frames("loop_mode=no_loop", 0, held), [2500.0, 3500.0, 0.0, 0.0]);
    assert_eq!(frames("loop_start=2000", 0, held), [2500.0, 2500.0, 2500.0, 2500.0]);
    assert_eq!(frames("loop_mode=no_loop direction=reverse", 0, held), [2299.0, 1299.0, 0.0, 0.0]);
    assert_eq!(frames("offset=50 offset_oncc11=50", 0, held), [2600.0, 1600.0, 1600.0, 1600.0]);
    assert_eq!(frames("end=1999", 0, held), [1500.0; 4]);
    let until_released = "loop_mode=loop_sustain ampeg_release=99999";
    let released = format!("{held} 65 /do off i;");
    assert_eq!(frames(until_released, 0, &released), [2500.0, 1500.0, 3500.0, 0.0]);
}

#[test]
fn a_loop_that_opcodes_give_has_its_direction_too() {
    let ramp = Vec::from_iter((0..4800).map(|frame| frame as f32 / 8192.0));
    for (direction, wanted) in [("forward", 1500.0), ("alternate", 2499.0), ("backward", 2499.0)] {
        let opcodes = format!(
            "loop_mode=loop_continuous loop_start=1000 loop_end=2999 loop_type={direction}"
        );
        let [left, _] = render(&opcodes, wav(&ramp, 48_000, 1), "/do play i;", 0.1);
        assert_eq!((left[3500] * 8192.0).round(), wanted, "{direction}");
    }
}

#[test]
fn a_transposed_loop_that_ends_with_its_file_has_no_click() {
    let tone =
        Vec::from_iter((0..2400).map(|frame| (frame as f32 * std::f32::consts::TAU / 100.0).cos()));
    for (first, key) in [(400, 53), (400, 67), (2300, 61), (2300, 90)] {
        let file = looped_wav(&tone, 60, [first, 2399, 0]);
        let [left, _] = render("", file, &format!("/do note i {key} 127;"), 0.6);
        // A pure tone gives each sample from the two before it.
        let step = std::f64::consts::TAU / 100.0 * (f64::from(key - 60) / 12.0).exp2();
        let factor = 2.0 * step.cos() as f32;
        let errors =
            Vec::from_iter(left[500..].windows(3).map(|it| it[0] + it[2] - factor * it[1]));
        assert!(peak(&errors) < 2e-3 && peak(&left[24_000..]) > 0.95, "{key}: {}", peak(&errors));
    }
}

#[test]
fn extreme_values_give_finite_sound() {
    let names = "volume amplitude amplitude_oncc11 amp_veltrack pan width tune pitch_oncc11 offset_oncc11 \
        delay ampeg_attack ampeg_decay_shape ampeg_release cutoff resonance fil_veltrack eq1_gain \
        eq1_bw eq1_freq pitcheg_depth lfo1_freq lfo1_volume lfo1_pitch lfo1_phase off_time loop_end";
    for name in names.split(' ') {
        for value in ["1e30", "-1e30", "0"] {
            let opcodes = format!(
                "cutoff=900 eq1_gain=3 lfo1_pitch=1 ampeg_decay=1 ampeg_sustain=9 {name}={value}"
            );
            let file = looped_wav(&sine(440.0, RATE, 0.02), 60, [9, 99, 1]);
            let sound = render(&opcodes, file, "/do note i 70 9; 20 /do off i;", 0.04);
            assert!(sound.concat().iter().all(|sample| sample.is_finite()), "{opcodes}");
        }
    }
}
