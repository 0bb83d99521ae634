//! Signals that travel by name. Whether one arrives in this block or the next is up to the sort order.

use crate::prelude::*;
use crate::snake::channel_count;
use santoor_dsp::across_voices::interleaved::{self, CREW};
use santoor_dsp::{self as dsp, BLOCK, Chunk, LANES, Samples};
use santoor_exec::voice_group::Role;
use std::cell::RefMut;

pub const CLASSES: &[&Class] = &[Sender::CLASS, Receiver::CLASS, Catch::CLASS, Throw::CLASS];

/// One block that waits for its readers.
#[derive(Default)]
struct Bus {
    chunks: Vec<Chunk>,
    /// If set, it stands for the samples.
    constant: Option<f32>,
}

state_fields!(Bus { chunks });

impl Bus {
    fn fit(&mut self, frames: usize) {
        self.chunks.resize(frames.div_ceil(LANES), [0.0; LANES]);
    }
}

/// The far end of a bus, which is a `T`. As in Pd, it is looked up only on `set` and on a rebuild.
struct Partner {
    name: Cell<Symbol>,
    holder: Cell<Option<NodeId>>,
}

impl Partner {
    fn new(name: Symbol) -> Self {
        Self { name: Cell::new(name), holder: Cell::new(None) }
    }

    /// A twin pairs with the far end's twin for the same channel.
    fn find<T: Object + Declared + Kernel>(&self, site: &Site, name: Symbol) {
        let (class, frames, (_, channel)) =
            (T::CLASS.names[0], site.format().frames, site.leader());
        let found = site.find::<T>(name).map(|(node, _)| Site { node, ..*site });
        let fitting = found.filter(|other| other.format().frames == frames);
        if found.is_none() && name != Symbol::EMPTY {
            site.error(format_args!("there is no [{class} {}]", site.text(name)));
        } else if found.is_some() && fitting.is_none() {
            site.error(format_args!(
                "[{class} {}] has another block size; give both the same",
                site.text(name)
            ));
        }
        self.name.set(name);
        let has_channel =
            |other: &Site| other.node.get::<T>().is_some_and(|it| channel < it.channels(other, 1));
        self.holder.set(fitting.filter(has_channel).map(|other| other.twin(channel).node.id));
    }

    #[inline(always)]
    fn get<'a, T: Object>(&self, site: &Site<'a>) -> Option<&'a T> {
        site.world.node(self.holder.get()?)?.get()
    }
}

#[derive(Default)]
struct Sender {
    bus: Store<Bus>,
    width: Cell<usize>,
}

class! {
    /// Offers a signal to any number of `[receive~]` boxes of the same name.
    Sender as "send~" | "s~" {
        new(name: Symbol = Symbol::EMPTY, channels: f32 = 1.0);
        inlets {
            /// The signal to offer.
            input: Signal {
                /// Changes the number of channels.
                channels(count: f32) => set_width,
            }
        }
        state { bus }
        hooks { signal: Self }
    }
}

impl Sender {
    fn new(creation: &mut Creation, name: Symbol, channels: f32) -> Self {
        creation.bind(name, 0);
        Self { bus: Store::default(), width: channel_count(channels).into() }
    }

    fn set_width(&self, cx: &mut Context, channels: f32) {
        self.width.set(channel_count(channels));
        cx.world.replan();
    }
}

impl Kernel for Sender {
    const HAS_SAMPLE: bool = true;

    fn sample(&self, site: &Site, _: &Format, [input, _]: [f32; 2]) -> f32 {
        self.bus.edit(site).constant = Some(dsp::flush(input));
        0.0
    }

    fn channels(&self, _: &Site, _: usize) -> usize {
        self.width.get()
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        Some(Box::<Self>::default())
    }

    fn prepare(&self, link: &mut Link) {
        self.bus.edit(link).fit(link.format.frames);
        link.changes(Resource::Send, Some(link.node.id));
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, site, lane) in batch.objects::<Self>() {
            let mut bus = this.bus.edit(&site);
            bus.constant = lane.input(0).constant().map(dsp::flush);
            if bus.constant.is_none() {
                copy_flushed(simd, lane.input(0).samples(), bus.chunks.as_flattened_mut());
            }
        }
    }
}

struct Receiver {
    sender: Partner,
}

class! {
    /// Gives the signal of the `[send~]` of the same name.
    Receiver as "receive~" | "r~" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Chooses the source.
            control {
                /// Listens to another name.
                set(name: Symbol = Symbol::EMPTY) => set,
            }
        }
        outlets {
            /// The signal.
            out: Signal,
        }
        state { sender.name }
        hooks { signal: Self }
    }
}

impl Receiver {
    fn new(_: &mut Creation, name: Symbol) -> Self {
        Self { sender: Partner::new(name) }
    }

    fn set(&self, site: &Site, name: Symbol) {
        self.sender.find::<Sender>(site, name);
        site.tell_twins();
    }
}

impl Kernel for Receiver {
    const HAS_SAMPLE: bool = true;

