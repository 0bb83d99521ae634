//! Reports the state of the audio thread: warnings of dropouts and the like, a line on a terminal, and `/santoor/status`.

use crate::error::Error;
use crate::service::{Service, SessionContext};
use santoor_host::capture::InputXruns;
use santoor_host::output_stage::Status;
use santoor_patch::atom::value::Value;
use santoor_runtime::report::{Event, Report};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(200);
const MAX_METERS_SHOWN: usize = 4;
const METER_CELLS: usize = 10;
const DECIBELS_PER_CELL: f32 = 6.0;

pub struct StatusReporter {
    status: Arc<Status>,
    xruns: Arc<InputXruns>,
    were_muted: Vec<bool>,
    since: Instant,
    cpu_percent: f64,
    peaks: Vec<f32>,
}

impl StatusReporter {
    pub fn new(status: Arc<Status>, xruns: Arc<InputXruns>) -> Self {
        let (were_muted, peaks) =
            (vec![false; status.meters.len()], vec![0.0; status.meters.len()]);
        Self { status, xruns, were_muted, since: Instant::now(), cpu_percent: 0.0, peaks }
    }

    fn warn_of_counts(&self, cx: &mut SessionContext, closing: bool) {
        let sender = cx.sender.clone();
        for (counter, subject, advice) in [
            (
                &self.status.dropouts,
                "dropouts in the sound",
                "if you hear them, try a larger --buffer",
            ),
            (
                &self.status.late_blocks,
                "blocks that took longer than they last",
                "try a larger --buffer, or --lookahead",
            ),
            (&self.xruns.count, "gaps in the input", "try a larger --buffer"),
            (&sender.dropped, "messages dropped", "they come faster than the patch takes them"),
            (&sender.late, "messages whose time tags had passed", "they ran at once"),
        ] {
            if let Some(count) = counter.take_report(closing) {
                cx.console.warn(format_args!("{subject}: {count}; {advice}"));
            }
        }
    }

    fn line(&self, events: u64) -> String {
        let meter = |peak: &f32| {
            let lit =
                (METER_CELLS as f32 + 20.0 * peak.log10() / DECIBELS_PER_CELL).ceil() as usize;
            format!(
                "{:·<METER_CELLS$}{} ",
                "█".repeat(lit.min(METER_CELLS)),
                if *peak > 1.0 { '!' } else { ' ' }
            )
        };
        let meters = String::from_iter(self.peaks.iter().take(MAX_METERS_SHOWN).map(meter));
        format!(
            "{meters}CPU {:.1}%  late {}  events {events}",
            self.cpu_percent,
            self.status.late()
        )
    }
}

impl Service for StatusReporter {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.warn_of_counts(cx, false);
        for (channel, (meter, was_muted)) in
            (1..).zip(self.status.meters.iter().zip(&mut self.were_muted))
        {
            match (std::mem::replace(was_muted, meter.is_muted.load(Relaxed)), *was_muted) {
                (false, true) => cx.console.warn(format_args!(
                    "channel {channel} has run away and is muted; look for feedback that grows"
                )),
                (true, false) => cx.console.say(format_args!("channel {channel} has recovered")),
                _ => {}
            }
        }
        if self.since.elapsed() > INTERVAL {
            let nanoseconds =
                std::mem::replace(&mut self.since, Instant::now()).elapsed().as_nanos();
            self.cpu_percent =
                100.0 * self.status.busy_nanoseconds.swap(0, Relaxed) as f64 / nanoseconds as f64;
            self.peaks = self.status.meters.iter().map(|meter| meter.take_peak()).collect();
            cx.console.set_status(self.line(cx.controller.events()));
        }
    }

    fn on_request(&mut self, request: &Event, cx: &mut SessionContext) -> bool {
        let is_ours = request.receiver == "/santoor/status";
        // One with arguments is an answer that has come back.
        if is_ours && request.message.is_empty() {
            let counts =
                [self.cpu_percent, self.status.late() as f64, cx.controller.events() as f64];
            let mut reply = request.clone();
            reply.message = counts
                .into_iter()
                .chain(self.peaks.iter().map(|&peak| peak.into()))
                .map(Value::from)
                .collect();
            cx.replies.push(Report::Sent(reply));
        }
        is_ours
    }

    fn finish(self: Box<Self>, cx: &mut SessionContext) -> Result<(), Error> {
        self.warn_of_counts(cx, true);
        Ok(())
    }
}
