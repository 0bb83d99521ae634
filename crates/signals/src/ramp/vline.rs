//! `[vline~]`: a queue of ramps at exact times.
//!
//! It computes in f64 unless everything downstream is linear. It runs across voices in a block
//! where half of its group is on a slope; a ramp that turns a corner in that block runs by itself.

use crate::prelude::*;
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use santoor_dsp::{self as dsp, BLOCK, ramp};
use std::collections::VecDeque;

#[derive(Clone, Copy)]
struct Segment {
    start: Time,
    end: Time,
    target: f32,
}

state_fields!(Segment { start, end, target });

/// What every block reads comes first, to share a cache line.
#[derive(Default)]
#[repr(C)]
struct Ramps {
    /// Of the next sample.
    value: f64,
    step: f64,
    /// The logical time of the last block, and where a further block at that time would start.
    cursor: (Time, Time),
    /// No segment starts or ends before this.
    straight_until: Time,
    /// The segment that is under way.
    current: Option<Segment>,
    waiting: VecDeque<Segment>,
}

state_fields!(Ramps { value, cursor, straight_until, current, waiting }
    const FITS_ANY_VERSION: bool = true;

    fn copy_from(&mut self, other: &Self) {
        self.waiting.copy_from(&other.waiting);
        *self = Self { waiting: std::mem::take(&mut self.waiting), ..*other };
    }

    fn silence(&mut self) {
        if self.last_target() == 0.0 {
            self.rest_at(0.0);
        }
    }
);

#[repr(C)]
pub struct VLine {
    downstream_sensitivity: Cell<Sensitivity>,
    ramps: StateCell<Ramps>,
    time_ms: Cell<f32>,
    delay_ms: Cell<f32>,
}

class! {
    /// Ramps to values at exact times, even between samples, and can queue a whole envelope.
    VLine as "vline~" {
        new();
        inlets {
            /// Where to go. Send a list to give the time and delay too.
            target {
                /// Queues a ramp, in place of any that would start later.
                float(target: f32) => go,
                /// Stays at the present value, and drops the queue.
                stop() => stop,
            }
            /// How long the next ramp takes. Without it, the value jumps.
            time {
                /// In milliseconds.
                float(ms: f32) => time_ms.set,
            }
            /// How long from now the next ramp starts.
            delay {
                /// In milliseconds.
                float(ms: f32) => delay_ms.set,
            }
        }
        outlets {
            /// The ramps.
            out: Signal,
        }
        state { ramps, time_ms, delay_ms }
        hooks { signal: Kernel }
    }
}

impl VLine {
    const RESERVED_SEGMENTS: usize = 32;

    fn new(_: &mut BuildContext) -> Self {
        let ramps = Ramps {
            waiting: VecDeque::with_capacity(Self::RESERVED_SEGMENTS),
            straight_until: Time(f64::INFINITY),
            ..Ramps::default()
        };
        let (time_ms, delay_ms) = Default::default();
        Self {
            downstream_sensitivity: Cell::default(),
            ramps: StateCell::new(ramps),
            time_ms,
            delay_ms,
        }
    }

    fn go(&self, cx: &mut MessageContext, target: f32) {
        let (target, time_ms, delay_ms) =
            (dsp::flush(target), self.time_ms.take().max(0.0), self.delay_ms.take());
        if cx.world.is_replaying() {
            return self.ramps.edit(cx).retarget(cx.sound_time(), target);
        }
        if delay_ms < 0.0 {
            self.ramps.edit(cx).value = target.into();
            return self.stop(cx);
        }
        let start = cx.sound_time().plus_ms(delay_ms.max(0.0).into());
        let Ramps { waiting, straight_until, .. } = &mut *self.ramps.edit(cx);
        *straight_until = Time(start.0.min(straight_until.0));
        // A jump stays before a ramp that starts at the same time, which is how `0, 1 50` works.
        let is_replaced = |old: &Segment| {
            old.start > start || old.start == start && (old.end > start || time_ms == 0.0)
        };
        waiting.truncate(waiting.partition_point(|old| !is_replaced(old)));
        if cx.may_hold(waiting.len() + 1) {
            waiting.push_back(Segment { start, end: start.plus_ms(time_ms.into()), target });
        }
    }

    fn stop(&self, cx: &mut MessageContext) {
        let mut ramps = self.ramps.edit(cx);
        let value = if cx.world.is_replaying() { ramps.last_target() } else { ramps.value };
        ramps.rest_at(value);
        self.time_ms.set(0.0);
        self.delay_ms.set(0.0);
    }
}

impl Ramps {
    fn last_target(&self) -> f64 {
        self.waiting.back().or(self.current.as_ref()).map_or(self.value, |last| last.target.into())
    }

    fn rest_at(&mut self, value: f64) {
        self.waiting.clear();
        (self.current, self.step, self.value) = (None, 0.0, value);
    }

    /// Ends somewhere else, at the same time.
    fn retarget(&mut self, now: Time, target: f32) {
        match (self.waiting.back_mut(), self.current) {
            (Some(last), _) => last.target = target,
            (None, Some(Segment { end, .. })) => {
                self.waiting.push_back(Segment { start: now, end, target });
                self.straight_until = now;
            }
            (None, None) => self.value = target.into(),
        }
    }

