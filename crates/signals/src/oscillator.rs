//! Oscillators and noise.
//!
//! They never sleep, so that their phase stays exact. In a voice group, `[noise~]` and steady
//! pitches always run across voices, and modulated oscillators do if half of the group's
//! frequencies vary. A cosine that must read Pd's table runs by itself.

use crate::prelude::*;
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use santoor_dsp::across_voices::oscillators::OscillatorGroup;
use santoor_dsp::oscillator::{Oscillator, Shape};
use santoor_dsp::phase::{self, Rounding};
use santoor_dsp::{BLOCK, LANES, cosine, interpolate, noise};
use santoor_runtime::shared::mirror::Fetcher;
use santoor_runtime::shared::table::TableRef;

pub const CLASSES: &[&Class] = &[
    PhaseOscillator::<Phasor>::CLASS,
    PhaseOscillator::<Osc>::CLASS,
    TabOsc4::CLASS,
    Noise::CLASS,
];

#[derive(Default)]
struct Phase(Cell<u32>);

impl Phase {
    fn set(&self, turns: f32) {
        self.0.set(phase::from_turns(turns.fract().into()));
    }

    /// Computes a block in exact mode.
    fn walk(&self, points: usize, rate: f32, lane: &mut Lane, sample: impl Fn(usize, f32) -> f32) {
        let (hz, out) = (lane.input(0).samples(), lane.output(0).samples());
        self.0.set(phase::walk((self.0.get(), points), (hz, 1.0 / rate), out, sample));
    }

    /// Gives the phase of this frame, and moves on to the next.
    fn advance(&self, call: &SampleCall) -> u32 {
        let turns = call.operands[0] * (1.0 / call.format.rate);
        self.0.replace(self.0.get().wrapping_add(phase::from_turns(turns.into())))
    }
}

trait Wave: Shape + Default + Send + 'static {
    const HAS_TABLE: bool = false;
    /// How many points Pd gives its cycle.
    const POINTS: usize;

    fn between_points(index: usize, between: f32) -> f32;
    fn rounding(block: usize) -> Rounding;
    fn sample(phase: u32) -> f32;
}

#[derive(Default)]
struct Phasor;

impl Wave for Phasor {
    const POINTS: usize = 1;

    fn between_points(_: usize, between: f32) -> f32 {
        between
    }

    #[inline(always)]
    fn rounding(_: usize) -> Rounding {
        Rounding::EachSample
    }

    fn sample(phase: u32) -> f32 {
        phase as f32 * phase::TURNS_PER_UNIT
    }
}

impl Shape for Phasor {
    #[inline(always)]
    fn at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        let mut samples = [splat(phases[0].simd, 0.0); K];
        for (sample, phase) in samples.iter_mut().zip(phases) {
            *sample = phase.to_float::<Floats<S>>() * phase::TURNS_PER_UNIT;
        }
        samples
    }

    /// Most processors convert only signed numbers in one step.
    #[inline(always)]
    fn approximately_at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        let mut samples = [splat(phases[0].simd, 0.0); K];
        for (sample, phase) in samples.iter_mut().zip(phases) {
            *sample =
                (phase >> 1).cast_signed().to_float::<Floats<S>>() * (2.0 * phase::TURNS_PER_UNIT);
        }
        samples
    }
}

#[derive(Default)]
struct Osc(cosine::Steady);

impl Wave for Osc {
    const HAS_TABLE: bool = true;
    const POINTS: usize = cosine::TABLE_SIZE;

    fn between_points(index: usize, between: f32) -> f32 {
        cosine::between_points(index, between)
    }

    #[inline(always)]
    fn rounding(block: usize) -> Rounding {
        Rounding::for_block(block)
    }

    fn sample(phase: u32) -> f32 {
        cosine::by_table(
            f64::from(phase) * f64::from(phase::TURNS_PER_UNIT * cosine::TABLE_SIZE as f32),
        )
    }
}

impl Shape for Osc {
    #[inline(always)]
    fn at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        cosine::of_phase(phases)
    }

    #[inline(always)]
    fn recurrence(&self) -> Option<&cosine::Steady> {
        Some(&self.0)
    }
}

