//! Turns a script into a score: looks up its names, and opens its files. This is not for the audio thread.

use super::score::{Cue, Grid, MusicState, Rule, Score, Segment, Stinger};
use super::script::{self, Ending, Extent, Line, Script, When};
use crate::streaming::messages::number_in;
use crate::streaming::mixer::MAX_LAYERS;
use rustc_hash::FxHasher;
use santoor_files::stream::stems::{Clip, Resamplers};
use santoor_files::vfs;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::prelude::*;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MIN_LENGTH_MS: f64 = 10.0;
/// A file is a whole number of frames long, so it may miss its last bar line by this many of them.
const FILE_ROUNDING: f64 = 1.5;

pub struct Loaded<'a> {
    pub score: Score,
    pub diagnostics: Vec<Diagnostic>,
    /// Those that are missing too.
    pub files: Vec<PathBuf>,
    /// The text of its symbols.
    pub words: Vec<&'a str>,
}

struct Loader<'a, 'p> {
    path: &'p Path,
    rate: u32,
    resamplers: Resamplers,
    loaded: Loaded<'a>,
}

/// What has an error is left out, and the rest can play.
pub fn load<'a>(path: &Path, text: &str, script: &Script<'a>, rate: u32) -> Loaded<'a> {
    let (score, diagnostics, files, words) = Default::default();
    let loaded = Loaded { score, diagnostics, files, words };
    let mut loader = Loader { path, rate, resamplers: Resamplers::new(rate), loaded };
    loader.check_names("segment", script.segments.iter().map(|it| (it.line, it.name)));
    loader.check_names("state", script.states.iter().map(|it| (it.line, it.name)));
    loader.check_names("stinger", script.stingers.iter().map(|it| (it.line, it.name)));
    loader.check_names("layer", script.layers.iter().map(|it| (it.0, it.1)));
    let segments = Vec::from_iter(script.segments.iter().map(|it| loader.segment(it)));
    let mut hasher = FxHasher::default();
    text.hash(&mut hasher);
    segments.iter().for_each(|segment| segment.sound_hash.hash(&mut hasher));
    let score = &mut loader.loaded.score;
    score.longest_pickup = segments.iter().map(|segment| segment.pickup).fold(0.0, f64::max);
    (score.segments, score.hash) = (segments, hasher.finish());
    script.layers.iter().for_each(|layer| loader.set_layer(script, layer));
    script.states.iter().for_each(|state| loader.add_state(script, state));
    script.stingers.iter().for_each(|stinger| loader.add_stinger(script, stinger));
    script.rules.iter().for_each(|rule| _ = loader.add_rule(script, rule));
    loader.loaded
}

