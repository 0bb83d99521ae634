//! An array in its graph: how it is drawn, and what a stroke of the mouse makes of it.

use super::state::{BoxState, BoxValue};
use crate::drawing::graph::{self, Plot};
use crate::drawing::svg::Svg;
use santoor_patch::Item;
use santoor_patch::atom::{Word, number};
use santoor_patch::layout::{Font, Rect};

const MAX_THICKNESS: f64 = 20.0;

pub struct LiveArray {
    pub plot: Plot,
    pub frame: Rect,
    /// Among the names in its graph.
    pub row: i64,
    /// Whether the bounds widen to take in the values. They never narrow, which would move the scale under a hand.
    pub fits: bool,
    /// The ticks and labels that its graph was saved with.
    pub axes: Vec<Vec<Word>>,
}

/// Pd's three digits for red, green and blue.
fn color(digits: f64) -> String {
    let [red, green, blue] =
        [100, 10, 1].map(|place| ((digits as u32 / place % 10).min(8) * 32).min(255));
    format!("stroke: #{red:02x}{green:02x}{blue:02x}")
}

impl LiveArray {
    pub fn follow(&mut self, state: &BoxState) {
        let (plot, setting) = (&mut self.plot, |selector| state.setting_number(selector, 0));
        if let Some((top, bottom)) =
            state.setting_number("bounds", 1).zip(state.setting_number("bounds", 3))
        {
            (plot.bounds, self.fits) = ([top, bottom], false);
        }
        // As in Pd, a graph follows an array that is resized.
        if let BoxValue::Points(size, _) = state.value
            && (size as f64 - plot.indices[1]).abs() > 1.0
        {
            plot.indices = [0.0, size as f64];
        }
        plot.is_stepped = setting("style").map_or(plot.is_stepped, |style| style == 0.0);
        plot.shows_name = setting("visname").map_or(plot.shows_name, |is_on| is_on != 0.0);
        if let (BoxValue::Points(_, columns), true) = (&state.value, self.fits) {
            for &(low, high) in
                columns.iter().filter(|(low, high)| low <= high && (high - low).is_finite())
            {
                plot.bounds = [plot.bounds[0].max(high.ceil()), plot.bounds[1].min(low.floor())];
            }
        }
    }

    pub fn draw(&self, svg: &mut Svg, item: &Item, font: Font, state: &BoxState) {
        let (plot, frame, setting) =
            (self.plot, self.frame, |selector| state.setting_number(selector, 0));
        svg.rect(frame, &[("class", &"surface")]);
        if let (BoxValue::Points(_, columns), true) = (&state.value, setting("vis") != Some(0.0)) {
            let thickness =
                setting("width").map_or(plot.thickness(), |it| it.clamp(1.0, MAX_THICKNESS));
            let (outline, style) =
                (plot.outline(columns, frame), setting("color").map(color).unwrap_or_default());
            svg.path(
                &outline,
                &[("class", &"points"), ("stroke-width", &thickness), ("style", &style)],
            );
        }
        plot.axes(frame).draw(svg, self.axes.iter().chain(&state.appearance), font);
        if plot.shows_name {
            graph::name(svg, item, self.row, frame, font);
        }
        let tops = [frame.y + 3, frame.bottom() - font.height - 1];
        for (bound, top) in plot.bounds.into_iter().zip(tops).filter(|_| self.fits && self.row == 0)
        {
            let text = number::show(bound).to_string();
            svg.text((frame.right() - 3, top), font, &[("class", &"bound")], &text);
        }
    }

    /// The index and the value at a place, which is given as shares of the graph from its top left corner.
    pub fn point_at(&self, state: &BoxState, place: [f64; 2]) -> Option<[f64; 2]> {
        let BoxValue::Points(size, _) = state.value else { return None };
        let ([x, y], [top, bottom]) = (place.map(|share| share.clamp(0.0, 1.0)), self.plot.bounds);
        let last = size as f64 - 1.0;
        let index = if self.plot.is_stepped {
            (x * size as f64).floor().min(last)
        } else {
            (x * last).round()
        };
        Some([index, top + y * (bottom - top)])
    }

    /// How far a place is from the array's own value there.
    pub fn distance(&self, state: &BoxState, place: [f64; 2]) -> Option<f64> {
        let (BoxValue::Points(size, columns), [index, value]) =
            (&state.value, self.point_at(state, place)?)
        else {
            return None;
        };
        let (low, high) = columns.get((index * columns.len() as f64 / *size as f64) as usize)?;
        Some((low - value).max(value - high))
    }
}
