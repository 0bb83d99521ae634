//! How recordings are stored, shared and mixed down.

use super::support::{perform, wav_16};
use crate::tests::{sampler_with, wav};
use santoor_files::Assets;
use santoor_files::bank::{Collection, Samples};
use santoor_testkit::measure::*;
use santoor_testkit::{allocations, offline};
use std::f32::consts::FRAC_1_SQRT_2;
use std::path::Path;

fn noise(seed: u64, samples: u64) -> Vec<i16> {
    (0..samples).map(|index| crate::pick::mix(seed << 32, index) as i16).collect()
}

/// The banks, as a new engine would load them, and the bytes that they have taken.
fn load(path: &Path) -> (Option<(Collection, Samples)>, isize) {
    let (samples, mut loaded) = (Samples::default(), None);
    let seen = allocations(|| loaded = Some(Collection::load(path, &samples)));
    (loaded.map(|loaded| (loaded, samples)), seen.net_bytes)
}

#[test]
fn sixteen_bits_take_four_bytes_and_once_for_all_engines() {
    let (folder, file) =
        (santoor_testkit::Player::wire("[dac~]").folder, wav_16(&noise(1, 960_000), 2, 0));
    let path = folder.path().join("a.wav");
    std::fs::write(&path, &file).unwrap();
    let sets = [(); 2].map(|()| Assets::new());
    sets.iter().for_each(|assets| assets.insert("a.wav", file.clone()));
    let in_memory = sets.each_ref().map(|assets| assets.locate("a.wav".as_ref()).unwrap());
    for [path, other_path] in [[path.clone(), path], in_memory] {
        let ((first, bytes), (second, more_bytes)) = (load(&path), load(&other_path));
        assert!(
            (3 * 960_000..=4 * 960_000).contains(&bytes) && more_bytes < 10_000,
            "{bytes} {more_bytes}"
        );
        assert!(allocations(|| drop(first)).net_bytes > -10_000);
        assert!(allocations(|| drop(second)).net_bytes < -3 * 960_000);
    }
}

#[test]
fn compressed_files_take_sixteen_bits_and_stay_close() {
    for format in ["flac", "mp3", "ogg", "opus"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/sounds");
        let collection = Collection::load(&folder, &Samples::default());
        let wave = &collection.banks[&santoor_runtime::prelude::Symbol::of(format)].zones[0].sample;
        let santoor_files::bank::Origin::File(path, _) = &wave.origin else { unreachable!() };
        let (decoded, mut stored) =
            (santoor_files::sound::read(path).unwrap(), vec![0.0; wave.left.frames()]);
        wave.left.read(0, &mut stored);
        let errors =
            decoded.samples.iter().step_by(decoded.channels).zip(&stored).map(|(a, b)| a - b);
        assert!(peak(&Vec::from_iter(errors)) <= peak(&stored) / 16_000.0, "{format}");
        assert!(wave.left.bytes() < 4 * stored.len() + 1000, "{format}");
    }
}

#[test]
fn sixteen_bits_play_exactly_and_transpose_as_floats_do() {
    let mut steps = noise(2, 20_000);
    steps[..300].fill(0);
    steps[400..402].copy_from_slice(&[i16::MIN, i16::MAX]);
    let floats = Vec::from_iter(steps.iter().map(|step| f32::from(*step) / 32_768.0));
    let files = [("s/steps.wav", wav_16(&steps, 1, 0)), ("s/floats.wav", wav(&floats, 48_000, 1))];
    let mut player = sampler_with("s", &files, &offline());
    assert!(
        perform(&mut player, "loop steps 1; loop floats 1; play steps", 0.4)[0] == floats[..19_200]
    );
    for note in [23, 59, 63, 67, 71, 80, 100, 130] {
        let messages =
            format!("stop 0; reverse {}; play steps {note} 1 -1; play floats {note} 1 1", note % 2);
        let [left, right] = perform(&mut player, &messages, 0.6);
        let errors = Vec::from_iter(left.iter().zip(&right).map(|(a, b)| a - b));
        assert!(rms(&left) > 0.03 && decibels(rms(&errors)) < -90.0, "{note}");
    }
}

#[test]
fn further_channels_are_mixed_down_by_their_speakers() {
    let ([left, right, none], half) = ([[1.0, 0.0], [0.0, 1.0], [0.0; 2]], FRAC_1_SQRT_2);
    let [centre, rear_left, rear_right] = [[half; 2], [half, 0.0], [0.0, half]];
    let layouts: [(u32, &[[f32; 2]]); 5] = [
        (0, &[left, right, centre]),
        (0, &[left, right, rear_left, rear_right]),
        (0, &[left, right, centre, none, rear_left, rear_right]),
        (0x107, &[left, right, centre, [0.5; 2]]),
        (0x63f, &[left, right, centre, none, rear_left, rear_right, rear_left, rear_right]),
    ];
    for (mask, expected) in layouts {
        let count = expected.len();
        let alone =
            (0..count * count).map(|index| if index / count == index % count { 16_384 } else { 0 });
        let files = [("s/a.wav", wav_16(&Vec::from_iter(alone), count as u16, mask))];
        let sound = perform(&mut sampler_with("s", &files, &offline()), "play a", 0.01);
        for (channel, weights) in expected.iter().enumerate() {
            (0..2).for_each(|side| {
                assert_near(sound[side][channel].into(), f64::from(weights[side]) / 2.0, 1e-4)
            });
        }
    }
}
