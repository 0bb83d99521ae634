//! The options that `run` and `render` share, and the loading that follows from them.

use super::Console;
use super::scribe::Scribe;
use super::session::Session;
use crate::host::Layout;
use crate::runtime::outbox::Direction;
use crate::{Diagnostic, Engine, Settings};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Play {
    /// The .pd or .wire file to play
    pub patch: PathBuf,
    /// Timed messages to play, in the format of Pd's qlist
    #[arg(long, value_name = "FILE")]
    score: Option<PathBuf>,
    /// Write what the patch sends to names that start with /, as a score
    #[arg(long, value_name = "FILE")]
    sent: Option<PathBuf>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// Exit with status 1 if a box, wire or message fails
    #[arg(long)]
    pub strict: bool,
}

pub struct Loaded<'a> {
    pub engine: Engine,
    pub session: Session<'a>,
    pub score_length: Option<Duration>,
}

impl Play {
    /// Opens the patch, cues the score, and shows what they have to say.
    pub fn load<'a>(
        &self,
        layout: Layout,
        settings: Settings,
        console: &'a mut Console,
    ) -> Result<Loaded<'a>, Diagnostic> {
        let settings = Settings {
            sample_rate: layout.rate_hz,
            output_channels: layout.channels.into(),
            search_paths: self.paths.clone(),
            ..settings
        };
        let (mut engine, mut controller) = crate::open(&self.patch, &settings)?;
        let score_length = self.score.as_ref().map(|score| controller.play_score(score));
        let mut session = Session::new(controller, layout.rate_hz, console);
        session.catch_up(&mut engine);
        if let Some(path) = &self.sent {
            session.add(Scribe::create(path, Direction::Sent)?);
        }
        Ok(Loaded { engine, session, score_length: score_length.transpose()? })
    }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.ok_or("expected a number of seconds, from 0 to 1e9")
}
