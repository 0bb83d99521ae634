//! What a voice plays, from its start to its end.

use super::clip::Clip;
use super::passage::Passage;
use arrayvec::ArrayVec;
use std::ops::Range;
use std::sync::Arc;

pub const MAX_LEGS: usize = 14;

#[derive(Clone)]
pub struct Leg {
    pub clip: Arc<Clip>,
    pub passage: Passage,
    /// Tells the owner's uses of clips apart.
    pub serial: u32,
}

impl Leg {
    /// Plays the clip from the position `from`, at the time `start`.
    pub fn new(
        clip: Arc<Clip>,
        serial: u32,
        start: f64,
        from: f64,
        looped: Option<Range<f64>>,
    ) -> Self {
        Self { passage: Passage::new(clip.frames, start, from, looped), clip, serial }
    }
}

/// Each leg starts where the one before ends. It has a fixed size, so that sending it never allocates.
#[derive(Clone, Default)]
pub struct Route {
    pub legs: ArrayVec<Leg, MAX_LEGS>,
}

impl Route {
    pub fn of(leg: Leg) -> Self {
        Self { legs: ArrayVec::from_iter([leg]) }
    }

    pub fn stems(&self) -> usize {
        self.legs.iter().map(|leg| leg.clip.stem_count()).max().unwrap_or(0)
    }

    /// How far a change is heard before and after its time.
    pub fn reach(&self) -> f64 {
        self.legs.iter().map(|leg| leg.clip.reach).fold(0.0, f64::max)
    }

    /// The frame from which it is silent.
    pub fn end(&self) -> i64 {
        self.legs.last().map_or(0, |leg| (leg.passage.end + self.reach()).ceil() as i64)
    }

    /// How many of its frames are those of its first clip's head.
    pub(super) fn frames_in_head(&self) -> i64 {
        let Some(Leg { clip, passage, .. }) = self.legs.first() else { return 0 };
        if passage.start != clip.reach || passage.origin != clip.reach {
            return 0;
        }
        let is_plain = self.legs.len() == 1 && passage.looped.is_none();
        let first_change = passage.pass(0).0.end.min(passage.end) - self.reach();
        (clip.head_frames as i64).min(if is_plain {
            i64::MAX
        } else {
            first_change.max(0.0) as i64
        })
    }
}
