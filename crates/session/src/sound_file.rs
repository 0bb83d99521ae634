//! The engine's output as a sound file.

use santoor_files::sound::{Container, Style, Writer};
use santoor_host::Layout;
use santoor_patch::Diagnostic;
use std::fmt::Display;
use std::path::{Path, PathBuf};

const FULL: &str = "the format's limit is 4 GiB";

/// How a file stores one sample. Its number is that of the bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// 16-bit integers, clipped
    S16 = 2,
    /// 24-bit integers, clipped
    S24 = 3,
    /// 32-bit floats, never clipped
    F32 = 4,
}

/// Whatever has its name stays as it is until [`Take::publish`] or [`Take::finish`].
pub struct Take {
    path: PathBuf,
    channels: usize,
    writer: Writer,
}

fn failure(path: &Path, error: impl Display) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot write the sound: {error}"))
}

impl Take {
    /// `frames` is the length, where that is known, so that one too long is refused before it plays.
    pub fn create(
        path: &Path,
        format: Format,
        layout: Layout,
        frames: Option<u64>,
    ) -> Result<Self, Diagnostic> {
        let container = Container::by_extension(path).unwrap_or(Container::Wave);
        let style = Style::new(container, format as usize, None);
        let style = style.ok_or_else(|| failure(path, "this kind of file lacks that format"))?;
        let channels = layout.channels.into();
        let writer = Writer::create(path, style, layout.rate_hz, channels)
            .map_err(|error| failure(path, error))?;
        if frames.is_some_and(|frames| frames > writer.room_frames()) {
            let seconds = layout.seconds_of(writer.room_frames()).floor();
            let advice = format!("{FULL}, here {seconds} s; give fewer --seconds, or a .caf file");
            return Err(failure(path, advice));
        }
        Ok(Self { path: path.into(), channels, writer })
    }

    /// Takes whole frames. After a failure, what came before can still be finished.
    pub fn write(&mut self, samples: &[f32]) -> Result<(), Diagnostic> {
        if (samples.len() / self.channels) as u64 > self.writer.room_frames() {
            return Err(failure(&self.path, format_args!("{FULL}; a .caf file has none")));
        }
        self.writer.write(samples).map_err(|error| failure(&self.path, error))
    }

    pub fn publish(&mut self) -> Result<(), Diagnostic> {
        self.writer.publish().map_err(|error| failure(&self.path, error))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.writer.finish().map(drop).map_err(|error| failure(&self.path, error))
    }
}
