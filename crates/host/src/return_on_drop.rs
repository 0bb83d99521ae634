//! A value that a stream's callback owns, and that is returned when the stream is dropped.

use std::ops::{Deref, DerefMut};
use std::sync::mpsc::{self, Receiver, SyncSender};

pub struct ReturnOnDrop<T> {
    value: Option<T>,
    sender: SyncSender<T>,
}

pub struct ReturnSlot<T> {
    sender: SyncSender<T>,
    value: Receiver<T>,
}

impl<T> ReturnSlot<T> {
    pub fn new(value: T) -> Self {
        let (sender, waiting) = mpsc::sync_channel(1);
        drop(ReturnOnDrop { value: Some(value), sender: sender.clone() });
        Self { sender, value: waiting }
    }

    /// `None` until the value that was last lent has been dropped.
    pub fn lend(&self) -> Option<ReturnOnDrop<T>> {
        Some(ReturnOnDrop { value: Some(self.value.try_recv().ok()?), sender: self.sender.clone() })
    }
}

impl<T> Deref for ReturnOnDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().unwrap_or_else(|| unreachable!("it is there until it is dropped"))
    }
}

impl<T> DerefMut for ReturnOnDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().unwrap_or_else(|| unreachable!("it is there until it is dropped"))
    }
}

impl<T> Drop for ReturnOnDrop<T> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take() {
            // If the slot is gone, it is simply dropped.
            let _ = self.sender.try_send(value);
        }
    }
}
