//! Between the words of a box and their text.

use rustc_hash::FxHashSet;
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use santoor_patch::wire::{self, Control, EMPTY_SYMBOL, atom_box};
use santoor_patch::{Item, ItemKind, escape};

pub fn symbol(text: &str) -> Word {
    Word::Symbol(text.into())
}

/// As it is typed, with a backslash before each of the `special` letters too.
pub fn spell(word: &Word, special: &str) -> String {
    match word.symbol() {
        Some("") => EMPTY_SYMBOL.into(),
        _ => escape::typed(word, |letter| special.contains(letter)),
    }
}

pub fn spell_all(words: &[Word], special: &str) -> String {
    respell("", |word| word, words, |word| spell(word, special))
}

/// The class of an atom box, which is not among its words.
pub fn atom_class(item: &Item) -> Option<&'static str> {
    let classes = ["floatatom", "symbolatom", "listbox"];
    classes
        .into_iter()
        .find(|class| item.is_atom_box() && atom_box(class).as_ref() == Some(&item.kind))
}

/// All that stands in a box, with the names of its fields.
pub fn box_text(item: &Item, special: &str) -> String {
    let words =
        Vec::from_iter(atom_class(item).map(symbol).into_iter().chain(item.words.iter().cloned()));
    // A backslash tells an object from the atom box of the same name.
    let guard = if item.class().and_then(atom_box).is_some() { "\\" } else { "" };
    item.with_field_names(&format!("{guard}{}", spell_all(&words, special)))
}

/// Reads one box of a `.wire` file, given with its brackets and attributes.
pub fn read_box(text: &str) -> Result<Item, String> {
    let mut items = wire::read(text).map_err(|errors| errors[0].message.clone())?.root.items;
    items.pop().filter(|_| items.is_empty()).ok_or_else(|| "this is not the text of one box".into())
}

pub fn enclose(item: &Item, text: &str) -> String {
    match item.kind {
        ItemKind::Message | ItemKind::Comment => format!("{{{text}}}"),
        _ => format!("[{text}]"),
    }
}

/// Makes `text` spell `words`. Those that it has already keep their spelling, and the spaces and line ends before them.
pub fn respell(
    text: &str,
    read: impl Fn(Word) -> Word,
    words: &[Word],
    spell: impl Fn(&Word) -> String,
) -> String {
    let mut end = 0;
    let old = Vec::from_iter(Lexer::new(text).map(|(word, span)| {
        let space = &text[std::mem::replace(&mut end, span.end as usize)..span.start as usize];
        (read(word), space, &text[span.start as usize..end])
    }));
    let is_same = |(old, new): &(&(Word, &str, &str), &Word)| old.0 == **new;
    let head = old.iter().zip(words).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(words[head..].iter().rev()).take_while(is_same).count();
    let (mut respelled, mut follows_old) = (String::new(), false);
    for (index, word) in words.iter().enumerate() {
        let place = match words.len() - index {
            from_end if from_end <= tail => old.get(old.len() - from_end),
            _ => old[..old.len() - tail].get(index),
        };
        let kept = place.filter(|place| place.0 == *word).map(|place| place.2);
        let token = kept.map_or_else(|| spell(word), String::from);
        let is_mark = matches!(&*token, "," | ";");
        respelled.push_str(match place.map(|place| place.1) {
            _ if index == 0 => old.first().map_or("", |first| first.1),
            Some("") if kept.is_some() && follows_old && index + tail != words.len() => "",
            Some(space) if !space.is_empty() && (kept.is_some() || !is_mark) => space,
            _ if is_mark => "",
            _ => " ",
        });
        respelled.push_str(&token);
        follows_old = kept.is_some();
    }
    respelled + &text[end..]
}

/// `stem` if that is free, or else with a number after it. The name is then taken.
pub fn fresh_name(stem: &str, taken: &mut FxHashSet<String>) -> String {
    // A copy of `voice_2` is `voice_3`.
    let base = stem
        .rsplit_once('_')
        .filter(|(base, count)| !base.is_empty() && count.parse::<u16>().is_ok());
    let numbered = (2..).map(|count: usize| format!("{}_{count}", base.map_or(stem, |it| it.0)));
    let name = [stem.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(name))
        .unwrap_or_default();
    taken.insert(name.clone());
    name
}

/// The typed value of a property that is on or off.
pub fn switch(property: &str, value: &str) -> Result<bool, String> {
    match value.trim() {
        "1" | "on" | "yes" | "true" => Ok(true),
        "" | "0" | "off" | "no" | "false" => Ok(false),
        _ => Err(format!("`{property}` takes 1 for on, or 0 for off")),
    }
}

/// How a message names a box. A control's row of arguments would only be in the way.
pub fn label(item: &Item) -> String {
    match Control::like(item).and(atom_class(item).or(item.class())) {
        Some(class) => format!("[{class}]"),
        None => item.label(),
    }
}
