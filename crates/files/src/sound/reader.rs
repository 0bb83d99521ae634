//! Decodes a sound file in chunks, from any frame on.

use super::layout::{Layout, damaged};
use crate::vfs;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::panic::catch_unwind;
use std::path::Path;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::io::MediaSource;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::PcmDecoder;

/// The most of a file that is held in memory at once: 1 GiB.
pub(super) const MAX_WHOLE_SAMPLES: u64 = 1 << 28;
const CHUNK_SAMPLES: usize = 1 << 13;
const BUFFER_BYTES: usize = 1 << 15;

pub struct Reader {
    file: BufReader<Box<dyn MediaSource>>,
    layout: Layout,
    frames_left: u64,
    decoder: PcmDecoder,
    bytes: Vec<u8>,
    samples: Vec<f32>,
}

impl Reader {
    /// With `raw`, the file is taken to be laid out like that, whatever its header says.
    pub fn open(path: &Path, raw: Option<Layout>) -> io::Result<Self> {
        let file = vfs::open(path)?;
        let layout = match raw {
            Some(layout) => layout,
            // A thread that streams many files must survive a header that makes symphonia panic.
            None => catch_unwind(|| Layout::of(path)).map_err(|_| damaged("a bad header"))??,
        };
        let layout = layout.clamped_to_file(file.byte_len().unwrap_or(0))?;
        let mut codec = AudioCodecParameters::new();
        codec
            .for_codec(layout.encoding.codec)
            .with_sample_rate(layout.rate)
            .with_channels(Channels::Discrete(layout.channels as u16))
            .with_max_frames_per_packet((CHUNK_SAMPLES / layout.channels) as u64);
        let mut reader = Self {
            file: BufReader::with_capacity(BUFFER_BYTES, file),
            layout,
            frames_left: 0,
            decoder: PcmDecoder::try_new(&codec, &Default::default()).map_err(damaged)?,
            bytes: Vec::new(),
            samples: Vec::new(),
        };
        reader.seek(0)?;
        Ok(reader)
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A frame past the end means the end.
    pub fn seek(&mut self, frame: u64) -> io::Result<()> {
        let frame = frame.min(self.layout.frames);
        self.frames_left = self.layout.frames - frame;
        let offset = self.layout.header_bytes + frame * self.layout.frame_bytes() as u64;
        self.file.seek(SeekFrom::Start(offset)).map(drop)
    }

    /// The next frames, interleaved: no more than asked for, and none only at the end.
    pub fn read(&mut self, max_frames: usize) -> io::Result<&[f32]> {
        let frames =
            self.frames_left.min(max_frames.min(CHUNK_SAMPLES / self.layout.channels) as u64);
        self.frames_left -= frames;
        self.bytes.resize(frames as usize * self.layout.frame_bytes(), 0);
        self.file.read_exact(&mut self.bytes)?;
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::from(frames), &self.bytes);
        let decoded = self.decoder.decode_ref(&packet).map_err(damaged)?;
        decoded.copy_to_vec_interleaved(&mut self.samples);
        Ok(&self.samples)
    }

    pub fn read_rest(&mut self) -> io::Result<Vec<f32>> {
        let count = self.frames_left * self.layout.channels as u64;
        if count > MAX_WHOLE_SAMPLES {
            let message = format!("it is over the limit of {MAX_WHOLE_SAMPLES} samples in memory");
            return Err(io::Error::other(message));
        }
        let mut samples = Vec::with_capacity(count as usize);
        while self.frames_left > 0 {
            samples.extend_from_slice(self.read(usize::MAX)?);
        }
        Ok(samples)
    }
}
