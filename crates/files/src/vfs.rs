//! Reading that works alike on the disk, in [`Assets`](crate::Assets) and in a [`Pack`].

use crate::pack::Pack;
use crate::storage;
use std::io;
use std::path::{Path, PathBuf};
use symphonia::core::io::MediaSource;

pub use crate::storage::Version;

pub fn open(path: &Path) -> io::Result<Box<dyn MediaSource>> {
    match Pack::holding(path) {
        Some((pack, inner)) => Ok(Box::new(pack.open_entry(&inner)?)),
        None => storage::open(path),
    }
}

pub fn is_file(path: &Path) -> bool {
    Pack::holding(path)
        .map_or_else(|| storage::is_file(path), |(pack, inner)| pack.version(&inner).is_ok())
}

pub fn is_folder(path: &Path) -> bool {
    Pack::holding(path)
        .map_or_else(|| storage::is_folder(path), |(pack, inner)| pack.is_folder(&inner))
}

/// At most `limit` of the files and folders in a folder, in no particular order.
pub fn list(folder: &Path, limit: usize) -> io::Result<Vec<PathBuf>> {
    let Some((pack, inner)) = Pack::holding(folder) else { return storage::list(folder, limit) };
    Ok(pack.names_in(&inner).into_iter().take(limit).map(|name| folder.join(name)).collect())
}

/// The one path that all spellings of this one have in common.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    Pack::holding(path)
        .map_or_else(|| storage::real_path(path), |(pack, inner)| Ok(pack.real_path(&inner)))
}

pub fn version(path: &Path) -> io::Result<Version> {
    Pack::holding(path).map_or_else(|| storage::version(path), |(pack, inner)| pack.version(&inner))
}

/// The pack that a path leads into, or else the path itself.
pub fn container(path: &Path) -> PathBuf {
    Pack::holding(path).map_or_else(|| path.into(), |(pack, _)| pack.path().into())
}

/// Fails for a path in a pack or in the assets.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match (Pack::holding(path), crate::assets::Assets::holding(path)) {
        (Some(_), _) => Err(io::Error::other("a pack is read-only")),
        (_, Some(_)) => Err(io::Error::other("assets are read-only")),
        _ => Ok(()),
    }
}
