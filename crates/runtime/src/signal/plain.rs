//! The plain tier: slices in, slices out, one node at a time, compiled once.

use super::format::Format;
use super::properties::{RunAhead, Sensitivity, Sleep};
use crate::model::{Call, NodeContext, Object, PrepareContext, Task};
use santoor_exec::pool::{Output, Ports};
use std::any::TypeId;

/// The signal side of a class. Name it in the class's table as `hooks { signal: PlainKernel }`.
pub trait PlainKernel: Object + Sized {
    /// Raise it if the object magnifies rounding errors in its inputs, as a comparison does.
    const SENSITIVITY: Sensitivity = Sensitivity::Linear;

    /// Whether it keeps nothing from block to block, so that one box can serve every channel of a
    /// multichannel signal.
    const SERVES_ALL_CHANNELS: bool = false;

    /// With `Always`, a call may get up to 64 frames where the canvas's block has fewer, which is far faster.
    const RUN_AHEAD: RunAhead = RunAhead::Never;

    /// Computes one block, on the audio thread. It must write every output, and must not allocate.
    /// It cannot send a message: [`NodeContext::defer_tick`] has the `tick` hook do that.
    fn process(&self, cx: &NodeContext<'_>, buffers: &mut Buffers<'_>);

    /// Called whenever the signal graph is rebuilt: the time to look up names and to size buffers.
    /// It must not allocate if nothing has changed.
    fn prepare(&self, _cx: &mut PrepareContext<'_>) {}

    /// How many channels it works on, given the most that any input has.
    fn channels(&self, _cx: &NodeContext<'_>, widest_input: usize) -> usize {
        if Self::SERVES_ALL_CHANNELS { widest_input } else { 1 }
    }

    /// An object of its own for each channel after the first, unless one box serves all.
    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        None
    }

    /// `Some` if one call needs all channels at once. Its inputs are then the channels of each wire in turn, and its
    /// outputs are this many channels of its first outlet. Go by the counts of [`Buffers`] in `process`, since the
    /// last plan plays until a new one is ready.
    fn whole_wires(&self) -> Option<usize> {
        None
    }
}

/// One node's signals for one block. Inputs are its signal and scalar inlets, and outputs its signal
/// outlets, each counted from 0.
pub struct Buffers<'a> {
    pub format: Format,
    /// The same signals in whole vectors, for code that is shared with a SIMD kernel.
    pub ports: Ports<'a>,
}

impl<'a> Buffers<'a> {
    #[inline]
    pub fn input_count(&self) -> usize {
        self.ports.input_count()
    }

    #[inline]
    pub fn output_count(&self) -> usize {
        self.ports.output_count()
    }

    #[inline]
    pub fn input(&self, index: usize) -> &'a [f32] {
        self.ports.input(index).samples()
    }

    /// The value of every sample of an input, if it is known to be constant, as a scalar inlet always is.
    #[inline]
    pub fn constant_input(&self, index: usize) -> Option<f32> {
        self.ports.input(index).constant()
    }

    /// True if an input is known to be a constant 0.
    #[inline]
    pub fn is_silent(&self, input: usize) -> bool {
        self.ports.input(input).is_silent()
    }

    /// Holds stale samples until it is written.
    #[inline]
    pub fn output(&mut self, index: usize) -> &mut [f32] {
        self.ports.output(index).samples()
    }

    /// The first `N` outputs, to write together.
    #[inline]
    pub fn outputs<const N: usize>(&mut self) -> [&mut [f32]; N] {
        self.ports.outputs().map(Output::samples)
    }

    /// Writes an output without touching its samples, which also lets the nodes after it sleep.
    #[inline]
    pub fn set_constant(&mut self, output: usize, value: f32) {
        self.ports.output(output).set_constant(value);
    }

    /// Sets every output to a constant 0.
    #[inline]
    pub fn silence(&mut self) {
        self.ports.silence();
    }
}

impl Call {
    pub fn of_plain<K: PlainKernel>() -> Self {
        Self {
            id: TypeId::of::<K>(),
            runner: |_, _| Box::new(run::<K>),
            group_runner: None,
            exact_runner: None,
            takes_gain: false,
            reads_half: false,
            sensitivity: K::SENSITIVITY,
            run_ahead: K::RUN_AHEAD,
            sleep: Sleep::Never,
            wakes_on: None,
        }
    }
}

fn run<K: PlainKernel>(task: &mut Task<'_>) {
    let format = *task.format;
    for (object, cx, lane) in task.batch::<false>().objects::<K>() {
        object.process(&cx, &mut Buffers { format, ports: lane.ports });
    }
}

/// Part of `class!`. It cannot be a blanket `impl`, since `Kernel` has one.
#[doc(hidden)]
#[macro_export]
macro_rules! signal_of_plain_kernel {
    ($type:ty) => {
        const _: () = {
            use $crate::prelude::{NodeContext, Object};
            use $crate::signal::{Call, PlainKernel, PrepareContext, Routine, Signal};

            impl Signal for $type {
                fn routine(&self) -> Routine {
                    Routine::Call(Call::of_plain::<Self>())
                }

                fn prepare(&self, cx: &mut PrepareContext<'_>) {
                    PlainKernel::prepare(self, cx);
                }

                fn channels(&self, cx: &NodeContext<'_>, widest_input: usize) -> usize {
                    PlainKernel::channels(self, cx, widest_input)
                }

                fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
                    PlainKernel::new_channel_instance(self)
                }

                fn whole_wires(&self) -> Option<usize> {
                    PlainKernel::whole_wires(self)
                }

                fn repeats_channels(&self) -> bool {
                    <Self as PlainKernel>::SERVES_ALL_CHANNELS
                }
            }
        };
    };
}
