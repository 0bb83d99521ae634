//! `[knob]`, of ELSE and of flatgui, with no screen.

mod settings;

use super::unsupported::NeedsWindow;
use santoor_messages::{Adjustable, Control, Names, ParameterRange, SavedSettings, SharedControl};
use santoor_runtime::prelude::*;
use santoor_runtime::shared::parameter::Overlay;
use settings::{ENDLESS, Settings};

pub const CLASSES: &[&Class] = &[Knob::CLASS];

/// How many of `inc` take a knob that is not discrete from end to end.
const STEPS: f64 = 127.0;

struct Knob {
    control: SharedControl,
    exponent: Cell<f32>,
    is_discrete: Cell<bool>,
    ticks: Cell<f32>,
    circular: Cell<f32>,
    loaded: Cell<f64>,
    default: Cell<f64>,
    parameter: Cell<Option<Symbol>>,
    variable: Cell<Option<Symbol>>,
}

/// The table, with a method for each message that changes only how it looks, or how the mouse moves it.
macro_rules! knob_class {
    ($($appearance:ident)*) => { class! {
        /// A knob, as ELSE or flatgui saves it, or with ELSE's flags: `[knob -range 20 2000 -log -receive cutoff]`. Presets,
        /// MIDI learn and the panel treat it as they do a slider.
        Knob as "knob" | "else/knob" | "flatgui/knob" {
            new(settings: &[Atom]);
            inlets {
                /// Turns the knob.
                value {
                    /// Sends the value.
                    bang() => output,
                    /// Sets the value, within the range, and sends it.
                    float(value: f64) => pass,
                    /// Sets the value without sending it.
                    set(value: f64) => set,
                    /// Turns it one step up.
                    inc() => step_up,
                    /// Turns it one step down.
                    dec() => step_down,
                    /// Turns it by so many steps.
                    shift(steps: f32) => shift,
                    /// Sets the range, and brings the value into it.
                    range(low: f32, high: f32) => set_range,
                    /// Makes the range logarithmic, or with 0 linear.
                    log(on: f32 = 1.0) => set_logarithmic,
                    /// Makes the range linear.
                    lin() => make_linear,
                    /// Bends the steps by a power. A negative one bends them the other way.
                    exp(exponent: f32) => exponent.set,
                    /// With 1, the value keeps to the ticks.
                    discrete(on: f32) => set_discrete,
                    /// Sets the number of ticks.
                    ticks(count: f32) => ticks.set,
                    /// The same.
                    steps(count: f32) => ticks.set,
                    /// With 1, steps go round the ends. With 2, the value may leave the range.
                    circular(mode: f32) => circular.set,
                    /// Sets the value that `reload` sends: this one, or the present one.
                    load(value: Option<f64>) => set_loaded,
                    /// Sends that value, which at first is the saved one.
                    reload() => reload,
                    /// Sets the value that `reset` sends: this one, or the present one.
                    default(value: Option<f64>) => set_default,
                    /// Sends that value.
                    reset() => reset,
                    /// Sets whether `loadbang` makes it send.
                    lb(on: f32) => set_init,
                    /// The same.
                    init(on: f32) => set_init,
                    /// Sends the value if that is on.
                    loadbang() => start,
                    /// Sets the name that it sends to, or `empty` for none.
                    send(name: Symbol = Symbol::EMPTY) => set_send,
                    /// Sets the name that it receives, or `empty` for none.
                    receive(name: Symbol = Symbol::EMPTY) => set_receive,
                    /// Sets a selector to put before the value, or `empty` for none.
                    param(name: &[Atom]) => set_parameter,
                    /// Sets the name of a `[value]` that follows it, or `empty` for none.
                    var(name: &[Atom]) => set_variable,
                    /// Needs Pd's window, and says so. santoor has its own MIDI learn.
                    learn(message: Message) => needs_window,
                    /// The same.
                    forget(message: Message) => needs_window,
                    $(
                        /// Matters only on Pd's screen.
                        $appearance() => ignore,
                    )*
                }
            }
            outlets {
                /// The value.
                value,
            }
            state {
                control.value, control.range, control.is_logarithmic,
                control.names.send, control.names.receive, control.names.init, control.names.overlay,
                exponent, is_discrete, ticks, circular, loaded, default, parameter, variable,
            }
            hooks { shared: control, loadbang: start, tick: output }
        }
    } };
}

knob_class! {
    active angle arc arccolor arcstart bgcolor color colors delta dirty fgcolor jump label
    label_font label_pos number numberpos numbersize offset outline pos readonly savestate size
    square steady theme transparent zoom
}

impl Control for Knob {
    fn names(&self) -> &Names {
        &self.control.names
    }
}

