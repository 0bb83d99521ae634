//! Files that play together, with all that the audio thread must know of them.

use super::buffer::{Frame, MAX_STEMS};
use super::passage::Passage;
use super::render::add_stem;
use super::resampler::Resamplers;
use super::source::Source;
use super::stem::Stem;
use crate::sound::{Reader, SamplerInfo};
use santoor_patch::Severity;
use std::io;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

const RATES: RangeInclusive<u32> = 1000..=768_000;
const MAX_HOURS: u64 = 24;
const MAX_PADDING_FRAMES: u64 = 4096;

pub struct Problem {
    pub stem: usize,
    pub severity: Severity,
    pub text: String,
}

pub struct Clip {
    /// `None` for a file that cannot be played. The others keep their numbers.
    pub(super) stems: Vec<Option<Stem>>,
    /// That of the longest stem.
    pub frames: f64,
    /// One frame of the stem with the highest rate.
    pub step: f64,
    /// How long resampling rings before and after a sound. It is whole, and 0 if no stem needs that.
    pub reach: f64,
    /// Those of the first stem that has any.
    pub own_loop: Option<Range<f64>>,
    pub markers: Vec<(f64, String)>,
    pub problems: Vec<Problem>,
    /// The first frames of each stem, from the reach before its start. With them it can start at once.
    pub(super) heads: Vec<Vec<Frame>>,
    pub(super) head_frames: usize,
    /// The open files, for the first voice to go on with. Only workers lock them.
    sources: Mutex<Vec<Source>>,
}

fn open_stem(path: &Path, resamplers: &mut Resamplers) -> io::Result<(Stem, Reader)> {
    let mut reader = Reader::open(path, None)?;
    let rate = reader.layout().rate;
    if !RATES.contains(&rate) {
        let [least, most] = [RATES.start(), RATES.end()];
        return Err(io::Error::other(format!(
            "its rate is {rate} Hz, and not from {least} to {most}"
        )));
    }
    let frames = match reader.find_length()? {
        0 => return Err(io::Error::other("it has no sound")),
        frames if frames / u64::from(rate) < MAX_HOURS * 3600 => frames,
        _ => return Err(io::Error::other(format!("it is over the limit of {MAX_HOURS} hours"))),
    };
    // Padding would be a gap in a loop. Some writers give a wrong length, which is then far off.
    let is_near = |unpadded: &u64| {
        (frames.saturating_sub(MAX_PADDING_FRAMES).max(1)..frames).contains(unpadded)
    };
    let frames = reader.sampler_info().unpadded_frames.filter(is_near).unwrap_or(frames);
    let (step, resampler) = (f64::from(resamplers.rate) / f64::from(rate), resamplers.get(rate));
    Ok((
        Stem { path: path.into(), frames, step, resampler, is_flaw_reported: false.into() },
        reader,
    ))
}

/// What to tell the user of a stem, if anything is new.
pub(super) fn take_flaw(stem: &Stem, source: &mut Source) -> Option<(Severity, String)> {
    let path = stem.path.display();
    if let Some(error) = source.take_error() {
        return Some((Severity::Error, format!("cannot read on in {path}: {error}")));
    }
    let warning = source.take_warning().filter(|_| !stem.is_flaw_reported.swap(true, Relaxed))?;
    Some((Severity::Warning, format!("{path}: {warning}")))
}

impl Clip {
    /// A third of a second, in which the worker must have opened the files and decoded more.
    pub fn head_frames(rate: u32) -> usize {
        (rate as usize / 3).min(1 << 15)
    }

    /// Each file is its path, or the error to give in its place.
    pub fn open(files: Vec<Result<PathBuf, String>>, resamplers: &mut Resamplers) -> Self {
        let mut clip = Self {
            stems: Vec::new(),
            frames: 0.0,
            step: f64::INFINITY,
            reach: 0.0,
            own_loop: None,
            markers: Vec::new(),
            problems: Vec::new(),
            heads: Vec::new(),
            head_frames: Self::head_frames(resamplers.rate),
            sources: Mutex::default(),
        };
        let mut sources = Vec::new();
        for (index, file) in files.into_iter().take(MAX_STEMS).enumerate() {
            let opened = file.and_then(|path| {
                open_stem(&path, resamplers)
                    .map_err(|error| format!("cannot read {}: {error}", path.display()))
            });
            match opened {
                Ok((stem, reader)) => {
                    clip.add(stem, reader.sampler_info());
                    sources.push(Source::of(reader));
                }
                Err(text) => {
                    clip.problems.push(Problem { stem: index, severity: Severity::Error, text });
                    clip.stems.push(None);
                    sources.push(Source::default());
                }
            }
        }
        clip.compute_heads(&mut sources);
        Self { sources: Mutex::new(sources), ..clip }
    }

    fn add(&mut self, stem: Stem, info: &SamplerInfo) {
        let position = |frame: u64| frame.min(stem.frames) as f64 * stem.step;
        self.frames = self.frames.max(position(stem.frames));
        self.step = self.step.min(stem.step);
        let reach = stem.resampler.as_ref().map_or(0, |resampler| resampler.reach());
        self.reach = self.reach.max((reach as f64 * stem.step).ceil());
        if self.own_loop.is_none() {
            let frames = info.sustain_loop.as_ref().map(|looped| &looped.frames);
            self.own_loop =
                frames.map(|it| position(it.start)..position(it.end)).filter(|it| !it.is_empty());
        }
        if self.markers.is_empty() {
            let within = info.markers.iter().filter(|marker| marker.frame <= stem.frames);
            self.markers.extend(within.map(|marker| (position(marker.frame), marker.name.clone())));
        }
        self.stems.push(Some(stem));
    }

    fn compute_heads(&mut self, sources: &mut [Source]) {
        let passage = Passage::new(self.frames, self.reach, 0.0, None);
        self.head_frames = self.head_frames.min((passage.end + self.reach).ceil() as usize);
        for (index, (stem, source)) in self.stems.iter().zip(sources).enumerate() {
            let mut head = vec![[0.0; 2]; self.head_frames];
            if let Some(stem) = stem {
                add_stem(&passage, stem, source, 0, &mut head);
                let flaw = take_flaw(stem, source);
                self.problems.extend(flaw.map(|(severity, text)| Problem {
                    stem: index,
                    severity,
                    text,
                }));
            }
            self.heads.push(head);
        }
    }

    pub fn stem_count(&self) -> usize {
        self.stems.len()
    }

    /// Closes its files. A voice opens them again.
    pub fn closed(self) -> Self {
        Self { sources: Mutex::default(), ..self }
    }

    pub(super) fn take_sources(&self) -> Vec<Source> {
        let mut sources =
            std::mem::take(&mut *self.sources.lock().unwrap_or_else(PoisonError::into_inner));
        sources.resize_with(self.stems.len(), Source::default);
        sources
    }
}
