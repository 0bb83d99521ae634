//! `[scale]`, of cyclone and of maxlib.

use super::library::{is_from, numbers, split_attributes};
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Scale::CLASS];

struct Scale {
    input: Cell<f32>,
    /// The ends of the input, those of the output, and the curve.
    settings: Box<[Cell<f32>]>,
    is_classic: Cell<bool>,
    is_maxlib: bool,
}

class! {
    /// Maps one range to another, and does not clip: `[scale IN_LOW IN_HIGH OUT_LOW OUT_HIGH CURVE]`, from 0 127 to
    /// 0 1 by default. In cyclone's, the curve is an exponent, and `@classic 1` may follow. In maxlib's, any curve but
    /// 0 is logarithmic. A plain `[scale]` is maxlib's if its curve is 0, or the patch declares maxlib and not cyclone.
    Scale as "scale" | "cyclone/scale" | "maxlib/scale" {
        new(arguments: &[Atom]);
        inlets {
            /// The numbers.
            input {
                /// Maps it.
                float(value: f32) => take,
                /// Maps the last one again.
                bang() => repeat,
                /// cyclone's maps each number. maxlib's spreads them over its inlets.
                list(atoms: &[Atom]) => take_list,
                /// With 1, cyclone's curve is that of Max 4.
                classic(on: f32) => set_classic,
            }
            /// The other five arguments.
            setting[setting_count] {
                /// Sets it.
                float(value: f32, nth: Nth) => set,
            }
        }
        outlets {
            /// The mapped number or list.
            out,
        }
        state { input, settings, is_classic }
    }
}

impl Scale {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (plain, [classic]) = split_attributes(cx, arguments, ["@classic"])?;
        let given = numbers(plain)?;
        // An exponent of 0 would map every number to one.
        let is_maxlib = is_from(cx, "maxlib") || cx.name == "scale" && given.get(4) == Some(&0.0);
        let defaults = [0.0, 127.0, 0.0, 1.0, if is_maxlib { 0.0 } else { 1.0 }];
        let setting = |(index, default)| Cell::new(given.get(index).copied().unwrap_or(default));
        Ok(Self {
            input: Cell::new(0.0),
            settings: defaults.into_iter().enumerate().map(setting).collect(),
            is_classic: Cell::new(classic.is_some_and(|on| on != 0.0)),
            is_maxlib,
        })
    }

    fn setting_count(&self) -> usize {
        self.settings.len()
    }

    fn set(&self, _: &mut MessageContext, value: f32, Nth(nth): Nth) {
        self.settings[nth].set(value);
    }

    fn set_classic(&self, _: &mut MessageContext, on: f32) {
        self.is_classic.set(on != 0.0);
    }

    fn map(&self, value: f32) -> f32 {
        let [in_low, in_high, low, high, curve] =
            std::array::from_fn(|index| f64::from(self.settings[index].get()));
        let (value, span) = (f64::from(value), high - low);
        let fraction = (value - in_low) / (in_high - in_low);
        let mapped = if self.is_maxlib {
            if curve == 0.0 { low + span * fraction } else { low * (high / low).powf(fraction) }
        } else if self.is_classic.get() && curve > 1.0 {
            // The formula in Max's manual, which misses the ends of most ranges.
            span.signum() * (low + span * span * curve.powf(value - (in_high - in_low)))
        } else if self.is_classic.get() || fraction == 0.0 {
            low + span * fraction
        } else {
            low + span * fraction.abs().powf(curve.max(0.0)).copysign(fraction)
        };
        mapped as f32
    }

    fn take(&self, cx: &mut MessageContext, value: f32) {
        self.input.set(value);
        self.repeat(cx);
    }

    fn repeat(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.map(self.input.get()));
    }

    fn take_list(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let mut values = atoms.iter().map(|atom| atom.float().unwrap_or(0.0));
        if self.is_maxlib {
            let first = values.next().unwrap_or(self.input.get());
            self.settings.iter().zip(values).for_each(|(setting, value)| setting.set(value));
            return self.take(cx, first);
        }
        let mut mapped = cx.list();
        mapped
            .extend(values.inspect(|_| cx.world.checkpoint(1)).map(|it| Atom::from(self.map(it))));
        cx.send_list(0, &mapped);
    }
}
