//! What a playing patch notes for someone who is watching it. The notes go into buffers that were
//! made elsewhere, and stop where those are full.

use crate::prelude::*;
use crate::world::World;
use santoor_dsp::BLOCK;
use std::cell::RefCell;
use std::fmt::Write;
use std::time::Instant;

/// Timing every call would slow all of them. The number is odd, so that larger blocks get their share.
const BLOCKS_PER_TIMED_BLOCK: u64 = 7;
const MAX_SHOWN_ATOMS: usize = 32;

/// An outlet of a box.
pub type Source = (NodeId, usize);

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub value: f64,
    /// The number and channel of the MIDI controller that moves it.
    pub controller: Option<[f32; 2]>,
    pub is_learning: bool,
}

#[derive(Default)]
pub struct Watch {
    /// Which version of the patch the ids in it belong to.
    pub edition: u64,
    /// Whether what reaches the patch from outside is to be reported.
    pub logs_input: bool,
    /// The outlet to follow: the index of each subpatch on the way, of the box, and of the outlet.
    pub route: Vec<usize>,
    /// What left it: a line for each message, or its signal's first channel.
    pub messages: String,
    pub signal: Vec<f32>,
    /// The mean of the output channels, and the peak of each.
    pub sound: Vec<f32>,
    pub peaks: Vec<f32>,
    /// The state of these parameters at the end.
    pub readings: Vec<(NodeId, Reading)>,
    /// Seconds by the id of each box, over the timed blocks. A cascade counts for the box that began it.
    pub costs: Vec<f32>,
    pub blocks: u64,
    pub busy_seconds: f32,
    /// The seconds of the slowest block, and its logical time.
    pub worst: (f32, Time),
}

#[derive(Default)]
pub struct Lookout {
    watch: RefCell<Option<Box<Watch>>>,
    is_on: Cell<bool>,
    is_timing: Cell<bool>,
    pub logs_input: Cell<bool>,
    pub tapped_signal: Cell<Option<Source>>,
    tapped_messages: Cell<Option<Source>>,
    spy: Cell<Option<NodeId>>,
}

fn extend_within_capacity(all: &mut Vec<f32>, samples: &[f32]) {
    all.extend_from_slice(&samples[..samples.len().min(all.capacity() - all.len())]);
}

impl Lookout {
    /// Whether the signal plan has more to do in this block than compute.
    #[inline]
    pub fn is_observing(&self) -> bool {
        self.is_timing.get() || self.tapped_signal.get().is_some()
    }

    fn note(&self, write: impl FnOnce(&mut Watch)) {
        self.watch.borrow_mut().as_deref_mut().map(write);
    }

    #[inline]
    pub fn start_timing(&self) -> Option<Instant> {
        self.is_timing.get().then(Instant::now)
    }

    /// Shares the time since `started` among boxes.
    #[cold]
    pub fn charge(&self, boxes: impl ExactSizeIterator<Item = NodeId>, started: Instant) {
        let share = started.elapsed().as_secs_f32() / boxes.len() as f32;
        self.note(|watch| {
            for id in boxes {
                // The first stands for those that messages have made.
                let index = Some(id.0 as usize).filter(|index| *index < watch.costs.len());
                watch.costs.get_mut(index.unwrap_or(0)).into_iter().for_each(|cost| *cost += share);
            }
        });
    }

    pub fn note_signal(&self, samples: &[f32]) {
        self.note(|watch| extend_within_capacity(&mut watch.signal, samples));
    }

    /// `None` if nobody is watching.
    #[inline]
    pub fn begin_block(&self, count: u64) -> Option<Instant> {
        self.is_timing.set(self.is_on.get() && count.is_multiple_of(BLOCKS_PER_TIMED_BLOCK));
        self.is_on.get().then(Instant::now)
    }

