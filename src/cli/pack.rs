//! `santoor pack`: puts a patch and all that it uses in one file.

use super::interrupt;
use santoor_session::pack::{self, Coding, Options};
use santoor_session::{Console, Error, opus};
use std::path::PathBuf;

/// Put a patch and all the files that it uses in one file
#[derive(clap::Args)]
pub struct Pack {
    /// The .pd or .wire file to pack
    patch: PathBuf,
    /// The pack to write, which is a ZIP archive [default: the patch's name with .santoor]
    #[arg(short, long, value_name = "OUT.santoor")]
    output: Option<PathBuf>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// A further file or folder, such as one that only the game names; may be repeated
    #[arg(long = "include", value_name = "PATH")]
    included: Vec<PathBuf>,
    /// Encode sounds as Opus, or as FLAC where each sample matters
    #[arg(long)]
    compress: bool,
    /// The mean bit rate of Opus, for a stereo sound; one in mono gets half [default: 128]
    #[arg(long, value_name = "KBPS", value_parser = super::options::bitrate, requires = "compress")]
    bitrate: Option<u16>,
    /// Write the pack even if something is missing
    #[arg(long)]
    force: bool,
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn size(bytes: u64) -> String {
    match bytes as f64 / 1e3 {
        kilobytes @ ..999.95 => format!("{kilobytes:.1} kB"),
        kilobytes => format!("{:.1} MB", kilobytes / 1e3),
    }
}

impl Pack {
    pub fn execute(&self, console: &mut Console) -> Result<(), Error> {
        interrupt::catch()?;
        let output = &self.output.clone().unwrap_or_else(|| self.patch.with_extension("santoor"));
        let kbps = self.bitrate.map_or(opus::DEFAULT_KBPS_PER_CHANNEL, |kbps| kbps / 2);
        let options = Options {
            patch: &self.patch,
            output,
            search_paths: &self.paths,
            included: &self.included,
            compression_kbps: self.compress.then_some(kbps),
            is_forced: self.force,
            is_interrupted: interrupt::is_requested,
        };
        let summary = pack::make(&options, console)?;
        for (coding, tally) in &summary.sounds {
            let (sounds, before) = (count(tally.files, "sound"), size(tally.bytes_before));
            let after = size(tally.bytes_after);
            console.say(match coding {
                Coding::Opus => format!("{sounds} as Opus: {before} to {after}"),
                Coding::Flac => format!("{sounds} as lossless FLAC: {before} to {after}"),
                Coding::Unchanged => format!("{sounds} unchanged: {before}"),
            });
        }
        let (files, bytes) = (count(summary.files, "file"), size(summary.bytes));
        console.say(format_args!("packed {files} into {}, {bytes}", output.display()));
        Ok(())
    }
}
