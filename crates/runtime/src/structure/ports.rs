//! The boxes inside a canvas that are its ports from outside.

use crate::prelude::*;
use crate::signal::{Batch, Format, Kernel};
use fearless_simd::Simd;
use santoor_dsp::Chunk;
use santoor_dsp::reblock::{Crossing, Upsampling};

pub struct Inlet;

class! {
    /// A message inlet of this subpatch or abstraction.
    Inlet as "inlet" {
        new();
        inlets {
            /// The inlet on the parent.
            outside: Hidden {
                /// Passes through unchanged.
                anything(message: Message) => pass,
            }
        }
        outlets {
            /// What the parent sent.
            message,
        }
    }
}

impl Inlet {
    fn new(creation: &mut Creation) -> Self {
        creation.canvas().inlets.borrow_mut().push(creation.node.id);
        Self
    }

    #[inline(always)]
    fn pass(&self, cx: &mut Context, message: Message) {
        cx.send(0, message);
    }
}

pub struct Outlet;

class! {
    /// A message outlet of this subpatch or abstraction.
    Outlet as "outlet" {
        new();
        inlets {
            /// What to send to the parent.
            message {
                /// Passes through unchanged.
                anything(message: Message) => pass,
            }
        }
        outlets {
            /// The outlet on the parent.
            outside: Hidden,
        }
    }
}

impl Outlet {
    fn new(creation: &mut Creation) -> Self {
        creation.canvas().outlets.borrow_mut().push(creation.node.id);
        Self
    }

    #[inline(always)]
    fn pass(&self, cx: &mut Context, message: Message) {
        cx.send(0, message);
    }
}

/// Buffers a signal port of a canvas that has its own block size. Any other is just a wire.
pub struct Gateway {
    pub crossing: Store<Crossing>,
    pub method: Upsampling,
}

impl Gateway {
    fn new(site: &Site, method: Option<Atom>) -> Self {
        let method = match method.and_then(Atom::symbol) {
            Some(name) if name == Symbol::of("pad") => Upsampling::Pad,
            Some(name) if name == Symbol::of("lin") || name == Symbol::of("linear") => {
                Upsampling::Linear
            }
            // The default before Pd 0.44.
            None if site.world.compatibility.get() < 44 => Upsampling::Pad,
            _ => Upsampling::Hold,
        };
        Self { crossing: Store::default(), method }
    }

    fn twin(&self) -> Self {
        Self { crossing: Store::default(), method: self.method }
    }
}

pub struct SignalInlet {
    gateway: Gateway,
    forwards: bool,
}

class! {
    /// A signal inlet of this subpatch or abstraction. The argument is `fwd`, or how to upsample:
    /// `hold`, `lin` or `pad`.
    SignalInlet as "inlet~" {
        new(mode: Option<Atom>);
        inlets {
            /// The inlet on the parent. A number from inside is what it gives with no signal wired in.
            outside: Signal {
                /// Leaves by the right outlet, if the argument is `fwd`.
                anything(message: Message) => forward,
            }
        }
        outlets {
            /// The parent's signal.
            signal: Signal,
            /// The parent's messages other than floats.
            messages,
        }
        state { gateway.crossing }
        hooks { signal: Self, shared: gateway }
    }
}

impl SignalInlet {
    fn new(creation: &mut Creation, mode: Option<Atom>) -> Self {
        creation.canvas().inlets.borrow_mut().push(creation.node.id);
        Self {
            gateway: Gateway::new(creation, mode),
            forwards: mode == Some(Symbol::of("fwd").into()),
        }
    }

    fn forward(&self, cx: &mut Context, message: Message) {
        if self.forwards {
            cx.send(1, message);
        } else {
            cx.error(
                "it got a message that is no number; write [inlet~ fwd] to pass such messages on",
            );
        }
    }
}

impl Kernel for SignalInlet {
    const HAS_SAMPLE: bool = true;
    const LEAD: usize = usize::MAX;

    #[inline(always)]
    fn sample(&self, site: &Site, _: &Format, _: [f32; 2]) -> f32 {
        self.gateway.crossing.edit(site).read_sample()
    }

    fn samples(&self, site: &Site, _: &Format, _: &[Chunk; 2], out: &mut [f32]) {
        self.gateway.crossing.edit(site).read(out);
    }

    fn channels(&self, _: &Site, widest_input: usize) -> usize {
        widest_input
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { gateway: self.gateway.twin(), forwards: false }))
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        for (this, site, mut lane) in batch.objects::<Self>() {
            this.gateway.crossing.edit(&site).read(lane.output(0).samples());
        }
    }
}

pub struct SignalOutlet {
    gateway: Gateway,
}

class! {
    /// A signal outlet of this subpatch or abstraction. The argument says how to upsample: `hold`,
    /// `lin` or `pad`.
    SignalOutlet as "outlet~" {
        new(mode: Option<Atom>);
        inlets {
            /// The signal for the parent.
            signal: Signal {}
        }
        state { gateway.crossing }
        hooks { signal: Self, shared: gateway }
    }
}

impl SignalOutlet {
    fn new(creation: &mut Creation, mode: Option<Atom>) -> Self {
        creation.canvas().outlets.borrow_mut().push(creation.node.id);
        Self { gateway: Gateway::new(creation, mode) }
    }
}

impl Kernel for SignalOutlet {
    const HAS_SAMPLE: bool = true;
    const LEAD: usize = usize::MAX;

    #[inline(always)]
    fn sample(&self, site: &Site, _: &Format, [input, _]: [f32; 2]) -> f32 {
        self.gateway.crossing.edit(site).add_sample(input);
        0.0
    }

    fn samples(&self, site: &Site, _: &Format, [input, _]: &[Chunk; 2], out: &mut [f32]) {
        self.gateway.crossing.edit(site).add_samples(&input[..out.len()]);
    }

    fn channels(&self, _: &Site, widest_input: usize) -> usize {
        widest_input
    }

    fn twin(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { gateway: self.gateway.twin() }))
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        for (this, site, lane) in batch.objects::<Self>() {
            this.gateway.crossing.edit(&site).add(lane.input(0).samples());
        }
    }
}