    pub fn end_block(&self, world: &World, started: Instant) {
        let (seconds, channels) = (started.elapsed().as_secs_f32(), world.output.borrow());
        self.note(|watch| {
            let mut mean = [0.0; BLOCK];
            for (channel, peak) in channels.iter().zip(&mut watch.peaks) {
                for (mean, sample) in mean.iter_mut().zip(channel.block()) {
                    *mean += sample / channels.len() as f32;
                    *peak = peak.max(sample.abs());
                }
            }
            extend_within_capacity(&mut watch.sound, &mean);
            if !self.is_timing.get() {
                watch.blocks += 1;
                watch.busy_seconds += seconds;
            }
            if seconds > watch.worst.0 {
                watch.worst = (seconds, world.now());
            }
        });
    }
}

struct Spy;

class! {
    /// Notes what passes the message wire that is being watched.
    Spy as "#spy" {
        new();
        inlets {
            /// That wire.
            wire: Hidden {
                /// Is noted.
                anything(message: Message) => note,
            }
        }
    }
}

impl Spy {
    fn new(_: &mut Creation) -> Self {
        Self
    }

    fn note(&self, cx: &mut Context, message: Message) {
        let (mut words, mut line) = (cx.list(), cx.string());
        let (first, rest) = message.as_list();
        if !matches!((message, first), (Message::Other(..), _) | (_, Some(Atom::Float(_)))) {
            words.push(
                cx.intern(if first.is_some() && rest.is_empty() {
                    "symbol"
                } else if first.is_some() {
                    "list"
                } else {
                    "bang"
                })
                .into(),
            );
        }
        words.extend(first.iter().chain(rest).take(MAX_SHOWN_ATOMS));
        // Writing to a string cannot fail.
        let _ = writeln!(line, "{}", cx.show(&words));
        cx.world.lookout.note(|Watch { messages, .. }| {
            if line.len() <= messages.capacity() - messages.len() {
                messages.push_str(&line);
            }
        });
    }
}

impl World {
    pub(crate) fn add_spy(&self) {
        if self.settings.internal.is_inspectable {
            let spy = self.host().add_aide(self.root(), Box::new(Spy));
            self.lookout.spy.set(spy.map(|spy| spy.id));
        }
    }

    /// Starts on this watch, or ends watching, and leaves the last one in its place.
    pub fn swap_watch(&self, watch: &mut Option<Box<Watch>>) {
        let lookout = &self.lookout;
        let found = watch.as_ref().and_then(|watch| self.outlet_at(&watch.route));
        let tapped = |is_signal| found.filter(|found| found.1 == is_signal).map(|found| found.0);
        lookout.tapped_signal.set(tapped(true));
        self.move_spy(lookout.tapped_messages.replace(tapped(false)), tapped(false));
        lookout.is_on.set(watch.is_some());
        lookout.logs_input.set(watch.as_ref().is_some_and(|watch| watch.logs_input));
        std::mem::swap(watch, &mut lookout.watch.borrow_mut());
    }

    /// With whether it gives a signal.
    fn outlet_at(&self, route: &[usize]) -> Option<(Source, bool)> {
        let (subpatches, &[index, outlet]) = route.split_last_chunk()?;
        let child =
            |canvas: &crate::Canvas, index: usize| self.node(*canvas.boxes.borrow().get(index)?);
        let inside = |canvas, index: &usize| child(canvas, *index)?.canvases(self).next();
        let node = child(subpatches.iter().try_fold(self.root(), inside)?, index)?;
        if node.shape().outlets.get(outlet)?.0.is_signal() {
            return Some(((node.id, outlet), true));
        }
        let (node, outlet) = node.through_port(self, outlet, |canvas| &canvas.outlets);
        Some(((node.id, outlet), false))
    }

    fn move_spy(&self, from: Option<Source>, to: Option<Source>) {
        let Some(spy) = self.lookout.spy.get().filter(|_| from != to) else { return };
        let found =
            |source: Option<Source>| source.and_then(|(id, outlet)| Some((self.node(id)?, outlet)));
        found(from).inspect(|(node, outlet)| self.remove_wire(node, *outlet, spy, 0));
        found(to).and_then(|(node, outlet)| self.add_wire(node, outlet, spy, 0));
    }
}
