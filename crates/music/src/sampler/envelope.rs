//! SFZ's envelope: delay, attack, hold, decay, sustain and release.

use santoor_files::bank::parameters;

/// A stage is drawn with at least this many straight lines.
const MIN_STEPS: f32 = 16.0;
/// Beyond it, the power would overflow.
const MAX_SHAPE: f32 = 60.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Delay,
    Attack,
    Hold,
    Decay,
    Sustain,
    Release,
    /// A release that no controller changes.
    Choked,
    Over,
}

#[derive(Clone, Copy)]
pub struct Envelope {
    pub level: f32,
    stage: Stage,
    /// The stage follows a curve between two levels, and stops early if that falls to `floor`.
    ends: [f32; 2],
    floor: f32,
    shape: f32,
    frames: f32,
    /// From 0 to 1.
    progress: f64,
}

/// From 0 to 1, along a straight line for a shape of 0, and fast at first for one below.
fn curve(progress: f32, shape: f32) -> f32 {
    if shape.abs() < 1e-3 { progress } else { (shape * progress).exp_m1() / shape.exp_m1() }
}

impl Envelope {
    pub fn new(settings: &parameters::Envelope, rate: f32) -> Self {
        let (level, ends, floor, shape, frames, progress) = Default::default();
        let mut envelope =
            Self { level, stage: Stage::Delay, ends, floor, shape, frames, progress };
        envelope.enter(Stage::Delay, settings, rate);
        envelope
    }

    pub fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    /// The highest level that is still to come.
    pub fn peak(&self) -> f32 {
        if self.stage <= Stage::Attack { 1.0 } else { self.level }
    }

    /// Takes the length and the levels of the present stage from the settings.
    pub fn fit(&mut self, settings: &parameters::Envelope, rate: f32) {
        let [start, sustain] =
            [settings.start, settings.sustain].map(|percent| (percent / 100.0).clamp(0.0, 1.0));
        let goal = if settings.decay_zero == 0.0 { sustain } else { 0.0 };
        let (ends, seconds, shape) = match self.stage {
            Stage::Delay => ([0.0; 2], settings.delay, 0.0),
            Stage::Attack => ([start, 1.0], settings.attack, settings.attack_shape),
            Stage::Hold => ([1.0; 2], settings.hold, 0.0),
            Stage::Decay => ([1.0, goal], settings.decay, settings.decay_shape),
            Stage::Sustain => ([sustain; 2], f32::INFINITY, 0.0),
            Stage::Release => ([self.ends[0], 0.0], settings.release, settings.release_shape),
            Stage::Choked | Stage::Over => return,
        };
        (self.ends, self.frames) = (ends, (seconds * rate).round());
        self.shape = shape.clamp(-MAX_SHAPE, MAX_SHAPE);
        self.floor = if self.stage == Stage::Decay { sustain } else { -1.0 };
    }

    /// Goes on past the stages that take no time.
    fn enter(&mut self, stage: Stage, settings: &parameters::Envelope, rate: f32) {
        (self.stage, self.progress, self.ends) = (stage, 0.0, [self.level; 2]);
        self.fit(settings, rate);
        self.level = self.ends[0];
        self.leave_if_done(settings, rate);
    }

    fn leave_if_done(&mut self, settings: &parameters::Envelope, rate: f32) {
        let is_done = self.frames < 1.0 || self.progress > 1.0 - 1e-9 || self.level <= self.floor;
        let next = match self.stage {
            Stage::Sustain if self.level <= 0.0 => Stage::Over,
            _ if !is_done => return,
            Stage::Delay => Stage::Attack,
            Stage::Attack => Stage::Hold,
            Stage::Hold => Stage::Decay,
            Stage::Decay => Stage::Sustain,
            _ => Stage::Over,
        };
        if next == Stage::Over {
            (self.stage, self.level) = (next, 0.0);
        } else {
            self.enter(next, settings, rate);
        }
    }

    pub fn release(&mut self, settings: &parameters::Envelope, rate: f32) {
        if self.stage < Stage::Release {
            self.enter(Stage::Release, settings, rate);
        }
    }

    /// Ends it within a time, unless its release ends sooner anyway.
    pub fn choke(&mut self, settings: &parameters::Envelope, rate: f32) {
        let frames_left = self.frames * (1.0 - self.progress as f32);
        if !self.is_over() && (self.stage < Stage::Release || settings.release * rate < frames_left)
        {
            self.enter(Stage::Release, settings, rate);
        }
        if self.stage == Stage::Release {
            self.stage = Stage::Choked;
        }
    }

    /// How many frames a straight line may stand for it from here.
    pub fn straight_frames(&self) -> usize {
        let frames_left = (f64::from(self.frames) * (1.0 - self.progress)).round() as usize;
        frames_left.min((self.frames / MIN_STEPS) as usize).max(1)
    }

    /// Returns the level that those frames lead to. The next stage may start from another.
    pub fn advance(&mut self, frames: usize, settings: &parameters::Envelope, rate: f32) -> f32 {
        if self.is_over() {
            return 0.0;
        }
        self.progress = (self.progress + frames as f64 / f64::from(self.frames.max(1.0))).min(1.0);
        let [from, to] = self.ends;
        let way = if from == to { 0.0 } else { curve(self.progress as f32, self.shape) };
        let reached = (from + (to - from) * way).max(self.floor);
        self.level = reached;
        self.leave_if_done(settings, rate);
        reached
    }
}
