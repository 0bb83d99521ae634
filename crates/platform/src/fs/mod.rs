//! The file system. Which paths a patch may use is decided above this, in `santoor-files`.

mod atomic_write;
mod file;
mod metadata;
mod paths;
mod tree;

pub use atomic_write::{AtomicFile, write_file};
pub use file::{File, OpenMode};
pub use metadata::{Kind, Metadata, UnixAccess, is_file, is_folder, link_metadata, metadata};
pub use paths::{absolute, canonicalize, home_folder, temporary_folder, working_folder};
pub use tree::{create_folders, escape_glob, glob, list, remove, rename};
