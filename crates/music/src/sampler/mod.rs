//! `[sampler~]`: plays the banks of a folder, polyphonically and in tune.
//!
//! Each voice reads a copy of its recording at the nearest octave through a short windowed sinc, so
//! that its cost does not grow with pitch. See [`santoor_dsp::sinc`].

mod articulation;
mod envelope;
mod event_handler;
mod filter;
mod lfo;
mod voice;
mod voice_pool;

use crate::arguments::{Flags, usage};
use crate::banks::{Banks, Rules, text_of};
use event_handler::{EventHandler, Strength};
use santoor_files::bank::region::Pedal;
use santoor_files::bank::{Collection, is_controller};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};
use std::cell::RefMut;
use voice::{Note, Voice};
use voice_pool::{Steal, VoicePool};

pub const CLASSES: &[&Class] = &[Sampler::CLASS];

const DEFAULT_VOICES: f32 = 32.0;
const MAX_VOICES: f32 = 4096.0;
const DEFAULT_ENVELOPE: [f32; 4] = [0.0, 0.0, 1.0, 20.0];
const DEFAULT_STOP_MS: f32 = 10.0;
/// What MIDI means by these controllers, unless an instrument has its own use for them.
const ALL_SOUND_OFF: u16 = 120;
const ALL_NOTES_OFF: u16 = 123;
const STATUS: usize = 2;

struct Sampler {
    voice_pool: StateCell<VoicePool>,
    envelope: Cell<[f32; 4]>,
    is_reversed: Cell<bool>,
    bend: Cell<f32>,
    steal: Cell<Steal>,
    /// Also seeds the choice among variations.
    notes_played: Cell<u64>,
    /// The serial of the last note before an edit upstream, which may have changed the pitches that end notes.
    last_rewired: Cell<u64>,
    banks: Banks,
}

class! {
    /// Plays samples: `[sampler~ FOLDER -voices N]`, with 32 voices by default. The banks are the
    /// subfolders, SFZ files and sound files of the folder.
    Sampler as "sampler~" {
        new(folder_and_flags: &[Atom]);
        inlets {
            /// Plays notes and changes settings.
            control {
                /// Plays a MIDI note, or with none a file at its own pitch. Pan is from -1 to 1.
                play(bank: Atom, note: Option<f32>, gain: f32 = 1.0, pan: f32 = 0.0) => play,
                /// Releases that note, or all notes of the bank.
                off(bank: Atom, note: Option<f32>) => off,
                /// Plays a note as a MIDI keyboard does. The velocity is up to 127, and 0 releases it.
                note(bank: Atom, note: f32, velocity: f32) => note,
                /// With 1, the bank's notes sound on after `off`, until it is 0. It sets controller 64.
                sustain(bank: Atom, on: f32) => sustain,
                /// Sets a MIDI controller of an SFZ instrument, from 0 to 127.
                cc(bank: Atom, number: f32, value: f32) => control,
                /// Chooses among the programs of an SFZ instrument, from 0 to 127.
                program(bank: Atom, number: f32) => set_program,
                /// `stop MS BANK` fades out a bank, or all. Both are optional, and MS is 10 by default.
                stop(ms_and_bank: &[Atom]) => stop,
                /// With 1, the bank's next notes loop until they are released: between the points stored in
                /// their files, or else whole.
                r#loop(bank: Atom, on: f32) => set_loop,
                /// Loads another folder, while the present one plays on.
                folder(path: Atom) => folder,
                /// With 1, the next notes play backwards.
                reverse(on: f32) => reverse,
                /// Transposes all notes, those that sound too.
                bend(semitones: f32) => set_bend,
                /// Sets the envelope of the next notes. Times are in ms; at first it is `0 0 1 20`.
                env(attack: f32, decay: f32, sustain: f32, release: f32) => set_envelope,
                /// Which voice makes room when all are in use: `oldest`, `quietest` or `none`.
                steal(rule: Symbol) => set_steal,
                /// A note never steals from a bank of higher priority. All start at 0.
                priority(bank: Atom, priority: f32) => set_priority,
                /// Lets at most this many notes of a bank sound. 0 is no limit.
                limit(bank: Atom, voices: f32) => set_limit,
            }
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
            /// `play BANK ROOT SEMITONES` for each file that starts, `steal` before it if it took
            /// another's voice, `done` when one ends, and `ready` when a folder has loaded.
            status,
        }
        state { banks, voice_pool, envelope, is_reversed, bend, steal, notes_played, last_rewired }
        hooks { tick: tick, loadbang: announce, rewired: note_rewiring, end_notes: stop_all, signal: PlainKernel }
    }
}

