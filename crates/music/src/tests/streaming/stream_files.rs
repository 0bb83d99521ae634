//! The formats that `[stream~]` plays, whole and damaged.

use super::support::*;
use crate::tests::wav;
use santoor_files::{Assets, sound};
use santoor_testkit::measure::peak;
use santoor_testkit::{Player, offline};

/// Each lasts 4 s. The first loops from frame 100,000 to 150,000.
const SWEEPS: [&[u8]; 3] = [
    include_bytes!("../../../../files/src/sound/tests/sweep.ogg"),
    include_bytes!("../../../../files/src/sound/tests/sweep.opus"),
    include_bytes!("../../../../files/src/sound/tests/sweep.mp3"),
];
const TONES: [&[u8]; 3] = [
    include_bytes!("../../../../../tests/sounds/flac/69.flac"),
    include_bytes!("../../../../../tests/sounds/aiff/69.aiff"),
    include_bytes!("../../../../../tests/sounds/alac/69.caf"),
];

/// The file as `a` in memory, with an engine at its rate, and its samples.
fn at_own_rate(file: &[u8]) -> (Player, Vec<f32>) {
    let assets = Assets::new();
    assets.insert("a", file);
    assets.insert("main.wire", STREAM.as_bytes());
    let decoded = sound::read(&assets.locate("a".as_ref()).unwrap()).unwrap();
    let settings = offline().with(|it| (it.sample_rate, it.assets) = (decoded.rate, Some(assets)));
    let mut player = Player::wire("[dac~]");
    (player.engine, player.controller) = santoor_engine::open("main.wire", &settings).unwrap();
    player.controller.send("/do", &["open".into(), "a".into()]).unwrap();
    (player, decoded.samples)
}

fn send(player: &mut Player, selector: &str, numbers: &[f64]) {
    let words = [selector.into()].into_iter().chain(numbers.iter().map(|&number| number.into()));
    player.controller.send("/do", &Vec::from_iter(words)).unwrap();
}

#[test]
fn every_format_loops_with_no_gap_from_memory() {
    for file in SWEEPS.into_iter().chain(TONES) {
        let (mut player, samples) = at_own_rate(file);
        send(&mut player, "loop", &[1.0]);
        send(&mut player, "play", &[]);
        let looped = if file == SWEEPS[0] { 100_000..150_000 } else { 0..samples.len() };
        let expected =
            [&samples[..looped.end], &samples[looped.clone()], &samples[looped]].concat();
        assert_starts_with(&player.play(expected.len() / 64 + 1)[0], &expected);
        assert_eq!(player.diagnostics(), [""; 0]);
    }
}

#[test]
fn every_format_seeks_and_loops_far_into_the_file() {
    for file in SWEEPS {
        let (mut player, samples) = at_own_rate(file);
        let second = samples.len() / 4;
        send(&mut player, "seek", &[3000.0]);
        send(&mut player, "loop", &[2000.0, 4000.0]);
        send(&mut player, "play", &[]);
        let expected = [&samples[3 * second + DECLICK..], &samples[2 * second..]].concat();
        assert_within(&player.play(3 * second / 64 + 1)[0][DECLICK..], &expected, 1e-5);
    }
}

#[test]
fn a_file_that_is_cut_off_is_named_and_plays_to_its_end() {
    let long = mono(&noise(1, 100_000));
    for whole in SWEEPS.into_iter().chain([&long[..], TONES[0]]) {
        let (mut player, samples) = at_own_rate(&whole[..whole.len() * 3 / 4]);
        send(&mut player, "play", &[]);
        assert_is(&player.play(3000)[0], &samples);
        let diagnostics = player.diagnostics();
        assert!(
            matches!(&diagnostics[..], [only] if only.contains("a: it is cut off")),
            "{diagnostics:?}"
        );
        assert_eq!(reports(&mut player), ["0 ready".into(), format!("{} done", samples.len())]);
    }
}

