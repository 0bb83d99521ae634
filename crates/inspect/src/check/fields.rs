//! Message boxes that miss the first word of a message, which is its selector, and fields that name nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use santoor_files::read_text;
use santoor_patch::atom::{Word, Words};
use santoor_patch::{Format, ItemKind, Severity, wire};
use santoor_rules::{Delivery, Diagnostics, MappedBox, SourceMap};
use santoor_runtime::NodeId;
use std::path::Path;

/// The selectors that a word usually follows, for a target that declares nothing.
const BEFORE_A_WORD: [&str; 7] = ["symbol", "key", "scale", "open", "queue", "read", "write"];
/// A message box takes what follows these as it is, or as an edit of its text.
const OWN_SELECTORS: &str =
    "bang float symbol list set add add2 addcomma addsemi adddollar adddollsym click";

pub fn check<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    let deliveries = santoor_rules::deliveries(source_map).unwrap_or_default();
    for delivery in &deliveries {
        if let Some((target, found)) = delivery.mapped.zip(one_word_short(delivery)) {
            diagnostics.add(Severity::Warning, target, "selector", || (found, advice(target)));
        }
    }
    let mut by_sender = FxHashMap::<NodeId, Vec<_>>::default();
    for delivery in &deliveries {
        by_sender.entry(delivery.sender.cx.node.id).or_default().push(delivery);
    }
    for (address, mapped) in fed_from_outside(source_map) {
        let sent = by_sender.get(&mapped.cx.node.id).map_or(&[][..], Vec::as_slice);
        if drops_selector(mapped) && wants_a_word_first(mapped, sent) {
            diagnostics.add(Severity::Warning, mapped, "selector", || {
                let found = format!(
                    "if a message to {address} starts with a word, that is its selector, and `$1` is what follows it"
                );
                (found, advice(mapped))
            });
        }
    }
    let mut texts = FxHashMap::default();
    for mapped in &source_map.boxes {
        if let Some(found) =
            undeclared_field(mapped, &mut texts).or_else(|| field_without_port(mapped))
        {
            diagnostics.add(Severity::Warning, mapped, "field", || found);
        }
    }
}

fn is_wire(mapped: &MappedBox) -> bool {
    Format::of(mapped.file) == Some(Format::Wire)
}

fn drops_selector(mapped: &MappedBox) -> bool {
    mapped.item.kind == ItemKind::Message && mapped.item.fields.is_empty()
}

fn advice(mapped: &MappedBox) -> String {
    let by_name = match is_wire(mapped) {
        true => "name the words, as in `{$root $scale} @fields root scale`, or ",
        false => "",
    };
    format!("to count the first word too, {by_name}put a [list] before this box")
}

/// A written message that has enough words for a message box only if its selector counts.
fn one_word_short(delivery: &Delivery) -> Option<String> {
    let target = delivery.mapped.filter(|target| drops_selector(target))?;
    let selector =
        delivery.selector().filter(|it| !OWN_SELECTORS.split(' ').any(|own| own == *it))?;
    let number = |word: &Word| if let Word::Dollar(number) = word { *number as usize } else { 0 };
    let highest = target.item.words.iter().map(number).max()?;
    (highest == delivery.words.len()).then(|| {
        let (words, line) = (Words(delivery.words), delivery.sender.item.span.line);
        format!("`{words}` (line {line}) has no `${highest}`, since its first word, `{selector}`, is a selector")
    })
}

/// The boxes that get what is sent to an OSC address, or the rest of it, with its first word as the selector.
fn fed_from_outside<'s, 'a>(source_map: &'s SourceMap<'a>) -> Vec<(String, &'s MappedBox<'a>)> {
    let receivers = source_map.boxes.iter().filter(|mapped| mapped.class == "receive");
    let mut reached = Vec::from_iter(receivers.filter_map(|mapped| {
        let name = mapped.cx.text(mapped.name(1)?).to_string();
        name.starts_with('/').then_some((name, mapped))
    }));
    let (mut seen, mut next) = (FxHashSet::default(), 0);
    while let Some((address, mapped)) = reached.get(next).cloned() {
        let passes = |outlet: usize| {
            let word = mapped.item.words.get(1 + outlet).and_then(Word::symbol);
            match mapped.class {
                "receive" | "spigot" => true,
                "trigger" => word.is_some_and(|kind| kind.starts_with('a')),
                "route" => !matches!(word, Some("bang" | "float" | "symbol" | "list")),
                _ => false,
            }
        };
        let wires =
            mapped.wires.iter().filter(|(outlet, (_, inlet))| *inlet == 0 && passes(*outlet));
        let targets = wires.map(|(_, (id, _))| *id).filter(|id| seen.insert(*id));
        reached.extend(targets.filter_map(|id| Some((address.clone(), source_map.get(id)?))));
        next += 1;
    }
    reached
}

