//! Finds a box again that one save has removed and a later one has put back, which gives it a new id.

use santoor_engine::listing::{CanvasKey, Listing, Listings};
use santoor_runtime::{Connection, NodeId};

/// Its outlet, the text of its target, and its inlet.
type Wire<'a> = (usize, &'a str, usize);

/// A box's text and wires.
fn outline(canvas: &Listing, index: usize) -> Option<(&str, Vec<Wire<'_>>)> {
    let wire = |it: &Connection| Some((it.outlet, &*canvas.boxes.get(it.to)?.label, it.inlet));
    let wires = canvas.wires.iter().filter(|wire| wire.from == index).filter_map(wire);
    Some((&canvas.boxes.get(index)?.label, wires.collect()))
}

/// The only box of the same canvas whose text and wires are those of this one, unless it had that text in `old` too.
pub fn find_again(node: NodeId, old: &Listings, new: &Listings) -> Option<NodeId> {
    let (key, before, index) = old.canvases.iter().find_map(|(key, canvas)| {
        Some((*key, canvas, canvas.boxes.iter().position(|it| it.node == node)?))
    })?;
    let owner = match key {
        CanvasKey::ROOT => key.owner,
        _ => new.node_of(old.id_of(key.owner)).or_else(|| find_again(key.owner, old, new))?,
    };
    let after = new.canvases.get(&CanvasKey { owner, ..key })?;
    let [old_file, new_file] = [before, after].map(|it| it.file.as_ref().map(|file| &file.path));
    let wanted = outline(before, index).filter(|_| old_file == new_file)?;
    let was_alike = |node| {
        let earlier = old.node_of(new.id_of(node));
        before.boxes.iter().any(|it| Some(it.node) == earlier && it.label == wanted.0)
    };
    let mut found = after.boxes.iter().enumerate().filter(|(index, it)| {
        it.label == wanted.0
            && !was_alike(it.node)
            && outline(after, *index).as_ref() == Some(&wanted)
    });
    let (_, only) = found.next()?;
    found.next().is_none().then_some(only.node)
}
