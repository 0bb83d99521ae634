//! An array and the graph that shows it, which a user edits as one box.

use crate::plan::Plan;
use crate::spelling::{spell, switch, symbol};
use crate::view::holds;
use santoor_patch::atom::Word;
use santoor_patch::wire::{default_graph, words};
use santoor_patch::{Canvas, Item, ItemKind, Span};

/// As in Pd's dialog.
const DEFAULT_SIZE: f64 = 100.0;
/// The flag of an array whose values are saved with the patch.
const SAVES: u32 = 1;
/// Where a graph's settings have the bounds of what it shows.
const TOP: usize = 1;
const RIGHT: usize = 2;
const BOTTOM: usize = 3;

/// The array of an item that has one, and the settings of its graph.
fn parts(item: &mut Item) -> (&mut Item, Option<&mut Vec<Word>>) {
    if item.inside().is_none() {
        return (item, None);
    }
    let ItemKind::Subpatch(inside) = &mut item.kind else { unreachable!("it has an inside") };
    (&mut inside.items[0], inside.graph.as_mut())
}

pub fn has_array_named(canvas: &Canvas, name: &Word) -> bool {
    canvas
        .items
        .iter()
        .any(|item| holds(item, &|it| it.kind == ItemKind::Array && it.words.first() == Some(name)))
}

fn name(plan: &mut Plan, text: &str, old: Option<&Word>) -> Result<Word, String> {
    let name = match &words(text)[..] {
        [name @ (Word::Symbol(_) | Word::DollarSymbol(_) | Word::Dollar(_))]
            if name.symbol() != Some("") =>
        {
            name.clone()
        }
        _ => {
            return Err("the name of an array is one word that is no number, such as `wave`".into());
        }
    };
    if old != Some(&name) && has_array_named(&plan.view.file.document.root, &name) {
        plan.note(format!(
            "another array is named `{name}` too, and boxes will find only one of them"
        ));
    }
    Ok(name)
}

fn size(text: &str) -> Result<Word, String> {
    match words(text)[..] {
        [Word::Number(size)]
            if size.fract() == 0.0 && (1.0..=f64::from(i32::MAX)).contains(&size) =>
        {
            Ok(Word::Number(size))
        }
        [Word::Dollar(index)] => Ok(Word::Dollar(index)),
        _ => Err("the size of an array is a whole number from 1 on, such as 100".into()),
    }
}

fn name_and_size(text: &str) -> Result<(String, Option<String>), String> {
    match &words(text)[..] {
        [name] => Ok((spell(name, ""), None)),
        [name, size] => Ok((spell(name, ""), Some(spell(size, "")))),
        _ => Err("an array takes a name and a size, such as `wave 100`".into()),
    }
}

pub fn new(plan: &mut Plan, text: &str) -> Result<Item, String> {
    let (name_text, size_text) = name_and_size(text)?;
    let size = size_text.map_or(Ok(Word::Number(DEFAULT_SIZE)), |text| size(&text))?;
    let graph = Some(default_graph(&size));
    let words = vec![name(plan, &name_text, None)?, size, symbol("float"), Word::Number(0.0)];
    let array = Item::new(ItemKind::Array, words, Span::default());
    if plan.view.is_graph() {
        return Ok(array);
    }
    let inside = Canvas { items: vec![array], graph, ..Canvas::default() };
    Ok(Item::new(ItemKind::Subpatch(inside.into()), vec![symbol("graph")], Span::default()))
}

pub fn retyped(plan: &mut Plan, old: &Item, text: &str) -> Result<Item, String> {
    let (name, size) = name_and_size(text)?;
    let mut item = old.clone();
    set(plan, &mut item, "name", &name)?;
    size.map_or(Ok(()), |size| set(plan, &mut item, "size", &size))?;
    Ok(item)
}

fn flags(array: &Item) -> u32 {
    array.words.get(3).and_then(Word::number).unwrap_or(0.0) as u32
}

pub fn properties(item: &Item, array: &Item) -> Vec<(&'static str, String)> {
    let word =
        |words: &[Word], at: usize| words.get(at).map(|it| spell(it, "")).unwrap_or_default();
    let mut all = vec![("name", word(&array.words, 0)), ("size", word(&array.words, 1))];
    if let Some(graph) =
        item.inside().and_then(|it| it.graph.as_ref()).filter(|it| it.len() > BOTTOM)
    {
        all.extend([("min", word(graph, BOTTOM)), ("max", word(graph, TOP))]);
    }
    all.push(("save", if flags(array) & SAVES == 0 { "" } else { "1" }.into()));
    all
}

/// `property` is one that the array has.
pub fn set(plan: &mut Plan, item: &mut Item, property: &str, value: &str) -> Result<(), String> {
    let (array, graph) = parts(item);
    let usual = [symbol("array"), Word::Number(DEFAULT_SIZE), symbol("float"), Word::Number(0.0)];
    array.words.extend(usual.into_iter().skip(array.words.len()));
    match (property, graph) {
        ("name", _) => array.words[0] = name(plan, value, Some(&array.words[0]))?,
        ("size", graph) => {
            let old = std::mem::replace(&mut array.words[1], size(value)?);
            if old != array.words[1]
                && let Some(size) = array.words[1].number()
            {
                // A graph of lines ends at the last value, and one of points after it.
                if let Some(Word::Number(right)) = graph.and_then(|graph| graph.get_mut(RIGHT)) {
                    *right = if old.number() == Some(*right + 1.0) {
                        (size - 1.0).max(1.0)
                    } else {
                        size
                    };
                }
                cut_values(plan, array, size as usize);
            }
        }
        ("save", _) => {
            let saves = switch(property, value)?;
            array.words[3] =
                Word::Number((flags(array) & !SAVES | if saves { SAVES } else { 0 }).into());
            if !saves {
                cut_values(plan, array, 0);
            }
        }
        (_, Some(graph)) => {
            let [Word::Number(bound)] = words(value)[..] else {
                return Err(format!("`{property}` takes a number"));
            };
            graph[if property == "min" { BOTTOM } else { TOP }] = Word::Number(bound);
        }
        (_, None) => {}
    }
    Ok(())
}

/// For after all of its properties are set.
pub fn check_bounds(item: &Item) -> Result<(), String> {
    match item.inside().and_then(|it| it.graph.as_ref()) {
        Some(graph) if graph.len() > BOTTOM && graph[TOP] == graph[BOTTOM] => {
            Err("`min` and `max` must differ".into())
        }
        _ => Ok(()),
    }
}

/// Drops the saved values from index `size` on.
fn cut_values(plan: &mut Plan, array: &mut Item, size: usize) {
    let mut loses_values = false;
    array.saved.retain_mut(|record| {
        let Some(first) = record.first().and_then(Word::number) else {
            // It would undo the new size.
            return size == 0 || record.first() != Some(&symbol("resize"));
        };
        let kept = (1 + size.saturating_sub(first as usize)).min(record.len());
        loses_values |= record.drain(kept..).any(|value| value.number() != Some(0.0));
        record.len() > 1
    });
    if loses_values {
        let which = if size == 0 { String::new() } else { format!(" after the first {size}") };
        plan.note(format!("the saved values of {}{which} are removed", array.label()));
    }
}
