//! The interface between a session and its services.

use crate::console::Console;
use crate::error::Error;
use santoor_engine::Controller;
use santoor_host::event_sender::Link;
use santoor_patch::Diagnostic;
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::{Event, Report};

/// What a [`Part`] may use.
pub struct Desk<'a> {
    pub controller: Controller,
    pub console: &'a mut Console,
    /// For other threads, which take a clone.
    pub link: Link,
    /// What parts have to say, for all parts to hear.
    pub replies: Vec<Report>,
    /// Set anew in each turn by the parts that want to [see](Part::see) the engine's notes.
    pub wish: Option<TelemetryRequest>,
    /// How often a reload has been tried, and why the last one failed.
    pub reloads: (u64, Option<Diagnostic>),
    pub osc_in: Option<std::net::SocketAddr>,
}

/// One job of the host, such as a recording or a port. All its methods run on the main thread.
pub trait Part {
    /// Called every millisecond or two when live, and between chunks of a render.
    fn turn(&mut self, _: &mut Desk) {}

    /// Gets each report that is neither a line for the console nor a request.
    fn hear(&mut self, _: &Report, _: &mut Desk) {}

    /// Gets a message to an address under `/santoor/`, from OSC, a score or the patch, once its time has come.
    /// True if it was this part's to answer.
    fn answer(&mut self, _: &Event, _: &mut Desk) -> bool {
        false
    }

    /// Gets what the engine has noted, for as long as some part wishes for it.
    fn see(&mut self, _: &TelemetryRequest, _: &mut Desk) {}

    /// Called once the sound has stopped and every report has been heard.
    fn finish(self: Box<Self>, _: &mut Desk) -> Result<(), Error> {
        Ok(())
    }
}
