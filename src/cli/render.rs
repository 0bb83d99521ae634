//! `santoor render`: computes a patch's sound as fast as it can.

use super::Console;
use super::options::{self, Play};
use crate::dsp::BLOCK;
use crate::host::wav::{Format, Wav};
use crate::{Diagnostic, Settings};
use std::path::PathBuf;

const CHUNK_FRAMES: usize = 16 * BLOCK;

/// Render a patch offline, the same samples every time
#[derive(clap::Args)]
pub struct Render {
    #[command(flatten)]
    pub play: Play,
    /// The WAV file to write
    #[arg(short, long, value_name = "OUT.wav")]
    output: Option<PathBuf>,
    /// How long to play; 0 only loads the patch
    #[arg(long, value_name = "S", value_parser = options::seconds, default_value_t = 10.0)]
    seconds: f64,
    /// The sample rate
    #[arg(long, value_name = "HZ", default_value_t = 48_000)]
    rate: u32,
    /// The number of output channels
    #[arg(long, value_name = "N", default_value_t = 2)]
    channels: u16,
    /// How the file stores a sample
    #[arg(long, default_value = "f32")]
    format: Format,
}

impl Render {
    pub fn execute(&self, console: &mut Console) -> Result<(), Diagnostic> {
        let channels = self.channels.into();
        let settings = Settings {
            sample_rate: self.rate,
            output_channels: channels,
            search_paths: self.play.paths.clone(),
            real_time: false,
            ..Settings::default()
        };
        let (mut engine, mut controller) = crate::open(&self.play.patch, &settings)?;
        if let Some(score) = &self.play.score {
            controller.play_score(score)?;
        }
        console.relay_all(&mut engine, &mut controller);
        let create = |path| Wav::create(path, self.format, self.rate, self.channels);
        let mut file = self.output.as_deref().map(create).transpose()?;
        let mut left = (self.seconds * f64::from(self.rate)).round() as u64;
        let mut chunk = vec![0.0; CHUNK_FRAMES * channels];
        while left > 0 {
            let frames = left.min(CHUNK_FRAMES as u64) as usize;
            engine.process(&[], &mut chunk[..frames.next_multiple_of(BLOCK) * channels]);
            console.relay_all(&mut engine, &mut controller);
            if let Some(file) = &mut file {
                file.write(&chunk[..frames * channels])?;
            }
            left -= frames as u64;
        }
        file.map_or(Ok(()), Wav::finish)
    }
}
