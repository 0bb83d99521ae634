//! Where edits are written.

use std::io;
use std::path::Path;

/// The disk, or a browser's memory. The engine reads from the same place.
pub trait Store {
    /// The file has either its old bytes or the new ones, whenever the program ends.
    fn write(&mut self, file: &Path, bytes: &[u8]) -> io::Result<()>;
}
