//! Gives boxes the places that a `.wire` file leaves open, and takes away those that mean nothing.
//!
//! Boxes that are wired together form a group. A group is put into rows so that its wires run down
//! (`rows`), and its chains are placed side by side (`columns`). Groups and comments then fill the
//! canvas as words fill a page. The result depends on no name and on no old position.

mod columns;
mod group;
mod measure;
mod placement;
mod rows;

use crate::atom::Word;
use crate::wire::Control;
use crate::{Canvas, Document, Item, ItemKind, Position, Side, Wire};
use group::{Edge, Group, Part};
pub use measure::{Font, PORT_WIDTH, Rect};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

const MARGIN: i64 = 20;
const GROUP_GAP: i64 = 30;
const PAGE_WIDTH: i64 = 900;
/// The widths of a comment that heads a canvas or a group, and of one beside a box.
const HEADING_LETTERS: u32 = 100;
const NOTE_LETTERS: u32 = 40;

/// A `[cnv]` can be asked where it is.
fn reports_its_position(item: &Item) -> bool {
    matches!(item.class(), Some("cnv" | "my_canvas"))
        && Control::of(item).is_some_and(|control| control.text("@send").is_some())
}

/// Drops the places, widths and looks that neither behaviour nor a graph-on-parent panel needs.
pub fn forget(canvas: &mut Canvas) {
    let panel = canvas.panel();
    for item in &mut canvas.items {
        let (x, y) = (i64::from(item.position.x), i64::from(item.position.y));
        let is_inside = panel.is_some_and(|panel| {
            (panel.x..panel.right()).contains(&x) && (panel.y..panel.bottom()).contains(&y)
        });
        // An object that was not found may be an abstraction with a panel.
        let is_unknown = item.kind == ItemKind::Object && item.resolved.is_none();
        item.is_placed =
            reports_its_position(item) || (is_inside && (is_unknown || item.shows_on_panel()));
        item.width = item.width.filter(|_| item.is_placed);
        if let Some(mut control) = Control::of(item) {
            let missing = control.values.concat().len().checked_sub(item.arguments().len());
            if control.text("@label").is_none() && !item.is_placed {
                control.reset("@label_at");
                control.reset("@font");
            }
            if missing == Some(0) || (missing.is_some() && item.is_atom_box()) {
                item.words.truncate(usize::from(!item.is_atom_box()));
                item.words.extend(control.values.concat());
            }
        }
        if let ItemKind::Subpatch(inside) = &mut item.kind {
            forget(inside);
        }
    }
}

/// Places every item that has no place yet, clear of all others. Ports must be numbers.
pub fn arrange(document: &mut Document) {
    let (font, mut budget) = (Font::of(document), columns::SEARCH_BUDGET);
    arrange_canvas(&mut document.root, &[Word::Number(Font::DEFAULT_POINTS)], font, &mut budget);
}

/// `title` ends the record of the window, if the canvas has none.
fn arrange_canvas(canvas: &mut Canvas, title: &[Word], font: Font, budget: &mut usize) {
    let counts = canvas.port_counts();
    for (item, counts) in canvas.items.iter_mut().zip(&counts) {
        if let ItemKind::Subpatch(inside) = &mut item.kind {
            let name = item.words.get(1).filter(|word| word.number().is_none()).cloned();
            let title = [name.unwrap_or(Word::Symbol("(subpatch)".into())), Word::Number(0.0)];
            arrange_canvas(inside, &title, font, budget);
        }
        if !item.is_placed {
            settle_size(item, counts[0].max(counts[1]), font);
        }
        item.is_placed |= reports_its_position(item) || !item.has_place();
    }
    let top = bounds(canvas, font).map_or(MARGIN, |taken| taken.bottom().max(0) + GROUP_GAP);
    let mut page = Shelves::new(PAGE_WIDTH, GROUP_GAP);
    for block in blocks(canvas, &counts, font, budget) {
        let corner = page.add(block.bounds, block.is_alone);
        for (index, x, y) in block.places {
            let [x, y] = [MARGIN + corner.0 + x, top + corner.1 + y];
            let [x, y] = [x, y].map(|pixels| pixels.min(i32::MAX.into()) as i32);
            (canvas.items[index].position, canvas.items[index].is_placed) =
                (Position { x, y }, true);
        }
    }
    if canvas.window.is_empty() {
        let all = bounds(canvas, font).unwrap_or_default();
        let size = [(all.right() + 60).clamp(450, 1200), (all.bottom() + 40).clamp(300, 800)];
        let place = [60, 60].into_iter().chain(size).map(|pixels| Word::Number(pixels as f64));
        canvas.window = place.chain(title.iter().cloned()).collect();
    }
}

