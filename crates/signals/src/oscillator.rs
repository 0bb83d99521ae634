//! Oscillators and noise.

use crate::prelude::*;
use santoor_dsp::across_voices::interleaved::CREW;
use santoor_dsp::across_voices::oscillators::Chorus;
use santoor_dsp::phase::{self, Oscillator, Rounding, Shape};
use santoor_dsp::{BLOCK, LANES, cosine, interpolate, noise};
use santoor_runtime::shared::table::TableLink;

pub const CLASSES: &[&Class] =
    &[Cycler::<Saw>::CLASS, Cycler::<Cosine>::CLASS, Wavetable::CLASS, Noise::CLASS];

#[derive(Default)]
struct Phase(Cell<u32>);

impl Phase {
    fn set(&self, turns: f32) {
        self.0.set(phase::from_turns(turns.fract().into()));
    }
}

trait Wave: Shape + Default + Send + 'static {
    const ROUNDING: Rounding;
    const HAS_TABLE: bool = false;
}

#[derive(Default)]
struct Saw;

impl Wave for Saw {
    const ROUNDING: Rounding = Rounding::EachSample;
}

impl Shape for Saw {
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
    fn nearly_at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        let mut samples = [splat(phases[0].simd, 0.0); K];
        for (sample, phase) in samples.iter_mut().zip(phases) {
            *sample =
                (phase >> 1).cast_signed().to_float::<Floats<S>>() * (2.0 * phase::TURNS_PER_UNIT);
        }
        samples
    }
}

#[derive(Default)]
struct Cosine(cosine::Steady);

impl Wave for Cosine {
    const ROUNDING: Rounding = Rounding::EachBlock;
    const HAS_TABLE: bool = true;
}

impl Shape for Cosine {
    #[inline(always)]
    fn at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        cosine::of_phase(phases)
    }

    #[inline(always)]
    fn recurrence(&self) -> Option<&cosine::Steady> {
        Some(&self.0)
    }
}

struct Cycler<W> {
    phase: Phase,
    wave: W,
    meets: Cell<Response>,
}

