//! Signal classes that read and write arrays.

use crate::prelude::*;
use santoor_dsp::{Chunk, interpolate};
use santoor_runtime::shared::table::TableRef;

pub const CLASSES: &[&Class] = &[
    Lookup::CLASS,
    SmoothLookup::CLASS,
    Player::CLASS,
    Recorder::CLASS,
    BlockWriter::CLASS,
    BlockReader::CLASS,
];

/// A position that no array reaches.
const STOPPED: usize = usize::MAX;

/// Copies what there is, and silence for the rest.
#[inline(always)]
fn copy_padded(from: &[f32], to: &mut [f32]) {
    let (filled, rest) = to.split_at_mut(from.len().min(to.len()));
    filled.copy_from_slice(&from[..filled.len()]);
    rest.fill(0.0);
}

/// The part of a kernel that gives each array a channel. The fields are those of a new twin.
macro_rules! one_array_for_each_channel {
    ($prepare:ident $(, $field:ident: $start:expr)*) => {
        const REPEATS_CHANNELS: bool = true;

        fn channels(&self, cx: &NodeContext, widest_input: usize) -> usize {
            let has_sound_to_give = cx.node.shape().outlets.iter().any(|port| port.0.is_signal());
            self.table.channels().min(if has_sound_to_give { usize::MAX } else { widest_input })
        }

        fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
            Some(Box::new(Self { table: TableRef::new(Symbol::EMPTY) $(, $field: $start)* }))
        }

        fn prepare(&self, cx: &mut PrepareContext) {
            self.table.follow(cx, |primary: &Self| &primary.table).$prepare(cx);
        }
    };
}

/// A box and its twins.
fn each_channel<'a, T: Object>(
    cx: NodeContext<'a>,
    table: &TableRef,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    (0..table.channels()).filter_map(move |channel| cx.channel_instance(channel).node.get())
}

struct Lookup {
    table: TableRef,
}

class! {
    /// Reads an array at the whole number below each sample of the index.
    Lookup as "tabread~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Kept within the array.
            index: Signal {
                /// Reads another array.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        outlets {
            /// The values.
            out: Signal,
        }
        state { table.name, table.further }
        hooks { signal: Kernel }
    }
}

impl Kernel for Lookup {
    const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;

    one_array_for_each_channel!(prepare_to_read);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let table = this.table.get(&cx).map(|table| table.samples.read(&cx));
            let samples = table.as_deref().map_or(&[][..], Vec::as_slice);
            let last = samples.last().copied().unwrap_or(0.0);
            let value = |index: u32| samples.get(index as usize).copied().unwrap_or(last);
            let indices = lane.input(0);
            if let Some(index) = indices.constant() {
                lane.output(0).set_constant(value(index as u32));
                continue;
            }
            for (out, index) in lane.output(0).chunks().iter_mut().zip(indices.chunks()) {
                let whole = load(simd, index).to_int_precise::<Ints<S>>().max(0).cast_unsigned();
                for (out, index) in out.iter_mut().zip(std::hint::black_box(&whole.to_array())) {
                    *out = value(*index);
                }
            }
        }
    }
}

struct SmoothLookup {
    table: TableRef,
}

class! {
    /// Reads an array between its points. The index runs from 1 to two below the array's size.
    SmoothLookup as "tabread4~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Where to read, in samples.
            index: Signal {
                /// Reads another array.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
            /// Added to the index without rounding, which keeps a long array sounding clean.
            onset: Signal {}
        }
        outlets {
            /// The values.
            out: Signal,
        }
        state { table.name, table.further }
        hooks { signal: Kernel }
    }
}

/// Splits a position into whole samples and the rest.
#[inline(always)]
fn split<S: Simd>(position: Floats<S>) -> (Ints<S>, Floats<S>) {
    const FAR: f32 = 1e9;
    let position = position.max(-FAR).min(FAR);
    let whole = position.floor();
    (whole.to_int(), position - whole)
}

#[inline(always)]
fn read_between<S: Simd>(
    simd: S,
    samples: &[f32],
    (indices, onsets): (&[Chunk], &[Chunk]),
    out: &mut [Chunk],
) {
    let last = samples.len() as i32 - 3;
    interpolate::read::<S, false>(
        simd,
        samples,
        out,
        #[inline(always)]
        |chunk| {
            let ((whole, part), (onset_whole, onset_part)) =
                (split(load(simd, &indices[chunk])), split(load(simd, &onsets[chunk])));
            let (carry, between) = split(part + onset_part);
            let whole = whole + onset_whole + carry;
            let capped = whole.simd_gt(last).select(splat(simd, 1.0), between);
            let fractions = whole.simd_lt(1).select(splat(simd, 0.0), capped);
            ((whole.max(1) - 1).cast_unsigned(), fractions)
        },
    );
}

