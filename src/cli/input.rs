//! The sound file that `render --input` feeds to `[adc~]`.

use santoor_files::sound::{Layout, Reader};
use santoor_patch::Diagnostic;
use std::io;
use std::path::{Path, PathBuf};

/// Read as it plays, so that it may be of any length.
pub struct Input {
    path: PathBuf,
    reader: Reader,
    samples: Vec<f32>,
}

fn read_error(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot read the input: {error}"))
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let reader = Reader::open_counted(path, None).map_err(|error| read_error(path, error))?;
        Ok(Self { path: path.into(), reader, samples: Vec::new() })
    }

    pub fn layout(&self) -> &Layout {
        self.reader.layout()
    }

    /// Of what the file has lost.
    pub fn take_warning(&mut self) -> Option<String> {
        self.reader.take_warning().map(|warning| format!("{}: {warning}", self.path.display()))
    }

    pub fn rate_warning(&self, rate_hz: u32) -> Option<String> {
        let (path, own_hz) = (self.path.display(), self.layout().rate);
        (own_hz != rate_hz).then(|| {
            format!(
                "{path} is at {own_hz} Hz but plays at {rate_hz} Hz, which changes its pitch; \
                 add --rate {own_hz}"
            )
        })
    }

    /// Fewer than `frames` only at the end.
    pub fn read(&mut self, mut frames: usize) -> Result<&[f32], Diagnostic> {
        let channels = self.layout().channels;
        self.samples.clear();
        while frames > 0 {
            let chunk = self.reader.read(frames).map_err(|error| read_error(&self.path, error))?;
            if chunk.is_empty() {
                break;
            }
            frames -= chunk.len() / channels;
            self.samples.extend_from_slice(chunk);
        }
        Ok(&self.samples)
    }
}
