//! `--profile`: collects the cost of each box, and prints the totals at the end.

use crate::error::Error;
use crate::service::{Service, SessionContext};
use santoor_inspect::profile::Profile;
use santoor_runtime::TelemetryRequest;

impl Service for Profile {
    fn poll(&mut self, cx: &mut SessionContext) {
        cx.next_telemetry.get_or_insert_default();
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        self.add(cx.controller.telemetry_index(), telemetry);
    }

    fn finish(self: Box<Self>, cx: &mut SessionContext) -> Result<(), Error> {
        cx.console.say(self);
        Ok(())
    }
}
