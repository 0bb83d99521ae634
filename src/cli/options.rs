//! The options that `run` and `render` share, and the loading that follows from them.

use super::Console;
use crate::host::Layout;
use crate::{Controller, Diagnostic, Engine, Settings};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Play {
    /// The .pd or .wire file to play
    pub patch: PathBuf,
    /// Timed messages to play, in the format of Pd's qlist
    #[arg(long, value_name = "FILE")]
    score: Option<PathBuf>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// Exit with status 1 if a box, wire or message fails
    #[arg(long)]
    pub strict: bool,
}

pub struct Loaded {
    pub engine: Engine,
    pub controller: Controller,
    pub score_length: Option<Duration>,
}

impl Play {
    /// Opens the patch, cues the score, and shows what they have to say.
    pub fn load(
        &self,
        layout: Layout,
        settings: Settings,
        console: &mut Console,
    ) -> Result<Loaded, Diagnostic> {
        let settings = Settings {
            sample_rate: layout.rate_hz,
            output_channels: layout.channels.into(),
            search_paths: self.paths.clone(),
            ..settings
        };
        let (mut engine, mut controller) = crate::open(&self.patch, &settings)?;
        let score_length = self.score.as_ref().map(|score| controller.play_score(score));
        console.show_all(&mut engine, &mut controller);
        Ok(Loaded { engine, controller, score_length: score_length.transpose()? })
    }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.ok_or("expected a number of seconds, from 0 to 1e9")
}
