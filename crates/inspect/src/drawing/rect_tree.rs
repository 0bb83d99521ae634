//! A bounding volume hierarchy, which finds the first of many rectangles that a line enters.

use santoor_patch::layout::Rect;

pub type Point = (i64, i64);

/// A leaf has the index of its rectangle. Any other node has its first child after it.
struct Node {
    bounds: Rect,
    leaf: Option<usize>,
    /// The index of the first node that is not under it.
    end: usize,
}

pub struct RectTree(Vec<Node>);

pub fn contains(rect: Rect, (x, y): Point) -> bool {
    rect.x < x && x < rect.right() && rect.y < y && y < rect.bottom()
}

/// A line, ready to be tested against many rectangles.
struct Ray {
    start: Point,
    low: Point,
    high: Point,
    /// The share of its length for each pixel. It is infinite on an axis along which it does not move.
    rate: (f64, f64),
}

impl Ray {
    fn new([from, to]: [Point; 2]) -> Self {
        let (low, high) =
            ((from.0.min(to.0), from.1.min(to.1)), (from.0.max(to.0), from.1.max(to.1)));
        Self {
            start: from,
            low,
            high,
            rate: (1.0 / (to.0 - from.0) as f64, 1.0 / (to.1 - from.1) as f64),
        }
    }

    /// How far along its length it enters the rectangle, or infinity. To touch a side is not to enter.
    #[inline(always)]
    fn entry(&self, Rect { x, y, width, height }: Rect) -> f64 {
        let Self { start, low, high, rate } = *self;
        if high.0 <= x || high.1 <= y || low.0 >= x + width || low.1 >= y + height {
            return f64::INFINITY;
        }
        let (left, right) = ((x - start.0) as f64 * rate.0, (x + width - start.0) as f64 * rate.0);
        let (top, bottom) = ((y - start.1) as f64 * rate.1, (y + height - start.1) as f64 * rate.1);
        let enters = left.min(right).max(top.min(bottom));
        if enters < left.max(right).min(top.max(bottom)) { enters } else { f64::INFINITY }
    }
}

impl RectTree {
    pub fn new(rects: &[Rect]) -> Self {
        let mut tree = Self(Vec::with_capacity(2 * rects.len()));
        tree.add(&mut Vec::from_iter(rects.iter().copied().enumerate()));
        tree
    }

    fn add(&mut self, rects: &mut [(usize, Rect)]) {
        let Some(bounds) = rects.iter().map(|&(_, rect)| rect).reduce(Rect::union) else { return };
        let (own, middle) = (self.0.len(), rects.len() / 2);
        self.0.push(Node { bounds, leaf: (middle == 0).then_some(rects[0].0), end: 0 });
        if middle > 0 {
            let is_wide = bounds.width > bounds.height;
            rects.select_nth_unstable_by_key(middle, |(_, it)| if is_wide { it.x } else { it.y });
            self.add(&mut rects[..middle]);
            self.add(&mut rects[middle..]);
        }
        self.0[own].end = self.0.len();
    }

    /// The nearest rectangle that `counts`. Adds the number of nodes that it visits to `work`.
    pub fn first_hit(
        &self,
        line: [Point; 2],
        counts: impl Fn(Rect) -> bool,
        work: &mut usize,
    ) -> Option<usize> {
        let (mut first, mut nearest) = (None, f64::INFINITY);
        let (ray, mut next) = (Ray::new(line), 0);
        while let Some(node) = self.0.get(next) {
            let share = ray.entry(node.bounds);
            next = if share < nearest { next + 1 } else { node.end };
            if share < nearest && node.leaf.is_some() && counts(node.bounds) {
                (first, nearest) = (node.leaf, share);
            }
            *work += 1;
        }
        first
    }
}
