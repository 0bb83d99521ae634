//! One part of one open page, and the update that the parts fill in turn.

use serde_json::Value as Json;
use std::fmt::{Display, Write};

/// It knows what its page has been sent, and runs on a thread of the server.
pub trait Section: Send {
    /// Gets every request of the page.
    fn handle(&mut self, _request: &Json) {}

    /// Adds what has changed. It is not called while the page is behind.
    fn update(&mut self, update: &mut Update);
}

/// A JSON object on its way to a page.
pub struct Update {
    members: String,
    allowed_bytes: usize,
}

impl Update {
    pub fn new(allowed_bytes: usize) -> Self {
        Self { members: String::new(), allowed_bytes }
    }

    /// `json` must display as JSON. What goes beyond [`Update::room`] delays the next update.
    pub fn insert(&mut self, key: &str, json: impl Display) {
        let comma = if self.is_empty() { "" } else { "," };
        // Writing to a string cannot fail.
        let _ = write!(self.members, "{comma}\"{key}\":{json}");
    }

    /// The bytes that are left for what can wait.
    pub fn room(&self) -> usize {
        self.allowed_bytes.saturating_sub(self.members.len())
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn finish(self) -> String {
        format!("{{{}}}", self.members)
    }
}
