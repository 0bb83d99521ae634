//! Classes that wait, repeat and measure in logical time.

use crate::time_unit::TimeUnit;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Delay::CLASS, Metro::CLASS, Timer::CLASS];

/// A length of time for the box's clock.
struct Wait {
    units: Cell<f32>,
    tempo: Cell<TimeUnit>,
}

impl Wait {
    fn new(cx: &NodeContext, units: f32, amount: f32, unit: Symbol) -> Self {
        Self { units: units.into(), tempo: TimeUnit::from_arguments(cx, amount, unit).into() }
    }

    fn start(&self, cx: &NodeContext) {
        self.tempo.get().set_clock(cx, self.units.get().into());
    }

    fn set_tempo(&self, cx: &NodeContext, amount: f32, unit: Symbol) {
        self.tempo.update(|tempo| tempo.change_to(cx, TimeUnit::new(cx, amount, unit)));
    }
}

struct Delay {
    wait: Wait,
}

class! {
    /// Bangs after a time, in milliseconds unless a tempo is given. Starting again forgets the
    /// earlier start.
    Delay as "delay" | "del" {
        new(time: f32 = 0.0, tempo: f32 = 0.0, unit: Symbol = Symbol::EMPTY);
        inlets {
            /// Starts and stops the wait.
            start {
                /// Starts it.
                bang() => start,
                /// Sets the time and starts.
                float(time: f32) => start_for,
                /// Gives up waiting.
                stop() => stop,
                /// Sets the unit of time, such as `2 sec`, `120 permin` or `1 samp`.
                tempo(amount: f32, unit: Symbol) => set_tempo,
            }
            /// The time to wait.
            time {
                /// Sets it for the next start.
                float(time: f32) => wait.units.set,
                /// Its first number does the same.
                list(time: f32) => wait.units.set,
            }
        }
        outlets {
            /// A bang when the time is up.
            bang,
        }
        state { wait.units, wait.tempo }
        hooks { tick: fire }
    }
}

impl Delay {
    fn new(cx: &mut BuildContext, time: f32, amount: f32, unit: Symbol) -> Self {
        Self { wait: Wait::new(cx, time, amount, unit) }
    }

    fn start(&self, cx: &mut MessageContext) {
        self.wait.start(cx);
    }

    fn start_for(&self, cx: &mut MessageContext, time: f32) {
        self.wait.units.set(time);
        self.start(cx);
    }

    fn stop(&self, cx: &mut MessageContext) {
        cx.stop_clock();
    }

    fn set_tempo(&self, cx: &mut MessageContext, amount: f32, unit: Symbol) {
        self.wait.set_tempo(cx, amount, unit);
    }

    fn fire(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }
}

struct Metro {
    wait: Wait,
    /// Whether the bang being sent has come back to start or stop this box.
    was_switched: Cell<bool>,
}

class! {
    /// Bangs at a steady pace, in milliseconds unless a tempo is given.
    Metro as "metro" {
        new(period: f32 = 0.0, tempo: f32 = 0.0, unit: Symbol = Symbol::EMPTY);
        inlets {
            /// Starts and stops it.
            on {
                /// Starts, with a bang at once.
                bang() => start,
                /// Zero stops, and any other number starts.
                float(on: f32) => switch,
                /// Stops.
                stop() => stop,
                /// Sets the unit of time, such as `2 sec`, `120 permin` or `1 samp`.
                tempo(amount: f32, unit: Symbol) => set_tempo,
            }
            /// The time between bangs.
            period {
                /// Holds from the next bang on. Zero or less counts as 1.
                float(period: f32) => set_period,
                /// Its first number does the same.
                list(period: f32) => set_period,
            }
        }
        outlets {
            /// The bangs.
            bang,
        }
        state { wait.units, wait.tempo }
        hooks { tick: fire }
    }
}

impl Metro {
    fn new(cx: &mut BuildContext, period: f32, amount: f32, unit: Symbol) -> Self {
        let wait = Wait::new(cx, Self::usable(period), amount, unit);
        Self { wait, was_switched: Cell::new(false) }
    }

    fn usable(period: f32) -> f32 {
        if period > 0.0 { period } else { 1.0 }
    }

    fn start(&self, cx: &mut MessageContext) {
        self.fire(cx);
        self.was_switched.set(true);
    }

    fn stop(&self, cx: &mut MessageContext) {
        cx.stop_clock();
        self.was_switched.set(true);
    }

    fn switch(&self, cx: &mut MessageContext, on: f32) {
        if on == 0.0 { self.stop(cx) } else { self.start(cx) }
    }

    fn set_period(&self, _: &mut MessageContext, period: f32) {
        self.wait.units.set(Self::usable(period));
    }

    fn set_tempo(&self, cx: &mut MessageContext, amount: f32, unit: Symbol) {
        self.wait.set_tempo(cx, amount, unit);
    }

    fn fire(&self, cx: &mut MessageContext) {
        self.was_switched.set(false);
        cx.send_bang(0);
        if !self.was_switched.get() {
            self.wait.start(cx);
        }
    }
}

struct Timer {
    start: Cell<Time>,
    /// What had passed at earlier tempos.
    units_before: Cell<f64>,
    tempo: Cell<TimeUnit>,
}

class! {
    /// Measures logical time, in milliseconds unless a tempo is given.
    Timer as "timer" {
        new(tempo: f32 = 0.0, unit: Symbol = Symbol::EMPTY);
        inlets {
            /// Starts measuring.
            start {
                /// Starts again from zero.
                bang() => restart,
                /// Sets the unit for the time from now on, such as `2 sec`, `120 permin` or `1 samp`.
                tempo(amount: f32, unit: Symbol) => set_tempo,
            }
            /// Asks for the time.
            read {
                /// Sends it, and goes on measuring.
                bang() => output,
            }
        }
        outlets {
            /// The time since the start.
            elapsed,
        }
        state { start, units_before, tempo }
    }
}

impl Timer {
    fn new(cx: &mut BuildContext, amount: f32, unit: Symbol) -> Self {
        let tempo = TimeUnit::from_arguments(cx, amount, unit).into();
        Self { start: cx.now().into(), units_before: Cell::new(0.0), tempo }
    }

    fn elapsed(&self, cx: &NodeContext) -> f64 {
        self.tempo.get().units_since(cx, self.start.get()) + self.units_before.get()
    }

    fn restart(&self, cx: &mut MessageContext) {
        self.start.set(cx.now());
        self.units_before.set(0.0);
    }

    fn set_tempo(&self, cx: &mut MessageContext, amount: f32, unit: Symbol) {
        self.units_before.set(self.elapsed(cx));
        self.start.set(cx.now());
        self.tempo.set(TimeUnit::new(cx, amount, unit));
    }

    fn output(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.elapsed(cx) as f32);
    }
}
