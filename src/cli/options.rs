//! The options that `run` and `render` share.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Play {
    /// The .pd file to play
    pub patch: PathBuf,
    /// Timed messages to play, in the format of Pd's qlist
    #[arg(long, value_name = "FILE")]
    pub score: Option<PathBuf>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    pub paths: Vec<PathBuf>,
    /// Exit with status 1 if a box, wire or message fails
    #[arg(long)]
    pub strict: bool,
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.ok_or("expected a number of seconds, from 0 to 1e9")
}
