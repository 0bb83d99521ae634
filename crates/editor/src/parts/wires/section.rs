//! Sends a page the news of its wire, at a rate that leaves room for the rest.

use super::followed::Followed;
use super::messages::BURST_BYTES;
use crate::page::{Section, Update};
use crate::parts::subscribers::{Subscribers, Subscription};
use santoor_platform::clock::Instant;
use santoor_platform::thread::lock;
use serde_json::{Map, Value as Json};
use std::time::Duration;

const LINE_BYTES_PER_SECOND: f64 = 20_000.0;
const TRACE_INTERVAL: Duration = Duration::from_millis(60);

/// What the page has asked for, and what it has been sent of that.
struct View {
    serial: u64,
    span_ms: u64,
    followed: Subscription<Followed>,
    sent_status: Json,
    sent_signal: Json,
}

pub struct WireSection {
    all: Subscribers<Followed>,
    view: Option<View>,
    /// A token bucket.
    allowed_bytes: f64,
    refilled: Instant,
    trace_due: Instant,
}

impl WireSection {
    pub fn new(all: Subscribers<Followed>) -> Self {
        let (now, allowed_bytes) = (Instant::now(), BURST_BYTES as f64);
        Self { all, view: None, allowed_bytes, refilled: now, trace_due: now }
    }

    fn view_for(&mut self, wire: &Json) -> Option<View> {
        let last = self.view.take();
        let (serial, span_ms) = (wire["serial"].as_u64()?, wire["spanMs"].as_u64()?);
        if let Some(view) = last.filter(|view| view.serial == serial) {
            return Some(View { span_ms, ..view });
        }
        let (box_id, outlet) = (wire["source"].as_str()?.parse().ok()?, wire["outlet"].as_u64()?);
        let followed = self.all.add(Followed::new(box_id, outlet.try_into().ok()?));
        Some(View { serial, span_ms, followed, sent_status: Json::Null, sent_signal: Json::Null })
    }
}

impl Section for WireSection {
    fn handle(&mut self, request: &Json) {
        if let Some(wire) = request.get("follow") {
            self.view = self.view_for(wire);
        }
    }

    fn update(&mut self, update: &mut Update) {
        let Some(view) = &mut self.view else { return };
        let (now, mut news, mut followed) = (Instant::now(), Map::new(), lock(&view.followed));
        if view.sent_status != followed.status {
            view.sent_status = followed.status.clone();
            news.insert("status".into(), followed.status.clone());
        }

        let seconds = now.since(std::mem::replace(&mut self.refilled, now)).as_secs_f64();
        self.allowed_bytes =
            (self.allowed_bytes + seconds * LINE_BYTES_PER_SECOND).min(BURST_BYTES as f64);
        if self.allowed_bytes > 0.0 {
            let (lines, bytes) = followed.history.take(self.allowed_bytes as usize);
            self.allowed_bytes -= bytes as f64;
            news.extend((!lines.is_empty()).then(|| ("lines".into(), lines.into())));
        }

        if now >= self.trace_due
            && let Some(signal) = followed.signal.as_mut().and_then(|it| it.take_view(view.span_ms))
            && signal != view.sent_signal
        {
            (view.sent_signal, self.trace_due) = (signal.clone(), now.plus(TRACE_INTERVAL));
            news.insert("signal".into(), signal);
        }
        if !news.is_empty() {
            news.insert("serial".into(), view.serial.into());
            update.insert("wire", Json::from(news));
        }
    }
}
