//! Sends a page no more than it has drawn, and no more than a phone's network carries.

use super::section::{Section, Update};
use santoor_platform::clock::Instant;
use serde_json::Value as Json;
use std::time::Duration;

const BYTES_PER_SECOND: f64 = 200_000.0;
/// A page that draws six times a second still gets the whole rate, which its log may need.
const BURST_BYTES: f64 = 32_000.0;
/// A large drawing must not hold up the values that follow it.
const MAX_DEBT_BYTES: f64 = 20_000.0;
/// An empty update tells the page that the connection still works.
const HEARTBEAT: Duration = Duration::from_millis(400);

pub struct PacedPage {
    sections: Vec<Box<dyn Section>>,
    /// Whether the page has yet to say that it has drawn the last update.
    is_drawing: bool,
    /// A token bucket.
    allowed_bytes: f64,
    refilled: Instant,
    sent: Instant,
}

impl PacedPage {
    /// The earlier sections have the first claim on an update's room.
    pub fn new(sections: Vec<Box<dyn Section>>) -> Self {
        let (now, allowed_bytes) = (Instant::now(), BURST_BYTES);
        Self { sections, is_drawing: false, allowed_bytes, refilled: now, sent: now }
    }

    fn update_at(&mut self, now: Instant) -> Option<String> {
        let seconds = now.since(std::mem::replace(&mut self.refilled, now)).as_secs_f64();
        self.allowed_bytes = (self.allowed_bytes + seconds * BYTES_PER_SECOND).min(BURST_BYTES);
        let mut update = Update::new(self.allowed_bytes as usize);
        if !self.is_drawing && self.allowed_bytes > 0.0 {
            self.sections.iter_mut().for_each(|section| section.update(&mut update));
            self.is_drawing = !update.is_empty();
        }
        if update.is_empty() && now.since(self.sent) < HEARTBEAT {
            return None;
        }
        let text = update.finish();
        self.allowed_bytes = (self.allowed_bytes - text.len() as f64).max(-MAX_DEBT_BYTES);
        self.sent = now;
        Some(text)
    }

    pub fn handle(&mut self, request: &Json) {
        self.is_drawing &= request["drawn"].is_null();
        self.sections.iter_mut().for_each(|section| section.handle(request));
    }

    /// JSON of what has changed.
    pub fn update(&mut self) -> Option<String> {
        self.update_at(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    struct Flood;

    impl Section for Flood {
        fn update(&mut self, update: &mut Update) {
            update.insert("flood", "1".repeat(15_000));
        }
    }

    /// The updates of ten seconds.
    fn updates(draws: bool) -> Vec<String> {
        let (mut page, start) = (PacedPage::new(vec![Box::new(Flood)]), Instant::now());
        let update = |tick: u64| {
            draws.then(|| page.handle(&json!({ "drawn": true })));
            page.update_at(start.plus(Duration::from_millis(33 * tick)))
        };
        (0..303).filter_map(update).collect()
    }

    #[test]
    fn a_flood_is_held_to_the_rate() {
        let bytes = updates(true).concat().len();
        assert!((1_800_000..2_050_000).contains(&bytes), "{bytes}");
    }

    #[test]
    fn a_page_that_does_not_draw_gets_only_heartbeats() {
        let updates = updates(false);
        assert!(updates.len() > 20 && updates[1..].iter().all(|text| text == "{}"));
    }
}
