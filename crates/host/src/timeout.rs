//! Asks about devices on a thread of its own, since any call to a frozen server may never return.

use std::sync::mpsc;
use std::time::Duration;

/// Long enough for a device that has to wake up first, such as a Bluetooth speaker.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
pub const NO_ANSWER: &str = "it does not answer";

/// `None` if `query` takes longer than [`ANSWER_TIMEOUT`].
pub fn with_timeout<T: Send + 'static>(query: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    // cpal's COM objects belong to the thread that first asks for them, which must therefore last.
    if cfg!(windows) {
        return Some(query());
    }
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || drop(sender.send(query())));
    answer.recv_timeout(ANSWER_TIMEOUT).ok()
}
