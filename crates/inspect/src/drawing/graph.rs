//! Plots the arrays of a graph, with the values that were saved in the file.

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

pub fn arrays(svg: &mut Svg, canvas: &Canvas, frame: Rect, font: Font) {
    let graph = canvas.graph.as_deref().unwrap_or_default();
    let [top, bottom] = [1, 3].map(|index| number(graph, index).unwrap_or(0.0));
    let y_of = |value: f64| {
        let share = (value - top) / (bottom - top);
        frame.y as f64
            + frame.height as f64 * if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }
    };
    let arrays = canvas.items.iter().filter(|item| item.kind == ItemKind::Array);
    for (row, array) in (0..).zip(arrays) {
        let flags = number(&array.words, 3).unwrap_or(0.0) as i64;
        let (columns, is_stepped) = (columns(array, frame.width), flags & STYLE_BITS == AS_POINTS);
        let step = frame.width as f64 / (columns.len() - usize::from(!is_stepped)).max(1) as f64;
        let mut outline = String::new();
        for (nth, &(low, high)) in columns.iter().enumerate() {
            let (x, pen) = (
                frame.x as f64 + nth as f64 * step,
                if nth == 0 || is_stepped { 'M' } else { 'L' },
            );
            outline += &format!("{pen}{x:.1} {:.1}", y_of(low));
            if high > low {
                outline += &format!("V{:.1}", y_of(high));
            }
            if is_stepped {
                outline += &format!("h{step:.1}");
            }
        }
        svg.path(
            &outline,
            &[("class", &"points"), ("stroke-width", &if is_stepped { 2 } else { 1 })],
        );
        if let Some(name) = array.words.first().filter(|_| flags & HIDES_NAME == 0) {
            svg.text((frame.x + 3, frame.y + 3 + row * font.height), font, &[], &name.to_string());
        }
    }
}

/// The least and greatest value in each of at most `width` equal parts. There is at least one.
fn columns(array: &Item, width: i64) -> Vec<(f64, f64)> {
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
