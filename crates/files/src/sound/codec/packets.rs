//! Ogg and MPEG audio, which symphonia cuts into packets.

use super::decoder::{Decoder, Spec};
use super::link::{Link, cause};
use super::ogg_pages::{Ending, check_channel_layout};
use super::ogg_search::PageSearch;
use crate::sound::damage::{DamagedPlaces, Warnings, cut_off, damaged, lacks_frames, warn_of_gap};
use crate::sound::input::{Fields, Input};
use crate::sound::sampler_info::{SamplerInfo, SamplerTags};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;
use symphonia::default::formats::{MpaReader, OggReader};

/// Two MP3 frames: more than an encoder pads the end with, or than a count of frames is off by.
const SLACK_FRAMES: u64 = 2304;
/// No packet of Vorbis, Opus or MP3 is longer.
const MAX_PACKET_FRAMES: i64 = 1 << 13;
/// Decoding starts this far ahead of a skip's end. Opus takes the longest to settle.
const PRE_ROLL_FRAMES: i64 = 1 << 15;
/// Room for the tags at the end of an MP3.
const MAX_TAG_BYTES: u64 = 1024;
/// MPEG audio has no checksum, but a frame that peaks 12 dB over full scale is no music.
const GARBLED_PEAK: f32 = 4.0;
/// Leaves a loud master room for its overshoot.
const MAX_MPEG_PEAK: f32 = 2.0;

enum Format {
    Ogg {
        path: PathBuf,
        start: u64,
    },
    /// It is whole if it has as many bytes as its header says.
    Mpeg {
        is_whole: bool,
    },
}

pub struct Packets {
    format: Format,
    reader: Box<dyn FormatReader>,
    link: Link,
    /// The time of the first frame, once that has been decoded.
    origin: Option<i64>,
    /// How many have been given out.
    frames: u64,
    /// The frames of packets that did not decode. They become silence if sound follows.
    lost_frames: u64,
    damaged_places: DamagedPlaces,
    /// Whether the last frame of MPEG audio was far too loud.
    is_garbled: bool,
    ending: Ending,
}

/// The time at which the sound of a packet ends.
fn end_of(packet: &Packet) -> i64 {
    packet.pts.get().saturating_add_unsigned(packet.trim_start.get() + packet.dur.get())
}

/// The length of the whole stream, if a Xing header in its first frame gives that.
fn promised_bytes(first_frame: &[u8]) -> Option<u64> {
    let start = first_frame.windows(4).position(|name| name == b"Xing" || name == b"Info")?;
    let header = Fields::big(&first_frame[start..]);
    (header.number(4..8) & 3 == 3).then(|| header.number(12..16))
}

impl Packets {
    pub fn ogg(mut input: Input, data: Range<u64>) -> io::Result<Self> {
        check_channel_layout(&input.read(data.start, 64)?)?;
        let ending = Ending::of(&mut input)?;
        let format = Format::Ogg { path: input.path.clone(), start: data.start };
        let reader = OggReader::try_new(input.into_stream(Vec::new(), data)?, Default::default());
        Ok(Self { ending, ..Self::new(format, Box::new(reader.map_err(cause)?))? })
    }

    pub fn mpeg(mut input: Input, data: Range<u64>) -> io::Result<Self> {
        let is_whole = promised_bytes(&input.read(data.start, 64)?)
            .is_some_and(|bytes| (bytes..bytes + MAX_TAG_BYTES).contains(&(data.end - data.start)));
        let reader = MpaReader::try_new(input.into_stream(Vec::new(), data)?, Default::default())
            .map_err(|_| damaged("it has no MPEG audio at a standard bit rate"))?;
        Self::new(Format::Mpeg { is_whole }, Box::new(reader))
    }

    fn new(format: Format, reader: Box<dyn FormatReader>) -> io::Result<Self> {
        let (link, damaged_places) = (Link::first_of(&*reader)?, DamagedPlaces::default());
        Ok(Self {
            format,
            reader,
            link,
            origin: None,
            frames: 0,
            lost_frames: 0,
            damaged_places,
            is_garbled: false,
            ending: Ending::Unknown,
        })
    }

    pub fn spec(&self) -> Spec {
        self.link.spec
    }

    pub fn sampler_info(&mut self) -> SamplerInfo {
        let mut tags = SamplerTags::default();
        for tag in self.reader.metadata().current().iter().flat_map(|all| &all.media.tags) {
            tags.add_comment(&tag.raw.key, &tag.raw.value.to_string());
        }
        tags.finish()
    }

