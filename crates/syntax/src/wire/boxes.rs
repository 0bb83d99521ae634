//! Rewrites the text and attributes of the boxes that have changed, and removes the statements of those that are gone.

use super::attributes::{is_setting, set_place_and_width};
use super::style::Style;
use super::{Body, Definition, Keyed, Line};
use crate::plan::Plan;
use crate::spelling::{atom_class, box_text, enclose, read_box, respell, spell, spell_all, symbol};
use crate::view::array_of;
use santoor_patch::atom::Word;
use santoor_patch::wire::syntax::inside;
use santoor_patch::wire::{Control, default_graph, words};
use santoor_patch::{Item, ItemKind};

/// Chains have been split already, so a box that becomes a subpatch stands alone.
pub(super) fn follow(mut line: Line, plan: &Plan, style: &Style) -> Result<Vec<Line>, String> {
    if matches!(line.body, Body::Blank) {
        let is_removed =
            line.comment.as_ref().and_then(|it| it.item).is_some_and(|it| plan.item(it).is_none());
        return Ok(if is_removed { Vec::new() } else { vec![line] });
    }
    let needs_new_statement = |item: usize| {
        plan.item(item).is_none()
            || plan.change(item).is_some_and(|(old, new)| {
                let is_short = line.keyed().is_some_and(Keyed::is_short_array);
                let arrays = array_of(old).zip(array_of(new));
                old.inside().is_some() != new.inside().is_some()
                    || arrays.is_some_and(|(old, new)| {
                        old.saved != new.saved || !is_short && old.words != new.words
                    })
            })
    };
    let defined = line.terms().find(|term| term.definition.is_some()).map(|term| term.item);
    if let Some(item) = defined.filter(|&item| needs_new_statement(item)) {
        let indent = line.indent.clone();
        let mut lines = line.apart_from_comments(style);
        let at = lines.iter().position(|line| line.defines(item)).unwrap_or_default();
        let written = plan.item(item).map(|new| style.written(new, item, &indent)).transpose()?;
        lines.splice(at..=at, written.unwrap_or_default());
        return Ok(lines);
    }
    if let Body::Keyed(keyed) = &mut line.body {
        if let Some((old, new)) = plan.change(keyed.term.item) {
            rewrite_keyed(keyed, old, new, style)?;
        }
        return Ok(vec![line]);
    }
    for term in line.terms_mut() {
        if let Some((definition, (old, new))) = term.definition.as_mut().zip(plan.change(term.item))
        {
            rewrite(definition, old, new, plan);
        }
    }
    Ok(vec![line])
}

fn rewrite(definition: &mut Definition, old: &Item, new: &Item, plan: &Plan) {
    let fields =
        |item: &Item| Vec::from_iter(item.fields.iter().map(ToString::to_string)).join(" ");
    if let Some(settings) = &plan.control {
        let is_gone = |name: &str| settings.iter().all(|(other, _)| other != name);
        Control::like(old).inspect(|control| {
            definition.remove(|name| is_setting(control, name) && is_gone(name))
        });
        settings.iter().for_each(|(name, value)| definition.set(name, Some(value)));
        let class = atom_class(new).or(new.class()).map(symbol);
        definition.text = enclose(
            new,
            &respell(inside(&definition.text), |word| word, class.as_slice(), |it| spell(it, "")),
        );
    } else if (&old.kind, &old.words, &old.fields) != (&new.kind, &new.words, &new.fields) {
        Control::like(old).inspect(|control| definition.remove(|name| is_setting(control, name)));
        definition.text = new_text(&definition.text, new, &fields(new));
    }
    if old.fields != new.fields {
        definition.set("@fields", Some(&*fields(new)).filter(|it| !it.is_empty()));
    }
    // An edit only ever drops what a box has saved.
    definition.remove(|name| {
        name == "@saved" && new.saved.is_empty() || name == "@port" && new.port_side().is_none()
    });
    set_place_and_width(definition, Some(old), new);
}

/// As close to `old` as still reads back as the item's words, with its brackets or braces.
fn new_text(old: &str, item: &Item, fields: &str) -> String {
    let is_braced = matches!(item.kind, ItemKind::Message | ItemKind::Comment);
    let (needed, all) = if is_braced { ("{}", "{}") } else { ("", "[]") };
    let typed = box_text(item, needed);
    let close = respell(
        if old.is_empty() { "" } else { inside(old) },
        |word| word,
        &words(&typed),
        |it| spell(it, needed),
    );
    let reads_back = |text: &String| {
        let attribute = if fields.is_empty() { "" } else { "@fields" };
        read_box(&format!("{text} {attribute} {fields}"))
            .is_ok_and(|it| it.words == item.words && it.is_atom_box() == item.is_atom_box())
    };
    let candidates = [close, typed].map(|text| enclose(item, &text));
    candidates.into_iter().find(reads_back).unwrap_or_else(|| enclose(item, &box_text(item, all)))
}

fn rewrite_keyed(keyed: &mut Keyed, old: &Item, new: &Item, style: &Style) -> Result<(), String> {
    let (is_array, has_values) = (keyed.is_short_array(), !keyed.rest.is_empty());
    let Some(definition) = &mut keyed.term.definition else { return Ok(()) };
    let mut usual_graph = None;
    if let Some((old_array, array)) = array_of(old).zip(array_of(new)).filter(|_| is_array) {
        if old_array.words.get(..2) != array.words.get(..2) {
            // The writer knows how to spell a name outside of brackets.
            let bare = Item { saved: Vec::new(), ..array.clone() };
            let written = style.written(&bare, 0, "")?;
            let head = written.first().and_then(|line| line.keyed()?.term.definition.as_ref());
            definition.text = head.map(|it| it.text.clone()).unwrap_or_default();
        }
        if old_array.words.get(3) != array.words.get(3) {
            let flags = array.words.get(3).filter(|it| it.number() != Some(has_values.into()));
            definition.set("@flags", flags.map(Word::to_string).as_deref());
        }
        usual_graph = array.words.get(1).map(default_graph);
    } else if keyed.inside.is_some() {
        let is_implied = matches!(&new.words[..], [pd, title] if pd.symbol() == Some("pd") && title.symbol().is_some() && title.symbol() == new.name.as_deref());
        if (&old.words, &old.name) != (&new.words, &new.name) {
            definition.text =
                if is_implied { String::new() } else { new_text(&definition.text, new, "") };
            if !keyed.keyword.ends_with([' ', '\t']) {
                keyed.keyword.push(' ');
            }
        }
    } else if old.words != new.words {
        definition.text = new_text(&definition.text, new, "");
    }
    let graph = |item: &Item| item.inside().and_then(|inside| inside.graph.clone());
    if graph(old) != graph(new) || is_array && old.inside() != new.inside() {
        let stated = graph(new).filter(|graph| Some(graph) != usual_graph.as_ref());
        definition.set("@graph", stated.map(|graph| spell_all(&graph, "")).as_deref());
    }
    set_place_and_width(definition, Some(old), new);
    Ok(())
}
