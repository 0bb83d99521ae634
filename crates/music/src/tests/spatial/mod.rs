//! Sounds that are placed in a world.

mod binaural;
mod doppler;
mod handles;
mod levels;
mod voices;

use super::wav;
use santoor_engine::Settings;
use santoor_testkit::measure::{during, rms, sine};
use santoor_testkit::{Player, offline};

const PATCH: &str = "[r /do] -> world = [emitters~ sounds FLAGS] => [dac~]
world.status -> [s /status]
[loadbang] -> {loop tone 1, loop high 1, loop level 1} -> world";
/// The same sounds, as far as a signal can be them.
const SIGNAL: &str =
    "[r /do] -> place = [spatial~ FLAGS] => [dac~]\n[osc~ 1000] -> [*~ 0.5] -> place";

/// Its banks are `tone` and `high` at 1 and 8 kHz, `level` at a steady 0.5, `rise` from 0 to 1 in a second, and `click`.
fn player_with(patch: &str, settings: &Settings) -> Player {
    let rate = settings.sample_rate;
    let rise = Vec::from_iter((0..rate).map(|frame| frame as f32 / rate as f32));
    let sounds = [
        ("sounds/tone.wav", sine(1000.0, rate.into(), 0.1)),
        ("sounds/high.wav", sine(8000.0, rate.into(), 0.1)),
        ("sounds/level.wav", vec![0.5; 4800]),
        ("sounds/rise.wav", rise),
        ("sounds/click.wav", vec![1.0]),
    ];
    let sounds = sounds.map(|(name, samples)| (name, wav(&samples, rate, 1)));
    let others =
        [("main.wire", patch.as_bytes()), ("impulses.sofa", include_bytes!("impulses.sofa"))];
    let files = sounds.iter().map(|(name, bytes)| (*name, &bytes[..])).chain(others);
    Player::with_files(&Vec::from_iter(files), settings)
}

fn world(flags: &str) -> Player {
    player_with(&PATCH.replace("FLAGS", flags), &offline())
}

/// Each line of the script is a message, after its time in ms from the start.
fn score(script: &str) -> String {
    let lines = script.split(';').filter_map(|line| line.trim().split_once(' '));
    let mut lines =
        Vec::from_iter(lines.map(|(ms, message)| (ms.parse::<f64>().unwrap(), message)));
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut last = 0.0;
    lines
        .iter()
        .map(|&(ms, message)| format!("{} /do {message};\n", ms - std::mem::replace(&mut last, ms)))
        .collect()
}

#[track_caller]
fn play(mut player: Player, script: &str, seconds: f64) -> [Vec<f32>; 2] {
    let sound = player.perform(&score(script), seconds);
    assert_eq!(player.diagnostics(), [""; 0]);
    sound
}

#[track_caller]
fn heard(script: &str, seconds: f64) -> [Vec<f32>; 2] {
    play(world(""), script, seconds)
}

#[track_caller]
fn signal(flags: &str, script: &str, seconds: f64) -> [Vec<f32>; 2] {
    play(Player::wire(&SIGNAL.replace("FLAGS", flags)), script, seconds)
}

/// The gains of both sides on a tone, over the last 50 ms.
fn gains(sound: &[Vec<f32>; 2]) -> [f64; 2] {
    let end = sound[0].len() as f64 / 48_000.0;
    sound
        .each_ref()
        .map(|side| rms(during(side, end - 0.05, end)) / rms(&sine(1000.0, 48_000.0, 0.05)))
}

fn total([left, right]: [f64; 2]) -> f64 {
    left.hypot(right)
}

/// Each as `ID WHY`, with its frame.
fn endings(player: &mut Player) -> Vec<(usize, String)> {
    let ending = |line: &String| {
        let (frame, rest) = line.split_once(" /status ended ")?;
        Some((frame.parse().ok()?, rest.into()))
    };
    player.sent().iter().filter_map(ending).collect()
}
