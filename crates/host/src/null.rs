//! A device that keeps real time and makes no sound.

use crate::callback::DeviceCallback;
use crate::handover::Slot;
use crate::worker::Worker;
use crate::{Layout, priority};
use std::thread;
use std::time::{Duration, Instant};

pub const LAYOUT: Layout = Layout { rate_hz: 48_000, channels: 2 };
const BUFFER_FRAMES: u32 = 256;
/// Further behind than this, it skips time instead of racing to catch up.
const MAX_LAG: Duration = Duration::from_millis(500);

pub fn start(callback: Slot<DeviceCallback>, layout: Layout, buffer_frames: Option<u32>) -> Worker {
    let buffer_frames = buffer_frames.unwrap_or(BUFFER_FRAMES);
    let period = Duration::from_secs_f64(layout.seconds_of(buffer_frames.into()));
    let mut buffer = vec![0_f32; buffer_frames as usize * usize::from(layout.channels)];
    let mut next = None;
    Worker::repeat(move || {
        let due = next.get_or_insert_with(|| {
            priority::raise();
            Instant::now()
        });
        if due.elapsed() > MAX_LAG {
            callback.with(|callback| callback.status.dropouts.add(1));
            *due = Instant::now();
        }
        callback.with(|callback| callback.fill(&mut buffer));
        *due += period;
        thread::sleep(due.saturating_duration_since(Instant::now()));
    })
}
