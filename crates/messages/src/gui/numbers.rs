//! Sliders and the number box. Their ranges shape the saved value; messages pass unchanged.

use super::control::{Control, Names, NumericControl, SavedSettings, control_class};
use super::parameter_range::ParameterRange;
use santoor_runtime::prelude::*;

/// A logarithmic range with an end at or across zero is made to span a hundredfold.
fn logarithmic((low, high): (f64, f64)) -> (f64, f64) {
    let high = if low == 0.0 && high == 0.0 { 1.0 } else { high };
    match (low > 0.0, high > 0.0) {
        (false, true) => (0.01 * high, high),
        (true, false) => (low, 0.01 * low),
        _ => (low, high),
    }
}

fn saved_range(saved: SavedSettings, (low, high): (f32, f32)) -> (f64, f64) {
    (saved.number(2, low).into(), saved.number(3, high).into())
}

pub struct Slider {
    pub(super) names: Names,
    /// In pixels.
    travel: f64,
    value: Cell<f64>,
    range: Cell<(f64, f64)>,
    is_logarithmic: Cell<bool>,
}

control_class! {
    /// A slider. With init on, it starts from the position at which it was saved.
    Slider as "hsl" | "hslider" | "vsl" | "vslider" {
        /// Moves the slider.
        value {
            /// Sends the value.
            bang() => output,
            /// Sets the value, even outside the range, and sends it.
            float(value: f64) => pass,
            /// Sets the value without sending it.
            set(value: f64) => value.set,
            /// Sends the value if init is on.
            loadbang() => start,
            /// Sets the range that MIDI learn and the panel use.
            range(low: f32 = 0.0, high: f32 = 0.0) => set_range,
            /// Makes the range logarithmic.
            log() => make_logarithmic,
            /// Makes the range linear.
            lin() => make_linear,
        }
        appearance { steady, orientation, pos, delta }
        outlets {
            /// The value.
            value,
        }
        state { value, range, is_logarithmic }
        hooks { loadbang: start, tick: output }
    }
}

impl Slider {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let saved = SavedSettings::new(settings, 17..=18);
        let names = Names::saved(cx, saved, 6, saved.flag(5));
        let pixels = saved.number(usize::from(cx.name.starts_with('v')), 128.0);
        let travel = f64::from(pixels.trunc().max(2.0)) - 1.0;
        // The position is saved in hundredths of a pixel, which Pd drops unless it sends to itself.
        let hundredths =
            if names.init.get() { saved.number(16, 0.0).trunc().max(0.0) } else { 0.0 };
        let position = (f64::from(hundredths) / 100.0).min(travel);
        let position = if names.sends_to_itself() { position } else { position.trunc() };
        let (low, high) = saved_range(saved, (0.0, 127.0));
        let value = if saved.number(4, 0.0) == 0.0 {
            low + position * ((high - low) / travel)
        } else {
            let (low, high) = logarithmic((low, high));
            low * (position * ((high / low).ln() / travel)).exp()
        } as f32;
        let value = Cell::new(if value.abs() < 1e-10 { 0.0 } else { value.into() });
        let is_logarithmic = Cell::new(saved.number(4, 0.0) != 0.0);
        Self { names, travel, value, range: Cell::new((low, high)), is_logarithmic }
    }

    fn set_range(&self, _: &mut MessageContext, low: f32, high: f32) {
        self.range.set((low.into(), high.into()));
    }

    fn make_logarithmic(&self, _: &mut MessageContext) {
        self.is_logarithmic.set(true);
    }

    fn make_linear(&self, _: &mut MessageContext) {
        self.is_logarithmic.set(false);
    }
}

pub struct Nbx {
    pub(super) names: Names,
    value: Cell<f64>,
    range: Cell<(f64, f64)>,
    is_logarithmic: Cell<bool>,
}

