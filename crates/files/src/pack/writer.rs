//! Writes a pack. It holds no dates, owners or permissions, so the same files give the same bytes.

use super::archive::{MAX_ENTRIES, MAX_NAME_BYTES};
use super::manifest::{MANIFEST, Manifest};
use std::io::{self, Read, Seek, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipWriter};

/// With room for deflate to make a file larger.
const MAX_BYTES_WITHOUT_ZIP64: u64 = 1 << 31;
/// A larger file is stored as it is, so that no pack comes near the limit on what it unpacks to.
const MAX_DEFLATED_TOTAL_BYTES: u64 = 128 << 20;

pub struct PackWriter<W: Write + Seek> {
    zip: ZipWriter<W>,
    entries: usize,
    deflated_bytes: u64,
}

fn options() -> SimpleFileOptions {
    SimpleFileOptions::DEFAULT.system(System::Unix)
}

impl<W: Write + Seek> PackWriter<W> {
    pub fn new(output: W, manifest: &Manifest) -> io::Result<Self> {
        let mut writer = Self { zip: ZipWriter::new(output), entries: 0, deflated_bytes: 0 };
        let text = manifest.to_string();
        writer.add_file(MANIFEST, text.as_bytes(), text.len() as u64, false)?;
        Ok(writer)
    }

    fn admit(&mut self, name: &str) -> io::Result<()> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(io::Error::other(format!("a pack holds at most {MAX_ENTRIES} files")));
        }
        if name.len() >= MAX_NAME_BYTES || name.contains(|it: char| it == '\\' || it.is_control()) {
            return Err(io::Error::other(
                "its path is too long, or has a backslash or a control character",
            ));
        }
        Ok(())
    }

    /// What is to be streamed must not be deflated, or a seek in it would be slow.
    pub fn add_file(
        &mut self,
        name: &str,
        mut contents: impl Read,
        bytes: u64,
        may_deflate: bool,
    ) -> io::Result<()> {
        self.admit(name)?;
        let mut method = CompressionMethod::Stored;
        if may_deflate && self.deflated_bytes + bytes <= MAX_DEFLATED_TOTAL_BYTES {
            (method, self.deflated_bytes) =
                (CompressionMethod::Deflated, self.deflated_bytes + bytes);
        }
        let options = options().compression_method(method);
        self.zip.start_file(name, options.large_file(bytes > MAX_BYTES_WITHOUT_ZIP64))?;
        io::copy(&mut contents, &mut self.zip).map(drop)
    }

    /// Only one that has no file needs this.
    pub fn add_folder(&mut self, name: &str) -> io::Result<()> {
        self.admit(name)?;
        Ok(self.zip.add_directory(name, options())?)
    }

    pub fn finish(self) -> io::Result<W> {
        Ok(self.zip.finish()?)
    }
}
