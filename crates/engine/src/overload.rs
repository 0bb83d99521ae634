//! Tells messages that cannot keep up from those that are catching up after one long job.

use santoor_runtime::{Time, World};

/// How often the lag is looked at, in logical time. One of less than this is no concern.
const INTERVAL_MS: f64 = 250.0;
/// A single job makes the lag grow in one interval only.
const GROWING_INTERVALS: u32 = 3;

#[derive(Default)]
pub struct OverloadDetector {
    looked_at: Time,
    lag_ms: f64,
    growing_intervals: u32,
}

impl OverloadDetector {
    /// Call it in each block of messages. True from when the lag keeps growing until it is made up.
    #[inline]
    pub fn is_overloaded(&mut self, world: &World) -> bool {
        if world.now().ms_since(self.looked_at) >= INTERVAL_MS {
            self.look(world);
        }
        self.growing_intervals == GROWING_INTERVALS
    }

    fn look(&mut self, world: &World) {
        let lag_ms = world.sound_time().ms_since(world.now());
        if self.growing_intervals == GROWING_INTERVALS {
            self.growing_intervals *= u32::from(lag_ms >= INTERVAL_MS);
        } else if lag_ms < INTERVAL_MS.max(self.lag_ms) {
            self.growing_intervals = 0;
        } else {
            self.growing_intervals += 1;
            if self.growing_intervals == GROWING_INTERVALS {
                world.host().warn(
                    "the messages take more time than the sound leaves, and fall ever further behind it; --profile finds the boxes",
                );
            }
        }
        (self.looked_at, self.lag_ms) = (world.now(), lag_ms);
    }
}
