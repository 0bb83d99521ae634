//! What the file system knows of a path.

use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Folder,
    /// Only [`link_metadata`] gives this.
    Symlink,
    /// A device, a pipe or a socket.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct UnixAccess {
    pub user: u32,
    pub group: u32,
    /// The nine bits for reading, writing and running.
    pub permissions: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Metadata {
    pub kind: Kind,
    pub bytes: u64,
    /// Nanoseconds since 1970, or 0 where the system keeps no date.
    pub modified_ns: i128,
    pub is_read_only: bool,
    /// `None` on other systems.
    pub unix: Option<UnixAccess>,
}

impl Metadata {
    pub(super) fn new(native: std::fs::Metadata) -> Self {
        let kind = match native.file_type() {
            kind if kind.is_file() => Kind::File,
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_symlink() => Kind::Symlink,
            _ => Kind::Other,
        };
        let modified_ns = match native.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        #[cfg(unix)]
        let unix = {
            use std::os::unix::fs::MetadataExt;
            let permissions = native.mode() & 0o777;
            Some(UnixAccess { user: native.uid(), group: native.gid(), permissions })
        };
        #[cfg(not(unix))]
        let unix = None;
        let is_read_only = native.permissions().readonly();
        Self { kind, bytes: native.len(), modified_ns, is_read_only, unix }
    }
}

/// Follows symbolic links.
pub fn metadata(path: &Path) -> io::Result<Metadata> {
    path.metadata().map(Metadata::new)
}

/// Describes a symbolic link itself, and anything else as [`metadata`] does.
pub fn link_metadata(path: &Path) -> io::Result<Metadata> {
    path.symlink_metadata().map(Metadata::new)
}

pub fn is_file(path: &Path) -> bool {
    metadata(path).is_ok_and(|metadata| metadata.kind == Kind::File)
}

pub fn is_folder(path: &Path) -> bool {
    metadata(path).is_ok_and(|metadata| metadata.kind == Kind::Folder)
}
