//! Joins the live canvas to a session and its server.

use crate::service::{Service, SessionContext};
use santoor_editor::canvas::{PatchReader, Player};
use santoor_host::panel::PanelState;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Report;
use std::sync::Arc;

pub struct PanelPlayer(pub Arc<PanelState>);

impl Player for PanelPlayer {
    fn send(&self, receiver: &str, words: &[Value]) {
        self.0.send(receiver, words);
    }

    fn note_touch(&self, parameter: &str) {
        self.0.note_touch(parameter);
    }
}

impl Service for PatchReader {
    fn poll(&mut self, cx: &mut SessionContext) {
        PatchReader::poll(self, &mut cx.controller);
    }

    fn on_report(&mut self, report: &Report, _: &mut SessionContext) {
        PatchReader::on_report(self, report);
    }
}
