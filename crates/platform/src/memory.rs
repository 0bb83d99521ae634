//! Memory that the audio thread is going to use.

/// The smallest page of any platform.
const PAGE_BYTES: usize = 4096;

/// The system finds memory for a page only when it is first written, which is slow. This has it do so now.
/// The samples must be silent.
pub fn touch_pages(samples: &mut [f32]) {
    for sample in samples.iter_mut().step_by(PAGE_BYTES / size_of::<f32>()) {
        *sample = std::hint::black_box(0.0);
    }
}
