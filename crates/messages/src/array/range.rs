//! The functions of `[array]` that work on a range of an array's points.

use super::column::{Column, Points};
use super::contents;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

/// The points that a box works on. Its arguments are `NAME ONSET COUNT`, each optional.
struct Range {
    name: Cell<Symbol>,
    onset: Cell<f32>,
    count: Cell<f32>,
    column: Option<Box<Column>>,
}

impl Range {
    fn new(cx: &NodeContext, arguments: &[Atom]) -> Result<Self, String> {
        let (column, arguments) = Column::from_flags(arguments);
        let (name, numbers) = match arguments {
            [Atom::Symbol(name), numbers @ ..] => (*name, numbers),
            _ => (Symbol::EMPTY, arguments),
        };
        if cx.text(name).starts_with('-') {
            return Err("name an array, or write `-s TEMPLATE FIELD [-f TEMPLATE FIELD]`".into());
        }
        let mut numbers = numbers.iter().map_while(|atom| atom.float()).fuse();
        let [onset, count] =
            [0.0, -1.0].map(|default| Cell::new(numbers.next().unwrap_or(default)));
        Ok(Self { name: Cell::new(name), onset, count, column })
    }

    fn point_at(&self, pointer: Pointer) {
        self.column.as_ref().inspect(|column| column.array.pointer.set(pointer));
    }

    #[inline(always)]
    fn array<'a>(&'a self, cx: &NodeContext<'a>) -> Option<Points<'a>> {
        match &self.column {
            Some(column) => column.find(cx),
            None => Table::find(cx, self.name.get()).map(|(_, table)| Points::Table(table)),
        }
    }

    /// The part of the range that lies inside an array of this size.
    fn within(&self, size: usize) -> std::ops::Range<usize> {
        let (start, count) = (contents::index(self.onset.get()).min(size), self.count.get());
        start..if count < 0.0 { size } else { start + (count as usize).min(size - start) }
    }

    /// Calls `visit` with the points and the index of the first.
    fn scan<T: Send>(
        &self,
        cx: &NodeContext,
        visit: impl FnOnce(&[f32], usize) -> T + Send,
    ) -> Option<T> {
        let (table, range) = self.points(cx)?;
        let start = range.start;
        Some(contents::scan(cx, table, range, |points| visit(points, start)))
    }

    /// `None` also if a pass over them is more than the budget has.
    fn points<'a>(&'a self, cx: &NodeContext<'a>) -> Option<(&'a Table, std::ops::Range<usize>)> {
        let array = self.array(cx)?;
        let range = self.within(array.size(cx));
        let table = array.read(cx, range.clone())?;
        contents::may_scan(cx, range.len()).then_some((table, range))
    }
}

/// The index, from the start of `weights`, below which this share of their sum lies.
fn quantile(weights: &[f32], share: f32) -> f32 {
    let positive = |weight: &f32| f64::from(weight.max(0.0));
    let mut left = weights.iter().map(positive).sum::<f64>() * f64::from(share);
    let found = weights.iter().position(|weight| {
        left -= positive(weight);
        left < 0.0
    });
    found.unwrap_or(weights.len().saturating_sub(1)) as f32
}

pub struct ArraySize {
    range: Range,
}

