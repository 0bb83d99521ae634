//! Where edits are written.

use std::io;
use std::path::Path;

/// The disk, or a browser's memory. The engine reads from the same place.
pub trait Store {
    /// The file has either its old bytes or the new ones, whenever the program ends.
    fn write(&mut self, file: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Like [`Store::write`], but fails if another program has changed the file from `old`, which is `None` for a missing one.
    fn replace(&mut self, file: &Path, _old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
        self.write(file, new)
    }

    /// Only for the copy of a conflict's side, once another file has the same text.
    fn remove(&mut self, _file: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Fails for a file that is read-only.
    fn check_writable(&self, _file: &Path) -> io::Result<()> {
        Ok(())
    }
}
