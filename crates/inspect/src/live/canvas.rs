//! Draws one canvas for one page, and keeps the parts that may have to be drawn again.

use super::array::LiveArray;
use super::readout::Watch;
use super::scene::{Scene, TABLE};
use super::state::BoxState;
use super::version::{Located, Place, Step, Version};
use super::widget::{Container, Gesture, Widget, kind_of};
use super::wiring::Wiring;
use super::{ports, style};
use crate::drawing::graph::{self, Plot};
use crate::drawing::svg::{Attributes, Svg};
use crate::drawing::{STYLE, boxes, key};
use crate::scalars::{self, ScalarBuffer};
use rustc_hash::FxHashMap;
use santoor_engine::listing::{BoxId, CanvasKey};
use santoor_patch::atom::value::Value;
use santoor_patch::layout::{self, Font, Rect};
use santoor_patch::wire::Control;
use santoor_patch::{Canvas, ItemKind};
use std::path::PathBuf;

const PADDING: i64 = 16;
const MAX_COLUMNS: usize = 1024;

/// One of the canvases on the way to the one that is drawn.
pub struct Crumb {
    pub step: Step,
    pub title: String,
    pub copies: usize,
}

/// The scalars of one canvas.
pub struct ScalarLayer {
    /// The id of its element.
    name: String,
    pub step: Option<Step>,
    /// Without its boxes.
    canvas: Canvas,
    is_on_parent: bool,
    font: Font,
}

impl ScalarLayer {
    pub fn draw(&self, buffer: &ScalarBuffer) -> String {
        let drawn = buffer.draw(scalars::to_pixels(&self.canvas, self.is_on_parent), self.font);
        let bounds = drawn.bounds.filter(|_| !self.is_on_parent);
        let bounds = bounds
            .map(|it| format!("{} {} {} {}", it.x, it.y, it.width, it.height))
            .unwrap_or_default();
        let mut svg = Svg::default();
        svg.open("g", &[("id", &self.name), ("class", &"scalars"), ("data-bounds", &bounds)]);
        svg.0 += &drawn.svg;
        if buffer.is_cut_short() {
            svg.text((0, 0), self.font, &[], "There are too many scalars to draw them all");
        }
        svg.close("g");
        svg.0
    }
}

#[derive(Default)]
pub struct LiveCanvas {
    /// The one that has the canvas.
    pub file: PathBuf,
    pub trail: Vec<Crumb>,
    pub widgets: Vec<Widget>,
    pub layers: Vec<ScalarLayer>,
    /// Each canvas that it was made from or is waiting for, as it was then.
    sources: Vec<(Option<Step>, CanvasKey, Option<u64>)>,
    by_id: FxHashMap<BoxId, usize>,
    /// The index on its canvas of each widget that has wires.
    wired: FxHashMap<BoxId, usize>,
    wiring: Wiring,
    /// The array that the present stroke draws in.
    stroked: usize,
}

impl LiveCanvas {
    /// Goes as far along the path as this version allows. Gives the SVG too.
    pub fn draw(
        version: &Version,
        path: &[Step],
        cache: &mut layout::Cache,
    ) -> Option<(Self, String)> {
        let (mut drawn, mut svg) = (Self::default(), Svg::default());
        let scene = drawn.descend(version.root()?, path, cache);
        let (canvas, font) = (&scene.canvas, scene.font);
        let all = layout::bounds(canvas, font).unwrap_or_default();
        // Outlines of one pixel are sharp only on half pixels.
        let [x, y] = [all.x, all.y].map(|start| (start - PADDING) as f64 - 0.5);
        let view = format!("{x} {y} {} {}", all.width + 2 * PADDING, all.height + 2 * PADDING);
        svg.open("svg", &[("xmlns", &"http://www.w3.org/2000/svg"), ("viewBox", &view)]);
        svg.0.extend(["<style>\n", STYLE, "</style>\n"]);
        drawn.wiring = Wiring::of(&scene);
        drawn.wiring.draw_grips(&mut svg);
        if let Some(panel) = canvas.panel() {
            svg.rect(panel, &[("fill", &"none"), ("stroke", &"#f0a0a0")]);
        }
        drawn.contents(&mut svg, version, &scene, "box", None);
        drawn.wiring.draw_wires(&mut svg);
        svg.close("svg");
        drawn.by_id = drawn.widgets.iter().enumerate().map(|(at, it)| (it.place.id, at)).collect();
        Some((drawn, svg.0))
    }

