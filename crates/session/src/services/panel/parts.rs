//! Joins the parts that need no server to a session and its server.

use crate::service::{Service, SessionContext};
use santoor_editor::page::PacedPage;
use santoor_editor::parts::Part;
use santoor_editor::parts::log::{Log, seconds_since_1970};
use santoor_editor::parts::sending::Sending;
use santoor_host::clock::WallClockAnchor;
use santoor_host::panel::Page;
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::Report;
use serde_json::Value as Json;
use std::time::Instant;

pub struct ServedPage(pub PacedPage);

impl Page for ServedPage {
    fn handle(&mut self, request: &Json) {
        self.0.handle(request);
    }

    fn update(&mut self) -> Option<String> {
        self.0.update()
    }
}

pub struct PartService<T>(pub T);

impl<T: Part> Service for PartService<T> {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.0.poll(&cx.controller, cx.next_telemetry.as_mut());
    }

    fn on_telemetry(&mut self, telemetry: &TelemetryRequest, cx: &mut SessionContext) {
        self.0.on_telemetry(&cx.controller, telemetry);
    }
}

/// It must come before the log, which takes the console's transcript.
impl Service for Sending {
    fn poll(&mut self, cx: &mut SessionContext) {
        if Sending::poll(self, &mut cx.controller, &cx.console.transcript) {
            cx.unknown_requests.clear();
        }
    }
}

pub struct LogService {
    log: Log,
    anchor: WallClockAnchor,
}

impl LogService {
    pub fn new(log: Log) -> Self {
        Self { log, anchor: WallClockAnchor::default() }
    }
}

impl Service for LogService {
    fn poll(&mut self, cx: &mut SessionContext) {
        let (now, clock) = (seconds_since_1970(), &cx.sender.clock);
        // A plug-in's host keeps no clock for it.
        let frame = clock.frame_at(Instant::now()).unwrap_or(cx.controller.frame() as f64);
        let start = self.anchor.start(now, now - frame / clock.rate_hz);
        self.log.add(std::mem::take(&mut cx.console.transcript), start);
    }

    fn on_report(&mut self, report: &Report, _: &mut SessionContext) {
        self.log.on_report(report);
    }
}
