//! Places the boxes of one group: first into rows, and then into columns.

use super::group::Group;
use super::{columns, rows};

/// Between two rows that only upright wires join, and between others.
const TIGHT_GAP: i64 = 11;
const ROOMY_GAP: i64 = 24;

impl Group {
    /// The corner of each part. Nothing reaches above or to the left of 0.
    pub fn arrange(&self, budget: &mut usize) -> Vec<(i64, i64)> {
        let rows = rows::assign(self);
        let below = columns::chain(self, &rows);
        let tops = self.tops(&rows, &below);
        let lefts = columns::place(self, &rows, &tops, &below, budget);
        let sides = self.parts.iter().zip(&lefts).map(|(part, left)| left + part.extent.x);
        let leftmost = sides.min().unwrap_or(0);
        lefts.into_iter().map(|left| left - leftmost).zip(tops).collect()
    }

    fn tops(&self, rows: &[usize], below: &[Option<usize>]) -> Vec<i64> {
        // How far each row reaches above and below its top, and the gap before it.
        let mut bands = vec![[0, 0, TIGHT_GAP]; rows.iter().max().map_or(0, |last| last + 1)];
        for (part, &row) in self.parts.iter().zip(rows) {
            bands[row][0] = bands[row][0].max(-part.extent.y);
            bands[row][1] = bands[row][1].max(part.extent.bottom());
        }
        for edge in &self.edges {
            if below[edge.from] != Some(edge.to) && rows[edge.from] < rows[edge.to] {
                bands[rows[edge.from] + 1][2] = ROOMY_GAP;
                bands[rows[edge.to]][2] = ROOMY_GAP;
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
