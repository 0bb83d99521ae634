//! The voices through which some of the emitters sound.
//!
//! Each has a block of one mixer to itself. Its emitter plays into that, up to the time of each message to it, and at
//! the block's end the voice pans it.

use super::emitter::Emitter;
use super::panner::{Outputs, Panner};
use super::placement::Surroundings;
use crate::ramp::Ramp;
use crate::sample_accurate_events::frame_in_block;
use santoor_dsp::BLOCK;
use santoor_dsp::sinc::Mixer;
use santoor_runtime::prelude::*;

/// For losing a voice, and for getting one in the middle of a recording.
const FADE_MS: f32 = 10.0;
/// Beyond one spare voice for each that sounds.
const SPARE_VOICES: usize = 16;
/// Each voice is placed anew once in so many blocks, in turns. Its gains glide in between.
const PLACING_BLOCKS: usize = 4;

struct Voice {
    /// `None` while it rings out, and while it is free.
    emitter: Option<usize>,
    fade: Ramp,
    has_sounded: bool,
    panner: Panner,
    occlusion: f32,
    /// Whether its emitter has jumped since it was last placed.
    is_stale: bool,
}

impl Voice {
    fn is_sounding(&self) -> bool {
        self.emitter.is_some() && self.fade.target() > 0.0
    }
}

pub struct Voices {
    /// How many may sound, besides those that fade out.
    pub polyphony: usize,
    sounding: usize,
    all: Vec<Voice>,
    busy: Vec<usize>,
    free: Vec<usize>,
    mixer: Mixer,
    turn: usize,
    pub outputs: Outputs,
}

state_fields!(Voices { polyphony, outputs });

impl Voices {
    pub fn new(
        level: santoor_dsp::dispatch::fearless_simd::Level,
        polyphony: usize,
        outputs: Outputs,
    ) -> Self {
        let (count, mut mixer) = (2 * polyphony + SPARE_VOICES, Mixer::new(level));
        mixer.resize(count * BLOCK);
        let voice = |_| {
            let (emitter, fade, has_sounded, occlusion, is_stale) = Default::default();
            Voice { emitter, fade, has_sounded, panner: outputs.new_panner(), occlusion, is_stale }
        };
        let (all, free) = ((0..count).map(voice).collect(), (0..count).rev().collect());
        Self {
            polyphony,
            sounding: 0,
            all,
            busy: Vec::with_capacity(count),
            free,
            mixer,
            turn: 0,
            outputs,
        }
    }

    pub fn capacity(&self) -> usize {
        self.all.len()
    }

    pub fn has_room(&self) -> bool {
        self.sounding < self.polyphony
    }

    pub fn is_sounding(&self, emitter: &Emitter) -> bool {
        emitter.voice.is_some_and(|voice| self.all[voice].is_sounding())
    }

    /// The emitters that sound and are not fading out.
    pub fn sounding(&self) -> impl Iterator<Item = usize> {
        let voices = self.busy.iter().map(|voice| &self.all[*voice]);
        voices.filter(|voice| voice.is_sounding()).filter_map(|voice| voice.emitter)
    }

    fn fade_frames(&self) -> u32 {
        (FADE_MS * self.outputs.rate / 1000.0) as u32
    }

    /// Fades an emitter in, unless all spare voices are in use. It must have played up to the present.
    pub fn promote(&mut self, emitter: &mut Emitter, index: usize) {
        if emitter.voice.is_none() {
            let Some(free) = self.free.pop() else { return };
            self.busy.push(free);
            let voice = &mut self.all[free];
            (voice.emitter, voice.fade, voice.has_sounded) = (Some(index), Ramp::at(0.0), false);
            voice.panner.clear();
            voice.is_stale = true;
            emitter.voice = Some(free);
        }
        let frames = if emitter.is_new { 0 } else { self.fade_frames() };
        if let Some(voice) =
            emitter.voice.map(|it| &mut self.all[it]).filter(|it| !it.is_sounding())
        {
            voice.fade.aim(1.0, frames);
            self.sounding += 1;
        }
    }

    /// Fades an emitter out. It must have played up to the present.
    pub fn demote(&mut self, emitter: &mut Emitter) {
        let frames = self.fade_frames();
        let Some(voice) = emitter.voice.map(|it| &mut self.all[it]) else { return };
        if !voice.has_sounded {
            self.detach(emitter);
        } else if voice.is_sounding() {
            voice.fade.aim(0.0, frames);
            self.sounding -= 1;
        }
    }

