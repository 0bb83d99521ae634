//! What the editor has last read or written of one file.

use santoor_platform::encoding;
use std::path::PathBuf;
use std::sync::Arc;

const MAX_VERSIONS: usize = 64;
const MAX_VERSION_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct KnownFile {
    pub real_path: PathBuf,
    pub bytes: Arc<[u8]>,
    pub text: Arc<str>,
    /// It has been deleted or renamed, and its last contents are kept.
    pub is_missing: bool,
    /// Whether the editor has seen it change, and so has had it loaded as it is.
    pub has_changed: bool,
    /// What a text editor may still hold: the last save from elsewhere, and the newest of the edits since.
    pub versions: Vec<Arc<str>>,
}

impl KnownFile {
    pub fn new(real_path: PathBuf, bytes: Vec<u8>) -> Self {
        let text = Arc::<str>::from(encoding::decode(bytes.clone()));
        let (bytes, versions) = (bytes.into(), vec![text.clone()]);
        Self { real_path, bytes, text, is_missing: false, has_changed: false, versions }
    }

    /// Takes in an edit of a page.
    pub fn edit(&mut self, bytes: &[u8]) {
        let edited = Self::new(self.real_path.clone(), bytes.into());
        let mut versions = std::mem::take(&mut self.versions);
        versions.push(edited.text.clone());
        while versions.len() > MAX_VERSIONS
            || versions.len() > 2
                && versions.iter().map(|it| it.len()).sum::<usize>() > MAX_VERSION_BYTES
        {
            versions.remove(1);
        }
        *self = Self { versions, has_changed: true, ..edited };
    }
}
