//! A patch while it plays, live or offline, and the loop that drives its services.

use crate::console::Console;
use crate::error::Error;
use crate::service::{Service, SessionContext};
use rustc_hash::FxHashSet;
use santoor_engine::{Controller, Engine};
use santoor_host::event_sender::TimestampingSender;
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::host_protocol::HOST_PREFIX;
use santoor_runtime::report::{Event, Report};

/// Bounds one poll of a patch that prints without pause. It is more than the engine's queue holds.
const MAX_REPORTS: usize = 1 << 18;
const MAX_UNKNOWN_REQUESTS: usize = 100;
const TELEMETRY_PER_SECOND: f64 = 30.0;

pub struct Session<'a> {
    pub cx: SessionContext<'a>,
    services: Vec<Box<dyn Service>>,
    /// Held for the next poll, so that services added after loading get what loadbang sent.
    pending_reports: Vec<Report>,
    /// The frame at which the engine was given its present telemetry request.
    telemetry_since: Option<u64>,
}

impl<'a> Session<'a> {
    pub fn new(controller: Controller, rate_hz: u32, console: &'a mut Console) -> Self {
        let sender = TimestampingSender::new(controller.sender(), rate_hz);
        let cx = SessionContext {
            controller,
            console,
            sender,
            replies: Vec::new(),
            next_telemetry: None,
            osc_in: None,
            unknown_requests: FxHashSet::default(),
        };
        Self { cx, services: Vec::new(), pending_reports: Vec::new(), telemetry_since: None }
    }

    /// Goes on with another engine's controller, and no services.
    pub fn start_over(&mut self, controller: Controller, rate_hz: u32) {
        self.services.clear();
        self.pending_reports.clear();
        self.telemetry_since = None;
        self.cx.sender = TimestampingSender::new(controller.sender(), rate_hz);
        self.cx.controller = controller;
    }

    pub fn add(&mut self, service: impl Service + 'static) {
        self.services.push(Box::new(service));
    }

    /// For an engine on this thread: shows all its lines, even if they are more than its queue holds.
    pub fn catch_up(&mut self, engine: &mut Engine) {
        self.pending_reports.extend(self.cx.console.show_all(engine, &mut self.cx.controller));
    }

    pub fn poll(&mut self) {
        let reports = std::iter::from_fn(|| self.cx.controller.poll()).take(MAX_REPORTS);
        self.pending_reports.extend(self.cx.console.show(reports));
        for report in std::mem::take(&mut self.pending_reports) {
            match &report {
                Report::Sent(event) if event.receiver.starts_with(HOST_PREFIX) => {
                    self.dispatch_request(event)
                }
                _ => self
                    .services
                    .iter_mut()
                    .for_each(|service| service.on_report(&report, &mut self.cx)),
            }
        }
        for reply in std::mem::take(&mut self.cx.replies) {
            self.services.iter_mut().for_each(|service| service.on_report(&reply, &mut self.cx));
        }
        for telemetry in self.cx.controller.take_telemetry() {
            self.services
                .iter_mut()
                .for_each(|service| service.on_telemetry(&telemetry, &mut self.cx));
        }
        self.services.iter_mut().for_each(|service| service.poll(&mut self.cx));
        self.renew_telemetry();
        self.cx.console.warn_of_drops();
    }

    /// The interval is counted in frames, so that requests do not pile up for a stalled engine.
    fn renew_telemetry(&mut self) {
        let (controller, next_telemetry) = (&mut self.cx.controller, self.cx.next_telemetry.take());
        let (frame, interval) =
            (controller.frame(), self.cx.sender.clock.rate_hz / TELEMETRY_PER_SECOND);
        if self
            .telemetry_since
            .map_or(next_telemetry.is_some(), |since| frame >= since + interval as u64)
        {
            let (since, patch_index) =
                (next_telemetry.is_some().then_some(frame), controller.telemetry_index());
            let telemetry = next_telemetry.map(|request| TelemetryRequest {
                costs: vec![0.0; patch_index.boxes.len()],
                ..request
            });
            if controller.request_telemetry(telemetry).is_ok() {
                self.telemetry_since = since;
            }
        }
    }

    fn dispatch_request(&mut self, request: &Event) {
        if !santoor_engine::is_answered(&request.receiver)
            && !self.services.iter_mut().any(|service| service.on_request(request, &mut self.cx))
            && self.cx.unknown_requests.len() < MAX_UNKNOWN_REQUESTS
            && self.cx.unknown_requests.insert(request.receiver.clone())
        {
            let address = request.receiver.escape_debug();
            self.cx
                .console
                .warn(format_args!("nothing in this host answers {address} with those arguments"));
        }
    }

    /// Finishes every service, even after one has failed.
    pub fn finish(mut self) -> Result<(), Error> {
        self.poll();
        let mut outcome = Ok(());
        for service in self.services {
            if let Err(error) = service.finish(&mut self.cx)
                && let Err(earlier) = std::mem::replace(&mut outcome, Err(error))
            {
                self.cx.console.say(earlier);
            }
        }
        outcome
    }
}
