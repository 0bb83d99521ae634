//! Names the external that was running when the process crashed. A process has one handler for each signal, so only
//! the command installs these.

use crate::frame::{self, Phase};
use libc::{SA_ONSTACK, SA_SIGINFO, SIG_DFL, SIG_IGN, sigaction, siginfo_t};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::{transmute, zeroed};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

const SIGNALS: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGABRT, "SIGABRT"),
];

/// The handlers that ours have replaced. Among them is Rust's, which reports a stack overflow.
static EARLIER: OnceLock<[Option<Handler>; SIGNALS.len()]> = OnceLock::new();
/// Rust's handler aborts, which comes here again.
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static SUSPECT: Cell<Option<*const str>> = const { Cell::new(None) };
}

/// For native code that runs in no box's frame: a destructor, or the setup of a library.
pub fn attribute_to<T>(description: &str, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<*const str>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SUSPECT.set(self.0);
        }
    }
    let _outer = Restore(SUSPECT.replace(Some(description)));
    work()
}

/// From now on a crash says where it happened, and then ends the process as it would have.
pub fn report_crashes() {
    EARLIER.get_or_init(|| SIGNALS.map(|(signal, _)| install(signal)));
}

fn install(signal: c_int) -> Option<Handler> {
    // SAFETY: zero is a valid action, and one with `SA_SIGINFO` holds a `Handler`.
    unsafe {
        let (mut ours, mut earlier): (sigaction, sigaction) = (zeroed(), zeroed());
        // Rust gives each of its threads the alternate stack that a stack overflow needs.
        (ours.sa_sigaction, ours.sa_flags) =
            (on_crash as Handler as usize, SA_SIGINFO | SA_ONSTACK);
        sigaction(signal, &ours, &mut earlier);
        let is_handler = earlier.sa_flags & SA_SIGINFO != 0
            && ![SIG_DFL, SIG_IGN].contains(&earlier.sa_sigaction);
        is_handler.then(|| transmute::<usize, Handler>(earlier.sa_sigaction))
    }
}

/// It takes no lock and allocates nothing, since the crash may be inside the allocator.
unsafe extern "C" fn on_crash(signal: c_int, details: *mut siginfo_t, context: *mut c_void) {
    let index = SIGNALS.iter().position(|(known, _)| *known == signal).unwrap_or(0);
    if !IS_REPORTED.swap(true, Relaxed) {
        let name = SIGNALS[index].1;
        let running = frame::with(|frame| {
            (frame.phase != Phase::Setup).then_some(&raw const *frame.instance.description.as_str())
        });
        match running.flatten().or(SUSPECT.get()) {
            Some(suspect) => write(&[&*suspect, ": this external has crashed (", name, ")\n"]),
            None => {
                write(&["crashed (", name, ") outside any box, perhaps in an external's thread\n"])
            }
        }
    }
    if let Some(earlier) = EARLIER.get().and_then(|all| all[index]) {
        earlier(signal, details, context);
    }
    libc::signal(signal, SIG_DFL);
    libc::raise(signal);
}

fn write(parts: &[&str]) {
    for part in parts {
        // SAFETY: it is given the text's length. There is nowhere to report a failure.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}
