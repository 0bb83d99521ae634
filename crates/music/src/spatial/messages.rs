//! Reads the messages that `[emitters~]` and `[spatial~]` share, and reports wrong ones.

use super::motion::Listener;
use super::placement::{Attenuation, Pose};
use super::vector::Vector;
use crate::arguments::{MIN_FADE_MS, checked_ms};
use crate::start_flags::{GAINS, PITCHES, is_within};
use arrayvec::ArrayVec;
use santoor_runtime::prelude::*;

/// For distances, times and factors.
const MAX_NUMBER: f64 = 1e9;

/// `None` unless the atoms are finite numbers, in threes.
#[inline]
pub fn vectors<const MOST: usize>(atoms: &[Atom]) -> Option<ArrayVec<Vector, MOST>> {
    let (triples, []) = atoms.as_chunks() else { return None };
    let mut vectors = ArrayVec::new();
    for triple in triples {
        let [Atom::Float(x), Atom::Float(y), Atom::Float(z)] = *triple else { return None };
        [x, y, z].iter().all(|part| part.abs() < MAX_NUMBER).then_some(())?;
        vectors.try_push(Vector([x, y, z])).ok()?;
    }
    Some(vectors)
}

pub fn move_listener(cx: &NodeContext, atoms: &[Atom]) {
    let given = vectors::<4>(atoms).unwrap_or_default();
    let Some(position) = given.first() else {
        return cx.error("write `listener X Y Z`, and after that optionally three numbers each for forward, up and velocity");
    };
    let mut listener = Listener::of(cx).get();
    listener.motion.update(cx.now(), *position, given.get(3).copied());
    if let Some(forward) = given.get(1) {
        let up = given.get(2).copied().unwrap_or(Vector::UP);
        match (forward.normalized(), forward.cross(up).normalized()) {
            (Some(forward), Some(right)) => {
                listener.axes.aim(cx.now(), [right, right.cross(forward), forward])
            }
            _ => cx.error(
                "the listener's forward and up must be two different directions, and neither 0 0 0",
            ),
        }
    }
    Listener::of(cx).set(listener);
}

/// What a message does to one sound.
#[derive(Clone, Copy)]
pub enum Movement {
    To(Vector, Option<Vector>),
    Face(Vector),
}

impl Movement {
    #[inline]
    pub fn to(cx: &NodeContext, atoms: &[Atom]) -> Option<Self> {
        let given = vectors::<2>(atoms).unwrap_or_default();
        if given.is_empty() {
            cx.error("`move` takes a position as three finite numbers, and optionally a velocity as three more");
        }
        Some(Self::To(*given.first()?, given.get(1).copied()))
    }

    pub fn face(cx: &NodeContext, atoms: &[Atom]) -> Option<Self> {
        let direction = vectors::<1>(atoms).and_then(|given| given.first()?.normalized());
        if direction.is_none() {
            cx.error("`face` takes a direction as three finite numbers, other than 0 0 0");
        }
        direction.map(Self::Face)
    }

    /// Whether it was a jump, and no part of a glide.
    #[inline(always)]
    pub fn apply(self, pose: &mut Pose, now: Time) -> bool {
        match self {
            Self::To(position, velocity) => pose.motion.update(now, position, velocity),
            Self::Face(direction) => pose.facing.aim(now, [direction]),
        }
        pose.motion.jumped() == Some(now)
    }
}

/// What a message sets for a bank, or for a signal.
#[derive(Clone, Copy)]
pub enum Setting {
    Gain(f32),
    Rolloff(f32, f32),
    Cone([f32; 3]),
    Spread(f32),
    Doppler(f32),
    Send(f32),
}

impl Setting {
    pub fn apply(self, cx: &NodeContext, attenuation: &mut Attenuation) {
        let (size, angle) = (0.0..MAX_NUMBER as f32, 0.0..=360.0);
        match self {
            Self::Gain(gain) if gain >= 0.0 && GAINS.contains(&gain) => attenuation.gain = gain,
            Self::Gain(_) => cx.error("`gain` takes a factor from 0 up"),
            Self::Rolloff(near, far) if near >= 1e-6 && near + 1e-6 < far && size.contains(&far) => {
                (attenuation.near, attenuation.far) = (near, far);
            }
            Self::Rolloff(..) => cx.error("`rolloff` takes two distances, NEAR above 0 and FAR beyond it"),
            Self::Cone(cone @ [inner, outer, gain])
                if (0.0..=outer).contains(&inner) && angle.contains(&outer) && (0.0..=1.0).contains(&gain) =>
            {
                attenuation.cone = cone;
            }
            Self::Cone(_) => cx.error("`cone` takes an inner and a greater outer angle up to 360 degrees, and a gain from 0 to 1"),
            Self::Spread(degrees) if angle.contains(&degrees) => {
                // The length of the mean direction of an arc.
                let half = (degrees / 2.0).to_radians();
                attenuation.focus = if half == 0.0 { 1.0 } else { (half.sin() / half).max(0.0) };
            }
            Self::Spread(_) => cx.error("`spread` takes an angle from 0 to 360 degrees"),
            Self::Doppler(factor) if size.contains(&factor) => attenuation.doppler = factor,
            Self::Doppler(_) => cx.error("`doppler` takes a factor from 0 up"),
            Self::Send(gain) if size.contains(&gain) => attenuation.send = gain,
            Self::Send(_) => cx.error("`send` takes a gain from 0 up"),
        }
    }
}

/// Reports a wrong time, and lengthens one that would click.
pub fn fade_ms(cx: &NodeContext, ms: f32) -> Option<f32> {
    checked_ms(cx, ms).map(|ms| ms.max(MIN_FADE_MS))
}

#[derive(Clone, Copy)]
pub enum Property {
    Gain,
    Pitch,
    Occlusion,
}

/// What `set` asks for.
pub struct Change {
    pub property: Property,
    pub value: f32,
    pub ms: f32,
}

impl Change {
    pub fn of(cx: &NodeContext, name: Symbol, value: f32, ms: f32) -> Option<Self> {
        let known = [
            ("gain", Property::Gain, GAINS),
            ("pitch", Property::Pitch, PITCHES),
            ("occlusion", Property::Occlusion, 0.0..=1.0),
        ];
        let Some((name, property, range)) = known.into_iter().find(|it| Symbol::of(it.0) == name)
        else {
            cx.error("`set` takes `gain`, `pitch` or `occlusion`");
            return None;
        };
        is_within(cx, name, value, range).then_some(())?;
        Some(Self { property, value, ms: checked_ms(cx, ms)? })
    }
}
