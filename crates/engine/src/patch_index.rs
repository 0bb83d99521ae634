//! What the ids in a [`TelemetryRequest`](santoor_runtime::TelemetryRequest) stand for, noted while the patch is loaded.

use crate::listing::Listings;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_messages::{Parameter, ParameterRange, parameters, place_names};
use santoor_runtime::prelude::{NodeContext, NodeId, Symbol};
use santoor_runtime::shared::parameter::SharedParameter;
use santoor_runtime::{Canvas, CanvasId, Node, World};
use std::sync::Arc;

/// Subpatches deeper than this count as the one that holds them.
const MAX_PATH_PARTS: usize = 8;

#[derive(Clone)]
pub struct ParameterInfo {
    pub name: String,
    /// That of the first control of this name that has one. Only [`PatchIndex::of`] finds it.
    pub label: Option<String>,
    pub range: ParameterRange,
    pub node: NodeId,
    /// After loadbang.
    pub first_value: f64,
}

/// A canvas, or all copies of one.
#[derive(Default)]
pub struct CanvasPath {
    /// The boxes that lead to it, outermost first.
    pub path: Vec<String>,
    /// The innermost abstraction that it lies in.
    pub abstraction: Option<String>,
}

#[derive(Default)]
pub struct PatchIndex {
    /// One for each name.
    pub parameters: Vec<ParameterInfo>,
    /// The names that presets have for boxes with none of their own.
    pub places: FxHashSet<String>,
    /// The names that OSC can reach.
    pub receivers: Vec<String>,
    pub listings: Listings,
    /// The class and canvas of each box, by its id. The last stands for those that messages make later.
    pub boxes: Vec<(&'static str, Arc<CanvasPath>)>,
    /// Each `[bus~]` with its parameter's name, in the order of their ids.
    pub buses: Vec<(NodeId, String)>,
}

impl PatchIndex {
    /// Only what presets need.
    pub fn of_controls(world: &World) -> Self {
        let mut names = FxHashSet::default();
        let parameters =
            world.nodes().filter_map(|node| Parameter::of(NodeContext { world, node }));
        let parameters = parameters.filter(|it| names.insert(it.name)).map(
            |parameter @ Parameter { name, range, cx, .. }| ParameterInfo {
                name: cx.text(name).to_string(),
                label: None,
                range,
                node: cx.node.id,
                first_value: parameter.value(),
            },
        );
        let places = place_names(world).into_iter().collect();
        Self { parameters: parameters.collect(), places, ..Self::default() }
    }

    pub fn of(world: &World) -> Self {
        let (mut receivers, top) = (Vec::new(), Arc::<CanvasPath>::default());
        world.names.visit_network_names(|name| receivers.push(world.host().text(name).to_string()));
        let mut places = FxHashMap::default();
        visit(world, world.root(), &top, &mut places);
        let count = world.nodes().last().map_or(0, |node| node.id.0 as usize + 1);
        let (mut boxes, mut buses) =
            (vec![("boxes that messages made", top.clone()); count + 1], Vec::new());
        // Hidden nodes count too, such as those that compute a box's further channels.
        for node in world.nodes() {
            let (class, place) = (class_of(world, node), places.get(&node.canvas).unwrap_or(&top));
            boxes[node.id.0 as usize] = (class, place.clone());
            if let Some(bus) = node.shared::<SharedParameter>().filter(|_| class == "bus~") {
                buses.push((node.id, world.host().text(bus.name).to_string()));
            }
        }
        let mut patch_index = Self { receivers, boxes, buses, ..Self::of_controls(world) };
        patch_index.find_labels(world);
        patch_index
    }

    fn find_labels(&mut self, world: &World) {
        let mut labels = FxHashMap::default();
        for parameter in parameters(world) {
            let label = labels.entry(parameter.name).or_insert(None);
            *label = label.take().or_else(|| parameter.saved_label());
        }
        for parameter in &mut self.parameters {
            parameter.label = labels.remove(&Symbol::of(&parameter.name)).flatten();
        }
    }
}

fn class_of(world: &World, node: &Node) -> &'static str {
    if node.id == world.host().node.id {
        return "taking events in";
    }
    node.object().map_or("", |object| object.class().names[0]).trim_start_matches('#')
}

fn visit(
    world: &World,
    canvas: &Canvas,
    place: &Arc<CanvasPath>,
    places: &mut FxHashMap<CanvasId, Arc<CanvasPath>>,
) {
    places.insert(canvas.id, place.clone());
    for node in canvas.nodes(world) {
        let Some(first) = node.canvases(world).next() else { continue };
        let label = world.host().text(node.origin.label).to_string();
        let file = first.scope.as_ref().and_then(|scope| scope.file.file_name());
        let inner = Arc::new(CanvasPath {
            path: place.path.iter().cloned().chain([label]).take(MAX_PATH_PARTS).collect(),
            abstraction: file
                .map(|name| name.to_string_lossy().into())
                .or(place.abstraction.clone()),
        });
        node.canvases(world).for_each(|canvas| visit(world, canvas, &inner, places));
    }
}
