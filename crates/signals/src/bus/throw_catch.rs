//! `[throw~]` and `[catch~]`: a summing bus, with any number of writers and one reader.
//!
//! A `[throw~]` takes over the `[*~]` before it as its gain. It sleeps while its input or gain is
//! silent, and runs across voices if it gets an interleaved block, with one bus and constant gains.

use super::buffer::{Bus, BusRef};
use crate::prelude::*;
use crate::snake::channel_count;
use santoor_dsp::across_voices::interleaved::{self, GROUP_VOICES};
use santoor_dsp::{BLOCK, Chunk, Samples};
use santoor_exec::voice_group::Role;
use std::cell::RefMut;

#[derive(Default)]
pub struct Catch {
    bus: StateCell<Bus>,
    width: Cell<usize>,
}

class! {
    /// Gives the sum of all `[throw~]` boxes of the same name.
    Catch as "catch~" {
        new(name: Symbol = Symbol::EMPTY, channels: f32 = 1.0);
        inlets {
            /// Sets it up.
            control {
                /// Changes the number of channels.
                channels(count: f32) => set_width,
            }
        }
        outlets {
            /// The sum.
            out: Signal,
        }
        state { bus, width }
        hooks { signal: Kernel }
    }
}

impl Catch {
    fn new(cx: &mut BuildContext, name: Symbol, channels: f32) -> Self {
        cx.bind(name, 0);
        Self { bus: StateCell::default(), width: channel_count(channels).into() }
    }

    fn set_width(&self, cx: &mut MessageContext, channels: f32) {
        self.width.set(channel_count(channels));
        cx.world.replan();
    }

    #[inline(always)]
    fn bus_of<'a>(cx: &'a NodeContext, holder: Option<NodeId>) -> Option<RefMut<'a, Bus>> {
        Some(cx.world.node(holder?)?.get::<Self>()?.bus.edit(cx))
    }
}

impl Kernel for Catch {
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let mut bus = self.bus.edit(cx);
        let sum = bus.sample(call.frame);
        bus.edit_sample(call.frame, |_| 0.0);
        santoor_dsp::flush(sum)
    }

    fn channels(&self, _: &NodeContext, _: usize) -> usize {
        self.width.get()
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::<Self>::default())
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        self.bus.edit(cx).fit(cx.format.frames);
        cx.changes(Resource::Catch, Some(cx.node.id));
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let mut bus = this.bus.edit(&cx);
            match bus.constant.replace(0.0) {
                Some(silence) => lane.output(0).set_constant(silence),
                None => copy_flushed(simd, bus.chunks.as_flattened(), lane.output(0).samples()),
            }
        }
    }
}

pub struct Throw {
    pub(super) catch: BusRef,
}

class! {
    /// Adds a signal to the `[catch~]` of the same name.
    Throw as "throw~" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// The signal to add.
            input: Signal {
                /// Throws to another name.
                set(name: Symbol = Symbol::EMPTY) => set,
            }
        }
        state { catch.name }
        hooks { signal: Kernel }
    }
}

impl Throw {
    fn new(_: &mut BuildContext, name: Symbol) -> Self {
        Self { catch: BusRef::new(name) }
    }

    fn set(&self, cx: &NodeContext, name: Symbol) {
        self.catch.find::<Catch>(cx, name);
        cx.sync_channel_instances();
    }
}

