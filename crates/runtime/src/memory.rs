//! Holds a patch to its share of memory.

use crate::context::Site;
use crate::world::World;

impl World {
    pub fn is_out_of_memory(&self) -> bool {
        !self.has_room_for(0)
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        let allocated = self.settings.internal.allocated_bytes.map_or(0, |count| count());
        allocated.saturating_add(bytes) <= self.max_bytes()
    }

    fn max_bytes(&self) -> usize {
        (self.settings.max_memory as usize).saturating_mul(1 << 20)
    }
}

impl Site<'_> {
    #[cold]
    pub fn report_out_of_memory(&self) {
        let mebibytes = self.world.max_bytes() >> 20;
        self.error(format_args!(
            "the patch is over the memory limit of {mebibytes} MiB, and may grow no more; raise --max-memory"
        ));
    }

    /// Asks to grow or shrink an array or delay line. A refusal is reported.
    #[must_use]
    pub fn may_resize(&self, from_samples: usize, to_samples: usize) -> bool {
        // Samples get a quarter, since a reload holds two versions of the patch at once.
        let (held, limit) =
            (&self.world.samples_held, self.world.max_bytes() / 4 / size_of::<f32>());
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
