//! Reads an impulse response, within limits.

use rustc_hash::FxHasher;
use santoor_dsp::mixing::response::Response;
use santoor_files::sound::{Layout, Reader};
use santoor_runtime::prelude::State;
use std::hash::Hasher;
use std::path::Path;

const MAX_SECONDS: usize = 30;
const RATES_HZ: std::ops::RangeInclusive<u32> = 4000..=384_000;

pub struct ResponseFile {
    pub response: Response,
    /// Stands for the sound, so that a reload can tell whether it has changed.
    pub fingerprint: u64,
    /// What the reader has lost or repaired.
    pub warnings: Vec<String>,
}

pub fn read(path: &Path) -> Result<ResponseFile, String> {
    read_whole(path)
        .map_err(|reason| format!("cannot use {} as an impulse response: {reason}", path.display()))
}

fn read_whole(path: &Path) -> Result<ResponseFile, String> {
    let mut reader = Reader::open(path, None).map_err(|error| error.to_string())?;
    let Layout { rate, channels, .. } = *reader.layout();
    if !Response::CHANNEL_COUNTS.contains(&channels) {
        return Err(format!("it has {channels} channels, and needs 1, 2 or 4"));
    }
    if !RATES_HZ.contains(&rate) {
        let (low, high) = RATES_HZ.into_inner();
        return Err(format!("its rate is {rate} Hz, and must be from {low} to {high}"));
    }
    let (mut samples, max_frames) = (Vec::new(), MAX_SECONDS * rate as usize);
    loop {
        match reader.read(rate as usize).map_err(|error| error.to_string())? {
            [] => break,
            more => samples.extend_from_slice(more),
        }
        if samples.len() > max_frames * channels {
            return Err(format!("it is longer than the limit of {MAX_SECONDS} seconds"));
        }
    }
    if samples.is_empty() {
        return Err("it is empty".into());
    }
    if !samples.iter().all(|sample| sample.is_finite()) {
        return Err("it has samples that are not finite".into());
    }
    let mut warnings = Vec::from_iter(std::iter::from_fn(|| {
        reader.take_warning().map(|warning| format!("{}: {warning}", path.display()))
    }));
    if samples.iter().all(|sample| *sample == 0.0) {
        warnings.push(format!("{} is silent", path.display()));
    }
    let mut hasher = FxHasher::default();
    (rate, channels).digest(&mut hasher);
    samples.digest(&mut hasher);
    let response = Response::new(&samples, channels, rate.into());
    Ok(ResponseFile { response, fingerprint: hasher.finish(), warnings })
}
