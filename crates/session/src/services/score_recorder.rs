//! `--sent` and `--record-score`: the messages that leave or enter the patch, as a score.

use crate::error::Error;
use crate::service::{Service, SessionContext};
use santoor_files::AtomicFile;
use santoor_host::score_writer::ScoreWriter;
use santoor_patch::Diagnostic;
use santoor_runtime::report::{Direction, Report};
use std::io;
use std::path::{Path, PathBuf};

pub struct ScoreRecorder {
    path: PathBuf,
    direction: Direction,
    writer: ScoreWriter,
    output: io::Result<AtomicFile>,
    /// Whether each line is to be safe on disk at once.
    is_live: bool,
}

fn write_error(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot write the score: {error}"))
}

impl ScoreRecorder {
    pub fn create(path: &Path, direction: Direction, is_live: bool) -> Result<Self, Diagnostic> {
        let output = Ok(AtomicFile::create(path).map_err(|error| write_error(path, &error))?);
        Ok(Self { path: path.into(), direction, writer: ScoreWriter::default(), output, is_live })
    }
}

impl Service for ScoreRecorder {
    fn on_report(&mut self, report: &Report, cx: &mut SessionContext) {
        if let (Report::Sent(event), Direction::Sent)
        | (Report::Received(event), Direction::Received) = (report, self.direction)
            && let Ok(output) = &mut self.output
            && let Err(error) = self.writer.write(event, output)
        {
            cx.console.warn(format_args!("{} has stopped: {error}", self.path.display()));
            self.output = Err(error);
        }
    }

    fn poll(&mut self, _: &mut SessionContext) {
        if self.is_live
            && self.writer.has_lines()
            && let Ok(output) = &mut self.output
        {
            // A failure that lasts comes up again when the file is finished.
            let _ = output.publish();
        }
    }

    fn finish(self: Box<Self>, _: &mut SessionContext) -> Result<(), Error> {
        Ok(self
            .output
            .and_then(AtomicFile::finish)
            .map_err(|error| write_error(&self.path, &error))?)
    }
}
