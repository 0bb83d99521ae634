//! A stretch of a signal, in columns that each keep their least and greatest sample.

use std::collections::VecDeque;

const MAX_COLUMNS: f32 = 256.0;
/// A longer trace rolls.
const MAX_TRIGGERED_MS: u32 = 100;
/// How far back a triggered trace looks for the loudest place.
const KEPT_SECONDS: f32 = 1.0;

/// The least and the greatest of some samples.
pub type Point = [f32; 2];

fn joined(one: Point, other: Point) -> Point {
    [one[0].min(other[0]), one[1].max(other[1])]
}

pub fn range_of<'a>(points: impl IntoIterator<Item = &'a Point>) -> Option<Point> {
    points.into_iter().copied().reduce(joined)
}

pub struct Trace {
    pub span_ms: u32,
    /// The columns of a whole span.
    pub width: usize,
    points_per_column: usize,
    /// Of the newest column.
    points_lacking: usize,
    columns: VecDeque<Point>,
    max_columns: usize,
    /// How many have begun since the last window was taken.
    unseen: usize,
}

impl Trace {
    pub fn new(span_ms: u32, points_per_second: f32) -> Self {
        let points = points_per_second * span_ms as f32 / 1000.0;
        let stride = (points / MAX_COLUMNS).ceil().max(1.0);
        let width = (points / stride).round().max(1.0) as usize + 1;
        let earlier = KEPT_SECONDS * points_per_second / stride;
        Self {
            span_ms,
            width,
            points_per_column: stride as usize,
            points_lacking: 0,
            columns: VecDeque::new(),
            max_columns: width + if span_ms > MAX_TRIGGERED_MS { 0 } else { earlier as usize },
            unseen: 0,
        }
    }

    pub fn is_rolling(&self) -> bool {
        self.span_ms > MAX_TRIGGERED_MS
    }

    /// What is not finite counts as 0.
    pub fn add(&mut self, points: impl IntoIterator<Item = Point>) {
        for point in points {
            let point = point.map(|sample| if sample.is_finite() { sample } else { 0.0 });
            if let Some(column) = self.columns.back_mut().filter(|_| self.points_lacking > 0) {
                *column = joined(*column, point);
            } else {
                if self.columns.len() == self.max_columns {
                    self.columns.pop_front();
                }
                self.columns.push_back(point);
                self.points_lacking = self.points_per_column;
                self.unseen = (self.unseen + 1).min(self.max_columns);
            }
            self.points_lacking -= 1;
        }
    }

    /// Of all that it has kept.
    pub fn range(&self) -> Option<Point> {
        range_of(&self.columns)
    }

    /// A span, or as much of one as there is. A triggered one has the loudest place since the last call, so that no
    /// burst is passed over. It starts where the signal rose before that, so that a steady tone stands still.
    pub fn take_window(&mut self) -> &[Point] {
        let (width, unseen) = (self.width, std::mem::take(&mut self.unseen));
        let columns = self.columns.make_contiguous();
        let Some(last_start @ 1..) = columns.len().checked_sub(width) else { return columns };
        let searched = last_start.saturating_sub(unseen.max(width))..last_start + 1;
        let middle = |column: &Point| (f64::from(column[0]) + f64::from(column[1])) / 2.0;
        let mean =
            columns[searched.clone()].iter().map(middle).sum::<f64>() / searched.len() as f64;
        let swing = |index: &usize| {
            let [low, high] = columns[*index].map(f64::from);
            (high - mean).max(mean - low)
        };
        let loudest = searched.max_by(|one, other| swing(one).total_cmp(&swing(other)));
        let loudest = loudest.unwrap_or(last_start);
        let rises =
            |&index: &usize| middle(&columns[index]) < mean && middle(&columns[index + 1]) >= mean;
        let rise = (loudest.saturating_sub(width - 1)..loudest).rfind(rises);
        &columns[rise.unwrap_or(loudest.saturating_sub(width / 4))..][..width]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::TAU;

    fn add(trace: &mut Trace, frames: std::ops::Range<usize>, sample: impl Fn(usize) -> f32) {
        trace.add(frames.map(|frame| [sample(frame); 2]));
    }

    #[test]
    fn a_tone_stands_still_and_has_its_periods_in_the_span() {
        let mut trace = Trace::new(4, 48_000.0);
        for start in [0, 3000, 6000] {
            add(&mut trace, start..start + 3000, |frame| (TAU * (frame as f32 + 0.5) / 64.0).sin());
            let window = trace.take_window();
            let rises =
                window.windows(2).enumerate().filter(|(_, it)| it[0][0] < 0.0 && it[1][0] > 0.0);
            assert_eq!(Vec::from_iter(rises.map(|it| it.0)), [0, 64, 128]);
            assert_eq!(window.len(), 193);
        }
    }

    #[test]
    fn one_sample_shows_in_a_window_of_every_span_wherever_it_falls() {
        for span_ms in [4, 20, 100, 400, 10_000] {
            for click in (9600..19_200).step_by(97) {
                let mut trace = Trace::new(span_ms, 48_000.0);
                let highest = [0, 9600, 19_200].map(|start| {
                    add(&mut trace, start..start + 9600, |frame| f32::from(frame == click));
                    range_of(trace.take_window()).unwrap()[1]
                });
                assert!(highest.contains(&1.0), "at {click} in {span_ms} ms");
            }
        }
    }
}
