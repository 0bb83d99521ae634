//! Turns Ctrl-C and SIGTERM into a request to stop, so that files are left in order.

use santoor_session::Error;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Two can be one request: `timeout` signals both a process and its group.
const SIGNALS_TO_FORCE: u32 = 3;
/// What a shell reports of a process that Ctrl-C ended.
const FORCED_STATUS: i32 = 130;

pub struct Interrupt(Arc<AtomicU32>);

impl Interrupt {
    pub fn catch() -> Result<Self, Error> {
        let signals = Arc::<AtomicU32>::default();
        let counted = signals.clone();
        let handler = move || {
            if counted.fetch_add(1, Relaxed) + 1 >= SIGNALS_TO_FORCE {
                std::process::exit(FORCED_STATUS);
            }
        };
        ctrlc::set_handler(handler)
            .map_err(|error| Error::Host(format!("cannot catch Ctrl-C: {error}")))?;
        Ok(Self(signals))
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Relaxed) > 0
    }
}
