//! One canvas of a version, as items that can be laid out and drawn.

use super::version::{Located, Step};
use santoor_engine::listing::{BoxId, ListedBox};
use santoor_patch::atom::Word;
use santoor_patch::layout::{self, Font};
use santoor_patch::lexer::Lexer;
use santoor_patch::wire::Control;
use santoor_patch::{Canvas, Document, Format, Item, ItemKind, Resolved, Span, Wire};

/// The class of every box that holds an array.
pub const TABLE: &str = "array define";
/// The size in which an array is shown that has no graph.
const TABLE_PIXELS: [f64; 2] = [600.0, 300.0];
/// Panels on panels are drawn by recursion. A deeper one is drawn as a plain box.
const MAX_PANEL_DEPTH: usize = 16;
const KNOB_PIXELS: f64 = 50.0;

pub struct SceneBox {
    pub id: BoxId,
    pub class: Option<&'static str>,
    pub copies: usize,
    /// What shows on it.
    pub panel: Option<Scene>,
}

pub struct Scene {
    pub path: Vec<Step>,
    /// It has an item for each of the boxes.
    pub canvas: Canvas,
    pub boxes: Vec<SceneBox>,
    pub font: Font,
    /// How many of the wires are playing. The others, which follow them, are only in the file.
    pub made_wires: usize,
    pub dollars: Vec<String>,
    pub has_scalars: bool,
    /// Whether its author has not chosen the values at the top and the bottom of its graph.
    pub fits_arrays: bool,
}

/// For a box that a message has made. Only the text of a comment is lost.
fn item_of_label(listed: &ListedBox) -> Item {
    let label = listed.label.as_str();
    let between = |open, close| label.strip_prefix(open)?.strip_suffix(close);
    let (kind, text) = match listed.class {
        Some("#floatatom") => [
            ("[floatatom", ItemKind::NumberBox),
            ("[symbolatom", ItemKind::SymbolBox),
            ("[listbox", ItemKind::ListBox),
        ]
        .into_iter()
        .find_map(|(start, kind)| Some((kind, between(start, ']')?))),
        Some("#message") => between("{", '}').map(|text| (ItemKind::Message, text)),
        _ => between("[", ']').map(|text| (ItemKind::Object, text)),
    }
    .or_else(|| Some((ItemKind::Array, label.strip_prefix("array ")?)))
    .unwrap_or((ItemKind::Comment, ""));
    let words = Lexer::new(text).map(|(word, _)| word).collect();
    let item = Item::new(kind, words, Span { line: listed.line, ..Span::default() });
    Item { position: listed.position, is_placed: listed.position != Default::default(), ..item }
}

fn item_of(located: &Located, index: usize, panel: Option<&Scene>) -> Item {
    let listed = &located.listing.boxes[index];
    let mut item = located.item(index).map_or_else(
        || item_of_label(listed),
        |written| {
            // What is inside a subpatch, and what a box has saved, may be large, and neither is drawn from here.
            let kind = if written.inside().is_some() {
                ItemKind::Subpatch(Box::default())
            } else {
                written.kind.clone()
            };
            let Item { position, is_placed, width, .. } = *written;
            let (name, fields) = (written.name.clone(), written.fields.clone());
            let bare = Item::new(kind, written.words.clone(), written.span);
            Item { name, fields, position, is_placed, width, ..bare }
        },
    );
    if let Some(panel) = panel {
        let items =
            panel.canvas.items.iter().filter(|it| it.kind == ItemKind::Array).cloned().collect();
        item.kind = ItemKind::Subpatch(
            Canvas { items, graph: panel.canvas.graph.clone(), ..Canvas::default() }.into(),
        );
    }
    if listed.class == Some("hradio")
        && item.kind == ItemKind::Object
        && Control::like(&item).is_none()
    {
        let name = if item.class() == Some("vdl") { "vradio" } else { "hradio" };
        item.words[0] = Word::Symbol(name.into());
    }
    // The stand-in for a knob is drawn as a square slider.
    if listed.class == Some("knob") {
        let side = Word::Number(item.words.get(1).and_then(Word::number).unwrap_or(KNOB_PIXELS));
        item.words = vec![Word::Symbol("vsl".into()), side.clone(), side];
    }
    let signature = located.ports(index, &item);
    let is_made = listed.class.is_some() || item.words.is_empty();
    item.resolved =
        is_made.then(|| Resolved { signature, is_fixed: true, abstraction: None }.into());
    item
}

