//! The one way that santoor writes a file: beside its target, which it replaces only when whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// A file on its way to its name. Dropped without [`Output::finish`], it leaves no trace.
pub struct Output {
    draft: BufWriter<File>,
    /// `None` once the file has its name.
    hidden_name: Option<TempPath>,
    target: PathBuf,
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Self> {
        // Through a link, it is the file linked to that is replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is a folder or a device, not a file"));
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        // Made by hand, because the crate's own files can be read by their owner only.
        let draft = tempfile::Builder::new()
            .prefix(".santoor-")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let (draft, hidden_name) = draft.into_parts();
        Ok(Self { draft: BufWriter::new(draft), hidden_name: Some(hidden_name), target })
    }

    /// Gives what has been written its name. A live recording goes on growing there, so that it
    /// outlasts a crash.
    pub fn publish(&mut self) -> io::Result<()> {
        self.draft.flush()?;
        self.hidden_name.take().map_or(Ok(()), |name| Ok(name.persist(&self.target)?))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.publish()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

impl Seek for Output {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.draft.seek(position)
    }
}

/// Has `fill` write the file. If that fails, whatever was at `path` stays as it was.
pub fn write_file(path: &Path, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    let mut output = Output::create(path)?;
    fill(&mut output)?;
    output.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_replaces_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("take.txt");
        write_file(&path, |output| output.write_all(b"old")).unwrap();
        let failed = write_file(&path, |output| {
            output.write_all(b"half")?;
            output.flush()?;
            Err(io::Error::other("the disk is full"))
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

        write_file(&path, |output| output.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert!(Output::create(folder.path()).is_err());
    }
}
