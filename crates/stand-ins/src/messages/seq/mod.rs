//! cyclone's `[seq]`.

mod events;
mod recorder;

use super::unsupported::{NeedsWindow, file_name};
use events::Event;
use recorder::Recorder;
use santoor_runtime::OPENING_WORK;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Seq::CLASS];

/// What it can record before it has to allocate.
const RESERVED_EVENTS: usize = 4096;
const NORMAL_SPEED: f64 = 1024.0;
/// An infinite speed would leave no wait to scale at the next change.
const MAX_SPEED: f64 = 1e9;
/// At the normal speed there are 48 ticks in a second.
const TICK_MS: f64 = 1000.0 / 48.0;
/// Ticks that come closer than this would make all events fall together.
const MIN_TICK_MS: f64 = 1.0;

#[derive(Default)]
struct Seq {
    events: StateCell<Vec<Event>>,
    /// The index of the next event, while it plays or pauses.
    next: Cell<Option<usize>>,
    /// How many milliseconds one of the sequence's takes.
    stretch: Cell<f64>,
    /// What was left of the wait when it paused.
    paused_ms: Cell<Option<f64>>,
    /// When the last `tick` came, while it follows those.
    last_tick: Cell<Option<Time>>,
    recorder: Cell<Option<Recorder>>,
    /// The first event waits for the sum of these.
    delay_ms: Cell<f64>,
    added_delay_ms: Cell<f64>,
}

class! {
    /// Records and plays a stream of MIDI bytes, as cyclone's does. It starts with the file that it names: a MIDI file,
    /// or a text with a time in milliseconds and the bytes on each line.
    Seq as "seq" | "cyclone/seq" {
        new(file: Symbol = Symbol::EMPTY);
        inlets {
            /// Bytes and commands.
            input {
                /// Plays from the start. If it is playing, the first event takes the place of the next.
                bang() => play,
                /// The same, at a speed where 1024 is normal. With -1 it follows `tick`.
                start(speed: f32 = 0.0) => start,
                /// Sets the pace: 48 of these in a second are the normal speed.
                tick() => follow_tick,
                /// Stops playing or recording.
                stop() => stop,
                /// Stops playing, and keeps its place.
                pause() => pause,
                /// Plays on from there.
                r#continue() => resume,
                /// Empties the sequence, and records.
                record() => record,
                /// Records at its end.
                append() => append,
                /// Bytes to record.
                list(bytes: &[Atom]) => take_bytes,
                /// Empties the sequence.
                clear() => clear,
                /// Sets the time of the first event.
                delay(ms: f32) => set_delay,
                /// Adds to that time.
                addeventdelay(ms: f32) => add_delay,
                /// Multiplies all times.
                hook(factor: f32) => multiply_times,
                /// Reads a file.
                read(file: Symbol = Symbol::EMPTY) => read,
                /// Writes a text if the name ends in `.txt`, and else a MIDI file of the channel messages.
                write(file: Symbol = Symbol::EMPTY) => write,
                /// Needs Pd's window, and says so.
                print(message: Message) => needs_window,
                /// The same.
                open(message: Message) => needs_window,
            }
        }
        outlets {
            /// Each byte.
            byte,
            /// A bang at the end.
            end,
        }
        state { events, next, stretch, paused_ms, last_tick, recorder, delay_ms, added_delay_ms }
        hooks { tick: send_due }
    }
}

impl Seq {
    fn new(cx: &mut BuildContext, file: Symbol) -> Self {
        let events = StateCell::new(Vec::with_capacity(RESERVED_EVENTS));
        let seq = Self { events, stretch: Cell::new(1.0), ..Self::default() };
        if file != Symbol::EMPTY {
            seq.load(cx, file).inspect(|path| cx.add_source_file(path));
        }
        seq
    }

    /// A failure is reported, and leaves the sequence as it is.
    fn load(&self, cx: &NodeContext, name: Symbol) -> Option<std::path::PathBuf> {
        let name = cx.text(name);
        let (loaded, path) = cx.open_file(&name, |path| (events::read(&path), path))?;
        match loaded {
            Err(error) => cx.error(format_args!("cannot read {}: {error}", path.display())),
            Ok(mut loaded) => {
                loaded.warnings.iter().for_each(|it| cx.warn(format_args!("{name}: {it}")));
                let events = &mut *self.events.edit(cx);
                let fits = cx.may_hold(loaded.events.len());
                cx.world.offload(move || {
                    if fits {
                        loaded.events.reserve(RESERVED_EVENTS);
                        std::mem::swap(events, &mut loaded.events);
                    }
                    drop(loaded);
                });
            }
        }
        Some(path)
    }

    fn read(&self, cx: &mut MessageContext, name: Symbol) {
        file_name(cx, name).and_then(|name| self.load(cx, name));
    }

    fn write(&self, cx: &mut MessageContext, name: Symbol) {
        let Some(path) = file_name(cx, name).and_then(|it| cx.file_to_write(&cx.text(it))) else {
            return;
        };
        let events = &self.events.read(cx)[..];
        if cx.spend(OPENING_WORK + events.len())
            && !cx.world.suppresses_side_effects()
            && let Err(error) = cx.world.offload(|| events::write(&path, events))
        {
            cx.error(format_args!("cannot write {}: {error}", path.display()));
        }
    }

