//! How the sound is doing: troubles as they come, a line on a terminal, and `/santoor/status`.

use crate::error::Error;
use crate::service::{Desk, Part};
use santoor_host::capture::Slips;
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

pub struct Gauges {
    status: Arc<Status>,
    slips: Arc<Slips>,
    were_muted: Vec<bool>,
    since: Instant,
    cpu_percent: f64,
    peaks: Vec<f32>,
}

impl Gauges {
    pub fn new(status: Arc<Status>, slips: Arc<Slips>) -> Self {
        let (were_muted, peaks) =
            (vec![false; status.meters.len()], vec![0.0; status.meters.len()]);
        Self { status, slips, were_muted, since: Instant::now(), cpu_percent: 0.0, peaks }
    }

    fn tell_troubles(&self, desk: &mut Desk, closing: bool) {
        let link = desk.link.clone();
        for (tally, trouble, advice) in [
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
            (&self.slips.count, "gaps in the input", "use one device for input and output"),
            (&link.dropped, "messages dropped", "they come faster than the patch takes them"),
            (&link.late, "messages whose time tags had passed", "they ran at once"),
        ] {
            if let Some(count) = tally.news(closing) {
                desk.console.warn(format_args!("{trouble}: {count}; {advice}"));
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

impl Part for Gauges {
    fn turn(&mut self, desk: &mut Desk) {
        self.tell_troubles(desk, false);
        for (channel, (meter, was_muted)) in
            (1..).zip(self.status.meters.iter().zip(&mut self.were_muted))
        {
            match (std::mem::replace(was_muted, meter.is_muted.load(Relaxed)), *was_muted) {
                (false, true) => desk.console.warn(format_args!(
                    "channel {channel} has run away and is muted; look for feedback that grows"
                )),
                (true, false) => desk.console.say(format_args!("channel {channel} has recovered")),
                _ => {}
            }
        }
        if self.since.elapsed() > INTERVAL {
            let nanoseconds =
                std::mem::replace(&mut self.since, Instant::now()).elapsed().as_nanos();
            self.cpu_percent =
                100.0 * self.status.busy_nanoseconds.swap(0, Relaxed) as f64 / nanoseconds as f64;
            self.peaks = self.status.meters.iter().map(|meter| meter.take_peak()).collect();
            desk.console.set_status(self.line(desk.controller.events()));
        }
    }

    fn answer(&mut self, request: &Event, desk: &mut Desk) -> bool {
        let is_ours = request.receiver == "/santoor/status";
        // One with arguments is an answer that has come back.
        if is_ours && request.message.is_empty() {
            let counts =
                [self.cpu_percent, self.status.late() as f64, desk.controller.events() as f64];
            let message = counts
                .into_iter()
                .chain(self.peaks.iter().map(|&peak| peak.into()))
                .map(Value::from)
                .collect();
            desk.replies.push(Report::Sent(Event { message, ..request.clone() }));
        }
        is_ours
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Error> {
        self.tell_troubles(desk, true);
        Ok(())
    }
}
