//! What `loop` has asked for, and what that means for a clip.

use santoor_files::stream::stems::Clip;
use santoor_runtime::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Looping {
    pub is_on: bool,
    /// In frames. Without them, the file's own count.
    pub points: Option<[f64; 2]>,
}

state_fields!(Looping { is_on, points });

impl Looping {
    /// Points move to the nearest frames of the file, so that each pass has the same samples.
    pub fn in_clip(self, clip: &Clip) -> Option<Range<f64>> {
        let range = match self.points {
            _ if !self.is_on => return None,
            Some(points) => {
                let [start, end] = points.map(|frames| (frames / clip.step).round() * clip.step);
                start..end.max(start + clip.step).min(clip.frames)
            }
            None => clip.own_loop.clone().unwrap_or(0.0..clip.frames),
        };
        (range.end - range.start > clip.step / 2.0).then_some(range)
    }

    /// Warns if it cannot be as it was asked for.
    pub fn check(self, cx: &NodeContext, clip: &Clip) {
        let ms = clip.frames * 1000.0 / f64::from(cx.world.rate());
        let is_too_long = self
            .points
            .is_some_and(|[_, end]| end > clip.frames + f64::from(cx.world.rate()) / 1000.0);
        if self.is_on && clip.frames > 0.0 && self.in_clip(clip).is_none() {
            cx.warn(format_args!(
                "the loop starts after the file's end at {ms:.1} ms, and is ignored"
            ));
        } else if is_too_long && clip.frames > 0.0 {
            cx.warn(format_args!("the loop ends with the file, at {ms:.1} ms"));
        }
    }
}
