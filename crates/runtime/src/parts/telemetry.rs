//! What a playing patch records for the panel and the profiler. It goes into buffers that were
//! made elsewhere, and stop where those are full.

use super::audio_io::AudioIo;
use crate::id::NodeId;
use crate::time::Time;
use santoor_dsp::BLOCK;
use santoor_platform::clock::Instant;
use std::cell::{Cell, RefCell};

/// Timing every call would slow all of them. The number is odd, so that larger blocks get their share.
const BLOCKS_PER_TIMED_BLOCK: u64 = 7;
/// An outlet of a box.
pub type Source = (NodeId, usize);

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub value: f64,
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
    /// The outlet to follow: the index of each subpatch on the way, of the box, and of the outlet.
    pub route: Vec<usize>,
    /// What left it: a line for each message, or its signal's first channel.
    pub messages: String,
    pub signal: Vec<f32>,
    /// The mean of the output channels, and the peak of each.
    pub sound: Vec<f32>,
    pub peaks: Vec<f32>,
    /// The state of these parameters at the end.
    pub readings: Vec<(NodeId, Reading)>,
    /// Seconds by the id of each box, over the timed blocks. A cascade counts for the box that began it.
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
    /// The box whose cascade is running, and since when, if this block is timed.
    cascade: Cell<Option<(NodeId, Option<Instant>)>>,
    pub logs_input: Cell<bool>,
    pub tapped_signal: Cell<Option<Source>>,
    pub(crate) tapped_messages: Cell<Option<Source>>,
    pub(crate) probe: Cell<Option<NodeId>>,
}

fn extend_within_capacity(all: &mut Vec<f32>, samples: &[f32]) {
    all.extend_from_slice(&samples[..samples.len().min(all.capacity() - all.len())]);
}

impl Telemetry {
    /// Whether the signal plan has more to do in this block than compute.
    #[inline]
    pub fn is_observing(&self) -> bool {
        self.is_timing.get() || self.tapped_signal.get().is_some()
    }

    pub(crate) fn note(&self, write: impl FnOnce(&mut TelemetryRequest)) {
        self.request.borrow_mut().as_deref_mut().map(write);
    }

    #[inline]
    pub fn start_timing(&self) -> Option<Instant> {
        self.is_timing.get().then(Instant::now)
    }

    /// Charges the running cascade for its time so far, and times that of `next` from now on.
    /// Returns the box whose cascade was running.
    #[inline]
    pub(crate) fn switch_cascade(&self, next: Option<NodeId>) -> Option<NodeId> {
        if !self.is_on.get() {
            return None;
        }
        let (id, started) = self.cascade.replace(next.map(|id| (id, self.start_timing())))?;
        started.inspect(|started| self.charge([id].into_iter(), *started));
        Some(id)
    }

    /// Shares the time since `started` among boxes.
    #[cold]
    pub fn charge(&self, boxes: impl ExactSizeIterator<Item = NodeId>, started: Instant) {
        let share = started.elapsed().as_secs_f32() / boxes.len() as f32;
        self.note(|request| {
            for id in boxes {
                // The first stands for those that messages have made.
                let index = Some(id.0 as usize).filter(|index| *index < request.costs.len());
                request
                    .costs
                    .get_mut(index.unwrap_or(0))
                    .into_iter()
                    .for_each(|cost| *cost += share);
            }
        });
    }

    pub fn note_signal(&self, samples: &[f32]) {
        self.note(|request| extend_within_capacity(&mut request.signal, samples));
    }

    /// `None` if there is no request.
    #[inline]
    pub fn begin_block(&self, count: u64) -> Option<Instant> {
        self.is_timing.set(self.is_on.get() && count.is_multiple_of(BLOCKS_PER_TIMED_BLOCK));
        self.is_on.get().then(Instant::now)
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
