//! Decodes the packets of one stream of Ogg or MPEG audio.

use super::decoder::Spec;
use super::opus::Opus;
use super::vorbis::Vorbis;
use crate::sound::damage::{damaged, unsupported};
use std::io::{self, ErrorKind};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::packet::Packet;

/// Less than a page of Ogg holds, and more than the times of a remuxed file are off by.
const MAX_JUMP_FRAMES: i64 = 1024;
/// More than an encoder pads a stream of Ogg with.
const MAX_PADDING_FRAMES: usize = 1 << 16;

enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Opus),
    Vorbis(Box<Vorbis>),
}

/// One stream of a file. An Ogg file may be a chain of them.
pub struct Link {
    pub track: u32,
    codec: Codec,
    pub spec: Spec,
    /// The frames that an MP3's header counts.
    pub promised: Option<u64>,
    /// The header gives the encoder's delay, and then its count is exact.
    pub is_gapless: bool,
    /// The time at which the next packet should start.
    pub next_time: Option<i64>,
    /// Samples after the time at which their page of Ogg ends.
    padding: Vec<f32>,
}

impl Link {
    pub fn first_of(format: &dyn FormatReader) -> io::Result<Self> {
        let mut tracks = format.tracks().iter();
        let found = tracks.find_map(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
        let (track, settings) =
            found.ok_or_else(|| unsupported("Ogg without Vorbis, Opus or FLAC"))?;
        let spec = Spec {
            rate: settings.sample_rate.unwrap_or(0),
            channels: settings.channels.as_ref().map_or(0, |channels| channels.count()),
        };
        let headers = settings.extra_data.as_deref().unwrap_or_default();
        let codecs = symphonia::default::get_codecs();
        let decoder = || codecs.make_audio_decoder(settings, &Default::default()).map_err(cause);
        let codec = match settings.codec {
            CODEC_ID_OPUS => Codec::Opus(Opus::new(headers)?),
            // symphonia checks the sizes in the headers, which lewton takes on trust.
            CODEC_ID_VORBIS => Codec::Vorbis(Vorbis::new(headers, || decoder().map(drop))?.into()),
            _ => Codec::Symphonia(decoder()?),
        };
        Ok(Self {
            track: track.id,
            codec,
            spec,
            promised: track.num_frames,
            is_gapless: track.delay.is_some(),
            next_time: None,
            padding: Vec::new(),
        })
    }

    pub fn is_lossy(&self) -> bool {
        !matches!(&self.codec, Codec::Symphonia(it) if it.codec_params().codec == CODEC_ID_FLAC)
    }

    /// Ogg drops a page whose checksum is wrong, and only the times show it.
    pub fn skips_to(&self, time: i64) -> bool {
        self.next_time.is_some_and(|next| time.saturating_sub(next) > MAX_JUMP_FRAMES)
    }

    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> io::Result<Spec> {
        match &mut self.codec {
            Codec::Vorbis(vorbis) => vorbis.decode(packet, samples)?,
            Codec::Opus(opus) => opus.decode(packet, samples)?,
            Codec::Symphonia(decoder) => {
                let decoded = decoder.decode(packet).map_err(cause)?;
                decoded.copy_to_vec_interleaved(samples);
                let (rate, channels) = (decoded.spec().rate(), decoded.spec().channels().count());
                return Ok(Spec { rate, channels });
            }
        }
        self.hold_back_padding(packet.trim_end.get() as usize, samples);
        Ok(self.spec)
    }

    /// Decodes a packet only to ready the codec for the next. It may lack what came before.
    pub fn prime(&mut self, packet: &Packet) {
        let _ = self.decode(packet, &mut Vec::new());
        self.padding.clear();
    }

    /// Call it when packets have been left out.
    pub fn reset(&mut self) {
        match &mut self.codec {
            Codec::Vorbis(vorbis) => vorbis.reset(),
            Codec::Symphonia(decoder) => decoder.reset(),
            // Its past fades away by itself.
            Codec::Opus(_) => {}
        }
    }

    /// symphonia trims every page to its time, but only the last has padding. In a file that came from
    /// Matroska the times are rounded, so what was trimmed is put back if sound follows.
    fn hold_back_padding(&mut self, frames: usize, samples: &mut Vec<f32>) {
        let channels = self.spec.channels;
        let trimmed = samples.split_off(samples.len().saturating_sub(frames * channels));
        if !samples.is_empty() || self.padding.len() > MAX_PADDING_FRAMES * channels {
            samples.splice(..0, self.padding.drain(..));
        }
        self.padding.extend(trimmed);
    }
}

pub fn cause(error: Error) -> io::Error {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            io::Error::other("it is cut off")
        }
        Error::IoError(error) => error,
        error => damaged(error),
    }
}
