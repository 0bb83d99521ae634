//! Samples that native code has the address of.

use std::cell::UnsafeCell;
use std::sync::Arc;

#[derive(Default)]
#[repr(C, align(64))]
struct Vector(UnsafeCell<[f32; LANES]>);

const LANES: usize = 16;

// SAFETY: its samples are used only under the lock.
unsafe impl Sync for Vector {}

#[derive(Clone)]
pub struct Buffer(Arc<[Vector]>);

impl Buffer {
    /// It is silent, and rounded up, since some routines always work on eight samples.
    pub fn new(samples: usize) -> Self {
        Self((0..samples.div_ceil(LANES).max(1)).map(|_| Vector::default()).collect())
    }

    pub fn start(&self) -> *mut f32 {
        Arc::as_ptr(&self.0).cast::<f32>().cast_mut()
    }

    pub fn holds(&self, samples: usize) -> bool {
        self.0.len() * LANES >= samples
    }
}