#[test]
fn a_damaged_mp3_is_called_damaged_and_does_not_blast() {
    let play = |file: &[u8]| {
        let (mut player, _) = at_own_rate(file);
        send(&mut player, "play", &[]);
        let [sound, _] = player.play(3000);
        let diagnostics = player.diagnostics();
        let is_damaged = diagnostics.iter().all(|line| line.contains("a: it is damaged"));
        assert!(is_damaged && !diagnostics.is_empty(), "{diagnostics:?}");
        sound
    };
    for start in [4000, 5000, 6000, 7000] {
        let mut file = SWEEPS[2].to_vec();
        file[start..start + 300].fill(0);
        assert!(peak(&play(&file)) <= 2.0);
    }
    // The top bits of one frame's global gain.
    let (mut file, whole) = (SWEEPS[2].to_vec(), at_own_rate(SWEEPS[2]).1);
    let frame = 8000 + file[8000..].windows(2).position(|sync| sync == b"\xff\xfb").unwrap();
    file[frame + 8] |= 1;
    file[frame + 9] |= 0xfe;
    let sound = play(&file);
    assert!(peak(&sound) <= peak(&whole));
    assert_is(&sound[100_000..], &whole[100_000..]);
}

#[test]
fn a_stem_that_cannot_be_played_is_named_and_the_others_keep_their_numbers() {
    let file = noise(1, 1000);
    let files = [
        ("a", mono(&file)),
        ("text", b"no sound".into()),
        ("slow", wav(&file, 10, 1)),
        ("empty", mono(&[])),
    ];
    for (name, error) in [
        ("gone", "cannot find the file gone"),
        ("text", "cannot read"),
        ("slow", "its rate is 10 Hz"),
        ("empty", "no sound"),
    ] {
        let mut player = streamer(&files);
        let steps = format!("0 open {name} a a, gain 1 0 0, play; 100 open {name}, loop 1, play");
        assert_is(&perform(&mut player, &steps, 0.2)[0], &file);
        let diagnostics = player.diagnostics();
        assert!(matches!(&diagnostics[..], [only] if only.contains(error)), "{diagnostics:?}");
        assert_eq!(reports(&mut player), ["0 ready", "1000 done", "4800 done"]);
    }
}

#[test]
fn surround_is_mixed_down_and_samples_that_are_not_finite_are_silent() {
    let frames = [[0.1, 0.0, 0.2, 0.9, 0.0, 0.3], [f32::NAN; 6]];
    let mut player = streamer(&[("a", wav(frames.as_flattened(), 48_000, 6))]);
    let [left, right] = perform(&mut player, "0 open a, play", 0.01);
    assert_within(&[left[0], right[0], left[1]], &[0.2414, 0.3536, 0.0], 1e-4);
}

#[test]
fn a_file_that_goes_away_while_it_is_needed_is_named() {
    let mut player = streamer(&[("a", mono(&[0.5; 48_000]))]);
    perform(&mut player, "0 open a, play", 1.1);
    std::fs::remove_file(player.folder.path().join("a")).unwrap();
    perform(&mut player, "0 play", 1.1);
    let diagnostics = player.diagnostics();
    assert!(
        matches!(&diagnostics[..], [only] if only.contains("cannot read on in")),
        "{diagnostics:?}"
    );
}

#[test]
fn adpcm_loops_without_the_padding_of_its_last_block() {
    // One block of 505 frames that start at 0.5, of which 300 are sound.
    let format = [0x11, 1, 48_000, 0, 0, 0, 256, 4, 2, 505].map(u16::to_le_bytes).concat();
    let chunks = [
        b"fmt \x14\0\0\0",
        &format[..],
        b"fact\x04\0\0\0\x2c\x01\0\0data\0\x01\0\0\0\x40\0\0",
        &[0x11; 252],
    ];
    let file = with_chunks(b"RIFF\0\0\0\0WAVE".into(), &chunks.concat());
    let mut player =
        player_with(&STREAM.replace("stream~", "stream~ a"), &[("a", file)], &offline());
    let [sound, _] = perform(&mut player, "0 loop 1, play", 0.02);
    assert_eq!((sound[0], sound[300], sound[600]), (0.5, 0.5, 0.5));
    assert!(sound[299] > 0.5);
    assert_eq!(reports(&mut player)[..2], ["0 ready", "300 wrap"]);
}