struct PhaseOscillator<W> {
    phase: Phase,
    wave: W,
    downstream_sensitivity: Cell<Sensitivity>,
    /// The block size of its canvas.
    block: Cell<usize>,
}

macro_rules! phase_oscillator {
    ($(#[doc = $doc:expr])+ $wave:ident as $name:literal) => {
        class! {
            $(#[doc = $doc])+
            PhaseOscillator<$wave> as $name {
                new(frequency: f32 = 0.0);
                inlets {
                    /// In Hz.
                    frequency: Signal {}
                    /// Sets the phase at the start of this block.
                    phase {
                        /// From 0 to 1.
                        float(turns: f32) => phase.set,
                    }
                }
                outlets {
                    /// The wave.
                    out: Signal,
                }
                state { phase.0 }
                hooks { signal: Kernel }
            }
        }
    };
}

phase_oscillator! {
    /// A ramp from 0 to 1, again and again.
    Phasor as "phasor~"
}

phase_oscillator! {
    /// A cosine wave.
    Osc as "osc~"
}

impl<W: Wave> PhaseOscillator<W> {
    fn new(cx: &mut BuildContext, frequency_hz: f32) -> Self {
        cx.set_default_scalar(0, frequency_hz);
        Self {
            phase: Phase::default(),
            wave: W::default(),
            downstream_sensitivity: Cell::default(),
            block: Cell::new(BLOCK),
        }
    }
}

impl<W: Wave> Kernel for PhaseOscillator<W>
where
    Self: Object,
{
    const RUNS_ACROSS_VOICES: bool = true;
    const RUN_AHEAD: RunAhead = RunAhead::FAR;
    const HAS_SAMPLE: bool = true;
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        let rate = batch.format.rate;
        for (this, _, mut lane) in batch.objects::<Self>() {
            this.phase.walk(W::POINTS, rate, &mut lane, W::between_points);
        }
    });

    #[inline]
    fn sample(&self, _: &NodeContext, call: &SampleCall) -> f32 {
        W::sample(self.phase.advance(call))
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        self.block.set(cx.format.frames);
        self.downstream_sensitivity.set(cx.node.downstream_sensitivity.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, turns_per_hz) = (batch.format.frames, 1.0 / batch.format.rate);
        for (this, _, mut lane) in batch.objects::<Self>() {
            let oscillator = Oscillator {
                phase: this.phase.0.get(),
                turns_per_hz,
                rounding: W::rounding(this.block.get()),
                may_approximate: this.downstream_sensitivity.get() == Sensitivity::Linear,
            };
            let hz = lane.input(0);
            let needs_table = W::HAS_TABLE
                && (this.downstream_sensitivity.get() == Sensitivity::Discontinuous
                    || frames > BLOCK
                        && this.block.get() > BLOCK
                        && oscillator.overruns(hz.samples()));
            this.phase.0.set(if needs_table {
                oscillator.run_by_table(hz.samples(), lane.output(0).samples())
            } else {
                oscillator.run(simd, hz.read(), &this.wave, lane.output(0).chunks(), frames)
            });
        }
    }

    #[inline(always)]
    fn run_across_voices<S: Simd>(simd: S, buffers: &mut PlanBuffers, groups: &GroupTask) -> u32 {
        let (turns_per_hz, mut done) = (1.0 / groups.rate, 0);
        if W::HAS_TABLE && groups.downstream_sensitivity == Sensitivity::Discontinuous {
            return 0;
        }
        for (group, objects) in groups.each::<Self>() {
            let (hz, out, shape) = (&group.inputs[0], &group.outputs[0], &W::default());
            let varying = buffers.varying(simd, hz);
            if varying != 0 && !group.has_half_in(varying) {
                continue;
            }
            let mut oscillators = OscillatorGroup {
                phases: std::array::from_fn(|lane| objects.get(lane).phase.0.get()),
                turns_per_hz,
                rounding: W::rounding(objects.get(0).block.get()),
                may_approximate: groups.downstream_sensitivity == Sensitivity::Linear,
            };
            if varying == 0 {
                oscillators.steady(
                    simd,
                    (buffers.scalars(simd, hz), &group.cache),
                    shape,
                    buffers.interleaved_mut(out),
                );
            } else {
                buffers.ensure_interleaved(simd, hz);
                let cells = buffers.cells();
                oscillators.modulated(simd, cells.of(hz), shape, cells.of(out));
            }
            // Backwards, since a spare lane may not have kept up with the first.
            for lane in (0..GROUP_VOICES).rev() {
                objects.get(lane).phase.0.set(oscillators.phases[lane]);
            }
            done |= group.nodes(!0);
        }
        done
    }
}

