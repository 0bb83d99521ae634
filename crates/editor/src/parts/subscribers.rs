//! Data that the main thread adds to for each page, and that the page's section takes.

use santoor_platform::thread::lock;
use std::sync::{Arc, Mutex, Weak};

pub type Subscription<T> = Arc<Mutex<T>>;

pub struct Subscribers<T>(Arc<Mutex<Vec<Weak<Mutex<T>>>>>);

impl<T> Subscribers<T> {
    /// It lasts until it is dropped.
    pub fn add(&self, data: T) -> Subscription<T> {
        let (subscription, mut all) = (Arc::new(Mutex::new(data)), lock(&self.0));
        all.retain(|it| it.strong_count() > 0);
        all.push(Arc::downgrade(&subscription));
        subscription
    }

    /// Oldest first.
    pub fn visit(&self, mut visit: impl FnMut(&mut T)) {
        let all = Vec::from_iter(lock(&self.0).iter().filter_map(Weak::upgrade));
        all.iter().for_each(|subscription| visit(&mut lock(subscription)));
    }
}

impl<T> Default for Subscribers<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Subscribers<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
