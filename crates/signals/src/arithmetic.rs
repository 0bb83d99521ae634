//! Signal classes that only say which operations they stand for. The scheduler joins neighbours
//! into one chain.

use crate::prelude::*;
use santoor_exec::fused::Operation;
use santoor_runtime::MAX_CHANNELS;
use santoor_runtime::class::table::Shape;
use santoor_runtime::signal::{Routine, Signal};

/// A class's right inlet, which takes numbers only if the box has an argument.
pub struct Operand {
    pub has_argument: bool,
}

impl Operand {
    pub fn new(cx: &mut BuildContext, argument: Option<Atom>) -> Self {
        cx.set_default_scalar(1, argument.and_then(Atom::float).unwrap_or(0.0));
        Self { has_argument: argument.is_some() }
    }

    pub fn kinds(&self, shape: &mut Shape) {
        if self.has_argument {
            shape.set_kinds(&[PortKind::Signal, PortKind::Scalar], &[]);
        }
    }
}

/// Declares a class of two signal inputs.
macro_rules! operator {
    ($(#[doc = $doc:expr])+ $type:ident as $name:literal by $tier:ident) => {
        struct $type($crate::arithmetic::Operand);

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new(operand: Option<Atom>);
                inlets {
                    /// The left operand.
                    left: Signal {}
                    /// The right operand. An argument is its first value, and makes it take numbers only.
                    right: Signal {}
                }
                outlets {
                    /// The result.
                    out: Signal,
                }
                hooks { signal: $tier, kinds: kinds }
            }
        }

        impl $type {
            fn new(cx: &mut BuildContext, operand: Option<Atom>) -> Self {
                Self($crate::arithmetic::Operand::new(cx, operand))
            }

            fn kinds(&self, shape: &mut santoor_runtime::class::table::Shape) {
                self.0.kinds(shape);
            }
        }
    };
}

/// Declares a class of one signal input.
macro_rules! function {
    ($(#[doc = $doc:expr])+ $type:ident as $($name:literal)|+ by $tier:ident) => {
        struct $type;

        class! {
            $(#[doc = $doc])+
            $type as $($name)|+ {
                new();
                inlets {
                    /// The signal to work on.
                    input: Signal {}
                }
                outlets {
                    /// The result.
                    out: Signal,
                }
                hooks { signal: $tier }
            }
        }

        impl $type {
            fn new(_: &mut BuildContext) -> Self {
                Self
            }
        }
    };
}

pub(super) use {function, operator};

macro_rules! stands_for {
    ($type:ident: $($operation:ident),*) => {
        impl Signal for $type {
            fn routine(&self) -> Routine {
                Routine::Fused(&[$(Operation::$operation),*])
            }
        }
    };
}

macro_rules! operations {
    ($($(#[doc = $doc:expr])+ $form:ident $operation:ident as $($name:literal)|+;)+) => {
        pub const CLASSES: &[&Class] = &[Sig::CLASS, Clip::CLASS, $($operation::CLASS),+];
        $(
            $form! { $(#[doc = $doc])+ $operation as $($name)|+ by Signal }
            stands_for!($operation: $operation);
        )+
    };
}

operations! {
    /// Adds two signals.
    operator Add as "+~";
    /// Subtracts the right signal from the left.
    operator Subtract as "-~";
    /// Multiplies two signals.
    operator Multiply as "*~";
    /// Divides the left signal by the right. Dividing by zero gives zero.
    operator Divide as "/~";
    /// Gives the greater of two signals.
    operator Max as "max~";
    /// Gives the lesser of two signals.
    operator Min as "min~";
    /// Gives the cosine of a phase, where 1 is a whole turn.
    function Cosine as "cos~";
    /// Gives the absolute value.
    function Absolute as "abs~";
    /// Gives the distance above the whole number below, from 0 to 1.
    function Wrap as "wrap~";
    /// Gives the square root. Negative samples give zero.
    function Root as "sqrt~" | "q8_sqrt~";
    /// Gives one over the square root. Zero and below give zero.
    function InverseRoot as "rsqrt~" | "q8_rsqrt~";
}

struct Sig {
    further_channels: usize,
}

class! {
    /// Turns numbers into a signal, with a channel for each argument.
    Sig as "sig~" {
        new(value: f32 = 0.0, further_channels: &[Atom]);
        inlets {
            /// The value of every sample, from the start of this block.
            value: Scalar {}
            /// One for each further channel.
            channel: Scalar[further_channels] {}
        }
        outlets {
            /// The signal.
            out: Signal,
        }
        hooks { signal: Signal }
    }
}

impl Sig {
    fn new(cx: &mut BuildContext, value: f32, further: &[Atom]) -> Result<Self, String> {
        if further.len() >= MAX_CHANNELS {
            return Err(format!("its channels are over the limit of {MAX_CHANNELS}"));
        }
        cx.set_default_scalar(0, value);
        for (index, value) in further.iter().enumerate() {
            cx.set_default_scalar(1 + index, value.float().unwrap_or(0.0));
        }
        Ok(Self { further_channels: further.len() })
    }

    fn further_channels(&self) -> usize {
        self.further_channels
    }
}

impl Signal for Sig {
    fn routine(&self) -> Routine {
        if self.further_channels == 0 { Routine::Fused(&[]) } else { Routine::Join }
    }
}

struct Clip;

class! {
    /// Keeps a signal between two limits.
    Clip as "clip~" {
        new(low: f32 = 0.0, high: f32 = 0.0);
        inlets {
            /// The signal to limit.
            input: Signal {}
            /// The lower limit.
            low: Scalar {}
            /// The upper limit, which wins if the two cross.
            high: Scalar {}
        }
        outlets {
            /// The limited signal.
            out: Signal,
        }
        hooks { signal: Signal }
    }
}

impl Clip {
    fn new(cx: &mut BuildContext, low: f32, high: f32) -> Self {
        cx.set_default_scalar(1, low);
        cx.set_default_scalar(2, high);
        Self
    }
}

impl Signal for Clip {
    fn routine(&self) -> Routine {
        Routine::Fused(&[Operation::Max, Operation::Min])
    }

    /// Limits that messages can change may cross for a moment, which is no mistake.
    fn prepare(&self, cx: &mut PrepareContext) {
        if cx.scalar(1) > cx.scalar(2) && !cx.node.has_message_input.get() {
            cx.warn("LOW is above HIGH in [clip~ LOW HIGH], so it always gives HIGH");
        }
    }
}
