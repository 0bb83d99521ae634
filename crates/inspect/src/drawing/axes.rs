//! The ticks and labels of a graph.

use super::svg::Svg;
use santoor_patch::atom::Word;
use santoor_patch::layout::{Font, Rect};

const MAX_TICKS: f64 = 500.0;
const TICK_PIXELS: [i64; 2] = [2, 4];

pub struct Axes {
    pub frame: Rect,
    /// The indices at its left and right, and the values at its top and bottom.
    pub bounds: [[f64; 2]; 2],
}

impl Axes {
    /// Labels may stand a little outside.
    fn pixel(&self, axis: usize, value: f64) -> i64 {
        let ([first, last], Rect { x, y, width, height }) = (self.bounds[axis], self.frame);
        let (start, length) = [(x, width), (y, height)][axis];
        start + (length as f64 * ((value - first) / (last - first)).clamp(-1.0, 2.0)) as i64
    }

    fn ticks(&self, svg: &mut Svg, axis: usize, words: &[Word]) -> Option<()> {
        let [origin, step, per_long] = [0, 1, 2].map(|nth| words.get(nth).and_then(Word::number));
        let (origin, step, per_long) = (origin?, step?.abs(), per_long.filter(|it| *it >= 1.0)?);
        let [one, other] = self.bounds[axis].map(|bound| (bound - origin) / step);
        let (first, last) = (one.min(other).floor() + 1.0, one.max(other).ceil() - 1.0);
        let tick = |nth: i64| {
            let (at, length) = (
                self.pixel(axis, origin + nth as f64 * step),
                TICK_PIXELS[usize::from(nth % per_long as i64 == 0)],
            );
            let frame @ Rect { x, y, .. } = self.frame;
            match axis {
                0 => format!("M{at} {y}v{length}M{at} {}v-{length}", frame.bottom()),
                _ => format!("M{x} {at}h{length}M{} {at}h-{length}", frame.right()),
            }
        };
        (last - first < MAX_TICKS).then(|| {
            svg.path(
                &String::from_iter((first as i64..=last as i64).map(tick)),
                &[("stroke", &"#222")],
            )
        })
    }

    fn labels(&self, svg: &mut Svg, axis: usize, words: &[Word], font: Font) -> Option<()> {
        let (place, labels) = words.split_first()?;
        let (across, frame) = (self.pixel(1 - axis, place.number()?), self.frame);
        for label in labels {
            let (along, text) =
                (self.pixel(axis, label.number().unwrap_or(0.0)), label.to_string());
            let width = text.chars().count() as i64 * font.width;
            // They stand on the side that faces away from the middle.
            let corner = match axis {
                0 => (
                    along - width / 2,
                    across - if across < frame.y + frame.height / 2 { font.height } else { 0 },
                ),
                _ => (
                    across - if across < frame.x + frame.width / 2 { width } else { 0 },
                    along - font.height / 2,
                ),
            };
            svg.text(corner, font, &[], &text);
        }
        Some(())
    }

    /// Each message is from its selector on, such as `xticks 0 10 5`. Of several alike, the last holds.
    pub fn draw<'a>(
        &self,
        svg: &mut Svg,
        messages: impl DoubleEndedIterator<Item = &'a Vec<Word>> + Clone,
        font: Font,
    ) {
        let last = |selector| {
            messages
                .clone()
                .rfind(|it| it.first().and_then(Word::symbol) == Some(selector))
                .map(|it| &it[1..])
        };
        for (axis, [ticks, labels]) in
            [["xticks", "xlabel"], ["yticks", "ylabel"]].into_iter().enumerate()
        {
            last(ticks).and_then(|words| self.ticks(svg, axis, words));
            last(labels).and_then(|words| self.labels(svg, axis, words, font));
        }
    }
}
