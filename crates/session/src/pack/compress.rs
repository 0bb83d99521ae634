//! Chooses how a sound is encoded, and makes sure that it keeps all that a patch may rely on.

use crate::flac;
use crate::opus::{self, OpusWriter};
use santoor_files::Assets;
use santoor_files::sound::{self, Sound};
use santoor_host::Layout;
use santoor_inspect::used_files::Role;
use std::io;
use std::path::Path;

/// Opus takes every sound for one at 48 kHz, and drops the top sixth of its spectrum. Below this rate that can be heard.
const MIN_FULL_BAND_RATE_HZ: u32 = 44_100;
/// The share of its power that a sound at a lower rate may have there: -40 dB.
const MAX_DROPPED_POWER: f64 = 1e-4;
/// A shorter sound may be a cycle of a waveform, and is small anyway.
const MIN_OPUS_SECONDS: f64 = 0.1;
/// Opus filters a constant offset out, and is not made for levels far over full scale.
const MAX_OPUS_OFFSET: f64 = 0.1;
const MAX_OPUS_PEAK: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coding {
    Opus,
    Flac,
    Unchanged,
}

/// `None` if the file is to stay as it is.
pub fn encode(path: &Path, role: Role, kbps_per_channel: u16) -> Option<(Coding, Vec<u8>)> {
    // What is lossy already would only lose more.
    if role == Role::RawSound || sound::Reader::open(path, None).ok()?.is_lossy() {
        return None;
    }
    let sound =
        sound::read(path).ok().filter(|it| it.warnings.is_empty() && !it.samples.is_empty())?;
    let coding =
        if role == Role::Sound && suits_opus(&sound) { Coding::Opus } else { Coding::Flac };
    let bytes = match coding {
        Coding::Opus => to_opus(&sound, kbps_per_channel).ok()?,
        _ => to_flac(&sound)?,
    };
    let assets = Assets::new();
    assets.insert("copy", &bytes[..]);
    let copy = sound::read(&assets.full_path("copy".as_ref())).ok()?;
    let shape = |it: &Sound| (it.rate, it.channels, it.samples.len(), it.warnings.len());
    let is_alike = shape(&copy) == shape(&sound) && copy.sampler == sound.sampler;
    (is_alike && (coding == Coding::Opus || copy.samples == sound.samples))
        .then_some((coding, bytes))
}

/// Roughly the share of the power that lies in the top sixth of the spectrum.
fn top_power(sound: &Sound) -> f64 {
    let power = |samples: &[f32]| samples.iter().map(|&it| f64::from(it * it)).sum::<f64>();
    let mut filtered = sound.samples.clone();
    // Each difference is a high-pass filter. Together they pass 0.6 at five sixths, and 0.004 at half.
    for _ in 0..16 {
        let later = filtered.iter().skip(sound.channels);
        filtered = filtered.iter().zip(later).map(|(one, next)| 0.5 * (next - one)).collect();
    }
    power(&filtered) / power(&sound.samples).max(f64::MIN_POSITIVE)
}

fn suits_opus(sound: &Sound) -> bool {
    let frames = (sound.samples.len() / sound.channels) as f64;
    let is_centred = |channel| {
        let samples =
            || sound.samples[channel..].iter().step_by(sound.channels).map(|&it| f64::from(it));
        let (mean, power) =
            (samples().sum::<f64>() / frames, samples().map(|it| it * it).sum::<f64>() / frames);
        mean.abs() <= MAX_OPUS_OFFSET * power.sqrt()
    };
    sound.channels <= 2
        && (sound.rate >= MIN_FULL_BAND_RATE_HZ || top_power(sound) <= MAX_DROPPED_POWER)
        && frames >= MIN_OPUS_SECONDS * f64::from(sound.rate)
        && sound.sampler.sustain_loop.is_none()
        && sound.samples.iter().all(|sample| sample.abs() <= MAX_OPUS_PEAK)
        && (0..sound.channels).all(is_centred)
}

/// It is not resampled, so that every frame keeps its number. A comment gives its true rate.
fn to_opus(sound: &Sound, kbps_per_channel: u16) -> io::Result<Vec<u8>> {
    let comments = sound.sampler.comments(Some(sound.rate).filter(|&rate| rate != opus::RATE_HZ));
    let mut writer = OpusWriter::new(Vec::new(), sound.channels, &comments)?;
    // A second of the sound is less than one to Opus if its rate is low, and more if it is high. What then
    // reaches the ear lies elsewhere than Opus expects, so a high rate is given more bits.
    let scale = (opus::RATE_HZ as f32 / sound.rate as f32).clamp(1.0, 1.5);
    let kbps = f32::from(kbps_per_channel) * sound.channels as f32 * scale;
    writer.set_bitrate((kbps as u16).clamp(*opus::KBPS.start(), *opus::KBPS.end()));
    writer.write(&sound.samples)?;
    writer.finish()
}

/// `None` if the samples are no integers of up to 24 bits.
fn to_flac(sound: &Sound) -> Option<Vec<u8>> {
    let layout = Layout { rate_hz: sound.rate, channels: sound.channels.try_into().ok()? };
    let (bits, samples) = [8, 16, 24].into_iter().find_map(|bits| {
        let scale = (1 << (bits - 1)) as f32;
        let whole = |sample: &f32| {
            let scaled = sample * scale;
            (scaled.fract() == 0.0 && (-scale..scale).contains(&scaled)).then_some(scaled as i32)
        };
        Some((bits, sound.samples.iter().map(whole).collect::<Option<Vec<_>>>()?))
    })?;
    flac::encode(&samples, bits, layout, &sound.sampler.comments(None)).ok()
}
