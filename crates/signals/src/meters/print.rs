//! `[print~]`: the samples of a block on the console.

use crate::prelude::*;
use santoor_patch::atom::number::General;
use std::fmt::Write;

pub struct Print {
    label: Symbol,
    blocks_left: Cell<u32>,
}

class! {
    /// Prints the samples of a signal on demand, channel by channel.
    Print as "print~" {
        new(label: Symbol = Symbol::EMPTY);
        inlets {
            /// The signal to print.
            input: Signal {
                /// Prints the next block.
                bang(blocks: f32 = 1.0) => ask,
                /// Prints this many blocks.
                float(blocks: f32) => ask,
            }
        }
        state { blocks_left }
        hooks { signal: PlainKernel }
    }
}

impl Print {
    fn new(cx: &mut BuildContext, label: Symbol) -> Self {
        let label = if label == Symbol::EMPTY { cx.intern("print~") } else { label };
        Self { label, blocks_left: Cell::new(0) }
    }

    fn ask(&self, _: &mut MessageContext, blocks: f32) {
        self.blocks_left.set(blocks as u32);
    }

    fn print(&self, cx: &NodeContext, buffers: &Buffers) {
        self.blocks_left.set(self.blocks_left.get() - 1);
        cx.print(format_args!("{}:", cx.text(self.label)));
        for channel in 0..buffers.input_count() {
            if buffers.input_count() > 1 {
                cx.print(format_args!("channel {}:", channel + 1));
            }
            Self::print_samples(cx, buffers.input(channel));
        }
    }

    fn print_samples(cx: &NodeContext, samples: &[f32]) {
        for row in samples.chunks(8) {
            let mut line = cx.string();
            for &sample in row {
                let _ = write!(line, "{}  ", General { value: sample.into(), digits: 4 });
            }
            cx.print(line);
        }
    }
}

impl PlainKernel for Print {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn whole_wires(&self) -> Option<usize> {
        Some(0)
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        cx.changes(Resource::Console, Some(cx.world.host().node.id));
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        if self.blocks_left.get() > 0 {
            self.print(cx, buffers);
        }
    }
}
