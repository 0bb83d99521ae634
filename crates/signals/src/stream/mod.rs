//! Classes that play sound from a file, and record it to one, without holding all of it.

use santoor_files::stream::{
    DiagnosticText, Disk, MAX_CHANNELS, Name, Playback, Progress, Recording, Source, Target,
};
use santoor_runtime::prelude::*;
use santoor_runtime::shared::sound_flags::{self, Writing};
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

pub const CLASSES: &[&Class] = &[Player::CLASS, Recorder::CLASS];

/// For each channel. Pd takes the size in bytes, and has this many at least.
const MIN_BUFFER_FRAMES: usize = 1 << 16;
const MAX_BUFFER_FRAMES: usize = 1 << 22;
/// A file that is started as soon as it is opened may begin this late without a warning.
const GRACE_SECONDS: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
enum Stage {
    #[default]
    Idle,
    Opened,
    Running,
}

state_fields!(Stage);

/// A stream and how far it has got, which pass over a reload together.
struct Deck<T> {
    stream: T,
    channels: usize,
    stage: Stage,
    file: Symbol,
}

state_fields!(Deck<Playback> { channels, stage, file });
state_fields!(Deck<Recording> { channels, stage, file });

impl<T> Deck<T> {
    /// `make` is given the number of channels, and of frames to buffer.
    fn new(
        cx: &NodeContext,
        [channels, buffer_bytes]: [f32; 2],
        make: impl FnOnce(usize, usize) -> std::io::Result<T>,
    ) -> Result<Self, String> {
        let channels = (channels as usize).clamp(1, MAX_CHANNELS);
        let frames = (buffer_bytes as usize / 4).clamp(MIN_BUFFER_FRAMES, MAX_BUFFER_FRAMES);
        if !cx.may_resize(0, channels * frames) {
            return Err("there is no memory left for its buffer".into());
        }
        let stream = make(channels, frames)
            .map_err(|error| format!("cannot use a thread for the disk: {error}"))?;
        Ok(Self { stream, channels, stage: Stage::Idle, file: Symbol::EMPTY })
    }

    fn start(&mut self, cx: &NodeContext) {
        if self.stage == Stage::Opened {
            self.stage = Stage::Running;
        } else {
            cx.error("send `open FILE` before each start");
        }
    }

    fn describe(&self, cx: &NodeContext) {
        let state = match self.stage {
            Stage::Idle => "is idle",
            Stage::Opened => "is ready to start ",
            Stage::Running => "is streaming ",
        };
        let file = if self.stage == Stage::Idle { Symbol::EMPTY } else { self.file };
        cx.warn(format_args!("it {state}{}", cx.text(file)));
    }
}

fn file_name(cx: &NodeContext, file: Symbol) -> Option<Name> {
    Name::from(&cx.text(file)).map_err(|_| cx.error("the file's name is too long")).ok()
}

fn report(cx: &NodeContext, trouble: Option<DiagnosticText>) {
    if let Some(trouble) = trouble {
        cx.error(trouble);
    }
}

struct Player {
    deck: StateCell<Deck<Playback>>,
    channels: usize,
    /// How much longer the file may keep the box waiting before that is reported.
    patience_seconds: Cell<f32>,
}

class! {
    /// Plays a sound file from the disk, at the patch's rate whatever the file's own. Live, a file
    /// that is started the moment it is opened may begin a few milliseconds late.
    Player as "readsf~" {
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
        state { deck }
        hooks { signal: PlainKernel, tick: announce_end }
    }
}

impl Player {
    fn new(cx: &mut BuildContext, channels: f32, buffer_bytes: f32) -> Result<Self, String> {
        let (real_time, folders) = (cx.world.settings.real_time, cx.search_folders());
        let deck = Deck::new(cx, [channels, buffer_bytes], |channels, frames| {
            Playback::new(cx.singleton::<Disk>(), real_time, folders, channels, frames)
        })?;
        Ok(Self {
            channels: deck.channels,
            deck: StateCell::new(deck),
            patience_seconds: Cell::new(0.0),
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
            Err(problem) => return cx.error(problem),
        };
        let Some(name) = file_name(cx, *file).filter(|name| !name.is_empty()) else { return };
        let mut deck = self.deck.edit(cx);
        deck.stream.cue(Some(Source { name, onset_frames: onset as u64, raw }));
        (deck.stage, deck.file) = (Stage::Opened, *file);
        self.patience_seconds.set(GRACE_SECONDS);
        if cx.spend(sound_flags::OPENING_WORK) && !cx.world.is_live() {
            deck.stream.wait();
        }
        report(cx, deck.stream.take_diagnostic());
    }

    fn start(&self, cx: &mut MessageContext) {
        self.deck.edit(cx).start(cx);
    }

    fn stop(&self, cx: &mut MessageContext) {
        let mut deck = self.deck.edit(cx);
        if std::mem::take(&mut deck.stage) != Stage::Idle {
            deck.stream.cue(None);
        }
    }

    fn switch(&self, cx: &mut MessageContext, on: f32) {
        if on == 0.0 { self.stop(cx) } else { self.start(cx) }
    }

    fn describe(&self, cx: &mut MessageContext) {
        self.deck.read(cx).describe(cx);
    }

    fn announce_end(&self, cx: &mut MessageContext) {
        cx.send_bang(self.channels);
    }

    /// Warns once for each gap.
    fn endure(&self, cx: &NodeContext, file: Symbol, seconds: f32) {
        let before = self.patience_seconds.replace(self.patience_seconds.get() - seconds);
        if (0.0..seconds).contains(&before) {
            cx.warn(format_args!(
                "the disk fell behind with {}, which left a gap; open it earlier, or give the box a larger buffer",
                cx.text(file)
            ));
        }
    }
}

impl PlainKernel for Player {
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let format = buffers.format;
        let (mut deck, channels) = (self.deck.edit(cx), self.channels);
        deck.stream.keep_up();
        report(cx, deck.stream.take_diagnostic());
        if deck.stage != Stage::Running {
            buffers.silence();
            return;
        }
        let mut played = 0;
        let progress = deck.stream.play(format.frames, |start, samples| {
            for channel in 0..channels {
                let output = buffers.output(channel)[start..].iter_mut();
                let frames = samples.chunks_exact(channels);
                output.zip(frames).for_each(|(sample, frame)| *sample = frame[channel]);
            }
            played = start + samples.len() / channels;
            self.patience_seconds.set(0.0);
        });
        (0..channels).for_each(|channel| buffers.output(channel)[played..].fill(0.0));
        match progress {
            Progress::Playing => {}
            Progress::Starved => {
                self.endure(cx, deck.file, format.frames as f32 / format.rate);
            }
            Progress::Ended => {
                deck.stage = Stage::Idle;
                cx.defer_tick();
            }
        }
    }
}

