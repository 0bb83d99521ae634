//! How loud a sound is at the listener, from where it comes, and how far its pitch is shifted.

use super::motion::{Glide, Listener, Motion};
use super::vector::Vector;
use santoor_dsp::binaural::Direction;
use santoor_dsp::pitch_shift::MAX_RATIO;
use santoor_runtime::prelude::*;

/// In metres a second.
const SPEED_OF_SOUND: f64 = 343.0;
/// The share of the way from NEAR to FAR over which a sound fades to nothing.
const FAR_FADE: f32 = 0.1;
/// Nearer than this, in metres, a sound loses its direction, so that it can pass through the listener.
const HEAD_RADIUS: f64 = 0.2;

/// What messages have set for a bank, or for a signal.
#[derive(Clone, Copy)]
pub struct Attenuation {
    pub gain: f32,
    pub near: f32,
    pub far: f32,
    /// Whole angles in degrees, and the gain outside the outer one.
    pub cone: [f32; 3],
    /// From 1 for a point to 0 for a sound that is all around.
    pub focus: f32,
    pub doppler: f32,
    pub send: f32,
}

state_fields!(Attenuation { gain, near, far, cone, focus, doppler, send });

impl Attenuation {
    pub const DEFAULT: Self = Self {
        gain: 1.0,
        near: 1.0,
        far: 200.0,
        cone: [360.0, 360.0, 1.0],
        focus: 1.0,
        doppler: 1.0,
        send: 1.0,
    };

    #[inline(always)]
    fn gain_at(&self, distance: f32) -> f32 {
        let span = FAR_FADE * (self.far - self.near);
        self.gain * self.near * (self.far - distance).clamp(0.0, span)
            / (distance.max(self.near) * span)
    }

    /// `cosine` is that of the angle by which the sound faces away from the listener.
    fn cone_gain(&self, cosine: f32) -> f32 {
        let [inner, outer, gain] = self.cone;
        let angle = 2.0 * cosine.clamp(-1.0, 1.0).acos().to_degrees();
        1.0 + (gain - 1.0) * ((angle - inner) / (outer - inner).max(1e-3)).clamp(0.0, 1.0)
    }
}

/// Where a sound is, and which way it points.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pose {
    pub motion: Motion,
    pub facing: Glide<1>,
}

state_fields!(Pose { motion, facing });

impl Pose {
    pub fn resting(position: Vector, now: Time) -> Self {
        Self {
            motion: Motion::resting(position, now),
            facing: Glide::resting([Vector::FORWARD], now),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub gain: f32,
    pub direction: Direction,
    /// The share of the sound that has a direction.
    pub focus: f32,
    /// A factor on the gain.
    pub send: f32,
    /// A factor on the pitch.
    pub doppler: f64,
    /// When the sound or the listener last jumped.
    pub jumped: Time,
}

/// The listener at one time.
pub struct Viewpoint {
    time: Time,
    position: Vector,
    velocity: Vector,
    axes: [Vector; 3],
    jumped: Time,
}

fn latest(times: [Option<Time>; 2]) -> Time {
    Time(times.iter().flatten().fold(0.0, |latest, time| time.0.max(latest)))
}

impl Viewpoint {
    pub fn at(cx: &NodeContext, time: Time) -> Self {
        let Listener { motion, axes } = Listener::of(cx).get();
        let ([position, velocity], jumped) =
            (motion.at(time), latest([motion.jumped(), axes.jumped()]));
        Self { time, position, velocity, axes: axes.at(time), jumped }
    }

    /// The gain of a sound at a position, and the way to it, which has a length of 1 outside the head.
    #[inline(always)]
    fn attenuate(&self, position: Vector, pose: &Pose, attenuation: &Attenuation) -> (f32, Vector) {
        let distance = (position - self.position).length();
        let towards = (position - self.position) * distance.max(HEAD_RADIUS).recip();
        let mut gain = attenuation.gain_at(distance as f32);
        if attenuation.cone[2] != 1.0 {
            let [facing] = pose.facing.at(self.time);
            let cone = attenuation.cone_gain(-facing.dot(towards) as f32);
            gain *= 1.0 + (cone - 1.0) * towards.length() as f32;
        }
        (gain, towards)
    }

    #[inline(always)]
    pub fn place(&self, pose: &Pose, attenuation: &Attenuation) -> Placement {
        let [position, velocity] = pose.motion.at(self.time);
        let (gain, towards) = self.attenuate(position, pose, attenuation);
        let local = self.axes.map(|axis| axis.dot(towards) as f32);
        let length = local.iter().map(|part| part * part).sum::<f32>().sqrt();
        // Beyond the speed of sound the formula would change its sign.
        let [arriving, leaving] = [self.velocity, velocity].map(|velocity| {
            (SPEED_OF_SOUND + f64::from(attenuation.doppler) * velocity.dot(towards)).max(1.0)
        });
        Placement {
            gain,
            direction: if length > 1e-6 {
                local.map(|part| part * length.recip())
            } else {
                [0.0, 0.0, 1.0]
            },
            // Rounding must not make a second response sound.
            focus: attenuation.focus * if length > 0.999 { 1.0 } else { length },
            send: attenuation.send,
            doppler: (arriving / leaving).clamp(1.0 / MAX_RATIO, MAX_RATIO),
            jumped: latest([Some(self.jumped), pose.motion.jumped()]),
        }
    }
}

/// The listener and the banks' settings, at one time.
pub struct Surroundings<'a> {
    pub viewpoint: Viewpoint,
    pub attenuations: &'a [(Symbol, Attenuation)],
}

impl Surroundings<'_> {
    #[inline(always)]
    fn attenuation(&self, bank: Symbol) -> &Attenuation {
        let own = self.attenuations.iter().find(|(other, _)| *other == bank);
        own.map_or(&Attenuation::DEFAULT, |it| &it.1)
    }

    #[inline(always)]
    pub fn place(&self, bank: Symbol, pose: &Pose) -> Placement {
        self.viewpoint.place(pose, self.attenuation(bank))
    }

    /// The gain that a sound is gliding to. That costs far less than placing it.
    #[inline(always)]
    pub fn gain_of(&self, bank: Symbol, pose: &Pose) -> f32 {
        self.viewpoint.attenuate(pose.motion.target(), pose, self.attenuation(bank)).0
    }

    /// Whether that was in the block that is being made.
    pub fn has_listener_jumped(&self, cx: &NodeContext) -> bool {
        let frames = self.viewpoint.time.ms_since(self.viewpoint.jumped)
            * f64::from(cx.world.rate())
            / 1000.0;
        frames < santoor_dsp::BLOCK as f64 + 0.5
    }
}
