//! What a host decides before it opens a patch.

use crate::dsp::LANES;
use crate::files::Assets;
use crate::runtime::{MemoryLimit, Setup};
use fearless_simd::Level;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const RATES: RangeInclusive<u32> = 1000..=768_000;
const MAX_CHANNELS: usize = 256;

/// How to run a patch. Start from [`Settings::default`] and change what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// In Hz; 48,000 by default.
    pub sample_rate: u32,
    /// The channels of `[adc~]`; none by default.
    pub input_channels: usize,
    /// The channels of `[dac~]`; two by default.
    pub output_channels: usize,
    /// Where to look for abstractions and files that are not beside the patch.
    pub search_paths: Vec<PathBuf>,
    /// Folders whose sound files are decoded at load, so that `[soundfiler]` reads them by copying.
    pub preload_paths: Vec<PathBuf>,
    /// Folders where the patch may write and delete, besides its own, the temporary folder and the
    /// working folder.
    pub write_paths: Vec<PathBuf>,
    pub(crate) listens_widely: bool,
    /// True, the default, if blocks have deadlines. If false, the engine waits for the disk and
    /// drops no report, so that a render always gives the same result.
    pub real_time: bool,
    /// If true, each message that the patch gets from outside comes back with its time, as
    /// [`Report::Received`](crate::Report::Received). False by default.
    pub reports_received: bool,
    /// How deep messages may nest; 1,000 by default, as in Pd. Lower it for an audio thread with
    /// less than 1 MiB of stack.
    pub max_depth: u32,
    /// The outlet calls and atoms that each block of 64 frames adds to the patch's work budget;
    /// 250,000 by default, which is about what one core does in that time.
    pub max_work: u32,
    /// Messages from outside for each second of sound; 50,000 by default. More of them wait.
    pub max_event_rate: u32,
    /// In MiB; 4,096 by default. Arrays and delay lines together may take a quarter of it.
    pub max_memory: u32,
    /// Files in memory. A relative path of a patch, a score or a search folder is looked for there first.
    pub assets: Option<Assets>,
    pub(crate) memory_gauge: Option<fn() -> usize>,
    pub(crate) is_inspectable: bool,
    /// Whether it keeps what a reload needs to carry state over.
    pub(crate) is_editable: bool,
    pub(crate) simd: Level,
    pub(crate) batch_size: usize,
    pub(crate) forms_crews: bool,
    pub(crate) lets_sleep: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sample_rate: 48_000,
            input_channels: 0,
            output_channels: 2,
            search_paths: Vec::new(),
            preload_paths: Vec::new(),
            write_paths: Vec::new(),
            listens_widely: false,
            real_time: true,
            reports_received: false,
            max_depth: 1000,
            max_work: 250_000,
            max_event_rate: 50_000,
            max_memory: 4096,
            assets: None,
            memory_gauge: None,
            is_inspectable: false,
            is_editable: true,
            simd: Level::new(),
            batch_size: LANES,
            forms_crews: true,
            lets_sleep: true,
        }
    }
}

impl Settings {
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.assets.as_ref().and_then(|assets| assets.locate(path)).unwrap_or(path.into())
    }

    pub(crate) fn setup(&self) -> Result<Setup, String> {
        if !RATES.contains(&self.sample_rate) {
            return Err(format!(
                "the sample rate must be from {} to {} Hz",
                RATES.start(),
                RATES.end()
            ));
        }
        if self.output_channels == 0 || self.output_channels.max(self.input_channels) > MAX_CHANNELS
        {
            return Err(format!(
                "there must be an output channel, and at most {MAX_CHANNELS} each way"
            ));
        }
        Ok(Setup {
            rate: self.sample_rate as f32,
            input_channels: self.input_channels,
            output_channels: self.output_channels,
            search_paths: self.search_paths.iter().map(|folder| self.locate(folder)).collect(),
            preload_paths: self.preload_paths.clone(),
            write_paths: self.write_paths.clone(),
            working_folder: std::env::current_dir().unwrap_or_default(),
            listens_widely: self.listens_widely,
            real_time: self.real_time,
            reports_received: self.reports_received,
            max_depth: self.max_depth,
            max_work: self.max_work,
            max_event_rate: self.max_event_rate,
            memory: MemoryLimit {
                bytes: (self.max_memory as usize).saturating_mul(1 << 20),
                gauge: self.memory_gauge,
            },
            is_inspectable: self.is_inspectable,
            _assets: self.assets.clone(),
            simd: self.simd,
            batch_size: self.batch_size,
            forms_crews: self.forms_crews,
            lets_sleep: self.lets_sleep,
            planner: crate::schedule::plan,
        })
    }
}
