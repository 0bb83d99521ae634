//! Binaural sound, against the SOFA files.
//!
//! `impulses.sofa` was written for these tests with netCDF4. Each of its responses is one or two impulses. In `early.sofa` they
//! are at tap 0, the delays are negative and fractional, the rate is an integer, and the type of its positions is a string.

use super::*;
use santoor_files::sofa;
use santoor_testkit::measure::{Spectrum, assert_near, decibels, largest_step, peak};
use santoor_testkit::{assert_same_sound, simd_levels};

fn response(flags: &str, settings: &Settings, script: &str, position: &str) -> [Vec<f32>; 2] {
    let player = player_with(&PATCH.replace("FLAGS", flags), settings);
    play(player, &format!("{script}; 0 start a click {position}"), 0.03)
}

#[test]
fn a_click_gives_the_files_response_for_its_direction() {
    let responses = sofa::read(None, 44_100).unwrap();
    assert_eq!(responses.len(), 710);
    for simd in simd_levels() {
        let settings =
            offline().with(|it| (it.sample_rate, it.internal.optimisations.simd) = (44_100, simd));
        for ([right, up, forward], ears) in responses.iter().step_by(59) {
            let sound =
                response("-layout binaural", &settings, "", &format!("{right} {up} {}", -forward));
            for (sound, ear) in sound.iter().zip(ears) {
                assert_same_sound(&sound[..512], ear, "a response");
                assert!(peak(&sound[512..]) < 1e-6);
            }
        }
    }
}

#[test]
fn delays_and_levels_are_the_files_at_any_rate() {
    // Read from the file with h5py: each ear's first sample over a tenth of its peak, and its energy, at 44.1 kHz.
    let measured = [
        ("0 0 -1", [38.0, 38.0], [0.996, 0.996]),
        ("-0.5 0 -0.866", [33.0, 44.0], [1.914, 0.2735]),
        ("1 0 0", [56.0, 29.0], [0.1684, 2.541]),
        ("0 0 1", [40.0, 40.0], [0.5348, 0.5348]),
    ];
    for rate in [44_100, 48_000, 96_000] {
        let ratio = f64::from(rate) / 44_100.0;
        for (position, onsets, energies) in measured {
            let ears = response(
                "-layout binaural",
                &offline().with(|it| it.sample_rate = rate),
                "",
                position,
            );
            let onset = ears.each_ref().map(|ear| {
                let threshold = 0.1 * peak(ear);
                ear.iter().position(|it| it.abs() > threshold).unwrap() as f64 / ratio
            });
            assert_near(onset[0] - onset[1], onsets[0] - onsets[1], 1.2);
            assert_near(onset[0], onsets[0], 1.5);
            for (ear, energy) in ears.iter().zip(energies) {
                assert_near(
                    decibels(rms(ear) * (ear.len() as f64 * ratio / energy).sqrt()),
                    0.0,
                    0.1,
                );
            }
        }
    }
}

#[test]
fn a_file_of_ones_own_plays_with_its_delays_and_from_its_far_field() {
    let cases = [
        ("", "0 0 -1", [&[(15, 0.5)][..], &[(15, 0.5)]]),
        ("", "-2 0 0", [&[(10, 0.4)], &[(40, 0.1)]]),
        ("", "0.9 0.1 0.1", [&[(50, 0.1)], &[(10, 0.9)]]),
        ("", "0 1 0", [&[(10, 0.3), (90, -0.25)]; 2]),
        ("0 spread click 360", "1 0 0", [&[(15, 0.5)]; 2]),
    ];
    for (script, position, wanted) in cases {
        for (ear, impulses) in
            response("-sofa impulses.sofa", &offline(), script, position).iter().zip(wanted)
        {
            let mut wanted = vec![0.0; ear.len()];
            impulses.iter().for_each(|&(frame, level)| wanted[frame] = level);
            assert_same_sound(ear, &wanted, position);
        }
    }
}

