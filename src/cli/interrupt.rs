//! Turns Ctrl-C and SIGTERM into a request to stop, so that files are left in order.

use santoor_session::Error;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Two can be one request: `timeout` signals both a process and its group.
const SIGNALS_TO_FORCE: u32 = 3;
/// What a shell reports of a process that Ctrl-C ended.
const FORCED_STATUS: i32 = 130;

static SIGNALS: AtomicU32 = AtomicU32::new(0);

pub fn catch() -> Result<(), Error> {
    let handler = || {
        if SIGNALS.fetch_add(1, Relaxed) + 1 >= SIGNALS_TO_FORCE {
            std::process::exit(FORCED_STATUS);
        }
    };
    match ctrlc::set_handler(handler) {
        // `demo` may render after it has tried to play.
        Ok(()) | Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        Err(error) => Err(Error::Host(format!("cannot catch Ctrl-C: {error}"))),
    }
}

pub fn is_requested() -> bool {
    SIGNALS.load(Relaxed) > 0
}
