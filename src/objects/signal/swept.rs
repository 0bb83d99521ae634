//! Filters that change with every sample.

use super::prelude::*;
use super::section::{Memory, SHORT_TAU, Tuning, filter_abreast, radians_per_hz};
use crate::dsp::recursion::{Jobs, Real, Recursion};

pub const CLASSES: &[&Class] = &[Swept::CLASS, Slew::CLASS];

struct Swept {
    memory: Memory<2>,
    resonance: Tuning<1, 4>,
}

class! {
    /// A resonant filter whose centre is a signal, so that it can be swept smoothly.
    Swept as "vcf~" {
        new(q: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Forgets what came before.
                clear() => memory.clear,
            }
            /// In Hz.
            center: Signal {}
            /// The centre divided by the width of the band.
            q: Level {}
        }
        outlets {
            /// The band around the centre.
            bandpass: Signal,
            /// What lies below the centre, with the same resonance.
            lowpass: Signal,
        }
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl Swept {
    /// In a narrower band, resonance makes the polynomial cosine's last bits audible.
    const NARROWEST_IN_LANES_HZ: f32 = 10.0;

    fn new(creation: &mut Creation, q: f32) -> Self {
        creation.start_level(2, q);
        Self { memory: Memory::new(), resonance: Tuning::new() }
    }

    fn design([q]: [f32; 1]) -> [f32; 4] {
        let q = q.max(0.0);
        let (inverse_q, widest) = if q > 0.0 { (1.0 / q, 1.0) } else { (0.0, 0.0) };
        [q * Self::NARROWEST_IN_LANES_HZ, inverse_q, widest, 2.0 - 2.0 / (q + 2.0)]
    }

    #[inline(always)]
    fn coefficients<R: Real, const LOW: bool>(center_hz: R, settings: [R; 4]) -> [R; 4] {
        let [radians_per_hz, inverse_q, widest, gain] = settings;
        let zero = center_hz.like(0.0);
        let angle = (center_hz * radians_per_hz).at_least(zero);
        let radius = angle.times_plus(inverse_q * -1.0, widest).at_least(zero);
        let (cosine, sine) = (angle * (1.0 / SHORT_TAU as f32)).rotation::<LOW>(radius);
        [cosine, sine, gain * (center_hz.like(1.0) - radius), zero]
    }

    /// With whether its band is too narrow for lanes.
    #[inline(always)]
    fn settings(&self, radians_per_hz: f32, [center_hz, q]: [f32; 2]) -> ([f32; 4], bool) {
        let [lowest_in_lanes_hz, inverse_q, widest, gain] = self.resonance.get([q], Self::design);
        (
            [radians_per_hz, inverse_q, widest, gain],
            center_hz < lowest_in_lanes_hz && center_hz > 0.0,
        )
    }
}

impl Recursion<2, 2, 4, 2> for Swept {
    const IS_TUNED: bool = true;

    #[inline(always)]
    fn tune<R: Real>([_, center_hz]: [R; 2], settings: [R; 4]) -> [R; 4] {
        Self::coefficients::<R, false>(center_hz, settings)
    }

    #[inline(always)]
    fn tune_low<R: Real>([_, center_hz]: [R; 2], settings: [R; 4]) -> [R; 4] {
        Self::coefficients::<R, true>(center_hz, settings)
    }

    #[inline(always)]
    fn step<R: Real>([input, _]: [R; 2], coefficients: &[R; 4], memory: &mut [R; 2]) -> [R; 2] {
        let (&[cosine, sine, gain, _], [real, imaginary]) = (coefficients, *memory);
        let straight = cosine.times_plus(real, gain * input);
        *memory = [
            (sine * -1.0).times_plus(imaginary, straight),
            sine.times_plus(real, cosine * imaginary),
        ];
        *memory
    }
}

impl Kernel for Swept {
    const RUNS_ABREAST: bool = true;

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let scale = SHORT_TAU as f32 / batch.format.rate;
        let mut jobs = Jobs::<Self, _, _, _, _>::new();
        for (this, _, lane) in batch.objects::<Self>() {
            let center = lane.input(1);
            let center_hz = center.constant().unwrap_or_else(|| center.samples()[0]);
            let (settings, is_narrow) = this.settings(scale, [center_hz, lane.level(2)]);
            if is_narrow {
                jobs.run_alone(lane.ports, settings, &this.memory.0);
            } else {
                jobs.add(lane.ports, settings, &this.memory.0);
            }
        }
        jobs.finish(simd);
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, crews: &mut Crews<S>) -> u32 {
        let scale = SHORT_TAU as f32 / crews.rate;
        filter_abreast(simd, crews, |this: &Self, firsts| {
            let (settings, is_narrow) = this.settings(scale, firsts);
            (!is_narrow).then_some((settings, &this.memory))
        })
    }
}

struct Slew {
    memory: Memory<1>,
}

class! {
    /// A low-pass filter that answers large rises and falls at speeds of their own: a slew limiter.
    /// `[slop~ CUTOFF FALL FALL_CUTOFF RISE RISE_CUTOFF]` gives its inlets their first values.
    Slew as "slop~" {
        new(values: &[Atom]);
        inlets {
            /// The signal to follow.
            input: Signal {
                /// Sets the present output.
                set(value: f32) => set,
            }
            /// The cutoff in Hz while the input is near the output.
            cutoff: Signal {}
            /// How far below the output counts as near.
            fall: Signal {}
            /// The cutoff in Hz for what is further below.
            fall_cutoff: Signal {}
            /// How far above the output counts as near.
            rise: Signal {}
            /// The cutoff in Hz for what is further above.
            rise_cutoff: Signal {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl Slew {
    fn new(creation: &mut Creation, values: &[Atom]) -> Self {
        for (index, value) in values.iter().enumerate() {
            creation.start_level(index + 1, value.float().unwrap_or(0.0));
        }
        Self { memory: Memory::new() }
    }

    fn set(&self, _: &mut Context, value: f32) {
        self.memory.0.set([value]);
    }
}

impl Recursion<6, 1, 1, 1> for Slew {
    #[inline(always)]
    fn step<R: Real>(inputs: [R; 6], &[radians_per_hz]: &[R; 1], [last]: &mut [R; 1]) -> [R; 1] {
        let [input, near_hz, fall, fall_hz, rise, rise_hz] = inputs;
        let (zero, gap) = (input.like(0.0), input - *last);
        let near = gap.at_most(rise.at_least(zero)).at_least(zero - fall.at_least(zero));
        let above = (gap - near).at_least(zero) * (rise_hz * radians_per_hz).within_unit();
        let below = (gap - near).at_most(zero) * (fall_hz * radians_per_hz).within_unit();
        *last = *last + (near * (near_hz * radians_per_hz).within_unit() + above + below);
        [*last]
    }
}

impl Kernel for Slew {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let scale = radians_per_hz(batch.format.rate);
        let mut jobs = Jobs::<Self, _, _, _, _>::new();
        for (this, _, lane) in batch.objects::<Self>() {
            jobs.add(lane.ports, [scale], &this.memory.0);
        }
        jobs.finish(simd);
    }
}
