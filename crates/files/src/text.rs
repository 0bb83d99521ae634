//! Reads a file as text, or as a patch.

use santoor_patch::{Diagnostic, Document, Format, pd, wire};
use santoor_platform::encoding;
use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// What an editor holds of a file, under the file's real path.
pub type UnsavedText = (PathBuf, Arc<str>);

thread_local! {
    static UNSAVED: RefCell<Vec<UnsavedText>> = const { RefCell::new(Vec::new()) };
}

/// During `work`, this thread reads these texts in place of their files.
pub fn with_unsaved<T>(texts: Vec<UnsavedText>, work: impl FnOnce() -> T) -> T {
    let outer = UNSAVED.replace(texts);
    let outcome = work();
    UNSAVED.set(outer);
    outcome
}

fn unsaved(path: &Path) -> Option<String> {
    UNSAVED.with_borrow(|texts| {
        texts.first()?;
        let real = crate::vfs::real_path(path).unwrap_or_else(|_| path.into());
        texts.iter().find(|(file, _)| *file == real).map(|(_, text)| text.to_string())
    })
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if crate::vfs::open(path)?.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)? as u64
        > MAX_TEXT_BYTES
    {
        return Err(io::Error::other(format!(
            "it is over the limit of {} MiB",
            MAX_TEXT_BYTES >> 20
        )));
    }
    Ok(bytes)
}

/// UTF-8, or what a byte-order mark says. Bytes that are neither become U+FFFD.
pub fn read_text(path: &Path) -> io::Result<String> {
    unsaved(path).map_or_else(|| Ok(encoding::decode(read_bytes(path)?)), Ok)
}

/// Like [`read_text`], for no more than the first `limit` bytes.
pub fn read_start_of_text(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    crate::vfs::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(encoding::decode(bytes))
}

pub fn read_patch(path: &Path) -> Result<Document, Diagnostic> {
    let text = read_text(path).map_err(|error| {
        Diagnostic::error(path, None, format_args!("cannot open the patch: {error}"))
    })?;
    parse_patch(path, &text)
}

/// The format goes by the extension. Further syntax errors follow in the message of the first.
pub fn parse_patch(path: &Path, text: &str) -> Result<Document, Diagnostic> {
    if Format::of(path) != Some(Format::Wire) {
        return pd::read(text)
            .map_err(|error| Diagnostic::error(path, Some(error.span.line), error.message));
    }
    wire::read(text).map_err(|errors| {
        let diagnostics = errors.iter().map(|error| Diagnostic::quoting(path, text, error));
        let all = diagnostics.reduce(|mut all, next| {
            all.message += &format!("\n{next}");
            all
        });
        all.unwrap_or_else(|| Diagnostic::error(path, None, "cannot read the patch"))
    })
}
