//! Copying and pasting, within a format and across.

use super::arrays;
use super::arrays::has_array_named;
use crate::file::{self, File};
use crate::lines::{LINE_ENDS, end_line, line_end};
use crate::plan::Plan;
use crate::spelling::{fresh_name, spell};
use crate::view::{View, array_of, evident_ports, holds, resolve};
use rustc_hash::FxHashSet;
use santoor_patch::atom::Word;
use santoor_patch::wire::is_name;
use santoor_patch::{Canvas, Document, Format, Item, ItemKind, Position, Wire, layout};
use std::borrow::Cow;

/// Starts the last line of a copy whose wires have `=>`, `->>` or named ports. A `.pd` file needs their numbers, which only
/// the playing boxes could tell. Each such wire has its pairs there, as in `0-0 1-1, 2-0`.
const NUMBERS: &str = "# ports by number:";

pub fn copy(view: &View, items: &[usize]) -> Result<String, String> {
    let is_selected = view.selection(items)?;
    if items.is_empty() {
        return Err("nothing is selected".into());
    }
    let excerpt = view.file.excerpt(view.path)?;
    let whole = view.in_excerpt(&excerpt)?;
    let mut plan = Plan::new(&whole);
    plan.remove(&Vec::from_iter(is_selected.iter().map(|it| !it)));
    let copied = plan.into_file()?;
    let origins = Vec::from_iter((0..is_selected.len()).filter(|&index| is_selected[index]));
    let ports = Vec::from_iter(origins.iter().map(|&index| view.ports[index].as_deref().cloned()));
    let (mut text, mut numbers) = (copied.syntax.to_string(), Vec::new());
    // A split chain may have lost a port's name, so its wires are those of the copy.
    list_numbers(&View::new(&copied, &[], &ports, None)?, &mut numbers);
    origins.iter().try_for_each(|&index| list_numbers_inside(view, index, &mut numbers))?;
    if !numbers.is_empty() {
        let end = line_end(&text);
        end_line(&mut text, end);
        text.extend([NUMBERS, " ", &numbers.join(", "), end]);
    }
    Ok(text)
}

fn list_numbers(view: &View, numbers: &mut Vec<String>) {
    for wire in view.canvas.wires.iter().filter(|it| it.numbers().is_none()) {
        let pairs = view
            .resolve(wire)
            .map(|all| Vec::from_iter(all.iter().map(|it| format!("{}-{}", it[1], it[3]))));
        numbers.push(pairs.map_or("?".into(), |pairs| pairs.join(" ")));
    }
}

fn list_numbers_inside(view: &View, index: usize, numbers: &mut Vec<String>) -> Result<(), String> {
    let Some(canvas) = view.item(index)?.inside() else { return Ok(()) };
    let path = [view.path, &[index]].concat();
    let inside = view.other(&path)?;
    list_numbers(&inside, numbers);
    (0..canvas.items.len()).try_for_each(|index| list_numbers_inside(&inside, index, numbers))
}

pub fn paste(plan: &mut Plan, text: &str, offset: Position) -> Result<(), String> {
    let text = text.trim_start_matches('\u{feff}');
    let (rest, last) = text.trim_end().rsplit_once(LINE_ENDS).unwrap_or(("", text));
    let (text, numbers) = last.strip_prefix(NUMBERS).map_or((text, ""), |numbers| (rest, numbers));
    let mut pasted = parse(text).map_err(|error| format!("this text cannot be pasted; {error}"))?;
    if pasted.document.root.items.is_empty() {
        return Err("there are no boxes to paste".into());
    }
    if let Some(skipped) = pasted.document.skipped.first() {
        plan.note(skipped.message.clone());
    }
    let known = &plan.view.file.document.templates;
    if pasted.document.templates.iter().any(|it| known.iter().all(|other| other.words != it.words))
    {
        plan.note("the templates at the top of the pasted text are left out; a [struct] box brings its own");
    }
    if pasted.format() != plan.view.format() {
        pasted = convert(plan, pasted.document, numbers)?;
    }
    let fitted = fit(plan, &pasted, offset)?;
    plan.add(fitted);
    Ok(())
}

fn parse(text: &str) -> Result<File, String> {
    let start = text.trim_start();
    if !["#N canvas", "#N struct", "#X ", "#!"].iter().any(|it| start.starts_with(it)) {
        return File::parse(Format::Wire, text);
    }
    // Records that are cut from a file have no canvas around them.
    let enclosed = || File::parse(Format::Pd, &[file::EMPTY_PD, text].concat());
    match File::parse(Format::Pd, start) {
        Ok(file) if file.document.skipped.is_empty() => Ok(file),
        whole => enclosed().or(whole),
    }
}

