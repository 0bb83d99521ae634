//! The abstractions that are part of the program, so that a patch needs no library beside it.

use std::path::{Path, PathBuf};

/// Stands for their folder in messages. It is nowhere on the disk.
const FOLDER: &str = "<santoor>";

pub struct Abstraction {
    pub name: &'static str,
    /// A `.wire` patch. The comment that it opens with is its documentation.
    pub text: &'static str,
}

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(Abstraction {
            name: $name,
            text: include_str!(concat!("../../abstractions/", $name, ".wire")),
        }),*]
    };
}

pub const ABSTRACTIONS: &[Abstraction] = embed!["pan~"];

impl Abstraction {
    pub fn named(name: &str) -> Option<&'static Self> {
        ABSTRACTIONS.iter().find(|abstraction| abstraction.name == name)
    }

    /// The one that [`Abstraction::path`] gave this path for.
    pub fn at(path: &Path) -> Option<&'static Self> {
        Self::named(path.strip_prefix(FOLDER).ok()?.to_str()?.strip_suffix(".wire")?)
    }

    pub fn path(&self) -> PathBuf {
        Path::new(FOLDER).join(format!("{}.wire", self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_folder_is_embedded_and_opens_with_its_usage() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("abstractions");
        for entry in folder.read_dir().unwrap() {
            let path = Path::new(FOLDER).join(entry.unwrap().file_name());
            let Abstraction { name, text } = Abstraction::at(&path).expect("add it to the list");
            assert!(text.starts_with(&format!("# [{name}")), "{name}");
        }
    }
}
