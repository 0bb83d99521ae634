//! `[spatial~]`: places a signal in a world.

use super::layout::Layout;
use super::messages::{self, Change, Movement, Property, Setting};
use super::motion::Listener;
use super::panner::{Outputs, Panner, occlusion_gain};
use super::placement::{Attenuation, Pose, Viewpoint};
use crate::arguments::{Flags, MIN_FADE_MS, usage};
use crate::ramp::Ramp;
use crate::sample_accurate_events::frame_in_block;
use rustc_hash::FxHasher;
use santoor_dsp::binaural::Block;
use santoor_dsp::pitch_shift::PitchShifter;
use santoor_dsp::{BLOCK, flush};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};

const PAUSE: usize = Property::Occlusion as usize + 1;

/// The sound that is under way.
struct Path {
    input: Block,
    /// How much of the input a canvas with short blocks has filled.
    filled: usize,
    shifter: PitchShifter,
    panner: Panner,
    outputs: Outputs,
}

impl State for Path {
    fn digest(&self, hasher: &mut FxHasher) {
        self.outputs.digest(hasher);
    }

    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        self.copy_from(old);
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.shifter.copy_from(&other.shifter);
        self.panner.copy_from(&other.panner, self.outputs.layout == other.outputs.layout);
    }

    fn silence(&mut self) {
        self.shifter.clear();
        self.panner.clear();
    }
}

pub struct Spatial {
    layout: Layout,
    pose: Cell<Pose>,
    attenuation: Cell<Attenuation>,
    /// One for each [`Property`] and one for the pause, with the frame of this block at which it starts to move.
    ramps: Cell<[(Ramp, usize); PAUSE + 1]>,
    path: StateCell<Path>,
}

class! {
    /// Places a signal in a world, by the rules and the listener of `[emitters~]`: `[spatial~ X Y Z -layout stereo
    /// -sofa FILE]`. Without a position it starts at the origin.
    Spatial as "spatial~" {
        new(position_and_flags: &[Atom]);
        inlets {
            /// The sound, in mono.
            input: Signal {
                /// `listener X Y Z`, then optionally forward, up and velocity. It holds for the whole patch.
                listener(vectors: &[Atom]) => move_listener,
                /// `move X Y Z`, then optionally a velocity. Without one, it follows from the positions.
                r#move(position_and_velocity: &[Atom]) => move_to,
                /// `face X Y Z` points its cone. At first it points along -Z.
                face(direction: &[Atom]) => face,
                /// Moves `gain`, `pitch` in semitones, or `occlusion` from 0 to 1, which dulls and lowers.
                set(property: Symbol, value: f32, ms: f32 = 0.0) => set,
                /// With 1, fades out, and with 0 in again. Its input runs on.
                pause(on: f32, ms: f32 = 20.0) => pause,
                /// Scales its level, besides `set gain`.
                gain(gain: f32) => set_gain,
                /// The level is full within NEAR, falls with the distance, and fades to nothing before FAR. At first
                /// they are 1 and 200.
                rolloff(near: f32, far: f32) => rolloff,
                /// The level is full within the inner angle, and has this gain beyond the outer. Angles are in degrees.
                cone(inner: f32, outer: f32, gain: f32 = 0.0) => cone,
                /// How wide the sound is, from 0 for a point to 360 degrees for all around.
                spread(degrees: f32) => spread,
                /// Scales the velocities in the Doppler shift, and 0 turns that off. At first it is 1.
                doppler(factor: f32) => doppler,
                /// Its gain in the reverb send. At first it is 1.
                send(gain: f32) => send,
            }
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
            /// The further channels of a surround layout, in the order of a WAV file.
            surround: Signal [surround_count],
            /// The sound in mono, for a reverb.
            send: Signal,
        }
        state { pose, attenuation, ramps, path }
        hooks { signal: PlainKernel }
    }
}

