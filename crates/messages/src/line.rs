//! A ramp made of messages.

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Line::CLASS];

const DEFAULT_GRAIN_MS: f32 = 20.0;

#[derive(Clone, Copy)]
struct Ramp {
    from: f32,
    to: f32,
    start: Time,
    end: Time,
}

state_fields!(Ramp { from, to, start, end });

impl Ramp {
    fn value_at(self, now: Time) -> f32 {
        if now >= self.end {
            return self.to;
        }
        let fraction = (self.end.0 - self.start.0).recip() * (now.0 - self.start.0);
        (f64::from(self.from) + fraction * f64::from(self.to - self.from)) as f32
    }
}

struct Line {
    ramp: Cell<Ramp>,
    next_ms: Cell<f32>,
    grain_ms: Cell<f32>,
}

class! {
    /// Moves to a target in steps. `1 500` takes 500 ms to get to 1; a number alone jumps.
    Line as "line" {
        new(value: f32 = 0.0, grain_ms: f32 = DEFAULT_GRAIN_MS);
        inlets {
            /// Where to go.
            target {
                /// Starts a ramp if a time has been given since the last target, or else jumps.
                float(target: f32) => go,
                /// Jumps without sending anything.
                set(value: f32) => rest_at,
                /// Stays where the ramp has got to.
                stop() => stop,
            }
            /// How long the next ramp takes.
            time {
                /// Sets it, in milliseconds, for one ramp only.
                float(ms: f32) => next_ms.set,
                /// Its first number does the same.
                list(ms: f32) => next_ms.set,
            }
            /// The time between steps.
            grain {
                /// Sets it, in milliseconds. Zero or less means 20.
                float(ms: f32) => grain_ms.set,
            }
        }
        outlets {
            /// The value at each step.
            value,
        }
        state { ramp, next_ms, grain_ms }
        hooks { tick: step }
    }
}

impl Line {
    fn new(cx: &mut BuildContext, value: f32, grain_ms: f32) -> Self {
        let ramp = Ramp { from: value, to: value, start: cx.now(), end: cx.now() };
        Self { ramp: ramp.into(), next_ms: Cell::new(0.0), grain_ms: grain_ms.into() }
    }

    fn go(&self, cx: &mut MessageContext, target: f32) {
        let (now, ms) = (cx.now(), self.next_ms.get());
        if cx.world.is_replaying() && now < self.ramp.get().end && cx.clock().is_some() {
            let ramp = self.ramp.get();
            self.ramp.set(Ramp { from: ramp.value_at(now), to: target, start: now, ..ramp });
        } else if ms > 0.0 && !cx.world.is_replaying() {
            let from = self.ramp.get().value_at(now);
            self.ramp.set(Ramp { from, to: target, start: now, end: now.plus_ms(ms.into()) });
            self.step(cx);
            self.wait(cx, self.next_ms.get().into());
        } else {
            self.rest_at(cx, target);
            cx.send_float(0, target);
        }
        // As in Pd, the time is used up only now, so a target that comes back meanwhile shares it.
        self.next_ms.set(0.0);
    }

    fn rest_at(&self, cx: &mut MessageContext, value: f32) {
        cx.stop_clock();
        self.ramp.update(|ramp| Ramp { from: value, to: value, ..ramp });
    }

    fn stop(&self, cx: &mut MessageContext) {
        let ramp = self.ramp.get();
        if cx.world.is_replaying() {
            self.rest_at(cx, ramp.to);
            return cx.send_float(0, ramp.to);
        }
        // Before 0.48, Pd forgot how far the ramp had got.
        self.rest_at(
            cx,
            if cx.world.status.compatibility.get() < 48 {
                ramp.from
            } else {
                ramp.value_at(cx.now())
            },
        );
    }

    #[inline(always)]
    fn step(&self, cx: &mut MessageContext) {
        let ramp = self.ramp.get();
        let ms_left = ramp.end.ms_since(cx.now());
        if ms_left < 1e-9 {
            cx.send_float(0, ramp.to);
        } else {
            cx.send_float(0, ramp.value_at(cx.now()));
            self.wait(cx, ms_left);
        }
    }

    #[inline(always)]
    fn wait(&self, cx: &NodeContext, ms_left: f64) {
        let grain_ms = Some(self.grain_ms.get()).filter(|ms| *ms > 0.0).unwrap_or(DEFAULT_GRAIN_MS);
        cx.set_clock(cx.due_in_ms(ms_left.min(grain_ms.into())));
    }
}
