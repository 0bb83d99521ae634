//! What a recursive filter must define, so that every form can compute it.
//!
//! A filter is written once, over [`SampleMath`]. Most use no fused multiply-add: at low cutoffs
//! the rounding decides where a filter settles, and that must be where Pd's does.

use super::sample_math::SampleMath;

/// A filter with `I` inputs, `O` outputs, `C` coefficients and `M` samples of memory.
pub trait RecursiveFilter<const I: usize, const O: usize, const C: usize, const M: usize> {
    /// Whether only [`RecursiveFilter::tune`] reads the inputs after the first.
    const IS_TUNED: bool = false;

    /// Computes the coefficients of one frame from any input but the first. While those inputs are
    /// constant, it is called once a block.
    #[inline(always)]
    fn tune<R: SampleMath>(_inputs: [R; I], settings: [R; C]) -> [R; C] {
        settings
    }

    /// Negative for a filter whose vector form would not be accurate enough.
    #[inline(always)]
    fn accuracy_margin<R: SampleMath>(inputs: [R; I], _settings: [R; C]) -> R {
        inputs[0].splat_like(0.0)
    }

    /// For a filter that [is tuned](RecursiveFilter::IS_TUNED) by its last input: negative unless
    /// the coefficients may be interpolated linearly between two frames. `deviation` is the mean
    /// square distance of that input from a straight line.
    #[inline(always)]
    fn interpolation_margin<R: SampleMath>(
        _ends: [&[R; C]; 2],
        deviation: R,
        _settings: &[R; C],
    ) -> R {
        deviation.splat_like(-1.0)
    }

    /// Computes one frame.
    fn step<R: SampleMath>(inputs: [R; I], coefficients: &[R; C], memory: &mut [R; M]) -> [R; O];

    /// For a filter whose step multiplies its memory by one pole, real or complex, adds to that, and
    /// gives the result: the pole, and what is added.
    #[inline(always)]
    fn pole<R: SampleMath>(_inputs: [R; I], _coefficients: &[R; C]) -> Option<[[R; M]; 2]> {
        None
    }
}