    /// Sound is computed at the end of the time that it covers.
    #[inline(always)]
    fn block_start(&self, now: Time, sample: f64, frames: usize) -> f64 {
        if self.cursor.0 == now {
            self.cursor.1.0
        } else {
            now.0 - frames.max(BLOCK) as f64 * sample
        }
    }

    #[inline(always)]
    fn turns_by(&self, time: Time) -> bool {
        time >= self.straight_until
    }

    fn finish_by(&mut self, time: Time) {
        if let Some(done) = self.current.take_if(|segment| segment.end <= time) {
            (self.value, self.step) = (done.target.into(), 0.0);
        }
    }

    /// A sample has the value that the line reaches at the sample's end.
    fn follow(&mut self, start: f64, sample: f64, out: &mut [f32]) {
        for (index, out) in out.iter_mut().enumerate() {
            let end = Time(start + (index + 1) as f64 * sample);
            if self.turns_by(end) {
                self.turn(end, sample);
            }
            *out = self.value as f32;
            self.value += self.step;
        }
    }

    /// Starts and ends the segments that do so by the end of a sample.
    fn turn(&mut self, end: Time, sample: f64) {
        while let Some(next) = self.waiting.pop_front_if(|next| next.start < end) {
            self.finish_by(end);
            self.current = Some(next);
            (self.value, self.step) = if next.end > next.start {
                let slope = (f64::from(next.target) - self.value) / (next.end.0 - next.start.0);
                (self.value + slope * (end.0 - next.start.0), slope * sample)
            } else {
                (next.target.into(), 0.0)
            };
        }
        self.finish_by(end);
        let turns = [self.current.map(|now| now.end), self.waiting.front().map(|next| next.start)];
        self.straight_until =
            Time(turns.iter().flatten().fold(f64::INFINITY, |first, turn| first.min(turn.0)));
    }
}

impl Kernel for VLine {
    const RUNS_ACROSS_VOICES: bool = true;
    const SLEEP: Sleep = Sleep::OnceConstant;
    const WAKES_ON: Option<WakeReason> = Some(WakeReason::Ramp);
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.downstream_sensitivity.set(cx.node.downstream_sensitivity.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, now) = (batch.format.frames, batch.world.sound_time());
        let sample = Time::UNITS_PER_SECOND / f64::from(batch.format.rate);
        let is_exact = batch.world.settings.exact;
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let mut ramps = this.ramps.edit(&cx);
            let start = ramps.block_start(now, sample, frames);
            ramps.cursor = (now, Time(start + frames as f64 * sample));
            if ramps.turns_by(ramps.cursor.1) || is_exact && ramps.step != 0.0 {
                ramps.follow(start, sample, lane.output(0).samples());
            } else if ramps.step == 0.0 {
                cx.world.wake_counters.expect_ramp(ramps.straight_until);
                lane.output(0).set_constant(ramps.value as f32);
            } else {
                let out = lane.output(0).chunks();
                if frames == BLOCK && this.downstream_sensitivity.get() == Sensitivity::Linear {
                    ramp::nearly_precise(simd, ramps.value, ramps.step, out);
                } else {
                    ramp::precise(simd, ramps.value, ramps.step, out);
                }
                ramps.value += ramps.step * frames as f64;
            }
        }
    }

    #[inline(always)]
    fn run_across_voices<S: Simd>(simd: S, buffers: &mut PlanBuffers, groups: &GroupTask) -> u32 {
        let (host, now) = (groups.world.host(), groups.world.sound_time());
        let (sample, mut done) = (Time::UNITS_PER_SECOND / f64::from(groups.rate), 0);
        if groups.downstream_sensitivity != Sensitivity::Linear {
            return 0;
        }
        for (group, lines) in groups.each::<Self>() {
            if !group.has_half_in(group.lanes_of(groups.awake)) {
                continue;
            }
            let (mut values, mut steps) = ([0.0; GROUP_VOICES], [0.0; GROUP_VOICES]);
            for lane in 0..GROUP_VOICES {
                let ramps = lines.get(lane).ramps.read(&host);
                (values[lane], steps[lane]) = (ramps.value, ramps.step);
            }
            if !group.has_half_in(ramp::sloping(simd, steps)) {
                continue;
            }
            let mut lanes = group.lanes;
            for lane in 0..GROUP_VOICES {
                if group.lanes >> lane & 1 == 0 {
                    break;
                }
                let mut ramps = lines.get(lane).ramps.edit(&host);
                let end = Time(ramps.block_start(now, sample, BLOCK) + BLOCK as f64 * sample);
                if ramps.turns_by(end) {
                    lanes &= !(1 << lane);
                } else {
                    ramps.cursor = (now, end);
                    ramps.value += ramps.step * BLOCK as f64;
                }
            }
            ramp::across_voices(simd, values, steps, buffers.interleaved_mut(&group.outputs[0]));
            done |= group.nodes(lanes);
        }
        done
    }
}
