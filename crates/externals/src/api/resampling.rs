//! Changing a signal's rate by a whole factor, as Pd does at the border of a subpatch.

use super::memory::getbytes;
use super::signals::dsp_addv;
use crate::console;
use santoor_dsp::reblock::{self, Upsampling};
use std::ffi::c_int;
use std::ptr::null_mut;
use std::slice;

/// `t_resample`.
#[repr(C)]
pub struct Resampler {
    method: c_int,
    factors: [c_int; 2],
    /// The signal at the other rate. It is the resampler's own unless `frames` is 0.
    samples: *mut f32,
    frames: c_int,
    coefficients: *mut f32,
    coefficient_count: c_int,
    history: *mut f32,
    /// Pd keeps the length of `history` here. The last input is all the history that there is.
    previous: f32,
}

pub unsafe extern "C" fn resample_init(resampler: *mut Resampler) {
    resampler.write(Resampler { factors: [1; 2], ..std::mem::zeroed() });
}

pub unsafe extern "C" fn resample_free(resampler: &mut Resampler) {
    if resampler.frames != 0 {
        libc::free(resampler.samples.cast());
    }
    (resampler.samples, resampler.frames) = (null_mut(), 0);
}

unsafe extern "C" fn perform(words: *mut isize) -> *mut isize {
    let [_, previous, from, from_frames, to, to_frames, method] = *words.cast::<[isize; 7]>();
    let from = slice::from_raw_parts(from as *const f32, from_frames as usize);
    let to = slice::from_raw_parts_mut(to as *mut f32, to_frames as usize);
    let method = match method {
        1 => Upsampling::Hold,
        2 => Upsampling::ExactLinear,
        _ => Upsampling::Pad,
    };
    reblock::resample(from, to, (previous as *mut f32).replace(from[from.len() - 1]), method);
    words.add(7)
}

pub unsafe extern "C" fn resample_dsp(
    resampler: *mut Resampler,
    from: *mut f32,
    from_frames: c_int,
    to: *mut f32,
    to_frames: c_int,
    method: c_int,
) {
    let (least, most) = (from_frames.min(to_frames), from_frames.max(to_frames));
    if least < 1 || most % least != 0 || from == to {
        return console::error(format_args!(
            "cannot resample from {from_frames} samples to {to_frames}"
        ));
    }
    let previous = &raw mut (*resampler).previous;
    let arguments = [
        previous as isize,
        from as isize,
        from_frames as isize,
        to as isize,
        to_frames as isize,
        method as isize,
    ];
    dsp_addv(perform, arguments.len() as c_int, arguments.as_ptr());
}

/// Gives the resampler a signal of `own` samples. If `outer` has as many it takes that, and gives `None`.
unsafe fn fit(
    resampler: &mut Resampler,
    own: c_int,
    outer: *mut f32,
    frames: c_int,
) -> Option<*mut f32> {
    resample_free(resampler);
    if own == frames {
        resampler.samples = outer;
        return None;
    }
    resampler.samples = getbytes(size_of::<f32>() * own.max(0) as usize).cast();
    resampler.frames = own;
    Some(resampler.samples)
}

pub unsafe extern "C" fn resamplefrom_dsp(
    resampler: *mut Resampler,
    from: *mut f32,
    from_frames: c_int,
    to_frames: c_int,
    method: c_int,
) {
    if let Some(to) = fit(&mut *resampler, to_frames, from, from_frames) {
        resample_dsp(resampler, from, from_frames, to, to_frames, method);
    }
}

pub unsafe extern "C" fn resampleto_dsp(
    resampler: *mut Resampler,
    to: *mut f32,
    from_frames: c_int,
    to_frames: c_int,
    method: c_int,
) {
    if let Some(from) = fit(&mut *resampler, from_frames, to, to_frames) {
        resample_dsp(resampler, from, from_frames, to, to_frames, method);
    }
}