impl Scene {
    /// With places only for the boxes that its file places.
    fn unarranged(located: &Located, depth: usize) -> Self {
        let (mut items, mut boxes) = (Vec::new(), Vec::new());
        let indices = located.indices();
        for (index, listed) in located.listing.boxes.iter().enumerate() {
            let inside = (listed.class == Some("pd") && depth < MAX_PANEL_DEPTH)
                .then(|| located.inside(index, 0))
                .flatten();
            let shown = inside.filter(|it| it.written.is_some_and(|it| it.panel().is_some()));
            let panel = shown.as_ref().map(|it| Self::unarranged(it, depth + 1));
            let subject = located.item(index).and_then(|it| indices.get(&it.subject?).copied());
            items.push(Item { subject, ..item_of(located, index, panel.as_ref()) });
            boxes.push(SceneBox {
                id: located.id(index),
                class: listed.class,
                copies: listed.copies,
                panel,
            });
        }
        let (window, graph) =
            located.written.map(|it| (it.window.clone(), it.graph.clone())).unwrap_or_default();
        let axes = located.written.map(|it| it.axes.clone()).unwrap_or_default();
        let bounds =
            graph.as_deref().and_then(|graph| graph.get(1)?.number().zip(graph.get(3)?.number()));
        Self {
            path: located.path.clone(),
            canvas: Canvas { window, graph, axes, items, ..Canvas::default() },
            boxes,
            font: Font::of(located.file.document.as_deref().unwrap_or(&Document::default())),
            made_wires: 0,
            dollars: located.file.dollars.clone(),
            has_scalars: located.listing.has_scalars,
            fits_arrays: Format::of(&located.file.path) == Some(Format::Wire)
                && bounds == Some((1.0, -1.0)),
        }
    }

    pub fn of(located: &Located, cache: &mut layout::Cache) -> Self {
        let mut scene = Self::unarranged(located, 0);
        let made =
            located.listing.wires.iter().map(|it| ([it.from, it.outlet, it.to, it.inlet], 0));
        let wire = |(ends, line)| Wire::numbered(ends, Span { line, ..Span::default() });
        scene.canvas.wires = made.chain(located.missing_wires()).map(wire).collect();
        scene.made_wires = located.listing.wires.len();
        // The layout takes its font from the window of the file.
        let own_window = std::mem::take(&mut scene.canvas.window);
        let window =
            located.file.document.as_ref().map(|it| it.root.window.clone()).unwrap_or_default();
        let mut document =
            Document { root: Canvas { window, ..scene.canvas }, ..Document::default() };
        layout::arrange_again(&mut document, cache);
        Self { canvas: Canvas { window: own_window, ..document.root }, ..scene }
    }

    /// The inside of an `[array define]` or a `[table]`: a graph of that box itself.
    pub fn of_table(located: &Located, index: usize) -> Self {
        let item = item_of(located, index, None);
        let range = item.words.windows(3).find(|words| words[0].symbol() == Some("-yrange"));
        let [bottom, top] =
            range.and_then(|it| Some([it[1].number()?, it[2].number()?])).unwrap_or([-1.0, 1.0]);
        let graph =
            [0.0, top, 1.0, bottom, TABLE_PIXELS[0], TABLE_PIXELS[1], 1.0].map(Word::Number).into();
        let items = vec![Item::new(ItemKind::Array, Vec::new(), item.span)];
        Self {
            path: located.path.clone(),
            canvas: Canvas { items, graph: Some(graph), ..Canvas::default() },
            boxes: vec![SceneBox {
                id: located.id(index),
                class: Some(TABLE),
                copies: 0,
                panel: None,
            }],
            font: Font::of(&Document::default()),
            made_wires: 0,
            dollars: Vec::new(),
            has_scalars: false,
            fits_arrays: range.is_none(),
        }
    }
}
