//! What a playing patch records for the panel and the profiler. It goes into buffers that were
//! made elsewhere, and stop where those are full.

use super::audio_io::AudioIo;
use super::tap::{MAX_TAPS, Source, Tap};
use crate::id::NodeId;
use crate::time::Time;
use santoor_dsp::BLOCK;
use santoor_platform::clock::Instant;
use std::cell::{Cell, RefCell};

/// Timing every call would slow all of them.
const BLOCKS_PER_TIMED_BLOCK: u64 = 7;
/// The golden ratio's fraction of 2^64. Steps of it spread evenly over work of any period, such as a `[metro]`'s.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// Timing a send takes many times as long as a quick one does. So after this many in a row, a cascade is only sampled.
const QUICK_SENDS: u32 = 64;
/// A box, or the stretch between two samples, that takes longer is not quick.
const QUICK_SECONDS: f32 = 3e-6;
/// A delivery that had more samples was a whole loop, and what follows it may be slow.
const SAMPLES_OF_A_LOOP: u32 = 32;

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub value: f64,
    /// The word for the kind of its range. `None` if its box is gone, or is a parameter no more.
    pub kind: Option<&'static str>,
    pub ends: (f64, f64),
    /// The number and channel of the MIDI controller that moves it.
    pub controller: Option<[f32; 2]>,
    pub is_learning: bool,
}

#[derive(Default)]
pub struct TelemetryRequest {
    /// Which version of the patch the ids in it belong to.
    pub generation: u64,
    /// Whether what reaches the patch from outside is to be reported.
    pub logs_input: bool,
    pub taps: Vec<Tap>,
    /// The mean of the output channels, and the peak of each.
    pub sound: Vec<f32>,
    pub peaks: Vec<f32>,
    /// The peaks of these `[bus~]` boxes, which are in the order of their ids.
    pub bus_peaks: Vec<(NodeId, [f32; 2])>,
    /// The state of these parameters at the end.
    pub readings: Vec<(NodeId, Reading)>,
    /// Seconds by the id of each box, over the timed blocks. The last takes those of all higher ids.
    pub costs: Vec<f32>,
    pub blocks: u64,
    pub busy_seconds: f32,
    /// The seconds of the slowest block, and its logical time.
    pub worst: (f32, Time),
}

#[derive(Default)]
pub struct Telemetry {
    pub(crate) request: RefCell<Option<Box<TelemetryRequest>>>,
    pub(crate) is_on: Cell<bool>,
    pub(crate) is_timing: Cell<bool>,
    /// The box that a cascade is in, and since when it is to be charged, if this block is timed.
    running: Cell<Option<(NodeId, Option<Instant>)>>,
    /// How many of its sends in a row have been timed or sampled, and were quick.
    pub(crate) quick_sends: Cell<u32>,
    /// The least time between two readings of the clock, which is nearly all the timing's own.
    overhead: Cell<Option<f32>>,
    pub logs_input: Cell<bool>,
    /// That of the last line of text, while the input is logged.
    pub(crate) line_time: Cell<Option<Time>>,
    /// Both go by the index of the tap.
    pub(crate) tapped_signals: [Cell<Option<Source>>; MAX_TAPS],
    pub(crate) probed: [Cell<Option<Source>>; MAX_TAPS],
    pub(crate) taps_signals: Cell<bool>,
    pub(crate) probe: Cell<Option<NodeId>>,
}

fn extend_within_capacity(all: &mut Vec<f32>, samples: &[f32]) {
    all.extend_from_slice(&samples[..samples.len().min(all.capacity() - all.len())]);
}

impl Telemetry {
    /// Whether the signal plan has more to do in this block than compute.
    #[inline]
    pub fn is_observing(&self) -> bool {
        self.is_timing.get() || self.taps_signals.get()
    }

    #[inline]
    pub fn taps_signals(&self) -> bool {
        self.taps_signals.get()
    }

    /// Each with the index of its tap.
    pub fn tapped_signals(&self) -> impl Iterator<Item = (usize, Source)> {
        self.tapped_signals.iter().enumerate().filter_map(|(tap, it)| Some((tap, it.get()?)))
    }

    pub(crate) fn note(&self, write: impl FnOnce(&mut TelemetryRequest)) {
        self.request.borrow_mut().as_deref_mut().map(write);
    }

    #[inline]
    pub fn start_timing(&self) -> Option<Instant> {
        self.is_timing.get().then(Instant::now)
    }