control_class! {
    /// A number box that can save its value.
    Nbx as "nbx" | "my_numbox" {
        /// Sets the number.
        value {
            /// Sends the value.
            bang() => output,
            /// Sets the value, even outside the range, and sends it.
            float(value: f64) => pass,
            /// Takes the first number, if there is one, and sends it.
            list(atoms: &[Atom]) => take_first,
            /// Sets the value without sending it.
            set(value: f64) => value.set,
            /// Sets the range, and brings the value into it.
            range(low: f32 = 0.0, high: f32 = 0.0) => set_range,
            /// Makes the range logarithmic, which keeps it to one side of zero.
            log() => make_logarithmic,
            /// Makes the range linear.
            lin() => make_linear,
            /// Sends the value if init is on.
            loadbang() => start,
        }
        appearance { log_height, pos, delta }
        outlets {
            /// The value.
            value,
        }
        state { value, range, is_logarithmic }
        hooks { loadbang: start, tick: output }
    }
}

impl Nbx {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let saved = SavedSettings::new(settings, 17..=usize::MAX);
        let number_box = Self {
            names: Names::saved(cx, saved, 6, saved.flag(5)),
            value: Cell::new(if saved.flag(5) { saved.number(16, 0.0).into() } else { 0.0 }),
            range: Cell::default(),
            is_logarithmic: Cell::new(saved.number(4, 0.0) != 0.0),
        };
        number_box.set_limits(saved_range(saved, (-1e37, 1e37)));
        number_box
    }

    /// What a hand can set it to. Unlike its range as a parameter, this has ends even if one is very far.
    pub(super) fn limits(&self) -> ParameterRange {
        match (self.value_range(), self.range.get()) {
            (ParameterRange::Open, (low, high)) if low < high => ParameterRange::Linear(low, high),
            (range, _) => range,
        }
    }

    fn set_limits(&self, range: (f64, f64)) {
        let (low, high) = if self.is_logarithmic.get() { logarithmic(range) } else { range };
        self.range.set((low, high));
        self.value.update(|value| value.max(low).min(high));
    }

    fn set_range(&self, _: &mut MessageContext, low: f32, high: f32) {
        self.set_limits((low.into(), high.into()));
    }

    fn make_logarithmic(&self, _: &mut MessageContext) {
        self.is_logarithmic.set(true);
        self.set_limits(self.range.get());
    }

    fn make_linear(&self, _: &mut MessageContext) {
        self.is_logarithmic.set(false);
    }

    fn take_first(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        match atoms.first() {
            Some(Atom::Float(value)) => self.value.set(*value),
            Some(_) => return,
            None => {}
        }
        self.output(cx);
    }
}

impl NumericControl for Slider {
    fn shown_value(&self) -> f64 {
        let snap = |value: f64, low: f64, high: f64| {
            let hundredths =
                (100.0 * self.travel * ((value - low) / (high - low)).clamp(0.0, 1.0)).round();
            low + (hundredths / 100.0).trunc() * (high - low) / self.travel
        };
        let (value, (low, high)) = (self.value.get(), self.range.get());
        let shown = if self.is_logarithmic.get() {
            let (low, high) = logarithmic((low, high));
            low * snap((value / low).max(f64::MIN_POSITIVE).ln(), 0.0, (high / low).ln()).exp()
        } else {
            snap(value, low, high)
        };
        if shown.is_finite() { (shown as f32).into() } else { low }
    }

    fn value_range(&self) -> ParameterRange {
        let (range, is_logarithmic) = (self.range.get(), self.is_logarithmic.get());
        ParameterRange::of_range(
            if is_logarithmic { logarithmic(range) } else { range },
            is_logarithmic,
        )
    }

    fn value(&self) -> &Cell<f64> {
        &self.value
    }
}

impl NumericControl for Nbx {
    fn value_range(&self) -> ParameterRange {
        ParameterRange::of_range(self.range.get(), self.is_logarithmic.get())
    }

    fn value(&self) -> &Cell<f64> {
        &self.value
    }
}
