//! Answers a page that is choosing a plug-in's patch.

use santoor_editor::page::{Section, Update};
use santoor_host::panel::PanelState;
use serde_json::{Value as Json, json};
use std::sync::Arc;

pub struct PickerSection {
    state: Arc<PanelState>,
    folder: Option<Json>,
}

impl PickerSection {
    pub fn new(state: Arc<PanelState>) -> Self {
        Self { state, folder: None }
    }
}

impl Section for PickerSection {
    fn handle(&mut self, request: &Json) {
        if let Some(path) = request["pick"].as_str() {
            self.folder = Some(json!(self.state.picker.as_ref().map(|picker| picker.pick(path))));
        }
    }

    fn update(&mut self, update: &mut Update) {
        self.folder.take().inspect(|folder| update.insert("folder", folder));
    }
}
