//! Filters whose coefficients change with every sample: `[vcf~]` and `[slop~]`.
//!
//! In a voice group, a swept `[vcf~]` is tuned at every eighth sample and interpolated between,
//! wherever its centre is so near a straight line that the pole strays by under 1e-4 of its
//! distance from the unit circle. One whose band is under 0.002 radians a sample always goes sample
//! by sample.

use crate::iir::driver::{Filter, filter_kernel};
use crate::iir::section::Memory;
use crate::iir::section::{CachedCoefficients, SHORT_TAU, radians_per_hz};
use crate::prelude::*;
use santoor_dsp::iir::{RecursiveFilter, SampleMath};
use santoor_exec::iir::by_node;
use santoor_exec::pool::Ports;

pub const CLASSES: &[&Class] = &[Vcf::CLASS, Slop::CLASS];

struct Vcf {
    memory: Memory<2>,
    resonance: CachedCoefficients<1, 3>,
}

class! {
    /// A resonant filter whose centre is a signal, so that it can be swept smoothly.
    Vcf as "vcf~" {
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
            q: Scalar {}
        }
        outlets {
            /// The band around the centre.
            bandpass: Signal,
            /// What lies below the centre, with the same resonance.
            lowpass: Signal,
        }
        state { memory.0 }
        hooks { signal: Kernel }
    }
}

impl Vcf {
    /// In a narrower band, resonance makes the polynomial cosine's last bits audible. It is 15 Hz at 48 kHz.
    const NARROWEST_IN_LANES_RADIANS: f32 = 2e-3;
    /// How far an interpolated pole may be from the true one, as a share of its distance from the
    /// unit circle or the centre: at worst along a chord, which only a passing sweep causes, and on
    /// average where the centre frequency is not a straight line.
    const MAX_CHORD_ERROR: f32 = 1e-4;
    const MAX_DEVIATION: f32 = 2e-5;

    fn new(cx: &mut BuildContext, q: f32) -> Self {
        cx.set_default_scalar(2, q);
        Self { memory: Memory::new(), resonance: CachedCoefficients::new() }
    }

    fn design([q]: [f32; 1]) -> [f32; 3] {
        let q = q.max(0.0);
        let (inverse_q, widest) = if q > 0.0 { (1.0 / q, 1.0) } else { (0.0, 0.0) };
        [inverse_q, widest, (2.0 - 2.0 / (f64::from(q) + 2.0)) as f32]
    }
}

impl RecursiveFilter<2, 2, 4, 2> for Vcf {
    const IS_TUNED: bool = true;

    /// The last coefficient is how far the pole is from the unit circle, or from its centre.
    #[inline(always)]
    fn tune<R: SampleMath>([_, center_hz]: [R; 2], settings: [R; 4]) -> [R; 4] {
        let [radians_per_hz, inverse_q, widest, gain] = settings;
        let zero = center_hz.splat_like(0.0);
        let angle = (center_hz * radians_per_hz).at_least(zero);
        let radius = angle.times_plus(inverse_q * -1.0, widest).at_least(zero);
        let (cosine, sine) = (angle * (1.0 / SHORT_TAU as f32)).rotation(radius);
        let width = center_hz.splat_like(1.0) - radius;
        [cosine, sine, gain * width, width.at_most(radius)]
    }

    #[inline(always)]
    fn accuracy_margin<R: SampleMath>(
        [_, center_hz]: [R; 2],
        [radians_per_hz, inverse_q, ..]: [R; 4],
    ) -> R {
        let band = center_hz * radians_per_hz * inverse_q;
        (band - band.splat_like(Self::NARROWEST_IN_LANES_RADIANS)).at_least(band * -1.0)
    }

    #[inline(always)]
    fn interpolation_margin<R: SampleMath>(
        [from, to]: [&[R; 4]; 2],
        deviation: R,
        settings: &[R; 4],
    ) -> R {
        let (distance, across, up) = (from[3].at_most(to[3]), to[0] - from[0], to[1] - from[1]);
        // A chord falls inside its arc by an eighth of its length squared.
        let for_chord =
            distance * (8.0 * Self::MAX_CHORD_ERROR) - across.times_plus(across, up * up);
        let (allowed, per_hz) =
            (distance * Self::MAX_DEVIATION, settings[0].times_plus(settings[1], settings[0]));
        for_chord.at_most(allowed * allowed - deviation * (per_hz * per_hz))
    }

