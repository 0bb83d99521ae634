//! A libpd host may call Pd's functions itself, outside any box. They then act on its current instance.

use crate::frame::{self, Frame};
use crate::lock;
use std::sync::OnceLock;

/// Each method does nothing on a thread that is not the host's.
pub trait Host: Sync {
    /// Brings the current instance and the symbols up to date with each other's receivers.
    fn update_names(&self);

    /// Hands `work` to [`enter`](crate::enter), with the patch of the current instance.
    fn enter(&self, work: &mut dyn FnMut());

    /// Loads a library for the patches that the current instance opens from now on. False if that fails.
    fn load_library(&self, name: &str) -> bool;

    /// Passes a line to the print hook. False if it cannot. `is_locked` says that it must not wait for its instance.
    fn print(&self, line: &str, is_locked: bool) -> bool;
}

static HOST: OnceLock<&dyn Host> = OnceLock::new();

pub fn set_host(host: &'static dyn Host) {
    HOST.get_or_init(|| host);
}

/// `None` under the lock, for which a thread that has the instance may be waiting. So it is `None` in any frame.
#[inline]
pub fn caller() -> Option<&'static dyn Host> {
    if lock::is_held() { None } else { HOST.get().copied() }
}

/// As [`frame::with`], but a host's call gets a frame too.
pub fn with_frame<T>(work: impl FnOnce(&Frame) -> T) -> Option<T> {
    let (mut work, mut result) = (Some(work), None);
    let mut in_frame = || result = frame::with(|frame| work.take().map(|work| work(frame)));
    match caller() {
        Some(host) => host.enter(&mut in_frame),
        None => in_frame(),
    }
    result.flatten()
}

#[inline]
pub fn update_names() {
    caller().inspect(|host| host.update_names());
}

pub fn print(line: &str) -> bool {
    HOST.get().is_some_and(|host| host.print(line, lock::is_held()))
}
