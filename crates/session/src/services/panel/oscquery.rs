//! Keeps the parameters' values and ranges current for OSCQuery's clients.

use crate::service::{Service, SessionContext};
use santoor_host::panel::{PanelState, address_of};
use santoor_runtime::TelemetryRequest;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Values(pub Arc<PanelState>);

impl Service for Values {
    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        let Self(state) = self;
        if state.values.receiver_count() > 0 {
            let parameters = cx.controller.telemetry_index().parameters.iter();
            let readings = parameters.map(|it| address_of(&it.name)).zip(&telemetry.readings);
            let readings =
                BTreeMap::from_iter(readings.filter_map(|(address, it)| Some((address?, it.1))));
            // First, since a request reads the tree as soon as the values have come.
            state.methods.send_if_modified(|methods| methods.note_ranges(&readings));
            let values = readings.into_iter().map(|(address, it)| (address, it.value.into()));
            state.values.send_replace(values.collect());
        }
    }
}
