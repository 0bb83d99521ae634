//! Breaks comments into lines, and puts them by their boxes.

use super::measure::{Font, Rect};
use crate::{Item, ItemKind};
use rustc_hash::FxHashMap;

/// The width of a comment that heads a canvas, and the range of widths for one by a box.
const HEADING_LETTERS: usize = 100;
const FEWEST_LETTERS: usize = 24;
const MOST_LETTERS: usize = 60;
/// A comment by a box has about this many times as many letters in a line as it has lines.
const ASPECT: usize = 12;
/// Between a box and a comment beside it, and one above or under it.
const SIDE_GAP: i64 = 6;
const ROW_GAP: i64 = 1;

/// The comments that have no place yet: those of each box, and those that head and end the canvas.
///
/// Nothing moves with a box that has a place, so its comments join the heading, which comes right under it.
pub fn by_subject(items: &[Item]) -> (FxHashMap<usize, Vec<usize>>, [Vec<usize>; 2]) {
    let is_free_box = |item: &Item| !item.is_placed && item.kind != ItemKind::Comment;
    let last_box = items.iter().rposition(is_free_box).unwrap_or(items.len());
    let (mut of_boxes, mut of_canvas) =
        (FxHashMap::<_, Vec<_>>::default(), [Vec::new(), Vec::new()]);
    for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.is_placed) {
        match item.subject {
            _ if item.kind != ItemKind::Comment => {}
            Some(subject) if items.get(subject).is_some_and(is_free_box) => {
                of_boxes.entry(subject).or_default().push(index)
            }
            subject => of_canvas[usize::from(subject.is_none() && index > last_box)].push(index),
        }
    }
    (of_boxes, of_canvas)
}

/// Comments, one under another.
pub struct TextBlock {
    /// Each comment, and how far down the block it starts.
    tops: Vec<(usize, i64)>,
    pub rect: Rect,
}

impl TextBlock {
    fn new(items: &mut [Item], comments: &[usize], font: Font, letters: usize) -> Self {
        let (mut tops, mut rect, mut top) = (Vec::new(), Rect::default(), 0);
        for &index in comments {
            let comment = &mut items[index];
            if comment.width.is_none() {
                comment.width = Some(letters as u32);
                // A width that is no wider than the text keeps Pd's frame off the neighbours.
                comment.width =
                    letters_by_line(comment).max().map(|it| it as u32).filter(|&it| it > 0);
            }
            let frame = comment.frame(font);
            tops.push((index, top));
            rect = rect.union(frame.moved(0, top));
            top = rect.bottom() + if frame.height > 2 * font.height { font.height / 2 } else { 0 };
        }
        Self { tops, rect }
    }

    pub fn heading(items: &mut [Item], comments: &[usize], font: Font) -> Self {
        Self::new(items, comments, font, HEADING_LETTERS)
    }

    /// Above what a box covers, or else under it, if it has no wire there. Otherwise it is on the right.
    pub fn beside(
        items: &mut [Item],
        comments: &[usize],
        font: Font,
        covered: Rect,
        is_wired: [bool; 2],
    ) -> Self {
        let length: usize = comments.iter().flat_map(|&index| letters_by_line(&items[index])).sum();
        let letters = (ASPECT * length).isqrt().max((covered.width / font.width) as usize);
        let Self { tops, rect } =
            Self::new(items, comments, font, letters.clamp(FEWEST_LETTERS, MOST_LETTERS));
        let (x, y) = match is_wired {
            [false, _] => (covered.x, covered.y - ROW_GAP - rect.height),
            [_, false] => (covered.x, covered.bottom() + ROW_GAP),
            _ => (covered.right() + SIDE_GAP, covered.y + (covered.height - rect.height) / 2),
        };
        Self { tops, rect: rect.moved(x, y) }
    }

    /// The index and corner of each comment, when the block is moved by this much.
    pub fn places(&self, x: i64, y: i64) -> impl Iterator<Item = (usize, i64, i64)> {
        let rect = self.rect.moved(x, y);
        self.tops.iter().map(move |&(index, top)| (index, rect.x, rect.y + top))
    }
}

fn letters_by_line(comment: &Item) -> impl Iterator<Item = usize> + use<> {
    comment.lines().into_iter().map(|line| line.chars().count())
}
