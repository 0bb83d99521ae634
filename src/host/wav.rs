//! Writes the engine's output to a WAV file.

use crate::patch::Diagnostic;
use dasp::sample::{I24, Sample};
use hound::{SampleFormat, WavSpec, WavWriter};
use std::fmt::Display;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

/// How a file stores one sample.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// 16-bit integers, clipped
    S16,
    /// 24-bit integers, clipped
    S24,
    /// 32-bit floats, never clipped
    F32,
}

pub struct Wav {
    path: PathBuf,
    format: Format,
    writer: WavWriter<BufWriter<File>>,
}

fn failure(path: &Path, error: impl Display) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot write the sound: {error}"))
}

impl Wav {
    pub fn create(
        path: &Path,
        format: Format,
        rate: u32,
        channels: u16,
    ) -> Result<Self, Diagnostic> {
        let (bits_per_sample, sample_format) = match format {
            Format::S16 => (16, SampleFormat::Int),
            Format::S24 => (24, SampleFormat::Int),
            Format::F32 => (32, SampleFormat::Float),
        };
        let spec = WavSpec { channels, sample_rate: rate, bits_per_sample, sample_format };
        let writer = WavWriter::create(path, spec).map_err(|error| failure(path, error))?;
        Ok(Self { path: path.into(), format, writer })
    }

    pub fn write(&mut self, samples: &[f32]) -> Result<(), Diagnostic> {
        let written = samples.iter().try_for_each(|&sample| {
            let clipped = sample.clamp(-1.0, 1.0_f32.next_down());
            match self.format {
                Format::S16 => self.writer.write_sample(clipped.to_sample::<i16>()),
                Format::S24 => self.writer.write_sample(clipped.to_sample::<I24>().inner()),
                Format::F32 => self.writer.write_sample(sample),
            }
        });
        written.map_err(|error| failure(&self.path, error))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.writer.finalize().map_err(|error| failure(&self.path, error))
    }
}