impl Kernel for Throw {
    const RUNS_ACROSS_VOICES: bool = true;
    const SLEEP: Sleep = Sleep::InSilence;
    const WAKES_ON: Option<WakeReason> = Some(WakeReason::Setting);
    const TAKES_GAIN: bool = true;
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        if let Some(mut bus) = Catch::bus_of(cx, self.catch.holder.get()) {
            bus.edit_sample(call.frame, |sum| sum + call.operands[0]);
        }
        0.0
    }

    fn channels(&self, _: &NodeContext, widest_input: usize) -> usize {
        widest_input
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { catch: BusRef::new(Symbol::EMPTY) }))
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        let (primary_cx, channel) = cx.primary();
        let primary = primary_cx.node.get::<Self>().unwrap_or(self);
        self.catch.find::<Catch>(cx, primary.catch.name.get());
        if primary.catch.get::<Catch>(cx).is_some_and(|catch| catch.width.get() == channel) {
            primary_cx.warn(format_args!(
                "its [catch~] takes only {channel} of the channels in its wire; give that box a larger count"
            ));
        }
        cx.adds_to(Resource::Catch, self.catch.holder.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (host, frames) = (batch.world.host(), batch.format.frames);
        let bus_of = |holder| Catch::bus_of(&host, holder);
        // The sum for one bus stays in registers for as long as the boxes throw to that one.
        let (mut holder, mut sums) = (None, [splat(simd, 0.0); GROUP]);
        for (this, _, lane) in batch.seldom_read_objects::<Self>() {
            let Some(term) = Term::of(&lane) else { continue };
            if frames != BLOCK {
                if let Some(mut bus) = bus_of(this.catch.holder.get()) {
                    bus.add_term(simd, &term);
                }
                continue;
            }
            if this.catch.holder.get() != holder {
                if let Some(mut bus) = bus_of(holder) {
                    bus.add_block(sums);
                }
                (holder, sums) = (this.catch.holder.get(), [splat(simd, 0.0); GROUP]);
            }
            term.add_to(&mut sums, 0);
        }
        if let Some(mut bus) = bus_of(holder) {
            bus.add_block(sums);
        }
    }

    #[inline(always)]
    fn run_across_voices<S: Simd>(simd: S, buffers: &mut PlanBuffers, groups: &GroupTask) -> u32 {
        let (mut terms, mut holder, mut done) = (None, None, 0);
        for (group, objects) in groups.each::<Self>() {
            let gain = group.inputs.get(1);
            if !buffers.is_interleaved(&group.inputs[0])
                || matches!(gain, Some(gain) if gain.role != Role::Scalar && buffers.varying(simd, gain) != 0)
            {
                continue;
            }
            let bus = |lane| objects.get(lane).catch.holder.get();
            let generation = groups.world.wake_counters.generation(WakeReason::Setting);
            let [has_other_bus] =
                group.cache.get_or_compute(simd, (generation, []), move |lane, []| {
                    [f32::from(bus(lane) != bus(0))]
                });
            if has_other_bus.map(f32::to_bits) == [0; GROUP_VOICES]
                && *holder.get_or_insert(bus(0)) == bus(0)
            {
                let mut weights = [1.0; GROUP_VOICES];
                if let Some(gain) = gain {
                    weights = buffers.scalars(simd, gain);
                }
                if group.size() < GROUP_VOICES {
                    weights[group.size()..].fill(0.0);
                }
                let term = (buffers.interleaved(&group.inputs[0]), weights);
                terms = Some([
                    term,
                    terms.map_or((term.0, [0.0; GROUP_VOICES]), |[earlier, _]: [_; 2]| earlier),
                ]);
                done |= group.nodes(!0);
            }
        }
        if let Some(terms) = terms
            && let Some(mut bus) = Catch::bus_of(&groups.world.host(), holder.flatten())
        {
            bus.add_block(load_group(simd, &interleaved::mix(simd, terms)));
        }
        done
    }
}

/// What one `[throw~]` adds: its input times a number, or times another signal.
struct Term<'a> {
    input: &'a [Chunk],
    gain: Samples<'a>,
}

impl<'a> Term<'a> {
    /// `None` for silence.
    #[inline(always)]
    fn of(lane: &Lane<'a>) -> Option<Self> {
        if lane.input(0).is_silent() {
            return None;
        }
        let gain = match lane.input_count() {
            1 => Samples::Constant(1.0),
            _ if lane.input(1).is_silent() => return None,
            _ => lane.input(1).read(),
        };
        Some(Self { input: lane.input(0).chunks(), gain })
    }

    /// Adds one of its groups of `K` vectors.
    #[inline(always)]
    fn add_to<S: Simd, const K: usize>(&self, sums: &mut [Floats<S>; K], group: usize) {
        let simd = sums[0].simd;
        let parts = sums.iter_mut().zip(&self.input.as_chunks::<K>().0[group]);
        match self.gain {
            Samples::Constant(gain) => {
                for (sum, input) in parts {
                    *sum = load(simd, input).mul_add(gain, *sum);
                }
            }
            Samples::Varying(gains) => {
                for ((sum, input), gain) in parts.zip(&gains.as_chunks::<K>().0[group]) {
                    *sum = load(simd, input).mul_add(load(simd, gain), *sum);
                }
            }
        }
    }
}

impl Bus {
    #[inline(always)]
    fn add_block<S: Simd>(&mut self, mut sums: [Floats<S>; GROUP]) {
        let Some(stored) = self.chunks.first_chunk_mut() else { return };
        if self.constant.take().is_none() {
            for (sum, stored) in sums.iter_mut().zip(&*stored) {
                *sum += load(sum.simd, stored);
            }
        }
        store_group(sums, stored);
    }

    #[inline(always)]
    fn add_term<S: Simd>(&mut self, simd: S, term: &Term) {
        let is_empty = self.constant.take().is_some();
        // The bus may have been fitted to the next plan already.
        for (index, stored) in self.chunks.iter_mut().take(term.input.len()).enumerate() {
            let mut sum = [if is_empty { splat(simd, 0.0) } else { load(simd, stored) }];
            term.add_to(&mut sum, index);
            sum[0].store_array(stored);
        }
    }
}
