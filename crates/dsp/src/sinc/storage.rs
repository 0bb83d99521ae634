//! The samples of one copy of a wave: floats, or whole numbers of 16 bits.

use crate::{Chunk, LANES, cache};

/// Whole vectors and their taps read this far beyond a wave's ends.
pub(super) const PAD: usize = 64 + 5 * LANES;

/// Frame 0 has the index `PAD`, and as many indices follow the last frame.
pub(super) enum Storage {
    Floats(Box<[f32]>),
    /// Multiples of `unit`, from the index `first` on. The silence around them is not stored.
    Steps {
        steps: Box<[i16]>,
        first: usize,
        unit: f32,
    },
}

/// The nearest number of units.
#[inline]
pub(super) fn to_steps(sample: f32, unit: f32) -> i16 {
    let steps = sample / unit;
    (steps + 0.5_f32.copysign(steps)) as i16
}

impl Storage {
    /// `first` is the index of the first step.
    pub fn of_steps(mut steps: Vec<i16>, first: usize, unit: f32) -> Self {
        steps.truncate(steps.iter().rposition(|step| *step != 0).map_or(0, |last| last + 1));
        let silence = steps.iter().position(|step| *step != 0).unwrap_or(0);
        steps.drain(..silence);
        Self::Steps { steps: steps.into(), first: first + silence, unit }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Floats(samples) => size_of_val(&**samples),
            Self::Steps { steps, .. } => size_of_val(&**steps),
        }
    }

    /// What a stored 1 stands for.
    #[inline(always)]
    pub fn unit(&self) -> f32 {
        match self {
            Self::Floats(_) => 1.0,
            Self::Steps { unit, .. } => *unit,
        }
    }

    /// In units, from any index on.
    #[inline(never)]
    pub fn read(&self, index: isize, out: &mut [f32]) {
        fn copy<T: Copy + Into<f32>>(from: &[T], start: isize, to: &mut [f32]) {
            to.fill(0.0);
            let to = to.iter_mut().skip((-start).max(0) as usize);
            let from = from.get(start.max(0) as usize..).unwrap_or_default();
            to.zip(from).for_each(|(to, from)| *to = (*from).into());
        }
        match self {
            Self::Floats(samples) => copy(samples, index, out),
            Self::Steps { steps, first, .. } => copy(steps, index - *first as isize, out),
        }
    }

    /// The samples from an index on, in units: at least `chunks` of them. Steps are converted into `room`.
    #[inline(always)]
    pub fn window<'a>(&'a self, index: usize, chunks: usize, room: &'a mut [Chunk]) -> &'a [f32] {
        let (steps, first) = match self {
            Self::Floats(samples) => return &samples[index..],
            Self::Steps { steps, first, .. } => (steps, *first),
        };
        let room = &mut room[..chunks];
        let stored = steps.get(index.wrapping_sub(first)..).unwrap_or_default();
        match stored.as_chunks::<LANES>().0.get(..chunks) {
            Some(stored) => {
                for (out, steps) in room.iter_mut().zip(stored) {
                    for lane in 0..LANES {
                        out[lane] = steps[lane].into();
                    }
                    // Vectorizing across the chunks would be far slower than within each.
                    std::hint::black_box(());
                }
            }
            None => self.read(index as isize, room.as_flattened_mut()),
        }
        room.as_flattened()
    }

    /// Has the cache fetch some chunks that follow an index.
    #[inline(always)]
    pub fn prefetch(&self, index: usize, chunks: usize) {
        match self {
            Self::Floats(samples) => (1..=chunks).for_each(|chunk| {
                cache::prefetch(samples.as_ptr().wrapping_add(index).wrapping_add(chunk * LANES))
            }),
            Self::Steps { steps, first, .. } => (1..=chunks / 2 + 1).for_each(|line| {
                let start = steps.as_ptr().wrapping_add(index.wrapping_sub(*first));
                cache::prefetch(start.wrapping_add(2 * line * LANES).cast::<f32>())
            }),
        }
    }
}
