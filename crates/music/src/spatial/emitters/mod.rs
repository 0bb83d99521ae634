//! `[emitters~]`: plays the banks of a folder at places in a world.

mod banks;
mod start;

use super::emitter::Importance;
use super::layout::Layout;
use super::messages::{self, Change, Movement, Property};
use super::motion::Listener;
use super::panner::Outputs;
use super::placement::{Attenuation, Surroundings, Viewpoint};
use super::pool::EmitterPool;
use super::voices::Voices;
use crate::arguments::{Flags, MIN_FADE_MS, stop_arguments, usage};
use crate::banks::Banks;
use crate::endings;
use crate::handle::Handle;
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

const DEFAULT_VOICES: f32 = 32.0;
const MAX_VOICES: f32 = 1024.0;
/// Banks that can get settings without allocating.
const RESERVED_SETTINGS: usize = 256;

pub struct Emitters {
    layout: Layout,
    pool: StateCell<EmitterPool>,
    attenuations: StateCell<Vec<(Symbol, Attenuation)>>,
    /// The frames of the last block that a canvas with shorter ones has taken.
    consumed: Cell<usize>,
    banks: Banks,
}

class! {
    /// Plays samples at places in a world: `[emitters~ FOLDER -voices N -layout stereo -sofa FILE -lazy]`. The N
    /// most audible sound, 32 by default, and the others keep their place. Layouts are `stereo`, `binaural`,
    /// `quad`, `5.1` and `7.1`. Distances are in metres, and times in ms.
    Emitters as "emitters~" {
        new(folder_and_flags: &[Atom]);
        inlets {
            /// Starts and moves sounds, and changes settings.
            control {
                /// `listener X Y Z`, then optionally forward, up and velocity. It holds for the whole patch.
                listener(vectors: &[Atom]) => move_listener,
                /// `start ID BANK X Y Z` plays one of the bank's files, with any of `-gain G`, `-pitch SEMITONES`
                /// and `-offset MS`.
                start(id: Atom, bank: Atom, position_and_flags: &[Atom]) => start,
                /// `move ID X Y Z`, then optionally a velocity. Without one, it follows from the positions.
                r#move(id: Atom, position_and_velocity: &[Atom]) => move_to,
                /// `face ID X Y Z` points a sound's cone. At first it points along -Z.
                face(id: Atom, direction: &[Atom]) => face,
                /// Moves `gain`, `pitch` in semitones, or `occlusion` from 0 to 1, which dulls and lowers.
                set(id: Atom, property: Symbol, value: f32, ms: f32 = 0.0) => set,
                /// Fades a sound out, and ends it.
                release(id: Atom, ms: f32 = 20.0) => release,
                /// `stop MS BANK` releases the sounds of a bank, or all. Both are optional, and MS is 10 by default.
                stop(ms_and_bank: &[Atom]) => stop,
                /// With 1, fades out and holds all sounds. One-shots that start then are dropped, and loops wait.
                pause(on: f32, ms: f32 = 20.0) => pause,
                /// Scales all sounds of a bank, those that play too.
                gain(bank: Atom, gain: f32) => set_gain,
                /// The level is full within NEAR, falls with the distance, and fades to nothing before FAR. At first
                /// they are 1 and 200.
                rolloff(bank: Atom, near: f32, far: f32) => rolloff,
                /// The level is full within the inner angle, and has this gain beyond the outer. Angles are in degrees.
                cone(bank: Atom, inner: f32, outer: f32, gain: f32 = 0.0) => cone,
                /// How wide the sounds are, from 0 for a point to 360 degrees for all around.
                spread(bank: Atom, degrees: f32) => spread,
                /// Scales the velocities in the Doppler shift, and 0 turns that off. At first it is 1.
                doppler(bank: Atom, factor: f32) => doppler,
                /// The bank's gain in the reverb send. At first it is 1.
                send(bank: Atom, gain: f32) => send,
                /// With 1, the bank's next sounds loop until they are released.
                r#loop(bank: Atom, on: f32) => set_loop,
                /// The next sounds of a bank get voices before those of a lower priority. All start at 0.
                priority(bank: Atom, priority: f32) => set_priority,
                /// Lets at most this many emitters of a bank live, and steals the oldest. 0 is no limit.
                limit(bank: Atom, emitters: f32) => set_limit,
                /// Each start is off by a seeded random amount, up to these.
                vary(bank: Atom, semitones: f32, db: f32) => vary,
                /// With `-lazy`, reads a bank into memory.
                load(bank: Atom) => load,
                /// With `-lazy`, frees a bank once its sounds have ended.
                unload(bank: Atom) => unload,
                /// Loads another folder, while the present one plays on.
                folder(path: Atom) => folder,
            }
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
            /// The further channels of a surround layout, in the order of a WAV file.
            surround: Signal [surround_count],
            /// All sounds in mono, for a reverb.
            send: Signal,
            /// `ended ID finished|released|stolen` once for each `start`, `ready` when a folder has loaded, and
            /// `loaded BANK`.
            status,
        }
        state { pool, attenuations, banks }
        hooks { tick: tick, loadbang: announce, end_notes: stop_all, signal: PlainKernel }
    }
}