    fn depend_on(&mut self, version: &Version, step: Option<Step>) {
        let source = |key| (step, key, version.listing(key).map(|it| it.fingerprint));
        self.sources.extend(version.key_of(step).map(source));
    }

    fn descend(&mut self, mut located: Located, path: &[Step], cache: &mut layout::Cache) -> Scene {
        self.depend_on(located.version, None);
        self.file = located.file.path.clone();
        for &(id, copy) in path {
            let Some(index) = located.index_of(id) else { break };
            let listed = &located.listing.boxes[index];
            let step = (id, copy.min(listed.copies.saturating_sub(1)));
            let crumb = Crumb { step, title: listed.label.clone(), copies: listed.copies };
            if listed.class == Some(TABLE) {
                self.trail.push(crumb);
                return Scene::of_table(&located, index);
            }
            self.depend_on(located.version, Some(step));
            let Some(inside) = located.inside(index, step.1) else { break };
            self.trail.push(crumb);
            located = inside;
            self.file = located.file.path.clone();
        }
        Scene::of(&located, cache)
    }

    /// `panel` is the part that shows, if this is drawn on a parent.
    fn contents(
        &mut self,
        svg: &mut Svg,
        version: &Version,
        scene: &Scene,
        prefix: &str,
        panel: Option<Rect>,
    ) {
        let (Scene { canvas, font, .. }, counts) = (scene, scene.canvas.port_counts());
        let (x, y) = panel.map_or((0, 0), |panel| (panel.x, panel.y));
        let mut arrays = 0;
        for (index, (item, shown)) in canvas.items.iter().zip(&scene.boxes).enumerate() {
            let name = format!("{prefix}-{}", key(canvas, index));
            let is_hidden = |panel| !boxes::is_on_panel(item, panel, *font);
            if let Some(kind) = kind_of(item, shown.class) {
                let array = canvas.panel().filter(|_| kind == "array").map(|frame| {
                    arrays += 1;
                    LiveArray {
                        plot: Plot::of(item, canvas),
                        frame: frame.moved(-x, -y),
                        row: arrays - 1,
                        fits: scene.fits_arrays,
                        axes: if arrays == 1 { canvas.axes.clone() } else { Vec::new() },
                    }
                });
                // A message may move a control into the panel.
                let may_show = panel.is_none() || item.is_placed && item.shows_on_panel();
                if array.is_some() || item.has_place() && may_show {
                    let container =
                        panel.map_or(Container::Canvas(counts[index]), Container::Panel);
                    self.add_widget(svg, scene, index, (kind, name), container, array);
                }
            } else if item.has_place() && !panel.is_some_and(is_hidden) {
                let (frame, class) =
                    (item.frame(*font).at(item), format!("box {}", boxes::class(item)));
                let is_graph = shown.panel.as_ref().is_some_and(|it| {
                    !it.has_scalars && !it.canvas.items.iter().any(|it| it.has_place())
                });
                let opens = shown.copies > 0 && !is_graph || shown.class == Some(TABLE);
                let path = Vec::from_iter(
                    scene
                        .path
                        .iter()
                        .chain([&(shown.id, 0)])
                        .map(|(id, copy)| format!("{id}.{copy}")),
                );
                let size = format!("{} {}", frame.width, frame.height);
                let own: Attributes = &[
                    ("id", &name),
                    ("class", &class),
                    ("data-id", &shown.id),
                    ("data-line", &item.span.line),
                    ("data-size", &size),
                    ("data-path", &path.join("/")),
                ];
                svg.open_at((frame.x - x, frame.y - y), &own[..own.len() - usize::from(!opens)]);
                boxes::body_around(svg, item, *font, |svg| {
                    let Some(inside) = &shown.panel else { return true };
                    self.contents(svg, version, inside, &name, inside.canvas.panel());
                    graph::shows_text(&inside.canvas)
                });
                if panel.is_none() {
                    ports::draw(svg, item, counts[index], *font);
                }
                svg.close("g");
            }
            // A canvas that a message has made may have a panel, which shows once it has been listed.
            let is_unlisted = || {
                version
                    .key_of(Some((shown.id, 0)))
                    .is_some_and(|key| version.listing(key).is_none())
            };
            if shown.panel.is_some() || shown.class == Some("pd") && is_unlisted() {
                self.depend_on(version, Some((shown.id, 0)));
            }
        }
        if scene.has_scalars {
            let name = format!("{prefix}-scalars{}", self.layers.len());
            svg.shape("g", &[("id", &name)]);
            let canvas = Canvas {
                window: canvas.window.clone(),
                graph: canvas.graph.clone(),
                ..Canvas::default()
            };
            let (step, is_on_parent) = (scene.path.last().copied(), panel.is_some());
            self.layers.push(ScalarLayer { name, step, canvas, is_on_parent, font: *font });
        }
    }

