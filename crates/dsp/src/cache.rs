//! Cache prefetch hints.
#![allow(unsafe_code)]

/// The address need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Prefetches 64 samples, which may lie past the end of the slice.
#[inline(always)]
pub fn prefetch_block(samples: &[f32], start: usize) {
    for offset in (0..super::BLOCK).step_by(crate::LANES) {
        prefetch(samples.as_ptr().wrapping_add(start + offset));
    }
}

/// The samples from the first cache line on, which leaves out fewer than a vector's. A vector that
/// straddles two lines is slow to store, and to load again.
#[inline(always)]
pub fn aligned(samples: &mut [f32]) -> &mut [f32] {
    let gap = samples.as_ptr().addr().wrapping_neg() % size_of::<crate::Chunk>() / size_of::<f32>();
    samples.get_mut(gap..).unwrap_or_default()
}
