//! Where sound enters and leaves the patch.

use crate::prelude::*;
use crate::snake::channel_count;
use santoor_dsp::BLOCK;
use santoor_runtime::Node;
use santoor_runtime::World;

pub const CLASSES: &[&Class] = &[Dac::CLASS, Adc::CLASS];

/// The device's channel for each port, counted from 1.
struct Channels(Box<[Cell<u32>]>);

fn channel_number(atom: &Atom) -> u32 {
    atom.float().unwrap_or(0.0) as u32
}

impl Channels {
    fn new(numbers: &[Atom]) -> Self {
        let stereo = [1.0.into(), 2.0.into()];
        let numbers = if numbers.is_empty() { &stereo } else { numbers };
        Self(numbers.iter().map(|number| Cell::new(channel_number(number))).collect())
    }

    fn set(&self, cx: &NodeContext, numbers: &[Atom]) {
        cx.sync_channel_instances();
        self.0
            .iter()
            .zip(numbers)
            .for_each(|(channel, number)| channel.set(channel_number(number)));
    }

    fn new_channel_instance(&self) -> Self {
        Self(self.0.clone())
    }

    /// A channel instance takes the device channels that follow its primary's.
    fn follow(&self, primary: &Self, offset: usize) {
        let pairs = self.0.iter().zip(&primary.0);
        pairs.for_each(|(own, first)| {
            own.set(first.get().saturating_add(if first.get() > 0 { offset as u32 } else { 0 }))
        });
    }

    /// Each port with the index of its channel, which the device need not have.
    #[inline(always)]
    fn indices(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().map(|number| (number.get() as usize).wrapping_sub(1)).enumerate()
    }
}

fn check_block_size(cx: &PrepareContext) {
    if cx.format.frames != BLOCK {
        cx.error(format_args!(
            "it works only at a block size of {BLOCK}; move it out of this canvas"
        ));
    }
}

struct Dac {
    channels: Channels,
}

class! {
    /// Plays signals on the numbered output channels, by default 1 and 2. Several boxes add up.
    /// A wire of several channels plays on as many, from its number on.
    Dac as "dac~" {
        new(channels: &[Atom]);
        inlets {
            /// One for each channel.
            channel: Signal[count] {
                /// Changes the channel numbers.
                set(channels: &[Atom]) => set,
            }
        }
        state { channels.0 }
        hooks { signal: Kernel }
    }
}

impl Dac {
    fn new(_: &mut BuildContext, channels: &[Atom]) -> Self {
        Self { channels: Channels::new(channels) }
    }

    fn set(&self, cx: &mut MessageContext, numbers: &[Atom]) {
        self.channels.set(cx, numbers);
    }

    fn count(&self) -> usize {
        self.channels.0.len()
    }
}

/// The index of the channel that an inlet plays on, if the box is a `[dac~]`.
pub fn output_channel(node: &Node, inlet: usize) -> Option<usize> {
    Some(node.get::<Dac>()?.channels.indices().nth(inlet)?.1)
}

/// Whether the patch has an `[adc~]`.
pub fn reads_input(world: &World) -> bool {
    world.nodes().any(|node| node.get::<Adc>().is_some())
}

impl Kernel for Dac {
    fn channels(&self, _: &NodeContext, widest_input: usize) -> usize {
        widest_input
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { channels: self.channels.new_channel_instance() }))
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        let (primary, offset) = cx.primary();
        self.channels.follow(&primary.node.get::<Self>().unwrap_or(self).channels, offset);
        check_block_size(cx);
        if cx.world.settings.exact {
            cx.adds_to(Resource::Output, Some(cx.world.host().node.id));
        }
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        if batch.format.frames != BLOCK {
            return;
        }
        let mut device = batch.world.io.output.borrow_mut();
        for (this, _, lane) in batch.objects::<Self>() {
            for (port, channel) in this.channels.indices() {
                if let Some(output) = device.get_mut(channel)
                    && !lane.input(port).is_silent()
                {
                    output.add(simd, lane.input(port).chunks());
                }
            }
        }
    }
}

struct Adc {
    channels: Channels,
    /// The channels in each outlet.
    width: usize,
}

class! {
    /// Gives the sound of the numbered input channels, by default 1 and 2. `[adc~ -m COUNT FIRST]`
    /// gives them in one wire.
    Adc as "adc~" {
        new(channels: &[Atom]);
        inlets {
            /// Chooses the channels.
            control {
                /// Changes the channel numbers.
                set(channels: &[Atom]) => set,
            }
        }
        outlets {
            /// One for each channel; silent if there is no such input.
            channel: Signal[count],
        }
        state { channels.0 }
        hooks { signal: Kernel }
    }
}

impl Adc {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Self {
        match arguments {
            [flag, rest @ ..] if *flag == Symbol::of("-m").into() => {
                let number =
                    |at: usize, default| rest.get(at).and_then(|it| it.float()).unwrap_or(default);
                let channels = Channels::new(&[number(1, 1.0).into()]);
                Self { channels, width: channel_count(number(0, 2.0)) }
            }
            _ => Self { channels: Channels::new(arguments), width: 1 },
        }
    }

    fn set(&self, cx: &mut MessageContext, numbers: &[Atom]) {
        self.channels.set(cx, numbers);
    }

    fn count(&self) -> usize {
        self.channels.0.len()
    }
}

impl Kernel for Adc {
    fn channels(&self, _: &NodeContext, _: usize) -> usize {
        self.width
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { channels: self.channels.new_channel_instance(), width: 1 }))
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        let (primary, offset) = cx.primary();
        self.channels.follow(&primary.node.get::<Self>().unwrap_or(self).channels, offset);
        check_block_size(cx);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (device, frames) = (batch.world.io.input.borrow(), batch.format.frames);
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