fn convert(plan: &mut Plan, mut document: Document, numbers: &str) -> Result<File, String> {
    let (format, root) = (plan.view.format(), &mut document.root);
    (root.graph, root.axes) = Default::default();
    let numbers = Vec::from_iter(numbers.split(',').filter(|it| !it.trim().is_empty()));
    // The line is of no use if the text has been changed since.
    let fits = numbers.len() == count_unnumbered(root);
    number_wires(plan, root, &mut numbers.into_iter().filter(|_| fits));
    if format == Format::Wire {
        layout::forget(root);
        root.items.iter_mut().for_each(|item| item.is_placed = false);
    } else {
        complete_rows(root);
        if root
            .items
            .iter()
            .any(|item| holds(item, &|it| it.kind == ItemKind::Message && !it.fields.is_empty()))
        {
            plan.note("a .pd file has no fields; for a message box to take a first word as `$1`, put a [list] before it");
        }
    }
    if format == Format::Pd {
        layout::arrange(&mut document);
    }
    File::write(format, &document)
}

fn count_unnumbered(canvas: &Canvas) -> usize {
    let inside = canvas.items.iter().filter_map(Item::inside).map(count_unnumbered).sum::<usize>();
    inside + canvas.wires.iter().filter(|wire| wire.numbers().is_none()).count()
}

fn insides(canvas: &mut Canvas) -> impl Iterator<Item = &mut Canvas> {
    canvas.items.iter_mut().filter_map(|item| {
        if let ItemKind::Subpatch(inside) = &mut item.kind { Some(&mut **inside) } else { None }
    })
}

fn complete_rows(canvas: &mut Canvas) {
    canvas.items.iter_mut().for_each(super::controls::complete_row);
    insides(canvas).for_each(complete_rows);
}

/// Leaves only wires that join two boxes by number, as the writers need them.
fn number_wires<'a>(
    plan: &mut Plan,
    canvas: &mut Canvas,
    numbers: &mut impl Iterator<Item = &'a str>,
) {
    let ports = Vec::from_iter(canvas.items.iter().map(|item| evident_ports(item).map(Cow::Owned)));
    for wire in std::mem::take(&mut canvas.wires) {
        let pair = |text: &str| {
            let (outlet, inlet) = text.split_once('-')?;
            Some([
                wire.from,
                outlet.parse::<u16>().ok()?.into(),
                wire.to,
                inlet.parse::<u16>().ok()?.into(),
            ])
        };
        let listed = if wire.numbers().is_none() { numbers.next() } else { None };
        let all = listed
            .and_then(|it| it.split_whitespace().map(pair).collect())
            .or_else(|| resolve(&wire, &ports));
        let end = |index: usize| {
            canvas.items.get(index).filter(|it| it.has_place() && it.kind != ItemKind::Comment)
        };
        match (end(wire.from).zip(end(wire.to)), all) {
            (Some(_), Some(all)) => canvas.wires.extend(all.into_iter().map(|ends| Wire::numbered(ends, wire.span))),
            (Some((from, to)), None) => plan.note(format!(
                "the wire from {} to {} is left out, since a .pd file needs the numbers of its ports",
                from.label(),
                to.label()
            )),
            (None, _) => plan.note("a wire that ends at no box is left out"),
        }
    }
    insides(canvas).for_each(|inside| number_wires(plan, inside, numbers));
}

/// Moves the pasted boxes, and renames those whose names are taken.
fn fit(plan: &mut Plan, pasted: &File, offset: Position) -> Result<File, String> {
    let (view, root) = (View::plain(pasted, &[])?, &plan.view.file.document.root);
    let (mut fitting, used) = (Plan::new(&view), plan.view.names());
    let mut taken = &used | &view.names();
    let mut arrays = FxHashSet::default();
    for (index, old) in view.canvas.items.iter().enumerate() {
        let mut item = old.clone();
        if item.is_placed && item.has_place() {
            item.position = Position {
                x: item.position.x.saturating_add(offset.x),
                y: item.position.y.saturating_add(offset.y),
            };
        }
        if let Some(name) = item.name.as_mut().filter(|name| is_name(name) && used.contains(*name))
        {
            *name = fresh_name(name, &mut taken);
        }
        let is_taken = |array: &Item| {
            array.kind == ItemKind::Array
                && array.words.first().is_some_and(|it| has_array_named(root, it))
        };
        match array_of(old).filter(|array| is_taken(array)).map(|array| &array.words[0]) {
            Some(name @ (Word::Symbol(_) | Word::DollarSymbol(_))) => {
                let stem = spell(name, "");
                let is_free = |name: &String| {
                    let word = &santoor_patch::wire::words(name)[0];
                    !has_array_named(root, word) && !has_array_named(view.canvas, word)
                };
                let fresh = std::iter::repeat_with(|| fresh_name(&stem, &mut arrays))
                    .find(is_free)
                    .unwrap_or_default();
                arrays::set(plan, &mut item, "name", &fresh)?;
                plan.note(format!("the pasted array is named `{fresh}`, since `{stem}` is taken"));
            }
            _ if holds(old, &is_taken) => plan.note(format!(
                "{} holds an array whose name is taken; rename one of the two",
                old.label()
            )),
            _ => {}
        }
        fitting.replace(index, item);
    }
    fitting.into_file()
}
