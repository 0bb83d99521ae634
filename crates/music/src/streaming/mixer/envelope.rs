//! A level that moves in a straight line between two frames, which may lie ahead.

#[derive(Clone, Copy)]
pub struct Envelope {
    from: f32,
    pub to: f32,
    pub start: i64,
    pub end: i64,
}

impl Envelope {
    pub const fn steady(level: f32) -> Self {
        Self { from: level, to: level, start: 0, end: 0 }
    }

    /// One that leaves this one at `start`.
    pub fn towards(self, to: f32, start: i64, frames: i64) -> Self {
        Self { from: self.at(start), to, start, end: start + frames }
    }

    pub fn at(self, frame: i64) -> f32 {
        if frame >= self.end {
            return self.to;
        }
        let done = (frame - self.start).max(0) as f64 / (self.end - self.start).max(1) as f64;
        self.from + (self.to - self.from) * done as f32
    }

    /// Multiplies the levels of the frames from `first` on.
    #[inline]
    pub fn apply(self, first: i64, levels: &mut [f32]) {
        if first >= self.end || first + levels.len() as i64 <= self.start {
            let level = self.at(first);
            levels.iter_mut().for_each(|it| *it *= level);
        } else {
            (first..).zip(levels).for_each(|(frame, it)| *it *= self.at(frame));
        }
    }
}
