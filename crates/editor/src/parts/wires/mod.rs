//! Follows a wire for each page that asks. Pages that follow the same outlet share a tap.

mod followed;
mod messages;
mod returning;
mod section;
mod signal;

pub use followed::Followed;
pub use section::WireSection;

use super::subscribers::Subscribers;
use crate::parts::part::Part;
use santoor_engine::Controller;
use santoor_engine::patch_index::PatchIndex;
use santoor_runtime::{MAX_TAPS, Tap, TapState, TelemetryRequest};
use serde_json::json;
use std::sync::Arc;

pub struct Wires {
    pages: Subscribers<Followed>,
    /// Of the version that the last telemetry came from.
    version: Option<Arc<PatchIndex>>,
    rate_hz: f64,
}

impl Wires {
    pub fn new(pages: Subscribers<Followed>, rate_hz: f64) -> Self {
        Self { pages, version: None, rate_hz }
    }
}

impl Part for Wires {
    fn poll(&mut self, controller: &Controller, request: Option<&mut TelemetryRequest>) {
        let Some(TelemetryRequest { taps, .. }) = request else { return };
        self.pages.visit(|followed| followed.keep_track(controller.telemetry_index()));
        self.pages.visit(|followed| match followed.source_in(controller.telemetry_index()) {
            None => followed.status = json!({ "state": "noBox" }),
            Some(source) if taps.iter().any(|tap| tap.source == source) => {}
            Some(_) if taps.len() == MAX_TAPS => {
                followed.status = json!({ "state": "overLimit", "limit": MAX_TAPS });
            }
            Some(source) => taps.push(Tap {
                source,
                state: TapState::NoBox,
                signal: signal::room(self.rate_hz),
                messages: messages::room(),
            }),
        });
    }

    fn on_telemetry(&mut self, controller: &Controller, telemetry: &TelemetryRequest) {
        let version = controller.telemetry_index();
        let is_new =
            self.version.replace(version.clone()).is_none_or(|it| !Arc::ptr_eq(&it, version));
        self.pages.visit(|followed| {
            if is_new && !followed.status.is_null() {
                followed.history.note_new_version();
            }
            // It is looked up again, since the request may have been made for the last version.
            let source = followed.source_in(controller.telemetry_index());
            if let Some(tap) = telemetry.taps.iter().find(|tap| Some(tap.source) == source) {
                followed.add(tap);
            }
        });
    }
}
