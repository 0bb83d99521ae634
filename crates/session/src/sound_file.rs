//! The engine's output as a sound file.

use santoor_files::sound::{Container, Style, Writer};
use santoor_host::Layout;
use santoor_patch::Diagnostic;
use std::fmt::Display;
use std::path::{Path, PathBuf};

const SIZE_LIMIT: &str = "the format's limit is 4 GiB";

/// How a file stores one sample. The discriminant is its size in bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// 16-bit integers, clipped
    S16 = 2,
    /// 24-bit integers, clipped
    S24 = 3,
    /// 32-bit floats, never clipped
    F32 = 4,
}

/// An older file of its name stays as it is until [`SoundFileSink::publish`] or [`SoundFileSink::finish`].
pub struct SoundFileSink {
    path: PathBuf,
    channels: usize,
    writer: Writer,
}

fn write_error(path: &Path, error: impl Display) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot write the sound: {error}"))
}

impl SoundFileSink {
    /// `frames` is the length, where that is known, so that one too long is refused before it plays.
    pub fn create(
        path: &Path,
        format: Format,
        layout: Layout,
        frames: Option<u64>,
    ) -> Result<Self, Diagnostic> {
        let container = Container::by_extension(path).unwrap_or(Container::Wave);
        let style = Style::new(container, format as usize, None);
        let style =
            style.ok_or_else(|| write_error(path, "this kind of file lacks that format"))?;
        let channels = layout.channels.into();
        let writer = Writer::create(path, style, layout.rate_hz, channels)
            .map_err(|error| write_error(path, error))?;
        if frames.is_some_and(|frames| frames > writer.room_frames()) {
            let seconds = layout.seconds_of(writer.room_frames()).floor();
            let advice =
                format!("{SIZE_LIMIT}, here {seconds} s; give fewer --seconds, or a .caf file");
            return Err(write_error(path, advice));
        }
        Ok(Self { path: path.into(), channels, writer })
    }

    /// Takes whole frames. After a failure, what came before can still be finished.
    pub fn write(&mut self, samples: &[f32]) -> Result<(), Diagnostic> {
        if (samples.len() / self.channels) as u64 > self.writer.room_frames() {
            return Err(write_error(
                &self.path,
                format_args!("{SIZE_LIMIT}; a .caf file has none"),
            ));
        }
        self.writer.write(samples).map_err(|error| write_error(&self.path, error))
    }

    pub fn publish(&mut self) -> Result<(), Diagnostic> {
        self.writer.publish().map_err(|error| write_error(&self.path, error))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.writer.finish().map(drop).map_err(|error| write_error(&self.path, error))
    }
}
