//! What can be set about a box besides its text.

use super::{arrays, controls};
use crate::plan::Plan;
use crate::spelling::{box_text, enclose, label, read_box, spell_all};
use crate::view::{View, array_of, evident_ports, is_graph};
use santoor_patch::atom::Word;
use santoor_patch::wire::{is_name, words};
use santoor_patch::{Format, Item, ItemKind, PortSignature, Side, nearest};
use std::borrow::Cow;

const MAX_WIDTH: u32 = 1000;

/// The settings of a control have their `@`.
fn listed(view: &View, index: usize) -> Result<Vec<(&'static str, String)>, String> {
    let item = view.item(index)?;
    if let Some(array) = array_of(item) {
        return Ok(arrays::properties(item, array));
    }
    let mut all = Vec::new();
    if view.format() == Format::Wire && !matches!(item.kind, ItemKind::Comment | ItemKind::Scalar) {
        all.push(("name", item.name.clone().unwrap_or_default()));
        all.extend(item.port_side().map(|_| ("port", item.position.x.to_string())));
        let fields = item
            .may_have_fields()
            .then(|| Vec::from_iter(item.fields.iter().map(ToString::to_string)));
        all.extend(fields.map(|fields| ("fields", fields.join(" "))));
    }
    match controls::properties(view, index, item) {
        Some(settings) => all.extend(settings),
        None if item.has_place() => {
            all.push(("width", item.width.map(|it| it.to_string()).unwrap_or_default()))
        }
        None => {}
    }
    if let Some(inside) = item.inside().filter(|_| !is_graph(item)) {
        let panel =
            inside.panel().map(|it| format!("{} {} {} {}", it.x, it.y, it.width, it.height));
        all.push(("panel", panel.unwrap_or_default()));
    }
    Ok(all)
}

pub fn properties(view: &View, index: usize) -> Result<Vec<(String, String)>, String> {
    Ok(listed(view, index)?
        .into_iter()
        .map(|(name, value)| (name.trim_start_matches('@').into(), value))
        .collect())
}

pub fn set(plan: &mut Plan, index: usize, values: &[(String, String)]) -> Result<(), String> {
    let (old, current) = (plan.view.item(index)?, listed(plan.view, index)?);
    let (mut item, mut settings) = (old.clone(), Vec::new());
    for (property, value) in values {
        let names = || current.iter().map(|(name, _)| name.trim_start_matches('@'));
        let Some(&(name, ref was)) =
            names().position(|name| name == property).map(|at| &current[at])
        else {
            let advice = nearest(property, names())
                .map(|it| format!("; did you mean `{it}`?"))
                .unwrap_or_default();
            return Err(format!("{} has no property `{property}`{advice}", label(old)));
        };
        match (name, value.trim()) {
            (_, value) if value == was => {}
            (_, value) if name.starts_with('@') => settings.push((name, value)),
            (_, value) if array_of(old).is_some() => arrays::set(plan, &mut item, name, value)?,
            ("name", value) => item.name = new_name(plan.view, index, value)?,
            ("port", value) => {
                plan.port_number = Some((index, port_number(plan.view, old, value)?))
            }
            ("fields", value) => set_fields(plan, index, &mut item, value)?,
            ("panel", value) => set_panel(&mut item, value)?,
            (_, "" | "0") => item.width = None,
            (_, value) => {
                let width = value.parse().ok().filter(|width| *width <= MAX_WIDTH);
                item.width = Some(
                    width
                        .ok_or(format!("`width` takes a number of characters up to {MAX_WIDTH}"))?,
                );
            }
        }
    }
    if !settings.is_empty() {
        item = controls::set(plan, index, item, &settings)?;
        let counts = |item| evident_ports(item).map(|it| (it.inlets.len(), it.outlets.len()));
        if counts(&item) != counts(old) {
            plan.ports[index] = evident_ports(&item).map(Cow::Owned);
            plan.rewire(|item| item == index, Plan::if_possible);
        }
    } else if array_of(old).is_some() && item != *old {
        arrays::check_bounds(&item)?;
    }
    plan.replace(index, item);
    Ok(())
}

fn new_name(view: &View, index: usize, name: &str) -> Result<Option<String>, String> {
    if name.is_empty() {
        let crate::file::Syntax::Wire(lines) = &view.file.syntax else { return Ok(None) };
        return match lines.mentions(view.path, index) {
            true => Err("this box needs a name, since its wires mention it".into()),
            false => Ok(None),
        };
    } else if !is_name(name) {
        return Err("a name is a letter or `_`, then letters, digits and `_`".into());
    } else if view.names().contains(name) {
        return Err(format!("another box on this canvas is named `{name}`"));
    }
    Ok(Some(name.into()))
}

fn port_number(view: &View, item: &Item, value: &str) -> Result<usize, String> {
    let count = item.port_side().map_or(0, |side| view.canvas.ports(side).len());
    let number = value.parse().ok().filter(|&number| number < count);
    number.ok_or_else(|| format!("`port` takes a number from 0 to {}", count.saturating_sub(1)))
}

/// The words keep their numbers, so a field that gets another name gets it in the box's text and its wires too.
fn set_fields(plan: &mut Plan, index: usize, item: &mut Item, value: &str) -> Result<(), String> {
    item.fields.clear();
    if !value.is_empty() {
        let text = enclose(
            item,
            &box_text(item, if item.kind == ItemKind::Message { "{}" } else { "[]" }),
        );
        item.fields =
            read_box(&format!("{text} @fields {{{}}}", spell_all(&words(value), "{}")))?.fields;
    }
    let Some(side) = item.side_of_fields() else { return Ok(()) };
    if let Some(PortSignature { mut inlets, mut outlets, .. }) = plan.signature(index).cloned() {
        if side == Side::Inlet { &mut inlets } else { &mut outlets }
            .iter_mut()
            .for_each(|port| port.name = None);
        plan.ports[index] = Some(Cow::Owned(PortSignature::of(item, inlets, outlets)));
        plan.rewire(|item| item == index, |_, ends| Some(ends));
    }
    Ok(())
}

/// The part of a subpatch that shows on its parent.
fn set_panel(item: &mut Item, value: &str) -> Result<(), String> {
    let ItemKind::Subpatch(inside) = &mut item.kind else { return Ok(()) };
    let usual = [0.0, -1.0, 1.0, 1.0, 85.0, 60.0, 0.0, 0.0, 0.0].map(Word::Number);
    let mut graph = inside.graph.take().unwrap_or_default();
    graph.extend(usual.iter().skip(graph.len()).cloned());
    let is_pixels = |word: &Word, least: f64| {
        word.number().is_some_and(|it| it.fract() == 0.0 && (least..=1e5).contains(&it))
    };
    match &words(value)[..] {
        [] => graph[6] = Word::Number(0.0),
        [x, y, width, height]
            if [x, y].iter().all(|it| is_pixels(it, -1e5))
                && is_pixels(width, 1.0)
                && is_pixels(height, 1.0) =>
        {
            let shown = Word::Number(graph[6].number().unwrap_or(0.0).max(1.0));
            graph[4..9].clone_from_slice(&[width, height, &shown, x, y].map(Word::clone));
        }
        _ => {
            return Err(
                "`panel` takes x, y, width and height in pixels, such as `0 0 200 100`".into()
            );
        }
    }
    // The bounds also scale scalars, so they stay if they are the author's.
    inside.graph = Some(graph).filter(|graph| !value.is_empty() || graph[..4] != usual[..4]);
    Ok(())
}
