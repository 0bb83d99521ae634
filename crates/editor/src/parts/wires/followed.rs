//! One page's wire, and what has passed it.

use super::messages::History;
use super::returning::find_again;
use super::signal::Signal;
use santoor_engine::listing::BoxId;
use santoor_engine::patch_index::PatchIndex;
use santoor_runtime::{NodeId, Tap, TapState};
use serde_json::{Value as Json, json};
use std::sync::{Arc, Weak};

pub struct Followed {
    box_id: BoxId,
    outlet: usize,
    /// The last version that had the box, and the last that was searched for it.
    last_seen: Option<(Arc<PatchIndex>, NodeId)>,
    searched: Weak<PatchIndex>,
    pub(super) status: Json,
    pub(super) history: History,
    pub(super) signal: Option<Signal>,
}

impl Followed {
    pub(super) fn new(box_id: BoxId, outlet: usize) -> Self {
        let (last_seen, searched, status, history, signal) = Default::default();
        Self { box_id, outlet, last_seen, searched, status, history, signal }
    }

    pub(super) fn source_in(&self, version: &PatchIndex) -> Option<(NodeId, usize)> {
        Some((version.listings.node_of(self.box_id)?, self.outlet))
    }

    /// Takes on the new id of its box, if that has returned in this version.
    pub(super) fn keep_track(&mut self, version: &Arc<PatchIndex>) {
        if std::mem::replace(&mut self.searched, Arc::downgrade(version)).ptr_eq(&self.searched) {
            return;
        }
        let new = &version.listings;
        let returned = || {
            let (old, node) = self.last_seen.as_ref()?;
            find_again(*node, &old.listings, new)
        };
        if let Some(node) = new.node_of(self.box_id).or_else(returned) {
            (self.box_id, self.last_seen) = (new.id_of(node), Some((version.clone(), node)));
        }
    }

    pub(super) fn add(&mut self, tap: &Tap) {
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
