//! `[abl_link~]`, on the patch's main musical clock.

use santoor_music::LinkInput;
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::LINK;
use santoor_runtime::signal::{Buffers, PlainKernel, RunAhead};
use santoor_runtime::{Follower, Turn};

pub const CLASSES: &[&Class] = &[AblLink::CLASS];

/// Link's own range of tempos.
const MIN_BPM: f64 = 20.0;
const MAX_BPM: f64 = 999.0;
const DEFAULT_QUANTUM: f64 = 4.0;
/// Beats, quanta and offsets up to here are exact to far less than a sample.
const MAX_NUMBER: f64 = 1e8;
const PEERS: &str = "#abl_link_num_peers";

/// What the boxes of a patch share besides the clock.
#[derive(Default)]
struct Session {
    has_box: Cell<bool>,
}

#[derive(Clone, Copy, Default)]
struct Playing {
    is_on: bool,
    /// Each `play` is passed on, even if it changes nothing.
    requests: u32,
}

state_fields!(Playing { is_on, requests });

struct AblLink {
    clock: Follower,
    steps_per_beat: Cell<f64>,
    quantum: Cell<f64>,
    offset_ms: Cell<f64>,
    /// The beat that the next block is to be at.
    pending_reset: Cell<Option<f64>>,
    link_input: Cell<Option<LinkInput>>,
    is_block_done: Cell<bool>,
    last_beat: Cell<Option<f64>>,
    sent_bpm: Cell<f64>,
    sent_requests: Cell<Option<u32>>,
}

class! {
    /// Counts steps and beats after each block: `[abl_link~ RESOLUTION BEAT QUANTUM BPM]`, by default `1 0 4 120`. All such
    /// boxes share the musical clock with `[tempo]`, and the first sets its tempo. It runs by itself until it is told to connect.
    AblLink as "abl_link~" | "abl_link~/abl_link~" {
        new(resolution: f64 = 1.0, beat: f64 = 0.0, quantum: f64 = 4.0, bpm: Option<f64>);
        inlets {
            /// Controls the clock.
            control {
                /// 1 follows Ableton Link, as `follow link` to `[tempo]` does, and 0 ends that.
                connect(on: f32) => connect,
                /// Sets the tempo, from 20 to 999.
                tempo(bpm: f64) => set_bpm,
                /// Sets the number of steps in a beat.
                resolution(steps: f64) => steps_per_beat.set,
                /// Jumps to a beat, and sets the beats in a bar. In a session it waits for its place in the bar.
                reset(beat: f64 = 0.0, quantum: Option<f64>) => reset,
                /// Sets the state that the last outlet of every such box gives. The clock runs on in either.
                play(on: f32) => play,
                /// Makes this box early by so many milliseconds.
                offset(ms: f64) => set_offset,
            }
            /// The time of a Link session.
            session: Hidden {
                /// A tempo and a beat.
                anything(message: Message) => on_link,
            }
        }
        outlets {
            /// At the start of each step, its number in the bar.
            step,
            /// After each block, the beats since the start of the bar.
            phase,
            /// After each block, the beats in all.
            beat,
            /// The tempo, when it changes.
            bpm,
            /// 1 or 0, after each `play`.
            playing,
        }
        state { steps_per_beat, quantum, offset_ms, pending_reset, link_input, is_block_done, last_beat, sent_bpm, sent_requests }
        hooks { tick: tick, signal: PlainKernel }
    }
}

fn is_in_range(number: f64) -> bool {
    number.abs() <= MAX_NUMBER
}

fn playing<'a>(cx: &NodeContext<'a>) -> &'a Cell<Playing> {
    cx.persistent_singleton()
}

impl AblLink {
    fn new(
        cx: &mut BuildContext,
        resolution: f64,
        beat: f64,
        quantum: f64,
        bpm: Option<f64>,
    ) -> Result<Self, String> {
        if !(is_in_range(beat) && is_in_range(quantum)) {
            return Err(format!("the beat and the quantum must be within {MAX_NUMBER} of 0"));
        }
        let link = Self {
            clock: Follower::new(cx, Symbol::EMPTY, Turn::Counting),
            steps_per_beat: resolution.into(),
            // An unfilled `$1` is 0.
            quantum: Cell::new(if quantum > 0.0 { quantum } else { DEFAULT_QUANTUM }),
            offset_ms: Cell::default(),
            pending_reset: Cell::new((beat != 0.0).then_some(beat)),
            link_input: Cell::default(),
            is_block_done: Cell::default(),
            last_beat: Cell::default(),
            sent_bpm: Cell::default(),
            sent_requests: Cell::default(),
        };
        let is_first = !cx.singleton::<Session>().has_box.replace(true);
        if let Some(bpm) = bpm.filter(|_| is_first) {
            link.set_bpm(cx, bpm);
        }
        // These are made now, and not while the patch plays.
        playing(cx);
        cx.intern(PEERS);
        cx.listen(cx.intern(LINK), 1);
        Ok(link)
    }