/// Around the panel and all that has a place.
pub fn bounds(canvas: &Canvas, font: Font) -> Option<Rect> {
    let placed = canvas.items.iter().filter(|item| item.is_placed && item.has_place());
    placed.map(|item| item.extent(font).at(item)).chain(canvas.panel()).reduce(Rect::union)
}

/// Leaves nothing about a box's size to Pd's preferences, and makes room between its ports.
fn settle_size(item: &mut Item, ports: usize, font: Font) {
    if let Some(control) = Control::like(item) {
        if item.arguments().is_empty() {
            item.words.extend(control.values.concat());
        }
    } else if item.width.is_none() && item.shown_canvas().is_none() {
        let needed = (ports.min(100) as i64 * 2 - 1) * PORT_WIDTH;
        if needed > item.frame(font).width && ports > 2 {
            item.width = Some((needed / font.width) as u32);
        }
    }
}

/// Fills a page with rectangles, left to right and then down.
pub struct Shelves {
    width: i64,
    gap: i64,
    next: (i64, i64),
    bottom: i64,
}

impl Shelves {
    pub fn new(width: i64, gap: i64) -> Self {
        Self { width, gap, next: (0, 0), bottom: 0 }
    }

    /// How far to move the rectangle. One that `is_alone` gets a shelf to itself.
    pub fn add(&mut self, rect: Rect, is_alone: bool) -> (i64, i64) {
        if self.next.0 > 0 && (is_alone || self.next.0 + rect.width > self.width) {
            self.next = (0, self.bottom + self.gap);
        }
        let (x, y) = self.next;
        self.next.0 = if is_alone { self.width } else { x + rect.width + self.gap };
        self.bottom = self.bottom.max(y + rect.height);
        (x - rect.x, y - rect.y)
    }
}

/// Items that move as one.
#[derive(Default)]
struct Block {
    places: Vec<(usize, i64, i64)>,
    bounds: Rect,
    is_alone: bool,
}

impl Block {
    fn put(&mut self, index: usize, extent: Rect, x: i64, y: i64) {
        let covered = extent.moved(x, y);
        self.bounds = if self.places.is_empty() { covered } else { self.bounds.union(covered) };
        self.places.push((index, x, y));
    }

    /// Stacks comments, and returns where the last one ends.
    fn stack(
        &mut self,
        items: &mut [Item],
        comments: &[usize],
        style: (Font, u32),
        at: (i64, i64),
    ) -> i64 {
        let ((font, letters), (x, mut y)) = (style, at);
        for &index in comments {
            let comment = &mut items[index];
            if comment.width.is_none() {
                comment.width = Some(letters);
                let longest = comment.lines().iter().map(|line| line.chars().count()).max();
                // A width that is no wider than the text keeps Pd's frame off the neighbours.
                comment.width =
                    longest.map(|longest| longest as u32).filter(|&longest| longest > 0);
            }
            let extent = comment.extent(font);
            self.put(index, extent, x, y);
            y += extent.height + if extent.height > 2 * font.height { font.height / 2 } else { 0 };
        }
        y
    }
}

