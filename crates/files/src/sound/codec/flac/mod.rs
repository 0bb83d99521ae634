//! FLAC. Frames are found here, by their checksums, and symphonia decodes each.
//!
//! symphonia's own reader wants block sizes that agree with the header and nothing after the last
//! frame, and it drops a damaged frame without a word.

mod frame_header;
mod metadata;

use self::frame_header::{FrameHeader, MAX_HEADER_BYTES};
use self::metadata::read_metadata;
use super::decoder::{Decoder, Spec};
use crate::sound::damage::{DamagedPlaces, Warnings, cut_off, damaged, warn_of_gap};
use crate::sound::input::{Fields, Input};
use crate::sound::sampler_info::SamplerInfo;
use std::io;
use symphonia::core::checksum::Crc16Ansi;
use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::io::Monitor;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::FlacDecoder;

const MAX_FRAME_BYTES: usize = 1 << 24;
const READ_BYTES: usize = 1 << 16;
/// The most silence that stands in for damaged frames at one place.
const MAX_GAP_FRAMES: u64 = 1 << 18;
/// A search for a time ends when it is this near. Silence takes few bytes, so it must get close.
const SEARCH_STEP_BYTES: u64 = 1 << 10;
const MAX_PROBE_BYTES: usize = 1 << 18;
/// Sound may look like a header by chance.
const MAX_FALSE_HEADERS: usize = 4;

pub struct Flac {
    input: Input,
    /// The file from `offset` on. The next frame is at `start` in it.
    window: Vec<u8>,
    offset: u64,
    start: usize,
    decoder: FlacDecoder,
    /// The STREAMINFO block.
    info: Vec<u8>,
    pub spec: Spec,
    bits: u64,
    /// The frames in every block but the last, if the header gives one size.
    block_frames: Option<u64>,
    max_frame_bytes: usize,
    /// 0 if the encoder did not know.
    promised: u64,
    /// How many have been given out.
    frames: u64,
    /// The number of the frame that should come next, in frames of sound.
    next_time: u64,
    has_lost_frames: bool,
    damaged_places: DamagedPlaces,
}

/// One with room for blocks of this many frames. It is told a least size and a rate that it accepts.
fn decoder_for(info: &[u8], frames: u64) -> io::Result<FlacDecoder> {
    let most = (frames.clamp(16, u16::MAX.into()) as u16).to_be_bytes();
    let info = [b"\0\x10", &most[..], &[0; 6], b"\x0a\xc4", &info[12..]].concat();
    let mut codec = AudioCodecParameters::new();
    codec.for_codec(CODEC_ID_FLAC).with_extra_data(info.into());
    FlacDecoder::try_new(&codec, &Default::default()).map_err(damaged)
}

impl Flac {
    pub fn new(mut input: Input, start: u64) -> io::Result<(Self, SamplerInfo)> {
        let (info, sampler, offset) = read_metadata(&mut input, start + 4)?;
        let fields = Fields::big(&info);
        let (least, most) = (fields.number(0..2), fields.number(2..4));
        let (packed, max_frame_bytes) = (fields.number(10..18), fields.number(7..10) as usize);
        let spec = Spec { rate: (packed >> 44) as u32, channels: (packed >> 41 & 7) as usize + 1 };
        let flac = Self {
            input,
            window: Vec::new(),
            offset,
            start: 0,
            decoder: decoder_for(&info, most)?,
            info,
            spec,
            bits: (packed >> 36 & 31) + 1,
            block_frames: (least == most).then_some(most),
            max_frame_bytes,
            promised: packed & ((1 << 36) - 1),
            frames: 0,
            next_time: 0,
            has_lost_frames: false,
            damaged_places: DamagedPlaces::default(),
        };
        Ok((flac, sampler))
    }

    /// The first header in the window from `from` on and before `limit`.
    fn find_header(
        &mut self,
        mut from: usize,
        limit: usize,
    ) -> io::Result<Option<(usize, FrameHeader)>> {
        loop {
            let end = self.offset + self.window.len() as u64;
            let is_all = end >= self.input.bytes;
            let ready = self.window.len().saturating_sub(if is_all { 0 } else { MAX_HEADER_BYTES });
            while from < ready.min(limit) {
                let Some(index) = memchr::memchr(0xff, &self.window[from..ready.min(limit)]) else {
                    from = ready.min(limit);
                    break;
                };
                from += index + 1;
                if let Some(header) = FrameHeader::parse(&self.window[from - 1..]) {
                    return Ok(Some((from - 1, header)));
                }
            }
            if is_all || from >= limit {
                return Ok(None);
            }
            self.input.append(end, READ_BYTES, &mut self.window)?;
        }
    }

    /// Decodes the frame at `start`, and gives its end. `None` if it is damaged.
    fn decode_frame(&mut self, header: FrameHeader) -> io::Result<Option<usize>> {
        if self.decoder.codec_params().max_frames_per_packet < Some(header.frames) {
            self.decoder = decoder_for(&self.info, header.frames)?;
        }
        // Twice what 32-bit samples would take as they are, unless the encoder owns up to more.
        let room =
            (header.frames as usize * header.spec.channels * 8 + 1024).max(self.max_frame_bytes);
        let limit = self.start + room.min(MAX_FRAME_BYTES) + 1;
        // A frame ends with its checksum, so the checksum of all of it is 0.
        let (mut checksum, mut end) = (Crc16Ansi::new(0), self.start);
        loop {
            let found = self.find_header(end + 1, limit)?;
            let next = found.map_or(limit.min(self.window.len()), |found| found.0);
            checksum.process_buf_bytes(&self.window[end..next]);
            end = next;
            if checksum.crc() == 0 {
                return Ok(self.decodes(end).then_some(end));
            } else if found.is_none() {
                return Ok(self.decode_frame_before_junk(end));
            }
        }
    }

