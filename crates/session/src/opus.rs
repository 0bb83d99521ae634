//! Writes Ogg Opus (RFC 7845) that decodes to exactly as many frames as it was given.

use crate::vorbis_comments;
use ogg::{PacketWriteEndInfo, PacketWriter};
use rusty_opus::{Application, OpusEncoder};
use std::io::{self, Write};
use std::ops::RangeInclusive;

/// The only rate at which Opus counts its frames.
pub const RATE_HZ: u32 = 48_000;
pub const KBPS: RangeInclusive<u16> = 6..=510;
pub const DEFAULT_KBPS_PER_CHANNEL: u16 = 64;
/// 20 ms.
const PACKET_FRAMES: usize = 960;
/// By how much the codec delays the sound.
const DELAY_FRAMES: usize = 120;
/// The sound is continued at both ends for this long. A sudden start or end would spread noise
/// into it, which a loop makes a click.
const EXTENSION_FRAMES: usize = PACKET_FRAMES - DELAY_FRAMES;
/// A decoder drops the first packet.
const PRE_SKIP_FRAMES: u64 = PACKET_FRAMES as u64;
/// The coding noise at the end of a loop does not join that at its start, so these many packets at
/// each end get more bits.
const EDGE_PACKETS: u64 = 2;
const EDGE_BITRATE_FACTOR: i32 = 3;
const PAGE_PACKETS: u64 = 25;
const MAX_PACKET_BYTES: usize = 1276;
/// Fixed, so that the same sound gives the same bytes.
const SERIAL: u32 = u32::from_le_bytes(*b"sntr");

pub struct OpusWriter<W: Write> {
    pages: PacketWriter<'static, W>,
    encoder: Box<OpusEncoder>,
    channels: usize,
    bitrate_bps: i32,
    /// Interleaved samples that are not encoded yet.
    pending: Vec<f32>,
    frames: u64,
    packets: u64,
}

impl<W: Write> OpusWriter<W> {
    /// Each of `comments` has the form `KEY=value`.
    pub fn new(output: W, channels: usize, comments: &[String]) -> io::Result<Self> {
        if !(1..=2).contains(&channels) {
            return Err(io::Error::other("Opus is written in mono or stereo only"));
        }
        // This keeps to the transform codec. The crate does not align its speech codec with that,
        // so a change between the two would shift the sound.
        let encoder = OpusEncoder::new(RATE_HZ as i32, channels, Application::RestrictedLowDelay);
        let mut encoder = Box::new(encoder.map_err(io::Error::other)?);
        encoder.complexity = 10;
        let mut pages = PacketWriter::new(output);
        let tags = [&b"OpusTags"[..], &vorbis_comments::block(comments)].concat();
        for header in [identification_header(channels), tags] {
            pages.write_packet(header, SERIAL, PacketWriteEndInfo::EndPage, 0)?;
        }
        let bitrate_bps = 1000 * i32::from(DEFAULT_KBPS_PER_CHANNEL) * channels as i32;
        let pending = Vec::new();
        Ok(Self { pages, encoder, channels, bitrate_bps, pending, frames: 0, packets: 0 })
    }

    /// The mean for all channels together, within [`KBPS`].
    pub fn set_bitrate(&mut self, kbps: u16) {
        self.bitrate_bps = 1000 * i32::from(kbps);
    }

    pub fn output(&mut self) -> &mut W {
        self.pages.inner_mut()
    }

