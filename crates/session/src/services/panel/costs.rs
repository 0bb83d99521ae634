//! Keeps the costs current.

use crate::service::{Service, SessionContext};
use santoor_editor::page::Latest;
use santoor_host::output_stage::Status;
use santoor_inspect::profile::{Grouping, Profile};
use santoor_runtime::TelemetryRequest;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// Counted in telemetry requests.
const COSTS_INTERVAL: u64 = 30;
/// Few blocks are timed, so the costs of one interval would jump with each event.
const EARLIER_COSTS_WEIGHT: f64 = 0.75;
const COST_ROWS: usize = 5;

pub struct Costs {
    latest: Latest,
    status: Arc<Status>,
    profile: Profile,
    requests: u64,
}

fn tenths(value: f64) -> f64 {
    (10.0 * value).round() / 10.0
}

impl Costs {
    pub fn new(latest: Latest, status: Arc<Status>, cx: &SessionContext) -> Self {
        let rate_hz = cx.sender.clock.rate_hz;
        Self {
            latest,
            status,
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

impl Service for Costs {
    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        // The sound is requested only while a page is open.
        if telemetry.sound.is_empty() {
            return;
        }
        self.profile.add(cx.controller.telemetry_index(), telemetry);
        self.requests += 1;
        if self.requests.is_multiple_of(COSTS_INTERVAL) {
            self.latest.set("costs", &self.costs());
            self.profile.begin_interval(EARLIER_COSTS_WEIGHT);
        }
    }
}