macro_rules! cycler {
    ($(#[doc = $doc:expr])+ $wave:ident as $name:literal) => {
        class! {
            $(#[doc = $doc])+
            Cycler<$wave> as $name {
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
                hooks { signal: Self }
            }
        }
    };
}

cycler! {
    /// A ramp from 0 to 1, again and again.
    Saw as "phasor~"
}

cycler! {
    /// A cosine wave.
    Cosine as "osc~"
}

impl<W: Wave> Cycler<W> {
    fn new(creation: &mut Creation, frequency_hz: f32) -> Self {
        creation.start_level(0, frequency_hz);
        Self { phase: Phase::default(), wave: W::default(), meets: Cell::default() }
    }
}

impl<W: Wave> Kernel for Cycler<W>
where
    Self: Object,
{
    const RUNS_ABREAST: bool = true;

    fn prepare(&self, link: &mut Link) {
        self.meets.set(link.node.meets.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, turns_per_hz) = (batch.format.frames, 1.0 / batch.format.rate);
        for (this, _, mut lane) in batch.objects::<Self>() {
            let oscillator = Oscillator {
                phase: this.phase.0.get(),
                turns_per_hz,
                rounding: W::ROUNDING,
                may_be_rough: this.meets.get() == Response::Even,
            };
            let hz = lane.input(0);
            let needs_table = W::HAS_TABLE
                && (this.meets.get() == Response::Edge
                    || frames > BLOCK && oscillator.overruns(hz.samples()));
            this.phase.0.set(if needs_table {
                oscillator.run_by_table(hz.samples(), lane.output(0).samples())
            } else {
                oscillator.run(simd, hz.read(), &this.wave, lane.output(0).chunks(), frames)
            });
        }
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let (turns_per_hz, mut done) = (1.0 / crews.rate, 0);
        if W::HAS_TABLE && crews.meets == Response::Edge {
            return 0;
        }
        for (crew, objects) in crews.each::<Self>() {
            let (hz, out, shape) = (&crew.inputs[0], &crew.outputs[0], &W::default());
            let moving = desk.moving(simd, hz);
            if moving != 0 && !crew.has_half_in(moving) {
                continue;
            }
            let mut chorus = Chorus {
                phases: std::array::from_fn(|lane| objects.get(lane).phase.0.get()),
                turns_per_hz,
                rounding: W::ROUNDING,
                may_be_rough: crews.meets == Response::Even,
            };
            if moving == 0 {
                chorus.steady(
                    simd,
                    (desk.levels(simd, hz), &crew.memo),
                    shape,
                    desk.sheet_mut(out),
                );
            } else {
                desk.fetch(simd, hz);
                let cells = desk.cells();
                chorus.modulated(simd, cells.of(hz), shape, cells.of(out));
            }
            // Backwards, since a spare lane may not have kept up with the first.
            for lane in (0..CREW).rev() {
                objects.get(lane).phase.0.set(chorus.phases[lane]);
            }
            done |= crew.nodes(!0);
        }
        done
    }
}

struct Wavetable {
    phase: Phase,
    table: TableLink,
}

class! {
    /// Plays an array as one cycle of a wave. Its size must be a power of two plus three guard points.
    Wavetable as "tabosc4~" {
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
        hooks { signal: Self }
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

impl Wavetable {
    fn new(_: &mut Creation, array: Symbol) -> Self {
        Self { phase: Phase::default(), table: TableLink::new(array) }
    }

    fn set(&self, cx: &mut Context, array: Symbol) {
        self.table.set(cx, array);
        self.check_size(cx);
    }

    fn check_size(&self, site: &Site) {
        let samples = self.table.get(site).map(|table| table.samples.read(site));
        if let Some(samples) = samples.filter(|samples| Cycle::of(samples).is_none()) {
            let (size, fitting) = (samples.len(), samples.len().next_power_of_two() + 3);
            site.error(format_args!("its array has {size} points; make that a power of two plus three, such as {fitting}"));
        }
    }
}

impl Kernel for Wavetable {
    fn prepare(&self, link: &mut Link) {
        self.table.prepare_to_read(link);
        self.check_size(link);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, turns_per_hz) = (batch.format.frames, 1.0 / batch.format.rate);
        for (this, site, mut lane) in batch.objects::<Self>() {
            let samples = this.table.get(&site).map(|table| table.samples.read(&site));
            let Some(cycle) = samples.as_deref().and_then(|samples| Cycle::of(samples)) else {
                lane.silence();
                continue;
            };
            let oscillator = Oscillator {
                phase: this.phase.0.get(),
                turns_per_hz,
                rounding: Rounding::EachBlock,
                may_be_rough: false,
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
        hooks { signal: Self }
    }
}

struct NoiseSeeds(Cell<u32>);

impl Default for NoiseSeeds {
    fn default() -> Self {
        Self(Cell::new(307))
    }
}

impl Noise {
    fn new(creation: &mut Creation) -> Self {
        let NoiseSeeds(seed) = creation.common();
        seed.set(seed.get().wrapping_mul(1319));
        Self { state: seed.clone() }
    }

    fn seed(&self, _: &mut Context, seed: f32) {
        self.state.set(seed as i32 as u32);
    }
}

impl Kernel for Noise {
    const RUNS_ABREAST: bool = true;

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, _, mut lane) in batch.objects::<Self>() {
            this.state.set(noise::fill(simd, this.state.get(), lane.output(0).chunks(), frames));
        }
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let mut done = 0;
        for (crew, objects) in crews.each::<Self>() {
            let states = std::array::from_fn(|lane| objects.get(lane).state.get());
            let states = noise::fill_abreast(simd, states, desk.sheet_mut(&crew.outputs[0]));
            (0..CREW).for_each(|lane| objects.get(lane).state.set(states[lane]));
            done |= crew.nodes(!0);
        }
        done
    }
}
