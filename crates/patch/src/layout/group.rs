//! Boxes that are wired together, as the layout sees them.

use super::measure::Rect;
use crate::Side;

#[derive(Default)]
pub struct Group {
    pub parts: Vec<Part>,
    pub edges: Vec<Edge>,
}

pub struct Part {
    pub item: usize,
    pub frame: Rect,
    pub extent: Rect,
    /// For an `[inlet]` or `[outlet]`, its number among those of its side.
    pub port: Option<(Side, usize)>,
}

/// A wire between two parts, with how far each port is from the left of its box.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub from_x: i64,
    pub to_x: i64,
}
