//! The interface between a session and its services.

use crate::console::Console;
use crate::error::Error;
use rustc_hash::FxHashSet;
use santoor_engine::Controller;
use santoor_host::event_sender::TimestampingSender;
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::{Event, Report};

/// What a [`Service`] may use.
pub struct SessionContext<'a> {
    pub controller: Controller,
    pub console: &'a mut Console,
    /// For other threads, which take a clone.
    pub sender: TimestampingSender,
    /// Reports that services make, which every service gets.
    pub replies: Vec<Report>,
    /// Set anew in each poll by the services that want [telemetry](Service::on_telemetry).
    pub next_telemetry: Option<TelemetryRequest>,
    pub osc_in: Option<std::net::SocketAddr>,
    /// The addresses that nothing has answered. Each is warned of once.
    pub(crate) unknown_requests: FxHashSet<String>,
}

/// One job of the host, such as a recording or a port. All its methods run on the main thread.
pub trait Service {
    /// Called at least every 50 ms when live, soon after each report, and between chunks of a render.
    fn poll(&mut self, _: &mut SessionContext) {}

    /// Gets each report that is neither a line for the console nor a request.
    fn on_report(&mut self, _: &Report, _: &mut SessionContext) {}

    /// Gets a message to an address under `/santoor/`, from OSC, a score or the patch, once its time has come.
    /// True if it was this service's to answer.
    fn on_request(&mut self, _: &Event, _: &mut SessionContext) -> bool {
        false
    }

    /// Gets the engine's telemetry, for as long as some service requests it.
    fn on_telemetry(&mut self, _: &TelemetryRequest, _: &mut SessionContext) {}

    /// Called once the sound has stopped and every report has been handled.
    fn finish(self: Box<Self>, _: &mut SessionContext) -> Result<(), Error> {
        Ok(())
    }
}
