//! One patch, driven synchronously, block by block.
//!
//! [`Engine`](crate::Engine) puts queues in front of it, and libpd's interface a lock. It has neither
//! itself, and in the steady state it does not allocate.

use crate::buffers::HostBuffers;
use crate::framing::{BlockSource, Framing};
use crate::routing;
use crate::score::Score;
use crate::swap::Swap;
use santoor_dsp::BLOCK;
use santoor_patch::atom::value::ValueRef;
use santoor_patch::atom::{Message, Symbol};
use santoor_runtime::{Due, HostTime, Node, Time, World};

/// Event times are multiples of this, which a score's f32 waits hold exactly. It is under a frame
/// at every rate.
const GRID: f64 = Time::UNITS_PER_MS / 1024.0;

pub struct Instance {
    world: Box<World>,
    score: Score,
    /// The first frame of the next block of messages.
    frame: u64,
    framing: Framing,
    /// The next event's place among clocks of its own time. It is taken when a score would take it,
    /// after the event before, so that a recorded score replays in the same order.
    next_due: Option<Due>,
}

/// Where an instance gets its events from. `()` has none.
pub trait EventSource {
    /// Called between two blocks, when the patch or the score may be replaced.
    fn before_block(&mut self, _instance: &mut Instance) {}

    /// Delivers the events before [`OpenBlock::end_frame`], in the order of their frames.
    fn deliver(&mut self, _block: &mut OpenBlock<'_>) {}
}

impl EventSource for () {}

impl Instance {
    pub fn new(world: Box<World>) -> Self {
        Self {
            world,
            score: Score::default(),
            frame: 0,
            framing: Framing::default(),
            next_due: None,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// For a change of settings, between two calls.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// How many it has for input, and for output.
    pub fn channels(&self) -> [usize; 2] {
        self.world.settings.channels()
    }

    /// The first frame whose messages have not been run.
    pub(crate) fn frame(&self) -> u64 {
        self.frame
    }

    /// Computes any number of frames. Input reaches the output at once while every call is a multiple
    /// of 64 frames, and 64 frames later otherwise.
    pub fn process(&mut self, buffers: &mut impl HostBuffers, events: &mut impl EventSource) {
        let mut framing = self.framing;
        framing.process(buffers, &mut Synchronous(self, events));
        self.framing = framing;
    }

    /// Runs all that comes before the sound of the next block.
    #[inline(always)]
    pub(crate) fn run_messages(&mut self, events: &mut impl EventSource) {
        events.before_block(self);
        let Self { world, score, frame, next_due, .. } = self;
        let (start, end) = (world.now(), world.begin_block());
        let is_crossfading = world.is_crossfading();
        if is_crossfading {
            world.begin_outgoing_blocks();
        }
        let next_due = next_due.get_or_insert_with(|| world.clocks.due_at(start));
        events.deliver(&mut OpenBlock { world, score, start, first_frame: *frame, next_due });
        score.play_until(world, Due::start_of(end));
        if is_crossfading {
            world.finish_outgoing_blocks();
        }
        world.finish_messages();
        *frame += BLOCK as u64;
    }

    /// Runs one event now, between two blocks. It gets the work budget of a block, since a host may
    /// make many calls with no block between.
    pub fn call(&self, cause: &Node, event: impl FnOnce()) {
        self.world.begin_call();
        self.world.cascade(cause, event);
    }

    /// Sends to a name at once, with none of OSC's routing. False if nothing has that name.
    pub fn send_now(&self, name: Symbol, message: Message<'_>) -> bool {
        let exists = self.world.names.has_bindings(name);
        self.call(self.world.host().node, || _ = self.world.send_to(name, message));
        exists
    }

    /// Changes to the version that `swap` holds, and leaves the old one there.
    pub(crate) fn swap_patch(&mut self, swap: &mut Swap, start: Time) {
        swap.frame = self.frame;
        swap.apply(&mut self.world, start);
    }

    pub(crate) fn swap_score(&mut self, score: &mut Score) {
        std::mem::swap(score, &mut self.score);
    }
}

/// Each block's sound waits for its messages.
struct Synchronous<'a, E>(&'a mut Instance, &'a mut E);

impl<E: EventSource> BlockSource for Synchronous<'_, E> {
    #[inline]
    fn world(&self) -> &World {
        &self.0.world
    }

    #[inline(always)]
    fn run_block(&mut self) {
        let Self(instance, events) = self;
        let started = instance.world.begin_telemetry(instance.frame / BLOCK as u64);
        instance.run_messages(*events);
        let world = &instance.world;
        world.compute_sound();
        world.finish_sound();
        started.inspect(|started| world.telemetry.end_block(&world.io, world.now(), *started));
    }
}

/// A block that has begun, and whose sound has yet to be computed.
pub struct OpenBlock<'a> {
    pub world: &'a World,
    score: &'a mut Score,
    start: Time,
    first_frame: u64,
    next_due: &'a mut Due,
}

impl OpenBlock<'_> {
    /// The first frame of the next block.
    pub fn end_frame(&self) -> u64 {
        self.first_frame + BLOCK as u64
    }

    /// Runs the clocks and cues up to a frame of this block, and then a message. With no frame, or one that
    /// has passed, it runs at once. Returns what its wildcards cost, counted in events.
    pub fn send<'m>(
        &mut self,
        frame: Option<u64>,
        receiver: &'m str,
        words: impl Iterator<Item = ValueRef<'m>> + Clone,
    ) -> usize {
        let world = self.world;
        if let Some(frame) = frame {
            let due = self.next_due.at(self.time_of(frame));
            self.score.play_until(world, due);
            if due.time > world.now() {
                world.run_until(due);
            }
        }
        let cost = routing::deliver(world, receiver, words, world.host().node.origin);
        *self.next_due = world.clocks.due_at(self.start);
        cost
    }

    /// Like [`OpenBlock::send`], for the host's transport. It comes before the musical events of its frame, which it
    /// may call off.
    pub(crate) fn follow_host(&mut self, frame: u64, host: &HostTime) {
        let world = self.world;
        if frame > self.first_frame {
            let due = Due::start_of(self.time_of(frame));
            self.score.play_until(world, due);
            if due.time > world.now() {
                world.run_until(due);
            }
        }
        if world.is_crossfading() {
            world.repeat_for_outgoing(|old| old.follow_host(host));
        }
        world.follow_host(host);
    }

    /// Just inside the frame, so that no rounding moves an event to the frame before.
    fn time_of(&self, frame: u64) -> Time {
        let frames = frame.min(self.end_frame() - 1).saturating_sub(self.first_frame);
        let time =
            self.start.0 + frames as f64 * Time::UNITS_PER_SECOND / f64::from(self.world.rate());
        Time((time / GRID + 0.1).ceil() * GRID)
    }
}
