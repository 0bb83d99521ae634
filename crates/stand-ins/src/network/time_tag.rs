//! OSC's time tags: seconds since 1900, with 32 bits after the point.

use santoor_runtime::prelude::{NodeContext, Time};

const UNITS_PER_MS: f64 = (1_u64 << 32) as f64 / 1000.0;
const SECONDS_FROM_1900_TO_1970: u64 = 2_208_988_800;

/// A render counts from 1970 in logical time, so that it repeats exactly.
pub fn in_ms(cx: &NodeContext, ms: f64) -> u64 {
    let since_1970_ms = match cx.world.settings.real_time {
        true => santoor_platform::clock::wall_time().as_secs_f64() * 1000.0,
        false => cx.now().ms_since(Time::default()),
    };
    (SECONDS_FROM_1900_TO_1970 << 32).wrapping_add(((since_1970_ms + ms) * UNITS_PER_MS) as u64)
}

/// Negative if it has passed.
pub fn ms_until(cx: &NodeContext, time_tag: u64) -> f64 {
    time_tag.wrapping_sub(in_ms(cx, 0.0)).cast_signed() as f64 / UNITS_PER_MS
}