impl Emitters {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let voices = flags.number("-voices")?.unwrap_or(DEFAULT_VOICES);
        let (is_lazy, outputs) = (flags.switch("-lazy"), Outputs::new(cx, &mut flags)?);
        let rest = flags.rest();
        if rest.len() > 1 || !(1.0..=MAX_VOICES).contains(&voices) {
            let form = "emitters~ [FOLDER] [-voices N] [-layout NAME] [-sofa FILE] [-lazy]";
            return Err(usage(form) + ", with N from 1 to 1024");
        }
        let (layout, level) = (outputs.layout, cx.world.simd());
        let pool =
            cx.world.offload(|| EmitterPool::new(Voices::new(level, voices as usize, outputs)));
        Listener::of(cx);
        Ok(Self {
            layout,
            pool: StateCell::new(pool),
            attenuations: StateCell::new(Vec::with_capacity(RESERVED_SETTINGS)),
            consumed: Cell::new(0),
            banks: Banks::new(cx, rest.first().copied(), is_lazy, layout.channels() + 1)?,
        })
    }

    fn surround_count(&self) -> usize {
        self.layout.channels() - 2
    }

    fn announce(&self, cx: &mut MessageContext) {
        self.banks.loadbang(cx);
    }

    fn tick(&self, cx: &mut MessageContext) {
        self.send_endings(cx, 0);
        self.banks.tick(cx);
    }

    fn send_endings(&self, cx: &mut MessageContext, spared: usize) {
        let outlet = self.layout.channels() + 1;
        endings::send(cx, outlet, spared, &self.pool, |pool| &mut pool.endings);
    }

    /// Changes the pool at the time of the present message.
    fn change(&self, cx: &NodeContext, change: impl FnOnce(&mut EmitterPool)) {
        let mut pool = self.pool.edit(cx);
        pool.note_time(cx);
        change(&mut pool);
        pool.endings.schedule(cx);
    }

    /// The index of an emitter. One that has ended is passed over.
    fn find(&self, cx: &NodeContext, id: Atom) -> Option<usize> {
        let (handle, pool) = (Handle::of(cx, id)?, self.pool.read(cx));
        let index = pool.find(handle);
        if index.is_none() {
            pool.endings.warn_unless_started(cx, handle);
        }
        index
    }

    fn surroundings<T>(
        &self,
        cx: &NodeContext,
        time: Time,
        work: impl FnOnce(&Surroundings) -> T,
    ) -> T {
        work(&Surroundings {
            viewpoint: Viewpoint::at(cx, time),
            attenuations: &self.attenuations.read(cx),
        })
    }

    fn move_listener(&self, cx: &mut MessageContext, vectors: &[Atom]) {
        messages::move_listener(cx, vectors);
    }

    #[inline(always)]
    fn apply_movement(&self, cx: &NodeContext, id: Atom, movement: Option<Movement>) {
        cx.world.status.is_light_event.set(true);
        let (Some(movement), Some(handle)) = (movement, Handle::of(cx, id)) else { return };
        let mut pool = self.pool.edit(cx);
        let Some(index) = pool.find_to_move(handle) else {
            return pool.endings.warn_unless_started(cx, handle);
        };
        if movement.apply(&mut pool.emitter(index).pose, cx.now()) {
            drop(pool);
            self.reconsider(cx, index);
        }
    }

    fn reconsider(&self, cx: &NodeContext, index: usize) {
        self.change(cx, |pool| {
            if cx.spend_on_moving(pool.voices.polyphony) {
                self.surroundings(cx, cx.now(), |surroundings| {
                    pool.reconsider(index, surroundings)
                });
            }
        });
    }

    fn move_to(&self, cx: &mut MessageContext, id: Atom, vectors: &[Atom]) {
        self.apply_movement(cx, id, Movement::to(cx, vectors));
    }

    fn face(&self, cx: &mut MessageContext, id: Atom, direction: &[Atom]) {
        self.apply_movement(cx, id, Movement::face(cx, direction));
    }

    fn set(&self, cx: &mut MessageContext, id: Atom, property: Symbol, value: f32, ms: f32) {
        let (Some(change), Some(index)) = (Change::of(cx, property, value, ms), self.find(cx, id))
        else {
            return;
        };
        let Change { property, value, ms } = change;
        let mut may_matter_now = false;
        self.change(cx, |pool| {
            pool.catch_up(index);
            let frames = pool.frames(if pool.is_unheard(index) { ms } else { ms.max(MIN_FADE_MS) });
            let emitter = pool.emitter(index);
            match property {
                Property::Gain => emitter.gain.aim(value, frames),
                Property::Pitch => emitter.pitch.aim(value, frames),
                Property::Occlusion => emitter.occlusion.aim(value, frames),
            }
            may_matter_now = emitter.importance == Importance::INAUDIBLE || emitter.is_new;
        });
        if may_matter_now {
            self.reconsider(cx, index);
        }
    }

    fn release(&self, cx: &mut MessageContext, id: Atom, ms: f32) {
        if let (Some(ms), Some(index)) = (messages::fade_ms(cx, ms), self.find(cx, id)) {
            self.change(cx, |pool| pool.release(index, pool.frames(ms)));
        }
    }

    fn stop(&self, cx: &mut MessageContext, words: &[Atom]) {
        let (ms, name) = stop_arguments(words);
        let (Some(ms), bank) = (messages::fade_ms(cx, ms), name.map(|it| self.banks.key(cx, it)))
        else {
            return;
        };
        self.change(cx, |pool| {
            for index in (0..pool.len()).rev().take_while(|_| cx.spend_on_moving(1)) {
                if bank.is_none_or(|bank| bank == pool.emitter(index).bank) {
                    pool.release(index, pool.frames(ms));
                }
            }
        });
    }

    fn stop_all(&self, cx: &mut MessageContext) {
        self.stop(cx, &[]);
    }

    fn pause(&self, cx: &mut MessageContext, on: f32, ms: f32) {
        let Some(ms) = messages::fade_ms(cx, ms) else { return };
        self.change(cx, |pool| {
            if cx.spend_on_moving(pool.len()) {
                pool.set_paused(on != 0.0, pool.frames(ms));
            }
        });
    }
}

impl PlainKernel for Emitters {
    fn prepare(&self, cx: &mut PrepareContext) {
        self.pool.edit(cx).voices.outputs.prepare(cx);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (mut pool, mut done) = (self.pool.edit(cx), 0);
        while done < buffers.format.frames {
            let consumed = self.consumed.get();
            if consumed == 0 {
                self.surroundings(cx, cx.sound_time(), |surroundings| {
                    pool.render(cx, surroundings)
                });
            }
            let count = (buffers.format.frames - done).min(BLOCK - consumed);
            pool.voices.outputs.write(consumed..consumed + count, buffers, done);
            self.consumed.set((consumed + count) % BLOCK);
            done += count;
        }
        self.banks.end_block(cx);
        if !pool.endings.is_empty() {
            cx.defer_tick();
        }
    }
}
