//! Keeps the output's waveform and spectrum, and the costs, current.

use super::curves::{hex, window_of};
use super::model::Model;
use crate::service::{Service, SessionContext};
use santoor_host::output_stage::Status;
use santoor_host::scope::{Spectrum, Trace};
use santoor_inspect::profile::{Grouping, Profile};
use santoor_runtime::TelemetryRequest;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// The size of the telemetry buffer, which fills in a thirtieth of a second unless the main thread is busy.
const SAMPLES: usize = 1 << 14;
const WAVEFORM_MS: u32 = 20;
/// The page labels its axis by these.
const SPECTRUM_DECIBELS: (f32, f32) = (-100.0, 0.0);
/// Counted in telemetry requests.
const CURVES_INTERVAL: u64 = 2;
const COSTS_INTERVAL: u64 = 30;
/// Few blocks are timed, so the costs of one interval would jump with each event.
const EARLIER_COSTS_WEIGHT: f64 = 0.75;
const COST_ROWS: usize = 5;

pub struct Graphs {
    model: Model,
    status: Arc<Status>,
    waveform: Trace,
    spectrum: Spectrum,
    profile: Profile,
    requests: u64,
}

fn tenths(value: f64) -> f64 {
    (10.0 * value).round() / 10.0
}

impl Graphs {
    pub fn new(model: Model, status: Arc<Status>, cx: &SessionContext) -> Self {
        let rate_hz = cx.sender.clock.rate_hz;
        Self {
            model,
            status,
            waveform: Trace::new(WAVEFORM_MS, rate_hz as f32),
            spectrum: Spectrum::new(rate_hz as f32),
            profile: Profile::new(cx.controller.telemetry_index().clone(), rate_hz),
            requests: 0,
        }
    }

    fn costs(&self) -> Json {
        let rows = |grouping| {
            let rows = self.profile.costliest(grouping).into_iter().take(COST_ROWS);
            Json::from_iter(rows.map(|(name, percent)| json!([name, percent.round()])))
        };
        json!({
            "cpu": tenths(self.profile.percent_of_a_core()),
            "late": self.status.late(),
            "subpatches": rows(Grouping::Subpatch),
            "classes": rows(Grouping::Class),
        })
    }
}

impl Service for Graphs {
    fn poll(&mut self, cx: &mut SessionContext) {
        if let Some(request) = cx.next_telemetry.as_mut().filter(|_| self.model.has_pages()) {
            request.sound = Vec::with_capacity(SAMPLES);
        }
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        if telemetry.sound.is_empty() {
            return;
        }
        self.waveform.add(telemetry.sound.iter().map(|&sample| [sample; 2]));
        self.spectrum.add(&telemetry.sound);
        self.profile.add(cx.controller.telemetry_index(), telemetry);
        self.requests += 1;
        if self.requests.is_multiple_of(CURVES_INTERVAL) {
            let (foot, top) = SPECTRUM_DECIBELS;
            let shares =
                self.spectrum.bands().into_iter().map(|level| (level - foot) / (top - foot));
            self.model.latest.set("spectrum", &hex(shares.map(f64::from)).into());
            self.model.latest.set("waveform", &window_of(&mut self.waveform));
        }
        if self.requests.is_multiple_of(COSTS_INTERVAL) {
            self.model.latest.set("costs", &self.costs());
            self.profile.begin_interval(EARLIER_COSTS_WEIGHT);
        }
    }
}
