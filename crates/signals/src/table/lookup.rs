//! `[tabread~]` and `[tabread4~]`: reads at any index, without and with interpolation.
//!
//! `[tabread4~]` sleeps while its index is constant, until that or any array changes.

use super::common::{made_from_an_array_name, one_array_for_each_channel, set_to_an_array};
use crate::prelude::*;
use santoor_dsp::{Chunk, interpolate};
use santoor_exec::pool::Input;
use santoor_runtime::shared::mirror::Fetcher;
use santoor_runtime::shared::table::TableRef;
use std::cell::Ref;

/// Names the points that a block reads of an array that an external has.
fn fetch_block(fetcher: &mut Fetcher, indices: Input, onsets: Option<Input>) {
    // Which end NaN leads to depends on the processor.
    fetcher.around([0.0, f64::INFINITY]);
    let indices = indices.samples().iter().copied().map(f64::from);
    match onsets.filter(|it| it.constant() != Some(0.0)).map(Input::samples) {
        Some(onsets) => {
            fetcher.around(indices.zip(onsets).map(|(it, onset)| it + f64::from(*onset)))
        }
        None => fetcher.around(indices),
    }
}

pub struct TabRead {
    table: TableRef,
}

class! {
    /// Reads an array at the whole number below each sample of the index.
    TabRead as "tabread~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Kept within the array. Each channel of a wire is read by itself.
            index: Signal {
                /// Reads other arrays, a channel for each.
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

impl Kernel for TabRead {
    const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;
    const RUN_AHEAD: RunAhead = RunAhead::Always;
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let (Some(table), index) = (self.table.get(cx), call.operands[0]) else { return 0.0 };
        let samples = table.samples.read_where(cx, move |it| it.around([index.into()]));
        samples.get(index as usize).or(samples.last()).copied().unwrap_or(0.0)
    }

    one_array_for_each_channel!(prepare_to_read);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let indices = lane.input(0);
            let fetch = move |fetcher: &mut Fetcher| fetch_block(fetcher, indices, None);
            let table = this.table.get(&cx).map(|table| table.samples.read_where(&cx, fetch));
            let samples = table.as_deref().map_or(&[][..], Vec::as_slice);
            let last = samples.last().copied().unwrap_or(0.0);
            let value = |index: u32| samples.get(index as usize).copied().unwrap_or(last);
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

pub struct TabRead4 {
    table: TableRef,
}

class! {
    /// Reads an array between its points. The index runs from 1 to two below the array's size.
    TabRead4 as "tabread4~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Where to read, in samples. Each channel of a wire is read by itself.
            index: Signal {
                /// Reads other arrays, a channel for each.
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
fn read_with_onsets<S: Simd>(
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

/// Reads with no onsets, for an array of up to [`MAX_EXACT_POINTS`].
#[inline(always)]
fn read_without_onsets<S: Simd>(simd: S, samples: &[f32], indices: &[Chunk], out: &mut [Chunk]) {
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

impl TabRead4 {
    #[inline(always)]
    fn points<'a>(
        &self,
        cx: &'a NodeContext,
        indices: Input,
        onsets: Input,
    ) -> Option<Ref<'a, Vec<f32>>> {
        let fetch = move |fetcher: &mut Fetcher| fetch_block(fetcher, indices, Some(onsets));
        Some(self.table.get(cx)?.samples.read_where(cx, fetch))
    }
}

impl Kernel for TabRead4 {
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let table = this.points(&cx, lane.input(0), lane.input(1));
            let samples = table.as_deref().map_or(&[][..], Vec::as_slice);
            let places = lane.input(0).samples().iter().zip(lane.input(1).samples());
            for (out, (&index, &onset)) in lane.output(0).samples().iter_mut().zip(places) {
                *out = read_once(samples, index, onset);
            }
        }
    });
    const SLEEP: Sleep = Sleep::OnceConstant;
    const WAKES_ON: Option<WakeReason> = Some(WakeReason::Array);
    const RUN_AHEAD: RunAhead = RunAhead::Always;
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let [index, onset, _] = call.operands;
        let fetch = move |it: &mut Fetcher| it.around([f64::from(index) + f64::from(onset)]);
        let table = self.table.get(cx).map(|table| table.samples.read_where(cx, fetch));
        table.map_or(0.0, |samples| read_once(&samples, index, onset))
    }

    one_array_for_each_channel!(prepare_to_read);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let (indices, onsets, out) = (lane.input(0), lane.input(1), lane.output(0));
            let table = this.points(&cx, indices, onsets);
            let samples = table.as_deref().map_or(&[][..], Vec::as_slice);
            match (indices.constant(), onsets.constant()) {
                (Some(..=1.0), Some(0.0)) if samples.len() > 3 => out.set_constant(samples[1]),
                (Some(index), Some(onset)) => out.set_constant(read_once(samples, index, onset)),
                (_, Some(0.0)) if samples.len() <= MAX_EXACT_POINTS => {
                    read_without_onsets(simd, samples, indices.chunks(), out.chunks())
                }
                _ => read_with_onsets(
                    simd,
                    samples,
                    (indices.chunks(), onsets.chunks()),
                    out.chunks(),
                ),
            }
        }
    }
}

made_from_an_array_name!(TabRead, TabRead4);
set_to_an_array!(TabRead, TabRead4);
