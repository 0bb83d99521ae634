//! Ogg and MPEG audio, which symphonia cuts into packets.

use super::decoder::{Decoder, Spec};
use super::ogg_pages::{Ending, check_channel_layout};
use super::opus::Opus;
use super::vorbis::Vorbis;
use crate::sound::damage::{DamagedPlaces, Warnings, cut_off, damaged, unsupported, warn_of_gap};
use crate::sound::input::Input;
use crate::sound::sampler_info::{SamplerInfo, SamplerTags};
use std::io::{self, ErrorKind};
use std::ops::Range;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;
use symphonia::default::formats::{MpaReader, OggReader};

/// Two MP3 frames: more than an encoder pads the end with, or than a count of frames is off by.
const SLACK_FRAMES: u64 = 2304;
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
struct Link {
    track: u32,
    codec: Codec,
    spec: Spec,
    /// The frames that an MP3's header counts.
    promised: Option<u64>,
    /// The header gives the encoder's delay, and then its count is exact.
    is_gapless: bool,
    /// The time at which the next packet should start.
    next_time: Option<i64>,
    /// Samples after the time at which their page of Ogg ends.
    padding: Vec<f32>,
}

impl Link {
    fn first_of(format: &dyn FormatReader) -> io::Result<Self> {
        let mut tracks = format.tracks().iter();
        let found = tracks.find_map(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
        let (track, settings) =
            found.ok_or_else(|| unsupported("Ogg without Vorbis, Opus or FLAC"))?;
        let spec = Spec {
            rate: settings.sample_rate.unwrap_or(0),
            channels: settings.channels.as_ref().map_or(0, |channels| channels.count()),
        };
        let headers = settings.extra_data.as_deref().unwrap_or_default();
        let codec = if settings.codec == CODEC_ID_OPUS {
            Codec::Opus(Opus::new(headers)?)
        } else {
            // This also checks the sizes in a Vorbis header, which lewton takes on trust.
            let codecs = symphonia::default::get_codecs();
            let decoder =
                codecs.make_audio_decoder(settings, &Default::default()).map_err(cause)?;
            if settings.codec == CODEC_ID_VORBIS {
                Codec::Vorbis(Vorbis::new(headers)?.into())
            } else {
                Codec::Symphonia(decoder)
            }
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

    /// Ogg drops a page whose checksum is wrong, and only the times show it.
    fn skips_to(&self, time: i64) -> bool {
        self.next_time.is_some_and(|next| time.saturating_sub(next) > MAX_JUMP_FRAMES)
    }

    fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> io::Result<Spec> {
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

fn cause(error: Error) -> io::Error {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            io::Error::other("it is cut off")
        }
        Error::IoError(error) => error,
        error => damaged(error),
    }
}

pub struct Packets {
    format: Box<dyn FormatReader>,
    link: Link,
    /// How many have been given out.
    frames: u64,
    /// The frames of packets that did not decode. They become silence if sound follows.
    lost_frames: u64,
    damaged_places: DamagedPlaces,
    ending: Ending,
}

impl Packets {
    pub fn ogg(mut input: Input, data: Range<u64>) -> io::Result<Self> {
        check_channel_layout(&input.read(data.start, 64)?)?;
        let ending = Ending::of(&mut input)?;
        let format = OggReader::try_new(input.into_stream(data)?, Default::default());
        Ok(Self { ending, ..Self::new(Box::new(format.map_err(cause)?))? })
    }

    pub fn mpeg(input: Input, data: Range<u64>) -> io::Result<Self> {
        let format = MpaReader::try_new(input.into_stream(data)?, Default::default());
        Self::new(Box::new(
            format.map_err(|_| damaged("it has no MPEG audio at a standard bit rate"))?,
        ))
    }

    fn new(format: Box<dyn FormatReader>) -> io::Result<Self> {
        let (link, damaged_places) = (Link::first_of(&*format)?, DamagedPlaces::default());
        Ok(Self {
            format,
            link,
            frames: 0,
            lost_frames: 0,
            damaged_places,
            ending: Ending::Unknown,
        })
    }

    pub fn spec(&self) -> Spec {
        self.link.spec
    }

    pub fn sampler_info(&mut self) -> SamplerInfo {
        let mut tags = SamplerTags::default();
        for tag in self.format.metadata().current().iter().flat_map(|all| &all.media.tags) {
            tags.add_comment(&tag.raw.key, &tag.raw.value.to_string());
        }
        tags.finish()
    }

    fn next_packet(&mut self) -> io::Result<Option<Packet>> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.link.track => {}
                Err(Error::ResetRequired) => {
                    let link = Link::first_of(&*self.format)?;
                    self.link.spec.require(link.spec)?;
                    self.link = link;
                }
                result => return result.map_err(cause),
            }
        }
    }
}

impl Decoder for Packets {
    fn is_lossy(&self) -> bool {
        !matches!(&self.link.codec, Codec::Symphonia(it) if it.codec_params().codec == CODEC_ID_FLAC)
    }

    fn decode(&mut self, samples: &mut Vec<f32>, warnings: &mut Warnings) -> io::Result<bool> {
        let Some(mut packet) = self.next_packet()? else {
            match self.ending {
                Ending::CutOff => return Err(io::Error::other("it is cut off")),
                Ending::At { track, time }
                    if track == self.link.track && self.link.skips_to(time) =>
                {
                    warn_of_gap(self.frames, warnings);
                }
                _ => {}
            }
            let slack = if self.link.is_gapless { 0 } else { SLACK_FRAMES };
            let promised = self.link.promised.filter(|&all| all > self.frames + slack);
            warnings.extend(promised.map(|promised| cut_off(self.frames, promised)));
            return if self.frames == 0 && self.lost_frames > 0 {
                Err(damaged("no frame decodes"))
            } else {
                Ok(false)
            };
        };
        let (time, length) = (packet.pts.get(), packet.block_dur().get());
        if self.link.skips_to(time) {
            warn_of_gap(self.frames, warnings);
        }
        self.link.next_time = Some(time.saturating_add_unsigned(length));
        // A stream that was cut without encoding it anew starts before time 0.
        let early = Duration::from(time.min(0).unsigned_abs().min(length));
        packet.trim_start = packet.trim_start.max(early);
        // MP3 files that were joined keep the first one's count.
        if self
            .link
            .promised
            .is_some_and(|all| time.max(0) as u64 > all.saturating_add(SLACK_FRAMES))
        {
            (packet.dur, packet.trim_end) = (packet.block_dur(), Duration::ZERO);
        }
        let Ok(spec) = self.link.decode(&packet, samples) else {
            samples.clear();
            self.lost_frames += packet.dur.get().min(1 << 16);
            return self.damaged_places.count().map(|()| true);
        };
        self.link.spec.require(spec)?;
        if self.lost_frames > 0 {
            warn_of_gap(self.frames, warnings);
            let silence = std::mem::take(&mut self.lost_frames) as usize * spec.channels;
            samples.splice(..0, std::iter::repeat_n(0.0, silence));
        }
        self.frames += (samples.len() / spec.channels) as u64;
        Ok(true)
    }
}