/// A comment belongs to the box that follows it. The first and the last belong to the canvas.
fn blocks(
    canvas: &mut Canvas,
    counts: &[[usize; 2]],
    font: Font,
    budget: &mut usize,
) -> Vec<Block> {
    let groups = groups(canvas, counts, font);
    let items = &mut canvas.items[..];
    let (mut comments_of, mut comments) = (FxHashMap::default(), Vec::new());
    for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.is_placed) {
        if item.kind == ItemKind::Comment {
            comments.push(index);
        } else if !comments.is_empty() {
            comments_of.insert(index, std::mem::take(&mut comments));
        }
    }
    let text_block = |items: &mut [Item], comments: &[usize]| {
        let mut block = Block { is_alone: true, ..Block::default() };
        block.stack(items, comments, (font, HEADING_LETTERS), (0, 0));
        (!comments.is_empty()).then_some(block)
    };
    let heading = groups.first().and_then(|group| comments_of.remove(&group.parts[0].item));
    let mut blocks = Vec::from_iter(text_block(items, &heading.unwrap_or_default()));
    for group in groups {
        let mut block = Block::default();
        let heading = comments_of.remove(&group.parts[0].item).unwrap_or_default();
        let heading_end = block.stack(items, &heading, (font, NOTE_LETTERS * 3 / 2), (0, 0));
        let top = if heading.is_empty() { 0 } else { heading_end + font.height / 2 };
        let (mut notes, mut right) = (Vec::new(), 0);
        for (part, (x, y)) in group.parts.iter().zip(group.arrange(budget)) {
            block.put(part.item, part.extent, x, top + y);
            right = right.max(x + part.extent.right());
            notes.extend(comments_of.remove(&part.item).map(|comments| (top + y, comments)));
        }
        notes.sort();
        notes.into_iter().fold(0, |free, (y, comments)| {
            block.stack(items, &comments, (font, NOTE_LETTERS), (right + MARGIN, y.max(free)))
        });
        blocks.push(block);
    }
    blocks.extend(text_block(items, &comments));
    blocks
}

/// The boxes without a place, in groups by their oldest. All ports are in one, to keep their order.
fn groups(canvas: &Canvas, counts: &[[usize; 2]], font: Font) -> Vec<Group> {
    let items = &canvas.items;
    let is_free = |index: usize| !items[index].is_placed && items[index].kind != ItemKind::Comment;
    let mut wires = Vec::from_iter(canvas.wires.iter().filter_map(Wire::ends));
    wires.retain(|&[from, _, to, _]| from != to && is_free(from) && is_free(to));
    wires.sort_unstable();
    let (mut sets, mut ranks, mut first_port) =
        (UnionFind::new(items.len()), FxHashMap::default(), None);
    for side in [Side::Inlet, Side::Outlet] {
        for (rank, index) in canvas.ports(side).into_iter().enumerate() {
            ranks.insert(index, (side, rank));
            sets.union(*first_port.get_or_insert(index), index);
        }
    }
    for &[from, _, to, _] in &wires {
        sets.union(from, to);
    }

    let (mut groups, mut group_of_set) = (Vec::<Group>::new(), FxHashMap::default());
    let mut homes = vec![(0, 0); items.len()];
    for index in (0..items.len()).filter(|&index| is_free(index)) {
        let group = *group_of_set.entry(sets.find_mut(index)).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Group::default);
        homes[index] = (group, groups[group].parts.len());
        let (frame, extent) = (items[index].frame(font), items[index].extent(font));
        groups[group].parts.push(Part {
            item: index,
            frame,
            extent,
            port: ranks.get(&index).copied(),
        });
    }
    for [from, outlet, to, inlet] in wires {
        let (group, source, target) = (&mut groups[homes[from].0], homes[from].1, homes[to].1);
        let from_x = group.parts[source].frame.port_x(outlet, counts[from][1]);
        let to_x = group.parts[target].frame.port_x(inlet, counts[to][0]);
        group.edges.push(Edge { from: source, to: target, from_x, to_x });
    }
    groups
}
