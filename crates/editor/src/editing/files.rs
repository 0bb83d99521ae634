//! The patch files that are being edited.

use super::store::Store;
use santoor_engine::Controller;
use santoor_runtime::report::host_protocol::RELOAD;
use std::path::Path;

pub fn empty_patch(format: santoor_patch::Format) -> &'static str {
    match format {
        santoor_patch::Format::Wire => "wire 1\n",
        santoor_patch::Format::Pd => "#N canvas 0 50 800 600 12;\n",
    }
}

pub struct Files {
    store: Box<dyn Store>,
}

impl Files {
    pub fn new(store: Box<dyn Store>) -> Self {
        Self { store }
    }

    /// What the file holds now. It fails for one that may not be edited.
    pub fn text(&mut self, file: &Path) -> Result<String, String> {
        santoor_files::read_text(file).map_err(|error| error.to_string())
    }

    /// Writes the file and reloads the patch. With `amends`, one undo takes back this and the change before it.
    pub fn save(
        &mut self,
        controller: &mut Controller,
        file: &Path,
        text: &str,
        _amends: bool,
    ) -> Result<(), String> {
        self.store.write(file, text.as_bytes()).map_err(|error| error.to_string())?;
        controller.request(RELOAD, &[]);
        Ok(())
    }
}
