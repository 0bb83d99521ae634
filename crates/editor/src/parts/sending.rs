//! Sends the patch what pages have typed, repeated or asked of presets and MIDI learn, and tells them what goes wrong.

use super::causes::Causes;
use super::log::{History, read_typed};
use crate::canvas::Player;
use crate::page::{Mailbox, Mailboxes, Place};
use santoor_engine::Controller;
use santoor_patch::Severity;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Report;
use santoor_runtime::report::host_protocol::{
    LEARN, PRESET_DELETE, PRESET_LOAD, PRESET_SAVE, UNLEARN,
};
use serde_json::Value as Json;
use std::path::Path;
use std::sync::Arc;

/// Each takes a name.
const COMMANDS: [&str; 5] = [LEARN, UNLEARN, PRESET_LOAD, PRESET_SAVE, PRESET_DELETE];

pub struct Sending {
    player: Arc<dyn Player>,
    pages: Mailboxes,
    log: History,
    causes: Causes,
}

impl Sending {
    /// The members of the requests that it answers.
    pub const REQUESTS: &[&str] = &["typed", "repeat", "command", "savePreset"];

    pub fn new(player: Arc<dyn Player>, pages: Mailboxes, log: History) -> Self {
        Self { player, pages, log, causes: Causes::default() }
    }

    fn send(&mut self, page: &Mailbox, receiver: &str, words: &[Value]) {
        self.causes.await_message(page, receiver, words);
        self.player.send(receiver, words);
    }

    fn send_typed(&mut self, page: &Mailbox, text: &str) {
        let (messages, warnings) = read_typed(text);
        warnings.iter().for_each(|it| page.notify(&Place::SendField, Severity::Warning, it));
        messages.iter().for_each(|(address, words)| self.send(page, address, words));
    }

    fn repeat(&mut self, page: &Mailbox, id: &str) {
        match self.log.message(id) {
            Some(event) => self.send(page, &event.receiver, &event.message),
            None => {
                let reason = "nothing was sent: santoor no longer has that message in full";
                page.notify(&Place::SendField, Severity::Error, reason)
            }
        }
    }

    fn answer(&mut self, page: &Mailbox, request: &Json, controller: &mut Controller) {
        controller.forget_diagnostics();
        if let Some(text) = request["typed"].as_str() {
            self.send_typed(page, text);
        } else if let Some(id) = request["repeat"].as_str() {
            self.repeat(page, id);
        } else if let Some(name) = request["savePreset"].as_str() {
            match controller.would_replace_preset(name) {
                true => page.answer("takenPresets", name.into()),
                false => self.player.send(PRESET_SAVE, &[name.into()]),
            }
        } else if let Some(address) = COMMANDS.iter().find(|it| request["command"] == **it) {
            // A question may have been open while another patch took over.
            if request["patch"].as_str().is_some_and(|it| Path::new(it) != controller.file()) {
                let reason = "nothing was changed: another patch is playing by now";
                return page.notify(&Place::Presets, Severity::Error, reason);
            }
            self.player.send(address, request["name"].as_str().map(Value::from).as_slice());
        }
    }

    /// The transcript has all reports since the last poll. True if a page has asked for anything.
    pub fn poll(&mut self, controller: &mut Controller, transcript: &[Report]) -> bool {
        self.causes.show_problems(transcript, &self.pages);
        let requests = self.pages.take_requests();
        requests.iter().for_each(|(page, request)| self.answer(page, request, controller));
        !requests.is_empty()
    }
}