/// Whether `$1` stands where a word belongs. A number there would arrive as a list, and be `$1`.
fn wants_a_word_first(mapped: &MappedBox, sent: &[&Delivery]) -> bool {
    let mut messages =
        mapped.item.words.split(|word| matches!(word, Word::Comma | Word::Semicolon));
    let declared = Vec::from_iter(sent.iter().filter_map(|delivery| takes_a_word(delivery)));
    if !declared.is_empty() {
        return declared.contains(&true);
    }
    messages.any(|words| {
        matches!(words, [Word::Symbol(selector), Word::Dollar(1), ..] if BEFORE_A_WORD.contains(&&**selector))
    })
}

/// What the target's method says of the argument that is `$1`, if it says anything.
fn takes_a_word(delivery: &Delivery) -> Option<bool> {
    let (_, port) = delivery.target.shape().inlets.get(delivery.inlet)?;
    let method = port.methods.iter().find(|it| Some(it.selector) == delivery.selector())?;
    let place = delivery.words[1..].iter().position(|word| *word == Word::Dollar(1))?;
    let argument = method.arguments.iter().filter(|it| !it.kind.is_empty()).nth(place)?;
    match argument.kind {
        "list" => None,
        "number or symbol" => Some(matches!(argument.name, "name" | "bank")),
        kind => Some(kind == "symbol"),
    }
}

/// Each `$NAME` of a box that could have `@fields` and has none, once. An expression's own `$f1` is none of them.
fn undeclared_names<'a>(mapped: &MappedBox<'a>) -> Vec<&'a str> {
    let item = mapped.item;
    if !item.may_have_fields() || !item.fields.is_empty() {
        return Vec::new();
    }
    // A message may make an expression too, and only [fexpr~] has ports with no number.
    let has_bare_ports = item.words.iter().any(|word| word.symbol() == Some("fexpr~"));
    let is_port = |name: &str| {
        let digits = name.strip_prefix(|it: char| "fisvxy".contains(it.to_ascii_lowercase()));
        digits.is_some_and(|it| it.parse::<u32>().is_ok() || it.is_empty() && has_bare_ports)
    };
    let texts = item.words.iter().filter_map(|word| match word {
        Word::Symbol(text) | Word::DollarSymbol(text) => Some(&**text),
        _ => None,
    });
    let names = (texts.flat_map(|text| text.split('$').skip(1)))
        .filter_map(|after| after.split(|letter| !wire::syntax::is_name_letter(letter)).next());
    let mut seen = FxHashSet::default();
    names
        .filter(|it| wire::is_name(it) && !is_port(it) && is_wire(mapped) && seen.insert(*it))
        .collect()
}

fn declaration(names: &[&str]) -> String {
    format!("name what comes in, as with `@fields {}` after the box", names.join(" "))
}

/// What to do about `[expr $pitch + 1]`, which cannot be made.
pub fn advise_on_expression(mapped: &MappedBox) -> Option<String> {
    let names = undeclared_names(mapped);
    let is_expression = mapped.item.class().is_some_and(|class| class.contains("expr"));
    (is_expression && !names.is_empty()).then(|| declaration(&names))
}

/// `$pitch` in a message box that has no `@fields`, where it is sent as it stands. `texts` keeps the files that are read.
fn undeclared_field<'a>(
    mapped: &MappedBox<'a>,
    texts: &mut FxHashMap<&'a Path, String>,
) -> Option<(String, String)> {
    let names = drops_selector(mapped).then(|| undeclared_names(mapped))?;
    names.first()?;
    // Only the text tells a `\$`, which is meant as it stands.
    let text =
        texts.entry(mapped.file).or_insert_with(|| read_text(mapped.file).unwrap_or_default());
    let span = mapped.item.span;
    if text.get(span.start as usize..span.end as usize)?.contains("\\$") {
        return None;
    }
    let found = format!("`${}` is sent as it stands, since the box has no fields", names[0]);
    Some((found, declaration(&names)))
}

fn field_without_port(mapped: &MappedBox) -> Option<(String, String)> {
    let side = mapped.item.side_of_fields().filter(|_| !mapped.item.fields.is_empty())?;
    mapped.cx.node.object()?;
    let ports = mapped.cx.node.port_signature(mapped.cx.world, mapped.item).side(side).len();
    let name = &mapped.item.fields.get(ports)?.name;
    let fix = match mapped.class {
        "pack" | "unpack" => "give the box an argument for each field".into(),
        _ => format!("use `${name}` in the expression, or remove the field"),
    };
    Some((format!("it has no {side} for the field `{name}`"), fix))
}