struct TabOsc4 {
    phase: Phase,
    table: TableRef,
    /// The block size of its canvas.
    block: Cell<usize>,
}

class! {
    /// Plays an array as one cycle of a wave. Its size must be a power of two plus three guard points.
    TabOsc4 as "tabosc4~" {
        new(array: Symbol = Symbol::EMPTY);
        inlets {
            /// In Hz.
            frequency: Signal {
                /// Plays another array.
                set(array: Symbol) => set,
            }
            /// Sets the phase at the start of this block.
            phase {
                /// From 0 to 1.
                float(turns: f32) => phase.set,
            }
        }
        outlets {
            /// The wave.
            out: Signal,
        }
        state { phase.0, table.name }
        hooks { signal: Kernel }
    }
}

/// A table that holds 2^`bits` points of a cycle.
struct Cycle<'a> {
    samples: &'a [f32],
    bits: u32,
}

impl<'a> Cycle<'a> {
    #[inline(always)]
    fn of(samples: &'a [f32]) -> Option<Self> {
        let points = samples.len().checked_sub(3).filter(|points| points.is_power_of_two())?;
        Some(Self { samples, bits: points.ilog2() })
    }

    /// Names the points that a block reads of an array that an external has. That is all of them where the roundings
    /// of the phase could add up to a point.
    fn fetch(fetcher: &mut Fetcher, phase: u32, hz: &[f32], turns_per_hz: f32) {
        let (points, unit) =
            (fetcher.length().saturating_sub(3) as f64, f64::from(phase::TURNS_PER_UNIT));
        let steps = hz.iter().map(|hz| f64::from(hz * turns_per_hz));
        let error =
            steps.clone().map(|step| step.abs() * f64::from(f32::EPSILON) + unit).sum::<f64>();
        if error.is_nan() || error * points >= 1.0 {
            return fetcher.range(0..usize::MAX);
        }
        // An error may take it over the end of the cycle.
        fetcher.around([0.0, points]);
        fetcher.around(steps.scan(f64::from(phase) * unit, |turns, step| {
            let now = std::mem::replace(turns, *turns + step);
            Some((now - now.floor()) * points + 1.0)
        }));
    }

    fn sample(&self, phase: u32) -> Option<f32> {
        let points =
            self.samples.get((phase >> 1 >> (31 - self.bits)) as usize..)?.first_chunk()?;
        Some(interpolate::one(*points, (phase << self.bits) as f32 * phase::TURNS_PER_UNIT))
    }
}

impl Shape for Cycle<'_> {
    #[inline(always)]
    fn at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        let (simd, mut samples) = (phases[0].simd, [[0.0; LANES]; K]);
        interpolate::read::<S, false>(
            simd,
            self.samples,
            &mut samples,
            #[inline(always)]
            |chunk| {
                let between =
                    (phases[chunk] << self.bits >> 1).cast_signed().to_float::<Floats<S>>();
                (phases[chunk] >> 1 >> (31 - self.bits), between * (2.0 * phase::TURNS_PER_UNIT))
            },
        );
        load_group(simd, &samples)
    }
}

impl TabOsc4 {
    fn new(_: &mut BuildContext, array: Symbol) -> Self {
        Self { phase: Phase::default(), table: TableRef::new(array), block: Cell::new(BLOCK) }
    }

    fn set(&self, cx: &mut MessageContext, array: Symbol) {
        self.table.set(cx, array);
        self.check_size(cx);
    }

    fn check_size(&self, cx: &NodeContext) {
        let samples = self.table.get(cx).map(|table| table.samples.read_range(cx, 0, 0));
        if let Some(samples) = samples.filter(|samples| Cycle::of(samples).is_none()) {
            let (size, fitting) = (samples.len(), samples.len().next_power_of_two() + 3);
            cx.error(format_args!("its array has {size} points; make that a power of two plus three, such as {fitting}"));
        }
    }
}

