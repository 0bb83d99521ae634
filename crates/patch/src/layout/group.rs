//! Boxes that are wired together, as the layout sees them.

use super::measure::Rect;
use crate::Side;

/// Between two parts of one row.
pub const GAP: i64 = 14;
/// How far a wire should at most run sideways for each pixel down.
pub const FLATTEST_SLOPE: i64 = 7;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Group {
    pub parts: Vec<Part>,
    pub edges: Vec<Edge>,
}

impl Group {
    /// Whether each part has wires at its top, and at its bottom.
    pub fn wired_sides(&self) -> Vec<[bool; 2]> {
        let mut sides = vec![[false; 2]; self.parts.len()];
        for edge in &self.edges {
            (sides[edge.to][0], sides[edge.from][1]) = (true, true);
        }
        sides
    }

    /// The `[inlet]` or `[outlet]` parts, in the order that they must have from left to right.
    pub fn ports(&self, side: Side) -> Vec<usize> {
        let rank = |&part: &usize| Some(self.parts[part].port.filter(|port| port.0 == side)?.1);
        let mut ports = Vec::from_iter((0..self.parts.len()).filter(|part| rank(part).is_some()));
        ports.sort_by_key(rank);
        ports
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    pub item: usize,
    pub frame: Rect,
    /// All that it covers, with its label and its comments.
    pub extent: Rect,
    /// What its comments cover.
    pub note: Option<Rect>,
    /// How many inlets and outlets it has.
    pub port_counts: [usize; 2],
    /// For an `[inlet]` or `[outlet]`, its number among those of its side.
    pub port: Option<(Side, usize)>,
}

/// A wire between two parts, with how far each port is from the left of its box.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub from_x: i64,
    pub to_x: i64,
}