    #[inline(always)]
    fn step<R: SampleMath>(
        [input, _]: [R; 2],
        coefficients: &[R; 4],
        memory: &mut [R; 2],
    ) -> [R; 2] {
        let (&[cosine, sine, gain, _], [real, imaginary]) = (coefficients, *memory);
        let straight = cosine.times_plus(real, gain * input);
        *memory = [
            (sine * -1.0).times_plus(imaginary, straight),
            sine.times_plus(real, cosine * imaginary),
        ];
        *memory
    }

    #[inline(always)]
    fn pole<R: SampleMath>(
        [input, _]: [R; 2],
        &[cosine, sine, gain, _]: &[R; 4],
    ) -> Option<[[R; 2]; 2]> {
        Some([[cosine, sine], [gain * input, input.splat_like(0.0)]])
    }
}

/// `[vcf~]` in Pd's order of rounding, which takes longer.
struct ExactVcf;

impl RecursiveFilter<2, 2, 4, 2> for ExactVcf {
    #[inline(always)]
    fn tune<R: SampleMath>(inputs @ [_, center_hz]: [R; 2], settings: [R; 4]) -> [R; 4] {
        let ([radians_per_hz, inverse_q, widest, gain], one) =
            (settings, center_hz.splat_like(1.0));
        let angle = (center_hz * radians_per_hz).at_least(one.splat_like(0.0));
        let [cosine, sine, ..] = Vcf::tune(inputs, settings);
        [cosine, sine, gain, (angle * inverse_q).at_least(one - widest).at_most(one)]
    }

    #[inline(always)]
    fn step<R: SampleMath>(
        [input, center_hz]: [R; 2],
        &[cosine, sine, gain, width]: &[R; 4],
        memory: &mut [R; 2],
    ) -> [R; 2] {
        Vcf::step([input * gain, center_hz], &[cosine, sine, width, width], memory)
    }
}

impl Filter<2, 2, 4, 2, 1> for Vcf {
    fn run_exact(&self, ports: Ports, settings: [f32; 4]) {
        by_node::run_alone::<ExactVcf, 2, 2, 4, 2>(ports, settings, &self.memory.0);
    }

    #[inline(always)]
    fn memory(&self) -> &Memory<2> {
        &self.memory
    }

    #[inline(always)]
    fn settings(&self, _: &NodeContext, rate: f32, [q]: [f32; 1]) -> [f32; 4] {
        let [inverse_q, widest, gain] = self.resonance.get([q], Self::design);
        [SHORT_TAU as f32 / rate, inverse_q, widest, gain]
    }
}

filter_kernel!(Vcf, in voices);

struct Slop {
    memory: Memory<1>,
}

class! {
    /// A low-pass filter that answers large rises and falls at speeds of their own: a slew limiter.
    /// `[slop~ CUTOFF FALL FALL_CUTOFF RISE RISE_CUTOFF]` gives its inlets their first values.
    Slop as "slop~" {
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
        hooks { signal: Kernel }
    }
}

impl Slop {
    fn new(cx: &mut BuildContext, values: &[Atom]) -> Self {
        for (index, value) in values.iter().enumerate() {
            cx.set_default_scalar(index + 1, value.float().unwrap_or(0.0));
        }
        Self { memory: Memory::new() }
    }

    fn set(&self, _: &mut MessageContext, value: f32) {
        self.memory.0.set([value]);
    }
}

impl RecursiveFilter<6, 1, 1, 1> for Slop {
    #[inline(always)]
    fn step<R: SampleMath>(
        inputs: [R; 6],
        &[radians_per_hz]: &[R; 1],
        [last]: &mut [R; 1],
    ) -> [R; 1] {
        let [input, near_hz, fall, fall_hz, rise, rise_hz] = inputs;
        let (zero, gap) = (input.splat_like(0.0), input - *last);
        let near = gap.at_most(rise.at_least(zero)).at_least(zero - fall.at_least(zero));
        let above = (gap - near).at_least(zero) * (rise_hz * radians_per_hz).within_unit();
        let below = (gap - near).at_most(zero) * (fall_hz * radians_per_hz).within_unit();
        *last = *last + (near * (near_hz * radians_per_hz).within_unit() + above + below);
        [*last]
    }
}

impl Filter<6, 1, 1, 1, 0> for Slop {
    #[inline(always)]
    fn memory(&self) -> &Memory<1> {
        &self.memory
    }

    #[inline(always)]
    fn settings(&self, _: &NodeContext, rate: f32, []: [f32; 0]) -> [f32; 1] {
        [radians_per_hz(rate)]
    }
}

filter_kernel!(Slop);
