//! The object reference, made from the classes' own declarations: as text for `santoor doc`, and
//! as the pages of `docs/objects`.

mod family;
#[cfg(test)]
mod pages;
pub mod text;

use family::{FAMILIES, Family};
use santoor_abstractions as embedded;
use santoor_engine::classes;
use santoor_patch::Side;
use santoor_runtime::class::table::{Argument, Method, Port};
use santoor_runtime::prelude::{Class, PortKind};
use std::sync::LazyLock;

/// All that the reference says of one object.
pub struct Entry {
    /// The first is the usual one.
    pub names: Vec<&'static str>,
    family: &'static Family,
    /// The box as it is typed, with its arguments in capitals.
    pub usage: String,
    doc: String,
    rows: Vec<Row>,
}

/// An argument, a port, or with no `place` some messages to the inlet above.
struct Row {
    place: String,
    names: Vec<String>,
    meaning: String,
}

/// In the order of their families.
pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(make_entries);
    &ENTRIES
}

fn make_entries() -> Vec<Entry> {
    // Nobody can type the built-in nodes, which the pages on MIDI, presets and playing live explain.
    let is_hidden = |name| classes::BUILTIN_NODES.contains(&name) || name == "#fade";
    let classes = classes::classes().filter(|class| !is_hidden(class.names[0]));
    let mut entries = Vec::from_iter(classes.map(Entry::of_class));
    entries.extend(embedded::all().map(|(name, text)| Entry::of_abstraction(name, text)));
    entries.sort_by_key(|entry| FAMILIES.iter().position(|family| family == entry.family));
    entries
}

impl Entry {
    fn of_class(class: &'static Class) -> Self {
        let mut names = Vec::new();
        for name in class.names.iter().map(|name| name.trim_start_matches('#')) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let usage = match class.names[0] {
            "#message" => "{TEXT...}".into(),
            "#pd" => "{; pd MESSAGE}".into(),
            _ => format!(
                "[{}]",
                spelled_out(class).map_or_else(|| usage(names[0], class.arguments), Into::into)
            ),
        };
        // A list says nothing by its type, so its class's own words explain it.
        let typed =
            class.arguments.iter().filter(|argument| !["", "list"].contains(&argument.kind));
        let mut rows = Vec::from_iter(typed.map(argument_row));
        rows.extend(port_rows(Side::Inlet, class.inlets));
        rows.extend(port_rows(Side::Outlet, class.outlets));
        Self { names, family: Family::of(class.module), usage, doc: class.doc.into(), rows }
    }

    /// Its first comment is the box as it is typed, then what it does. Each port has a comment above it.
    fn of_abstraction(name: &'static str, text: &str) -> Self {
        let words =
            |lines: &[&str]| Vec::from_iter(lines.iter().map(|line| line[1..].trim())).join(" ");
        let lines = Vec::from_iter(text.lines());
        let mut parts =
            lines.split_inclusive(|line| !line.starts_with('#')).filter_map(<[_]>::split_last);
        let head = parts.next().map(|(_, comment)| words(comment)).unwrap_or_default();
        let (usage, doc) = head.split_at(head.find("] ").map_or(0, |at| at + 1));
        let (mut rows, mut counts) = (Vec::new(), [0, 0]);
        for (line, comment) in parts {
            let Some((port, class)) = line.split_once(" = [") else { continue };
            if let Some(side) = ["inlet", "outlet"].iter().position(|side| class.starts_with(side))
                && !line.starts_with(' ')
            {
                let place = format!("{} {}", [Side::Inlet, Side::Outlet][side], counts[side]);
                let carries = ["Signal or number. ", "Signal. "][side];
                let meaning =
                    format!("{}{}", if class.contains('~') { carries } else { "" }, words(comment));
                rows.push(Row { place, names: vec![port.into()], meaning });
                counts[side] += 1;
            }
        }
        let family = Family::of("santoor_abstractions");
        Self { names: vec![name], family, usage: usage.into(), doc: doc.trim().into(), rows }
    }

    /// The first sentence about it.
    pub fn summary(&self) -> &str {
        self.doc.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }

    fn other_names(&self) -> Option<String> {
        let others = Vec::from_iter(self.names[1..].iter().map(|name| format!("`{name}`")));
        (!others.is_empty()).then(|| format!("Also: {}.", others.join(", ")))
    }
}

/// A class that reads its own list of arguments may show them in its text, as `array sum NAME ONSET`.
fn spelled_out(class: &Class) -> Option<&'static str> {
    let quoted = class.doc.split('`').skip(1).step_by(2);
    let mut boxes = quoted
        .map(|text| text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text));
    let is_usage = |text: &&str| {
        let arguments = text.strip_prefix(class.names[0]).and_then(|rest| rest.strip_prefix(' '));
        arguments.is_some_and(|words| words.contains(char::is_uppercase))
    };
    boxes.find(is_usage).filter(|_| class.arguments.iter().all(|argument| argument.kind == "list"))
}

fn placeholder(argument: &Argument) -> String {
    let more = if argument.kind == "list" { "..." } else { "" };
    format!("{}{more}", argument.name.trim_start_matches("r#").to_uppercase())
}

/// How a box or a message is typed, with its arguments in capitals.
pub fn usage(head: &str, arguments: &[Argument]) -> String {
    let written = arguments.iter().filter(|argument| !argument.kind.is_empty());
    Vec::from_iter([head.into()].into_iter().chain(written.map(placeholder))).join(" ")
}

fn argument_row(argument: &Argument) -> Row {
    let need = match argument.default.parse::<f64>() {
        Ok(default) => format!("; {default} if left out"),
        Err(_) if argument.optional => "; optional".into(),
        Err(_) => String::new(),
    };
    let meaning = format!("A {}{need}.", argument.kind);
    Row { place: "argument".into(), names: vec![placeholder(argument)], meaning }
}

fn port_rows(side: Side, ports: &[Port]) -> Vec<Row> {
    let mut rows = Vec::new();
    for (number, port) in ports.iter().enumerate() {
        let is_internal = port.methods.iter().all(|method| method.selector == "anything");
        let place = match port.kind.is_hidden() {
            true if is_internal => continue,
            true => "by name".into(),
            false if ports[..number].iter().any(|port| port.counted) => format!("next {side}"),
            false if port.counted => format!("{side} {number}..."),
            false => format!("{side} {number}"),
        };
        let carries = match (port.kind, side) {
            (PortKind::Signal, Side::Inlet) => "Signal or number. ",
            (PortKind::Signal, Side::Outlet) => "Signal. ",
            (PortKind::Scalar, _) => "Number. ",
            _ => "",
        };
        let names = vec![port.name.trim_start_matches("r#").into()];
        rows.push(Row { place, names, meaning: format!("{carries}{}", port.doc) });
        rows.extend(port.methods.chunk_by(|one, next| one.doc == next.doc).map(method_row));
    }
    rows
}

fn method_row(methods: &[Method]) -> Row {
    let names = methods.iter().map(|method| usage(method.selector, method.arguments)).collect();
    Row { place: String::new(), names, meaning: methods[0].doc.into() }
}

/// Breaks text between words, into lines of at most `width` letters where the words allow.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}
