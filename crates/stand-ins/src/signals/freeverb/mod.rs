//! `[freeverb~]`.

mod tank;

use crate::console::post;
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, RunAhead};
use tank::{Decay, Tank};

pub const CLASSES: &[&Class] = &[Freeverb::CLASS];

// How Freeverb scales its input and its controls.
const INPUT_GAIN: f32 = 0.015;
const WET_SCALE: f32 = 3.0;
const DRY_SCALE: f32 = 2.0;
const DAMPING_SCALE: f32 = 0.4;
const ROOM_SCALE: f32 = 0.28;
const ROOM_OFFSET: f32 = 0.7;
const FROZEN_FROM: f32 = 0.5;

struct Freeverb {
    room_size: Cell<f32>,
    damping: Cell<f32>,
    width: Cell<f32>,
    wet: Cell<f32>,
    dry: Cell<f32>,
    freeze: Cell<f32>,
    is_bypassed: Cell<bool>,
    tank: StateCell<Tank>,
}

class! {
    /// A stereo reverb of combs and all-pass filters, after Schroeder and Moorer.
    Freeverb as "freeverb~" | "freeverb~/freeverb~" | "freeverb/freeverb~" {
        new();
        inlets {
            /// The left channel.
            left: Signal {
                /// The length of the tail, from 0 to 1. It starts at 0.5, and from 1.07 the tail grows.
                roomsize(size: f32) => room_size.set,
                /// How much sooner high frequencies die away, from 0 to 1. It starts at 0.5.
                damping(amount: f32) => damping.set,
                /// From 0 for a tail in the middle to 1, where it starts.
                width(amount: f32) => width.set,
                /// The level of the tail. It starts at a third, which is unity gain.
                wet(level: f32) => wet.set,
                /// The level of the input in the output. It starts at 0, and 0.5 is unity gain.
                dry(level: f32) => dry.set,
                /// 1 holds the tail for ever and lets nothing in, and 0 ends that.
                freeze(on: f32) => freeze.set,
                /// 1 passes the input on unchanged, and 0 starts again with no tail.
                bypass(on: f32) => bypass,
                /// Drops the tail, unless it is frozen.
                clear() => clear,
                /// Shows the settings on standard error.
                print() => print,
            }
            /// The right channel.
            right: Signal {}
        }
        outlets {
            /// The left channel with its reverberation.
            left: Signal,
            /// The right channel with its reverberation.
            right: Signal,
        }
        state { room_size, damping, width, wet, dry, freeze, is_bypassed, tank }
        hooks { signal: PlainKernel }
    }
}

impl Freeverb {
    /// As in the original, the lengths go by the patch's rate, whatever that of the canvas is.
    fn new(cx: &mut BuildContext) -> Result<Self, String> {
        let rate = cx.world.rate();
        if !cx.may_resize(0, Tank::size(rate)) {
            return Err("there is no room for its delay lines".into());
        }
        Ok(Self {
            room_size: Cell::new(0.5),
            damping: Cell::new(0.5),
            width: Cell::new(1.0),
            wet: Cell::new(1.0 / WET_SCALE),
            dry: Cell::new(0.0),
            freeze: Cell::new(0.0),
            is_bypassed: Cell::new(false),
            tank: StateCell::new(Tank::new(rate)),
        })
    }

    fn is_frozen(&self) -> bool {
        self.freeze.get() >= FROZEN_FROM
    }

    fn bypass(&self, cx: &mut MessageContext, on: f32) {
        self.is_bypassed.set(on != 0.0);
        if self.is_bypassed.get() {
            self.clear(cx);
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        if !self.is_frozen() {
            self.tank.edit(cx).clear();
        }
    }

    fn print(&self, cx: &mut MessageContext) {
        let [room_size, damping, width, wet, dry] =
            [&self.room_size, &self.damping, &self.width, &self.wet, &self.dry].map(Cell::get);
        let [freeze, bypass] = [self.is_frozen(), self.is_bypassed.get()].map(u8::from);
        post(
            cx,
            format_args!(
                "freeverb~: roomsize {room_size}, damping {damping}, width {width}, wet {wet}, dry {dry}, \
                 freeze {freeze}, bypass {bypass}"
            ),
        );
    }

    /// The gain of the input, and the decay.
    fn tuning(&self) -> (f32, Decay) {
        if self.is_frozen() {
            return (0.0, Decay { feedback: 1.0, damping: 0.0 });
        }
        let feedback = ROOM_OFFSET + ROOM_SCALE * self.room_size.get();
        (INPUT_GAIN, Decay { feedback, damping: DAMPING_SCALE * self.damping.get() })
    }
}

impl PlainKernel for Freeverb {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let mut tank = self.tank.edit(cx);
        if tank.is_at_rest() && buffers.is_silent(0) && buffers.is_silent(1) {
            return buffers.silence();
        }
        let inputs = [buffers.input(0), buffers.input(1)];
        let mut outputs: [_; 2] = buffers.outputs();
        if self.is_bypassed.get() {
            return outputs
                .iter_mut()
                .zip(inputs)
                .for_each(|(out, input)| out.copy_from_slice(input));
        }
        let (gain, decay) = self.tuning();
        let (wet, dry) = (WET_SCALE * self.wet.get(), DRY_SCALE * self.dry.get());
        let [own, crossed] = [1.0, -1.0].map(|sign| wet * (1.0 + sign * self.width.get()) / 2.0);
        for start in (0..inputs[0].len()).step_by(BLOCK) {
            let inputs = inputs.map(|input| &input[start..input.len().min(start + BLOCK)]);
            let mut mono = [0.0; BLOCK];
            for (mono, (left, right)) in mono.iter_mut().zip(inputs[0].iter().zip(inputs[1])) {
                *mono = (left + right) * gain;
            }
            let tails = tank.process(decay, &mut mono[..inputs[0].len()]);
            for (side, out) in outputs.iter_mut().enumerate() {
                let sources = inputs[side].iter().zip(&tails[side]).zip(&tails[1 - side]);
                for (out, ((input, near), far)) in out[start..].iter_mut().zip(sources) {
                    *out = near * own + far * crossed + input * dry;
                }
            }
        }
    }
}
