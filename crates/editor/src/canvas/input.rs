//! A page's mouse and keyboard.

use santoor_inspect::live::Gesture;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::host_protocol::GUI;
use serde_json::Value as Json;
use std::sync::Arc;

const MAX_HELD_KEYS: usize = 64;
const MAX_NAME_BYTES: usize = 32;

/// Takes what a page does on the canvas to the engine.
pub trait Player: Send + Sync {
    fn send(&self, receiver: &str, words: &[Value]);

    /// A parameter has been moved on the drawing, where it is not reached by its name.
    fn note_touch(&self, _parameter: &str) {}
}

pub fn gesture(request: &Json) -> Option<Gesture> {
    let is_start = request["isStart"] == true;
    let stroke = || serde_json::from_value(request["stroke"].clone()).ok();
    ((request["click"] == true).then_some(Gesture::Click))
        .or_else(|| request["place"].as_f64().map(Gesture::Place))
        .or_else(|| request["steps"].as_f64().map(|steps| Gesture::Drag { steps, is_start }))
        .or_else(|| request["text"].as_str().map(|text| Gesture::Type(text.into())))
        .or_else(|| stroke().map(|ends| Gesture::Stroke { ends, is_start }))
}

/// A page that goes away lets go of its keys, or their notes would hang.
pub struct Keyboard {
    player: Arc<dyn Player>,
    held: Vec<(f64, String)>,
}

impl Keyboard {
    pub fn new(player: Arc<dyn Player>) -> Self {
        Self { player, held: Vec::new() }
    }

    pub fn handle(&mut self, request: &Json) {
        let name = request["key"].as_str().filter(|name| name.len() <= MAX_NAME_BYTES);
        let Some(key) = request["number"].as_f64().zip(name.map(String::from)) else { return };
        let is_down = request["isDown"] == true;
        self.send(is_down, &key);
        self.held.retain(|held| *held != key);
        self.held.extend(Some(key).filter(|_| is_down && self.held.len() < MAX_HELD_KEYS));
    }

    fn send(&self, is_down: bool, (number, name): &(f64, String)) {
        self.player.send(
            GUI,
            &["key".into(), f64::from(is_down).into(), (*number).into(), name.as_str().into()],
        );
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.held.iter().for_each(|key| self.send(false, key));
    }
}