/// The longest array whose every index is a whole number in f32.
const MAX_EXACT_POINTS: usize = 1 << f32::MANTISSA_DIGITS;

/// The same with no onsets, for an array of up to [`MAX_EXACT_POINTS`].
#[inline(always)]
fn read_plainly<S: Simd>(simd: S, samples: &[f32], indices: &[Chunk], out: &mut [Chunk]) {
    let last = (samples.len() as i32 - 3) as f32;
    interpolate::read::<S, false>(
        simd,
        samples,
        out,
        #[inline(always)]
        |chunk| {
            let place = load(simd, &indices[chunk]).max(1.0);
            let whole = place.min(last).to_int::<Ints<S>>();
            (whole.cast_unsigned() - 1, (place - whole.to_float::<Floats<S>>()).min(1.0))
        },
    );
}

/// The same for one place, as a voice that is not playing asks for.
#[inline(always)]
fn read_once(samples: &[f32], index: f32, onset: f32) -> f32 {
    let last = samples.len() as f64 - 3.0;
    let place = (f64::from(index) + f64::from(onset)).max(1.0);
    let whole = place.min(last).floor();
    let start = (whole as u32 as usize).wrapping_sub(1);
    let points = samples.get(start..).and_then(|rest| rest.first_chunk());
    points.map_or(0.0, |&points| interpolate::one(points, (place - whole).min(1.0) as f32))
}

impl Kernel for SmoothLookup {
    const SLEEP: Sleep = Sleep::OnceConstant;
    const WAKES_ON: Option<WakeReason> = Some(WakeReason::Array);

    one_array_for_each_channel!(prepare_to_read);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let table = this.table.get(&cx).map(|table| table.samples.read(&cx));
            let samples = table.as_deref().map_or(&[][..], Vec::as_slice);
            let (indices, onsets, out) = (lane.input(0), lane.input(1), lane.output(0));
            match (indices.constant(), onsets.constant()) {
                (Some(..=1.0), Some(0.0)) if samples.len() > 3 => out.set_constant(samples[1]),
                (Some(index), Some(onset)) => out.set_constant(read_once(samples, index, onset)),
                (_, Some(0.0)) if samples.len() <= MAX_EXACT_POINTS => {
                    read_plainly(simd, samples, indices.chunks(), out.chunks())
                }
                _ => read_between(simd, samples, (indices.chunks(), onsets.chunks()), out.chunks()),
            }
        }
    }
}

struct Player {
    table: TableRef,
    position: Cell<usize>,
    end: Cell<usize>,
    /// Whether the bang for the longest of several arrays has yet to come.
    is_awaited: Cell<bool>,
}

class! {
    /// Plays an array once, sample for sample.
    Player as "tabplay~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Starts and stops it.
            control {
                /// Plays from a position, for a number of samples or to the end. A bang plays it all.
                list(start: f32 = 0.0, length: f32 = 0.0) => play,
                /// Stops without a bang.
                stop() => stop,
                /// Plays another array.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        outlets {
            /// The sound.
            out: Signal,
            /// Bangs at the end.
            done,
        }
        state { table.name, table.further, position, end, is_awaited }
        hooks { signal: Kernel, tick: announce }
    }
}

impl Player {
    fn new(_: &mut BuildContext, array: Symbol, further: &[Atom]) -> Self {
        let (position, end) = (Cell::new(STOPPED), Cell::new(STOPPED));
        Self {
            table: TableRef::for_channels(array, further),
            position,
            end,
            is_awaited: Cell::new(false),
        }
    }

    fn play(&self, cx: &mut MessageContext, start: f32, length: f32) {
        let end =
            if length >= 1.0 { (start as usize).saturating_add(length as usize) } else { STOPPED };
        for channel in each_channel::<Self>(**cx, &self.table) {
            channel.position.set(start as usize);
            channel.end.set(end);
        }
        self.is_awaited.set(true);
    }

    fn stop(&self, cx: &mut MessageContext) {
        each_channel::<Self>(**cx, &self.table).for_each(|channel| channel.position.set(STOPPED));
    }

    fn announce(&self, cx: &mut MessageContext) {
        let (node_cx, _) = cx.primary();
        let primary = node_cx.node.get::<Self>().unwrap_or(self);
        let is_over =
            each_channel::<Self>(node_cx, &primary.table).all(|it| it.position.get() == STOPPED);
        if primary.table.channels() == 1 || is_over && primary.is_awaited.take() {
            cx.on_behalf_of(node_cx.node).send_bang(1);
        }
    }
}

