//! Makes a plan for each kind of edit.

mod arrays;
mod clipboard;
mod controls;
mod properties;
mod typing;
mod wires;
mod wrap;

use crate::edit::Edit;
use crate::file::Syntax;
use crate::plan::Plan;
use crate::view::{View, holds};
pub use clipboard::copy;
pub use properties::properties;
use santoor_patch::{Format, Item, Position};
pub use typing::typed_text;

pub fn plan<'a>(view: &'a View<'a>, edit: &Edit) -> Result<Plan<'a>, String> {
    let mut plan = Plan::new(view);
    match edit {
        Edit::Put { kind, text, at, source } => typing::put(&mut plan, *kind, text, *at, *source),
        Edit::Retype { item, text, ports } => {
            typing::retype(&mut plan, *item, text, ports.as_ref())
        }
        Edit::Move(places) => move_items(&mut plan, places),
        Edit::Connect(ends) => wires::connect(&mut plan, *ends),
        Edit::Delete { items, wires } => wires::delete(&mut plan, items, wires),
        Edit::Paste { text, offset } => clipboard::paste(&mut plan, text, *offset),
        Edit::Wrap { items, name, places } => wrap::wrap(&mut plan, items, name, places),
        Edit::SetProperties { item, values } => properties::set(&mut plan, *item, values),
    }?;
    note_idle_declarations(&mut plan);
    Ok(plan)
}

fn move_items(plan: &mut Plan, places: &[(usize, Option<Position>)]) -> Result<(), String> {
    let is_wire = plan.view.format() == Format::Wire;
    for &(index, place) in places {
        let item = plan.view.item(index)?;
        match (place, item.port_side()) {
            _ if !item.has_place() => plan.note(format!("{} has no place of its own, so it stays", item.label())),
            (None, Some(_)) if is_wire => {}
            (_, Some(side)) if is_wire => plan.note(format!(
                "{} stays: in a .wire file an {side} has no place, and its property `port` sets its order",
                item.label()
            )),
            (None, _) if !is_wire => plan.note("a .pd file has a place for every box, so none goes back to an automatic one"),
            _ => {
                plan.items[index] = Some(std::borrow::Cow::Borrowed(item));
                plan.replace(index, Item { position: place.unwrap_or_default(), is_placed: place.is_some(), ..item.clone() });
                continue;
            }
        }
        plan.selected.push(index);
    }
    Ok(())
}

fn note_idle_declarations(plan: &mut Plan) {
    if !matches!(&plan.view.file.syntax, Syntax::Wire(lines) if lines.has_declarations()) {
        return;
    }
    let declares = |item: &Item| holds(item, &|it| it.class() == Some("declare"));
    let is_changed = |index: usize| match (plan.view.canvas.items.get(index), plan.item(index)) {
        (Some(old), Some(new)) => {
            old.words != new.words && [old, new].iter().any(|it| it.class() == Some("declare"))
        }
        (old, new) => old.or(new).is_some_and(declares),
    };
    if (0..plan.items.len()).any(is_changed) {
        plan.note("this file has `declare` statements, which count in place of its [declare] boxes; change them in the text");
    }
}
