//! Keeps earlier patches sounding while they fade out. The playing patch owns them, and adds their sound to its own.

use crate::id::NodeId;
use crate::model::{Node, World};
use crate::parts::fade::{Fade, scale};
use crate::time::{Due, Time};

const MAX_OUTGOING: usize = 8;
/// With more than this many, the oldest are cut short.
const MAX_RINGING: usize = 3;
const CUT_MS: f64 = 20.0;
/// While this many are in their crossfades, the next one is short, since each takes the CPU of a whole patch.
const MAX_CROSSFADING: usize = 2;
const HURRIED_MS: f64 = 100.0;

impl World {
    /// Call it before this patch takes the place of another.
    pub(crate) fn make_room_for_outgoing(&self) {
        self.crossfade.outgoing.borrow_mut().reserve(MAX_OUTGOING);
    }

    pub fn has_room_for_outgoing(&self) -> bool {
        self.crossfade.outgoing.borrow().len() < MAX_OUTGOING
    }

    #[inline(always)]
    pub fn is_crossfading(&self) -> bool {
        self.crossfade.is_active.get()
    }

    fn is_in_its_crossfade(&self) -> bool {
        self.clocks.sound.get() < self.crossfade.messages_until.get()
    }

    /// How long the next crossfade may take, if it is to take `ms`.
    pub fn crossfade_ms(&self, ms: f64) -> f64 {
        let crossfading =
            self.crossfade.outgoing.borrow().iter().filter(|it| it.is_in_its_crossfade()).count();
        if crossfading < MAX_CROSSFADING { ms } else { ms.min(HURRIED_MS) }
    }

    /// Fades this patch in. `old`, whose place it has taken, runs its messages for as long, with no effect but its sound,
    /// and gets those from outside too if it `takes_events`. Its sound follows `fade_out`.
    pub fn begin_crossfade(
        &self,
        fade_in: Fade,
        old: Box<Self>,
        fade_out: Fade,
        takes_events: bool,
    ) {
        old.status.suppresses_side_effects.set(true);
        old.add_fade_out(fade_out);
        old.crossfade.messages_until.set(fade_in.end());
        old.crossfade.takes_events.set(takes_events);
        old.crossfade.is_active.set(true);
        self.crossfade.fade_in.set(Some(fade_in));
        self.crossfade.is_active.set(true);
        let mut outgoing = self.crossfade.outgoing.borrow_mut();
        // The events are for another patch than the one that those are versions of.
        outgoing
            .iter()
            .filter(|_| !takes_events)
            .for_each(|it| it.crossfade.takes_events.set(false));
        // Those that `old` was taking over from go with it. Tails ring on.
        outgoing
            .iter()
            .filter(|it| it.is_in_its_crossfade())
            .for_each(|it| it.add_fade_out(fade_in.reversed()));
        let ringing = outgoing.iter().rev().filter(|it| !it.is_in_its_crossfade());
        ringing.skip(MAX_RINGING - 1).for_each(|it| it.cut_short(CUT_MS));
        outgoing.push(old);
    }

    /// With no room, it takes the place of the last, by when the others have left little.
    fn add_fade_out(&self, fade: Fade) {
        let mut fades = self.crossfade.fades_out.get();
        fades[fades.iter().position(Option::is_none).unwrap_or(fades.len() - 1)] = Some(fade);
        self.crossfade.fades_out.set(fades);
    }

    fn cut_short(&self, ms: f64) {
        self.add_fade_out(Fade::out(self.clocks.sound.get(), ms));
    }

    pub fn silence_outgoing_over(&self, ms: f64) {
        self.crossfade.outgoing.borrow().iter().for_each(|old| old.cut_short(ms));
    }

    /// Ends the crossfade, and the sound of the earlier patches, with the last block.
    pub fn silence_outgoing(&self) {
        self.crossfade.fade_in.take();
        for old in self.crossfade.outgoing.borrow().iter() {
            old.add_fade_out(Fade::out(old.clocks.sound.get().plus_ms(-2.0), 1.0));
        }
    }

