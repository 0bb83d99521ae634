//! Keeps the parameters and presets current, for pages and for OSCQuery.

use super::model::Model;
use crate::service::{Service, SessionContext};
use santoor_engine::patch_index::ParameterInfo;
use santoor_host::panel::{PanelState, address_of};
use santoor_runtime::{Reading, TelemetryRequest};
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

const REFRESH_INTERVAL: Duration = Duration::from_millis(500);

pub struct Parameters {
    state: Arc<PanelState>,
    model: Model,
    refreshed: Option<Instant>,
}

fn describe(parameter: &ParameterInfo) -> Json {
    let (kind, (low, high)) = (parameter.range.kind(), parameter.range.ends().unwrap_or_default());
    json!({ "name": parameter.name, "kind": kind, "low": low, "high": high })
}

impl Parameters {
    pub fn new(state: Arc<PanelState>, model: Model) -> Self {
        Self { state, model, refreshed: None }
    }
}

impl Service for Parameters {
    fn poll(&mut self, cx: &mut SessionContext) {
        let index = cx.controller.patch_index().clone();
        if let Some(request) = &mut cx.next_telemetry {
            request.readings =
                index.parameters.iter().map(|it| (it.node, Reading::default())).collect();
        }
        if self.model.has_pages() && self.refreshed.is_none_or(|it| it.elapsed() > REFRESH_INTERVAL)
        {
            self.refreshed = Some(Instant::now());
            self.model.latest.set("parameters", &index.parameters.iter().map(describe).collect());
            self.model.latest.set("presets", &cx.controller.preset_names().into());
        }
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        let values = cx.controller.patch_index().parameters.iter().zip(&telemetry.readings);
        let values = values.filter_map(|(parameter, (_, reading))| {
            Some((address_of(&parameter.name)?, reading.value.into()))
        });
        self.state.values.send_replace(values.collect());
        let reading = |(_, Reading { value, controller, is_learning }): &(_, Reading)| json!({ "value": value, "controller": controller, "isLearning": is_learning });
        self.model.latest.set("readings", &telemetry.readings.iter().map(reading).collect());
    }
}
