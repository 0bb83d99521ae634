//! The box that holds an array, however it was written, and the messages to its name.

use super::contents::{self, may_scan};
use crate::data::record;
use crate::gui::appearance::{ARRAY_ATOMS, Appearance};
use rustc_hash::FxHasher;
use santoor_files as files;
use santoor_patch::atom::number;
use santoor_runtime::OPENING_WORK;
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;
use std::f64::consts::TAU;
use std::hash::Hasher;
use std::io::Write;

const DEFAULT_SIZE: usize = 100;
const DEFAULT_CYCLE: usize = 4096;
/// What `[tabosc4~]` needs beyond a cycle.
const GUARD_POINTS: usize = 3;
/// A sine takes as long as filling this many points.
const SINE_WORK: usize = 8;

pub struct ArrayDefine {
    pub(crate) table: Table,
    pub(crate) appearance: StateCell<Appearance>,
    name: Cell<Symbol>,
    /// Only `[array define]` can be wired.
    has_ports: bool,
}

/// How many arrays have been made without a name.
#[derive(Default)]
struct UnnamedCount(Cell<u32>);

class! {
    /// Holds a row of numbers under a name: `array define [-k] NAME SIZE`, or `table NAME SIZE`,
    /// which has no ports. The size is 100 unless it is given.
    ArrayDefine as "array define" | "array d" | "array" | "table" | "#array" {
        new(arguments: &[Atom]);
        inlets {
            /// Takes the same messages as the array's name.
            contents {
                /// An index, then the values to store from there on.
                list(index_and_values: &[Atom]) => store,
                /// Gives a pointer to it, for boxes with `-s`.
                bang() => give_pointer,
                /// Sends that pointer to a name.
                send(name: Symbol) => send_pointer,
                /// Sets every point to one value.
                const(value: f32 = 0.0) => fill,
                /// Changes the size. New points are 0.
                resize(size: f32) => resize,
                /// Scales the points so that the largest is this far from 0, or else 1.
                normalize(peak: f32 = 1.0) => normalize,
                /// A power of two, then the strengths of sine partials from the first. The array
                /// becomes one cycle of that length, plus three points for `[tabosc4~]`.
                sinesum(length_and_strengths: &[Atom]) => sum_sines,
                /// Like `sinesum` with cosines, where the first strength is a constant offset.
                cosinesum(length_and_strengths: &[Atom]) => sum_cosines,
                /// Fills the array from a text file of numbers.
                read(file: Symbol) => read,
                /// Saves the array as a text file, a number to a line.
                write(file: Symbol) => write,
                /// Gives the array another name.
                rename(name: Symbol) => rename,
                /// Reports the name and size.
                print() => describe,
                /// Sets the left, top, right and bottom of its graph. The panel uses the top and the bottom.
                bounds(values: Message) => set_appearance,
                /// Gives its graph ticks in the panel: the index of one, the distance between two, and how many make a long one.
                xticks(values: Message) => set_appearance,
                /// The same for values.
                yticks(values: Message) => set_appearance,
                /// Labels its graph in the panel: the value at which the labels stand, and then their indices.
                xlabel(values: Message) => set_appearance,
                /// The same for values, from the index at which they stand.
                ylabel(values: Message) => set_appearance,
                /// Has the panel draw it as points with 0, or else as a line.
                style(values: Message) => set_appearance,
                /// Sets the width of its line in the panel.
                width(values: Message) => set_appearance,
                /// Sets its colour in the panel, by three digits for red, green and blue.
                color(values: Message) => set_appearance,
                /// Hides it in the panel with 0, or else shows it.
                vis(values: Message) => set_appearance,
                /// The same for its name.
                visname(values: Message) => set_appearance,
                /// Keeps it from being drawn in with 0, or else allows that.
                edit(values: Message) => set_appearance,
                /// Only changes whether Pd saves the points with the patch.
                keep() => ignore,
                /// Only opens a window in Pd.
                arrayviewlistnew() => ignore,
                /// Only closes a window in Pd.
                arrayviewclose() => ignore,
            }
        }
        outlets {
            /// A pointer to the array, whose template is `float-array` and whose field is `z`.
            pointer [outlet_count],
        }
        state { table.samples, name, appearance }
        hooks { shared: table, restore: restore_saved, kinds: hide_inlet, retire: release }
    }
}

