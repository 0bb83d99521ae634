//! Plots the arrays of a graph, with the values that were saved in the file.

use super::axes::Axes;
use super::svg::Svg;
use santoor_patch::atom::Word;
use santoor_patch::layout::{Font, Rect};
use santoor_patch::{Canvas, Item, ItemKind};

/// Pd's flags for an array.
const STYLE_BITS: i64 = 6;
const AS_POINTS: i64 = 2;
const HIDES_NAME: i64 = 8;
const MAX_SIZE: f64 = 1e9;

fn number(words: &[Word], index: usize) -> Option<f64> {
    words.get(index)?.number()
}

/// Whether the text of the box stands in its panel.
pub fn shows_text(canvas: &Canvas) -> bool {
    canvas.graph.as_ref().is_some_and(|graph| number(graph, 6) == Some(1.0))
        && canvas.items.iter().all(|item| item.kind != ItemKind::Array)
}

/// How one array is drawn.
#[derive(Clone, Copy)]
pub struct Plot {
    /// The values at the top and the bottom of the graph.
    pub bounds: [f64; 2],
    /// The indices at its left and right.
    pub indices: [f64; 2],
    pub is_stepped: bool,
    pub shows_name: bool,
}

impl Plot {
    pub fn of(array: &Item, canvas: &Canvas) -> Self {
        let (graph, flags) = (
            canvas.graph.as_deref().unwrap_or_default(),
            number(&array.words, 3).unwrap_or(0.0) as i64,
        );
        Self {
            bounds: [1, 3].map(|index| number(graph, index).unwrap_or(0.0)),
            indices: [0, 2].map(|index| number(graph, index).unwrap_or(0.0)),
            is_stepped: flags & STYLE_BITS == AS_POINTS,
            shows_name: flags & HIDES_NAME == 0,
        }
    }

    pub fn axes(self, frame: Rect) -> Axes {
        Axes { frame, bounds: [self.indices, self.bounds] }
    }

    pub fn thickness(self) -> f64 {
        if self.is_stepped { 2.0 } else { 1.0 }
    }

    /// A path through the least and the greatest value of each column.
    pub fn outline(self, columns: &[(f64, f64)], frame: Rect) -> String {
        let [top, bottom] = self.bounds;
        let y_of = |value: f64| {
            let share = (value - top) / (bottom - top);
            let share = if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) };
            (10.0 * (frame.y as f64 + frame.height as f64 * share)).round() / 10.0
        };
        let spans = Vec::from_iter(columns.iter().map(|&(low, high)| (y_of(low), y_of(high))));
        let is_stepped = self.is_stepped || spans.len() == 1;
        let steps = spans.len().saturating_sub(usize::from(!is_stepped)).max(1);
        let x_of =
            |nth: usize| frame.x as f64 + (10 * frame.width as usize * nth / steps) as f64 / 10.0;
        let (mut outline, mut first) = (String::new(), 0);
        for run in spans.chunk_by(|one, next| one == next && one.0 == one.1) {
            let (low, high) = run[0];
            let pen = if first == 0 || is_stepped { 'M' } else { 'L' };
            outline += &format!("{pen}{} {low}", x_of(first));
            if high != low {
                outline += &format!("V{high}");
            }
            first += run.len();
            if is_stepped || run.len() > 1 {
                outline += &format!("H{}", x_of(first - usize::from(!is_stepped)));
            }
        }
        outline
    }
}

pub fn name(svg: &mut Svg, array: &Item, row: i64, frame: Rect, font: Font) {
    let name = array.words.first().map(Word::to_string).unwrap_or_default();
    svg.text((frame.x, frame.y - (row + 1) * font.height), font, &[], &name);
}

pub fn arrays(svg: &mut Svg, canvas: &Canvas, frame: Rect, font: Font) {
    let arrays = canvas.items.iter().filter(|item| item.kind == ItemKind::Array);
    for (row, array) in (0..).zip(arrays) {
        let plot = Plot::of(array, canvas);
        let outline = plot.outline(&columns(array, frame.width), frame);
        svg.path(&outline, &[("class", &"points"), ("stroke-width", &plot.thickness())]);
        plot.axes(frame).draw(svg, canvas.axes.iter().filter(|_| row == 0), font);
        if plot.shows_name {
            name(svg, array, row, frame, font);
        }
    }
}

/// The least and greatest value in each of at most `width` equal parts. There is at least one.
pub fn columns(array: &Item, width: i64) -> Vec<(f64, f64)> {
    let size =
        number(&array.words, 1).filter(|&size| size >= 1.0).unwrap_or(100.0).min(MAX_SIZE) as u64;
    let count = size.min(width as u64);
    let mut columns = vec![None; count as usize];
    for record in &array.saved {
        let Some(first) = number(record, 0) else { continue };
        for (index, word) in (first as u64..size).zip(&record[1..]) {
            let (column, value) =
                (&mut columns[(index * count / size) as usize], word.number().unwrap_or(0.0));
            let (low, high) = column.unwrap_or((value, value));
            *column = Some((value.min(low), value.max(high)));
        }
    }
    columns.into_iter().map(Option::unwrap_or_default).collect()
}
