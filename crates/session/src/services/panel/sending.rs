//! Sends the patch what pages have typed, repeated or asked of presets and MIDI learn, and tells them what goes wrong.

use super::causes::Causes;
use super::log::read_typed;
use super::model::Model;
use crate::service::{Service, SessionContext};
use santoor_editor::page::{Mailbox, Place};
use santoor_host::panel::PanelState;
use santoor_patch::Severity;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::host_protocol::{
    LEARN, PRESET_DELETE, PRESET_LOAD, PRESET_SAVE, UNLEARN,
};
use serde_json::Value as Json;
use std::path::Path;
use std::sync::Arc;

/// Each takes a name.
const COMMANDS: [&str; 5] = [LEARN, UNLEARN, PRESET_LOAD, PRESET_SAVE, PRESET_DELETE];

/// It must come before the log, which takes the console's transcript.
pub struct Sending {
    state: Arc<PanelState>,
    model: Model,
    causes: Causes,
}

impl Sending {
    pub fn new(state: Arc<PanelState>, model: Model) -> Self {
        Self { state, model, causes: Causes::default() }
    }

    fn send(&mut self, page: &Mailbox, receiver: &str, words: &[Value]) {
        self.causes.await_message(page, receiver, words);
        self.state.send(receiver, words);
    }

    fn send_typed(&mut self, page: &Mailbox, text: &str) {
        let (messages, warnings) = read_typed(text);
        warnings.iter().for_each(|it| page.notify(&Place::SendField, Severity::Warning, it));
        messages.iter().for_each(|(address, words)| self.send(page, address, words));
    }

    fn repeat(&mut self, page: &Mailbox, id: &str) {
        match self.model.log.message(id) {
            Some(event) => self.send(page, &event.receiver, &event.message),
            None => {
                let reason = "nothing was sent: santoor no longer has that message in full";
                page.notify(&Place::SendField, Severity::Error, reason)
            }
        }
    }

    fn answer(&mut self, page: &Mailbox, request: &Json, cx: &mut SessionContext) {
        cx.controller.forget_diagnostics();
        cx.unknown_requests.clear();
        if let Some(text) = request["typed"].as_str() {
            self.send_typed(page, text);
        } else if let Some(id) = request["repeat"].as_str() {
            self.repeat(page, id);
        } else if let Some(name) = request["savePreset"].as_str() {
            match cx.controller.would_replace_preset(name) {
                true => page.answer("takenPresets", name.into()),
                false => self.state.send(PRESET_SAVE, &[name.into()]),
            }
        } else if let Some(address) = COMMANDS.iter().find(|it| request["command"] == **it) {
            // A question may have been open while another patch took over.
            if request["patch"].as_str().is_some_and(|it| Path::new(it) != cx.controller.file()) {
                let reason = "nothing was changed: another patch is playing by now";
                return page.notify(&Place::Presets, Severity::Error, reason);
            }
            self.state.send(address, request["name"].as_str().map(Value::from).as_slice());
        }
    }
}

impl Service for Sending {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.causes.show_problems(&cx.console.transcript, &self.model.mailboxes);
        for (page, request) in self.model.mailboxes.take_requests() {
            self.answer(&page, &request, cx);
        }
    }
}
