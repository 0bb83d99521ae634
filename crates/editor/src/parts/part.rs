//! A part of the page that shows the engine's telemetry.

use santoor_engine::Controller;
use santoor_runtime::TelemetryRequest;

/// It runs on the thread that holds the controller.
pub trait Part {
    /// Adds what it wants to know to the next request, if there is to be one.
    fn poll(&mut self, controller: &Controller, request: Option<&mut TelemetryRequest>);

    fn on_telemetry(&mut self, controller: &Controller, telemetry: &TelemetryRequest);
}
