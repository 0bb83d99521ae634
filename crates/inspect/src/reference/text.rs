//! The reference as plain text for a terminal.

use super::{Entry, Row, entries, wrap};
use santoor_runtime::Class;

const WIDTH: usize = 80;
const MEANING_COLUMN: usize = 30;

/// Every object by family, each with the first sentence about it.
pub fn list() -> String {
    let mut text = String::new();
    for family in entries().chunk_by(|one, next| one.family == next.family) {
        text += &format!("{}\n", family[0].family.title);
        for entry in family {
            text += &columns(&entry.names.join(", "), 2, entry.summary());
        }
        text.push('\n');
    }
    text + "`santoor doc OBJECT` shows an object's arguments, ports and messages."
}

/// The entries for a box that starts with these words.
pub fn describe(words: &[&str]) -> Option<String> {
    let entries = entries();
    let is_known = |name: &String| entries.iter().any(|entry| entry.names.contains(&name.as_str()));
    let name =
        (1..=words.len().min(2)).rev().map(|count| words[..count].join(" ")).find(is_known)?;
    let (named, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.names.contains(&name.as_str()));
    let mut parts = Vec::from_iter(named.into_iter().map(entry));
    let prefix = format!("{name} ");
    let subcommands =
        others.iter().map(|entry| entry.names[0]).filter(|other| other.starts_with(&prefix));
    let subcommands = Vec::from_iter(subcommands.map(|other| &other[prefix.len()..]));
    if !subcommands.is_empty() {
        parts.push(paragraph(&format!(
            "`{name}` may also be followed by: {}.",
            subcommands.join(", ")
        )));
    }
    Some(parts.join("\n"))
}

pub fn describe_class(class: &'static Class) -> String {
    entry(&Entry::of_class(class))
}

fn entry(entry: &Entry) -> String {
    let mut text = format!("{}\n{}", entry.usage, paragraph(&entry.doc));
    text.extend(entry.other_names().map(|names| paragraph(&names)));
    if !entry.rows.is_empty() {
        text.push('\n');
    }
    for Row { place, names, meaning } in &entry.rows {
        let names = names.join(", ");
        text += &match place.as_str() {
            "" => columns(&names, 6, meaning),
            _ => columns(&format!("{place}: {names}"), 2, meaning),
        };
    }
    text
}

pub fn paragraph(text: &str) -> String {
    text.lines().map(|line| wrap(line, WIDTH).join("\n") + "\n").collect()
}

/// A term that is too long for its column gets lines of its own.
pub fn columns(term: &str, indent: usize, meaning: &str) -> String {
    let mut lines =
        Vec::from_iter(wrap(term, WIDTH - indent).iter().map(|line| " ".repeat(indent) + line));
    let mut beside = lines.pop_if(|last| last.len() + 2 <= MEANING_COLUMN).unwrap_or_default();
    for line in wrap(meaning, WIDTH - MEANING_COLUMN) {
        lines.push(format!("{:MEANING_COLUMN$}{line}", std::mem::take(&mut beside)));
    }
    lines.extend(Some(beside).filter(|term| !term.is_empty()));
    lines.join("\n") + "\n"
}
