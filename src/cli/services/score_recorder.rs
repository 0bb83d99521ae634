//! `--sent` and `--record-score`: the messages that leave or enter the patch, as a score.

use crate::cli::Failure;
use crate::cli::session::{Desk, Part};
use santoor_files::AtomicFile;
use santoor_host::score_writer::Transcript;
use santoor_patch::Diagnostic;
use santoor_runtime::report::{Direction, Report};
use std::io;
use std::path::{Path, PathBuf};

pub struct Scribe {
    path: PathBuf,
    direction: Direction,
    transcript: Transcript,
    output: io::Result<AtomicFile>,
    /// Whether each line is to be safe on disk at once.
    is_live: bool,
}

fn failure(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot write the score: {error}"))
}

impl Scribe {
    pub fn create(path: &Path, direction: Direction, is_live: bool) -> Result<Self, Diagnostic> {
        let output = Ok(AtomicFile::create(path).map_err(|error| failure(path, &error))?);
        Ok(Self {
            path: path.into(),
            direction,
            transcript: Transcript::default(),
            output,
            is_live,
        })
    }
}

impl Part for Scribe {
    fn hear(&mut self, report: &Report, desk: &mut Desk) {
        if let (Report::Sent(event), Direction::Sent)
        | (Report::Received(event), Direction::Received) = (report, self.direction)
            && let Ok(output) = &mut self.output
            && let Err(error) = self.transcript.write(event, output)
        {
            desk.console.warn(format_args!("{} has stopped: {error}", self.path.display()));
            self.output = Err(error);
        }
    }

    fn turn(&mut self, _: &mut Desk) {
        if self.is_live
            && self.transcript.has_lines()
            && let Ok(output) = &mut self.output
        {
            // A failure that lasts comes up again when the file is finished.
            let _ = output.publish();
        }
    }

    fn finish(self: Box<Self>, _: &mut Desk) -> Result<(), Failure> {
        Ok(self.output.and_then(AtomicFile::finish).map_err(|error| failure(&self.path, &error))?)
    }
}
