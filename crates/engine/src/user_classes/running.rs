//! A user's object with its buffers: all that goes from one version of a patch to the next.

use super::instance::Instance;
use super::queue::MessageQueue;
use super::table::{MAX_PORTS, Table};
use arrayvec::ArrayVec;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{Buffers, Format};

pub struct Running {
    pub instance: Instance,
    /// A block for each signal inlet, and then for each signal outlet.
    samples: Vec<f32>,
    /// What `process` has sent, which a kernel cannot deliver.
    pub deferred: MessageQueue,
    has_warned: bool,
    /// Whether it has been called since its patch loaded, and which of its methods a message has.
    pub has_played: bool,
    pub played_methods: Vec<bool>,
}

/// True if all were finite. The others become 0.
fn copy_finite(from: &[f32], to: &mut [f32]) -> bool {
    from.iter().zip(to).fold(true, |all, (&sample, to)| {
        *to = if sample.is_finite() { sample } else { 0.0 };
        all & sample.is_finite()
    })
}

impl Running {
    pub fn new(instance: Instance, table: &Table) -> Self {
        let [inputs, outputs] = table.signals();
        Self {
            instance,
            samples: Vec::new(),
            deferred: MessageQueue::new(
                inputs + outputs > 0 && outputs < table.class.outlets.len(),
            ),
            has_warned: false,
            has_played: false,
            played_methods: vec![false; table.methods.len()],
        }
    }

    pub fn prepare(&mut self, cx: &NodeContext, table: &Table, format: Format) {
        if self.instance.format != Some(format) {
            let samples = table.signals().iter().sum::<usize>() * format.frames;
            cx.world.offload(|| self.samples.resize(samples, 0.0));
            self.instance.prepare(cx, format);
        }
    }

    /// The object works on copies, so that nothing but finite samples goes in or comes out.
    pub fn process(&mut self, cx: &NodeContext, buffers: &mut Buffers) {
        let (frames, input_count) = (buffers.format.frames, buffers.input_count());
        // The last plan plays on until the one for a new block size is ready.
        if self.samples.len() != (input_count + buffers.output_count()) * frames {
            return buffers.silence();
        }
        self.has_played = true;
        let (inputs, outputs) = self.samples.split_at_mut(input_count * frames);
        for (index, input) in inputs.chunks_mut(frames).enumerate() {
            copy_finite(buffers.input(index), input);
        }
        outputs.fill(0.0);
        self.instance.call(cx, cx.sound_time(), &mut self.deferred, |object, cx| {
            let inputs = ArrayVec::<_, MAX_PORTS>::from_iter(inputs.chunks(frames));
            let mut outputs = ArrayVec::<_, MAX_PORTS>::from_iter(outputs.chunks_mut(frames));
            object.process(&inputs, &mut outputs, cx);
        });
        if self.instance.has_panicked {
            return buffers.silence();
        }
        for (index, output) in outputs.chunks(frames).enumerate() {
            if !copy_finite(output, buffers.output(index)) && !self.has_warned {
                self.has_warned = true;
                cx.warn("it gave samples that are not finite, which play as 0");
            }
        }
        if !self.deferred.is_empty() {
            cx.defer_tick();
        }
    }
}
