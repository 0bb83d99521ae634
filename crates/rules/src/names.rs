//! Names that one box uses and no other has: arrays, texts, delay lines, buses and receivers.

use crate::diagnostics::Diagnostics;
use crate::file_names::file_and_arrays;
use crate::literals::{self, Delivery};
use crate::source_map::{MappedBox, SourceMap, has_argument};
use rustc_hash::FxHashSet;
use santoor_patch::atom::{Symbol, Word};
use santoor_patch::{ItemKind, Severity, nearest};
use santoor_runtime::NodeId;
use std::path::Path;

/// A kind of thing that boxes find by name.
#[derive(Clone, Copy)]
pub struct Resource {
    noun: &'static str,
    class: &'static str,
    /// What else its box needs after the name.
    more: &'static str,
}

const ARRAY: Resource = Resource { noun: "array", class: "array define", more: " SIZE" };

/// What the first argument of this box names.
pub fn named_resource(mapped: &MappedBox) -> Option<Resource> {
    let resource = |noun, class, more| Some(Resource { noun, class, more });
    match mapped.class {
        "delread~" | "delread4~" => resource("delay line", "delwrite~", " MILLISECONDS"),
        "receive~" => resource("[send~]", "send~", ""),
        "throw~" => resource("[catch~]", "catch~", ""),
        "array define" | "text define" => None,
        // It works on a field of a scalar.
        _ if mapped.item.words.get(2).and_then(Word::symbol) == Some("-s") => None,
        class if class.starts_with("text ") => resource("text", "text define", ""),
        class if class.starts_with("tab") || class.starts_with("array ") => Some(ARRAY),
        _ => None,
    }
}

struct Names<'s, 'a> {
    source_map: &'s SourceMap<'a>,
    /// Names that an external or a box which failed might have, or that a message gives to a box.
    possible: FxHashSet<Symbol>,
    /// Whether boxes that this check cannot see may join the patch.
    may_grow: bool,
    has_externals: bool,
    /// Files in which a control is given a receive name that is made while the patch plays.
    renaming: FxHashSet<&'a Path>,
}

pub fn check<'a>(
    source_map: &SourceMap<'a>,
    deliveries: &[Delivery<'_, 'a>],
    diagnostics: &mut Diagnostics<'a>,
) {
    let names = Names::new(source_map);
    let warns = diagnostics.wants(Severity::Warning);
    let mut renamed = literals::targets_of(source_map, deliveries, &["set"]);
    renamed.extend(wired_to_name_inlets(source_map));
    for mapped in &source_map.boxes {
        let name = || mapped.name(mapped.class.split(' ').count());
        if let Some((resource, name)) =
            named_resource(mapped).and_then(|resource| Some((resource, name()?)))
        {
            let is_sure = !renamed.contains(&mapped.cx.node.id);
            // A built-in abstraction gets the name from the user's box, and shows no warnings of its own.
            let mut around = std::iter::successors(Some(mapped), |it| source_map.get(it.parent?));
            let written = around.find(|it| !it.is_embedded).unwrap_or(mapped);
            names.need(written, resource, name, is_sure, diagnostics);
        } else if let Some(name) = (warns && mapped.class == "send").then(name).flatten() {
            names.need_receiver(mapped, name, diagnostics);
        }
    }
    for mapped in warns.then(|| literals::fixed_boxes(source_map, deliveries)).into_iter().flatten()
    {
        let receivers =
            literals::addressed(&mapped.item.words).filter_map(|(name, _)| name.symbol());
        receivers.for_each(|name| names.need_receiver(mapped, mapped.cx.intern(name), diagnostics));
        if mapped.item.words.iter().any(has_dollar_zero) {
            diagnostics.add(Severity::Warning, mapped, "$0", || {
                let fix = "write `$1`, and send the message box the number from an [f $0]";
                ("in a message box `$0` is 0, not the number of the patch".into(), fix.into())
            });
        }
    }
    for delivery in deliveries {
        let (resource, words) =
            match (delivery.selector(), delivery.mapped.and_then(named_resource)) {
                (Some("set"), Some(resource)) => {
                    (resource, delivery.words.get(1..2).unwrap_or_default())
                }
                (Some("read" | "write"), _) if delivery.class() == "soundfiler" => {
                    (ARRAY, file_and_arrays(delivery.words).get(1..).unwrap_or_default())
                }
                _ => continue,
            };
        for name in words.iter().filter_map(Word::symbol).filter(|name| !name.is_empty()) {
            // Pd users switch a box off by setting it to a name that nothing has.
            let is_sure = delivery.is_direct && delivery.selector() != Some("set");
            names.need(
                delivery.sender,
                resource,
                delivery.sender.cx.intern(name),
                is_sure,
                diagnostics,
            );
        }
    }
}

fn has_dollar_zero(word: &Word) -> bool {
    matches!(word, Word::Dollar(0))
        || matches!(word, Word::DollarSymbol(text) if text.contains("$0"))
}

