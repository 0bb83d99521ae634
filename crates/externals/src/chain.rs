//! What `dsp` methods have asked to be run in each block, and the memory that they were given for it.

use crate::abi::CSignal;
use santoor_runtime::signal::Format;
use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::Arc;

const LANES: usize = 16;

/// It gives the place of the next routine.
pub type Routine = unsafe extern "C" fn(*mut isize) -> *mut isize;

#[derive(Default)]
pub struct Chain {
    /// Each routine, followed by its arguments.
    pub words: Vec<isize>,
    #[allow(clippy::vec_box, reason = "an object may keep their addresses")]
    signals: Vec<Box<CSignal>>,
    buffers: Vec<Buffer>,
}

impl Chain {
    pub fn add_buffer(&mut self, buffer: Buffer) -> *mut f32 {
        let start = Arc::as_ptr(&buffer.0).cast::<f32>().cast_mut();
        self.buffers.push(buffer);
        start
    }

    pub fn add_signal(&mut self, signal: CSignal) -> *mut CSignal {
        self.signals.push(Box::new(signal));
        self.signals.last_mut().map_or(null_mut(), |signal| &raw mut **signal)
    }
}

/// The start of a signal's samples, and its channels.
pub type Channels = (*mut f32, usize);

/// One call of a `dsp` method. Many clear their state there, so it is not repeated while its conditions hold.
pub struct DspCall {
    pub conditions: Conditions,
    pub chain: Chain,
    /// What each signal outlet carries.
    pub outputs: Vec<Channels>,
}

// SAFETY: its addresses are followed only under the lock.
unsafe impl Send for DspCall {}
// SAFETY: as above.
unsafe impl Sync for DspCall {}

#[derive(PartialEq)]
pub struct Conditions {
    pub format: Format,
    pub signals: Vec<Channels>,
    pub is_wired: Vec<bool>,
    pub rebuilds: u64,
    /// The epoch of the chains, for an object that may have the address of another.
    pub epoch: Option<u64>,
}

#[derive(Default)]
#[repr(C, align(64))]
struct Vector(UnsafeCell<[f32; LANES]>);

// SAFETY: its samples are used only under the lock.
unsafe impl Sync for Vector {}

#[derive(Clone)]
pub struct Buffer(Arc<[Vector]>);

impl Buffer {
    /// It is silent, and rounded up, since some routines always work on eight samples.
    pub fn new(samples: usize) -> Self {
        Self((0..samples.div_ceil(LANES).max(1)).map(|_| Vector::default()).collect())
    }
}