struct Recorder {
    deck: StateCell<Deck<Recording>>,
    channels: usize,
    /// The rate of the box's canvas, in Hz.
    rate: Cell<f32>,
}

class! {
    /// Records signals to a sound file, which gets its name when recording stops or the patch ends.
    Recorder as "writesf~" {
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
        state { deck }
        hooks { signal: PlainKernel }
    }
}

impl Recorder {
    fn new(cx: &mut BuildContext, channels: f32, buffer_bytes: f32) -> Result<Self, String> {
        let (settings, folder) = (&cx.world.settings, cx.scope().folder().to_owned());
        let deck = Deck::new(cx, [channels, buffer_bytes], |channels, frames| {
            Recording::new(
                cx.singleton::<Disk>(),
                settings.real_time,
                (folder, cx.write_sandbox()),
                channels,
                frames,
            )
        })?;
        Ok(Self {
            channels: deck.channels,
            deck: StateCell::new(deck),
            rate: Cell::new(settings.sample_rate as f32),
        })
    }

    fn further_channels(&self) -> usize {
        self.channels - 1
    }

    fn open(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let writing = match Writing::parse(cx, arguments) {
            Ok((writing, _)) => writing,
            Err(problem) => return cx.error(problem),
        };
        let Writing { file, style, rate, as_text, normalize, skip_frames, max_frames } = writing;
        if as_text || normalize || skip_frames > 0 || max_frames < usize::MAX {
            cx.warn(
                "text, -normalize, -skip and -nframes are for [soundfiler], and do nothing here",
            );
        }
        let name = file_name(cx, file).filter(|_| cx.spend(sound_flags::OPENING_WORK));
        let Some(name) = name else { return };
        let rate = rate.unwrap_or(self.rate.get() as u32);
        let mut deck = self.deck.edit(cx);
        if cx.world.suppresses_side_effects() {
            deck.stream.leave();
        }
        if deck.stream.open(Target { name, style, rate }) {
            (deck.stage, deck.file) = (Stage::Opened, file);
        } else {
            deck.stage = Stage::Idle;
            cx.error(format_args!("the disk is too far behind to open {name}; try again later"));
        }
        report(cx, deck.stream.take_diagnostic());
    }

    fn start(&self, cx: &mut MessageContext) {
        self.deck.edit(cx).start(cx);
    }

    fn stop(&self, cx: &mut MessageContext) {
        let mut deck = self.deck.edit(cx);
        deck.stage = Stage::Idle;
        if cx.world.suppresses_side_effects() {
            deck.stream.leave()
        } else {
            deck.stream.close()
        }
        report(cx, deck.stream.take_diagnostic());
    }

    fn describe(&self, cx: &mut MessageContext) {
        self.deck.read(cx).describe(cx);
    }
}

impl PlainKernel for Recorder {
    fn prepare(&self, cx: &mut PrepareContext<'_>) {
        self.rate.set(cx.format.rate);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let frames = buffers.format.frames;
        let (mut deck, channels) = (self.deck.edit(cx), self.channels);
        let give = |start: usize, samples: &mut [f32]| {
            for channel in 0..channels {
                let input = &buffers.input(channel)[start..];
                let frames = samples.chunks_exact_mut(channels);
                frames.zip(input).for_each(|(frame, sample)| frame[channel] = *sample);
            }
        };
        if deck.stage == Stage::Running && !deck.stream.record(frames, give) {
            cx.error(format_args!(
                "the disk fell behind, and part of {} is lost; give the box a larger buffer",
                cx.text(deck.file)
            ));
        }
        report(cx, deck.stream.take_diagnostic());
    }
}

#[cfg(test)]
mod tests;
