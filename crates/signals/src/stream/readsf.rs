//! `[readsf~]`: plays a sound file from the disk.

use super::state::{Stage, StreamState, channel_count, file_name, report};
use santoor_files::stream::{Disk, MAX_CHANNELS, Playback, Progress, Run, Source};
use santoor_runtime::OPENING_WORK;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::sound_flags;
use santoor_runtime::signal::{Buffers, PlainKernel};

/// A file that is started as soon as it is opened may begin this late without a warning.
const GRACE_SECONDS: f32 = 0.05;

pub struct ReadSf {
    state: StateCell<StreamState<Playback>>,
    signal_outlets: usize,
    /// With `-m`, the channels of its one signal outlet.
    width: Cell<Option<usize>>,
    has_warned_of_rate: Cell<bool>,
    /// How much longer the box may wait for the disk before that is reported.
    grace_seconds: Cell<f32>,
}

class! {
    /// Plays a sound file from the disk, at the patch's rate whatever the file's own. Live, a file
    /// that is started the moment it is opened may begin a few milliseconds late.
    /// `[readsf~ -m CHANNELS]` gives all channels in one wire.
    ReadSf as "readsf~" | "readsf~ -m" {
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
                /// With `-m`, changes the number of channels.
                channels(count: f32) => set_width,
                /// Reports what the box is doing.
                print() => describe,
            }
        }
        outlets {
            /// One for each channel, or with `-m` one for all.
            channel: Signal [signal_outlets],
            /// A bang when the file has ended.
            done,
        }
        state { state, width, has_warned_of_rate }
        hooks { signal: PlainKernel, tick: announce_end, end_notes: stop_if_running }
    }
}

impl ReadSf {
    fn new(cx: &mut BuildContext, channels: f32, buffer_bytes: f32) -> Result<Self, String> {
        let (disk, real_time, folders) =
            (cx.singleton::<Disk>(), cx.world.settings.real_time, cx.search_folders());
        let has_one_wire = cx.name == "readsf~ -m";
        let state = StreamState::new(cx, [channels, buffer_bytes], |channels, samples| {
            // `channels` may ask for more of what has been read ahead.
            let max_channels = if has_one_wire { MAX_CHANNELS } else { channels };
            Playback::new(disk, real_time, folders, max_channels, samples)
        })?;
        Ok(Self {
            signal_outlets: if has_one_wire { 1 } else { state.channels },
            width: Cell::new(has_one_wire.then_some(state.channels)),
            has_warned_of_rate: Cell::new(false),
            state: StateCell::new(state),
            grace_seconds: Cell::new(0.0),
        })
    }

    fn signal_outlets(&self) -> usize {
        self.signal_outlets
    }

    fn set_width(&self, cx: &mut MessageContext, channels: f32) {
        let width = Some(channel_count(channels));
        if self.width.get().is_none() {
            cx.error("`channels` works only in a [readsf~ -m]");
        } else if self.width.replace(width) != width {
            cx.world.replan();
        }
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

    /// A file that is open and has not started stays ready.
    fn stop_if_running(&self, cx: &mut MessageContext) {
        if self.state.read(cx).stage == Stage::Running {
            self.stop(cx);
        }
    }

    fn switch(&self, cx: &mut MessageContext, on: f32) {
        if on == 0.0 { self.stop(cx) } else { self.start(cx) }
    }

    fn describe(&self, cx: &mut MessageContext) {
        self.state.read(cx).describe(cx);
    }

    fn announce_end(&self, cx: &mut MessageContext) {
        cx.send_bang(self.signal_outlets);
    }

    fn check_rate(&self, cx: &NodeContext, file: Symbol, file_rate: u32, rate: f32) {
        if file_rate as f32 != rate && !self.has_warned_of_rate.replace(true) {
            let speed = if rate > file_rate as f32 { "fast" } else { "slowly" };
            let remedy = if rate == cx.world.rate() {
                format_args!("resample it, or use --rate {file_rate}")
            } else {
                format_args!("its canvas has a rate of its own, by [block~] or [switch~]")
            };
            cx.warn(format_args!(
                "{} is at {file_rate} Hz and plays at {rate} Hz, so too {speed}; {remedy}",
                cx.text(file)
            ));
        }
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
    fn whole_wires(&self) -> Option<usize> {
        self.width.get()
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let format = buffers.format;
        let (mut state, outputs) = (self.state.edit(cx), buffers.output_count());
        state.stream.keep_up();
        report(cx, state.stream.take_diagnostic());
        if state.stage != Stage::Running {
            buffers.silence();
            return;
        }
        let (file, mut played, mut filled) = (state.file, 0, 0);
        let progress =
            state.stream.play(format.frames, |Run { start, samples, channels, rate }| {
                (played, filled) = (start + samples.len() / channels, channels.min(outputs));
                for channel in 0..filled {
                    let output = buffers.output(channel)[start..].iter_mut();
                    let frames = samples.chunks_exact(channels);
                    output.zip(frames).for_each(|(sample, frame)| *sample = frame[channel]);
                }
                rate.inspect(|&rate| self.check_rate(cx, file, rate, format.rate));
                self.grace_seconds.set(0.0);
            });
        (0..filled).for_each(|channel| buffers.output(channel)[played..].fill(0.0));
        (filled..outputs).for_each(|channel| buffers.set_constant(channel, 0.0));
        match progress {
            Progress::Playing => {}
            Progress::Starved => {
                self.note_underrun(cx, file, format.frames as f32 / format.rate);
            }
            Progress::Ended => {
                state.stage = Stage::Idle;
                cx.defer_tick();
            }
        }
    }
}