impl Kernel for TabOsc4 {
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        let rate = batch.format.rate;
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let samples = this.table.get(&cx).map(|table| table.samples.read(&cx));
            let Some(cycle) = samples.as_deref().and_then(|samples| Cycle::of(samples)) else {
                lane.silence();
                continue;
            };
            let points = 1 << cycle.bits;
            this.phase.walk(points, rate, &mut lane, |index, between| {
                let points = cycle.samples[index % points..].first_chunk();
                points.map_or(0.0, |&points| interpolate::one_in_doubles(points, between))
            });
        }
    });
    const RUN_AHEAD: RunAhead = RunAhead::Always;
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let phase = self.phase.0.get();
        let fetch = move |fetcher: &mut Fetcher| Cycle::fetch(fetcher, phase, &[0.0], 0.0);
        let samples = self.table.get(cx).map(|table| table.samples.read_where(cx, fetch));
        let cycle = samples.as_deref().and_then(|samples| Cycle::of(samples));
        cycle.and_then(|cycle| cycle.sample(self.phase.advance(call))).unwrap_or(0.0)
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        self.block.set(cx.format.frames);
        self.table.prepare_to_read(cx);
        self.check_size(cx);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, turns_per_hz) = (batch.format.frames, 1.0 / batch.format.rate);
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let (phase, hz) = (this.phase.0.get(), lane.input(0));
            let fetch = move |it: &mut Fetcher| Cycle::fetch(it, phase, hz.samples(), turns_per_hz);
            let samples = this.table.get(&cx).map(|table| table.samples.read_where(&cx, fetch));
            let Some(cycle) = samples.as_deref().and_then(|samples| Cycle::of(samples)) else {
                lane.silence();
                continue;
            };
            let oscillator = Oscillator {
                phase: this.phase.0.get(),
                turns_per_hz,
                rounding: Rounding::for_block(this.block.get()),
                may_approximate: false,
            };
            this.phase.0.set(oscillator.run(
                simd,
                lane.input(0).read(),
                &cycle,
                lane.output(0).chunks(),
                frames,
            ));
        }
    }
}

struct Noise {
    state: Cell<u32>,
}

class! {
    /// White noise. Each box has its own seed, from the order in which they were made.
    Noise as "noise~" {
        new();
        inlets {
            /// Controls the sequence.
            control {
                /// Starts the sequence that belongs to this number.
                seed(seed: f32) => seed,
            }
        }
        outlets {
            /// The noise, from -1 to 1.
            out: Signal,
        }
        state { state }
        hooks { signal: Kernel }
    }
}

struct NoiseSeeds(Cell<u32>);

impl Default for NoiseSeeds {
    fn default() -> Self {
        Self(Cell::new(307))
    }
}

impl Noise {
    fn new(cx: &mut BuildContext) -> Self {
        let NoiseSeeds(seed) = cx.singleton();
        seed.set(seed.get().wrapping_mul(1319));
        Self { state: seed.clone() }
    }

    fn seed(&self, _: &mut MessageContext, seed: f32) {
        self.state.set(seed as i32 as u32);
    }
}

impl Kernel for Noise {
    const RUN_AHEAD: RunAhead = RunAhead::FAR;
    const RUNS_ACROSS_VOICES: bool = true;

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, _, mut lane) in batch.objects::<Self>() {
            this.state.set(noise::fill(simd, this.state.get(), lane.output(0).chunks(), frames));
        }
    }

    #[inline(always)]
    fn run_across_voices<S: Simd>(simd: S, buffers: &mut PlanBuffers, groups: &GroupTask) -> u32 {
        let mut done = 0;
        for (group, objects) in groups.each::<Self>() {
            let states = std::array::from_fn(|lane| objects.get(lane).state.get());
            let states =
                noise::fill_across_voices(simd, states, buffers.interleaved_mut(&group.outputs[0]));
            (0..GROUP_VOICES).for_each(|lane| objects.get(lane).state.set(states[lane]));
            done |= group.nodes(!0);
        }
        done
    }
}
