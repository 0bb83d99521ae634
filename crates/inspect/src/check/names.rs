//! Names that one box uses and no other has: arrays, texts, delay lines, buses and receivers.

use super::finding::Findings;
use super::literals::{self, Delivery};
use super::reading::file_and_arrays;
use super::source_map::{Placed, Survey, has_argument};
use rustc_hash::FxHashSet;
use santoor_patch::atom::{Symbol, Word};
use santoor_patch::{ItemKind, Severity, nearest};
use santoor_runtime::NodeId;
use std::path::Path;

/// A kind of thing that boxes find by name.
#[derive(Clone, Copy)]
pub struct Holder {
    noun: &'static str,
    class: &'static str,
    /// What else its box needs after the name.
    more: &'static str,
}

const ARRAY: Holder = Holder { noun: "array", class: "array define", more: " SIZE" };

/// What the first argument of this box names.
pub fn holder_for(placed: &Placed) -> Option<Holder> {
    let holder = |noun, class, more| Some(Holder { noun, class, more });
    match placed.class {
        "delread~" | "delread4~" => holder("delay line", "delwrite~", " MILLISECONDS"),
        "receive~" => holder("[send~]", "send~", ""),
        "throw~" => holder("[catch~]", "catch~", ""),
        "array define" | "text define" => None,
        class if class.starts_with("text ") => holder("text", "text define", ""),
        class if class.starts_with("tab") || class.starts_with("array ") => Some(ARRAY),
        _ => None,
    }
}

struct Names<'s, 'a> {
    survey: &'s Survey<'a>,
    /// Names that a box which failed might have had, or that a message gives to a box.
    promised: FxHashSet<Symbol>,
    /// Whether boxes that this check cannot see may join the patch.
    is_open: bool,
    /// Files in which a control is given a receive name that is made while the patch plays.
    renaming: FxHashSet<&'a Path>,
}

pub fn check<'a>(
    survey: &Survey<'a>,
    deliveries: &[Delivery<'_, 'a>],
    findings: &mut Findings<'a>,
) {
    let names = Names::new(survey);
    let mut renamed = literals::steered(survey, deliveries, &["set"]);
    renamed.extend(wired_to_name_inlets(survey));
    for placed in &survey.boxes {
        let name = || placed.name(placed.class.split(' ').count());
        if let Some((holder, name)) = holder_for(placed).and_then(|holder| Some((holder, name()?)))
        {
            let is_sure = !renamed.contains(&placed.cx.node.id);
            names.need(placed, holder, name, is_sure, findings);
        } else if let Some(name) = (placed.class == "send").then(name).flatten() {
            names.need_receiver(placed, name, findings);
        }
    }
    for placed in literals::fixed_boxes(survey, deliveries) {
        let receivers =
            literals::addressed(&placed.item.words).filter_map(|(name, _)| name.symbol());
        receivers.for_each(|name| names.need_receiver(placed, placed.cx.intern(name), findings));
        if placed.item.words.iter().any(has_dollar_zero) {
            findings.add(Severity::Warning, placed, "$0", || {
                let fix = "write `$1`, and send the message box the number from an [f $0]";
                ("in a message box `$0` is 0, not the number of the patch".into(), fix.into())
            });
        }
    }
    for delivery in deliveries {
        let (holder, words) = match (delivery.selector(), delivery.placed.and_then(holder_for)) {
            (Some("set"), Some(holder)) => (holder, delivery.words.get(1..2).unwrap_or_default()),
            (Some("read" | "write"), _) if delivery.class() == "soundfiler" => {
                (ARRAY, file_and_arrays(delivery.words).get(1..).unwrap_or_default())
            }
            _ => continue,
        };
        for name in words.iter().filter_map(Word::symbol).filter(|name| !name.is_empty()) {
            // Pd users switch a box off by setting it to a name that nothing has.
            let is_sure = delivery.is_direct && delivery.selector() != Some("set");
            names.need(delivery.sender, holder, delivery.sender.cx.intern(name), is_sure, findings);
        }
    }
}

fn has_dollar_zero(word: &Word) -> bool {
    matches!(word, Word::Dollar(0))
        || matches!(word, Word::DollarSymbol(text) if text.contains("$0"))
}

fn wired_to_name_inlets(survey: &Survey) -> Vec<NodeId> {
    let inlets = survey.boxes.iter().flat_map(|placed| &placed.wires).map(|wire| wire.1);
    let named = inlets.filter_map(|(id, inlet)| {
        let (_, port) = survey.world.node(id)?.shape().inlets.get(inlet)?;
        (inlet > 0 && matches!(port.name, "array" | "text")).then_some(id)
    });
    named.collect()
}

