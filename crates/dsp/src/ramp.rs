//! Straight lines through a block.

use crate::across_voices::interleaved::{GROUP_VOICES, InterleavedBlock, LaneMask};
use crate::vector::*;
use crate::{Chunk, LANES};
use fearless_simd::f64x8;

/// What adding `step` again and again in f32 gives, as Pd's `line~` does. The rounding shows when
/// the line is a position in a long table.
#[inline(always)]
pub fn accumulated<S: Simd>(simd: S, mut value: f32, step: f32, out: &mut [Chunk]) {
    for chunk in out {
        // While the exponent stays the same, every addition rounds the step in the same way.
        let rounded = (value + step) - value;
        let next = value + rounded * LANES as f32;
        if value.to_bits() >> 23 == next.to_bits() >> 23 {
            (load(simd, &STEPS) * rounded + value).store_array(chunk);
            value = next;
        } else {
            for sample in chunk {
                *sample = value;
                value += step;
            }
        }
    }
}

/// A line that is computed in f64, and rounded only at each sample.
#[inline(always)]
pub fn precise<S: Simd>(simd: S, mut value: f64, step: f64, out: &mut [Chunk]) {
    let (low, high) = load(simd, &STEPS).widen();
    let (low, high) = (low * step, high * step);
    for chunk in out {
        (low + value).narrow(high + value).store_array(chunk);
        value += step * LANES as f64;
    }
}

/// The same at half the cost, for a block of 64 frames. Only the offset from the first sample is
/// computed in f32, so a sample is at most one bit off, and seldom that.
#[inline(always)]
pub fn nearly_precise<S: Simd>(simd: S, value: f64, step: f64, out: &mut [Chunk]) {
    let start = value as f32;
    let (rounding_error, step) = ((value - f64::from(start)) as f32, step as f32);
    for (index, chunk) in out.iter_mut().enumerate() {
        let steps = load(simd, &STEPS) + (index * LANES) as f32;
        (steps.mul_add(step, rounding_error) + start).store_array(chunk);
    }
}

/// The lanes whose step is not zero.
#[inline(always)]
pub fn sloping<S: Simd>(simd: S, steps: [f64; GROUP_VOICES]) -> LaneMask {
    !f64x8::load_array(simd, steps).simd_eq(0.0).to_bitmask() as LaneMask
}

/// [`nearly_precise`] for a voice group.
#[inline(always)]
pub fn across_voices<S: Simd>(
    simd: S,
    values: [f64; GROUP_VOICES],
    steps: [f64; GROUP_VOICES],
    out: &mut InterleavedBlock,
) {
    let (values, steps) = (f64x8::load_array(simd, values), f64x8::load_array(simd, steps));
    let start = values.narrow(values);
    let rounding_error = values - start.widen().0;
    let (rounding_error, step) = (rounding_error.narrow(rounding_error), steps.narrow(steps));
    let first_pair = (load(simd, &STEPS) * (1.0 / GROUP_VOICES as f32)).floor();
    let mut offsets = [rounding_error; GROUP];
    for (pair, offset) in offsets.iter_mut().enumerate() {
        *offset = (first_pair + (2 * pair) as f32).mul_add(step, rounding_error);
    }
    let mut frames = splat(simd, 0.0);
    for out in out.as_chunks_mut::<GROUP>().0 {
        let so_far = frames * step;
        for (chunk, offset) in out.iter_mut().zip(offsets) {
            (offset + so_far + start).store_array(chunk);
        }
        frames += (2 * GROUP) as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    #[test]
    fn a_place_in_a_long_table_is_seldom_one_bit_off() {
        let (mut random, mut missed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..1000 {
            let (value, step) = (1e4 + 1e5 * random.f64(), 4.0 * random.f64() - 2.0);
            let mut out = [[0.0; LANES]; GROUP];
            dispatch!(Level::new(), simd => nearly_precise(simd, value, step, &mut out));
            for (frame, sample) in (0..).zip(out.as_flattened()) {
                let exact = (value + step * f64::from(frame)) as f32;
                assert!(sample.to_bits().abs_diff(exact.to_bits()) <= 1);
                missed += usize::from(*sample != exact);
            }
        }
        assert!(missed < 200, "{missed} of 64,000");
    }
}
