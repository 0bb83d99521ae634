//! Signals that travel by name. Whether one arrives in this block or the next is up to the sort order.

use super::prelude::*;
use crate::dsp::{self, Chunk, LANES};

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

    fn find<T: Object + Declared>(&self, site: &Site, name: Symbol) {
        let (class, frames) = (T::CLASS.names[0], site.format().frames);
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
        self.holder.set(fitting.map(|other| other.node.id));
    }

    #[inline(always)]
    fn get<'a, T: Object>(&self, site: &Site<'a>) -> Option<&'a T> {
        site.world.node(self.holder.get()?)?.get()
    }
}

struct Sender {
    bus: Store<Bus>,
}

class! {
    /// Offers a signal to any number of `[receive~]` boxes of the same name.
    Sender as "send~" | "s~" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// The signal to offer.
            input: Signal {}
        }
        state { bus }
        hooks { signal: Self }
    }
}

impl Sender {
    fn new(creation: &mut Creation, name: Symbol) -> Self {
        creation.bind(name, 0);
        Self { bus: Store::default() }
    }
}

impl Kernel for Sender {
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
                set(name: Symbol) => set,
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
    }
}

impl Kernel for Receiver {
    fn prepare(&self, link: &mut Link) {
        self.set(link, self.sender.name.get());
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

struct Catch {
    bus: Store<Bus>,
}

class! {
    /// Gives the sum of all `[throw~]` boxes of the same name.
    Catch as "catch~" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Its name, which takes no messages.
            name: Hidden {}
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
    fn new(creation: &mut Creation, name: Symbol) -> Self {
        creation.bind(name, 0);
        Self { bus: Store::default() }
    }
}

impl Kernel for Catch {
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
                set(name: Symbol) => set,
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
    }
}

impl Kernel for Throw {
    const TAKES_GAIN: bool = true;

    fn prepare(&self, link: &mut Link) {
        self.set(link, self.catch.name.get());
        link.shares(Resource::Catch, self.catch.holder.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, site, lane) in batch.objects::<Self>() {
            let (input, gain) = (lane.input(0), (lane.input_count() > 1).then(|| lane.input(1)));
            if input.is_silent() || gain.is_some_and(|gain| gain.is_silent()) {
                continue;
            }
            let Some(catch) = this.catch.get::<Catch>(&site) else { continue };
            let mut bus = catch.bus.edit(&site);
            if bus.constant.take().is_some() {
                bus.chunks.fill([0.0; LANES]);
            }
            let sums = bus.chunks.iter_mut().zip(input.chunks());
            match gain.map_or(Ok(1.0), |gain| gain.constant().ok_or(gain)) {
                Ok(gain) => {
                    for (sum, input) in sums {
                        (load(simd, sum) + load(simd, input) * gain).store_array(sum);
                    }
                }
                Err(gains) => {
                    for ((sum, input), gain) in sums.zip(gains.chunks()) {
                        (load(simd, sum) + load(simd, input) * load(simd, gain)).store_array(sum);
                    }
                }
            }
        }
    }
}
