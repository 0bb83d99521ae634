//! Holds a patch to its share of memory.

use super::context::Site;
use super::world::World;

#[derive(Clone, Copy)]
pub struct MemoryLimit {
    pub bytes: usize,
    /// How many bytes the process has allocated, if the host counts them.
    pub gauge: Option<fn() -> usize>,
}

impl MemoryLimit {
    /// Arrays and delay lines get a quarter, since a reload holds two versions of the patch at once.
    fn samples(self) -> usize {
        self.bytes / 4 / size_of::<f32>()
    }
}

impl World {
    pub fn is_out_of_memory(&self) -> bool {
        !self.has_room_for(0)
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        let limit = self.setup.memory;
        limit.gauge.map_or(0, |in_use| in_use()).saturating_add(bytes) <= limit.bytes
    }
}

impl Site<'_> {
    #[cold]
    pub fn report_out_of_memory(&self) {
        let mebibytes = self.world.setup.memory.bytes >> 20;
        self.error(format_args!(
            "the patch is over the memory limit of {mebibytes} MiB, and may grow no more; raise --max-memory"
        ));
    }

    /// Asks to grow or shrink an array or delay line. A refusal is reported.
    #[must_use]
    pub fn may_resize(&self, from_samples: usize, to_samples: usize) -> bool {
        let (held, limit) = (&self.world.samples_held, self.world.setup.memory.samples());
        let total = held.get().saturating_sub(from_samples).saturating_add(to_samples);
        if total > limit {
            self.error(format_args!(
                "{to_samples} samples are too many: the memory limit for all arrays and delay lines is {limit}; raise --max-memory"
            ));
        } else {
            held.set(total);
        }
        total <= limit
    }
}
