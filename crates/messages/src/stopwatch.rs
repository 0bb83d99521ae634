//! Classes that measure the computer's time, and so give other numbers in each run.

use santoor_platform::clock::{self, Instant};
use santoor_runtime::prelude::*;
use std::time::Duration;

pub const CLASSES: &[&Class] = &[RealTime::CLASS, CpuTime::CLASS];

/// Declares a class for each way of reading the time, given when the box was made.
macro_rules! stopwatches {
    ($($(#[doc = $doc:expr])+ $type:ident as $name:literal => $read:expr;)+) => {$(
        struct $type {
            made: Instant,
            start: Cell<Duration>,
        }

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new();
                inlets {
                    /// Starts measuring.
                    start {
                        /// Starts again from zero.
                        bang() => restart,
                    }
                    /// Asks for the time.
                    read {
                        /// Sends it, and goes on measuring.
                        bang() => output,
                    }
                }
                outlets {
                    /// Milliseconds since the start.
                    elapsed,
                }
            }
        }

        impl $type {
            const READ: fn(Instant) -> Duration = $read;

            fn new(_: &mut BuildContext) -> Self {
                let made = Instant::now();
                Self { made, start: Self::READ(made).into() }
            }

            fn restart(&self, _: &mut MessageContext) {
                self.start.set(Self::READ(self.made));
            }

            fn output(&self, cx: &mut MessageContext) {
                let elapsed = Self::READ(self.made).saturating_sub(self.start.get());
                cx.send_float(0, elapsed.as_secs_f32() * 1000.0);
            }
        }
    )+};
}

stopwatches! {
    /// Measures time by the computer's clock. For musical time use `[timer]`.
    RealTime as "realtime" => |made| made.elapsed();
    /// Measures how much processor time the whole program uses.
    CpuTime as "cputime" => |_| clock::cpu_time();
}
