//! Events on their way to the engine, and their wait there for their time.
//!
//! The sender allocates each event and the engine hands it back, so every queue has room for all
//! that are under way.

use crate::instance::OpenBlock;
use crate::overload::OverloadDetector;
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_dsp::BLOCK;
use santoor_patch::atom::value::{self, Value};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

const MAX_EVENTS: usize = 1 << 15;
const MAX_BYTES: usize = 1 << 25;
/// The largest UDP packet, all of it a blob, fits.
const MAX_EVENT_BYTES: usize = 1 << 20;
const BURST_EVENTS: f32 = 2048.0;
/// A long message counts as one more event for each of these.
const BYTES_PER_EVENT: f32 = 512.0;
/// What the move of an emitter counts as, so that all of them can move in each frame of a game.
const LIGHT_EVENT: f32 = 0.125;

/// Ordered by time, then by arrival.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    frame: Option<u64>,
    serial: u64,
    bytes: Box<[u8]>,
}

struct EventProducer {
    entries: Producer<Entry>,
    spent: Consumer<Box<[u8]>>,
    serial: u64,
    events_pending: usize,
    bytes_pending: usize,
}

/// Sends events from any thread but the audio thread, even while the controller is loading.
#[derive(Clone)]
pub struct EventSender(Arc<Mutex<EventProducer>>);

impl EventSender {
    /// With no `frame`, it runs first thing in the next block. False if there was no room for it.
    #[must_use]
    pub fn send(&self, frame: Option<u64>, receiver: &str, message: &[Value]) -> bool {
        let bytes = value::encode(receiver, message);
        let producer = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while let Ok(spent) = producer.spent.pop() {
            producer.events_pending -= 1;
            producer.bytes_pending -= spent.len();
        }
        let size = bytes.len();
        let is_taken = producer.events_pending < MAX_EVENTS
            && size <= MAX_EVENT_BYTES.min(MAX_BYTES - producer.bytes_pending)
            && producer.entries.push(Entry { frame, serial: producer.serial, bytes }).is_ok();
        if is_taken {
            producer.serial += 1;
            producer.events_pending += 1;
            producer.bytes_pending += size;
        }
        is_taken
    }

    /// That of the next event.
    pub(crate) fn serial(&self) -> u64 {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).serial
    }
}

pub struct EventScheduler {
    entries: Consumer<Entry>,
    spent: Producer<Box<[u8]>>,
    /// Those with no frame come first, and need no sorting.
    untimed: VecDeque<Entry>,
    waiting: BinaryHeap<Reverse<Entry>>,
    allowance: f32,
    /// In this block, it stops at an event with this serial or a higher one.
    held_from: Option<u64>,
    overload: OverloadDetector,
}

impl EventScheduler {
    pub fn new() -> (Self, EventSender) {
        let (entries_in, entries) = RingBuffer::new(MAX_EVENTS);
        let (spent, spent_out) = RingBuffer::new(MAX_EVENTS);
        let waiting = BinaryHeap::with_capacity(MAX_EVENTS);
        let producer = EventProducer {
            entries: entries_in,
            spent: spent_out,
            serial: 0,
            events_pending: 0,
            bytes_pending: 0,
        };
        let scheduler = Self {
            entries,
            spent,
            untimed: VecDeque::with_capacity(MAX_EVENTS),
            waiting,
            allowance: BURST_EVENTS,
            held_from: None,
            overload: OverloadDetector::default(),
        };
        (scheduler, EventSender(Arc::new(Mutex::new(producer))))
    }

    /// Delivers the events of the block that has just begun, and returns how many there were.
    #[inline(always)]
    pub(crate) fn deliver(&mut self, block: &mut OpenBlock) -> u64 {
        let is_overloaded =
            block.world.settings.real_time && self.overload.is_overloaded(block.world);
        if self.is_idle() { 0 } else { self.deliver_waiting(block, is_overloaded) }
    }

    #[inline(always)]
    pub(crate) fn is_idle(&self) -> bool {
        self.entries.is_empty()
            && self.untimed.is_empty()
            && self.waiting.is_empty()
            && self.allowance >= BURST_EVENTS
    }

    fn take_entries(&mut self) {
        if self.untimed.is_empty() {
            // It then starts at the front again, which is in the cache.
            self.untimed.clear();
        }
        while let Ok(entry) = self.entries.pop() {
            match entry.frame {
                None => self.untimed.push_back(entry),
                Some(_) => self.waiting.push(Reverse(entry)),
            }
        }
    }

    fn pop_if(&mut self, is_due: impl Fn(&Entry) -> bool) -> Option<Entry> {
        match self.untimed.front() {
            Some(next) => is_due(next).then(|| self.untimed.pop_front())?,
            None => is_due(&self.waiting.peek()?.0).then(|| Some(self.waiting.pop()?.0))?,
        }
    }

    /// If events for the next block were sent before the one with this serial, has that block take only those.
    pub(crate) fn holds_from(&mut self, serial: u64) -> bool {
        self.take_entries();
        let has_earlier = self.untimed.front().is_some_and(|next| next.serial < serial);
        self.held_from = has_earlier.then_some(serial);
        has_earlier
    }

    #[inline(never)]
    fn deliver_waiting(&mut self, block: &mut OpenBlock, is_overloaded: bool) -> u64 {
        self.take_entries();
        let held_from = self.held_from.take().unwrap_or(u64::MAX);
        // This keeps a flood from making blocks late. Events beyond it wait, and then find no room.
        let (world, mut count) = (block.world, 0);
        let earned = world.settings.max_event_rate as f32 * BLOCK as f32 / world.rate();
        self.allowance = (self.allowance + earned).min(BURST_EVENTS.max(earned));
        // An event waits for the logical time of its frame, unless that may never come: it may be the one to stop the load.
        let lag_frames = if is_overloaded {
            world.sound_time().ms_since(world.now()) * f64::from(world.rate()) / 1000.0
        } else {
            0.0
        };
        let end_frame = block.end_frame() + lag_frames as u64;
        while (self.allowance > 0.0 || !world.settings.real_time)
            && let Some(Entry { frame, bytes, .. }) =
                self.pop_if(|next| next.frame < Some(end_frame) && next.serial < held_from)
        {
            let searches = value::decode(&bytes)
                .map_or(0, |(receiver, words)| block.send(frame, receiver, words));
            count += 1;
            let own = if world.status.is_light_event.get() { LIGHT_EVENT } else { 1.0 };
            self.allowance -=
                own + searches as f32 + (bytes.len() as f32 / BYTES_PER_EVENT).floor();
            // There is room: no more than this holds are ever under way.
            let _ = self.spent.push(bytes);
        }
        count
    }
}
