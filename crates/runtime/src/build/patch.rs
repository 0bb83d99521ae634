//! Builds a whole patch.

use super::canvas::Builder;
use crate::class::construct::Declared;
use crate::id::{CanvasId, Origin};
use crate::model::{BuildContext, Node, NodeContext, Planner, Registry, World};
use crate::parts::canvas::{Canvas, Scope};
use crate::parts::loader::Loader;
use crate::settings::Settings;
use crate::structure::Host;
use santoor_files::pack::{self, Located};
use santoor_patch::atom::{Symbol, Symbols};
use santoor_patch::{Diagnostic, Position};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Puts the patch of each pack in that pack's place, and gives the first. The packs' folders are searched before the host's.
fn open_packs(
    file: &Path,
    settings: &mut Settings,
    loader: &mut Loader,
) -> Result<PathBuf, Diagnostic> {
    let mut file = file.to_owned();
    for path in std::iter::once(&mut file).chain(&mut settings.internal.other_patches) {
        let Located { patch, pack } = pack::locate(path, settings.real_time)?;
        loader.packs.extend(pack);
        *path = patch;
    }
    settings.search_paths.splice(..0, loader.packs.iter().flat_map(|pack| pack.search_paths()));
    Ok(file)
}

impl World {
    /// Builds a patch, up to but not including loadbang. `file` may be a pack.
    pub fn build(
        mut settings: Settings,
        registry: Arc<Registry>,
        mut loader: Loader,
        planner: Planner,
        file: &Path,
    ) -> Result<Box<Self>, Diagnostic> {
        settings.check_ranges().map_err(|reason| Diagnostic::error(file, None, reason))?;
        let file = &open_packs(file, &mut settings, &mut loader)?;
        let externals = registry.externals.filter(|_| settings.externals);
        settings.search_paths.extend(externals.iter().flat_map(|it| it.standard_folders()));
        let world = Box::new(Self::new(settings, registry, loader, planner));
        let document = world.loader.document(file, |file| world.registry.read_patch(file))?;
        let scope = Scope::new(file, &[], world.loader.dollar_zero(0));
        let name = world.intern(&file.to_string_lossy(), Symbols::LIMIT).unwrap_or_default();
        let origin = Origin { file: name, line: 0, label: Symbol::EMPTY };
        world.graph.add_canvas(|id| Canvas::new(id, None, Some(scope), 0));
        world.graph.add_node(|id| Node::new(id, CanvasId(0), origin, Position::default()));
        let mut build_cx = BuildContext::new(world.host());
        let host = (Host::CLASS.create)(&mut build_cx, &[]);
        build_cx.bind_canvas_name(
            world.root(),
            &file.file_name().unwrap_or_default().to_string_lossy(),
        );
        build_cx.install(host);
        world.host().add_source_file(file);
        let refused = world.loader.packs.iter().flat_map(|pack| pack.refused_names());
        refused.for_each(|diagnostic| world.host().relay(&diagnostic));
        world.host().load_hosts_libraries();
        Builder { cx: world.host(), canvas: world.root(), file: name }.fill_file(document);
        for other in &world.settings.internal.other_patches {
            world.loader.document(other, |file| world.registry.read_patch(file))?;
            world
                .host()
                .load_patch(other)
                .map_err(|error| Diagnostic::error(other, None, error))?;
        }
        world.add_builtin_nodes();
        world.add_wire_probe();
        Ok(world)
    }

    fn add_builtin_nodes(&self) {
        self.registry
            .builtins
            .nodes
            .iter()
            .for_each(|class| _ = self.add_hidden_box(class, self.root().id));
    }

    /// Makes a box that is among the boxes of no canvas, but has the block size of this one.
    pub fn add_hidden_box(&self, class: &str, canvas: CanvasId) -> Option<&Node> {
        let origin = self.host().node.origin;
        let node = self
            .graph
            .add_node(|id| Node::new(id, canvas, origin, Position::default()).builtin())?;
        let mut cx = BuildContext::new(NodeContext { world: self, node });
        let object = cx.create(class, &[]);
        cx.install(object);
        Some(node)
    }
}
