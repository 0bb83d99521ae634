//! The shortest form that says all of an item: boxes, controls by attributes, and arrays.

use super::printer::{Phrase, bare, bracketed};
use crate::atom::{Word, number};
use crate::wire::controls::Control;
use crate::wire::conventions::{ATOM_BOXES, atom_box, default_graph, symbol};
use crate::wire::read::read;
use crate::{Item, ItemKind};

/// The attributes that any item may have.
pub fn common_attributes(phrase: &mut Phrase, item: &Item) {
    place(phrase, item);
    item.saved.iter().for_each(|contents| phrase.attribute("@saved", contents));
}

fn place(phrase: &mut Phrase, item: &Item) {
    if item.is_placed && item.port_side().is_none() {
        let place = [item.position.x, item.position.y];
        phrase.attribute("@at", &place.map(|pixels| Word::Number(pixels.into())));
    }
    if let Some(width) = item.width {
        phrase.attribute("@width", &[Word::Number(width.into())]);
    }
}

pub fn fits_a_comment_line(item: &Item) -> bool {
    let breaks_line = |word: &Word| word.to_string().contains(['\r', '\n']);
    !(item.is_placed || item.width.is_some() || item.words.iter().any(breaks_line))
        && item.saved.is_empty()
        && !item.words.is_empty()
}

pub fn new_box(phrase: &mut Phrase, item: &Item, port: &str) {
    if !item.fields.is_empty() {
        let mut text = Phrase::new("");
        match item.kind {
            ItemKind::Message => text.braced(&item.words),
            _ => text.glue(&bracketed(&item.words)),
        }
        phrase.glue(&(item.with_field_names(&text.on_one_line()) + port));
        phrase.push("@fields");
        return item.fields.iter().for_each(|field| phrase.glue(&format!(" {field}")));
    }
    if item.kind == ItemKind::Message {
        phrase.braced(&item.words);
        return phrase.glue(port);
    }
    let atom = ATOM_BOXES.iter().find(|(_, kind)| *kind == item.kind).map(|(name, _)| symbol(name));
    let words = Vec::from_iter(atom.into_iter().chain(item.words.iter().cloned()));
    let attributes = control_attributes(item, &words);
    let mut text = bracketed(if attributes.is_some() { &words[..1] } else { &words });
    if item.class().and_then(atom_box).is_some() {
        text.insert(1, '\\');
    }
    phrase.glue(&(text + port));
    attributes.iter().flatten().for_each(|(name, values)| phrase.attribute(name, values));
}

type Attributes = Vec<(&'static str, Vec<Word>)>;

/// The best attributes that read back as these very arguments, if there are any.
fn control_attributes(item: &Item, words: &[Word]) -> Option<Attributes> {
    let (defaults, control) = (Control::like(item)?, Control::of(item)?);
    let mut changed = Attributes::new();
    for (&(name, _), values) in control.fields.iter().zip(&control.values) {
        let mut pairs = values.iter().zip(defaults.get(name));
        let Some(last) = pairs.rposition(|(value, default)| value != default) else { continue };
        changed.push(match (name, &values[..]) {
            ("@init" | "@log", [Word::Number(1.0)]) => (name, Vec::new()),
            ("@label", [Word::Symbol(text)]) if text.split(' ').all(is_plain_word) => {
                (name, text.split(' ').map(symbol).collect())
            }
            ("@colors", _) => (name, values[..=last].into()),
            _ => (name, values.clone()),
        });
    }
    if changed.is_empty() {
        return (control.values.concat() == item.arguments()).then_some(changed);
    }
    let start = Word::Number(number::parse(&number::show(control.start()).to_string())?);
    let started = |implied: &[&str]| {
        let kept = changed.iter().filter(|(name, _)| !implied.contains(name)).cloned();
        let start =
            |(name, values)| (name, if name == "@init" { vec![start.clone()] } else { values });
        kept.map(start).collect()
    };
    let reads_back = |attributes: &Attributes| {
        let mut phrase = Phrase::new(&bracketed(&words[..1]));
        attributes.iter().for_each(|(name, values)| phrase.attribute(name, values));
        read(&phrase.on_one_line()).is_ok_and(|document| document.root.items[0].words == item.words)
    };
    let shortest =
        (control.number("@init", 0) == 1.0).then(|| started(&["@value", "@size", "@on"]));
    shortest.into_iter().chain([started(&["@value"]), changed.clone()]).find(reads_back)
}

fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && number::parse(text).is_none()
}

pub fn graph_settings(phrase: &mut Phrase, canvas: &crate::Canvas) {
    canvas.graph.iter().for_each(|graph| phrase.attribute("@graph", graph));
    canvas.axes.iter().for_each(|axis| phrase.attribute("@axis", axis));
}

/// A graph that holds one array and nothing else is written as that array.
pub fn graph_with_array(item: &Item) -> Option<Phrase> {
    let inside = item.inside()?;
    let ([array], Some(graph)) = (&inside.items[..], &inside.graph) else { return None };
    let is_plain = item.words == [symbol("graph")]
        && item.saved.is_empty()
        && inside.declarations.is_empty()
        && inside.axes.is_empty()
        && (&array.kind, array.width) == (&ItemKind::Array, None);
    short_array(array, |phrase| {
        if *graph != default_graph(&array.words[1]) {
            phrase.attribute("@graph", graph);
        }
        place(phrase, item);
    })
    .filter(|_| is_plain)
}

pub fn bare_array(array: &Item, is_in_graph: bool) -> Phrase {
    let short = short_array(array, |phrase| {
        if !is_in_graph {
            phrase.attribute("@bare", &[]);
        }
        place(phrase, array);
    });
    short.unwrap_or_else(|| {
        let mut phrase = Phrase::record("array", &array.words);
        common_attributes(&mut phrase, array);
        phrase
    })
}

fn short_array(array: &Item, add_attributes: impl FnOnce(&mut Phrase)) -> Option<Phrase> {
    let [name, size, Word::Symbol(kind), Word::Number(flags)] = &array.words[..] else {
        return None;
    };
    if kind != "float"
        || f64::from(*flags as u16) != *flags
        || matches!(name, Word::Comma | Word::Semicolon)
        || !matches!(size, Word::Number(_) | Word::Dollar(_))
    {
        return None;
    }
    let room = size.number().map_or(usize::MAX, |size| size as usize);
    let (mut values, mut records) = (Vec::new(), &array.saved[..]);
    while let [record, rest @ ..] = records
        && let [Word::Number(first), more @ ..] = &record[..]
        && *first == values.len() as f64
        && values.len() + more.len() <= room
        && more.iter().all(|word| word.number().is_some())
    {
        values.extend(more);
        records = rest;
    }
    while records.is_empty() && values.pop_if(|last| last.number() == Some(0.0)).is_some() {}

    let mut phrase = Phrase::new(&format!("array {} {}", bare(name), bare(size)));
    if *flags != f64::from(!values.is_empty()) {
        phrase.attribute("@flags", &array.words[3..]);
    }
    add_attributes(&mut phrase);
    records.iter().for_each(|contents| phrase.attribute("@saved", contents));
    if let [first, rest @ ..] = &values[..] {
        phrase.glue(&format!(" = {}", bare(first)));
        rest.iter().for_each(|value| phrase.push(&bare(value)));
    }
    Some(phrase)
}