    fn is_in_session(&self, cx: &NodeContext) -> bool {
        self.link_input.get().is_some_and(|link_input| link_input.is_heard(cx.now()))
    }

    fn connect(&self, cx: &mut MessageContext, on: f32) {
        self.link_input.set((on != 0.0).then(|| self.link_input.get().unwrap_or_default()));
        self.clock.change(cx, |transport, now| transport.hurry(now, transport.pace.bpm));
    }

    fn set_bpm(&self, cx: &NodeContext, bpm: f64) {
        if bpm.is_nan() {
            return cx.error("the tempo must be a number");
        }
        let bpm = bpm.clamp(MIN_BPM, MAX_BPM);
        if self.is_in_session(cx) {
            LinkInput::propose_tempo(cx, bpm);
        }
        self.clock.change(cx, |transport, now| transport.set_bpm(now, bpm));
    }

    fn reset(&self, cx: &mut MessageContext, beat: f64, quantum: Option<f64>) {
        let quantum = quantum.unwrap_or(self.quantum.get());
        if !(is_in_range(beat) && is_in_range(quantum) && quantum > 0.0) {
            return cx.error(format_args!(
                "the beat and the quantum must be within {MAX_NUMBER} of 0, and the quantum above 0"
            ));
        }
        self.quantum.set(quantum);
        self.pending_reset.set(Some(beat));
    }

    fn play(&self, cx: &mut MessageContext, on: f32) {
        playing(cx)
            .update(|it| Playing { is_on: on != 0.0, requests: it.requests.wrapping_add(1) });
    }

    fn set_offset(&self, cx: &mut MessageContext, ms: f64) {
        match is_in_range(ms) {
            true => self.offset_ms.set(ms),
            false => cx.error(format_args!("the offset must be within {MAX_NUMBER} ms")),
        }
    }

    fn on_link(&self, cx: &mut MessageContext, message: Message) {
        let Some(mut link_input) = self.link_input.get() else { return };
        let Some((bpm, beat)) = LinkInput::read_time(cx, message) else { return };
        self.clock.change(cx, |transport, now| {
            // Peers agree on the place in a bar, so the clock's bars must be this box's.
            if transport.pace.meter != self.quantum.get() {
                transport.pace.meter = self.quantum.get();
                transport.locate(now, transport.position(now));
            }
            link_input.on_time(bpm, beat, transport, now);
        });
        self.link_input.set(Some(link_input));
    }

    /// The beat now, after any reset that was waiting.
    fn advance(&self, cx: &NodeContext) -> f64 {
        let transport = self.clock.transport(cx);
        let lead = self.offset_ms.get() * transport.pace.bpm / 60_000.0;
        let beat = transport.position(cx.now()) + lead;
        let Some(mut wanted) = self.pending_reset.take() else { return beat };
        if self.is_in_session(cx) {
            wanted -= (wanted - beat).rem_euclid(self.quantum.get());
        }
        self.clock.change(cx, |transport, now| transport.locate(now, wanted - lead));
        self.last_beat.set(None);
        wanted
    }

    /// A change of the clock calls this too, and then nothing is due.
    fn tick(&self, cx: &mut MessageContext) {
        if !self.is_block_done.take() {
            return;
        }
        LinkInput::keep(&self.link_input, cx, self.clock);
        let (beat, quantum) = (self.advance(cx), self.quantum.get());
        let place =
            |beat: f64| (beat % quantum, (beat % quantum * self.steps_per_beat.get()).floor());
        let (phase, step) = place(beat);
        let is_new_step = self.last_beat.replace(Some(beat)).is_none_or(|last| {
            let (last_phase, last_step) = place(last);
            beat > last && (step != last_step || last_phase - phase > quantum / 2.0)
        });
        let (playing, bpm) = (playing(cx).get(), self.clock.transport(cx).pace.bpm);
        let sent_requests = self.sent_requests.replace(Some(playing.requests));
        if sent_requests.is_none() {
            cx.try_send_to(Symbol::of(PEERS), Message::Float(0.0));
        }
        if sent_requests != Some(playing.requests) {
            cx.send_float(4, u8::from(playing.is_on));
        }
        if self.sent_bpm.replace(bpm) != bpm {
            cx.send_float(3, bpm as f32);
        }
        cx.send_float(2, beat as f32);
        cx.send_float(1, phase as f32);
        if is_new_step {
            cx.send_float(0, step as f32);
        }
    }
}

impl PlainKernel for AblLink {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn process(&self, cx: &NodeContext, _: &mut Buffers) {
        self.is_block_done.set(true);
        cx.defer_tick();
    }
}
