//! Edits go to the page, which keeps the files that the engine reads.

use santoor_editor::editing::Store;
use std::io;
use std::path::Path;

// SAFETY: the page gives a function of this type, which reads only the memory that it is given.
#[link(wasm_import_module = "editor")]
unsafe extern "C" {
    fn write_file(path: *const u16, path_length: usize, bytes: *const u8, length: usize);
}

pub struct PageStore;

impl Store for PageStore {
    fn write(&mut self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        let path = Vec::from_iter(file.to_string_lossy().encode_utf16());
        // SAFETY: each length is that of its slice.
        unsafe { write_file(path.as_ptr(), path.len(), bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}
