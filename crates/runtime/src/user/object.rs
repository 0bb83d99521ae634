//! The trait that a user's object implements.
#![warn(missing_docs)]

use super::arguments::Arguments;
use super::context::Context;

/// The behaviour of one box. Its [`Class`](super::class::Class) says which ports and messages it has.
///
/// `message`, `tick` and `process` run on the audio thread, so they should not allocate, lock or wait. After a panic
/// in any method, the box reports it and is silent until the next reload.
#[allow(unused_variables)]
pub trait Object: Send + 'static {
    /// Gives the rate in Hz and the frames in a block, which `[block~]` may set. It comes before any other call, and
    /// again if either changes. Size buffers here.
    fn prepare(&mut self, sample_rate: f32, block_frames: usize) {}

    /// Takes a message that the class declares, with arguments of the declared kinds. `inlet` counts all inlets from 0.
    /// A bang, a number, a symbol and a list have the selectors `bang`, `float`, `symbol` and `list`.
    fn message(&mut self, inlet: usize, selector: &str, arguments: Arguments, cx: &mut Context) {
        cx.error("its class declares messages, but it does not implement `message`");
    }

    /// The time that [`Context::set_clock`] asked for has come.
    fn tick(&mut self, cx: &mut Context) {
        cx.error("it sets its clock, but does not implement `tick`");
    }

    /// Computes one block, with a slice for each signal inlet and each signal outlet. The outputs start as silence.
    fn process(&mut self, inputs: &[&[f32]], outputs: &mut [&mut [f32]], cx: &mut Context) {
        cx.error("its class declares signals, but it does not implement `process`");
    }
}
