//! The messages that a page sends to the patch by name.

use super::section::{Section, Update};
use santoor_host::panel::PanelState;
use santoor_patch::atom::value::Value;
use santoor_patch::score;
use serde_json::Value as Json;
use std::sync::Arc;

pub struct Sending {
    state: Arc<PanelState>,
}

impl Sending {
    pub fn new(state: Arc<PanelState>) -> Self {
        Self { state }
    }

    /// With a slash in front, a name reaches no more than OSC does.
    fn send(&self, name: &str, words: &[Value]) {
        self.state.send(&format!("/{}", name.trim_start_matches('/')), words);
    }
}

impl Section for Sending {
    fn handle(&mut self, request: &Json) {
        if let Some((address, words)) = request["to"].as_str().zip(request["words"].as_array()) {
            let value =
                |word: &Json| word.as_f64().map(Value::from).or(word.as_str().map(Value::from));
            self.send(address, &Vec::from_iter(words.iter().filter_map(value)));
        }
        for cue in request["typed"].as_str().into_iter().flat_map(|line| score::read(line).0) {
            self.send(&cue.receiver, &cue.values());
        }
    }

    fn update(&mut self, _: &mut Update) {}
}
