//! `run --input`: a sound file that loops into `[adc~]`.

use crate::error::Error;
use crate::service::{Service, SessionContext};
use crate::session::Session;
use santoor_host::Layout;
use santoor_host::callback::MAX_BUFFER_FRAMES;
use santoor_host::device::DeviceRequest;
use santoor_host::looped_file::{LoopConsumer, LoopFeed, LoopedFile};
use santoor_patch::Diagnostic;
use std::io;
use std::path::{Path, PathBuf};

pub struct InputFile {
    path: PathBuf,
    file: LoopedFile,
}

fn read_error(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot read the input: {error}"))
}

impl InputFile {
    /// The file takes the place of the request's input device.
    pub fn open(path: &Path, request: &mut DeviceRequest) -> Result<Self, Diagnostic> {
        let file = LoopedFile::open(path).map_err(|error| read_error(path, &error))?;
        request.input_device = Some("null".into());
        request.input_channels = Some(file.layout.channels);
        Ok(Self { path: path.into(), file })
    }

    /// Returns the audio thread's end.
    pub fn start(
        self,
        engine: Layout,
        lookahead_frames: u64,
        session: &mut Session,
    ) -> Result<LoopConsumer, Diagnostic> {
        let Self { path, file } = self;
        let (consumer, feed) = file
            .start(engine.rate_hz, lookahead_frames + u64::from(MAX_BUFFER_FRAMES))
            .map_err(|error| read_error(&path, &error))?;
        session.add(Playing { path, feed });
        Ok(consumer)
    }
}

struct Playing {
    path: PathBuf,
    feed: LoopFeed,
}

impl Playing {
    fn warn(&self, cx: &mut SessionContext, closing: bool) {
        let path = self.path.display();
        for warning in self.feed.warnings.try_iter() {
            cx.console.warn(format_args!("{path}: {warning}"));
        }
        if let Some(count) = self.feed.gaps.take_report(closing) {
            cx.console.warn(format_args!("gaps in the input: {count}; {path} is read too slowly"));
        }
    }
}

impl Service for Playing {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.warn(cx, false);
    }

    fn finish(self: Box<Self>, cx: &mut SessionContext) -> Result<(), Error> {
        self.warn(cx, true);
        Ok(())
    }
}