    fn next_packet(&mut self) -> io::Result<Option<Packet>> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.link.track => {}
                Err(Error::ResetRequired) => {
                    let link = Link::first_of(&*self.reader)?;
                    self.link.spec.require(link.spec)?;
                    self.link = link;
                }
                Ok(Some(packet)) if matches!(self.format, Format::Mpeg { .. }) => {
                    return Ok(Some(self.trim_mpeg(packet)));
                }
                result => return result.map_err(cause),
            }
        }
    }

    /// symphonia leaves what it trims in the duration of an MPEG packet, unlike in that of an Ogg one.
    fn trim_mpeg(&self, mut packet: Packet) -> Packet {
        // Files that were joined keep the first one's count.
        let time = packet.pts.get().max(0) as u64;
        let is_joined =
            self.link.promised.is_some_and(|all| time > all.saturating_add(SLACK_FRAMES));
        let rest = packet.dur.saturating_sub(packet.trim_start);
        packet.trim_end = if is_joined { Duration::ZERO } else { packet.trim_end.min(rest) };
        packet.dur = rest.saturating_sub(packet.trim_end);
        packet
    }

    /// Silences a garbled frame and the next, which overlaps it.
    fn limit_mpeg(&mut self, samples: &mut [f32], warnings: &mut Warnings) {
        let is_garbled = !samples.iter().all(|sample| sample.abs() <= GARBLED_PEAK);
        if std::mem::replace(&mut self.is_garbled, is_garbled) || is_garbled {
            warn_of_gap(self.frames, warnings);
            samples.fill(0.0);
        }
        samples.iter_mut().for_each(|sample| *sample = sample.clamp(-MAX_MPEG_PEAK, MAX_MPEG_PEAK));
    }

    /// `None` for MPEG audio, and for a chain, whose times start anew with each link.
    fn page_search(&self) -> io::Result<Option<PageSearch>> {
        let Format::Ogg { path, start } = &self.format else { return Ok(None) };
        PageSearch::new(Input::open(path)?, *start, self.link.track)
    }

    /// Reads on to within a packet of `time`, or to the end, and decodes only the pre-roll. Gives the
    /// time that it has reached.
    fn pass_packets(&mut self, time: i64, mut reached: i64) -> i64 {
        self.link.reset();
        // The next `decode` meets the same error, and reports it.
        while reached < time - MAX_PACKET_FRAMES
            && let Ok(Some(packet)) = self.next_packet()
        {
            self.link.next_time =
                Some(packet.pts.get().saturating_add_unsigned(packet.block_dur().get()));
            if packet.dur > Duration::ZERO {
                reached = end_of(&packet);
            }
            if reached > time - PRE_ROLL_FRAMES {
                self.link.prime(&packet);
            }
        }
        reached
    }
}

impl Decoder for Packets {
    fn is_lossy(&self) -> bool {
        self.link.is_lossy()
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
            warnings.extend(promised.map(|promised| match self.format {
                Format::Mpeg { is_whole: true } => lacks_frames(self.frames, promised),
                _ => cut_off(self.frames, promised),
            }));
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
        let packet_end = end_of(&packet);
        // A stream that was cut without encoding it anew starts before time 0.
        let early = Duration::from(time.min(0).unsigned_abs().min(length));
        packet.trim_start = packet.trim_start.max(early);
        let Ok(spec) = self.link.decode(&packet, samples) else {
            samples.clear();
            self.lost_frames += packet.dur.get().min(1 << 16);
            return self.damaged_places.count().map(|()| true);
        };
        self.link.spec.require(spec)?;
        if let Format::Mpeg { .. } = self.format {
            self.limit_mpeg(samples, warnings);
        }
        if self.lost_frames > 0 {
            warn_of_gap(self.frames, warnings);
            let silence = std::mem::take(&mut self.lost_frames) as usize * spec.channels;
            samples.splice(..0, std::iter::repeat_n(0.0, silence));
        }
        self.frames += (samples.len() / spec.channels) as u64;
        if self.origin.is_none() && self.frames > 0 {
            self.origin = Some(packet_end.saturating_sub_unsigned(self.frames));
        }
        Ok(true)
    }

    fn skip(&mut self, frame: u64) -> io::Result<Option<u64>> {
        let Some(origin) = self.origin else { return Ok(None) };
        let [present, time] = [self.frames, frame].map(|it| origin.saturating_add_unsigned(it));
        if time.saturating_sub(present) < 2 * PRE_ROLL_FRAMES {
            return Ok(None);
        }
        if let Format::Ogg { .. } = self.format {
            let Some(search) = self.page_search()? else { return Ok(None) };
            if let Some(stream) = search.stream_from(present..time - PRE_ROLL_FRAMES)? {
                self.reader =
                    Box::new(OggReader::try_new(stream, Default::default()).map_err(cause)?);
            }
        }
        self.frames = self.pass_packets(time, present).saturating_sub(origin).max(0) as u64;
        (self.lost_frames, self.is_garbled) = (0, false);
        Ok(Some(self.frames))
    }

    fn length(&self) -> io::Result<Option<u64>> {
        Ok(match (&self.format, self.ending, self.origin) {
            (Format::Mpeg { is_whole: true }, ..) => self.link.promised,
            (_, Ending::At { time, .. }, Some(origin)) if self.page_search()?.is_some() => {
                time.saturating_sub(origin).try_into().ok()
            }
            _ => None,
        })
    }
}