class! {
    /// Gives or changes the size of an array: `array size NAME`.
    ArraySize as "array size" {
        new(arguments: &[Atom]);
        inlets {
            /// Asks for the size, or sets it.
            size {
                /// Gives the size.
                bang() => report,
                /// Resizes the array.
                float(size: f32) => resize,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        outlets {
            /// The number of points.
            size,
        }
        state { range.name }
    }
}

impl ArraySize {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        Ok(Self { range: Range::new(cx, arguments)? })
    }

    fn report(&self, cx: &mut MessageContext) {
        if let Some(size) = self.range.array(cx).map(|array| array.size(cx)) {
            cx.send_float(0, size as f32);
        }
    }

    fn resize(&self, cx: &mut MessageContext, size: f32) {
        if let Some(array) = self.range.array(cx) {
            array.resize(cx, size as usize);
        }
    }
}

pub struct ArraySum {
    range: Range,
}

class! {
    /// Adds up points of an array: `array sum NAME ONSET COUNT`.
    ArraySum as "array sum" {
        new(arguments: &[Atom]);
        inlets {
            /// Asks for the result.
            onset {
                /// Adds up the range.
                bang() => add,
                /// Has the range start at this index, then acts as a bang does.
                float(onset: f32) => start_at,
            }
            /// How long the range is.
            count {
                /// A number of points, or -1 for all the rest.
                float(count: f32) => range.count.set,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        outlets {
            /// The sum.
            sum,
        }
        state { range.name, range.onset, range.count }
    }
}

impl ArraySum {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        Ok(Self { range: Range::new(cx, arguments)? })
    }

    fn start_at(&self, cx: &mut MessageContext, onset: f32) {
        self.range.onset.set(onset);
        self.add(cx);
    }

    fn add(&self, cx: &mut MessageContext) {
        let add = |points: &[f32], _| points.iter().fold(0.0, |sum, &point| sum + f64::from(point));
        if let Some(sum) = self.range.scan(cx, add) {
            cx.send_float(0, sum as f32);
        }
    }
}

pub struct ArrayGet {
    range: Range,
}

class! {
    /// Gives points of an array as a list: `array get NAME ONSET COUNT`.
    ArrayGet as "array get" {
        new(arguments: &[Atom]);
        inlets {
            /// Asks for the result.
            onset {
                /// Gives the range.
                bang() => get,
                /// Has the range start at this index, then acts as a bang does.
                float(onset: f32) => start_at,
            }
            /// How long the range is.
            count {
                /// A number of points, or -1 for all the rest.
                float(count: f32) => range.count.set,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        outlets {
            /// The points, as a list.
            values,
        }
        state { range.name, range.onset, range.count }
    }
}

impl ArrayGet {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        Ok(Self { range: Range::new(cx, arguments)? })
    }

    fn start_at(&self, cx: &mut MessageContext, onset: f32) {
        self.range.onset.set(onset);
        self.get(cx);
    }

    fn get(&self, cx: &mut MessageContext) {
        let mut list = cx.list();
        if let Some((table, range)) =
            self.range.points(cx).filter(|(_, range)| cx.may_hold(range.len()))
        {
            let (atoms, count) = (&mut *list, range.len());
            cx.world.offload_bulk(count.saturating_sub(atoms.capacity()), || atoms.reserve(count));
            table.samples.read_in_parts(cx, range, |_, points| {
                atoms.extend(points.iter().copied().map(Atom::from))
            });
            cx.send_list(0, &list);
        }
    }
}

pub struct ArraySet {
    range: Range,
}

class! {
    /// Writes a list into an array: `array set NAME ONSET`.
    ArraySet as "array set" {
        new(arguments: &[Atom]);
        inlets {
            /// What to write.
            values {
                /// Writes these from the onset on. What does not fit is dropped.
                list(values: &[Atom]) => set,
            }
            /// Where the range starts.
            onset {
                /// The index of its first point.
                float(onset: f32) => range.onset.set,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        state { range.name, range.onset }
    }
}

impl ArraySet {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        Ok(Self { range: Range::new(cx, arguments)? })
    }

    fn set(&self, cx: &mut MessageContext, values: &[Atom]) {
        if let Some(array) = self.range.array(cx) {
            array.write(cx, self.range.within(array.size(cx)), values);
        }
    }
}

pub struct ArrayQuantile {
    range: Range,
}

class! {
    /// Reads an array as a histogram and finds a quantile: `array quantile NAME ONSET COUNT`.
    ArrayQuantile as "array quantile" {
        new(arguments: &[Atom]);
        inlets {
            /// Asks for a quantile.
            share {
                /// A share of the whole from 0 to 1, where 0.5 gives the median.
                float(share: f32) => find,
            }
            /// Where the range starts.
            onset {
                /// The index of its first point.
                float(onset: f32) => range.onset.set,
            }
            /// How long the range is.
            count {
                /// A number of points, or -1 for all the rest.
                float(count: f32) => range.count.set,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        outlets {
            /// Where that share is reached, counted from the onset.
            index,
        }
        state { range.name, range.onset, range.count }
    }
}

impl ArrayQuantile {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        Ok(Self { range: Range::new(cx, arguments)? })
    }

    fn find(&self, cx: &mut MessageContext, share: f32) {
        if let Some(index) = self.range.scan(cx, |weights, _| quantile(weights, share)) {
            cx.send_float(0, index);
        }
    }
}

pub struct ArrayRandom {
    range: Range,
    state: Cell<u32>,
}

/// The seed of the newest `[array random]`. Pd steps this series once for each that it makes.
struct Seeds(Cell<u32>);

impl Default for Seeds {
    fn default() -> Self {
        Self(Cell::new(584_926_371))
    }
}

class! {
    /// Picks an index by chance, with the points as weights: `array random NAME ONSET COUNT`.
    ArrayRandom as "array random" {
        new(arguments: &[Atom]);
        inlets {
            /// Asks for the result.
            onset {
                /// Picks an index.
                bang() => pick,
                /// Has the range start at this index, then acts as a bang does.
                float(onset: f32) => start_at,
                /// Restarts the series of picks. The same seed gives the same series.
                seed(seed: f32) => seed,
            }
            /// How long the range is.
            count {
                /// A number of points, or -1 for all the rest.
                float(count: f32) => range.count.set,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        outlets {
            /// The pick, counted from the onset.
            index,
        }
        state { range.name, range.onset, range.count, state }
    }
}

impl ArrayRandom {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let Seeds(seed) = cx.singleton();
        seed.set(seed.get().wrapping_mul(435_898_247).wrapping_add(938_284_287));
        Ok(Self { range: Range::new(cx, arguments)?, state: seed.clone() })
    }

    fn seed(&self, _: &mut MessageContext, seed: f32) {
        self.state.set(seed as i64 as u32);
    }

    fn start_at(&self, cx: &mut MessageContext, onset: f32) {
        self.range.onset.set(onset);
        self.pick(cx);
    }

    fn pick(&self, cx: &mut MessageContext) {
        let state = self.state.get().wrapping_mul(472_940_017).wrapping_add(832_416_023);
        if let Some(index) =
            self.range.scan(cx, |weights, _| quantile(weights, state as f32 / 2_f32.powi(32)))
        {
            self.state.set(state);
            cx.send_float(0, index);
        }
    }
}

pub struct ArrayMinMax {
    range: Range,
    /// 1 to look for the greatest, -1 for the least.
    sign: f32,
}

class! {
    /// Finds the greatest or least point of an array: `array max NAME ONSET COUNT`.
    ArrayMinMax as "array max" | "array min" {
        new(arguments: &[Atom]);
        inlets {
            /// Asks for the result.
            onset {
                /// Searches the range.
                bang() => find,
                /// Has the range start at this index, then acts as a bang does.
                float(onset: f32) => start_at,
            }
            /// How long the range is.
            count {
                /// A number of points, or -1 for all the rest.
                float(count: f32) => range.count.set,
            }
            /// Which array to use.
            array {
                /// Its name.
                symbol(name: Symbol) => range.name.set,
                /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                pointer(scalar: Pointer) => range.point_at,
            }
        }
        outlets {
            /// The value found.
            value,
            /// Where it first occurs in the array, or -1 if the range is empty.
            index,
        }
        state { range.name, range.onset, range.count }
    }
}

impl ArrayMinMax {
    /// What Pd starts its search from, and so gives for an empty range.
    const WORST: f32 = -1e30;

    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let sign = if cx.name == "array max" { 1.0 } else { -1.0 };
        Ok(Self { range: Range::new(cx, arguments)?, sign })
    }

    fn start_at(&self, cx: &mut MessageContext, onset: f32) {
        self.range.onset.set(onset);
        self.find(cx);
    }

    fn find(&self, cx: &mut MessageContext) {
        let sign = self.sign;
        let found = self.range.scan(cx, |points, onset| {
            let mut lanes = [Self::WORST; 8];
            let (runs, rest) = points.as_chunks::<8>();
            let mut keep_greatest = |run: &[f32]| {
                for (best, point) in lanes.iter_mut().zip(run) {
                    *best = if sign * point > *best { sign * point } else { *best };
                }
            };
            runs.iter().for_each(|run| keep_greatest(run));
            keep_greatest(rest);
            let best = lanes.into_iter().fold(Self::WORST, f32::max);
            let place = points.iter().position(|&point| point == sign * best);
            let place = place.filter(|_| best > Self::WORST);
            place.map_or((sign * Self::WORST, -1.0), |at| (points[at], (onset + at) as f32))
        });
        if let Some((value, index)) = found {
            cx.send_float(1, index);
            cx.send_float(0, value);
        }
    }
}
