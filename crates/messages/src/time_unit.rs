//! The unit in which a box counts time, as set by `tempo 120 permin` and the like.

use santoor_runtime::prelude::*;

#[derive(Clone, Copy)]
pub struct TimeUnit {
    /// In milliseconds or samples. Pd keeps it as an f32, which shows in long runs.
    unit: f32,
    in_samples: bool,
}

state_fields!(TimeUnit { unit, in_samples });

/// Counts in milliseconds.
impl Default for TimeUnit {
    fn default() -> Self {
        Self { unit: 1.0, in_samples: false }
    }
}

impl TimeUnit {
    /// Reads `2 sec` or `120 permin`. An unknown unit is reported, and gives the default.
    pub fn new(cx: &NodeContext, amount: f32, unit: Symbol) -> Self {
        let amount = if amount <= 0.0 { 1.0 } else { f64::from(amount) };
        let text = cx.text(unit);
        let rate_name = text.strip_prefix("per");
        let (size, in_samples) = match rate_name.unwrap_or(&text) {
            "msec" | "millisecond" => (1.0, false),
            name if name.starts_with("sec") => (1000.0, false),
            name if name.starts_with("min") => (60_000.0, false),
            name if name.starts_with("sam") => (1.0, true),
            _ => {
                cx.error(format_args!(
                    "`{text}` is no unit of time; use msec, sec, min or samp, with `per` in front for a rate"
                ));
                return Self::default();
            }
        };
        let unit = if rate_name.is_some() { size / amount } else { size * amount } as f32;
        Self { unit: if unit > 0.0 { unit } else { 1.0 }, in_samples }
    }

    /// For a box's arguments, where an amount of 0 means that no tempo was given.
    pub fn from_arguments(cx: &NodeContext, amount: f32, unit: Symbol) -> Self {
        if amount == 0.0 { Self::default() } else { Self::new(cx, amount, unit) }
    }

    /// Sets the box's clock this many units ahead.
    #[inline]
    pub fn set_clock(self, cx: &NodeContext, units: f64) {
        cx.set_clock(cx.due_at(Time(cx.now().0 + self.clock_step(cx) * units)));
    }

    /// Has what is left of the box's pending wait pass at the `new` tempo, and returns that.
    /// As in Pd, a wait that began in samples keeps its end.
    #[must_use]
    pub fn change_to(self, cx: &NodeContext, new: Self) -> Self {
        if let Some(due) = cx.clock().filter(|_| !self.in_samples) {
            new.set_clock(cx, (due.time.0 - cx.now().0) / self.clock_step(cx));
        }
        new
    }

    pub fn units_since(self, cx: &NodeContext, start: Time) -> f64 {
        (cx.now().0 - start.0) / self.step(cx)
    }

    #[inline]
    fn step(self, cx: &NodeContext) -> f64 {
        let rate = f64::from(cx.world.rate());
        let size = if self.in_samples { Time::UNITS_PER_SECOND / rate } else { Time::UNITS_PER_MS };
        size * f64::from(self.unit)
    }

    /// Pd's clocks round a step in milliseconds to f32 once more.
    #[inline]
    fn clock_step(self, cx: &NodeContext) -> f64 {
        let step = self.step(cx);
        if self.in_samples { step } else { f64::from(step as f32) }
    }
}
