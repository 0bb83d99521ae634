//! Sounds that are placed in a world: `[emitters~]` and `[spatial~]`.
//!
//! Positions glide between a game's updates (`motion`). Once a block, the listener and a bank's settings turn a
//! position into a level, a direction and a Doppler ratio (`placement`), by which a mono block is added to the
//! outputs (`panner`).

mod emitter;
mod emitters;
mod layout;
mod messages;
mod motion;
mod panner;
mod placement;
mod pool;
mod signal;
mod vector;
mod voices;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[emitters::Emitters::CLASS, signal::Spatial::CLASS];
