//! Keeps the patch's name and its diagnostics current.

use super::latest::Latest;
use crate::service::{Service, SessionContext};
use santoor_host::lock;
use santoor_host::panel::{Methods, PanelState};
use serde_json::json;
use std::sync::Arc;

pub struct PatchStatus {
    state: Arc<PanelState>,
    latest: Latest,
    /// How many reloads had been tried when it last looked.
    reloads: Option<u64>,
}

impl PatchStatus {
    pub fn new(state: Arc<PanelState>, latest: Latest) -> Self {
        Self { state, latest, reloads: None }
    }
}

impl Service for PatchStatus {
    fn poll(&mut self, cx: &mut SessionContext) {
        let (reloads, error) = cx.controller.attempts();
        if self.reloads.replace(*reloads) == Some(*reloads) {
            return;
        }
        if error.is_none() {
            cx.controller.file().clone_into(&mut lock(&self.state.patch));
            self.state.methods.send_replace(Methods::of(cx.controller.patch_index()));
        }
        let (name, can_pick) = (self.state.name(), self.state.picker.is_some());
        self.latest.set(
            "status",
            &json!({ "name": name, "canPick": can_pick, "isRefused": error.is_some() }),
        );
    }
}