    fn sample(&self, site: &Site, _: &Format, _: [f32; 2]) -> f32 {
        let bus = self.sender.get::<Sender>(site).map(|sender| sender.bus.read(site));
        bus.and_then(|bus| bus.constant.or_else(|| Some(bus.chunks.first()?[0]))).unwrap_or(0.0)
    }

    fn channels(&self, site: &Site, _: usize) -> usize {
        site.find::<Sender>(self.sender.name.get()).map_or(1, |(_, sender)| sender.width.get())
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { sender: Partner::new(Symbol::EMPTY) }))
    }

    fn prepare(&self, link: &mut Link) {
        let leader = link.leader().0.node.get::<Self>().unwrap_or(self);
        self.sender.find::<Sender>(link, leader.sender.name.get());
        link.shares(Resource::Send, self.sender.holder.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, site, mut lane) in batch.objects::<Self>() {
            match this.sender.get::<Sender>(&site).map(|sender| sender.bus.read(&site)).as_deref() {
                Some(Bus { constant: None, chunks }) => copy(simd, chunks, lane.output(0).chunks()),
                bus => lane.output(0).set_constant(bus.and_then(|bus| bus.constant).unwrap_or(0.0)),
            }
        }
    }
}

#[derive(Default)]
struct Catch {
    bus: Store<Bus>,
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
        state { bus }
        hooks { signal: Self }
    }
}

impl Catch {
    fn new(creation: &mut Creation, name: Symbol, channels: f32) -> Self {
        creation.bind(name, 0);
        Self { bus: Store::default(), width: channel_count(channels).into() }
    }

    fn set_width(&self, cx: &mut Context, channels: f32) {
        self.width.set(channel_count(channels));
        cx.world.replan();
    }

    #[inline(always)]
    fn bus_of<'a>(site: &'a Site, holder: Option<NodeId>) -> Option<RefMut<'a, Bus>> {
        Some(site.world.node(holder?)?.get::<Self>()?.bus.edit(site))
    }
}

impl Kernel for Catch {
    fn channels(&self, _: &Site, _: usize) -> usize {
        self.width.get()
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        Some(Box::<Self>::default())
    }

    fn prepare(&self, link: &mut Link) {
        self.bus.edit(link).fit(link.format.frames);
        link.changes(Resource::Catch, Some(link.node.id));
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, site, mut lane) in batch.objects::<Self>() {
            let mut bus = this.bus.edit(&site);
            match bus.constant.replace(0.0) {
                Some(silence) => lane.output(0).set_constant(silence),
                None => copy_flushed(simd, bus.chunks.as_flattened(), lane.output(0).samples()),
            }
        }
    }
}

struct Throw {
    catch: Partner,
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
        hooks { signal: Self }
    }
}

impl Throw {
    fn new(_: &mut Creation, name: Symbol) -> Self {
        Self { catch: Partner::new(name) }
    }

    fn set(&self, site: &Site, name: Symbol) {
        self.catch.find::<Catch>(site, name);
        site.tell_twins();
    }
}

impl Kernel for Throw {
    const RUNS_ABREAST: bool = true;
    const SLEEP: Sleep = Sleep::InSilence;
    const HEEDS: Option<Change> = Some(Change::Setting);
    const TAKES_GAIN: bool = true;

    fn channels(&self, _: &Site, widest_input: usize) -> usize {
        widest_input
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { catch: Partner::new(Symbol::EMPTY) }))
    }

    fn prepare(&self, link: &mut Link) {
        let leader = link.leader().0.node.get::<Self>().unwrap_or(self);
        self.catch.find::<Catch>(link, leader.catch.name.get());
        link.shares(Resource::Catch, self.catch.holder.get());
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
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let (mut terms, mut holder, mut done) = (None, None, 0);
        for (crew, objects) in crews.each::<Self>() {
            let gain = crew.inputs.get(1);
            if !desk.is_handed(&crew.inputs[0])
                || matches!(gain, Some(gain) if gain.role != Role::Level && desk.moving(simd, gain) != 0)
            {
                continue;
            }
            let bus = |lane| objects.get(lane).catch.holder.get();
            let edition = crews.world.changes.edition(Change::Setting);
            let [strays] = crew
                .memo
                .recall(simd, (edition, []), move |lane, []| [f32::from(bus(lane) != bus(0))]);
            if strays.map(f32::to_bits) == [0; CREW] && *holder.get_or_insert(bus(0)) == bus(0) {
                let mut weights = [1.0; CREW];
                if let Some(gain) = gain {
                    weights = desk.levels(simd, gain);
                }
                if crew.size() < CREW {
                    weights[crew.size()..].fill(0.0);
                }
                let term = (desk.sheet(&crew.inputs[0]), weights);
                terms = Some([
                    term,
                    terms.map_or((term.0, [0.0; CREW]), |[earlier, _]: [_; 2]| earlier),
                ]);
                done |= crew.nodes(!0);
            }
        }
        if let Some(terms) = terms
            && let Some(mut bus) = Catch::bus_of(&crews.world.host(), holder.flatten())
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
        for (index, stored) in self.chunks.iter_mut().enumerate() {
            let mut sum = [if is_empty { splat(simd, 0.0) } else { load(simd, stored) }];
            term.add_to(&mut sum, index);
            sum[0].store_array(stored);
        }
    }
}