#[test]
fn responses_that_start_at_once_keep_their_levels_and_their_fractions_of_delay() {
    for rate in [44_100, 48_000, 96_000] {
        let assets = santoor_files::Assets::new();
        assets.insert("it.sofa", &include_bytes!("early.sofa")[..]);
        let responses = sofa::read(assets.locate("it.sofa".as_ref()).as_deref(), rate).unwrap();
        let (direction, ears) = &responses[1];
        assert_eq!(*direction, [-1.0, 0.0, 0.0]);
        let [(left, left_at), (right, right_at)] = ears.each_ref().map(|ear| {
            let turn = std::f64::consts::TAU * 500.0 / f64::from(rate);
            let part = |wave: fn(f64) -> f64| {
                (0..).zip(ear).map(|(at, tap)| f64::from(*tap) * wave(turn * f64::from(at))).sum()
            };
            let (real, imaginary): (f64, f64) = (part(f64::cos), part(f64::sin));
            (real.hypot(imaginary), imaginary.atan2(real) / turn * 48_000.0 / f64::from(rate))
        });
        assert_near(left, 0.8, 0.01);
        assert_near(right, 0.2, 0.003);
        assert_near(right_at - left_at, 12.75, 0.05);
    }
}

#[test]
fn a_signal_sounds_as_an_emitter_does() {
    let emitted = gains(&play(world("-layout binaural"), "0 start a tone 3 1 2", 0.1));
    let placed = gains(&signal("3 1 2 -layout binaural", "", 0.1));
    (0..2).for_each(|side| assert_near(placed[side], emitted[side], 1e-4));
    assert!(emitted[1] > 1.5 * emitted[0]);
}

#[test]
fn a_sound_that_circles_or_jumps_does_not_click() {
    let update = |frame: u32| {
        let angle = f64::from(frame) / 15.0;
        format!("{} move a {} 0 {};", f64::from(frame) / 0.06, angle.sin(), angle.cos())
    };
    let circle = String::from_iter((0..60).map(update));
    for script in [&circle[..], "400 move a -1 0 0; 700 move a 0 0 0"] {
        for ear in play(world("-layout binaural"), &format!("0 start a tone 1 0 0; {script}"), 1.0)
        {
            let ear = during(&ear, 0.2, 1.0);
            assert!(largest_step(ear) < 0.14 * peak(ear));
            let spectrum = Spectrum::of(ear, 48_000.0);
            assert!(
                decibels(spectrum.greatest(2000.0, 20_000.0) / spectrum.greatest(900.0, 1100.0))
                    < -75.0
            );
        }
    }
}

#[test]
fn a_missing_or_damaged_file_is_named_and_the_built_in_head_plays() {
    let whole = include_bytes!("impulses.sofa");
    let built_in = gains(&signal("1 0 0 -layout binaural", "", 0.1));
    for (name, bytes) in
        [("other.sofa", &whole[..]), ("it.sofa", &whole[..4000]), ("it.sofa", b"text")]
    {
        let patch = SIGNAL.replace("FLAGS", "1 0 0 -sofa it.sofa");
        let mut player =
            Player::with_files(&[("main.wire", patch.as_bytes()), (name, bytes)], &offline());
        assert_eq!(gains(&player.play(75)), built_in);
        let diagnostics = player.diagnostics();
        assert!(
            matches!(&diagnostics[..], [it] if it.contains("it.sofa") && it.contains("main.wire:1")),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn no_damaged_byte_makes_the_reader_panic() {
    let (whole, assets) = (include_bytes!("impulses.sofa"), santoor_files::Assets::new());
    let mut refused = 0;
    for index in (0..whole.len()).step_by(3) {
        let mut bytes = whole.to_vec();
        bytes[index] ^= [0xff, 0x01, 0x80, 0x10][index % 4];
        assets.insert("it.sofa", bytes);
        refused +=
            usize::from(sofa::read(assets.locate("it.sofa".as_ref()).as_deref(), 48_000).is_err());
    }
    assert!(refused > 100, "only {refused} were refused");
}
