//! The two ways to write a patch down.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pd,
    Wire,
}

impl Format {
    /// By the extension, in either case.
    pub fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_ascii_lowercase().to_str()? {
            "pd" => Some(Self::Pd),
            "wire" => Some(Self::Wire),
            _ => None,
        }
    }
}
