//! What the planner knows of a kernel, apart from its code.

use super::format::Format;
use crate::id::NodeId;
use santoor_exec::fused::Operation;
use std::hash::Hash;

/// The kinds of thing that signal boxes share by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Array,
    DelayLine,
    Send,
    Catch,
    /// Where `[print~]` writes, so that its lines keep their order.
    Console,
    /// The sum of every `[dac~]`.
    Output,
    /// All that expressions share besides arrays: variables and the random series.
    Variable,
    /// What externals may share behind the patch's back.
    NativeState,
}

/// A box's use of something shared. The scheduler keeps Pd's order between an exclusive use and
/// any other, and is free to batch the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub resource: Resource,
    /// The box that holds it. `None` stands for any of its kind.
    pub holder: Option<NodeId>,
    pub exclusive: bool,
}

/// One of the boxes that a kernel with its [own layout](super::OwnLayout) computes.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainMember {
    pub node: NodeId,
    /// For each of its signal inlets.
    pub inputs: Vec<ChainInput>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChainInput {
    Unwired,
    /// The kernel's next inputs. `is_shared` says that Pd would keep the signal for a later box.
    Outside {
        channels: usize,
        is_shared: bool,
    },
    /// An outlet of an earlier member, which nothing else reads.
    Member {
        node: NodeId,
        outlet: usize,
    },
}

/// When a node need not be computed.
#[derive(Clone, Copy, PartialEq)]
pub enum Sleep {
    Never,
    /// From when its outputs are constant until an input changes, or for its `Kernel::WAKES_ON`.
    OnceConstant,
    /// While any input is silent.
    InSilence,
}

/// Whether one call may compute several blocks of a canvas that runs many for each of its parent's.
#[derive(Clone, Copy, PartialEq)]
pub enum RunAhead {
    Never,
    /// Its samples are the same however they are cut into blocks. A call has up to 64 frames.
    Always,
    /// A call may be longer still, and is faster so if no more than its first few inputs have wires.
    Far {
        wired_inputs: usize,
    },
    /// Along with the other users of its delay line, and up to their `Kernel::max_run_ahead`.
    WithinDelay,
}

impl RunAhead {
    /// However it is wired.
    pub const FAR: Self = Self::Far { wired_inputs: usize::MAX };
}

/// One of the calls that a kernel's recurrence makes in each frame.
pub struct SampleCall<'a> {
    pub format: &'a Format,
    /// Which call it is, counted from 0.
    pub index: usize,
    /// Its place in the canvas's block.
    pub frame: usize,
    pub operands: [f32; 3],
}

/// How much a box may make of a tiny error in a signal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sensitivity {
    /// No more than of the signal itself.
    #[default]
    Linear,
    /// Much more in places, as a logarithm does near zero.
    Nonlinear,
    /// Its output jumps.
    Discontinuous,
}

#[derive(Clone, Copy)]
pub enum Term {
    Input(usize),
    Constant(f32),
    /// The result of an earlier step.
    Step(usize),
}

#[derive(Default)]
pub struct Formula {
    pub steps: Vec<(Term, Operation, Term)>,
    pub outputs: Vec<Term>,
}