impl Spatial {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let outputs = Outputs::new(cx, &mut flags)?;
        let position = messages::vectors::<1>(&flags.rest())
            .ok_or(usage("spatial~ [X Y Z] [-layout NAME] [-sofa FILE]"))?;
        let (panner, mut shifter) = (outputs.new_panner(), PitchShifter::default());
        shifter.fit(outputs.rate);
        Listener::of(cx);
        Ok(Self {
            layout: outputs.layout,
            pose: Cell::new(Pose::resting(position.first().copied().unwrap_or_default(), cx.now())),
            attenuation: Cell::new(Attenuation::DEFAULT),
            ramps: Cell::new([1.0, 0.0, 0.0, 1.0].map(|value| (Ramp::at(value), 0))),
            path: StateCell::new(Path { input: [0.0; BLOCK], filled: 0, shifter, panner, outputs }),
        })
    }

    fn surround_count(&self) -> usize {
        self.layout.channels() - 2
    }

    fn move_listener(&self, cx: &mut MessageContext, vectors: &[Atom]) {
        messages::move_listener(cx, vectors);
    }

    fn apply_movement(&self, cx: &NodeContext, movement: Option<Movement>) {
        let mut pose = self.pose.get();
        movement.inspect(|movement| _ = movement.apply(&mut pose, cx.now()));
        self.pose.set(pose);
    }

    fn move_to(&self, cx: &mut MessageContext, vectors: &[Atom]) {
        self.apply_movement(cx, Movement::to(cx, vectors));
    }

    fn face(&self, cx: &mut MessageContext, direction: &[Atom]) {
        self.apply_movement(cx, Movement::face(cx, direction));
    }

    fn set(&self, cx: &mut MessageContext, property: Symbol, value: f32, ms: f32) {
        if let Some(Change { property, value, ms }) = Change::of(cx, property, value, ms) {
            self.aim(cx, property as usize, value, ms);
        }
    }

    fn pause(&self, cx: &mut MessageContext, on: f32, ms: f32) {
        if let Some(ms) = messages::fade_ms(cx, ms) {
            self.aim(cx, PAUSE, f32::from(on == 0.0), ms);
        }
    }

    fn aim(&self, cx: &NodeContext, index: usize, value: f32, ms: f32) {
        let (mut ramps, path) = (self.ramps.get(), self.path.read(cx));
        let ms = if path.panner.is_new() { ms } else { ms.max(MIN_FADE_MS) };
        let (ramp, onset) = &mut ramps[index];
        *onset = if ramp.is_resting() { frame_in_block(cx, cx.now()) } else { *onset };
        ramp.aim(value, (ms * path.outputs.rate / 1000.0).round() as u32);
        self.ramps.set(ramps);
    }

    fn configure(&self, cx: &NodeContext, setting: Setting) {
        let mut attenuation = self.attenuation.get();
        setting.apply(cx, &mut attenuation);
        self.attenuation.set(attenuation);
    }

    fn set_gain(&self, cx: &mut MessageContext, gain: f32) {
        self.configure(cx, Setting::Gain(gain));
    }

    fn rolloff(&self, cx: &mut MessageContext, near: f32, far: f32) {
        self.configure(cx, Setting::Rolloff(near, far));
    }

    fn cone(&self, cx: &mut MessageContext, inner: f32, outer: f32, gain: f32) {
        self.configure(cx, Setting::Cone([inner, outer, gain]));
    }

    fn spread(&self, cx: &mut MessageContext, degrees: f32) {
        self.configure(cx, Setting::Spread(degrees));
    }

    fn doppler(&self, cx: &mut MessageContext, factor: f32) {
        self.configure(cx, Setting::Doppler(factor));
    }

    fn send(&self, cx: &mut MessageContext, gain: f32) {
        self.configure(cx, Setting::Send(gain));
    }

    /// Turns the input into the outputs' next block.
    fn render(&self, cx: &NodeContext, path: &mut Path) {
        let Path { input, shifter, panner, outputs, .. } = path;
        let placement =
            Viewpoint::at(cx, cx.sound_time()).place(&self.pose.get(), &self.attenuation.get());
        let mut ramps = self.ramps.get();
        let value_at = |index: usize, frame: usize| {
            let (mut ramp, onset) = ramps[index];
            ramp.advance(frame.saturating_sub(onset));
            ramp.value()
        };
        let [gain, pitch, occlusion] =
            [Property::Gain, Property::Pitch, Property::Occlusion].map(|it| it as usize);
        let level_at = |frame| {
            value_at(gain, frame)
                * occlusion_gain(value_at(occlusion, frame))
                * value_at(PAUSE, frame)
        };
        // A NaN would stay in the shifter's search and the filter.
        input.iter_mut().for_each(|sample| *sample = flush(*sample));
        shifter.process(input, placement.doppler * f64::from(value_at(pitch, 0) / 12.0).exp2());
        let steady = ramps.iter().all(|(ramp, _)| ramp.is_resting()).then(|| level_at(0));
        for (frame, sample) in input.iter_mut().enumerate() {
            *sample *= steady.unwrap_or_else(|| level_at(frame));
        }
        let (occlusion, onset) = (value_at(occlusion, BLOCK), frame_in_block(cx, placement.jumped));
        outputs.aim(panner, &placement);
        outputs.begin_block();
        santoor_dsp::dispatch!(cx.world.simd(), simd => outputs.add(simd, panner, input, occlusion, onset));
        outputs.end_block();
        ramps.iter_mut().for_each(|(ramp, onset)| ramp.advance(BLOCK - std::mem::take(onset)));
        self.ramps.set(ramps);
    }
}

impl PlainKernel for Spatial {
    fn prepare(&self, cx: &mut PrepareContext) {
        let path = &mut *self.path.edit(cx);
        path.outputs.prepare(cx);
        path.shifter.fit(cx.format.rate);
    }

    /// In a canvas with shorter blocks, the sound comes one whole block late.
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (path, input, mut done) = (&mut *self.path.edit(cx), buffers.input(0), 0);
        let is_whole = input.len() % BLOCK == 0 && path.filled == 0;
        while done < input.len() {
            let frames = path.filled..BLOCK.min(path.filled + input.len() - done);
            path.input[frames.clone()].copy_from_slice(&input[done..][..frames.len()]);
            if is_whole {
                self.render(cx, path);
            }
            path.outputs.write(frames.clone(), buffers, done);
            if !is_whole && frames.end == BLOCK {
                self.render(cx, path);
            }
            (path.filled, done) = (frames.end % BLOCK, done + frames.len());
        }
    }
}
