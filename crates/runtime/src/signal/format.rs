//! The block size and rate of a canvas.

/// The block size and rate that a canvas runs at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub frames: usize,
    /// In Hz. As in Pd, overlap counts as a higher rate.
    pub rate: f32,
    pub overlap: usize,
}

impl Format {
    #[inline(always)]
    pub fn samples_per_ms(self) -> f32 {
        (f64::from(self.rate) * 0.001) as f32
    }
}
