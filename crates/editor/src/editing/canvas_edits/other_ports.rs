//! Tells a tree the ports on the canvases around the edited one, which `=>`, `->>` and named ports there depend on.

use santoor_inspect::live::{Step, Version, WrittenCanvas};
use santoor_patch::Format;
use santoor_syntax::Tree;

/// Those of the parent, whose wires follow an edited `[inlet]`, and of all subpatches, which may be copied.
pub fn add(tree: &mut Tree, version: &Version, path: &[Step]) {
    let Some(canvas) = WrittenCanvas::of(version, path) else { return };
    if Format::of(canvas.file()) != Some(Format::Wire) {
        return;
    }
    let outer = path.split_last().filter(|_| !canvas.subpatches().is_empty());
    if let Some(parent) = outer.and_then(|(_, path)| WrittenCanvas::of(version, path)) {
        tree.add_ports(parent.subpatches(), parent.all_ports());
    }
    add_inside(tree, version, &canvas, path);
}

fn add_inside(tree: &mut Tree, version: &Version, canvas: &WrittenCanvas, path: &[Step]) {
    let written = canvas
        .subpatches()
        .iter()
        .try_fold(&canvas.document.root, |it, &at| it.items.get(at)?.inside());
    for (item, id) in written.iter().flat_map(|it| &it.items).zip(canvas.ids()) {
        let Some(id) = id.filter(|_| item.inside().is_some()) else { continue };
        let path = [path, &[(id, 0)]].concat();
        if let Some(inside) = WrittenCanvas::of(version, &path) {
            tree.add_ports(inside.subpatches(), inside.all_ports());
            add_inside(tree, version, &inside, &path);
        }
    }
}