    /// Takes its voice away with no fade. What it has played into this block is still heard.
    pub fn detach(&mut self, emitter: &mut Emitter) {
        let Some(index) = emitter.voice.take() else { return };
        let voice = &mut self.all[index];
        self.sounding -= usize::from(voice.is_sounding());
        voice.emitter = None;
        if !voice.has_sounded {
            self.busy.retain(|busy| *busy != index);
            self.free.push(index);
        }
    }

    pub fn note_jump(&mut self, emitter: &Emitter) {
        emitter.voice.inspect(|voice| self.all[*voice].is_stale = true);
    }

    pub fn note_index(&mut self, emitter: &Emitter, index: usize) {
        emitter.voice.inspect(|voice| self.all[*voice].emitter = Some(index));
    }

    /// Gives an emitter a voice that goes on from the one that it had in another pool.
    pub fn take_over(&mut self, emitter: &mut Emitter, index: usize, other: &Self) {
        let Some(former) = emitter.voice.take().map(|it| &other.all[it]) else { return };
        if self.has_room() || !former.is_sounding() {
            self.promote(emitter, index);
        }
        if let Some(voice) = emitter.voice.map(|it| &mut self.all[it]) {
            (voice.fade, voice.has_sounded) = (former.fade, former.has_sounded);
            voice.panner.copy_from(&former.panner, self.outputs.layout == other.outputs.layout);
            self.sounding -= usize::from(!voice.is_sounding());
        }
    }

    /// The emitters must be dropped too.
    pub fn clear(&mut self) {
        self.busy.iter().for_each(|voice| self.all[*voice].emitter = None);
        self.free.extend(self.busy.drain(..).rev());
        self.sounding = 0;
        self.mixer.clear();
        self.outputs.begin_block();
    }

    /// Has one emitter, or all that have a voice, play up to the frame `until` of the block that begins at `start`.
    pub fn play(&mut self, emitters: &mut [Emitter], only: Option<usize>, start: u64, until: u64) {
        let Self { all, busy, mixer, outputs, .. } = self;
        let one = only.and_then(|index| emitters[index].voice);
        let voices = if only.is_some() { one.as_slice() } else { busy };
        santoor_dsp::dispatch!(mixer.level(), simd => {
            santoor_dsp::vector::align_stack();
            for &index in voices {
                let voice = &mut all[index];
                if let Some(emitter) = voice.emitter.map(|it| &mut emitters[it]).filter(|it| it.played < until) {
                    let [from, to] = [emitter.played, until].map(|frame| index * BLOCK + (frame - start) as usize);
                    emitter.play(simd, mixer, from..to, &mut voice.fade, outputs.rate);
                    voice.has_sounded = true;
                }
            }
        });
    }

    /// Adds the block to the outputs, and has `spent` list the emitters that have ended or faded out.
    pub fn pan(
        &mut self,
        cx: &NodeContext,
        emitters: &mut [Emitter],
        surroundings: &Surroundings,
        spent: &mut Vec<usize>,
    ) {
        let (level, Self { all, busy, free, mixer, turn, outputs, .. }) =
            (self.mixer.level(), self);
        let blocks = mixer.sides()[0].as_chunks_mut::<BLOCK>().0;
        let has_listener_jumped = surroundings.has_listener_jumped(cx);
        *turn = (*turn + 1) % PLACING_BLOCKS;
        santoor_dsp::dispatch!(level, simd => {
            for &index in &*busy {
                let (voice, mut onset) = (&mut all[index], 0);
                if let Some(at) = voice.emitter {
                    let emitter = &mut emitters[at];
                    if std::mem::take(&mut voice.is_stale) || has_listener_jumped || index % PLACING_BLOCKS == *turn {
                        let placement = surroundings.place(emitter.bank, &emitter.pose);
                        outputs.aim(&mut voice.panner, &placement);
                        (emitter.doppler, onset) = (placement.doppler, frame_in_block(cx, placement.jumped));
                    }
                    voice.occlusion = emitter.occlusion.value();
                    if emitter.ending().is_some() || !voice.is_sounding() && voice.fade.is_resting() {
                        spent.push(at);
                    }
                }
                if voice.has_sounded {
                    outputs.add(simd, &mut voice.panner, &mut blocks[index], voice.occlusion, onset);
                    blocks[index] = [0.0; BLOCK];
                }
            }
        });
        busy.retain(|&index| {
            let is_free = all[index].emitter.is_none() && !all[index].panner.is_ringing();
            free.extend(is_free.then_some(index));
            !is_free
        });
    }
}
