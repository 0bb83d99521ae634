//! A value that a stream's callback owns, and that comes home when the stream is dropped.

use std::ops::{Deref, DerefMut};
use std::sync::mpsc::{self, Receiver, SyncSender};

pub struct Loan<T> {
    value: Option<T>,
    home: SyncSender<T>,
}

pub struct Home<T> {
    door: SyncSender<T>,
    value: Receiver<T>,
}

impl<T> Home<T> {
    pub fn new(value: T) -> Self {
        let (door, waiting) = mpsc::sync_channel(1);
        drop(Loan { value: Some(value), home: door.clone() });
        Self { door, value: waiting }
    }

    /// `None` while the last loan is still out.
    pub fn lend(&self) -> Option<Loan<T>> {
        Some(Loan { value: Some(self.value.try_recv().ok()?), home: self.door.clone() })
    }
}

impl<T> Deref for Loan<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().unwrap_or_else(|| unreachable!("it is there until it is dropped"))
    }
}

impl<T> DerefMut for Loan<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().unwrap_or_else(|| unreachable!("it is there until it is dropped"))
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take() {
            // With no home left, it is simply dropped.
            let _ = self.home.try_send(value);
        }
    }
}
