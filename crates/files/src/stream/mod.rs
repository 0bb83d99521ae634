//! Sound that is read or written while it plays. The audio thread's end of a stream is a pair of
//! rings, so it never waits, locks or allocates; a worker at the other end does the rest.

mod banks;
mod diagnostics;
mod packet;
mod playback;
mod recording;
pub mod stems;
mod worker;

pub use banks::{Arrival, BankLoader};
pub use diagnostics::DiagnosticText;
pub use packet::{MAX_CHANNELS, Name};
pub use playback::{Playback, Progress, Run, Source};
pub use recording::{Recording, Target};
pub use worker::Disk;
