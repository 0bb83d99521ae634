//! Finds descriptive names for the boxes that are mentioned away from their brackets.

use super::chains::Line;
use crate::atom::Word;
use crate::wire::controls::Control;
use crate::wire::syntax::is_name;
use crate::{Item, ItemKind};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_LETTERS: usize = 24;

/// What to call the classes whose own names are signs or abbreviations.
const ROLES: &[(&str, &str)] = &[
    ("+", "sum"),
    ("+~", "mix"),
    ("- -~", "difference"),
    ("*", "product"),
    ("*~", "amp"),
    ("/ /~ div", "quotient"),
    ("% mod", "remainder"),
    ("== !=", "match"),
    ("< <= > >=", "compare"),
    ("& &&", "both"),
    ("| ||", "either"),
    ("<< >>", "shift"),
    ("t trigger", "order"),
    ("f float i int", "number"),
    ("b bng", "button"),
    ("sel", "select"),
    ("del", "delay"),
    ("moses", "split"),
    ("spigot", "gate"),
    ("pack", "packed"),
    ("unpack", "parts"),
    ("poly", "voices"),
    ("mtof mtof~", "frequency"),
    ("ftom ftom~", "pitch"),
    ("loadbang", "start"),
    ("metro", "clock"),
    ("expr expr~ fexpr~", "formula"),
    ("osc~", "sine"),
    ("cos~", "cosine"),
    ("sig~", "signal"),
    ("line line~", "ramp"),
    ("vline~", "envelope"),
    ("env~", "loudness"),
    ("lop~", "lowpass"),
    ("hip~", "highpass"),
    ("bp~", "bandpass"),
    ("vcf~ biquad~ bob~", "filter"),
    ("adc~", "input"),
    ("dac~", "speakers"),
    ("readsf~", "player"),
    ("writesf~", "recorder"),
    ("rfft~ fft~", "spectrum"),
    ("tgl", "toggle"),
    ("hsl vsl", "slider"),
    ("hradio vradio", "choice"),
    ("nbx", "number"),
    ("vu", "meter"),
];

/// The classes that are called after their first argument, which takes the place of the `*`.
const SUBJECTS: &[(&str, &str)] = &[
    ("r receive r~ receive~ catch~ v value inlet inlet~ outlet outlet~ pd", "*"),
    ("s send s~ send~ throw~", "to_*"),
    ("delwrite~ tabwrite tabwrite~ tabsend~", "write_*"),
    ("delread~ delread4~ vd~ tabread tabread4 tabread~ tabread4~ tabreceive~", "read_*"),
    ("tabplay~ tabosc4~", "play_*"),
    ("print", "print_*"),
    ("list text array file", "@_*"),
    ("clone", "*_copies"),
];

/// The classes that pass on what they get, and so are best called after what that is.
const PASS_THROUGH: &str =
    "f float i int t trigger sig~ line line~ hsl vsl nbx hradio vradio tgl bng";
/// Names of inlets that would say nothing of the box that feeds them.
const VAGUE_INLETS: &str =
    "left right value input in signal message trigger number list item control";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|other| other == word)
}

