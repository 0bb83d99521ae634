//! Reading that works alike on the disk and in [`Assets`].

use crate::Assets;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use symphonia::core::io::MediaSource;

/// A file's length and date.
pub type Version = (u64, SystemTime);

pub fn is_in_memory(path: &Path) -> bool {
    Assets::holding(path).is_some()
}

pub fn open(path: &Path) -> io::Result<Box<dyn MediaSource>> {
    Ok(match Assets::holding(path) {
        Some((set, inner)) => {
            Box::new(Cursor::new(set.get(&inner).ok_or(ErrorKind::NotFound)?.bytes))
        }
        None => Box::new(File::open(path)?),
    })
}

pub fn is_file(path: &Path) -> bool {
    Assets::holding(path).map_or_else(|| path.is_file(), |(set, inner)| set.get(&inner).is_some())
}

pub fn is_folder(path: &Path) -> bool {
    let has_files = |(set, inner): (Assets, PathBuf)| !set.children(&inner).is_empty();
    Assets::holding(path).map_or_else(|| path.is_dir(), has_files)
}

/// At most `limit` of the files and folders in a folder, in no particular order.
pub fn list(folder: &Path, limit: usize) -> io::Result<Vec<PathBuf>> {
    Ok(match Assets::holding(folder) {
        Some((set, inner)) => set.children(&inner).into_iter().take(limit).collect(),
        None => folder.read_dir()?.flatten().take(limit).map(|entry| entry.path()).collect(),
    })
}

/// The one path that all spellings of this one have in common.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    Assets::holding(path)
        .map_or_else(|| path.canonicalize(), |(set, inner)| Ok(set.full_path(&inner)))
}

pub fn version(path: &Path) -> io::Result<Version> {
    if let Some((set, inner)) = Assets::holding(path) {
        let asset = set.get(&inner).ok_or(ErrorKind::NotFound)?;
        return Ok((
            asset.bytes.len() as u64,
            SystemTime::UNIX_EPOCH + Duration::from_secs(asset.serial),
        ));
    }
    let metadata = path.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}