    fn play(&self, cx: &mut MessageContext) {
        self.start(cx, 0.0);
    }

    fn start(&self, cx: &mut MessageContext, speed: f32) {
        if speed < 0.0 {
            self.stop(cx);
            return self.last_tick.set(Some(cx.now()));
        }
        if self.last_tick.get().is_some() || cx.clock().is_none() {
            self.stop(cx);
        }
        let speed = if speed > 0.0 { f64::from(speed).min(MAX_SPEED) } else { NORMAL_SPEED };
        self.set_stretch(cx, NORMAL_SPEED / speed);
        self.rewind(cx);
    }

    /// A wait that is under way goes on.
    fn rewind(&self, cx: &NodeContext) {
        let Some(first) = self.events.read(cx).first().copied() else { return self.halt(cx) };
        self.next.set(Some(0));
        if cx.clock().is_none() {
            cx.set_clock(cx.due_in_ms(first.wait_ms * self.stretch.get()));
        }
    }

    /// What is left of the wait changes with it.
    fn set_stretch(&self, cx: &NodeContext, stretch: f64) {
        let ratio = stretch / self.stretch.replace(stretch);
        if let Some(due) = cx.clock().filter(|_| ratio != 1.0) {
            cx.set_clock(cx.due_in_ms(due.time.ms_since(cx.now()) * ratio));
        }
    }

    fn follow_tick(&self, cx: &mut MessageContext) {
        let gap_ms = self.last_tick.get().map(|last| cx.now().ms_since(last));
        let Some(gap_ms) = gap_ms.filter(|ms| *ms >= MIN_TICK_MS) else { return };
        self.last_tick.set(Some(cx.now()));
        self.set_stretch(cx, gap_ms / TICK_MS);
        if self.next.get().is_none() {
            self.rewind(cx);
        }
    }

    /// Each turn reads the state anew, since what it sends may stop or restart it.
    fn send_due(&self, cx: &mut MessageContext) {
        while let Some(index) = self.next.get().filter(|_| cx.spend(1)) {
            let [event, following] =
                [index, index + 1].map(|at| self.events.read(cx).get(at).copied());
            self.next.set(Some(index + 1));
            let wait_ms = following.map(|it| it.wait_ms * self.stretch.get());
            match wait_ms {
                None => self.halt(cx),
                Some(0.0) => {}
                Some(ms) => cx.set_clock(cx.due_in_ms(ms)),
            }
            event.iter().flat_map(Event::bytes).for_each(|byte| cx.send_float(0, *byte));
            if following.is_none() {
                return cx.send_bang(1);
            }
            if cx.clock().is_some() || self.paused_ms.get().is_some() {
                return;
            }
        }
    }

    fn halt(&self, cx: &NodeContext) {
        cx.stop_clock();
        self.next.set(None);
        self.paused_ms.set(None);
        self.last_tick.set(None);
        self.recorder.set(None);
    }

    fn stop(&self, cx: &mut MessageContext) {
        self.halt(cx);
    }

    fn pause(&self, cx: &mut MessageContext) {
        if self.next.get().is_some() && self.paused_ms.get().is_none() {
            self.paused_ms.set(Some(cx.clock().map_or(0.0, |due| due.time.ms_since(cx.now()))));
            cx.stop_clock();
        }
    }

    fn resume(&self, cx: &mut MessageContext) {
        self.paused_ms.take().inspect(|ms| cx.set_clock(cx.due_in_ms(*ms)));
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.events.edit(cx).clear();
        if self.next.get().is_some() {
            self.halt(cx);
        }
    }

    fn record(&self, cx: &mut MessageContext) {
        self.clear(cx);
        self.append(cx);
    }

    fn append(&self, cx: &mut MessageContext) {
        self.halt(cx);
        self.recorder.set(Some(Recorder::new(cx.now())));
    }

    fn take_bytes(&self, cx: &mut MessageContext, bytes: &[Atom]) {
        let Some(mut recorder) = self.recorder.get() else { return };
        let events = &mut *self.events.edit(cx);
        if !cx.may_hold(events.len() + bytes.len()) {
            return;
        }
        if events.len() + bytes.len() > events.capacity() {
            cx.world.offload(|| events.reserve(bytes.len()));
        }
        let bytes = bytes.iter().filter_map(|atom| atom.float());
        bytes.for_each(|byte| recorder.push(events, cx.now(), byte as i32 as u8));
        self.recorder.set(Some(recorder));
    }

    fn set_delay(&self, cx: &mut MessageContext, ms: f32) {
        self.delay_ms.set(ms.max(0.0).into());
        self.add_delay(cx, 0.0);
    }

    fn add_delay(&self, cx: &mut MessageContext, ms: f32) {
        self.added_delay_ms.update(|sum| sum + f64::from(ms));
        if let Some(first) = self.events.edit(cx).first_mut() {
            first.wait_ms = (self.delay_ms.get() + self.added_delay_ms.get()).max(0.0);
        }
    }

    fn multiply_times(&self, cx: &mut MessageContext, factor: f32) {
        let (events, factor) = (&mut *self.events.edit(cx), f64::from(factor));
        if cx.spend_on_moving(events.len()) {
            events.iter_mut().for_each(|event| event.wait_ms = (event.wait_ms * factor).max(0.0));
        }
    }
}