impl<'a> Loader<'a, '_> {
    fn diagnose(&mut self, severity: Severity, line: Line, text: impl std::fmt::Display) {
        self.loaded.diagnostics.push(Diagnostic::new(severity, self.path, Some(line), text));
    }

    fn atom(&mut self, word: &'a str) -> Atom {
        self.loaded.words.push(word);
        number_in(word).map_or(Symbol::of(word).into(), Atom::Float)
    }

    fn check_names(&mut self, kind: &str, names: impl Iterator<Item = (Line, &'a str)> + Clone) {
        for (line, name) in names.clone() {
            if let Some((first, _)) = names.clone().find(|it| it.1 == name).filter(|it| it.0 < line)
            {
                self.diagnose(
                    Severity::Error,
                    line,
                    format_args!("line {first} has a {kind} `{name}` already"),
                );
            }
        }
    }

    /// Its place among the names. One that is not there is reported.
    fn find(
        &mut self,
        line: Line,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<usize> {
        let index = known.clone().position(|known| known == name);
        if index.is_none() {
            let advice = santoor_patch::nearest(name, known)
                .map(|meant| format!("; did you mean `{meant}`?"));
            let advice = advice.unwrap_or_default();
            self.diagnose(
                Severity::Error,
                line,
                format_args!("there is no {kind} `{name}`{advice}"),
            );
        }
        index
    }

    fn find_segment(&mut self, script: &Script<'a>, line: Line, name: &str) -> Option<usize> {
        self.find(line, "segment", name, script.segments.iter().map(|it| it.name))
    }

    fn find_state(&mut self, script: &Script<'a>, line: Line, name: &str) -> Option<usize> {
        self.find(line, "state", name, script.states.iter().map(|it| it.name))
    }

    /// Gives the clip, its layers, and a hash of both.
    fn open_stems(&mut self, written: &script::Segment<'a>) -> (Clip, Vec<Atom>, u64) {
        let (mut files, mut layers, mut hasher) = (Vec::new(), Vec::new(), FxHasher::default());
        for &(line, layer, name) in &written.stems {
            let folder = self.path.parent().unwrap_or(Path::new(""));
            let path = santoor_files::resolve(folder, &name.replace('\\', "/"));
            (layer, &path, vfs::version(&path).ok()).hash(&mut hasher);
            self.loaded.files.push(path.clone());
            let missing =
                || format!("cannot find the file {name}; it is looked for from this file's folder");
            files.push(if vfs::is_file(&path) { Ok(path) } else { Err(missing()) });
            let layer = self.atom(layer);
            layers.push(layer);
            let known = &mut self.loaded.score.layers;
            // The mixer has room for as many more, which edits may bring.
            match (known.iter().any(|known| known.0 == layer), known.len() < MAX_LAYERS / 2) {
                (true, _) => {}
                (false, true) => known.push((layer, 1.0)),
                (false, false) => {
                    self.diagnose(
                        Severity::Error,
                        line,
                        format_args!("this is over the limit of {} layers", MAX_LAYERS / 2),
                    );
                }
            }
        }
        let clip = Clip::open(files, &mut self.resamplers).closed();
        for problem in &clip.problems {
            self.diagnose(problem.severity, written.stems[problem.stem].0, &problem.text);
        }
        (clip, layers, hasher.finish())
    }

    fn segment(&mut self, written: &script::Segment<'a>) -> Segment {
        let (clip, layers, sound_hash) = self.open_stems(written);
        let (bpm, frames_per_ms) =
            (written.pace.bpm * written.pace.beats_per_quarter, f64::from(self.rate) / 1000.0);
        let beat_frames = 60.0 * f64::from(self.rate) / bpm;
        let mut grid = Grid { beat_frames, meter: written.pace.meter, frames_per_ms };
        let mut pickup = grid.frames(written.pickup);
        let (line, mut length) = match written.extent {
            Some((line, Extent::Length(length))) => (line, grid.frames(length)),
            Some((line, Extent::Tail(tail))) => (line, clip.frames - pickup - grid.frames(tail)),
            None => (written.line, clip.frames - pickup),
        };
        if clip.frames > 0.0 {
            let rounding = FILE_ROUNDING * clip.step;
            let whole_beats = (length / beat_frames).round().max(1.0);
            let is_on_beat = (length - whole_beats * beat_frames).abs() < rounding;
            if (clip.frames - pickup - length).abs() < rounding {
                // A gap or an overlap of a frame would click, so the beats give way to the file.
                pickup = (pickup / clip.step).round() * clip.step;
                length = clip.frames - pickup;
                if is_on_beat && length > 0.0 {
                    grid.beat_frames = length / whole_beats;
                }
            } else if is_on_beat {
                length = whole_beats * beat_frames;
            }
        }
        if length < MIN_LENGTH_MS * frames_per_ms {
            if clip.frames > 0.0 || clip.problems.is_empty() {
                let text = format!(
                    "`{}` must last at least {MIN_LENGTH_MS} ms from its first bar",
                    written.name
                );
                self.diagnose(Severity::Error, line, text);
            }
            length = (beat_frames * grid.meter).max(MIN_LENGTH_MS * frames_per_ms);
        }
        let mut cues = Vec::new();
        for (line, place, words) in &written.cues {
            let (place, words) =
                (grid.frames(*place), words.iter().map(|word| self.atom(word)).collect());
            if place < length + 1.0 {
                cues.push(Cue { place: place.min(length), words });
            } else if clip.problems.is_empty() {
                let beats = (length / grid.beat_frames) as f32;
                self.diagnose(
                    Severity::Error,
                    *line,
                    format_args!("the cue lies after the segment's {beats} beats"),
                );
            }
        }
        cues.sort_by(|one, other| one.place.total_cmp(&other.place));
        let (name, clip) = (self.atom(written.name), Arc::new(clip));
        Segment { name, clip, layers, sound_hash, bpm, grid, pickup, length, cues }
    }

    fn set_layer(&mut self, script: &Script<'a>, &(line, name, gain): &(Line, &'a str, f32)) {
        let stems = script.segments.iter().flat_map(|segment| &segment.stems);
        self.find(line, "stem of the layer", name, stems.map(|stem| stem.1));
        let name = self.atom(name);
        self.loaded.score.layers.iter_mut().filter(|it| it.0 == name).for_each(|it| it.1 = gain);
    }

    /// A state with a wrong segment is silent, and keeps its index.
    fn add_state(&mut self, script: &Script<'a>, written: &script::State<'a>) {
        let segments =
            written.segments.iter().map(|name| self.find_segment(script, written.line, name));
        let segments = segments.collect::<Option<_>>().unwrap_or_default();
        let ending = match written.ending {
            Ending::Loop(first) => Ending::Loop(first),
            Ending::Once => Ending::Once,
            Ending::Then(name) => {
                self.find_state(script, written.line, name).map_or(Ending::Once, Ending::Then)
            }
        };
        let name = self.atom(written.name);
        self.loaded.score.states.push(MusicState { name, segments, ending });
    }

    fn when(&mut self, script: &Script<'a>, line: Line, when: When<&'a str>) -> When<Atom> {
        match when {
            When::Once => When::Once,
            When::Beat => When::Beat,
            When::Bar => When::Bar,
            When::End => When::End,
            When::Cue(word) => {
                let cues = script.segments.iter().flat_map(|segment| &segment.cues);
                word.and_then(|word| {
                    self.find(line, "cue", word, cues.filter_map(|cue| cue.2.first().copied()))
                });
                When::Cue(word.map(|word| self.atom(word)))
            }
        }
    }

    fn add_stinger(&mut self, script: &Script<'a>, written: &script::Stinger<'a>) {
        let (name, when) = (self.atom(written.name), self.when(script, written.line, written.when));
        let segment = self.find_segment(script, written.line, written.segment);
        self.loaded.score.stingers.extend(segment.map(|segment| Stinger { name, segment, when }));
    }

    fn add_rule(&mut self, script: &Script<'a>, written: &script::Rule<'a>) -> Option<()> {
        let script::Rule { line, fade_out, fade_in, .. } = *written;
        let when = self.when(script, line, written.when);
        let bridge = written.bridge.and_then(|name| self.find_segment(script, line, name));
        let [from, to] = written.states.map(|name| {
            name.map_or(Some(None), |name| self.find_state(script, line, name).map(Some))
        });
        let states = [from?, to?];
        if self.loaded.score.rules.iter().any(|rule| rule.states == states) {
            self.diagnose(Severity::Error, line, "there is a rule for these states already");
        } else if from == to && states[0].is_some() {
            self.diagnose(
                Severity::Warning,
                line,
                "a state never gives way to itself, so this rule has no effect",
            );
        }
        self.loaded.score.rules.push(Rule { states, when, fade_out, fade_in, bridge });
        Some(())
    }
}
