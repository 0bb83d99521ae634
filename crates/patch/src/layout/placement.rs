//! Places the boxes of one group: into rows, then into columns, and then out of the way of wires.

use super::group::{FLATTEST_SLOPE, Group};
use super::{columns, rows, search};

/// Between two rows that only upright wires join, and the range of gaps between others, which grow with flat wires.
const TIGHT_GAP: i64 = 11;
const ROOMY_GAP: i64 = 24;
const WIDEST_GAP: i64 = 56;

impl Group {
    /// The corner of each part. The search may spend `work` comparisons.
    pub fn arrange(&self, work: usize) -> Vec<(i64, i64)> {
        let rows = rows::assign(self);
        let below = columns::chain(self, &rows);
        let columns = columns::columns(&below);
        let mut lefts = columns::place(self, &rows, &columns);
        let mut tops = Vec::new();
        // The first search shortens the wires that decide the gaps.
        for _ in 0..2 {
            tops = self.tops(&rows, &below, &lefts);
            search::improve(self, &rows, &columns, &tops, &mut lefts, work / 2);
        }
        lefts.into_iter().zip(tops).collect()
    }

    fn tops(&self, rows: &[usize], below: &[Option<usize>], lefts: &[i64]) -> Vec<i64> {
        // How far each row reaches above and below its top, and the gap before it.
        let mut bands = vec![[0, 0, TIGHT_GAP]; rows.iter().max().map_or(0, |last| last + 1)];
        for (part, &row) in self.parts.iter().zip(rows) {
            bands[row][0] = bands[row][0].max(-part.extent.y);
            bands[row][1] = bands[row][1].max(part.extent.bottom());
        }
        for edge in self.edges.iter().filter(|edge| rows[edge.from] < rows[edge.to]) {
            let (first, last) = (rows[edge.from] + 1, rows[edge.to]);
            let run = (lefts[edge.from] + edge.from_x - lefts[edge.to] - edge.to_x).abs();
            let gap = if first == last { run / FLATTEST_SLOPE - bands[last][0] } else { 0 };
            if below[edge.from] != Some(edge.to) || run > 0 {
                for row in [first, last] {
                    bands[row][2] = bands[row][2].max(gap.clamp(ROOMY_GAP, WIDEST_GAP));
                }
            }
        }
        let (mut tops, mut bottom) = (Vec::new(), None);
        for [above, height, gap] in bands {
            let top = bottom.map_or(0, |bottom| bottom + gap) + above;
            tops.push(top);
            bottom = if height > 0 { Some(top + height) } else { bottom };
        }
        rows.iter().map(|&row| tops[row]).collect()
    }
}
