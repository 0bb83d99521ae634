//! Gives boxes the places that a `.wire` file leaves open, and takes away those that mean nothing.
//!
//! Boxes that are wired together form a group. A group is put into rows so that its wires run down
//! (`rows`), its chains are placed side by side (`columns`), and boxes then move out of the way of
//! wires (`search`). A comment moves with its box (`comments`). Groups fill the canvas as words fill
//! a page. The result depends on no name and on no old position. A box that its author has moved takes part all the same
//! (`moved`), so that the others stay where they were.

mod cache;
mod columns;
mod comments;
mod cost;
mod group;
mod measure;
mod moved;
mod placement;
mod rows;
mod search;

use crate::atom::Word;
use crate::wire::Control;
use crate::{Canvas, Document, Item, ItemKind, Position, Side, Wire};
pub use cache::Cache;
use comments::TextBlock;
use group::{Edge, Group, Part};
pub use measure::{Font, PORT_WIDTH, Rect};
use moved::Moved;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

const MARGIN: i64 = 20;
const GROUP_GAP: i64 = 30;
const PAGE_WIDTH: i64 = 900;
/// The comparisons that the search may spend on one document, and at most on each of its boxes.
const SEARCH_WORK: usize = 30_000_000;
const SEARCH_WORK_PER_BOX: usize = 200_000;
/// A large document takes long to load and draw as it is, so from this many boxes on it gets a smaller share.
const LARGE_DOCUMENT: usize = 1000;

/// A `[cnv]` can be asked where it is.
fn reports_its_position(item: &Item) -> bool {
    matches!(item.class(), Some("cnv" | "my_canvas"))
        && Control::of(item).is_some_and(|control| control.text("@send").is_some())
}

fn starts_in(item: &Item, panel: Option<Rect>) -> bool {
    let (x, y) = (i64::from(item.position.x), i64::from(item.position.y));
    panel.is_some_and(|it| (it.x..it.right()).contains(&x) && (it.y..it.bottom()).contains(&y))
}

/// Drops the places, widths and looks that neither behaviour nor a graph-on-parent panel needs.
pub fn forget(canvas: &mut Canvas) {
    let panel = canvas.panel();
    for item in &mut canvas.items {
        let is_inside = starts_in(item, panel);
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
    arrange_again(document, &mut Cache::default());
}

/// Gives the same places as [`arrange`], sooner if the cache has seen a like document.
pub fn arrange_again(document: &mut Document, cache: &mut Cache) {
    let font = Font::of(document);
    // Only a `.pd` file has a window.
    let is_wire = document.root.window.is_empty();
    let boxes = to_place(&document.root, is_wire).max(1);
    let share = SEARCH_WORK / (1 + boxes / LARGE_DOCUMENT) / boxes;
    // It goes down in steps, or each new box could move those of every other group.
    let effort = SEARCH_WORK_PER_BOX.min(1 << (share + share / 2).max(1).ilog2());
    cache.begin();
    let title = [Word::Number(Font::DEFAULT_POINTS)];
    arrange_canvas(&mut document.root, &title, &mut Context { font, effort, is_wire, cache });
}

struct Context<'a> {
    font: Font,
    /// The search's work for each box.
    effort: usize,
    is_wire: bool,
    cache: &'a mut Cache,
}

/// Those that have been moved count too, or a move would change the effort for the others.
fn to_place(canvas: &Canvas, is_wire: bool) -> usize {
    let count = |item: &Item| {
        let inside = item.inside().map_or(0, |inside| to_place(inside, is_wire));
        usize::from(is_wire || !item.is_placed) + inside
    };
    canvas.items.iter().map(count).sum()
}

/// `title` ends the record of the window, if the canvas has none.
fn arrange_canvas(canvas: &mut Canvas, title: &[Word], cx: &mut Context) {
    let Context { font, is_wire, .. } = *cx;
    let (counts, panel) = (canvas.port_counts(), canvas.panel());
    let is_moved = |it: &Item| is_wire && !starts_in(it, panel) && !reports_its_position(it);
    let moved = Moved::lift(&mut canvas.items, is_moved);
    for (item, counts) in canvas.items.iter_mut().zip(&counts) {
        if let ItemKind::Subpatch(inside) = &mut item.kind {
            let name = item.words.get(1).filter(|word| word.number().is_none()).cloned();
            let title = [name.unwrap_or(Word::Symbol("(subpatch)".into())), Word::Number(0.0)];
            arrange_canvas(inside, &title, cx);
        }
        if !item.is_placed {
            settle_size(item, counts[0].max(counts[1]), font);
        }
        item.is_placed |= reports_its_position(item) || !item.has_place();
    }
    let top = bounds(canvas, font).map_or(MARGIN, |taken| taken.bottom().max(0) + GROUP_GAP);
    let blocks = blocks(canvas, &counts, cx);
    // Hundreds of groups would make a strip that fits no window.
    let area =
        |it: &Block| (it.bounds.width + GROUP_GAP).min(PAGE_WIDTH) * (it.bounds.height + GROUP_GAP);
    let mut page =
        Shelves::new(blocks.iter().map(area).sum::<i64>().isqrt().max(PAGE_WIDTH), GROUP_GAP);
    for block in blocks {
        let corner = page.add(block.bounds, block.is_alone);
        for (index, x, y) in block.places {
            let [x, y] = [MARGIN + corner.0 + x, top + corner.1 + y];
            let [x, y] = [x, y].map(|pixels| pixels.min(i32::MAX.into()) as i32);
            (canvas.items[index].position, canvas.items[index].is_placed) =
                (Position { x, y }, true);
        }
    }
    moved.put_back(&mut canvas.items, font);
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
struct Block {
    places: Vec<(usize, i64, i64)>,
    bounds: Rect,
    is_alone: bool,
}

impl Block {
    fn of_text(text: TextBlock) -> Option<Self> {
        let places = Vec::from_iter(text.places(0, 0));
        (!places.is_empty()).then_some(Self { places, bounds: text.rect, is_alone: true })
    }
}

/// The comments of the canvas itself come before and after its groups.
fn blocks(canvas: &mut Canvas, counts: &[[usize; 2]], cx: &mut Context) -> Vec<Block> {
    let font = cx.font;
    let groups = groups(canvas, counts, font);
    let items = &mut canvas.items[..];
    let (mut comments_of, [heading, ending]) = comments::by_subject(items);
    let mut blocks = Vec::from_iter(Block::of_text(TextBlock::heading(items, &heading, font)));
    for mut group in groups {
        let mut notes = Vec::new();
        for (part, is_wired) in group.wired_sides().into_iter().enumerate() {
            let Part { item, extent, note, .. } = &mut group.parts[part];
            let Some(comments) = comments_of.remove(item) else { continue };
            let text = TextBlock::beside(items, &comments, font, *extent, is_wired);
            (*extent, *note) = (extent.union(text.rect), Some(text.rect));
            notes.push((part, text));
        }
        let corners = cx.cache.corners(&group, cx.effort * group.parts.len());
        let parts = group.parts.iter().zip(&corners);
        let bounds =
            parts.clone().map(|(part, &(x, y))| part.extent.moved(x, y)).reduce(Rect::union);
        let mut places = Vec::from_iter(parts.map(|(part, &(x, y))| (part.item, x, y)));
        for (part, text) in notes {
            places.extend(text.places(corners[part].0, corners[part].1));
        }
        blocks.push(Block { places, bounds: bounds.unwrap_or_default(), is_alone: false });
    }
    blocks.extend(Block::of_text(TextBlock::heading(items, &ending, font)));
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
            note: None,
            port_counts: counts[index],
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
