//! What the filter classes share. They keep Pd's short value of pi and its order of operations.

use crate::prelude::*;
use santoor_dsp::across_voices::interleaved::CREW;
use santoor_dsp::iir::scan::Poles;
use santoor_dsp::{BLOCK, Octet};
use santoor_exec::iir::across_voices;
use santoor_exec::iir::batch::Recursion;
use santoor_exec::pool::Input;
use santoor_exec::voice_group::Crew;
use santoor_runtime::across_voices::Group;

#[expect(clippy::approx_constant, reason = "a truer value moves every cutoff away from Pd's")]
pub const SHORT_TAU: f64 = 2.0 * 3.14159;

/// Two poles that lose less of a constant, as under 25 Hz at 48 kHz, make the rounding of each of Pd's
/// steps audible.
const MIN_LEAK_IN_VECTORS: f32 = 1e-5;

/// What a filter remembers from one sample to the next.
pub struct Memory<const M: usize>(pub Cell<[f32; M]>);

impl<const M: usize> Memory<M> {
    pub fn new() -> Self {
        Self(Cell::new([0.0; M]))
    }

    pub fn clear(&self) {
        self.0.set([0.0; M]);
    }
}

/// Coefficients, kept for as long as what they are worked out from stays the same.
pub struct Tuning<const N: usize, const C: usize>(Cell<Option<([u32; N], [f32; C])>>);

impl<const N: usize, const C: usize> Tuning<N, C> {
    pub fn new() -> Self {
        Self(Cell::new(None))
    }

    #[inline(always)]
    pub fn get(&self, wanted: [f32; N], design: impl FnOnce([f32; N]) -> [f32; C]) -> [f32; C] {
        let bits = wanted.map(f32::to_bits);
        match self.0.get() {
            Some((known, coefficients)) if known == bits => coefficients,
            _ => {
                let coefficients = design(wanted);
                self.0.set(Some((bits, coefficients)));
                coefficients
            }
        }
    }
}

/// The memory of a filter whose poles can be computed a vector at a time while they stay put.
pub struct Section<const N: usize> {
    pub memory: Memory<N>,
    poles: Store<Poles<N>>,
}

impl<const N: usize> Section<N> {
    pub fn new() -> Self {
        Self { memory: Memory::new(), poles: Store::default() }
    }

    /// Silences a filter that hears and remembers nothing, whatever its tuning.
    #[inline(always)]
    pub fn rests(&self, lane: &mut Lane) -> bool {
        let rests = lane.input(0).is_silent() && self.memory.0.get().map(f32::to_bits) == [0; N];
        if rests {
            lane.output(0).set_constant(0.0);
        }
        rests
    }

    /// False if the block is left to be done sample by sample.
    #[inline(always)]
    pub fn filter<S: Simd, const Z: usize>(
        &self,
        (simd, site): (S, &Site),
        lane: &mut Lane,
        feedback: [f32; N],
        gain_and_zeros: (f32, [f32; Z]),
    ) -> bool {
        let (input, memory) = (lane.input(0), self.memory.0.get());
        let is_leaky = N == 1 || 1.0 - feedback[0] - feedback[N - 1] >= MIN_LEAK_IN_VECTORS;
        let is_done = is_leaky && is_moving(input, memory);
        if is_done {
            let mut poles = self.poles.edit(site);
            poles.tune(feedback);
            self.memory.0.set(poles.filter(
                simd,
                gain_and_zeros,
                memory,
                input.chunks(),
                lane.output(0).chunks(),
            ));
        }
        is_done
    }
}

/// False for a constant input other than silence, on which a filter must come to rest exactly where
/// Pd's does, and for a filter that is at rest.
#[inline(always)]
pub fn is_moving<const N: usize>(input: Input, memory: [f32; N]) -> bool {
    input.constant().is_none_or(|value| value == 0.0 && memory != [0.0; N])
}

/// Whether each filter of a batch is best computed by itself, a vector at a time. In a small block
/// none is, and enough of them are faster side by side.
#[inline(always)]
pub fn goes_one_by_one(batch: &Batch) -> bool {
    const CROWD: usize = 9;
    batch.format.frames >= BLOCK && !batch.has_moving(CROWD)
}

/// Runs the crews of which half the first inputs move. `design` takes the `P` levels that follow a
/// filter's signals, and gives its settings.
#[inline(always)]
pub fn filter_abreast<
    S,
    F,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
    const P: usize,
>(
    simd: S,
    desk: &mut Desk,
    crews: &Crews,
    design: impl Fn(&F, [f32; P]) -> [f32; C],
    memory: impl Fn(&F) -> &Memory<M>,
) -> u32
where
    S: Simd,
    F: Object + Recursion<I, O, C, M>,
{
    let mut lively = None;
    for own @ (crew, _) in crews.each::<F>() {
        if crew.has_half_in(desk.moving(simd, &crew.inputs[0])) {
            lively.get_or_insert([own; 2])[1] = own;
        }
    }
    let Some(halves) = lively else { return 0 };
    let edition = crews.world.changes.edition(Change::Setting);
    across_voices::filter::<S, F, I, O, C, M>(
        simd,
        desk,
        &Filters { halves, edition, design, memory },
    )
}

struct Filters<'a, F, D, G, const P: usize> {
    halves: [(&'a Crew, Group<'a, F, CREW>); 2],
    edition: u64,
    design: D,
    memory: G,
}

impl<F, D, G, const P: usize, const C: usize, const M: usize> across_voices::Members<C, M>
    for Filters<'_, F, D, G, P>
where
    D: Fn(&F, [f32; P]) -> [f32; C],
    G: Fn(&F) -> &Memory<M>,
{
    #[inline(always)]
    fn crew(&self, half: usize) -> &Crew {
        self.halves[half].0
    }

    #[inline(always)]
    fn settings<S: Simd>(&self, simd: S, desk: &Desk, half: usize) -> [Octet; C] {
        let ((crew, objects), mut levels) = (self.halves[half], [[0.0; CREW]; P]);
        for (levels, input) in levels.iter_mut().rev().zip(crew.inputs.iter().rev()) {
            *levels = desk.levels(simd, input);
        }
        let design = &self.design;
        crew.memo
            .recall(simd, (self.edition, levels), move |lane, own| design(objects.get(lane), own))
    }

    #[inline(always)]
    fn memory(&self, half: usize, lane: usize) -> &Cell<[f32; M]> {
        &(self.memory)(self.halves[half].1.get(lane)).0
    }
}

pub fn radians_per_hz(rate: f32) -> f32 {
    (SHORT_TAU / f64::from(rate)) as f32
}