    /// With a tag or damage after it, a frame's length is the least with which it decodes.
    fn decode_frame_before_junk(&mut self, limit: usize) -> Option<usize> {
        let (mut short, mut enough) = (self.start, limit);
        while enough - short > 1 {
            let middle = short.midpoint(enough);
            *(if self.decodes(middle) { &mut enough } else { &mut short }) = middle;
        }
        let (mut checksum, end) = (Crc16Ansi::new(0), enough + 2);
        checksum.process_buf_bytes(self.window.get(self.start..end)?);
        (checksum.crc() == 0 && self.decodes(end)).then_some(end)
    }

    fn decodes(&mut self, end: usize) -> bool {
        let packet =
            PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, &self.window[self.start..end]);
        self.decoder.decode_ref(&packet).is_ok()
    }

    fn time_of(&self, header: FrameHeader) -> u64 {
        header.number * self.block_frames.filter(|_| header.counts_blocks).unwrap_or(1)
    }

    fn move_to(&mut self, offset: u64) {
        self.window.clear();
        (self.offset, self.start) = (offset, 0);
    }

    /// The offset and the time of the first sound frame from `offset` on, if one comes soon.
    fn probe(&mut self, offset: u64) -> io::Result<Option<(u64, u64)>> {
        self.move_to(offset);
        for _ in 0..MAX_FALSE_HEADERS {
            let Some((start, header)) = self.find_header(self.start, MAX_PROBE_BYTES)? else {
                break;
            };
            self.start = start;
            let has_time = !header.counts_blocks || self.block_frames == Some(header.frames);
            if has_time && self.decode_frame(header)?.is_some() {
                return Ok(Some((offset + start as u64, self.time_of(header))));
            }
            self.start += 1;
        }
        Ok(None)
    }

    fn end(&self, warnings: &mut Warnings) -> io::Result<bool> {
        if self.frames == 0 && (self.promised > 0 || self.has_lost_frames) {
            return Err(damaged("no frame decodes"));
        } else if self.frames < self.promised {
            warnings.push(cut_off(self.frames, self.promised));
        } else if self.has_lost_frames && self.promised == 0 {
            return Err(io::Error::other("it is cut off"));
        }
        Ok(false)
    }
}

impl Decoder for Flac {
    fn decode(&mut self, samples: &mut Vec<f32>, warnings: &mut Warnings) -> io::Result<bool> {
        if self.start > READ_BYTES {
            self.window.drain(..self.start);
            self.offset += std::mem::take(&mut self.start) as u64;
        }
        let Some((start, header)) = self.find_header(self.start, self.start + MAX_FRAME_BYTES)?
        else {
            return self.end(warnings);
        };
        let is_after_junk = std::mem::replace(&mut self.start, start) < start;
        let rate = if header.spec.rate == 0 { self.spec.rate } else { header.spec.rate };
        let same_spec = self.spec.require(Spec { rate, ..header.spec });
        if same_spec.is_err() && !is_after_junk && !self.has_lost_frames {
            return same_spec.map(|()| false);
        }
        if header.has_difference && self.bits == 32 {
            return Err(io::Error::other("32-bit FLAC in joint stereo is not supported"));
        }
        let Some(end) = self.decode_frame(header)?.filter(|_| same_spec.is_ok()) else {
            (self.start, self.has_lost_frames) = (start + 1, true);
            return self.damaged_places.count().map(|()| true);
        };
        self.start = end;
        self.decoder.last_decoded().copy_to_vec_interleaved(samples);

        let time = self.time_of(header);
        let gap = time.saturating_sub(std::mem::replace(&mut self.next_time, time + header.frames));
        if std::mem::take(&mut self.has_lost_frames) || is_after_junk && gap > 0 {
            self.damaged_places.count()?;
            warn_of_gap(self.frames, warnings);
            let silence = gap.min(MAX_GAP_FRAMES) as usize * self.spec.channels;
            samples.splice(..0, std::iter::repeat_n(0.0, silence));
        }
        self.frames += (samples.len() / self.spec.channels) as u64;
        Ok(true)
    }

    /// A binary search, since many files have no seek table.
    fn skip(&mut self, frame: u64) -> io::Result<Option<u64>> {
        let wanted = self.next_time.saturating_add(frame.saturating_sub(self.frames));
        let (mut low, mut high) = (self.offset + self.start as u64, self.input.bytes);
        while high.saturating_sub(low) > SEARCH_STEP_BYTES {
            let middle = low.midpoint(high);
            match self.probe(middle)? {
                Some((offset, time)) if (self.next_time..=wanted).contains(&time) => {
                    self.frames += time - self.next_time;
                    (low, self.next_time) = (offset, time);
                }
                _ => high = middle,
            }
        }
        self.move_to(low);
        Ok(Some(self.frames))
    }
}
