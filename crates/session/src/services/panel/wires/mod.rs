//! Follows a wire for each page that asks. Pages that follow the same outlet share a tap.

mod messages;
mod returning;
mod section;
mod signal;

pub use section::WireSection;

use super::model::Model;
use crate::service::{Service, SessionContext};
use messages::History;
use santoor_engine::listing::BoxId;
use santoor_engine::patch_index::PatchIndex;
use santoor_runtime::{MAX_TAPS, NodeId, Tap, TapState, TelemetryRequest};
use serde_json::{Value as Json, json};
use signal::Signal;
use std::sync::{Arc, Weak};

/// One page's wire, and what has passed it.
pub struct Followed {
    box_id: BoxId,
    outlet: usize,
    /// The last version that had the box, and the last that was searched for it.
    last_seen: Option<(Arc<PatchIndex>, NodeId)>,
    searched: Weak<PatchIndex>,
    status: Json,
    history: History,
    signal: Option<Signal>,
}

impl Followed {
    fn new(box_id: BoxId, outlet: usize) -> Self {
        let (last_seen, searched, status, history, signal) = Default::default();
        Self { box_id, outlet, last_seen, searched, status, history, signal }
    }

    /// Takes on the new id of its box, if that has returned in this version.
    fn keep_track(&mut self, version: &Arc<PatchIndex>) {
        if std::mem::replace(&mut self.searched, Arc::downgrade(version)).ptr_eq(&self.searched) {
            return;
        }
        let new = &version.listings;
        let returned = || {
            let (old, node) = self.last_seen.as_ref()?;
            returning::find_again(*node, &old.listings, new)
        };
        if let Some(node) = new.node_of(self.box_id).or_else(returned) {
            (self.box_id, self.last_seen) = (new.id_of(node), Some((version.clone(), node)));
        }
    }

    fn add(&mut self, tap: &Tap) {
        self.history.add(&tap.messages);
        Signal::add(&mut self.signal, &tap.signal);
        let is_finite = self.signal.as_ref().is_none_or(Signal::is_finite);
        self.status = match tap.state {
            TapState::NoBox => json!({ "state": "noBox" }),
            TapState::NoOutlet => json!({ "state": "noOutlet" }),
            TapState::Messages => json!({ "state": "live", "isSignal": false }),
            TapState::Unwired => json!({ "state": "unwired", "isSignal": true }),
            TapState::DspOff => json!({ "state": "dspOff", "isSignal": true }),
            TapState::Signal { channels, is_switched_on } => {
                let state = match (is_switched_on, is_finite) {
                    (false, _) => "switchedOff",
                    (true, false) => "notFinite",
                    (true, true) => "live",
                };
                json!({ "state": state, "isSignal": true, "channels": channels })
            }
        };
    }
}

pub struct Wires {
    model: Model,
    /// Of the version that the last telemetry came from.
    version: Option<Arc<PatchIndex>>,
}

impl Wires {
    pub fn new(model: Model) -> Self {
        Self { model, version: None }
    }

    fn source_of(&self, followed: &Followed) -> Option<(NodeId, usize)> {
        Some((self.model.patch.loaded_node(followed.box_id)?, followed.outlet))
    }
}

impl Service for Wires {
    fn poll(&mut self, cx: &mut SessionContext) {
        let Some(TelemetryRequest { taps, .. }) = &mut cx.next_telemetry else { return };
        self.model.wires.visit(|followed| followed.keep_track(cx.controller.patch_index()));
        self.model.wires.visit(|followed| match self.source_of(followed) {
            None => followed.status = json!({ "state": "noBox" }),
            Some(source) if taps.iter().any(|tap| tap.source == source) => {}
            Some(_) if taps.len() == MAX_TAPS => {
                followed.status = json!({ "state": "overLimit", "limit": MAX_TAPS });
            }
            Some(source) => taps.push(Tap {
                source,
                state: TapState::NoBox,
                signal: signal::room(cx.sender.clock.rate_hz),
                messages: messages::room(),
            }),
        });
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        let version = cx.controller.patch_index();
        let is_new =
            self.version.replace(version.clone()).is_none_or(|it| !Arc::ptr_eq(&it, version));
        self.model.wires.visit(|followed| {
            if is_new && !followed.status.is_null() {
                followed.history.note_new_version();
            }
            // It is looked up again, since the request may have been made for the last version.
            let source = self.source_of(followed);
            if let Some(tap) = telemetry.taps.iter().find(|tap| Some(tap.source) == source) {
                followed.add(tap);
            }
        });
    }
}
