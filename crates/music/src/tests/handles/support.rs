//! A folder of sounds that are easy to measure.

use crate::tests::{sampler_with, wav};
use santoor_engine::Settings;
use santoor_testkit::measure::{RATE, sine};
use santoor_testkit::{Player, offline};

const SFZ: &str = "<region> key=60 sample=flat.wav <region> key=60 sample=blip.wav
    <region> key=62 sample=flat.wav group=1 off_by=1 ampeg_release=0.05
    <region> key=62 sample=blip.wav trigger=release
    <region> key=69 sample=tone.wav loop_mode=loop_continuous";

/// `flat` is 0.5 for a second, `blip` 0.25 for 10 ms, `rise` goes from 0 to 1 in a second, and `tone` is note 69.
pub fn game_with(flags: &str, settings: &Settings) -> Player {
    let rise = Vec::from_iter((0..48_000).map(|frame| frame as f32 / 48_000.0));
    let files = [
        ("s/flat.wav", wav(&[0.5; 48_000], 48_000, 1)),
        ("s/blip.wav", wav(&[0.25; 480], 48_000, 1)),
        ("s/rise.wav", wav(&rise, 48_000, 1)),
        ("s/tone.wav", wav(&sine(440.0, RATE, 1.0), 48_000, 1)),
        ("s/kit.sfz", SFZ.into()),
    ];
    sampler_with(&format!("s {flags}"), &files, settings)
}

pub fn game(flags: &str) -> Player {
    game_with(flags, &offline())
}

/// Each message goes to the sampler, after the milliseconds that it may start with.
pub fn perform(player: &mut Player, messages: &str, seconds: f64) -> [Vec<f32>; 2] {
    let line = |message: &str| match message.trim().split_once(' ') {
        Some((ms, rest)) if ms.parse::<f64>().is_ok() => format!("{ms} /do {rest};"),
        _ => format!("/do {message};"),
    };
    player.perform(&String::from_iter(messages.split(';').map(line)), seconds)
}

/// What has followed a selector on the status outlet since the last call, with all digits.
pub fn status(player: &mut Player, selector: &str) -> Vec<String> {
    let rest = |line: String| Some(line.strip_prefix(selector)?.trim().to_owned());
    let events = player.events();
    let lines = events
        .iter()
        .map(|event| Vec::from_iter(event.message.iter().map(ToString::to_string)).join(" "));
    lines.filter_map(rest).collect()
}

/// 16-bit frames at 48 kHz. A mask of 0 names no speakers.
pub fn wav_16(samples: &[i16], channels: u16, mask: u32) -> Vec<u8> {
    let (bytes, frame) = (2 * samples.len() as u32, 2 * u32::from(channels));
    let format = [0xfffe | u32::from(channels) << 16, 48_000, 48_000 * frame, frame | 16 << 16];
    let extension = [22 | 16 << 16, mask, 1, 0x0010_0000, 0xaa00_0080, 0x719b_3800];
    let mut file = [b"RIFF", &(bytes + 60).to_le_bytes()[..], b"WAVEfmt \x28\0\0\0"].concat();
    file.extend(format.into_iter().chain(extension).flat_map(u32::to_le_bytes));
    file.extend(b"data".iter().chain(&bytes.to_le_bytes()));
    file.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
    file
}
