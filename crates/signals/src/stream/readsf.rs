//! `[readsf~]`: plays a sound file from the disk.

use super::state::{Stage, StreamState, file_name, report};
use santoor_files::stream::{Disk, Playback, Progress, Source};
use santoor_runtime::OPENING_WORK;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::sound_flags;
use santoor_runtime::signal::{Buffers, PlainKernel};

/// A file that is started as soon as it is opened may begin this late without a warning.
const GRACE_SECONDS: f32 = 0.05;

pub struct ReadSf {
    state: StateCell<StreamState<Playback>>,
    channels: usize,
    /// How much longer the box may wait for the disk before that is reported.
    grace_seconds: Cell<f32>,
}

class! {
    /// Plays a sound file from the disk, at the patch's rate whatever the file's own. Live, a file
    /// that is started the moment it is opened may begin a few milliseconds late.
    ReadSf as "readsf~" {
        new(channels: f32 = 1.0, buffer_bytes: f32 = 0.0);
        inlets {
            /// What to play, and when.
            command {
                /// `open FILE ONSET HEADER CHANNELS BYTES b|l` makes a file ready. The onset is in
                /// frames. A header size, or -1 for none, has the rest override the file's header.
                open(arguments: &[Atom]) => open,
                /// Plays the file that was opened.
                start() => start,
                /// Stops, and closes the file.
                stop() => stop,
                /// Stops on 0, and starts on any other number.
                float(on: f32) => switch,
                /// Reports what the box is doing.
                print() => describe,
            }
        }
        outlets {
            /// One for each channel.
            channel: Signal [channel_count],
            /// A bang when the file has ended.
            done,
        }
        state { state }
        hooks { signal: PlainKernel, tick: announce_end }
    }
}

impl ReadSf {
    fn new(cx: &mut BuildContext, channels: f32, buffer_bytes: f32) -> Result<Self, String> {
        let (disk, real_time, folders) =
            (cx.singleton::<Disk>(), cx.world.settings.real_time, cx.search_folders());
        let state = StreamState::new(cx, [channels, buffer_bytes], |channels, frames| {
            Playback::new(disk, real_time, folders, channels, frames)
        })?;
        Ok(Self {
            channels: state.channels,
            state: StateCell::new(state),
            grace_seconds: Cell::new(0.0),
        })
    }

    fn channel_count(&self) -> usize {
        self.channels
    }

    fn open(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let is_flag = |atom: &Atom| {
            atom.symbol().is_some_and(|word| sound_flags::container(&cx.text(word)).is_some())
        };
        let flags = arguments.iter().take_while(|atom| is_flag(atom)).count();
        let [Atom::Symbol(file), rest @ ..] = &arguments[flags..] else {
            return cx.error("give the name of a file after `open`");
        };
        let [onset, header, channels, bytes] =
            [0, 1, 2, 3].map(|at| rest.get(at).and_then(|atom| atom.float()).unwrap_or(0.0));
        let order = rest.get(4).and_then(|atom| atom.symbol()).unwrap_or_default();
        let raw = (header != 0.0).then(|| {
            sound_flags::raw_layout(cx, [header, channels.max(1.0), bytes.max(2.0)], order)
        });
        let raw = match raw.transpose() {
            Ok(raw) => raw,
            Err(error) => return cx.error(error),
        };
        let Some(name) = file_name(cx, *file).filter(|name| !name.is_empty()) else { return };
        let mut state = self.state.edit(cx);
        state.stream.cue(Some(Source { name, onset_frames: onset as u64, raw }));
        (state.stage, state.file) = (Stage::Opened, *file);
        self.grace_seconds.set(GRACE_SECONDS);
        if cx.spend(OPENING_WORK) && !cx.world.is_live() {
            state.stream.wait();
        }
        report(cx, state.stream.take_diagnostic());
    }

    fn start(&self, cx: &mut MessageContext) {
        self.state.edit(cx).start(cx);
    }

    fn stop(&self, cx: &mut MessageContext) {
        let mut state = self.state.edit(cx);
        if std::mem::take(&mut state.stage) != Stage::Idle {
            state.stream.cue(None);
        }
    }

    fn switch(&self, cx: &mut MessageContext, on: f32) {
        if on == 0.0 { self.stop(cx) } else { self.start(cx) }
    }

    fn describe(&self, cx: &mut MessageContext) {
        self.state.read(cx).describe(cx);
    }

    fn announce_end(&self, cx: &mut MessageContext) {
        cx.send_bang(self.channels);
    }

    /// Warns once for each gap.
    fn note_underrun(&self, cx: &NodeContext, file: Symbol, seconds: f32) {
        let before = self.grace_seconds.replace(self.grace_seconds.get() - seconds);
        if (0.0..seconds).contains(&before) {
            cx.warn(format_args!(
                "the disk fell behind with {}, which left a gap; open it earlier, or give the box a larger buffer",
                cx.text(file)
            ));
        }
    }
}

impl PlainKernel for ReadSf {
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let format = buffers.format;
        let (mut state, channels) = (self.state.edit(cx), self.channels);
        state.stream.keep_up();
        report(cx, state.stream.take_diagnostic());
        if state.stage != Stage::Running {
            buffers.silence();
            return;
        }
        let mut played = 0;
        let progress = state.stream.play(format.frames, |start, samples| {
            for channel in 0..channels {
                let output = buffers.output(channel)[start..].iter_mut();
                let frames = samples.chunks_exact(channels);
                output.zip(frames).for_each(|(sample, frame)| *sample = frame[channel]);
            }
            played = start + samples.len() / channels;
            self.grace_seconds.set(0.0);
        });
        (0..channels).for_each(|channel| buffers.output(channel)[played..].fill(0.0));
        match progress {
            Progress::Playing => {}
            Progress::Starved => {
                self.note_underrun(cx, state.file, format.frames as f32 / format.rate);
            }
            Progress::Ended => {
                state.stage = Stage::Idle;
                cx.defer_tick();
            }
        }
    }
}
