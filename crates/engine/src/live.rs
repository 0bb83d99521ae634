//! Plays an [`Instance`] against a deadline. Its messages run on a coroutine, which gets a share of each callback.
//! The sound of a block is computed whether they have finished or not.
#![allow(unsafe_code)]

use crate::buffers::HostBuffers;
use crate::framing::{BlockSource, Framing};
use crate::instance::{EventSource, Instance};
use santoor_dsp::BLOCK;
use santoor_platform::clock::Instant;
use santoor_platform::coroutine::{Coroutine, Stack};
use santoor_platform::worker::Worker;
use santoor_runtime::{Settings, World};
use std::io;
use std::time::Duration;

/// The share of a callback that messages and sound may take together. The rest is the host's, and covers the
/// work between two checkpoints.
const SHARE: f32 = 0.7;
/// Messages get this much however heavy the sound is.
const MIN_MESSAGE_SHARE: f32 = 0.15;
/// How much of its cost the sound of one block adds to the running mean.
const SMOOTHING: f32 = 1.0 / 16.0;
/// For building and planning, which recurse as deep as subpatches nest, and then for each nested message.
const BASE_STACK_BYTES: usize = 8 << 20;
const STACK_BYTES_PER_DEPTH: usize = 2 << 10;
const MAX_STACK_BYTES: usize = 1 << 30;

/// What a live patch needs of the platform.
pub struct Resources(Stack, Worker);

impl Resources {
    pub fn new(settings: &Settings) -> io::Result<Self> {
        let for_messages = (settings.max_depth as usize).saturating_mul(STACK_BYTES_PER_DEPTH);
        let stack = Stack::new(for_messages.saturating_add(BASE_STACK_BYTES).min(MAX_STACK_BYTES))?;
        Ok(Self(stack, Worker::spawn("santoor worker")?))
    }
}

pub struct Live {
    messages: Coroutine<World>,
    framing: Framing,
    /// How many blocks of sound have been computed, and what one has cost of late.
    blocks: u64,
    block_seconds: f32,
    /// What is left of the messages' share of this callback.
    time_left: Duration,
}

impl Live {
    pub fn new(
        mut instance: Instance,
        mut events: impl EventSource + Send + 'static,
        Resources(stack, worker): Resources,
    ) -> Self {
        let body = move |suspender| {
            instance.world().allow_suspension(suspender, worker);
            while instance.world().suspend() {
                while instance.world().has_messages_due() && !instance.world().is_closing() {
                    instance.run_messages(&mut events);
                }
            }
        };
        // SAFETY: the suspender stays in the playing version of the patch, which the body owns. Objects are `Send`
        // and share nothing but through the world, which is what is lent, and none sends while it holds a lock.
        let messages = unsafe { Coroutine::start(stack, body) };
        Self {
            messages,
            framing: Framing::default(),
            blocks: 0,
            block_seconds: 0.0,
            time_left: Duration::ZERO,
        }
    }

    pub fn process(&mut self, buffers: &mut impl HostBuffers) {
        let (frames, mut framing) = (buffers.frames(), self.framing);
        let period = frames.max(BLOCK) as f32 / self.world().rate();
        let sound = framing.blocks_in(frames) as f32 * self.block_seconds;
        self.time_left =
            Duration::from_secs_f32((SHARE * period - sound).max(MIN_MESSAGE_SHARE * period));
        framing.process(buffers, self);
        self.framing = framing;
    }

    /// The first that has not been computed.
    pub fn frame(&self) -> u64 {
        self.blocks * BLOCK as u64
    }
}

impl BlockSource for Live {
    fn world(&self) -> &World {
        self.messages.lent()
    }

    fn run_block(&mut self) {
        let timed = self.world().telemetry.begin_block(self.blocks);
        let started = Instant::now();
        self.messages.resume(started.plus(self.time_left));
        let (world, suspended) = (self.messages.lent(), Instant::now());
        world.compute_sound();
        self.time_left = self.time_left.saturating_sub(suspended.since(started));
        // The thread may have been preempted, which says nothing of the next block.
        let cost = suspended.elapsed().as_secs_f32().min(BLOCK as f32 / world.rate());
        self.block_seconds += SMOOTHING * (cost - self.block_seconds);
        self.blocks += 1;
        timed.inspect(|started| world.telemetry.end_block(&world.io, world.sound_time(), *started));
    }
}