    /// One that has faded out. Call it between two blocks.
    pub fn take_faded_out(&self) -> Option<Box<Self>> {
        let (crossfade, now) = (&self.crossfade, self.clocks.sound.get());
        let mut outgoing = crossfade.outgoing.borrow_mut();
        let is_over = |fade: &Fade| fade.end() <= now;
        let index = outgoing
            .iter()
            .position(|it| it.crossfade.fades_out.get().iter().flatten().any(is_over));
        let taken = index.map(|index| outgoing.remove(index));
        crossfade.fade_in.update(|fade| fade.filter(|fade| !is_over(fade)));
        crossfade.is_active.set(!outgoing.is_empty() || crossfade.fade_in.get().is_some());
        taken
    }

    pub(crate) fn take_crossfade_from(&self, old: &Self) {
        self.crossfade.outgoing.borrow_mut().append(&mut old.crossfade.outgoing.borrow_mut());
        self.crossfade.fade_in.set(old.crossfade.fade_in.get());
        self.crossfade.is_active.set(old.crossfade.is_active.get());
    }

    fn run_outgoing(&self, is_chosen: impl Fn(&Self) -> bool, messages: impl Fn(&Self)) {
        for old in self.crossfade.outgoing.borrow().iter().filter(|old| is_chosen(old)) {
            if old.now() < old.crossfade.messages_until.get() {
                self.lend_pacer(old, || messages(old));
            }
        }
    }

    /// Call these two around the messages of this patch's block.
    pub fn begin_outgoing_blocks(&self) {
        self.crossfade.outgoing.borrow().iter().for_each(|old| _ = old.begin_block());
    }

    pub fn finish_outgoing_blocks(&self) {
        self.run_outgoing(
            |_| true,
            |old| {
                old.run_until(Due::start_of(old.block_end()));
                old.settle_plan();
                old.tend_symbols();
            },
        );
        for old in self.crossfade.outgoing.borrow().iter() {
            old.clocks.now.set(old.block_end());
            old.outbox.borrow_mut().drain(|_| {});
        }
    }

    /// Has `deliver` give an event of the present to each earlier version of this patch.
    pub fn repeat_for_outgoing(&self, deliver: impl Fn(&Self)) {
        self.run_outgoing(
            |old| old.crossfade.takes_events.get(),
            |old| {
                if self.now() > old.now() {
                    old.run_until(Due::start_of(self.now()));
                }
                deliver(old);
            },
        );
    }

    /// Scales the block that has just been computed, and adds those of the earlier patches.
    #[cold]
    pub(crate) fn mix_crossfade(&self) {
        let (crossfade, end) = (&self.crossfade, self.clocks.sound.get());
        let fades =
            || crossfade.fades_out.get().into_iter().chain([crossfade.fade_in.get()]).flatten();
        let [from, to] = [Time(end.0 - self.clocks.block_units), end]
            .map(|time| fades().map(|fade| fade.gain(time)).product());
        let mut output = self.io.output.borrow_mut();
        output.iter_mut().for_each(|channel| scale(channel.edit(), from, to));
        for old in crossfade.outgoing.borrow().iter() {
            old.io.input.borrow_mut().copy_from_slice(&self.io.input.borrow());
            old.compute_sound();
            for (channel, added) in output.iter_mut().zip(old.io.output.borrow().iter()) {
                channel.edit().iter_mut().zip(added.block()).for_each(|(sum, it)| *sum += it);
            }
        }
    }

    /// From the next plan on, a signal wire passes through this hidden box.
    pub fn insert_in_wire(&self, wire: (NodeId, usize, NodeId, usize), insert: NodeId) {
        self.crossfade.inserts.borrow_mut().insert(wire, insert);
        let rebuilds = self.rebuilds();
        self.replan();
        self.plan.rebuilds.set(rebuilds);
    }

    pub fn insert_of(&self, wire: (NodeId, usize, NodeId, usize)) -> Option<&Node> {
        self.node(*self.crossfade.inserts.borrow().get(&wire)?)
    }
}