    /// Takes whole frames.
    pub fn write(&mut self, samples: &[f32]) -> io::Result<()> {
        let packet_samples = PACKET_FRAMES * self.channels;
        for chunk in samples.chunks(packet_samples) {
            let finite = |&sample: &f32| if sample.is_finite() { sample } else { 0.0 };
            self.pending.extend(chunk.iter().map(finite));
            self.frames += (chunk.len() / self.channels) as u64;
            // The last packets wait, since they are encoded differently.
            while self.pending.len() >= (1 + EDGE_PACKETS as usize) * packet_samples {
                self.extend_start();
                self.encode_packet(None)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        let end = continuation(self.pending.rchunks_exact(self.channels), self.channels);
        self.extend_start();
        self.pending.extend(end);
        let packets = (PRE_SKIP_FRAMES + self.frames).div_ceil(PACKET_FRAMES as u64);
        let samples = (packets - self.packets) as usize * PACKET_FRAMES * self.channels;
        self.pending.resize(samples, 0.0);
        while self.packets < packets {
            self.encode_packet(Some(packets - self.packets - 1))?;
        }
        Ok(self.pages.into_inner())
    }

    fn extend_start(&mut self) {
        if self.packets == 0 {
            let start = continuation(self.pending.chunks_exact(self.channels), self.channels);
            self.pending.splice(..0, start.rchunks_exact(self.channels).flatten().copied());
        }
    }

    /// `packets_after` is known only near the end.
    fn encode_packet(&mut self, packets_after: Option<u64>) -> io::Result<()> {
        let is_edge = self.packets.min(packets_after.unwrap_or(u64::MAX)) < EDGE_PACKETS;
        let bitrate_bps = self.bitrate_bps * if is_edge { EDGE_BITRATE_FACTOR } else { 1 };
        self.encoder.bitrate_bps = bitrate_bps.min(1000 * i32::from(*KBPS.end()));
        let (samples, mut packet) = (PACKET_FRAMES * self.channels, vec![0; MAX_PACKET_BYTES]);
        let bytes = self.encoder.encode(&self.pending[..samples], PACKET_FRAMES, &mut packet);
        packet.truncate(bytes.map_err(io::Error::other)?);
        self.pending.drain(..samples);
        self.packets += 1;
        let ending = match packets_after {
            Some(0) => PacketWriteEndInfo::EndStream,
            // The last page is not also the first, where some readers take its time for a late start.
            Some(1) => PacketWriteEndInfo::EndPage,
            _ if self.packets.is_multiple_of(PAGE_PACKETS) => PacketWriteEndInfo::EndPage,
            _ => PacketWriteEndInfo::NormalPacket,
        };
        let granule = (self.packets * PACKET_FRAMES as u64).min(PRE_SKIP_FRAMES + self.frames);
        self.pages.write_packet(packet, SERIAL, ending, granule)
    }
}

/// Continues a sound beyond one end with the same value and slope, and fades that out. `inward`
/// leads from that end into the sound, and the result leads away from it.
fn continuation<'a>(mut inward: impl Iterator<Item = &'a [f32]>, channels: usize) -> Vec<f32> {
    let mut samples = vec![0.0; EXTENSION_FRAMES * channels];
    let Some(edge) = inward.next() else { return samples };
    for (index, (to, from)) in samples.chunks_exact_mut(channels).zip(inward).enumerate() {
        let fade =
            0.5 + 0.5 * (std::f32::consts::PI * index as f32 / EXTENSION_FRAMES as f32).cos();
        for ((to, from), edge) in to.iter_mut().zip(from).zip(edge) {
            *to = (2.0 * edge - from) * fade;
        }
    }
    samples
}

fn identification_header(channels: usize) -> Vec<u8> {
    let (version, gain, mapping_family) = (1, [0, 0], [0]);
    let pre_skip = (PRE_SKIP_FRAMES as u16).to_le_bytes();
    let rate = RATE_HZ.to_le_bytes();
    [&b"OpusHead"[..], &[version, channels as u8], &pre_skip, &rate, &gain, &mapping_family]
        .concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::TAU;

    /// A chord that loops after 4,800 frames, and differs between the channels.
    fn chord(frames: usize, channels: usize) -> Vec<f32> {
        let sample = |index: usize| {
            let (time, channel) = ((index / channels % 4800) as f32 / 48_000.0, index % channels);
            let partial = |hz: f32| 0.2 * (TAU * hz * time + 1.0 + channel as f32).sin();
            [220.0, 330.0, 1250.0].map(partial).iter().sum()
        };
        (0..frames * channels).map(sample).collect()
    }

    fn encoded(sound: &[f32], channels: usize, chunk_frames: usize) -> Vec<u8> {
        let mut writer = OpusWriter::new(Vec::new(), channels, &[]).unwrap();
        sound.chunks(chunk_frames * channels).for_each(|chunk| writer.write(chunk).unwrap());
        writer.finish().unwrap()
    }

    fn decoded(bytes: Vec<u8>) -> Vec<f32> {
        let assets = santoor_files::Assets::new();
        assets.insert("a.opus", bytes);
        let sound = santoor_files::sound::read(&assets.full_path("a.opus".as_ref())).unwrap();
        assert_eq!(sound.warnings, [""; 0]);
        sound.samples
    }

    fn noise_db(sound: &[f32], copy: &[f32]) -> f32 {
        let noise: f32 = sound.iter().zip(copy).map(|(a, b)| (a - b).powi(2)).sum();
        10.0 * (noise / sound.iter().map(|a| a * a).sum::<f32>()).log10()
    }

    #[test]
    fn every_length_comes_back_exactly_and_in_place() {
        for channels in [1, 2] {
            for frames in [1, 119, 959, 960, 961, 2880, 23_040, 24_000, 30_001] {
                let sound = chord(frames, channels);
                let copy = decoded(encoded(&sound, channels, 500));
                assert_eq!(copy.len(), sound.len());
                let noise_db = noise_db(&sound, &copy);
                assert!(frames < 900 || noise_db < -25.0, "{channels} {frames}: {noise_db}");
            }
        }
    }

    #[test]
    fn a_loop_has_no_step_at_its_seam() {
        let sound = chord(48_000, 1);
        let copy = decoded(encoded(&sound, 1, 500));
        let step = |sound: &[f32]| sound[0] - sound[47_999];
        assert!((step(&copy) - step(&sound)).abs() < 0.01, "{} {}", step(&copy), step(&sound));
    }

    #[test]
    fn the_bytes_do_not_depend_on_how_the_sound_is_cut() {
        let sound = chord(10_000, 2);
        assert!(encoded(&sound, 2, 64) == encoded(&sound, 2, 10_000));
    }
}
