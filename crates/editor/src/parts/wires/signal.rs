//! The signal of a followed wire, with a trace for each span, so that a longer one shows what has already passed.

use crate::parts::curves::window_of;
use crate::parts::digits::digits;
use crate::parts::scope::Trace;
use santoor_runtime::TappedSignal;
use serde_json::{Value as Json, json};

/// The page offers these, shortest first.
const SPANS_MS: [u32; 6] = [4, 20, 100, 400, 2000, 10_000];
/// What one telemetry request holds at full resolution.
const ROOM_SECONDS: f64 = 0.35;

pub fn room(rate_hz: f64) -> TappedSignal {
    let points = Vec::with_capacity((rate_hz * ROOM_SECONDS) as usize);
    TappedSignal { points, ..TappedSignal::default() }
}

pub struct Signal {
    points_per_second: f32,
    traces: [Trace; SPANS_MS.len()],
    last: f32,
    /// Counts down from the last sample that was not finite, so that the page has time to say so.
    points_until_finite: usize,
}

impl Signal {
    fn new(points_per_second: f32) -> Self {
        let traces = SPANS_MS.map(|span_ms| Trace::new(span_ms, points_per_second));
        Self { points_per_second, traces, last: 0.0, points_until_finite: 0 }
    }

    /// It starts again if the rate has changed.
    pub fn add(signal: &mut Option<Self>, tapped: &TappedSignal) {
        let Some(&last_point) = tapped.points.last() else { return };
        signal.take_if(|it| it.points_per_second != tapped.points_per_second);
        let this = signal.get_or_insert_with(|| Self::new(tapped.points_per_second));
        // If the tap ran full, its last point stands for the rest of the time.
        let count = tapped.samples.div_ceil(tapped.samples_per_point).max(tapped.points.len());
        let points = tapped.points.iter().copied().chain(std::iter::repeat(last_point)).take(count);
        this.traces.iter_mut().for_each(|trace| trace.add(points.clone()));
        let is_finite = tapped.points.as_flattened().iter().all(|sample| sample.is_finite());
        this.points_until_finite = match is_finite {
            true => this.points_until_finite.saturating_sub(count),
            false => this.points_per_second as usize,
        };
        this.last = tapped.last;
    }

    pub fn is_finite(&self) -> bool {
        self.points_until_finite == 0
    }

    /// `None` for a span that it does not keep.
    pub fn take_view(&mut self, span_ms: u64) -> Option<Json> {
        let [low, high] = self.traces.last()?.range()?.map(|value| digits(value.into()));
        let trace = self.traces.iter_mut().find(|trace| u64::from(trace.span_ms) == span_ms)?;
        let value = digits(self.last.into());
        Some(json!({ "trace": window_of(trace), "value": value, "low": low, "high": high }))
    }
}
