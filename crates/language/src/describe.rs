//! The reference of a box, as plain text.

use crate::source::{BoxRef, Source};
use crate::workspace::Workspace;
use santoor_inspect::reference::text::{columns, describe, paragraph};
use santoor_patch::Side;
use std::rc::Rc;

/// Parts a heading such as `[kit LEVEL] Plays drums.` into how the box is typed and what it does.
pub fn usage_and_purpose(heading: &str) -> (Option<&str>, &str) {
    match heading.find(']').filter(|_| heading.starts_with('[')) {
        Some(end) => (Some(&heading[..=end]), heading[end + 1..].trim_start_matches([' ', ':'])),
        None => (None, heading),
    }
}

/// The text of a box on one line, as a `.wire` file has it.
pub fn label(it: &BoxRef) -> String {
    const MAX_LETTERS: usize = 80;
    let text = it.source.slice(&it.written().range);
    let text = if it.written().words.is_empty() { text.lines().next().unwrap_or("") } else { text };
    let words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    words.skip(1).take(MAX_LETTERS).collect()
}

/// A subpatch or an abstraction, by its comments.
pub fn canvas(source: &Rc<Source>, canvas: Option<usize>) -> String {
    let mut text = match canvas.map(|index| source.box_at(index)) {
        Some(subpatch) => {
            format!("{}\n{}", label(&subpatch), paragraph(&subpatch.written().comment))
        }
        None => {
            let (usage, purpose) = usage_and_purpose(&source.outline().heading);
            let name = format!("[{}]", source.path.file_stem().unwrap_or_default().display());
            format!("{}\n{}", usage.unwrap_or(&name), paragraph(purpose))
        }
    };
    let mut rows = String::new();
    for side in [Side::Inlet, Side::Outlet] {
        for (number, port) in source.port_boxes(canvas, side).iter().enumerate() {
            let name = port.name().map(|name| format!(": {name}")).unwrap_or_default();
            rows += &columns(&format!("{side} {number}{name}"), 2, &port_meaning(port));
        }
    }
    if !rows.is_empty() {
        text.extend(["\n", &rows]);
    }
    text
}

pub fn abstraction(source: &Rc<Source>) -> String {
    let name =
        source.path.file_stem().and_then(|stem| stem.to_str()).filter(|_| source.is_builtin());
    name.and_then(|name| describe(&[name])).unwrap_or_else(|| canvas(source, None))
}

/// For an `[inlet]` or `[outlet]` box.
pub fn port_meaning(port: &BoxRef) -> String {
    let is_signal = port.written().head().is_some_and(|class| class.ends_with('~'));
    format!("{}{}", if is_signal { "Signal. " } else { "" }, port.written().comment)
}

impl Workspace {
    /// That of the class or abstraction that a box starts with.
    pub(crate) fn reference(&self, it: &BoxRef) -> Option<String> {
        let head = it.written().head()?;
        match self.instance(it).filter(|it| it.word == 0) {
            Some(instance) => Some(abstraction(&instance.source)),
            None => describe(&Vec::from_iter([head].into_iter().chain(it.written().symbol(1)))),
        }
    }
}
