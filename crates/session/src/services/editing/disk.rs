//! Writes edits to the disk, so that a crash or a power cut leaves a whole file.

use santoor_editor::editing::Store;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const TEMPORARY_PREFIX: &str = ".santoor-edit-";

#[derive(Default)]
pub struct Disk {
    swept_folders: BTreeSet<PathBuf>,
}

impl Disk {
    pub fn new(patch: &Path) -> Self {
        let mut disk = Self::default();
        patch.canonicalize().iter().filter_map(|it| it.parent()).for_each(|it| disk.sweep(it));
        disk
    }

    /// Removes the temporary files of runs that were killed. Those of a living one are locked.
    fn sweep(&mut self, folder: &Path) {
        if !self.swept_folders.insert(folder.into()) {
            return;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
                && entry.file_type().is_ok_and(|it| it.is_file())
                && File::open(entry.path()).is_ok_and(|it| it.try_lock().is_ok())
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn write_if(&mut self, file: &Path, bytes: &[u8], check: impl Fn() -> bool) -> io::Result<()> {
        // Through a link, it is the file linked to that is replaced.
        let target = file.canonicalize().or_else(|_| std::path::absolute(file))?;
        let folder = target.parent().unwrap_or(&target);
        self.check_writable(&target)?;
        self.sweep(folder);
        // Opened here, because the files that `tempfile` opens can be read by their owner only.
        let mut temporary = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(folder, |path| File::create_new(path))?;
        // Some network file systems have no locks.
        let _ = temporary.as_file().try_lock();
        if let Ok(old) = fs::metadata(&target) {
            keep_owner(temporary.as_file(), &old);
            temporary.as_file().set_permissions(old.permissions())?;
        }
        temporary.as_file_mut().write_all(bytes)?;
        temporary.as_file().sync_all()?;
        if !check() {
            return Err(io::Error::other("another program has just saved it"));
        }
        // On Windows a lock keeps readers out, so the file is closed first.
        temporary.into_temp_path().persist(&target)?;
        // Not every system can open or flush a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// As far as this user may give a file away.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}

impl Store for Disk {
    fn write(&mut self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        self.write_if(file, bytes, || true)
    }

    fn replace(&mut self, file: &Path, old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
        self.write_if(file, new, || santoor_files::read_bytes(file).ok().as_deref() == old)
    }

    fn remove(&mut self, file: &Path) -> io::Result<()> {
        fs::remove_file(file)
    }

    /// A rename would replace a file that this user may not write.
    fn check_writable(&self, file: &Path) -> io::Result<()> {
        let Ok(metadata) = fs::metadata(file) else { return Ok(()) };
        if !metadata.is_file() {
            Err(io::Error::other("it is a folder or a device, not a file"))
        } else if metadata.permissions().readonly() {
            Err(io::Error::other("it is read-only"))
        } else {
            File::options().append(true).open(file).map(drop)
        }
    }
}
