//! Turns a game's updates into smooth movement, and finds a velocity where it gives none.
//!
//! An update arrives up to a callback early or late. That error in time changes only the speed that follows from two
//! positions, and not the direction. So the direction is that of the last step, and the speed is fitted to many.

use super::vector::Vector;
use santoor_runtime::prelude::*;

/// Updates that are further apart are no movement, but jumps.
const MAX_INTERVAL_MS: f64 = 260.0;
/// A glide outlasts the longest recent interval by this, so that it does not stop short of the next update.
const GLIDE_MARGIN_MS: f64 = 8.0;
const INTERVAL_DECAY: f64 = 0.9;
/// How long a fitted velocity takes to end, once updates have stopped.
const STOP_MS: f64 = 40.0;
/// How far back the fit looks: so long, and at least so many intervals.
const FIT_MS: f64 = 120.0;
const FIT_INTERVALS: f64 = 5.0;
/// The least deviation of its times at which it is trusted.
const MIN_FIT_MS: f64 = 15.0;
/// A step that is so many times the usual one, and so many metres more, is a teleport.
const TELEPORT: (f64, f64) = (4.0, 0.5);

/// Vectors that move in a straight line to each update.
#[derive(Clone, Copy)]
pub struct Glide<const N: usize> {
    from: [Vector; N],
    to: [Vector; N],
    updated: Time,
    /// The longest of the recent intervals.
    interval_ms: f64,
    /// The share of the way that it goes in a ms.
    pace: f64,
    /// How many have followed each other closely.
    updates: u32,
}

impl<const N: usize> State for Glide<N> {
    fn digest(&self, hasher: &mut rustc_hash::FxHasher) {
        self.to.iter().for_each(|vector| vector.digest(hasher));
    }

    fn shift_times(&mut self, by: Time) {
        self.updated.shift_times(by);
    }
}

impl<const N: usize> Glide<N> {
    pub fn resting(at: [Vector; N], now: Time) -> Self {
        Self { from: at, to: at, updated: now, interval_ms: 0.0, pace: 0.0, updates: 0 }
    }

    /// Multiplies where [`Time::ms_since`] divides, since it runs for each emitter.
    #[inline(always)]
    fn age_ms(&self, time: Time) -> f64 {
        (time.0 - self.updated.0) * Time::UNITS_PER_MS.recip()
    }

    #[inline(always)]
    pub fn at(&self, time: Time) -> [Vector; N] {
        let left = (1.0 - self.age_ms(time) * self.pace).clamp(0.0, 1.0);
        let mut vectors = self.to;
        vectors.iter_mut().zip(self.from).for_each(|(to, from)| *to = *to + (from - *to) * left);
        vectors
    }

    /// The time of its last update, if that was a jump.
    pub fn jumped(&self) -> Option<Time> {
        (self.updates <= 1).then_some(self.updated)
    }

    fn follows_on(&self, now: Time) -> bool {
        self.updates > 0 && self.age_ms(now) <= MAX_INTERVAL_MS
    }

    /// A lone update jumps, and leaves the smoothing to the gains. A glide would sweep past the listener.
    #[inline(always)]
    pub fn aim(&mut self, now: Time, to: [Vector; N]) {
        *self = if self.follows_on(now) {
            let interval_ms = self.age_ms(now).max(self.interval_ms * INTERVAL_DECAY);
            let (pace, updates) =
                ((interval_ms + GLIDE_MARGIN_MS).recip(), self.updates.saturating_add(1));
            Self { from: self.at(now), to, updated: now, interval_ms, pace, updates }
        } else {
            Self { updates: 1, ..Self::resting(to, now) }
        };
    }
}

/// A straight line through the path's length over time, by least squares that forget. The last update is the origin.
#[derive(Clone, Copy, Default)]
struct SpeedFit {
    weight: f64,
    mean_ms: f64,
    mean_metres: f64,
    variance: f64,
    covariance: f64,
}