    fn add_widget(
        &mut self,
        svg: &mut Svg,
        scene: &Scene,
        index: usize,
        (kind, name): (&'static str, String),
        container: Container,
        array: Option<LiveArray>,
    ) {
        let (mut written, id) = (scene.canvas.items[index].clone(), scene.boxes[index].id);
        style::expand_label(&mut written, &scene.dollars);
        let is_automatic = written.is_atom_box()
            && Control::of(&written).is_some_and(|it| it.number("@size", 0) < 1.0);
        if matches!(container, Container::Canvas(_)) && written.kind != ItemKind::Array {
            self.wired.insert(id, index);
        }
        let (place, state) = (Place { path: scene.path.clone(), id }, BoxState::default());
        let widget = Widget {
            place,
            kind,
            name,
            written,
            styled: None,
            font: scene.font,
            container,
            array,
            is_automatic,
            state,
            dragged_to: None,
        };
        widget.draw(svg);
        self.widgets.push(widget);
    }

    /// False once messages have changed a canvas that it shows.
    pub fn is_current(&self, version: &Version) -> bool {
        self.sources
            .iter()
            .all(|&(_, key, then)| version.listing(key).map(|it| it.fingerprint) == then)
    }

    /// What must be read for it. The version that plays may be another than the one that is drawn.
    pub fn watch(&self, playing: &Version) -> Watch {
        let watched = |widget: &Widget| {
            let width =
                widget.array.as_ref().map_or(0, |it| (it.frame.width as usize).min(MAX_COLUMNS));
            Some((playing.node_of(widget.place.id)?, width))
        };
        Watch {
            boxes: self.widgets.iter().filter_map(watched).collect(),
            canvases: self.sources.iter().filter_map(|source| playing.key_of(source.0)).collect(),
        }
    }

    /// Those that it shows, and those on the way to it.
    pub fn canvases(&self) -> Vec<CanvasKey> {
        self.sources.iter().map(|source| source.1).collect()
    }

    /// Gives a widget its state. Returns the SVG of each element that this changes.
    pub fn follow(&mut self, index: usize, state: &BoxState) -> Vec<String> {
        let widget = &mut self.widgets[index];
        if !widget.follow(state) {
            return Vec::new();
        }
        let (mut svg, item) = (Svg::default(), widget.item());
        widget.draw(&mut svg);
        let moved = self
            .wired
            .get(&widget.place.id)
            .map(|&at| self.wiring.move_box(at, item.frame(widget.font).at(item)));
        std::iter::once(svg.0).chain(moved).collect()
    }

    /// Of the arrays in one graph, a stroke draws in the one that is nearest to its start.
    fn nearest_array(&self, pressed: usize, start: [f64; 2]) -> usize {
        let graph = &self.widgets[pressed].place.path;
        let distance = |(at, it): (usize, &Widget)| {
            Some((
                it.array
                    .as_ref()
                    .filter(|_| it.place.path == *graph)?
                    .distance(&it.state, start)?,
                at,
            ))
        };
        let nearest = self
            .widgets
            .iter()
            .enumerate()
            .filter_map(distance)
            .min_by(|one, other| one.0.total_cmp(&other.0));
        nearest.map_or(pressed, |(_, at)| at)
    }

    /// The message to `santoor-gui` that a gesture makes, and the box that it is for.
    pub fn play(
        &mut self,
        playing: &Version,
        id: BoxId,
        gesture: &Gesture,
    ) -> Result<Vec<Value>, String> {
        const NOT_PLAYING: &str = "this box is not in the version that is playing";
        let mut index = *self.by_id.get(&id).ok_or(NOT_PLAYING)?;
        if let Gesture::Stroke { ends, is_start } = gesture {
            if *is_start
                || self.widgets.get(self.stroked).is_none_or(|it| {
                    it.place.path != self.widgets[index].place.path || it.array.is_none()
                })
            {
                self.stroked = self.nearest_array(index, ends[0]);
            }
            index = self.stroked;
        }
        let widget = &mut self.widgets[index];
        let route = playing.route(&widget.place).ok_or(NOT_PLAYING)?;
        Ok(route.into_iter().map(Value::from).chain(widget.action(gesture)?).collect())
    }
}