impl Kernel for Player {
    one_array_for_each_channel!(prepare_to_read, position: Cell::new(STOPPED), end: Cell::new(STOPPED), is_awaited: Cell::new(false));

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let table = this.table.get(&cx).map(|table| table.samples.read(&cx));
            let left = table.as_ref().and_then(|samples| {
                samples.get(this.position.get()..this.end.get().min(samples.len()))
            });
            let Some(left @ [_, ..]) = left else {
                lane.silence();
                continue;
            };
            copy_padded(left, lane.output(0).samples());
            if left.len() > frames {
                this.position.set(this.position.get() + frames);
            } else {
                this.position.set(STOPPED);
                cx.defer_tick();
            }
        }
    }
}

struct Recorder {
    table: TableRef,
    position: Cell<usize>,
}

class! {
    /// Records a signal into an array, until that is full.
    Recorder as "tabwrite~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// The signal to record.
            input: Signal {
                /// Records from the array's start.
                bang(position: f32 = 0.0) => start,
                /// Records from a position, in samples.
                start(position: f32 = 0.0) => start,
                /// Stops recording.
                stop() => stop,
                /// Records into another array.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        state { table.name, table.further, position }
        hooks { signal: Kernel }
    }
}

impl Recorder {
    fn new(_: &mut BuildContext, array: Symbol, further: &[Atom]) -> Self {
        Self { table: TableRef::for_channels(array, further), position: Cell::new(STOPPED) }
    }

    fn start(&self, cx: &mut MessageContext, position: f32) {
        each_channel::<Self>(**cx, &self.table).for_each(|it| it.position.set(position as usize));
    }

    fn stop(&self, cx: &mut MessageContext) {
        each_channel::<Self>(**cx, &self.table).for_each(|it| it.position.set(STOPPED));
    }
}

impl Kernel for Recorder {
    one_array_for_each_channel!(prepare_to_write, position: Cell::new(STOPPED));

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, cx, lane) in
            batch.objects::<Self>().filter(|(this, ..)| this.position.get() != STOPPED)
        {
            let Some(mut samples) = this.table.get(&cx).map(|table| table.samples.edit(&cx)) else {
                continue;
            };
            let room = samples.get_mut(this.position.get()..).unwrap_or_default();
            copy_flushed(simd, lane.input(0).samples(), room);
            this.position.set(if room.len() > frames {
                this.position.get() + frames
            } else {
                STOPPED
            });
        }
    }
}

struct BlockWriter {
    table: TableRef,
}

class! {
    /// Writes each block of a signal over the start of an array.
    BlockWriter as "tabsend~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// The signal to write.
            input: Signal {
                /// Writes to another array.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        state { table.name, table.further }
        hooks { signal: Kernel }
    }
}

impl Kernel for BlockWriter {
    const HAS_SAMPLE: bool = true;

    fn sample(&self, cx: &NodeContext, _: &Format, [input, _]: [f32; 2]) -> f32 {
        self.table.get(cx).inspect(|table| table.samples.edit(cx)[0] = santoor_dsp::flush(input));
        0.0
    }

    one_array_for_each_channel!(prepare_to_write);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, lane) in batch.objects::<Self>() {
            if let Some(table) = this.table.get(&cx) {
                copy_flushed(simd, lane.input(0).samples(), &mut table.samples.edit(&cx));
            }
        }
    }
}

struct BlockReader {
    table: TableRef,
}

class! {
    /// Gives the start of an array as every block of a signal.
    BlockReader as "tabreceive~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Chooses the array.
            control {
                /// Reads another array.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        outlets {
            /// The array's start, with zeros if it is shorter than a block.
            out: Signal,
        }
        state { table.name, table.further }
        hooks { signal: Kernel }
    }
}

impl Kernel for BlockReader {
    const HAS_SAMPLE: bool = true;

    fn sample(&self, cx: &NodeContext, _: &Format, _: [f32; 2]) -> f32 {
        self.table.get(cx).map_or(0.0, |table| table.samples.read(cx)[0])
    }

    one_array_for_each_channel!(prepare_to_read);

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            match this.table.get(&cx) {
                Some(table) => copy_padded(&table.samples.read(&cx), lane.output(0).samples()),
                None => lane.silence(),
            }
        }
    }
}

macro_rules! made_from_an_array_name {
    ($($type:ty),+) => {$(
        impl $type {
            fn new(_: &mut BuildContext, array: Symbol, further: &[Atom]) -> Self {
                Self { table: TableRef::for_channels(array, further) }
            }
        }
    )+};
}

macro_rules! set_to_an_array {
    ($($type:ty),+) => {$(
        impl $type {
            fn set(&self, cx: &mut MessageContext, array: Symbol, further: &[Atom]) {
                self.table.set_all(cx, array, further);
            }
        }
    )+};
}

made_from_an_array_name!(Lookup, SmoothLookup, BlockWriter, BlockReader);
set_to_an_array!(Lookup, SmoothLookup, Player, Recorder, BlockWriter, BlockReader);
