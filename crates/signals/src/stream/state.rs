//! What `[readsf~]` and `[writesf~]` share: a stream, and how far it has got.

use santoor_files::stream::{DiagnosticText, MAX_CHANNELS, Name, Playback, Recording};
use santoor_patch::Severity;
use santoor_runtime::prelude::*;

/// For each channel. Pd takes the size in bytes, and has this many at least.
const MIN_BUFFER_FRAMES: usize = 1 << 16;
const MAX_BUFFER_FRAMES: usize = 1 << 22;

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
pub enum Stage {
    #[default]
    Idle,
    Opened,
    Running,
}

state_fields!(Stage);

/// A stream and how far it has got, which pass over a reload together.
pub struct StreamState<T> {
    pub stream: T,
    /// As the box was written.
    pub channels: usize,
    pub stage: Stage,
    pub file: Symbol,
}

state_fields!(StreamState<Playback> { channels, stage, file });
state_fields!(StreamState<Recording> { channels, stage, file });

impl<T> StreamState<T> {
    /// `make` is given the number of channels, and of samples to buffer.
    pub fn new(
        cx: &NodeContext,
        [channels, buffer_bytes]: [f32; 2],
        make: impl FnOnce(usize, usize) -> std::io::Result<T> + Send,
    ) -> Result<Self, String>
    where
        T: Send,
    {
        let channels = channel_count(channels);
        let frames = (buffer_bytes as usize / 4).clamp(MIN_BUFFER_FRAMES, MAX_BUFFER_FRAMES);
        let samples = channels * frames;
        if !cx.may_resize(0, samples) {
            return Err("there is no memory left for its buffer".into());
        }
        let stream = cx
            .world
            .offload(|| make(channels, samples))
            .map_err(|error| format!("cannot use a thread for the disk: {error}"))?;
        Ok(Self { stream, channels, stage: Stage::Idle, file: Symbol::EMPTY })
    }

    pub fn start(&mut self, cx: &NodeContext) {
        if self.stage == Stage::Opened {
            self.stage = Stage::Running;
        } else {
            cx.error("send `open FILE` before each start");
        }
    }

    pub fn describe(&self, cx: &NodeContext) {
        let state = match self.stage {
            Stage::Idle => "is idle",
            Stage::Opened => "is ready to start ",
            Stage::Running => "is streaming ",
        };
        let file = if self.stage == Stage::Idle { Symbol::EMPTY } else { self.file };
        cx.warn(format_args!("it {state}{}", cx.text(file)));
    }
}

pub fn channel_count(channels: f32) -> usize {
    (channels as usize).clamp(1, MAX_CHANNELS)
}

pub fn file_name(cx: &NodeContext, file: Symbol) -> Option<Name> {
    Name::from(&cx.text(file)).map_err(|_| cx.error("the file's name is too long")).ok()
}

pub fn report(cx: &NodeContext, diagnostic: Option<DiagnosticText>) {
    match diagnostic {
        Some(DiagnosticText { severity: Severity::Warning, text }) => cx.warn(text),
        Some(DiagnosticText { text, .. }) => cx.error(text),
        None => {}
    }
}
