//! Keeps the meters, the waveform, the spectrum and the costs current.

use super::latest::Latest;
use crate::service::{Service, SessionContext};
use santoor_host::output_stage::Status;
use santoor_host::scope::Scope;
use santoor_inspect::profile::{Grouping, Profile};
use santoor_runtime::TelemetryRequest;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// The size of the telemetry buffer, which fills between two frames of the page.
const SAMPLES: usize = 1 << 14;
/// The costs are shown once in this many frames.
const FRAMES_PER_REFRESH: u64 = 30;

pub struct Graphs {
    latest: Latest,
    status: Arc<Status>,
    scope: Scope,
    profile: Profile,
    frames: u64,
}

/// JSON has no 32-bit floats, and would spell each with seventeen digits.
fn rounded(values: &[f32]) -> Json {
    values.iter().map(|value| (f64::from(*value) * 1e4).round() / 1e4).collect()
}

fn new_profile(cx: &SessionContext) -> Profile {
    Profile::new(cx.controller.patch_index().clone(), cx.sender.clock.rate_hz)
}

impl Graphs {
    pub fn new(latest: Latest, status: Arc<Status>, cx: &SessionContext) -> Self {
        Self { latest, status, scope: Scope::default(), profile: new_profile(cx), frames: 0 }
    }

    fn costs(&mut self, cx: &SessionContext) -> Json {
        let profile = std::mem::replace(&mut self.profile, new_profile(cx));
        let (subpatches, classes) =
            (profile.costliest(Grouping::Subpatch), profile.costliest(Grouping::Class));
        json!({ "cpu": profile.percent_of_a_core(), "late": self.status.late(), "parts": subpatches, "classes": classes })
    }
}

impl Service for Graphs {
    fn poll(&mut self, cx: &mut SessionContext) {
        if let Some(request) = &mut cx.next_telemetry {
            request.sound = Vec::with_capacity(SAMPLES);
            request.peaks = vec![0.0; self.status.meters.len()];
        }
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        self.scope.add(&telemetry.sound);
        self.profile.add(cx.controller.patch_index(), telemetry);
        self.frames += 1;
        self.latest.set("peaks", &rounded(&telemetry.peaks));
        self.latest.set("trace", &rounded(self.scope.trace()));
        self.latest.set("spectrum", &rounded(&self.scope.spectrum(cx.sender.clock.rate_hz as f32)));
        if self.frames.is_multiple_of(FRAMES_PER_REFRESH) {
            let costs = self.costs(cx);
            self.latest.set("costs", &costs);
        }
    }
}
