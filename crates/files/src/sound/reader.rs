//! Decodes a sound file in chunks, from any frame on.

use super::codec::decoder::Decoder;
use super::damage::{Warnings, damaged};
use super::layout::Layout;
use super::open::{Opened, open, open_raw};
use super::sampler_info::SamplerInfo;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// The most of a file that is held in memory at once: 1 GiB.
const MAX_WHOLE_SAMPLES: u64 = 1 << 28;
/// The most that is decoded only to be counted or skipped: twelve hours of stereo.
const MAX_SKIPPED_SAMPLES: u64 = 1 << 32;

pub struct Reader {
    path: PathBuf,
    decoder: Box<dyn Decoder>,
    layout: Layout,
    sampler: SamplerInfo,
    /// The last that were decoded, of which the first `used` have been given out.
    samples: Vec<f32>,
    used: usize,
    /// The next to be given out.
    frame: u64,
    has_ended: bool,
    warnings: Warnings,
    taken_warnings: usize,
}

/// A thread that streams many files must survive one that makes a decoder panic.
fn guarded<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged("it does not decode"))?
}

fn over_limit(limit: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {limit} samples"))
}

impl Reader {
    /// With `raw`, the file is taken to be laid out like that, whatever its header says.
    /// The layout of a compressed file has no length: see [`Self::open_counted`].
    pub fn open(path: &Path, raw: Option<Layout>) -> io::Result<Self> {
        let mut warnings = Warnings::new();
        let Opened { decoder, layout, sampler } = match raw {
            Some(layout) => open_raw(path, layout)?,
            None => guarded(|| open(path, &mut warnings))?,
        };
        Ok(Self {
            path: path.into(),
            decoder,
            layout,
            sampler,
            samples: Vec::new(),
            used: 0,
            frame: 0,
            has_ended: false,
            warnings,
            taken_warnings: 0,
        })
    }

    /// Also finds the length of a compressed file, and all its warnings, by decoding it once.
    pub fn open_counted(path: &Path, raw: Option<Layout>) -> io::Result<Self> {
        let mut reader = Self::open(path, raw)?;
        if reader.layout.frames == u64::MAX {
            reader.seek(u64::MAX)?;
            reader.layout.frames = reader.frame;
            reader.seek(0)?;
        }
        Ok(reader)
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn is_lossy(&self) -> bool {
        self.decoder.is_lossy()
    }

    /// For a file that has been read to its end: its root and a loop that fits it, and all that was lost or repaired.
    pub fn finish(mut self) -> (SamplerInfo, Vec<String>) {
        self.sampler.fit(self.frame, &mut self.warnings);
        (self.sampler, self.warnings)
    }

    /// As the file has it: the loop may reach beyond the sound.
    pub fn sampler_info(&self) -> &SamplerInfo {
        &self.sampler
    }

    /// The next thing to tell the user of what was lost or repaired so far.
    pub fn take_warning(&mut self) -> Option<&str> {
        let warning = self.warnings.get(self.taken_warnings)?;
        self.taken_warnings += 1;
        Some(warning)
    }

    /// A frame past the end means the end. A compressed file is decoded up to there.
    pub fn seek(&mut self, frame: u64) -> io::Result<()> {
        let is_there = self.seek_towards(frame, MAX_SKIPPED_SAMPLES)?;
        is_there.then_some(()).ok_or_else(|| over_limit(MAX_SKIPPED_SAMPLES))
    }

    /// Stops on the way once it has decoded about `max_samples`, and then gives false.
    pub fn seek_towards(&mut self, frame: u64, max_samples: u64) -> io::Result<bool> {
        let mut reached = self.decoder.seek(frame);
        if reached.is_none() && frame < self.frame {
            self.decoder = guarded(|| open(&self.path, &mut Warnings::new()))?.decoder;
            reached = Some(0);
        }
        if let Some(reached) = reached {
            (self.frame, self.used, self.has_ended) = (reached, self.samples.len(), false);
        }
        let limit = self.frame + max_samples / self.layout.channels as u64;
        while self.frame < frame {
            if self.read((frame - self.frame).try_into().unwrap_or(usize::MAX))?.is_empty() {
                break;
            } else if self.frame > limit && self.layout.frames == u64::MAX {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Like [`Self::seek`], but FLAC, Ogg and MP3 are decoded only from shortly before the frame. So damage
    /// on the way goes unnoticed, and Opus may differ by a rounding.
    pub fn jump(&mut self, frame: u64) -> io::Result<()> {
        if self.layout.frames != u64::MAX {
            return self.seek(frame);
        }
        if frame < self.frame {
            self.seek(0)?;
        }
        self.decode_if_empty()?;
        let decoded = self.frame + ((self.samples.len() - self.used) / self.layout.channels) as u64;
        if frame > decoded
            && !self.has_ended
            && let Some(reached) = guarded(|| self.decoder.skip(frame))?
        {
            (self.frame, self.used) = (reached, self.samples.len());
        }
        self.seek(frame.max(self.frame))
    }

    /// The length in frames, found with as little decoding as the format allows. Call it before reading.
    pub fn find_length(&mut self) -> io::Result<u64> {
        if self.layout.frames != u64::MAX {
            return Ok(self.layout.frames);
        }
        self.decode_if_empty()?;
        if let Some(frames) = self.decoder.length()? {
            return Ok(frames);
        }
        self.jump(u64::MAX)?;
        let frames = self.frame;
        self.seek(0).map(|()| frames)
    }

    fn decode_if_empty(&mut self) -> io::Result<()> {
        while self.used == self.samples.len() && !self.has_ended {
            self.decode()?;
        }
        Ok(())
    }

    /// The next frames, interleaved: no more than asked for, and none only at the end.
    pub fn read(&mut self, max_frames: usize) -> io::Result<&[f32]> {
        self.decode_if_empty()?;
        let (start, channels) = (self.used, self.layout.channels);
        let frames = ((self.samples.len() - start) / channels).min(max_frames);
        self.used += frames * channels;
        self.frame += frames as u64;
        Ok(&self.samples[start..self.used])
    }

    /// Damage after the first frame only ends the sound.
    fn decode(&mut self) -> io::Result<()> {
        self.samples.clear();
        self.used = 0;
        let known = self.warnings.len();
        let result = guarded(|| self.decoder.decode(&mut self.samples, &mut self.warnings));
        self.has_ended = !matches!(result, Ok(true));
        if let Err(error) = result {
            self.samples.clear();
            if self.frame == 0 {
                return Err(error);
            }
            self.warnings.push(format!("{error}, so it ends after {} frames", self.frame));
        }
        // A second pass meets the same damage.
        for warning in self.warnings.split_off(known) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(())
    }

    pub fn read_rest(&mut self) -> io::Result<Vec<f32>> {
        let count = match self.layout.frames {
            u64::MAX => 0,
            frames => frames.saturating_sub(self.frame) * self.layout.channels as u64,
        };
        let mut samples =
            Vec::with_capacity(if count > MAX_WHOLE_SAMPLES { 0 } else { count as usize });
        while count.max(samples.len() as u64) <= MAX_WHOLE_SAMPLES {
            match self.read(usize::MAX)? {
                [] => return Ok(samples),
                chunk => samples.extend_from_slice(chunk),
            }
        }
        Err(io::Error::other(format!("{} in memory", over_limit(MAX_WHOLE_SAMPLES))))
    }
}
