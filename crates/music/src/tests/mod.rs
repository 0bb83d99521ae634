//! The music classes and the embedded abstractions, tested by what they send and play.

mod abstractions;
mod banks;
mod choices;
mod clips;
mod effects;
mod names;
mod sampler;
mod time;

use santoor_testkit::Player;

/// What a patch sends to `/` names while a score plays.
fn sent(patch: &str, score: &str, seconds: f64) -> Vec<String> {
    let mut player = Player::wire(patch);
    player.perform(score, seconds);
    player.sent()
}

/// Without their frames and receivers.
fn words(lines: &[String]) -> Vec<&str> {
    lines.iter().map(|line| line.splitn(3, ' ').nth(2).unwrap_or("")).collect()
}

#[track_caller]
fn sound(patch: &str, score: &str, seconds: f64) -> [Vec<f32>; 2] {
    let mut player = Player::wire(patch);
    let sound = player.perform(score, seconds);
    assert_eq!(player.diagnostics(), [""; 0]);
    sound
}

fn wav(samples: &[f32], sample_rate: u32, channels: u16) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 32, sample_format };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    samples.iter().for_each(|sample| writer.write_sample(*sample).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

/// `/do` reaches the sampler, and its status leaves as `/status`.
fn sampler_with(
    arguments: &str,
    files: &[(&str, Vec<u8>)],
    settings: &santoor_engine::Settings,
) -> Player {
    let patch = format!(
        "[r /do] -> player = [sampler~ {arguments}] => [dac~]\nplayer.status -> [s /status]"
    );
    let files = files.iter().map(|(name, bytes)| (*name, &bytes[..]));
    Player::with_files(&Vec::from_iter(files.chain([("main.wire", patch.as_bytes())])), settings)
}