impl Knob {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let settings = Settings::of(cx, settings);
        let knob = Self {
            control: SharedControl {
                names: Names::new(cx, settings.send, settings.receive, settings.sends_at_load),
                value: Cell::new(0.0),
                range: settings.range.into(),
                is_logarithmic: settings.is_logarithmic.into(),
            },
            exponent: settings.exponent.into(),
            is_discrete: settings.is_discrete.into(),
            ticks: settings.ticks.into(),
            circular: settings.circular.into(),
            loaded: settings.loaded.into(),
            default: settings.default.into(),
            parameter: settings.parameter.into(),
            variable: settings.variable.into(),
        };
        knob.control.value.set(knob.allowed(settings.loaded));
        knob
    }

    /// The scale of its values, and the power that bends the way along it.
    fn curve(&self) -> (ParameterRange, f64) {
        let (low, high) = self.control.range.get();
        match ParameterRange::of_range((low, high), self.control.is_logarithmic.get()) {
            range @ ParameterRange::Logarithmic(..) => (range, 1.0),
            _ if self.exponent.get() == 0.0 => (ParameterRange::Linear(low, high), 1.0),
            _ => (ParameterRange::Linear(low, high), self.exponent.get().into()),
        }
    }

    /// The value at a position from 0 to 1.
    fn value_at(&self, position: f64) -> f64 {
        let (range, power) = self.curve();
        (range.at(bend(position, power)) as f32).into()
    }

    fn position_of(&self, value: f64) -> f64 {
        let (range, power) = self.curve();
        bend(range.fraction_of(value), power.recip())
    }

    fn step_count(&self) -> f64 {
        if self.is_discrete.get() {
            f64::from(self.ticks.get().trunc() - 1.0).max(1.0)
        } else {
            STEPS
        }
    }

    /// The nearest value that it can have.
    fn allowed(&self, value: f64) -> f64 {
        let ((low, high), steps) = (self.control.range.get(), self.step_count());
        if self.circular.get() == ENDLESS {
            value
        } else if self.is_discrete.get() {
            self.value_at((self.position_of(value) * steps).round() / steps)
        } else {
            value.max(low.min(high)).min(low.max(high))
        }
    }

    fn set(&self, _: &mut MessageContext, value: f64) {
        self.control.value.set(self.allowed(value));
    }

    fn pass(&self, cx: &mut MessageContext, value: f64) {
        self.set(cx, value);
        if self.names().sends_to_itself() { self.control.note_bypass(cx) } else { self.output(cx) }
    }

    fn output(&self, cx: &mut MessageContext) {
        let (own, overlay) = (self.control.value.get(), self.names().overlay.get());
        let value = Overlay::apply(overlay, own);
        if let Some(variable) =
            self.variable.get().filter(|it| Some(*it) != self.names().receive.get())
        {
            cx.try_send_to(variable, Message::Float(value));
        }
        let arguments = [Atom::Float(value)];
        let named = self.parameter.get().map(|selector| Message::new(selector, &arguments));
        // Under an overlay, what comes back by its own name must not become its own value.
        self.names().overlay.set(None);
        self.names().emit(cx, named.unwrap_or(Message::Float(value)));
        if overlay.is_some() {
            self.control.value.set(own);
            self.names().overlay.set(overlay);
        }
    }

    fn start(&self, cx: &mut MessageContext) {
        if self.names().init.get() {
            self.output(cx);
        }
    }

    fn move_to(&self, cx: &mut MessageContext, value: f64) {
        self.set(cx, value);
        self.output(cx);
    }

    fn step_up(&self, cx: &mut MessageContext) {
        self.shift(cx, 1.0);
    }

    fn step_down(&self, cx: &mut MessageContext) {
        self.shift(cx, -1.0);
    }

    fn shift(&self, cx: &mut MessageContext, steps: f32) {
        let ((low, high), value) = (self.control.range.get(), self.control.value.get());
        let (steps, count) = (f64::from(steps), self.step_count());
        let step = self.position_of(value) * count + steps;
        let value = match self.circular.get() {
            ENDLESS => value + (high - low) * steps / count,
            0.0 => self.value_at((step / count).clamp(0.0, 1.0)),
            _ => self.value_at(step.round().rem_euclid(count + 1.0) / count),
        };
        self.move_to(cx, value);
    }

    fn set_range(&self, cx: &mut MessageContext, low: f32, high: f32) {
        self.control.range.set((low.into(), high.into()));
        self.set(cx, self.control.value.get());
    }

    fn set_logarithmic(&self, _: &mut MessageContext, on: f32) {
        self.control.is_logarithmic.set(on != 0.0);
    }

    fn make_linear(&self, cx: &mut MessageContext) {
        self.set_logarithmic(cx, 0.0);
    }

    fn set_discrete(&self, _: &mut MessageContext, on: f32) {
        self.is_discrete.set(on != 0.0);
    }

    fn set_loaded(&self, _: &mut MessageContext, value: Option<f64>) {
        self.loaded.set(value.unwrap_or(self.control.value.get()));
    }

    fn reload(&self, cx: &mut MessageContext) {
        self.move_to(cx, self.loaded.get());
    }

    fn set_default(&self, _: &mut MessageContext, value: Option<f64>) {
        self.default.set(value.unwrap_or(self.control.value.get()));
    }

    fn reset(&self, cx: &mut MessageContext) {
        self.move_to(cx, self.default.get());
    }

    fn set_parameter(&self, cx: &mut MessageContext, name: &[Atom]) {
        self.parameter.set(SavedSettings::new(name, 1..=1).name(cx, 0));
    }

    fn set_variable(&self, cx: &mut MessageContext, name: &[Atom]) {
        self.variable.set(SavedSettings::new(name, 1..=1).name(cx, 0));
    }
}

/// A negative power gives the curve of the positive one, turned end for end.
fn bend(fraction: f64, power: f64) -> f64 {
    if power > 0.0 { fraction.powf(power) } else { 1.0 - (1.0 - fraction).powf(-power) }
}
