//! What the runtime needs from the layers above it to build a patch, without importing them.

use santoor_patch::Diagnostic;
use santoor_patch::preset::Preset;
use std::path::{Path, PathBuf};

/// Which comes first when a class and a user's abstraction have one name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precedence {
    /// As for Pd's own classes.
    Class,
    /// For a class that Pd lacks, so that adding it never changes an old patch.
    Abstraction,
}

/// The class name for each thing in a patch that is not typed into an object box.
#[derive(Clone, Copy)]
pub struct SyntaxClasses {
    pub message_box: &'static str,
    pub number_box: &'static str,
    pub symbol_box: &'static str,
    pub list_box: &'static str,
    pub array: &'static str,
    pub scalar: &'static str,
    /// A `struct` record at the top of a file.
    pub template: &'static str,
    /// An object box that holds one number, and one that holds several.
    pub lone_number: &'static str,
    pub numbers: &'static str,
}

#[derive(Clone, Copy)]
pub struct Builtins {
    pub syntax: SyntaxClasses,
    /// The classes of which every patch has one node, on no canvas. They are made last.
    pub nodes: &'static [&'static str],
    /// The path of the built-in abstraction that a name means in a given file.
    pub find_abstraction: fn(&str, &Path) -> Option<PathBuf>,
    /// The text behind such a path. `None` for any other path.
    pub abstraction_text: fn(&Path) -> Option<&'static str>,
    /// What to do about a name that is no object, given whether externals are allowed.
    pub advise_on_unknown: fn(&str, bool) -> String,
    /// The names of the presets beside a patch, of those whose files have at most this many bytes.
    pub preset_names: fn(&Path, u64) -> Vec<String>,
    /// Reads a patch's preset by its name. The last argument is the patch's places.
    pub read_preset: fn(&Path, &str, &[String]) -> Result<PresetFile, Diagnostic>,
}

pub struct PresetFile {
    pub path: PathBuf,
    pub preset: Preset,
    /// Of the lines that are left out.
    pub errors: Vec<Diagnostic>,
}
