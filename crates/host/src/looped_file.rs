//! Loops a sound file into the engine's input. A thread decodes and resamples it ahead, into a ring.

use crate::Layout;
use crate::rate_limited_counter::RateLimitedCounter;
use crate::resampler::{CHUNK_FRAMES, Resampler};
use crate::worker::Worker;
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_files::sound::Reader;
use std::io;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// These are the engine's limits too. They bound the resampler's buffers and the ring.
const RATES: RangeInclusive<u32> = 1000..=768_000;
const MAX_CHANNELS: usize = 256;
/// A file of up to this many samples is read only once, since a compressed one is opened again for each pass.
const MAX_KEPT_SAMPLES: usize = 1 << 20;
/// How long the disk may stall unheard.
const AHEAD_SECONDS: f64 = 1.0;
const REFILL_INTERVAL: Duration = Duration::from_millis(50);

/// A file that gives its sound again and again.
pub struct LoopedFile {
    reader: Reader,
    pub layout: Layout,
    /// The start of the file, or all of it.
    kept: Vec<f32>,
    is_all_kept: bool,
    /// The samples of `kept` that this pass has given out.
    position: usize,
}

/// The audio thread's end of the ring.
pub struct LoopConsumer {
    ring: Consumer<f32>,
    gaps: Arc<RateLimitedCounter>,
}

/// Keeps the ring full until it is dropped.
pub struct LoopFeed {
    /// Damage that was found on the way, and the error that ended the input.
    pub warnings: Receiver<String>,
    /// How often the ring was empty.
    pub gaps: Arc<RateLimitedCounter>,
    _worker: Worker,
}

impl LoopedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        // A pipe cannot be read twice, and opening one would wait for its writer.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut reader = Reader::open(path, None)?;
        let (rate_hz, channels) = (reader.layout().rate, reader.layout().channels);
        if !RATES.contains(&rate_hz) {
            let (least, most) = RATES.into_inner();
            return Err(io::Error::other(format!(
                "its rate is {rate_hz} Hz, and must be from {least} to {most}"
            )));
        }
        if channels > MAX_CHANNELS {
            return Err(io::Error::other(format!(
                "it has {channels} channels, and may have {MAX_CHANNELS}"
            )));
        }
        let (mut kept, mut is_all_kept) = (Vec::new(), false);
        while !is_all_kept && kept.len() <= MAX_KEPT_SAMPLES {
            let samples = reader.read(CHUNK_FRAMES)?;
            kept.extend_from_slice(samples);
            is_all_kept = samples.is_empty();
        }
        if kept.is_empty() {
            return Err(io::Error::other("it has no sound in it"));
        }
        let layout = Layout { rate_hz, channels: channels as u16 };
        Ok(Self { reader, layout, kept, is_all_kept, position: 0 })
    }

    /// From one frame up to a chunk.
    fn read(&mut self, samples: &mut Vec<f32>) -> io::Result<()> {
        let channels = usize::from(self.layout.channels);
        samples.clear();
        if self.position == self.kept.len() {
            if !self.is_all_kept {
                samples.extend_from_slice(self.reader.read(CHUNK_FRAMES)?);
                if !samples.is_empty() {
                    return Ok(());
                }
                self.reader.seek((self.kept.len() / channels) as u64)?;
            }
            self.position = 0;
        }
        let end = self.kept.len().min(self.position + CHUNK_FRAMES * channels);
        samples.extend_from_slice(&self.kept[std::mem::replace(&mut self.position, end)..end]);
        Ok(())
    }

    /// The ring is full on return. `burst_frames` is the most that the engine takes at once.
    pub fn start(self, engine_hz: u32, burst_frames: u64) -> io::Result<(LoopConsumer, LoopFeed)> {
        let resampler = (self.layout.rate_hz != engine_hz)
            .then(|| Resampler::new(self.layout, engine_hz).map_err(io::Error::other))
            .transpose()?;
        let frames = Layout { rate_hz: engine_hz, ..self.layout }.frames_in(AHEAD_SECONDS);
        let (producer, ring) =
            RingBuffer::new((frames + burst_frames) as usize * usize::from(self.layout.channels));
        let (chunk, pending, pushed) = Default::default();
        let mut filler = Filler { file: self, resampler, ring: producer, chunk, pending, pushed };
        filler.fill(&|| true)?;
        let ((sender, warnings), gaps) = (mpsc::channel(), Arc::<RateLimitedCounter>::default());
        let _worker = Worker::run(move |is_wanted| {
            loop {
                while let Some(warning) = filler.file.reader.take_warning() {
                    let _ = sender.send(warning.into());
                }
                if !is_wanted() {
                    return;
                }
                std::thread::sleep(REFILL_INTERVAL);
                if let Err(error) = filler.fill(is_wanted) {
                    let _ = sender.send(format!("cannot read it, so the input ends: {error}"));
                    return;
                }
            }
        });
        Ok((LoopConsumer { ring, gaps: gaps.clone() }, LoopFeed { warnings, gaps, _worker }))
    }
}

struct Filler {
    file: LoopedFile,
    /// It runs on over the file's end, so that a seamless loop stays so.
    resampler: Option<Resampler>,
    ring: Producer<f32>,
    chunk: Vec<f32>,
    /// Sound at the engine's rate, of which the first `pushed` samples are in the ring.
    pending: Vec<f32>,
    pushed: usize,
}

impl Filler {
    fn fill(&mut self, is_wanted: &dyn Fn() -> bool) -> io::Result<()> {
        while is_wanted() {
            let (_, rest) = self.ring.push_partial_slice(&self.pending[self.pushed..]);
            self.pushed = self.pending.len() - rest.len();
            if self.pushed < self.pending.len() {
                break;
            }
            self.file.read(&mut self.chunk)?;
            let sound = match &mut self.resampler {
                Some(resampler) => resampler.process(&self.chunk),
                None => Some(&self.chunk[..]),
            };
            let sound = sound.ok_or_else(|| io::Error::other("it cannot be resampled"))?;
            sound.clone_into(&mut self.pending);
            self.pushed = 0;
        }
        Ok(())
    }
}

impl LoopConsumer {
    /// Takes all of `sound` or none, so that the channels stay in step.
    pub fn read(&mut self, sound: &mut [f32]) {
        if self.ring.pop_entire_slice(sound).is_err() {
            sound.fill(0.0);
            // An input that has ended has said why.
            self.gaps.add((!self.ring.is_abandoned()).into());
        }
    }
}
