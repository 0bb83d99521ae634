//! Classes that read or write one point of an array. Each use looks the name up afresh.

use super::contents;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

/// An index outside the array stands for the nearer end.
#[inline(always)]
fn clamped(cx: &NodeContext, index: f32, table: &Table) -> usize {
    contents::index(index).min(table.samples.length(cx) - 1)
}

pub struct TabRead {
    name: Cell<Symbol>,
}

class! {
    /// Reads one point of an array.
    TabRead as "tabread" {
        new(array: Symbol = Symbol::EMPTY);
        inlets {
            /// Where to read.
            index {
                /// Reads at this index, cut to a whole number and kept inside the array.
                float(index: f32) => read,
                /// Reads another array from now on.
                set(array: Symbol) => name.set,
            }
        }
        outlets {
            /// The point's value.
            value,
        }
        state { name }
    }
}

impl TabRead {
    fn new(_: &mut BuildContext, name: Symbol) -> Self {
        Self { name: Cell::new(name) }
    }

    fn read(&self, cx: &mut MessageContext, index: f32) {
        let Some((_, table)) = Table::find(cx, self.name.get()) else { return };
        let index = clamped(cx, index, table);
        let value = table.samples.read_range(cx, index, 1)[index];
        cx.send_float(0, value);
    }
}

pub struct TabRead4 {
    name: Cell<Symbol>,
}

class! {
    /// Reads between the points of an array, on a curve through the nearest four.
    TabRead4 as "tabread4" {
        new(array: Symbol = Symbol::EMPTY);
        inlets {
            /// Where to read.
            index {
                /// Reads at this index, kept between the second point and the last but one.
                float(index: f32) => read,
                /// Reads another array from now on.
                set(array: Symbol) => name.set,
            }
        }
        outlets {
            /// The value there, or 0 if the array has fewer than four points.
            value,
        }
        state { name }
    }
}

impl TabRead4 {
    fn new(_: &mut BuildContext, name: Symbol) -> Self {
        Self { name: Cell::new(name) }
    }

    fn read(&self, cx: &mut MessageContext, index: f32) {
        let Some((_, table)) = Table::find(cx, self.name.get()) else { return };
        let value =
            interpolate(&table.samples.read_where(cx, move |it| it.around([index.into()])), index);
        cx.send_float(0, value);
    }
}

fn interpolate(samples: &[f32], index: f32) -> f32 {
    let &[_, first, .., last, _] = samples else { return 0.0 };
    if index <= 1.0 || index.is_nan() {
        return first;
    }
    let whole = index as usize;
    let Some(&[before, from, to, after]) = samples.get(whole - 1..).and_then(<[f32]>::first_chunk)
    else {
        return last;
    };
    let (fraction, rise) = (index.fract(), to - from);
    let bend = (after - before - 3.0 * rise) * fraction + (after + 2.0 * before - 3.0 * from);
    // Pd's expression turns to double precision part of the way through.
    let [from, rise, fraction, bend, sixth] =
        [from, rise, fraction, bend, 0.166_666_7].map(f64::from);
    (from + fraction * (rise - sixth * (1.0 - fraction) * bend)) as f32
}

pub struct TabWrite {
    name: Cell<Symbol>,
    index: Cell<f32>,
}

class! {
    /// Writes one point of an array.
    TabWrite as "tabwrite" {
        new(array: Symbol = Symbol::EMPTY);
        inlets {
            /// What to write.
            value {
                /// Writes this value.
                float(value: f32) => write,
                /// Writes to another array from now on.
                set(array: Symbol) => name.set,
            }
            /// Where to write.
            index {
                /// The index, cut to a whole number and kept inside the array.
                float(index: f32) => index.set,
            }
        }
        state { name, index }
    }
}

impl TabWrite {
    fn new(_: &mut BuildContext, name: Symbol) -> Self {
        Self { name: Cell::new(name), index: Cell::new(0.0) }
    }

    fn write(&self, cx: &mut MessageContext, value: f32) {
        if let Some((_, table)) = Table::find(cx, self.name.get()) {
            let index = clamped(cx, self.index.get(), table);
            table.samples.edit_range(cx, index, 1)[index] = value;
        }
    }
}