fn wired_to_name_inlets(source_map: &SourceMap) -> Vec<NodeId> {
    let inlets = source_map.boxes.iter().flat_map(|mapped| &mapped.wires).map(|wire| wire.1);
    let named = inlets.filter_map(|(id, inlet)| {
        let (_, port) = source_map.world.node(id)?.shape().inlets.get(inlet)?;
        (inlet > 0 && matches!(port.name, "array" | "text")).then_some(id)
    });
    named.collect()
}

impl<'s, 'a> Names<'s, 'a> {
    fn new(source_map: &'s SourceMap<'a>) -> Self {
        let (mut possible, has_externals) = (FxHashSet::default(), source_map.has_externals());
        let mut may_grow = has_externals || source_map.is_abstraction();
        for mapped in &source_map.boxes {
            let words = &mapped.item.words;
            let has = |wanted: &[&str]| {
                words.iter().filter_map(Word::symbol).any(|word| wanted.contains(&word))
            };
            if mapped.has_failed() || mapped.is_external() {
                possible.extend((1..words.len()).filter_map(|index| mapped.name(index)));
            } else if mapped.item.kind == ItemKind::Message && has(&["obj", "receive", "rename"]) {
                let messages = words.split(|word| matches!(word, Word::Comma | Word::Semicolon));
                let arguments = messages.flat_map(|words| {
                    words
                        .iter()
                        .filter_map(Word::symbol)
                        .skip_while(|word| !["obj", "receive", "rename"].contains(word))
                });
                possible.extend(arguments.map(Symbol::of));
                may_grow |= has(&["obj"]);
            }
        }
        let renames = |mapped: &&MappedBox| {
            let is_made_up =
                |pair: &[Word]| pair[0].symbol() == Some("receive") && has_argument(&pair[1]);
            mapped.item.kind == ItemKind::Message && mapped.item.words.windows(2).any(is_made_up)
        };
        let renaming = source_map.boxes.iter().filter(renames).map(|mapped| mapped.file).collect();
        Self { source_map, possible, may_grow, has_externals, renaming }
    }

    /// With an empty `class`, whether anything has the name.
    fn exists(&self, name: Symbol, class: &str) -> bool {
        let mut receivers = self.source_map.receivers.get(&name).into_iter().flatten();
        receivers.any(|(id, _)| {
            class.is_empty()
                || self.source_map.get(*id).is_some_and(|resource| resource.class == class)
        })
    }

    /// The name as its author would type it.
    fn as_typed(&self, mapped: &MappedBox, name: Symbol) -> String {
        let zero = mapped.cx.scope().dollar_zero.to_string();
        self.source_map.world.symbols.borrow().text(name).replace(&zero, "$0")
    }

    /// The name that was meant, or else what to add.
    fn advice(
        &self,
        mapped: &MappedBox,
        name: Symbol,
        class: &str,
        addition: impl Fn(&str) -> String,
    ) -> String {
        let as_typed = |name: &Symbol| self.as_typed(mapped, *name);
        let known = self.source_map.receivers.keys().filter(|known| self.exists(**known, class));
        let (name, known) = (as_typed(&name), Vec::from_iter(known.map(as_typed)));
        // The `$0-` is easily forgotten, and makes no two names alike.
        fn stem(name: &str) -> &str {
            name.trim_start_matches("$0-")
        }
        let others =
            known.iter().filter(|known| !known.starts_with(|first: char| first.is_ascii_digit()));
        let meant = nearest(stem(&name), others.map(|known| stem(known)));
        match known.iter().filter(|known| Some(stem(known)) == meant).min() {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => addition(&name),
        }
    }

    fn need(
        &self,
        mapped: &MappedBox<'a>,
        resource: Resource,
        name: Symbol,
        is_sure: bool,
        diagnostics: &mut Diagnostics<'a>,
    ) {
        let Resource { noun, class, more } = resource;
        if self.exists(name, class) || self.possible.contains(&name) {
            return;
        }
        let severity = if is_sure && !self.may_grow { Severity::Error } else { Severity::Warning };
        diagnostics.add_with_search(severity, mapped, "name", || {
            let addition = move |name: &str| format!("add [{class} {name}{more}]");
            let message = format!("there is no {noun} named `{}`", self.as_typed(mapped, name));
            (message, move || self.advice(mapped, name, class, addition))
        });
    }

    fn need_receiver(
        &self,
        mapped: &MappedBox<'a>,
        name: Symbol,
        diagnostics: &mut Diagnostics<'a>,
    ) {
        let text = mapped.cx.text(name).to_string();
        // An address leaves as OSC.
        if text.starts_with('/')
            || self.has_externals
            || self.exists(name, "")
            || self.possible.contains(&name)
            || self.renaming.contains(mapped.file)
        {
            return;
        }
        diagnostics.add(Severity::Warning, mapped, "receiver", || {
            let fix = self.advice(mapped, name, "", |name| match name.starts_with("pd-") {
                true => "that name reaches a subpatch or an open file, and there is none".into(),
                false => {
                    format!("add [receive {name}], or start the name with `/` to send it as OSC")
                }
            });
            (format!("nothing receives `{}`", self.as_typed(mapped, name)), fix)
        });
    }
}
