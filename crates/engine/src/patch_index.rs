//! What the ids in a [`Watch`](santoor_runtime::Watch) stand for, noted while the patch is loaded.

use rustc_hash::FxHashSet;
use santoor_messages::{Parameter, Span};
use santoor_runtime::prelude::{NodeId, Site};
use santoor_runtime::{Canvas, World};
use std::sync::Arc;

/// Subpatches deeper than this count as the one that holds them.
const MAX_PATH_PARTS: usize = 8;

#[derive(Clone)]
pub struct Knob {
    pub name: String,
    pub span: Span,
    pub node: NodeId,
}

/// A canvas, or all copies of one.
#[derive(Default)]
pub struct Room {
    /// The boxes that lead to it, outermost first.
    pub path: Vec<String>,
    /// The innermost abstraction that it lies in.
    pub abstraction: Option<String>,
}

#[derive(Default)]
pub struct Atlas {
    /// One for each name.
    pub knobs: Vec<Knob>,
    /// The names that OSC can reach.
    pub receivers: Vec<String>,
    /// The class and room of each box, by its id.
    pub boxes: Vec<(&'static str, Arc<Room>)>,
}

impl Atlas {
    pub fn of(world: &World) -> Self {
        let (mut names, top) = (FxHashSet::default(), Arc::<Room>::default());
        let parameters = world.nodes().filter_map(|node| Parameter::of(Site { world, node }));
        let knobs = parameters.filter(|it| names.insert(it.name)).map(
            |Parameter { name, span, site, .. }| Knob {
                name: site.text(name).to_string(),
                span,
                node: site.node.id,
            },
        );
        let mut receivers = Vec::new();
        world.visit_network_names(|name| receivers.push(world.host().text(name).to_string()));
        let count = world.nodes().last().map_or(0, |node| node.id.0 as usize + 1);
        let mut atlas = Self {
            knobs: knobs.collect(),
            receivers,
            boxes: vec![("events from outside", top.clone()); count],
        };
        atlas.visit(world, world.root(), &top);
        atlas
    }

    fn visit(&mut self, world: &World, canvas: &Canvas, room: &Arc<Room>) {
        for node in canvas.nodes(world) {
            let class = node.object().map_or("", |object| object.class().names[0]);
            self.boxes[node.id.0 as usize] = (class.trim_start_matches('#'), room.clone());
            let Some(first) = node.canvases(world).next() else { continue };
            let label = world.host().text(node.origin.label).to_string();
            let file = first.scope.as_ref().and_then(|scope| scope.file.file_name());
            let inner = Arc::new(Room {
                path: room.path.iter().cloned().chain([label]).take(MAX_PATH_PARTS).collect(),
                abstraction: file
                    .map(|name| name.to_string_lossy().into())
                    .or(room.abstraction.clone()),
            });
            node.canvases(world).for_each(|canvas| self.visit(world, canvas, &inner));
        }
    }
}
