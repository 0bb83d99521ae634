//! A patch while it plays, live or offline, and the parts of the host that attend to it.

use crate::console::Console;
use crate::error::Error;
use crate::service::{Desk, Part};
use rustc_hash::FxHashSet;
use santoor_engine::{Controller, Engine};
use santoor_host::event_sender::Link;
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::host_protocol::HOST_PREFIX;
use santoor_runtime::report::{Event, Report};

/// Bounds one turn with a patch that prints without pause. It is more than the engine's queue holds.
const MAX_REPORTS: usize = 1 << 18;
const MAX_UNKNOWN_REQUESTS: usize = 100;
const WATCHES_PER_SECOND: f64 = 30.0;

pub struct Session<'a> {
    pub desk: Desk<'a>,
    parts: Vec<Box<dyn Part>>,
    /// Held for the next turn, so that parts added after loading hear what loadbang sent.
    news: Vec<Report>,
    unknown_requests: FxHashSet<String>,
    /// The frame at which the engine was given the watch that it has.
    watched_since: Option<u64>,
}

impl<'a> Session<'a> {
    pub fn new(controller: Controller, rate_hz: u32, console: &'a mut Console) -> Self {
        let link = Link::new(controller.sender(), rate_hz);
        let desk = Desk {
            controller,
            console,
            link,
            replies: Vec::new(),
            wish: None,
            reloads: (0, None),
            osc_in: None,
        };
        Self {
            desk,
            parts: Vec::new(),
            news: Vec::new(),
            unknown_requests: FxHashSet::default(),
            watched_since: None,
        }
    }

    pub fn add(&mut self, part: impl Part + 'static) {
        self.parts.push(Box::new(part));
    }

    /// For an engine on this thread: shows all its lines, even if they are more than its queue holds.
    pub fn catch_up(&mut self, engine: &mut Engine) {
        self.news.extend(self.desk.console.show_all(engine, &mut self.desk.controller));
    }

    pub fn turn(&mut self) {
        let reports = std::iter::from_fn(|| self.desk.controller.poll()).take(MAX_REPORTS);
        self.news.extend(self.desk.console.show(reports));
        for report in std::mem::take(&mut self.news) {
            match &report {
                Report::Sent(event) if event.receiver.starts_with(HOST_PREFIX) => self.ask(event),
                _ => self.parts.iter_mut().for_each(|part| part.hear(&report, &mut self.desk)),
            }
        }
        for reply in std::mem::take(&mut self.desk.replies) {
            self.parts.iter_mut().for_each(|part| part.hear(&reply, &mut self.desk));
        }
        for watch in self.desk.controller.take_telemetry() {
            self.parts.iter_mut().for_each(|part| part.see(&watch, &mut self.desk));
        }
        self.parts.iter_mut().for_each(|part| part.turn(&mut self.desk));
        self.renew_watch();
    }

    /// Going by frames, an engine that has stalled is given no more.
    fn renew_watch(&mut self) {
        let (controller, wish) = (&mut self.desk.controller, self.desk.wish.take());
        let (frame, interval) =
            (controller.frame(), self.desk.link.clock.rate_hz / WATCHES_PER_SECOND);
        if self.watched_since.map_or(wish.is_some(), |since| frame >= since + interval as u64) {
            let (since, patch_index) = (wish.is_some().then_some(frame), controller.patch_index());
            let watch = wish
                .map(|wish| TelemetryRequest { costs: vec![0.0; patch_index.boxes.len()], ..wish });
            if controller.watch(watch).is_ok() {
                self.watched_since = since;
            }
        }
    }

    fn ask(&mut self, request: &Event) {
        if !self.parts.iter_mut().any(|part| part.answer(request, &mut self.desk))
            && self.unknown_requests.len() < MAX_UNKNOWN_REQUESTS
            && self.unknown_requests.insert(request.receiver.clone())
        {
            let address = request.receiver.escape_debug();
            self.desk
                .console
                .warn(format_args!("nothing in this host answers {address} with those arguments"));
        }
    }

    /// Finishes every part, even after one has failed.
    pub fn finish(mut self) -> Result<(), Error> {
        self.turn();
        let mut outcome = Ok(());
        for part in self.parts {
            if let Err(failure) = part.finish(&mut self.desk)
                && let Err(earlier) = std::mem::replace(&mut outcome, Err(failure))
            {
                self.desk.console.say(earlier);
            }
        }
        self.desk.console.flush();
        outcome
    }
}
