//! `[loudness~]`: a meter by EBU R 128.

use super::meter::{decibels_of, floored};
use super::segments::Segments;
use crate::arguments::usage;
use ebur128::{EbuR128, Mode};
use rustc_hash::FxHasher;
use santoor_dsp::{BLOCK, flush};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

const STEP_MS: u32 = 100;
/// The lengths of the momentary and the short-term window, in steps.
const WINDOWS: [usize; 2] = [4, 30];

/// The crate's own short-term mode sums three seconds of samples for each reading, all in one block. So it is asked
/// only for each step, and the windows are summed here. With a histogram, its memory does not grow.
struct Meter {
    meter: EbuR128,
    /// The power of the last steps, newest first, with 1 for 0 LUFS.
    powers: [f64; WINDOWS[1]],
    /// The frames of the present step so far.
    frames: usize,
    resets: u32,
}

impl Meter {
    fn new(rate: u32, resets: u32) -> Option<Self> {
        let meter = EbuR128::new(2, rate, Mode::I | Mode::HISTOGRAM | Mode::TRUE_PEAK).ok()?;
        Some(Self { meter, powers: [0.0; WINDOWS[1]], frames: 0, resets })
    }

    /// True if a step has ended.
    fn add(&mut self, [mut left, mut right]: [&[f32]; 2], resets: u32) -> bool {
        if std::mem::replace(&mut self.resets, resets) != resets {
            self.meter.reset();
            (self.powers, self.frames) = ([0.0; WINDOWS[1]], 0);
        }
        // The crate rounds its steps so.
        let (step, mut has_ended) = ((self.meter.rate() as usize + 5) / 10, false);
        while !left.is_empty() {
            let count = left.len().min(BLOCK).min(step - self.frames);
            // One sample that is not finite would stay in its filter for good.
            let mut frames = [[0.0; 2]; BLOCK];
            for (frame, (left, right)) in frames.iter_mut().zip(left.iter().zip(right)) {
                *frame = [flush(*left), flush(*right)];
            }
            // It refuses only a part of a frame.
            _ = self.meter.add_frames_f32(frames[..count].as_flattened());
            (left, right) = (&left[count..], &right[count..]);
            self.frames = (self.frames + count) % step;
            if self.frames == 0 {
                let lufs = self.meter.loudness_window(STEP_MS).unwrap_or(f64::NEG_INFINITY);
                self.powers.rotate_right(1);
                (self.powers[0], has_ended) = (10_f64.powf(lufs / 10.0), true);
            }
        }
        has_ended
    }

    /// In the order of the outlets.
    fn readings(&self) -> [f64; 4] {
        let [momentary, short_term] = WINDOWS
            .map(|steps| 10.0 * (self.powers[..steps].iter().sum::<f64>() / steps as f64).log10());
        let integrated = self.meter.loudness_global().unwrap_or(f64::NEG_INFINITY);
        let peak = (0..2).filter_map(|side| self.meter.true_peak(side).ok()).fold(0.0, f64::max);
        [momentary, short_term, integrated, decibels_of(peak)].map(floored)
    }
}

/// Empty until the box's rate is known.
#[derive(Default)]
struct Running(Option<Meter>);

impl Running {
    fn rate(&self) -> Option<u32> {
        self.0.as_ref().map(|it| it.meter.rate())
    }
}

impl State for Running {
    fn digest(&self, hasher: &mut FxHasher) {
        self.rate().digest(hasher);
    }
}

pub struct Loudness {
    /// Counts the `reset` messages.
    resets: Cell<u32>,
    segments: Segments<u32>,
    running: StateCell<Running>,
}

class! {
    /// Measures a stereo sound by EBU R 128, and sends its readings every 100 ms. Silence reads -100.
    Loudness as "loudness~" {
        new(none: &[Atom]);
        inlets {
            /// The left channel, and messages.
            left: Signal {
                /// Sends the readings.
                bang() => send_readings,
                /// Starts the measurement afresh.
                reset() => reset,
            }
            /// The right channel.
            right: Signal {}
        }
        outlets {
            /// The loudness of the last 400 ms, in LUFS.
            momentary,
            /// The loudness of the last 3 seconds, in LUFS.
            short_term,
            /// The gated loudness since the start or the last `reset`, in LUFS.
            integrated,
            /// The greatest true peak since then, in dBTP.
            true_peak,
        }
        state { resets, running }
        hooks { tick: send_readings, signal: PlainKernel }
    }
}

impl Loudness {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (resets, segments, running) = Default::default();
        arguments.is_empty().then_some(Self { resets, segments, running }).ok_or(usage("loudness~"))
    }

    fn reset(&self, cx: &mut MessageContext) {
        self.segments.note(cx, self.resets.get());
        self.resets.update(|count| count.wrapping_add(1));
    }

    fn send_readings(&self, cx: &mut MessageContext) {
        let running = self.running.read(cx);
        let meter = running.0.as_ref().filter(|meter| meter.resets == self.resets.get());
        let readings = meter.map_or([decibels_of(0.0); 4], Meter::readings);
        drop(running);
        for (outlet, reading) in readings.into_iter().enumerate().rev() {
            cx.send_float(outlet, reading as f32);
        }
    }
}

impl PlainKernel for Loudness {
    fn prepare(&self, cx: &mut PrepareContext) {
        let (old_rate, rate) = (self.running.read(cx).rate(), cx.format.rate.round() as u32);
        // It keeps 400 ms of two channels in doubles.
        let (size, resets) = (|rate: u32| 2 * rate as usize, self.resets.get());
        if old_rate != Some(rate) && cx.may_resize(old_rate.map_or(0, size), size(rate)) {
            self.running.rebuild(cx, size(rate), || Running(Meter::new(rate, resets)));
            if self.running.read(cx).0.is_none() {
                cx.error(format_args!("it cannot measure at {rate} Hz"));
            }
        }
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let Running(Some(meter)) = &mut *self.running.edit(cx) else { return };
        self.segments.visit(cx, buffers, self.resets.get(), |frames, resets| {
            if meter.add([0, 1].map(|side| &buffers.input(side)[frames.clone()]), resets) {
                cx.defer_tick();
            }
        });
    }
}
