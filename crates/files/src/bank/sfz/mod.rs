//! Reads an SFZ instrument, and loads its recordings.

mod conditions;
mod draft;
mod generators;
mod headers;
mod modulations;
mod paths;
mod preprocessor;
mod report;
mod tokens;
mod value;

use super::curve::{BIPOLAR, Curves, SQUARED};
use super::instrument::{CONTROLLERS, Instrument, KEYS};
use super::parameters::Parameter;
use super::region::{Modulation, Region, Source};
use super::sample::Sample;
use super::samples::Samples;
use super::zone::{Bank, Zone};
use crate::vfs;
use headers::{Entry, Headers};
use paths::Finder;
use preprocessor::{Item, Preprocessor};
use report::{Place, Report, quote};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Volume, pan and expression: what each does in a file that makes no use of it, its curve, and where
/// it starts in a file that does, and in one that does not.
const STANDARD_CONTROLLERS: [(u16, &str, u8, [f32; 2]); 3] = [
    (7, "amplitude", SQUARED, [100.0 / 127.0, 1.0]),
    (10, "pan", BIPOLAR, [0.5; 2]),
    (11, "amplitude", SQUARED, [1.0; 2]),
];

/// Reads the instruments of one folder.
#[derive(Default)]
pub struct Reader {
    /// The real paths of the files that others include.
    pub included: FxHashSet<PathBuf>,
    /// The path of every `#include`, found or not, to watch for changes.
    pub include_paths: BTreeSet<PathBuf>,
    pub recording_paths: BTreeSet<PathBuf>,
    finder: Finder,
    region_bytes: usize,
}

/// What each name has given, so that a broken file is tried once.
type Recordings = FxHashMap<String, Result<Arc<Sample>, String>>;

impl Reader {
    /// `hasher` takes in the text of all its files.
    pub fn read(
        &mut self,
        path: &Path,
        samples: &Samples,
        hasher: &mut impl Hasher,
    ) -> (Bank, Vec<Diagnostic>) {
        let (mut report, mut headers) = (Report::default(), Headers::new(self.region_bytes));
        let mut sink =
            |item: Item, place: &Place, report: &mut Report| headers.take(item, place, report);
        let (finder, include_paths) = (&mut self.finder, &mut self.include_paths);
        let texts = Preprocessor::run(path, finder, include_paths, &mut report, &mut sink);
        headers.close(&mut report);
        let own = vfs::real_path(path);
        for (file, text) in BTreeMap::from_iter(texts) {
            text.hash(hasher);
            self.included.extend(Some(file).filter(|file| own.as_ref().ok() != Some(file)));
        }
        let start = Place { file: path.into(), line: 1 };
        if headers.entries.is_empty() && report.silent_regions == 0 {
            report.warn(&start, "it has no `<region>`, so it is no bank");
        }
        let (mut zones, mut regions, mut recordings) =
            (Vec::new(), Vec::new(), Recordings::default());
        for entry in headers.entries {
            let place = entry.place.clone();
            match self.load(entry, path, samples, &mut recordings, &mut report) {
                Ok((zone, region)) => {
                    check_curves(&region, &headers.curves, &place, &mut report);
                    zones.push(zone);
                    regions.push(region);
                }
                Err(message) => report.error(&place, message),
            }
        }
        if !regions.is_empty() {
            self.region_bytes = headers.bytes;
        }
        free_releases_of_silent_attacks(&zones, &mut regions);
        let mut controllers = connect_standard_controllers(&mut regions);
        headers.controllers.iter().for_each(|(&at, &value)| controllers[usize::from(at)] = value);
        let instrument = Box::new(Instrument::new(regions, headers.curves, controllers));
        if instrument.awaits_switch() {
            report
                .warn(&start, "it is silent until a key switch is played; `sw_default` names one");
        }
        (Bank { zones, instrument: Some(instrument) }, report.finish(path))
    }

    fn load(
        &mut self,
        Entry { draft, place, folders }: Entry,
        path: &Path,
        samples: &Samples,
        recordings: &mut Recordings,
        report: &mut Report,
    ) -> Result<(Zone, Region), String> {
        let file = draft.sample.clone().ok_or("the region has no `sample`")?;
        let generator = file.starts_with('*').then(|| file.to_ascii_lowercase());
        let names = folders.map(|folder| format!("{folder}{file}").replace('\\', "/"));
        let name = generator.as_ref().unwrap_or(&names[0]);
        let mut load = || match &generator {
            Some(name) => generators::get(name, samples),
            None => {
                let folder = path.parent().unwrap_or(path);
                let found = names.iter().find_map(|name| self.finder.find(folder, name));
                self.recording_paths.extend(found.clone());
                samples.get(&found.ok_or_else(|| std::io::Error::other("there is no such file"))?)
            }
        };
        let failure = |error: &str| format!("cannot load the sound `{}`: {error}", quote(name));
        let sample = recordings
            .entry(names.join("\n"))
            .or_insert_with(|| load().map_err(|error| error.to_string()))
            .clone()
            .map_err(|error| failure(&error))?;
        for warning in &sample.warnings {
            report.warn(&place, format_args!("`{}`: {warning}", quote(name)));
        }
        if draft.takes_root_from_sample && sample.info.root.is_none() {
            let message = format!("`{}` holds no root; give `pitch_keycenter` a note", quote(name));
            report.warn(&place, message);
        }
        let (mapping, region) = draft.finish(&sample, generator.as_deref());
        let zone = Zone::new(sample, mapping, samples).map_err(|it| failure(&it.to_string()))?;
        Ok((zone, region))
    }
}

fn check_curves(region: &Region, curves: &Curves, place: &Place, report: &mut Report) {
    for Modulation { curve, .. } in region.modulations.iter().filter(|it| !curves.has(it.curve)) {
        report.warn(place, format_args!("there is no curve {curve}, so a straight line stands in"));
    }
}

/// `*silence` takes no voice here, though for its releases it sounds until its key is up.
fn free_releases_of_silent_attacks(zones: &[Zone], regions: &mut [Region]) {
    let is_silent = |(zone, region): (&Zone, &Region)| {
        region.is_attack() && zone.sample.left.frames() == 0 && zone.mapping.frames.end > 0
    };
    let is_on = |region: &Region, key: usize| region.conditions.keys.contains(&(key as f32));
    let silent_keys = Vec::from_iter((0..KEYS).filter(|&key| {
        zones.iter().zip(&*regions).any(|both| is_on(both.1, key) && is_silent(both))
    }));
    for region in regions {
        region.conditions.plays_after_attack_ends |=
            silent_keys.iter().any(|&key| is_on(region, key));
    }
}

/// Returns where all controllers start, unless the file says.
fn connect_standard_controllers(regions: &mut [Region]) -> [f32; CONTROLLERS] {
    let mut controllers = [0.0; CONTROLLERS];
    for (number, name, curve, [if_used, if_unused]) in STANDARD_CONTROLLERS {
        let is_used = regions.iter().any(|region| region.follows(number));
        controllers[usize::from(number)] = if is_used { if_used } else { if_unused };
        if let Some(parameter) = Parameter::named(name, true).filter(|_| !is_used) {
            let (source, depth) = (Source::Controller(number), Some(100.0));
            let modulation = Modulation { parameter, source, depth, curve };
            regions.iter_mut().for_each(|region| region.modulations.push(modulation));
        }
    }
    controllers
}
