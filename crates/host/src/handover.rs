//! Moves a value, such as the engine, from one stream's callback to another's.
//!
//! A callback holds the value only while it runs. So the value can be taken from a stream whose
//! thread is stuck in a call to its server.

use crossbeam_utils::atomic::AtomicCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const RECALL_INTERVAL: Duration = Duration::from_micros(200);

struct Shared<T> {
    value: AtomicCell<Option<Box<T>>>,
    /// Keeps callbacks that follow each other with no pause from holding the value for ever.
    is_recalled: AtomicBool,
}

/// Where one callback finds the value, while it is that callback's turn.
pub struct Slot<T>(Arc<Shared<T>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        const { assert!(AtomicCell::<Option<Box<T>>>::is_lock_free()) };
        Self(Arc::new(Shared { value: AtomicCell::new(None), is_recalled: false.into() }))
    }
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Puts the value back, even after a panic.
struct Loan<'a, T>(Option<Box<T>>, &'a Shared<T>);

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        self.1.value.store(self.0.take());
    }
}

impl<T> Slot<T> {
    /// `None` if the value is elsewhere. It never waits.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        if self.0.is_recalled.load(Relaxed) {
            return None;
        }
        Loan(Some(self.0.value.take()?), &self.0).0.as_deref_mut().map(work)
    }
}

/// Owns the value, and knows which slot has it.
pub struct Handover<T>(Slot<T>);

impl<T> Handover<T> {
    pub fn new(value: T) -> Self {
        let slot = Slot::default();
        slot.0.value.store(Some(Box::new(value)));
        Self(slot)
    }

    /// Waits for the end of a callback that is running.
    pub fn give_to(&mut self, slot: &Slot<T>) {
        let value = self.take();
        self.0 = slot.clone();
        slot.0.value.store(Some(value));
        slot.0.is_recalled.store(false, Relaxed);
    }

    fn take(&self) -> Box<T> {
        let Slot(shared) = &self.0;
        shared.is_recalled.store(true, Relaxed);
        loop {
            match shared.value.take() {
                Some(value) => return value,
                None => std::thread::sleep(RECALL_INTERVAL),
            }
        }
    }
}

/// The value ends here, and not with a stream that may never close.
impl<T> Drop for Handover<T> {
    fn drop(&mut self) {
        self.take();
    }
}

#[test]
fn a_value_leaves_a_callback_that_never_pauses_and_misses_no_change() {
    let (mut handover, busy, next) = (Handover::new(0_u64), Slot::default(), Slot::default());
    handover.give_to(&busy);
    let callbacks = std::thread::spawn(move || {
        let count = |count: &mut u64| {
            std::thread::sleep(RECALL_INTERVAL);
            *count += 1;
        };
        std::iter::from_fn(|| busy.with(count)).count() as u64
    });
    std::thread::sleep(50 * RECALL_INTERVAL);
    handover.give_to(&next);
    assert_eq!(next.with(|count| *count), Some(callbacks.join().unwrap()));
    drop(handover);
    assert_eq!(next.with(|count| *count), None);
}
