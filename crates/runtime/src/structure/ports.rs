//! The boxes inside a canvas that are its ports from outside.

use crate::prelude::*;
use crate::signal::{Batch, Kernel, RunAhead};
use fearless_simd::Simd;
use santoor_dsp::reblock::{ReblockBuffer, Upsampling};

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
    fn new(cx: &mut BuildContext) -> Self {
        cx.canvas().inlets.borrow_mut().push(cx.node.id);
        Self
    }

    #[inline(always)]
    fn pass(&self, cx: &mut MessageContext, message: Message) {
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
    fn new(cx: &mut BuildContext) -> Self {
        cx.canvas().outlets.borrow_mut().push(cx.node.id);
        Self
    }

    #[inline(always)]
    fn pass(&self, cx: &mut MessageContext, message: Message) {
        cx.send(0, message);
    }
}

/// Buffers a signal port of a canvas that has its own block size. Any other is just a wire.
pub struct ReblockPort {
    pub buffer: StateCell<ReblockBuffer>,
    pub method: Upsampling,
}

impl ReblockPort {
    fn new(cx: &NodeContext, method: Option<Atom>) -> Self {
        let method = match method.and_then(Atom::symbol) {
            Some(name) if name == Symbol::of("pad") => Upsampling::Pad,
            Some(name) if name == Symbol::of("lin") || name == Symbol::of("linear") => {
                if cx.world.settings.exact { Upsampling::ExactLinear } else { Upsampling::Linear }
            }
            // The default before Pd 0.44.
            None if cx.world.status.compatibility.get() < 44 => Upsampling::Pad,
            _ => Upsampling::Hold,
        };
        Self { buffer: StateCell::default(), method }
    }

    fn new_channel_instance(&self) -> Self {
        Self { buffer: StateCell::default(), method: self.method }
    }
}

pub struct SignalInlet {
    port: ReblockPort,
    forwards: bool,
}

class! {
    /// A signal inlet of this subpatch or abstraction. The argument says how to upsample: `hold`,
    /// `lin` or `pad`. With `fwd`, it is no error that nothing takes its messages.
    SignalInlet as "inlet~" {
        new(modes: &[Atom]);
        inlets {
            /// The inlet on the parent. A number from inside is what it gives with no signal wired in.
            outside: Signal {
                /// Leaves by the right outlet.
                anything(message: Message) => forward,
            }
        }
        outlets {
            /// The parent's signal.
            signal: Signal,
            /// The parent's messages other than floats.
            messages,
        }
        state { port.buffer }
        hooks { signal: Kernel, shared: port }
    }
}

impl SignalInlet {
    fn new(cx: &mut BuildContext, modes: &[Atom]) -> Self {
        cx.canvas().inlets.borrow_mut().push(cx.node.id);
        let forward = Symbol::of("fwd").into();
        let method = modes.iter().copied().find(|mode| *mode != forward);
        Self { port: ReblockPort::new(cx, method), forwards: modes.contains(&forward) }
    }

    fn forward(&self, cx: &mut MessageContext, message: Message) {
        if self.forwards || cx.world.has_wire_from(cx.node, 1) {
            cx.send(1, message);
        } else {
            cx.error(
                "it got a message that is no number; wire its right outlet to pass such messages on",
            );
        }
    }
}

impl Kernel for SignalInlet {
    const RUN_AHEAD: RunAhead = RunAhead::FAR;

    fn channels(&self, _: &NodeContext, widest_input: usize) -> usize {
        widest_input
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { port: self.port.new_channel_instance(), forwards: false }))
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            this.port.buffer.edit(&cx).read(lane.output(0).samples());
        }
    }
}

pub struct SignalOutlet {
    port: ReblockPort,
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
        state { port.buffer }
        hooks { signal: Kernel, shared: port }
    }
}

impl SignalOutlet {
    fn new(cx: &mut BuildContext, mode: Option<Atom>) -> Self {
        cx.canvas().outlets.borrow_mut().push(cx.node.id);
        Self { port: ReblockPort::new(cx, mode) }
    }
}

impl Kernel for SignalOutlet {
    const RUN_AHEAD: RunAhead = RunAhead::FAR;

    fn channels(&self, _: &NodeContext, widest_input: usize) -> usize {
        widest_input
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { port: self.port.new_channel_instance() }))
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        for (this, cx, lane) in batch.objects::<Self>() {
            this.port.buffer.edit(&cx).add(lane.input(0).samples());
        }
    }
}