fn look_up(table: &[(&str, &'static str)], class: &str) -> Option<&'static str> {
    table.iter().find(|(classes, _)| is_among(classes, class)).map(|(_, name)| *name)
}

/// `level` for `$0-level`, and `sfx_coin` for `/sfx/coin`.
fn tidied(text: &str) -> Option<String> {
    let parts = text.split(|letter: char| !letter.is_alphanumeric());
    let parts = parts.filter(|part| !part.is_empty()).skip_while(|part| !is_name(part));
    let mut name = String::new();
    for part in parts {
        if name.chars().count() + part.chars().count() >= MAX_LETTERS {
            break;
        }
        name.extend([if name.is_empty() { "" } else { "_" }, part]);
    }
    is_name(&name).then_some(name)
}

fn text_of(word: &Word) -> Option<&str> {
    match word {
        Word::Symbol(text) | Word::DollarSymbol(text) => Some(text),
        _ => None,
    }
}

/// A name from words that the author chose.
fn authored(item: &Item) -> Option<String> {
    if let Some(control) = Control::of(item) {
        return ["@label", "@receive", "@send"]
            .iter()
            .find_map(|name| tidied(&control.text(name)?));
    }
    let mut texts = item.words.iter().filter_map(text_of);
    if item.kind == ItemKind::Message {
        return texts.find_map(tidied);
    }
    let class = texts.next()?;
    let subject = texts.filter(|text| !text.starts_with('-')).find_map(tidied)?;
    Some(look_up(SUBJECTS, class)?.replace('@', class).replace('*', &subject))
}

fn role(item: &Item) -> String {
    let name = match (&item.kind, item.words.first()) {
        (ItemKind::Message, _) => "message",
        (ItemKind::SymbolBox, _) => "symbol",
        (ItemKind::ListBox, _) => "list",
        (ItemKind::NumberBox, _) | (_, Some(Word::Number(_))) => "number",
        (ItemKind::Subpatch(_), _) => "subpatch",
        (_, first) => first.and_then(text_of).unwrap_or_default(),
    };
    let name = look_up(ROLES, name).or(name.rsplit('/').next());
    name.and_then(tidied).unwrap_or_else(|| "object".into())
}

/// What the receiver before a box, or the sender or inlet after it, calls its value.
fn value_names(items: &[Item], wires: &[[usize; 4]]) -> FxHashMap<usize, String> {
    let passes_through = |item: &Item| {
        item.is_atom_box()
            || item.kind == ItemKind::Message
            || item.class().is_some_and(|class| is_among(PASS_THROUGH, class))
    };
    let subject = |item: &Item, classes| {
        item.class().filter(|class| is_among(classes, class))?;
        tidied(text_of(item.words.get(1)?)?)
    };
    let from_before =
        wires.iter().filter(|&&[.., to, inlet]| inlet == 0 && passes_through(&items[to]));
    let from_before = from_before
        .filter_map(|&[from, _, to, _]| Some((to, subject(&items[from], "r receive inlet")?)));
    let from_after = wires.iter().filter(|wire| passes_through(&items[wire[0]]));
    let from_after = from_after.filter_map(|&[from, _, to, inlet]| {
        let port = items[to]
            .fixed_signature()
            .and_then(|signature| signature.inlets.get(inlet)?.name.clone());
        let port = port.filter(|name| !is_among(VAGUE_INLETS, name) && !passes_through(&items[to]));
        let is_trigger = matches!(items[from].class(), Some("t" | "trigger"));
        Some((from, subject(&items[to], "s send outlet").or(port).filter(|_| !is_trigger)?))
    });
    let mut names = FxHashMap::default();
    for (index, name) in from_before.chain(from_after) {
        names.entry(index).or_insert(name);
    }
    names
}

/// What to call one box, whatever other boxes are called. `wires` need only be its own.
pub fn suggest_name(items: &[Item], wires: &[[usize; 4]], index: usize) -> String {
    let item = &items[index];
    authored(item)
        .or_else(|| value_names(items, wires).remove(&index))
        .unwrap_or_else(|| role(item))
}

/// A name for each item that has or needs one. No two are alike.
pub fn choose(items: &[Item], wires: &[[usize; 4]], lines: &[Line]) -> Vec<Option<String>> {
    let mut is_mentioned = vec![false; items.len()];
    for line in lines {
        let Line::Chain(chain) = line else { continue };
        for term in chain.steps.iter().flat_map(|step| &step.targets).chain([&chain.source]) {
            is_mentioned[term.item] |= !term.is_new;
        }
    }
    let mut taken = FxHashSet::default();
    let mut keep = |item: &Item| {
        let title = match &item.words[..] {
            [_, Word::Symbol(title)] if item.inside().is_some() => Some(title),
            _ => None,
        };
        let name = item.name.as_ref().or(title)?;
        (is_name(name) && taken.insert(name.clone())).then(|| name.clone())
    };
    let mut names = Vec::from_iter(items.iter().map(&mut keep));

    let (mut value_names, mut counts) =
        (value_names(items, wires), FxHashMap::<String, usize>::default());
    for (index, item) in items.iter().enumerate() {
        if names[index].is_some() || !is_mentioned[index] {
            continue;
        }
        let stem =
            authored(item).or_else(|| value_names.remove(&index)).unwrap_or_else(|| role(item));
        let (mut name, count) = (stem.clone(), counts.entry(stem.clone()).or_insert(1));
        while !taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        names[index] = Some(name);
    }
    names
}