    /// Charges the running box for its time so far, and times `next` from now on. Returns the box that was running.
    #[inline(never)]
    pub(crate) fn hand_over(&self, next: Option<NodeId>) -> Option<NodeId> {
        let now = self.start_timing();
        let (id, started) = self.running.replace(next.map(|id| (id, now)))?;
        if let Some((now, started)) = now.zip(started) {
            let seconds = now.since(started).as_secs_f32();
            let overhead = self.overhead.get().unwrap_or(QUICK_SECONDS).min(seconds);
            self.overhead.set(Some(overhead));
            self.add_cost(id, seconds - overhead);
            if seconds > QUICK_SECONDS {
                self.quick_sends.set(0);
            }
        }
        Some(id)
    }

    /// Like [`Telemetry::hand_over`], within a cascade that is being timed.
    pub(crate) fn switch_box(&self, next: NodeId) -> Option<NodeId> {
        let (id, _) = self.running.get().filter(|_| self.is_timing.get())?;
        if id == next { Some(id) } else { self.hand_over(Some(next)) }
    }

    /// Whether a send that has been diverted is only a sample. Its sender then stands for all since the last.
    pub(crate) fn is_sample(&self, sender: NodeId) -> bool {
        let Some((_, started)) = self.running.get() else { return false };
        if self.quick_sends.get() >= QUICK_SENDS {
            self.running.set(Some((sender, started)));
            self.hand_over(Some(sender));
        } else {
            self.switch_box(sender);
        }
        self.quick_sends.update(|count| count.saturating_add(1));
        self.quick_sends.get() >= QUICK_SENDS
    }

    /// Whether a whole loop has been sampled since `quick_sends` had that value.
    pub(crate) fn has_sampled_loop(&self, before: u32) -> bool {
        self.quick_sends.get().saturating_sub(before.max(QUICK_SENDS)) > SAMPLES_OF_A_LOOP
    }

    /// Shares the time since `started` among boxes.
    #[cold]
    pub fn charge(&self, boxes: impl ExactSizeIterator<Item = NodeId>, started: Instant) {
        let share = started.elapsed().as_secs_f32() / boxes.len() as f32;
        boxes.for_each(|id| self.add_cost(id, share));
    }

    fn add_cost(&self, id: NodeId, seconds: f32) {
        self.note(|TelemetryRequest { costs, .. }| {
            let index = (id.0 as usize).min(costs.len().saturating_sub(1));
            costs.get_mut(index).into_iter().for_each(|cost| *cost += seconds);
        });
    }

    pub fn note_signal(&self, tap: usize, samples: &[f32], rate_hz: f32, patch_rate_hz: f32) {
        self.note(|request| {
            if let Some(Tap { signal, .. }) = request.taps.get_mut(tap) {
                signal.add(samples, rate_hz, patch_rate_hz);
            }
        });
    }

    #[inline]
    pub fn note_bus_peaks(&self, bus: NodeId, peaks: [f32; 2]) {
        if self.is_on.get() {
            self.note(|TelemetryRequest { bus_peaks, .. }| {
                if let Ok(index) = bus_peaks.binary_search_by_key(&bus, |it| it.0) {
                    let held = &mut bus_peaks[index].1;
                    *held = [held[0].max(peaks[0]), held[1].max(peaks[1])];
                }
            });
        }
    }

    /// Whether the block of that number is to be timed.
    #[inline]
    pub(crate) fn times_block(&self, count: u64) -> bool {
        self.is_on.get() && count.wrapping_mul(GOLDEN_STEP) < u64::MAX / BLOCKS_PER_TIMED_BLOCK
    }

    pub fn end_block(&self, io: &AudioIo, now: Time, started: Instant) {
        let (seconds, channels) = (started.elapsed().as_secs_f32(), io.output.borrow());
        self.note(|request| {
            let mut mean = [0.0; BLOCK];
            for (channel, peak) in channels.iter().zip(&mut request.peaks) {
                for (mean, sample) in mean.iter_mut().zip(channel.block()) {
                    *mean += sample / channels.len() as f32;
                    *peak = peak.max(sample.abs());
                }
            }
            extend_within_capacity(&mut request.sound, &mean);
            if !self.is_timing.get() {
                request.blocks += 1;
                request.busy_seconds += seconds;
            }
            if seconds > request.worst.0 {
                request.worst = (seconds, now);
            }
        });
    }
}
