//! A device that keeps real time and makes no sound.

use super::Layout;
use super::playback::Playback;
use super::worker::Worker;
use std::thread;
use std::time::{Duration, Instant};

pub const LAYOUT: Layout = Layout { rate_hz: 48_000, channels: 2 };
pub const BUFFER_FRAMES: u32 = 256;
/// Further behind than this, it skips time instead of racing to catch up.
const MAX_LAG: Duration = Duration::from_millis(500);

pub fn start(mut playback: Playback, layout: Layout, buffer_frames: u32) -> Worker {
    let period = Duration::from_secs_f64(layout.seconds_of(buffer_frames.into()));
    let mut buffer = vec![0_f32; buffer_frames as usize * usize::from(layout.channels)];
    let mut due = Instant::now();
    Worker::repeat(move || {
        if due.elapsed() > MAX_LAG {
            playback.status.note(cpal::ErrorKind::Xrun.into());
            due = Instant::now();
        }
        playback.fill(&mut buffer);
        due += period;
        thread::sleep(due.saturating_duration_since(Instant::now()));
    })
}
