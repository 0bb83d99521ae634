//! Files on the disk and in [`Assets`], which is where a pack may be too.

use crate::assets::Assets;
use santoor_platform::fs::{self, File, Kind, OpenMode};
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use symphonia::core::io::MediaSource;

/// Changes when a file's contents do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version {
    pub bytes: u64,
    /// The date of a file on the disk, the serial number of an asset, or the checksum of a file in a pack.
    pub(crate) stamp: i128,
}

/// A file on the disk, as symphonia wants it.
struct DiskSource(File);

impl Read for DiskSource {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for DiskSource {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

impl MediaSource for DiskSource {
    fn is_seekable(&self) -> bool {
        self.0.metadata().is_ok_and(|metadata| metadata.kind == Kind::File)
    }

    fn byte_len(&self) -> Option<u64> {
        self.0.metadata().ok().map(|metadata| metadata.bytes)
    }
}

pub fn open(path: &Path) -> io::Result<Box<dyn MediaSource>> {
    Ok(match Assets::holding(path) {
        Some((set, inner)) => {
            Box::new(Cursor::new(set.get(&inner).ok_or(ErrorKind::NotFound)?.bytes))
        }
        None => Box::new(DiskSource(File::open(path, OpenMode::Read)?)),
    })
}

pub fn is_file(path: &Path) -> bool {
    Assets::holding(path)
        .map_or_else(|| fs::is_file(path), |(set, inner)| set.get(&inner).is_some())
}

pub fn is_folder(path: &Path) -> bool {
    let has_files = |(set, inner): (Assets, PathBuf)| !set.children(&inner).is_empty();
    Assets::holding(path).map_or_else(|| fs::is_folder(path), has_files)
}

pub fn list(folder: &Path, limit: usize) -> io::Result<Vec<PathBuf>> {
    Ok(match Assets::holding(folder) {
        Some((set, inner)) => set.children(&inner).into_iter().take(limit).collect(),
        None => fs::list(folder)?.take(limit).collect(),
    })
}

pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    Assets::holding(path)
        .map_or_else(|| fs::canonicalize(path), |(set, inner)| Ok(set.full_path(&inner)))
}

pub fn version(path: &Path) -> io::Result<Version> {
    if let Some((set, inner)) = Assets::holding(path) {
        let asset = set.get(&inner).ok_or(ErrorKind::NotFound)?;
        return Ok(Version { bytes: asset.bytes.len() as u64, stamp: asset.serial.into() });
    }
    let metadata = fs::metadata(path)?;
    Ok(Version { bytes: metadata.bytes, stamp: metadata.modified_ns })
}
