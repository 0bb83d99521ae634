//! `[snake~]`: several channels in one wire. The scheduler only renames buffers for it.

use crate::prelude::*;
use santoor_runtime::MAX_CHANNELS;
use santoor_runtime::signal::{Routine, Signal};

pub const CLASSES: &[&Class] = &[SnakeIn::CLASS, SnakeOut::CLASS];

pub fn channel_count(count: f32) -> usize {
    (count as usize).clamp(1, MAX_CHANNELS)
}

struct SnakeIn(usize);

class! {
    /// Joins signals into one wire of several channels.
    SnakeIn as "snake~ in" | "snake_in~" | "snake~" {
        new(channels: f32 = 2.0);
        inlets {
            /// One for each channel.
            channel: Signal[count] {}
        }
        outlets {
            /// All channels.
            out: Signal,
        }
        hooks { signal: Signal }
    }
}

struct SnakeOut(usize);

class! {
    /// Takes the channels of a wire apart.
    SnakeOut as "snake~ out" | "snake_out~" {
        new(channels: f32 = 2.0);
        inlets {
            /// All channels.
            input: Signal {}
        }
        outlets {
            /// One for each channel; silent if the wire has too few.
            channel: Signal[count],
        }
        hooks { signal: Signal }
    }
}

macro_rules! rewires {
    ($($type:ident: $routine:ident),+) => {$(
        impl $type {
            fn new(_: &mut BuildContext, channels: f32) -> Self {
                Self(channel_count(if channels < 1.0 { 2.0 } else { channels }))
            }

            fn count(&self) -> usize {
                self.0
            }
        }

        impl Signal for $type {
            fn routine(&self) -> Routine {
                Routine::$routine
            }
        }
    )+};
}

rewires!(SnakeIn: Join, SnakeOut: Split);