impl SpeedFit {
    fn add(&mut self, ms: f64, metres: f64, memory_ms: f64) {
        let kept = memory_ms / (memory_ms + ms);
        let (ms, metres) = (ms - self.mean_ms, metres - self.mean_metres);
        self.weight = self.weight * kept + 1.0;
        let earlier = 1.0 - self.weight.recip();
        (self.mean_ms, self.mean_metres) = (-ms * earlier, -metres * earlier);
        self.variance = self.variance * kept + ms * ms * earlier;
        self.covariance = self.covariance * kept + ms * metres * earlier;
    }

    /// In metres a second.
    fn speed(&self) -> Option<f64> {
        let is_trusted = self.weight > 2.0 && self.variance > self.weight * MIN_FIT_MS.powi(2);
        is_trusted.then(|| 1000.0 * self.covariance / self.variance)
    }
}

#[derive(Clone, Copy)]
pub struct Motion {
    /// The position and the velocity.
    glide: Glide<2>,
    fit: SpeedFit,
    usual_step: f64,
    is_velocity_given: bool,
}

state_fields!(Motion { glide });

impl Motion {
    pub fn resting(position: Vector, now: Time) -> Self {
        let glide = Glide::resting([position, Vector::default()], now);
        Self { glide, fit: SpeedFit::default(), usual_step: 0.0, is_velocity_given: false }
    }

    /// The position and the velocity. One that was given holds until the next update.
    #[inline(always)]
    pub fn at(&self, time: Time) -> [Vector; 2] {
        let [position, velocity] = self.glide.at(time);
        if self.is_velocity_given {
            return [position, velocity];
        }
        let overdue_ms = self.glide.age_ms(time) - 2.0 * self.glide.interval_ms;
        [position, velocity * (1.5 - overdue_ms * STOP_MS.recip()).clamp(0.0, 1.0)]
    }

    /// Where it was last said to be.
    #[inline(always)]
    pub fn target(&self) -> Vector {
        self.glide.to[0]
    }

    pub fn jumped(&self) -> Option<Time> {
        self.glide.jumped()
    }

    pub fn update(&mut self, now: Time, position: Vector, velocity: Option<Vector>) {
        let (step, ms) = (position - self.glide.to[0], self.glide.age_ms(now));
        let length = step.length();
        // A game that draws more often than it simulates repeats positions.
        if length == 0.0 && velocity.is_none() && !self.is_velocity_given {
            return;
        }
        let (present, Glide { updates, interval_ms, .. }) = (self.at(now)[1], self.glide);
        let is_teleport = updates > 2
            && length > TELEPORT.1
            && length > TELEPORT.0 * self.usual_step * (ms / interval_ms).max(1.0) + TELEPORT.1;
        let fitted = if is_teleport || !self.glide.follows_on(now) {
            (self.glide.updates, self.fit) = (0, SpeedFit { weight: 1.0, ..SpeedFit::default() });
            if is_teleport { present } else { Vector::default() }
        } else {
            self.usual_step += (length - self.usual_step) * if updates == 1 { 1.0 } else { 0.25 };
            self.fit.add(ms, length, FIT_MS.max(FIT_INTERVALS * interval_ms));
            // The fit lags behind a sudden stop, so a step that is far too short counts for less.
            let speed = || self.fit.speed().unwrap_or_else(|| present.length());
            velocity
                .unwrap_or_else(|| step * (speed() / length.max(self.usual_step / 3.0).max(1e-9)))
        };
        self.glide.aim(now, [position, velocity.unwrap_or(fitted)]);
        if self.glide.updates > 1 {
            self.glide.from[1] = present;
        }
        self.is_velocity_given = velocity.is_some();
    }
}

/// A patch has one, for all of its boxes.
#[derive(Clone, Copy)]
pub struct Listener {
    pub motion: Motion,
    /// Right, up and forward. They shrink in a fast turn, so that sounds pass through the head.
    pub axes: Glide<3>,
}

state_fields!(Listener { motion, axes });

impl Default for Listener {
    fn default() -> Self {
        let (origin, start) = Default::default();
        let axes = Glide::resting([Vector::RIGHT, Vector::UP, Vector::FORWARD], start);
        Self { motion: Motion::resting(origin, start), axes }
    }
}

impl Listener {
    pub fn of<'a>(cx: &NodeContext<'a>) -> &'a Cell<Self> {
        cx.persistent_singleton()
    }
}
