//! Tells a page when the main thread is held up, as by loading a large patch. The server's own thread goes on meanwhile.

use santoor_editor::page::{Section, Update};
use santoor_host::lock;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const MAX_SILENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Liveness {
    polled: Arc<Mutex<Option<Instant>>>,
    /// What this clone's page has been told.
    is_busy: bool,
}

impl Liveness {
    pub fn note_poll(&self) {
        *lock(&self.polled) = Some(Instant::now());
    }
}

impl Section for Liveness {
    fn update(&mut self, update: &mut Update) {
        let is_busy = lock(&self.polled).is_some_and(|it| it.elapsed() > MAX_SILENCE);
        if std::mem::replace(&mut self.is_busy, is_busy) != is_busy {
            update.insert("isBusy", is_busy);
        }
    }
}

#[test]
fn a_page_hears_once_that_the_main_thread_is_silent_and_once_that_it_is_back() {
    let main = Liveness::default();
    let mut page = main.clone();
    let mut update = || {
        let mut update = Update::new(0);
        page.update(&mut update);
        update.finish()
    };
    *lock(&main.polled) = Some(Instant::now() - 2 * MAX_SILENCE);
    assert_eq!([update(), update()], [r#"{"isBusy":true}"#, "{}"]);
    *lock(&main.polled) = Some(Instant::now() + 100 * MAX_SILENCE);
    assert_eq!([update(), update()], [r#"{"isBusy":false}"#, "{}"]);
}