/// What follows the flags of `[array define]`, which concern only saving and drawing.
fn without_flags<'a>(cx: &NodeContext, mut atoms: &'a [Atom]) -> &'a [Atom] {
    while let [Atom::Symbol(flag), rest @ ..] = atoms {
        atoms = match (cx.text(*flag).as_str(), rest) {
            ("-k", _) => rest,
            ("-yrange" | "-pix", [Atom::Float(_), Atom::Float(_), rest @ ..]) => rest,
            (flag, _) if flag.starts_with('-') => {
                cx.error(format_args!("`{flag}` is left out; the flags are -k, -yrange and -pix"));
                rest
            }
            _ => break,
        };
    }
    atoms
}

impl ArrayDefine {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        if let ("array", [Atom::Symbol(function), ..]) = (cx.name, arguments) {
            return Err(format!(
                "[array] has no function `{}`; use define, size, sum, get, set, quantile, random, max or min",
                cx.text(*function)
            ));
        }
        let has_ports = cx.name.starts_with("array");
        let arguments = if has_ports { without_flags(cx, arguments) } else { arguments };
        let (name, rest) = match arguments {
            [Atom::Symbol(name), rest @ ..] => (*name, rest),
            // An unfilled `$1`.
            [Atom::Float(0.0), rest @ ..] if !has_ports => (Self::invent_name(cx), rest),
            _ => (Self::invent_name(cx), arguments),
        };
        let size = rest.first().and_then(|size| size.float()).filter(|size| *size >= 1.0);
        let size = size.map_or(DEFAULT_SIZE, |size| size as usize);
        let size = if cx.may_resize_shared(0, size) { size } else { 1 };
        cx.bind(name, 0);
        // A signal box may have been waiting for this name.
        cx.world.reprepare();
        let table = Table::new(cx.world.zeros(size));
        Ok(Self {
            table,
            appearance: Appearance::new(cx, ARRAY_ATOMS),
            name: Cell::new(name),
            has_ports,
        })
    }

    fn invent_name(cx: &NodeContext) -> Symbol {
        let UnnamedCount(count) = cx.singleton();
        cx.intern(&format!("table{}", count.replace(count.get() + 1)))
    }

    fn outlet_count(&self) -> usize {
        self.has_ports.into()
    }

    fn hide_inlet(&self, shape: &mut Shape) {
        if !self.has_ports {
            shape.set_kinds(&[PortKind::Hidden], &[]);
        }
    }

    fn restore_saved(&self, cx: &mut MessageContext, record: &[Atom]) {
        if cx.refuses_external_record(record) {
            return;
        }
        let mut hasher = FxHasher::with_seed(self.table.samples.saved_hash.get() as usize);
        // A longer array with the same values at its start counts as unchanged.
        if record.iter().skip(1).any(|value| *value != Atom::Float(0.0))
            && record[0].float().is_some()
        {
            record
                .iter()
                .rev()
                .skip_while(|it| **it == Atom::Float(0.0))
                .for_each(|it| it.digest(&mut hasher));
            self.table.samples.saved_hash.set(hasher.finish());
        }
        cx.receive(0, Message::from_words(record));
    }

    fn give_pointer(&self, cx: &mut MessageContext) {
        cx.send(0, Message::Pointer(record::pointer_to(cx.node.id)));
    }

    fn send_pointer(&self, cx: &mut MessageContext, name: Symbol) {
        record::send_pointer(cx, name, record::pointer_to(cx.node.id));
    }

    fn release(&self, cx: &NodeContext) {
        let _shrinking_is_never_refused = cx.may_resize_shared(self.table.samples.capacity(cx), 0);
        self.table.replace(cx, vec![0.0]);
        if self.table.feeds_signals.get() {
            cx.world.reprepare();
        }
    }

    fn size(&self, cx: &NodeContext) -> usize {
        self.table.samples.length(cx)
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn set_appearance(&self, cx: &mut MessageContext, message: Message) {
        self.appearance.edit(cx).note(message);
    }

    fn store(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let Some((index, values)) = atoms.split_first() else { return };
        let index = index.float().unwrap_or(0.0);
        // Values before the start of the array are dropped, like those after its end.
        if let Some(values) = values.get(-index as usize..) {
            let size = self.size(cx);
            contents::write_atoms(cx, &self.table, size.min(index as usize)..size, values);
        }
    }

    fn fill(&self, cx: &mut MessageContext, value: f32) {
        if may_scan(cx, self.size(cx)) {
            contents::rewrite(cx, &self.table, 1, |samples| samples.fill(value));
        }
    }

    fn resize(&self, cx: &mut MessageContext, size: f32) {
        contents::resize(cx, &self.table, size as usize);
    }

    fn normalize(&self, cx: &mut MessageContext, wanted: f32) {
        if !may_scan(cx, self.size(cx)) {
            return;
        }
        contents::rewrite(cx, &self.table, 4, |samples| {
            let peak = contents::peak(samples);
            if peak > 0.0 {
                let gain = f64::from(if wanted > 0.0 { wanted } else { 1.0 }) / f64::from(peak);
                samples.iter_mut().for_each(|sample| *sample = (f64::from(*sample) * gain) as f32);
            }
        });
    }

    fn sum_sines(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.sum_partials(cx, atoms, |index, phase| ((index + 1.0) * phase).sin());
    }

    fn sum_cosines(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.sum_partials(cx, atoms, |index, phase| (index * phase).cos());
    }

    fn sum_partials(
        &self,
        cx: &NodeContext,
        atoms: &[Atom],
        partial: impl Fn(f64, f64) -> f64 + Send,
    ) {
        let Some((length, strengths @ [_, ..])) = atoms.split_first() else {
            return cx.error("give a length and then the strength of at least one partial");
        };
        let cycle = match length.float().unwrap_or(0.0) as i32 {
            0 => DEFAULT_CYCLE,
            length => 1 << length.max(1).ilog2(),
        };
        let size = cycle + GUARD_POINTS;
        if !contents::resize(cx, &self.table, size)
            || !cx.spend((size.saturating_mul(strengths.len()) as u64).min(1 << 40) as usize)
        {
            return;
        }
        contents::rewrite(cx, &self.table, SINE_WORK * strengths.len(), move |samples| {
            for (point, sample) in samples.iter_mut().enumerate() {
                let phase = point as f64 * TAU / cycle as f64;
                *sample = strengths.iter().enumerate().fold(0.0, |sum, (index, strength)| {
                    sum + f64::from(strength.float().unwrap_or(0.0)) * partial(index as f64, phase)
                }) as f32;
            }
        });
    }

    fn read(&self, cx: &mut MessageContext, file: Symbol) {
        let (size, capacity) = (self.size(cx), self.table.samples.capacity(cx));
        let parse = |text: String| {
            let (mut values, mut samples) = (leading_numbers(&text), vec![0.0; size]);
            samples.fill_with(|| values.next().unwrap_or(0.0));
            samples
        };
        if let Some(samples) = cx.read_text_file(&cx.text(file), parse) {
            let _shrinking_is_never_refused = cx.may_resize_shared(capacity, size);
            self.table.replace(cx, samples);
        }
    }

    fn write(&self, cx: &mut MessageContext, file: Symbol) {
        let size = self.size(cx);
        if cx.world.suppresses_side_effects() || !cx.spend(OPENING_WORK) || !may_scan(cx, size) {
            return;
        }
        let Some(path) = cx.file_to_write(&cx.text(file)) else { return };
        let samples = self.table.samples.copy(cx, 0..size, size);
        let written = cx.world.offload(|| {
            files::write_file(&path, |output| {
                samples
                    .into_iter()
                    .try_for_each(|sample| writeln!(output, "{}", number::show(sample.into())))
            })
        });
        if let Err(error) = written {
            cx.error(format_args!("cannot write {}: {error}", path.display()));
        }
    }

    fn rename(&self, cx: &mut MessageContext, name: Symbol) {
        if self.table.feeds_signals.get() && cx.world.is_dsp_on() && name != self.name.get() {
            cx.warn(format_args!(
                "signal boxes go on using the array that was {} until they look names up again; send them `set`",
                cx.text(self.name.get())
            ));
        }
        cx.unbind(self.name.replace(name));
        cx.bind(name, 0);
    }

    fn describe(&self, cx: &mut MessageContext) {
        let size = self.size(cx);
        cx.warn(format_args!("the array {} has {size} points", cx.text(self.name.get())));
    }
}

/// Like C's `scanf`, stops where the text is no number, even inside a word such as `3;`.
fn leading_numbers(text: &str) -> impl Iterator<Item = f32> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (after, value) = nom::number::complete::double::<_, ()>(rest.trim_start()).ok()?;
        rest = after;
        Some(value as f32)
    })
}
