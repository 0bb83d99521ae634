use crate::tests::wav;
use santoor_engine::Settings;
use santoor_testkit::{Player, offline};
use std::ops::Range;

pub const STREAM: &str = "[r /do] -> player = [stream~] => [dac~]\nplayer.status -> [s /status]\n";
pub const MUSIC: &str = "[r /do] -> player = [music~ a.music] => [dac~]
    player.status -> [s /status]\nplayer.cue -> [s /cue]\n";
/// The shortest fade.
pub const DECLICK: usize = 240;

pub type Files<'a> = &'a [(&'a str, Vec<u8>)];

pub fn player_with(patch: &str, files: Files, settings: &Settings) -> Player {
    let files = files.iter().map(|(name, bytes)| (*name, &bytes[..]));
    Player::with_files(&Vec::from_iter(files.chain([("main.wire", patch.as_bytes())])), settings)
}

pub fn streamer(files: Files) -> Player {
    player_with(STREAM, files, &offline())
}

/// Each step is a time in ms and messages to `/do`, as in `0 open a.wav, play; 100 stop`.
pub fn perform(player: &mut Player, steps: &str, seconds: f64) -> [Vec<f32>; 2] {
    let (mut score, mut last_ms) = (String::new(), 0.0);
    for (ms, messages) in steps.split(';').map(|step| step.trim().split_once(' ').unwrap()) {
        let ms: f64 = ms.parse().unwrap();
        let wait = ms - std::mem::replace(&mut last_ms, ms);
        score += &format!("{wait} /do {};\n", messages.replace(',', "; /do"));
    }
    player.perform(&score, seconds)
}

/// Each as `FRAME WORDS`.
#[track_caller]
pub fn reports(player: &mut Player) -> Vec<String> {
    player.sent().iter().map(|line| line.replace(" /status", "").replace(" /cue", "")).collect()
}

/// Every frame has a value of its own, so a wrong one shows.
pub fn noise(seed: u32, frames: usize) -> Vec<f32> {
    let mut state = seed.wrapping_mul(2_654_435_761) | 1;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as f32 / 131_072.0 - 0.25
    };
    (0..frames).map(|_| next()).collect()
}

pub fn mono(samples: &[f32]) -> Vec<u8> {
    wav(samples, 48_000, 1)
}

pub fn tone(hz: f64, rate: u32, frames: Range<usize>) -> Vec<f32> {
    let sample =
        |frame| 0.25 * (std::f64::consts::TAU * hz * frame as f64 / f64::from(rate) + 1.0).sin();
    frames.map(|frame| sample(frame) as f32).collect()
}

pub fn with_chunks(mut file: Vec<u8>, chunks: &[u8]) -> Vec<u8> {
    file.extend(chunks);
    let length = file.len() as u32 - 8;
    file[4..8].copy_from_slice(&length.to_le_bytes());
    file
}

#[track_caller]
pub fn assert_within(sound: &[f32], expected: &[f32], tolerance: f32) {
    assert!(sound.len() >= expected.len(), "{} frames are too few", sound.len());
    for (frame, (sample, expected)) in sound.iter().zip(expected).enumerate() {
        assert!(
            (sample - expected).abs() <= tolerance,
            "frame {frame} is {sample}, not {expected}"
        );
    }
}

#[track_caller]
pub fn assert_starts_with(sound: &[f32], expected: &[f32]) {
    assert_within(sound, expected, 0.0);
}

/// All that follows is silent.
#[track_caller]
pub fn assert_is(sound: &[f32], expected: &[f32]) {
    assert!(sound.len() > expected.len());
    assert_starts_with(sound, &[expected, &vec![0.0; sound.len() - expected.len()]].concat());
}

/// The sum of sounds that start at these frames.
pub fn mix(parts: &[(usize, &[f32])]) -> Vec<f32> {
    let mut sum = vec![0.0; parts.iter().map(|(start, part)| start + part.len()).max().unwrap()];
    for (start, part) in parts {
        sum[*start..].iter_mut().zip(*part).for_each(|(sum, sample)| *sum += sample);
    }
    sum
}
