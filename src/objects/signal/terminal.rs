//! Where sound enters and leaves the patch.

use super::prelude::*;
use crate::dsp::BLOCK;
use crate::runtime::Node;

pub const CLASSES: &[&Class] = &[Speakers::CLASS, Microphones::CLASS];

/// The device's channel for each port, counted from 1.
struct Channels(Box<[Cell<f32>]>);

impl Channels {
    fn new(numbers: &[Atom]) -> Self {
        let stereo = [1.0.into(), 2.0.into()];
        let numbers = if numbers.is_empty() { &stereo } else { numbers };
        Self(numbers.iter().map(|number| Cell::new(number.float().unwrap_or(0.0))).collect())
    }

    fn set(&self, numbers: &[Atom]) {
        self.0
            .iter()
            .zip(numbers)
            .for_each(|(channel, number)| channel.set(number.float().unwrap_or(0.0)));
    }

    /// Each port with the index of its channel, which the device need not have.
    #[inline(always)]
    fn indices(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().map(|number| (number.get() as usize).wrapping_sub(1)).enumerate()
    }
}

fn check_block_size(link: &Link) {
    if link.format.frames != BLOCK {
        link.error(format_args!(
            "it works only at the usual block size of {BLOCK}; move it out of this canvas"
        ));
    }
}

struct Speakers {
    channels: Channels,
}

class! {
    /// Plays signals on the numbered output channels, by default 1 and 2. Several boxes add up.
    Speakers as "dac~" {
        new(channels: &[Atom]);
        inlets {
            /// One for each channel.
            channel: Signal[count] {
                /// Changes the channel numbers.
                set(channels: &[Atom]) => channels.set,
            }
        }
        state { channels.0 }
        hooks { signal: Self }
    }
}

impl Speakers {
    fn new(_: &mut Creation, channels: &[Atom]) -> Self {
        Self { channels: Channels::new(channels) }
    }

    fn count(&self) -> usize {
        self.channels.0.len()
    }
}

/// The index of the channel that an inlet plays on, if the box is a `[dac~]`.
pub fn output_channel(node: &Node, inlet: usize) -> Option<usize> {
    Some(node.get::<Speakers>()?.channels.indices().nth(inlet)?.1)
}

impl Kernel for Speakers {
    fn prepare(&self, link: &mut Link) {
        check_block_size(link);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        if batch.format.frames != BLOCK {
            return;
        }
        let mut device = batch.world.output.borrow_mut();
        for (this, _, lane) in batch.objects::<Self>() {
            for (port, channel) in this.channels.indices() {
                if let Some(block) =
                    device.get_mut(channel).filter(|_| !lane.input(port).is_silent())
                {
                    accumulate(simd, lane.input(port).chunks(), block.as_chunks_mut().0);
                }
            }
        }
    }
}

struct Microphones {
    channels: Channels,
}

class! {
    /// Gives the sound of the numbered input channels, by default 1 and 2.
    Microphones as "adc~" {
        new(channels: &[Atom]);
        inlets {
            /// Chooses the channels.
            control {
                /// Changes the channel numbers.
                set(channels: &[Atom]) => channels.set,
            }
        }
        outlets {
            /// One for each channel; silent if there is no such input.
            channel: Signal[count],
        }
        state { channels.0 }
        hooks { signal: Self }
    }
}

impl Microphones {
    fn new(_: &mut Creation, channels: &[Atom]) -> Self {
        Self { channels: Channels::new(channels) }
    }

    fn count(&self) -> usize {
        self.channels.0.len()
    }
}

impl Kernel for Microphones {
    fn prepare(&self, link: &mut Link) {
        check_block_size(link);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (device, frames) = (batch.world.input.borrow(), batch.format.frames);
        for (this, _, mut lane) in batch.objects::<Self>() {
            for (port, channel) in this.channels.indices() {
                match device.get(channel).filter(|_| frames == BLOCK) {
                    Some(block) => copy(simd, block.as_chunks().0, lane.output(port).chunks()),
                    None => lane.output(port).set_constant(0.0),
                }
            }
        }
    }
}
