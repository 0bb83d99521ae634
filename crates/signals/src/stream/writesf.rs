//! `[writesf~]`: records signals to a sound file.

use super::state::{Stage, StreamState, file_name, report};
use santoor_files::stream::{Disk, MAX_CHANNELS, Recording, Target};
use santoor_runtime::OPENING_WORK;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::sound_flags::Writing;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

pub struct WriteSf {
    state: StateCell<StreamState<Recording>>,
    inlets: usize,
    has_warned_of_channels: Cell<bool>,
    /// The rate of the box's canvas, in Hz.
    rate: Cell<f32>,
}

class! {
    /// Records signals to a sound file. The file is whole as it grows, so a crash or a full disk loses only its end.
    /// It gets every channel of each wire, so one inlet can take them all.
    WriteSf as "writesf~" {
        new(channels: f32 = 1.0, buffer_bytes: f32 = 0.0);
        inlets {
            /// The first channel, and what to do.
            first: Signal {
                /// `open FLAGS FILE` makes a file ready. The flags are `-wave`, `-aiff`, `-caf`,
                /// `-next`, `-big`, `-little`, `-bytes N` and `-rate HZ`.
                open(arguments: &[Atom]) => open,
                /// Starts recording to the file that was opened.
                start() => start,
                /// Stops, and completes the file.
                stop() => stop,
                /// Reports what the box is doing.
                print() => describe,
            }
            /// One for each further channel.
            channel: Signal [further_channels] {}
        }
        state { state }
        hooks { signal: PlainKernel }
    }
}

impl WriteSf {
    fn new(cx: &mut BuildContext, channels: f32, buffer_bytes: f32) -> Result<Self, String> {
        let (settings, disk) = (&cx.world.settings, cx.singleton::<Disk>());
        let place = (cx.scope().folder().to_owned(), cx.write_sandbox());
        let state = StreamState::new(cx, [channels, buffer_bytes], |_, samples| {
            Recording::new(disk, settings.real_time, place, samples)
        })?;
        Ok(Self {
            inlets: state.channels,
            has_warned_of_channels: Cell::new(false),
            state: StateCell::new(state),
            rate: Cell::new(settings.sample_rate as f32),
        })
    }

    fn further_channels(&self) -> usize {
        self.inlets - 1
    }

    fn open(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let writing = match Writing::parse(cx, arguments) {
            Ok((writing, _)) => writing,
            Err(error) => return cx.error(error),
        };
        let Writing { file, style, rate, as_text, normalize, skip_frames, max_frames } = writing;
        if as_text || normalize || skip_frames > 0 || max_frames < usize::MAX {
            cx.warn(
                "text, -normalize, -skip and -nframes are for [soundfiler], and do nothing here",
            );
        }
        let name = file_name(cx, file).filter(|_| cx.spend(OPENING_WORK));
        let Some(name) = name else { return };
        let rate = rate.unwrap_or(self.rate.get() as u32);
        let mut state = self.state.edit(cx);
        if cx.world.suppresses_side_effects() {
            state.stream.leave();
        }
        (state.stage, state.file) = (Stage::Opened, file);
        self.has_warned_of_channels.set(false);
        let channels = usize::from(cx.node.input_channels.get()).clamp(self.inlets, MAX_CHANNELS);
        open(cx, &mut state, Target { name, style, rate, channels });
    }

    /// A file has the channels of its first block, which are not known before the graph is planned.
    fn fit_file(&self, cx: &NodeContext, state: &mut StreamState<Recording>, wired: usize) {
        let Some((&target, is_empty)) = state.stream.target() else { return };
        if is_empty && target.channels != wired.min(MAX_CHANNELS) {
            state.stream.leave();
            open(cx, state, Target { channels: wired.min(MAX_CHANNELS), ..target });
        } else if !self.has_warned_of_channels.replace(true) {
            cx.warn(format_args!(
                "it gets {wired} channels, but {} has {}; a file keeps those that it starts with, up to {MAX_CHANNELS}",
                target.name, target.channels
            ));
        }
    }

    fn start(&self, cx: &mut MessageContext) {
        self.state.edit(cx).start(cx);
    }

    fn stop(&self, cx: &mut MessageContext) {
        let mut state = self.state.edit(cx);
        state.stage = Stage::Idle;
        if cx.world.suppresses_side_effects() {
            state.stream.leave()
        } else {
            state.stream.close()
        }
        report(cx, state.stream.take_diagnostic());
    }

    fn describe(&self, cx: &mut MessageContext) {
        self.state.read(cx).describe(cx);
    }
}

fn open(cx: &NodeContext, state: &mut StreamState<Recording>, target: Target) {
    if !state.stream.open(target) {
        state.stage = Stage::Idle;
        cx.error(format_args!(
            "the disk is too far behind to open {}; try again later",
            target.name
        ));
    }
    report(cx, state.stream.take_diagnostic());
}

impl PlainKernel for WriteSf {
    fn whole_wires(&self) -> Option<usize> {
        Some(0)
    }

    fn prepare(&self, cx: &mut PrepareContext<'_>) {
        self.rate.set(cx.format.rate);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let frames = buffers.format.frames;
        let mut state = self.state.edit(cx);
        let file_channels =
            |state: &StreamState<Recording>| state.stream.target().map_or(0, |(it, _)| it.channels);
        if state.stage == Stage::Running && file_channels(&state) != buffers.input_count() {
            self.fit_file(cx, &mut state, buffers.input_count());
        }
        let channels = file_channels(&state);
        let give = |start: usize, samples: &mut [f32]| {
            for channel in 0..channels.min(buffers.input_count()) {
                let input = &buffers.input(channel)[start..];
                let frames = samples.chunks_exact_mut(channels);
                frames.zip(input).for_each(|(frame, sample)| frame[channel] = *sample);
            }
        };
        if state.stage == Stage::Running && !state.stream.record(frames, give) {
            cx.error(format_args!(
                "the disk fell behind, and part of {} is lost; give the box a larger buffer",
                cx.text(state.file)
            ));
        }
        report(cx, state.stream.take_diagnostic());
    }
}
