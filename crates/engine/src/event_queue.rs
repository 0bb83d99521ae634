//! Events on their way to the engine, and their wait there for their time.
//!
//! The sender allocates each event and the engine hands it back, so every queue has room for all
//! that are under way.

use crate::Gauges;
use crate::score::Score;
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_dsp::BLOCK;
use santoor_patch::atom::value::{self, Value};
use santoor_runtime::{Due, Time, World};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

const MAX_EVENTS: usize = 1 << 15;
const MAX_BYTES: usize = 1 << 25;
/// The largest UDP packet, all of it a blob, fits.
const MAX_EVENT_BYTES: usize = 1 << 20;
const BURST_EVENTS: f32 = 2048.0;
/// A long message counts as one more event for each of these.
const BYTES_PER_EVENT: f32 = 512.0;
/// Event times are multiples of this, which a score's f32 waits hold exactly. It is under a frame
/// at every rate.
const GRID: f64 = Time::UNITS_PER_MS / 1024.0;

/// Ordered by time, then by arrival. One with no frame comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    frame: Option<u64>,
    serial: u64,
    bytes: Box<[u8]>,
}

struct Post {
    entries: Producer<Entry>,
    spent: Consumer<Box<[u8]>>,
    serial: u64,
    events_out: usize,
    bytes_out: usize,
}

/// Sends events from any thread but the audio thread, even while the controller is loading.
#[derive(Clone)]
pub struct Sender(Arc<Mutex<Post>>);

impl Sender {
    /// With no `frame`, it runs first thing in the next block. False if there was no room for it.
    #[must_use]
    pub fn send(&self, frame: Option<u64>, receiver: &str, message: &[Value]) -> bool {
        let bytes = value::encode(receiver, message);
        let post = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while let Ok(spent) = post.spent.pop() {
            post.events_out -= 1;
            post.bytes_out -= spent.len();
        }
        let size = bytes.len();
        let is_taken = post.events_out < MAX_EVENTS
            && size <= MAX_EVENT_BYTES.min(MAX_BYTES - post.bytes_out)
            && post.entries.push(Entry { frame, serial: post.serial, bytes }).is_ok();
        if is_taken {
            post.serial += 1;
            post.events_out += 1;
            post.bytes_out += size;
        }
        is_taken
    }
}

pub struct Agenda {
    entries: Consumer<Entry>,
    spent: Producer<Box<[u8]>>,
    waiting: BinaryHeap<Reverse<Entry>>,
    /// The first frame of the next block.
    frame: u64,
    allowance: f32,
    /// The next event's place among clocks of its own time. It is taken when a score would take it,
    /// after the event before, so that a recorded score replays in the same order.
    turn: Option<Due>,
}

impl Agenda {
    pub fn new() -> (Self, Sender) {
        let (entries_in, entries) = RingBuffer::new(MAX_EVENTS);
        let (spent, spent_out) = RingBuffer::new(MAX_EVENTS);
        let waiting = BinaryHeap::with_capacity(MAX_EVENTS);
        let post =
            Post { entries: entries_in, spent: spent_out, serial: 0, events_out: 0, bytes_out: 0 };
        let agenda =
            Self { entries, spent, waiting, frame: 0, allowance: BURST_EVENTS, turn: None };
        (agenda, Sender(Arc::new(Mutex::new(post))))
    }

    /// Plays the events of the block that has just begun, with the cues and clocks between them.
    pub(super) fn play_block(&mut self, world: &World, score: &mut Score, gauges: &Gauges) {
        let (start, first_frame) = (world.now(), self.frame);
        self.frame += BLOCK as u64;
        gauges.frame.store(self.frame, Relaxed);
        while let Ok(entry) = self.entries.pop() {
            self.waiting.push(Reverse(entry));
        }
        // This keeps a flood from making blocks late. Events beyond it wait, and then find no room.
        let earned = world.settings.max_event_rate as f32 * BLOCK as f32 / world.rate();
        self.allowance = (self.allowance + earned).min(BURST_EVENTS.max(earned));
        let mut turn = self.turn.unwrap_or_else(|| world.due_at(start));

        while (self.allowance > 0.0 || !world.settings.real_time)
            && self.waiting.peek().is_some_and(|next| next.0.frame < Some(self.frame))
            && let Some(Reverse(Entry { frame, bytes, .. })) = self.waiting.pop()
        {
            if let Some(frame) = frame {
                let due = turn.at(time_of(world, start, frame.saturating_sub(first_frame)));
                score.play_until(world, due);
                if due.time > world.now() {
                    world.run_until(due);
                }
            }
            let searches = crate::routing::deliver(world, &bytes, world.host().node.origin);
            gauges.events.fetch_add(1, Relaxed);
            self.allowance -=
                1.0 + searches as f32 + (bytes.len() as f32 / BYTES_PER_EVENT).floor();
            turn = world.due_at(start);
            // There is room: no more than this holds are ever under way.
            let _ = self.spent.push(bytes);
        }
        self.turn = Some(turn);
    }
}

/// Just inside the frame, so that no rounding moves an event to the frame before.
fn time_of(world: &World, block_start: Time, frames: u64) -> Time {
    let time = block_start.0 + frames as f64 * Time::UNITS_PER_SECOND / f64::from(world.rate());
    Time((time / GRID + 0.1).ceil() * GRID)
}
