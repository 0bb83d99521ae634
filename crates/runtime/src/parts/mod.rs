//! The parts that a [`World`](crate::World) is made of. Each holds plain data, and knows nothing of objects.

pub mod audio_io;
pub mod budget;
pub mod canvas;
pub mod channel_instances;
pub mod clock_queue;
pub mod clocks;
pub mod fade;
pub mod inlet_scalars;
pub mod last_sent;
pub mod loader;
pub mod musical_clocks;
pub mod names;
pub mod outbox;
pub mod pacer;
pub mod scratch;
pub mod singletons;
pub mod status;
pub mod tap;
pub mod telemetry;
pub mod transport;
pub mod wake;