impl<'s, 'a> Names<'s, 'a> {
    fn new(survey: &'s Survey<'a>) -> Self {
        let (mut promised, mut is_open) = (FxHashSet::default(), survey.is_part());
        for placed in &survey.boxes {
            let words = &placed.item.words;
            let has = |wanted: &[&str]| {
                words.iter().filter_map(Word::symbol).any(|word| wanted.contains(&word))
            };
            if placed.has_failed() {
                promised.extend((1..words.len()).filter_map(|index| placed.name(index)));
            } else if placed.item.kind == ItemKind::Message && has(&["obj", "receive", "rename"]) {
                let messages = words.split(|word| matches!(word, Word::Comma | Word::Semicolon));
                let arguments = messages.flat_map(|words| {
                    words
                        .iter()
                        .filter_map(Word::symbol)
                        .skip_while(|word| !["obj", "receive", "rename"].contains(word))
                });
                promised.extend(arguments.map(Symbol::of));
                is_open |= has(&["obj"]);
            }
        }
        let renames = |placed: &&Placed| {
            let is_made_up =
                |pair: &[Word]| pair[0].symbol() == Some("receive") && has_argument(&pair[1]);
            placed.item.kind == ItemKind::Message && placed.item.words.windows(2).any(is_made_up)
        };
        let renaming = survey.boxes.iter().filter(renames).map(|placed| placed.file).collect();
        Self { survey, promised, is_open, renaming }
    }

    /// With an empty `class`, whether anything has the name.
    fn exists(&self, name: Symbol, class: &str) -> bool {
        let mut holders = self.survey.receivers.get(&name).into_iter().flatten();
        holders.any(|(id, _)| {
            class.is_empty() || self.survey.get(*id).is_some_and(|holder| holder.class == class)
        })
    }

    /// The name as its author would type it, and the name that was meant or else what to add.
    fn advice(
        &self,
        placed: &Placed,
        name: Symbol,
        class: &str,
        addition: impl Fn(&str) -> String,
    ) -> (String, String) {
        let zero = placed.cx.scope().dollar_zero.to_string();
        let symbols = self.survey.world.symbols.borrow();
        let as_typed = |name: &Symbol| symbols.text(*name).replace(&zero, "$0");
        let known = self.survey.receivers.keys().filter(|known| self.exists(**known, class));
        let (name, known) = (as_typed(&name), Vec::from_iter(known.map(as_typed)));
        // The `$0-` is easily forgotten, and makes no two names alike.
        fn stem(name: &str) -> &str {
            name.trim_start_matches("$0-")
        }
        let others =
            known.iter().filter(|known| !known.starts_with(|first: char| first.is_ascii_digit()));
        let meant = nearest(stem(&name), others.map(|known| stem(known)));
        let fix = match known.iter().filter(|known| Some(stem(known)) == meant).min() {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => addition(&name),
        };
        (name, fix)
    }

    fn need(
        &self,
        placed: &Placed<'a>,
        holder: Holder,
        name: Symbol,
        is_sure: bool,
        findings: &mut Findings<'a>,
    ) {
        let Holder { noun, class, more } = holder;
        if self.exists(name, class) || self.promised.contains(&name) {
            return;
        }
        let severity = if is_sure && !self.is_open { Severity::Error } else { Severity::Warning };
        findings.add(severity, placed, "name", || {
            let (name, fix) =
                self.advice(placed, name, class, |name| format!("add [{class} {name}{more}]"));
            (format!("there is no {noun} named `{name}`"), fix)
        });
    }

    fn need_receiver(&self, placed: &Placed<'a>, name: Symbol, findings: &mut Findings<'a>) {
        let text = placed.cx.text(name).to_string();
        // An address leaves as OSC.
        if text.starts_with('/')
            || self.exists(name, "")
            || self.promised.contains(&name)
            || self.renaming.contains(placed.file)
        {
            return;
        }
        findings.add(Severity::Warning, placed, "receiver", || {
            let (name, fix) = self.advice(placed, name, "", |name| match name.starts_with("pd-") {
                true => "that name reaches a subpatch or an open file, and there is none".into(),
                false => {
                    format!("add [receive {name}], or start the name with `/` to send it as OSC")
                }
            });
            (format!("nothing receives `{name}`"), fix)
        });
    }
}