fn report(cx: &mut MessageContext, selector: &str, atoms: &[Atom]) {
    cx.send(STATUS, Message::Other(cx.intern(selector), atoms));
}

impl Sampler {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let voices = flags.number("-voices")?.unwrap_or(DEFAULT_VOICES);
        let folder = match flags.rest()[..] {
            [] if (1.0..=MAX_VOICES).contains(&voices) => None,
            [folder] if (1.0..=MAX_VOICES).contains(&voices) => Some(folder),
            _ => return Err(usage("sampler~ [FOLDER] [-voices N]") + ", with N from 1 to 4096"),
        };
        Ok(Self {
            voice_pool: StateCell::new(VoicePool::new(
                cx,
                voices as usize,
                cx.world.settings.sample_rate as f32,
            )),
            envelope: Cell::new(DEFAULT_ENVELOPE),
            is_reversed: Cell::new(false),
            bend: Cell::new(0.0),
            steal: Cell::new(Steal::Oldest),
            notes_played: Cell::new(0),
            last_rewired: Cell::new(0),
            banks: Banks::new(cx, folder, false, STATUS)?,
        })
    }

    fn announce(&self, cx: &mut MessageContext) {
        self.banks.loadbang(cx);
    }

    fn folder(&self, cx: &mut MessageContext, path: Atom) {
        self.banks.folder(cx, path);
    }

    fn tick(&self, cx: &mut MessageContext) {
        let ended = std::mem::take(&mut self.voice_pool.edit(cx).ended);
        (0..ended).for_each(|_| report(cx, "done", &[]));
        self.banks.tick(cx);
    }

    /// The voices, mixed up to the present time.
    fn voice_pool<'a>(&'a self, cx: &'a NodeContext) -> RefMut<'a, VoicePool> {
        let mut voice_pool = self.voice_pool.edit(cx);
        voice_pool.catch_up(cx, self.bend.get());
        voice_pool.mix_all();
        voice_pool
    }

    fn play(&self, cx: &mut MessageContext, name: Atom, pitch: Option<f32>, gain: f32, pan: f32) {
        if ![pitch.unwrap_or(0.0), gain, pan].iter().all(|number| number.abs() < 1e9) {
            return cx.error("a note, its gain and its pan must be finite numbers");
        }
        self.handle(cx, name, |it| it.press(pitch, Strength::Gain(gain), pan));
    }

    fn note(&self, cx: &mut MessageContext, name: Atom, pitch: f32, velocity: f32) {
        if !(-1e9..1e9).contains(&pitch) || !(0.0..=127.0).contains(&velocity) {
            cx.error("write `note BANK NOTE VELOCITY`, with a velocity from 0 to 127");
        } else if velocity == 0.0 {
            self.off(cx, name, Some(pitch));
        } else {
            let strength = Strength::Velocity(velocity);
            self.handle(cx, name, |it| it.press(Some(pitch), strength, 0.0));
        }
    }

    fn report_started(cx: &mut MessageContext, name: Atom, started: &[Atom]) {
        for &[stole, root, semitones] in started.as_chunks().0 {
            if stole != Atom::Float(0.0) {
                report(cx, "steal", &[]);
            }
            report(cx, "play", &[name, root, semitones]);
        }
    }

    /// Acts on a bank, and reports the voices that this starts.
    fn handle(&self, cx: &mut MessageContext, name: Atom, act: impl FnOnce(&mut EventHandler)) {
        let mut started = cx.list();
        if !self.handle_unreported(cx, name, &mut started, act) {
            self.banks.report_unplayable(cx, name);
        }
        Self::report_started(cx, name, &started);
    }

    /// False if there is no such bank.
    fn handle_unreported(
        &self,
        cx: &NodeContext,
        name: Atom,
        started: &mut Vec<Atom>,
        act: impl FnOnce(&mut EventHandler),
    ) -> bool {
        let Rules { bank, is_looped, priority, limit, .. } =
            self.banks.rules(cx, self.banks.key(cx, name));
        let Collection { banks, version, .. } = &mut **self.banks.collection(cx);
        let Some(found) = banks.get_mut(&bank) else { return false };
        let note = Note {
            bank,
            pitch: 0.0,
            gain: 1.0,
            pan: 0.0,
            priority,
            is_looped,
            is_reversed: self.is_reversed.get(),
            is_attack: true,
            pedal: Pedal::SUSTAIN,
            envelope: self.envelope.get(),
            serial: self.notes_played.get(),
        };
        let (pool, steal) = (&mut *self.voice_pool.edit(cx), self.steal.get());
        pool.catch_up(cx, self.bend.get());
        let mut handler = EventHandler {
            cx,
            bank: found,
            folder_version: *version,
            pool,
            note,
            limit,
            steal,
            started,
        };
        act(&mut handler);
        self.notes_played.set(handler.note.serial);
        true
    }

    /// Releases the notes of a bank whose keys and pedals are up, once `lifts` has raised some more keys.
    fn release(&self, cx: &NodeContext, name: Atom, lifts: impl Fn(&Note) -> bool) {
        let Rules { bank, is_sustained, .. } = self.banks.rules(cx, self.banks.key(cx, name));
        let (collection, mut pool) = (self.banks.collection(cx), self.voice_pool(cx));
        for voice in pool.voices.iter_mut().filter(|voice| voice.note.bank == bank) {
            voice.is_lifted |= lifts(&voice.note);
        }
        let found = collection.banks.get(&bank);
        pool.release_lifted(bank, |pedal| event_handler::is_down(found, is_sustained, pedal));
    }

    fn note_rewiring(&self, _: &mut MessageContext) {
        self.last_rewired.set(self.notes_played.get());
    }

    /// If no key of that pitch is down, the nearest that has been since before an edit.
    fn rewired_key(&self, cx: &NodeContext, bank: Symbol, pitch: f32) -> Option<(Symbol, f32)> {
        let (pool, last) = (self.voice_pool.read(cx), self.last_rewired.get());
        let is_down = |it: &&Voice| it.note.is_attack && !it.is_lifted && !it.is_released();
        let keys = || pool.voices.iter().filter(is_down).map(|voice| &voice.note);
        if last == 0 || keys().any(|key| (key.bank, key.pitch) == (bank, pitch)) {
            return None;
        }
        let distance = |key: &Note| (key.bank != bank, (key.pitch - pitch).abs().to_bits());
        let nearest = keys().filter(|key| key.serial <= last).min_by_key(|key| distance(key))?;
        Some((nearest.bank, nearest.pitch))
    }

    fn off(&self, cx: &mut MessageContext, name: Atom, pitch: Option<f32>) {
        let rewired = pitch.and_then(|pitch| self.rewired_key(cx, self.banks.key(cx, name), pitch));
        let (name, pitch) = match rewired {
            Some((bank, pitch)) if bank != self.banks.key(cx, name) => (bank.into(), Some(pitch)),
            _ => (name, rewired.map(|(_, pitch)| pitch).or(pitch)),
        };
        let (mut started, last) = (cx.list(), self.notes_played.get());
        self.handle_unreported(cx, name, &mut started, |it| it.lift(pitch));
        self.release(cx, name, |note| {
            note.serial <= last && pitch.is_none_or(|it| it == note.pitch)
        });
        Self::report_started(cx, name, &started);
    }

    fn control(&self, cx: &mut MessageContext, name: Atom, number: f32, value: f32) {
        let controller = number as u16;
        if f32::from(controller) != number
            || !is_controller(controller)
            || !(0.0..=127.0).contains(&value)
        {
            return cx.error("write `cc BANK NUMBER VALUE`, with a number from 0 to 127 or 156 to 511, and a value from 0 to 127");
        }
        let (value, mut started) = (value / 127.0, cx.list());
        let is_pedal = controller == Pedal::SUSTAIN.controller;
        if is_pedal {
            self.banks.change_rules(cx, name, |rules| {
                rules.is_sustained = Pedal::SUSTAIN.is_down_at(value)
            });
        }
        let mut is_followed = is_pedal;
        let is_found = self.handle_unreported(cx, name, &mut started, |handler| {
            is_followed |=
                handler.bank.instrument.as_ref().is_some_and(|it| it.follows(controller));
            handler.control(controller, value);
        });
        match controller {
            _ if !is_found => self.banks.report_unplayable(cx, name),
            _ if is_followed => {}
            ALL_SOUND_OFF => self.stop(cx, &[DEFAULT_STOP_MS.into(), name]),
            ALL_NOTES_OFF => self.off(cx, name, None),
            _ => cx.warn(format_args!(
                "`{}` makes no use of controller {controller}",
                *text_of(cx, name)
            )),
        }
        self.release(cx, name, |_| false);
        Self::report_started(cx, name, &started);
    }

    fn sustain(&self, cx: &mut MessageContext, name: Atom, on: f32) {
        self.control(
            cx,
            name,
            Pedal::SUSTAIN.controller.into(),
            if on == 0.0 { 0.0 } else { 127.0 },
        );
    }

    fn set_program(&self, cx: &mut MessageContext, name: Atom, program: f32) {
        if !(0.0..=127.0).contains(&program) {
            return cx.error("write `program BANK NUMBER`, with a number from 0 to 127");
        }
        self.handle(cx, name, |handler| match &mut handler.bank.instrument {
            Some(instrument) => instrument.program = Some(program.floor()),
            None => handler.cx.warn("only an SFZ instrument has programs"),
        });
    }

    fn stop(&self, cx: &mut MessageContext, words: &[Atom]) {
        let (ms, name) = match words {
            [Atom::Float(ms), name @ ..] => (*ms as f32, name.first()),
            name => (DEFAULT_STOP_MS, name.first()),
        };
        let (bank, VoicePool { voices, rate, .. }) =
            (name.map(|name| self.banks.key(cx, *name)), &mut *self.voice_pool(cx));
        let meant =
            voices.iter_mut().filter(|voice| bank.is_none_or(|bank| bank == voice.note.bank));
        meant.for_each(|voice| voice.fade(ms, *rate));
        let banks = &mut self.banks.collection(cx).banks;
        if cx.spend_on_moving(banks.len()) {
            let meant = banks.iter_mut().filter(|(name, _)| bank.is_none_or(|bank| bank == **name));
            meant
                .filter_map(|(_, it)| it.instrument.as_mut())
                .for_each(|it| it.lift_all_silently());
        }
    }

    fn stop_all(&self, cx: &mut MessageContext) {
        self.stop(cx, &[]);
    }

    fn set_loop(&self, cx: &mut MessageContext, name: Atom, on: f32) {
        self.banks.set_loop(cx, name, on);
    }

    fn set_priority(&self, cx: &mut MessageContext, name: Atom, priority: f32) {
        self.banks.set_priority(cx, name, priority);
    }

    fn set_limit(&self, cx: &mut MessageContext, name: Atom, voices: f32) {
        self.banks.set_limit(cx, name, voices);
    }

    fn reverse(&self, _: &mut MessageContext, on: f32) {
        self.is_reversed.set(on != 0.0);
    }

    fn set_bend(&self, cx: &mut MessageContext, semitones: f32) {
        if semitones.is_finite() {
            drop(self.voice_pool(cx));
            self.bend.set(semitones.clamp(-128.0, 128.0));
        }
    }

    fn set_envelope(
        &self,
        cx: &mut MessageContext,
        attack: f32,
        decay: f32,
        sustain: f32,
        release: f32,
    ) {
        let envelope = [attack, decay, sustain, release];
        if envelope.iter().all(|number| (0.0..1e9).contains(number)) && sustain <= 1.0 {
            self.envelope.set(envelope);
        } else {
            cx.error("write `env ATTACK DECAY SUSTAIN RELEASE`: three times in ms, and a level from 0 to 1");
        }
    }

    fn set_steal(&self, cx: &mut MessageContext, rule: Symbol) {
        let rules =
            [("oldest", Steal::Oldest), ("quietest", Steal::Quietest), ("none", Steal::None)];
        match rules.into_iter().find(|(name, _)| Symbol::of(name) == rule) {
            Some((_, steal)) => self.steal.set(steal),
            None => cx.error("write `steal oldest`, `steal quietest` or `steal none`"),
        }
    }
}

impl PlainKernel for Sampler {
    fn prepare(&self, cx: &mut PrepareContext) {
        self.voice_pool.edit(cx).fit(cx.format, cx.world.rate());
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let mut voice_pool = self.voice_pool.edit(cx);
        voice_pool.play(cx, buffers, self.bend.get());
        self.banks.end_block(cx);
        if voice_pool.ended > 0 {
            cx.defer_tick();
        }
    }
}
