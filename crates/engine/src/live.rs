//! Plays an [`Instance`] against a deadline. Its messages run on a coroutine, which gets a share of each callback.
//! The sound of a block is computed whether they have finished or not.
#![allow(unsafe_code)]

use crate::buffers::HostBuffers;
use crate::framing::{BlockSource, Framing};
use crate::instance::{EventSource, Instance};
use crate::time_share::TimeShare;
use santoor_dsp::BLOCK;
use santoor_platform::clock::Instant;
use santoor_platform::coroutine::{Coroutine, Stack};
use santoor_platform::worker::Worker;
use santoor_runtime::{Settings, World};
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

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
    /// How many blocks of sound have been computed.
    blocks: u64,
    time_share: TimeShare,
    is_at_rest: Arc<AtomicBool>,
}

impl Live {
    pub fn new(
        mut instance: Instance,
        mut events: impl EventSource + Send + 'static,
        Resources(stack, worker): Resources,
    ) -> Self {
        let is_at_rest = Arc::new(AtomicBool::new(true));
        let rests = is_at_rest.clone();
        let body = move |suspender| {
            instance.world().allow_suspension(suspender, worker);
            instance.world().suspend();
            while !instance.world().is_closing() {
                let has_messages_due = instance.world().has_messages_due();
                rests.store(!has_messages_due, Relaxed);
                if has_messages_due {
                    instance.run_messages(&mut events);
                } else {
                    instance.world().suspend();
                }
            }
        };
        // SAFETY: the suspender stays in the playing version of the patch, which the body owns. Objects are `Send`
        // and share nothing but through the world, which is what is lent, and none sends while it holds a lock.
        let messages = unsafe { Coroutine::start(stack, body) };
        let (framing, time_share) = Default::default();
        Self { messages, framing, blocks: 0, time_share, is_at_rest }
    }

    /// Whether the messages of every block so far have ended.
    pub fn is_at_rest(&self) -> bool {
        self.is_at_rest.load(Relaxed)
    }

    pub fn process(&mut self, buffers: &mut impl HostBuffers) {
        let (frames, mut framing) = (buffers.frames(), self.framing);
        let (period, block_end) =
            (frames.max(BLOCK) as f32 / self.world().rate(), self.world().block_end());
        self.time_share.begin_callback(period, framing.blocks_in(frames));
        framing.process(buffers, self);
        self.framing = framing;
        let world = self.messages.lent();
        self.time_share
            .end_callback(world.block_end() > block_end && world.now() < world.sound_time());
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
        let timed = self.world().begin_telemetry(self.blocks);
        let started = Instant::now();
        self.messages.resume(started.plus(self.time_share.left_for_messages()));
        let (world, suspended) = (self.messages.lent(), Instant::now());
        world.compute_sound();
        self.time_share.end_block(
            [suspended.since(started), suspended.elapsed()],
            BLOCK as f32 / world.rate(),
        );
        self.blocks += 1;
        timed.inspect(|started| world.telemetry.end_block(&world.io, world.sound_time(), *started));
    }
}
