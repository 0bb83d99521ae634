//! Pd's FFTs. None of them scales its result.

use num_complex::Complex32;
use santoor_dsp::fft_planner::{Fft, FftDirection, FftPlanner};
use std::cell::RefCell;
use std::ffi::c_int;
use std::sync::Arc;

#[derive(Default)]
struct Workspace {
    planner: FftPlanner,
    plans: Vec<Arc<dyn Fft<f32>>>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

thread_local! {
    /// An external's own threads transform too, and must not wait for the lock.
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// `fill` and `take` get `data`, and bins of the transform's size.
fn transform<T>(
    points: usize,
    direction: FftDirection,
    mut data: T,
    fill: impl FnOnce(&T, &mut [Complex32]),
    take: impl FnOnce(&mut T, &[Complex32]),
) {
    if points == 0 {
        return;
    }
    WORKSPACE.with_borrow_mut(|Workspace { planner, plans, bins, scratch }| {
        let known =
            plans.iter().position(|it| it.len() == points && it.fft_direction() == direction);
        let at = known.unwrap_or_else(|| {
            let plan = planner.plan_fft(points, direction);
            bins.resize(bins.len().max(points), Complex32::ZERO);
            scratch.resize(scratch.len().max(plan.get_inplace_scratch_len()), Complex32::ZERO);
            plans.push(plan);
            plans.len() - 1
        });
        let bins = &mut bins[..points];
        fill(&data, bins);
        plans[at].process_with_scratch(bins, scratch);
        take(&mut data, bins);
    });
}

unsafe fn slice<'a, T>(count: c_int, first: *mut T) -> &'a mut [T] {
    if count > 0 { std::slice::from_raw_parts_mut(first, count as usize) } else { &mut [] }
}

fn transform_parts(parts: [&mut [f32]; 2], direction: FftDirection) {
    transform(
        parts[0].len(),
        direction,
        parts,
        |[real, imaginary], bins| {
            let given = real.iter().zip(imaginary.iter());
            bins.iter_mut().zip(given).for_each(|(bin, (re, im))| *bin = Complex32::new(*re, *im));
        },
        |[real, imaginary], bins| {
            let places = real.iter_mut().zip(imaginary.iter_mut());
            places.zip(bins).for_each(|((re, im), bin)| (*re, *im) = (bin.re, bin.im));
        },
    );
}

pub unsafe extern "C" fn mayer_fft(points: c_int, real: *mut f32, imaginary: *mut f32) {
    transform_parts([slice(points, real), slice(points, imaginary)], FftDirection::Forward);
}

pub unsafe extern "C" fn mayer_ifft(points: c_int, real: *mut f32, imaginary: *mut f32) {
    transform_parts([slice(points, real), slice(points, imaginary)], FftDirection::Inverse);
}

pub unsafe extern "C" fn pd_fft(pairs: *mut Complex32, points: c_int, is_inverse: c_int) {
    let pairs = slice(points, pairs);
    transform(
        pairs.len(),
        if is_inverse == 0 { FftDirection::Forward } else { FftDirection::Inverse },
        pairs,
        |pairs, bins| bins.copy_from_slice(pairs),
        |pairs, bins| pairs.copy_from_slice(bins),
    );
}

/// Leaves the real parts of the bins up to the middle one, and after them the imaginary parts of the rest.
pub unsafe extern "C" fn mayer_realfft(points: c_int, samples: *mut f32) {
    let samples = slice(points, samples);
    transform(
        samples.len(),
        FftDirection::Forward,
        samples,
        |samples, bins| bins.iter_mut().zip(samples.iter()).for_each(|(bin, it)| *bin = it.into()),
        |samples, bins| {
            let (lower, upper) = samples.split_at_mut(bins.len() / 2 + 1);
            upper.iter_mut().zip(&bins[lower.len()..]).for_each(|(it, bin)| *it = bin.im);
            lower.iter_mut().zip(bins).for_each(|(it, bin)| *it = bin.re);
        },
    );
}

pub unsafe extern "C" fn mayer_realifft(points: c_int, parts: *mut f32) {
    let parts = slice(points, parts);
    transform(
        parts.len(),
        FftDirection::Inverse,
        parts,
        // Only the real part of the result is kept, so a bin counts twice in place of its mirror image.
        |parts, bins| {
            let (count, mirrored) = (parts.len(), parts.iter().rev());
            for ((bin, re), im) in
                bins[1..count.div_ceil(2)].iter_mut().zip(&parts[1..]).zip(mirrored)
            {
                *bin = Complex32::new(2.0 * re, -2.0 * im);
            }
            bins[count.div_ceil(2)..].fill(Complex32::ZERO);
            bins[0] = parts[0].into();
            if count.is_multiple_of(2) {
                bins[count / 2] = parts[count / 2].into();
            }
        },
        |samples, bins| samples.iter_mut().zip(bins).for_each(|(it, bin)| *it = bin.re),
    );
}

/// The expected numbers are what Pd 0.55 gives.
#[test]
fn the_transforms_have_pds_signs_and_order() {
    const INPUT: [f32; 8] = [1.0, 2.0, 4.0, 8.0, 3.0, 0.0, -1.0, 5.0];
    let run = |transform: &dyn Fn(*mut f32)| {
        let mut data = INPUT;
        transform(data.as_mut_ptr());
        data.map(|it| (it * 100.0).round() as i32)
    };
    let reversed = || Vec::from_iter(INPUT.into_iter().rev());
    // SAFETY: each list has eight numbers.
    unsafe {
        assert_eq!(
            run(&|it| mayer_realfft(8, it)),
            [2200, -271, 100, -129, -800, -146, -1100, 854]
        );
        assert_eq!(
            run(&|it| mayer_realifft(8, it)),
            [3200, -541, 600, 1556, -800, -259, -1400, -1556]
        );
        let forward = run(&|it| mayer_fft(8, it, reversed().as_mut_ptr()));
        assert_eq!(forward, [2200, -683, 0, -141, -800, -117, 200, 141]);
        assert_eq!(run(&|it| mayer_ifft(8, it, reversed().as_mut_ptr()))[..3], [2200, 141, 200]);
        assert_eq!(run(&|it| pd_fft(it.cast(), 4, 0))[..4], [700, 1500, 100, -300]);
    }
}
