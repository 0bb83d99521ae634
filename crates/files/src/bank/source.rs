//! The files that one bank is made from.

use super::samples::Samples;
use super::sfz;
use super::zone::{Bank, Mapping, Zone};
use rustc_hash::FxHasher;
use santoor_patch::{Diagnostic, Severity};
use std::path::{Path, PathBuf};

pub enum Source {
    /// Each with its root.
    Sounds(Vec<(PathBuf, f32)>),
    Sfz(PathBuf),
}

/// A bank, which has no zones if nothing could be read, and what was wrong with its files.
pub type Loaded = (Bank, Vec<Diagnostic>);

pub(super) fn load_zone(
    path: &Path,
    root: f32,
    samples: &Samples,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Zone> {
    let zone = samples.get(path).and_then(|sample| {
        let mapping = Mapping { root, ..Mapping::default() }.with_loop_of(&sample);
        Zone::new(sample, mapping, samples)
    });
    let warn = |text| Diagnostic::new(Severity::Warning, path, None, text);
    match &zone {
        Ok(zone) => diagnostics.extend(zone.sample.warnings.iter().map(warn)),
        Err(error) => {
            let text = format_args!("cannot load the sound: {error}");
            diagnostics.push(Diagnostic::error(path, None, text));
        }
    }
    zone.ok()
}

impl Source {
    pub fn load(&self, samples: &Samples) -> Loaded {
        samples.drop_unused();
        match self {
            Self::Sounds(sounds) => {
                let mut diagnostics = Vec::new();
                let load = |(path, root): &(PathBuf, f32)| {
                    load_zone(path, *root, samples, &mut diagnostics)
                };
                (
                    Bank { zones: sounds.iter().filter_map(load).collect(), instrument: None },
                    diagnostics,
                )
            }
            Self::Sfz(path) => sfz::Reader::default().read(path, samples, &mut FxHasher::default()),
        }
    }
}
