//! The classes that read and change the lines of a named text.

use super::define::{TextName, text_class};
use super::lines::index;
use santoor_runtime::prelude::*;

/// One of the numbers that may follow the text's name in a box.
fn setting(arguments: &[Atom], position: usize, default: f32) -> Cell<f32> {
    Cell::new(arguments.get(position).and_then(|atom| atom.float()).unwrap_or(default))
}

fn writable_line(cx: &NodeContext, number: f32) -> Option<usize> {
    if index(number).is_none() {
        cx.error(format_args!("there is no line {number}; lines count from 0"));
    }
    index(number)
}

pub struct TextGet {
    text: TextName,
    field: Cell<f32>,
    count: Cell<f32>,
}

text_class! {
    /// Sends a line of a text, or some of its fields.
    TextGet as "text get" {
        new(name_field_and_count: &[Atom]);
        inlets {
            /// Which line.
            line {
                /// Sends this line, counted from 0.
                float(line: f32) => get,
            }
            /// The first field to send.
            field {
                /// Counted from 0, or -1 for the whole line.
                float(field: f32) => field.set,
            }
            /// How many fields to send.
            count {
                /// Has no effect on whole lines.
                float(count: f32) => count.set,
            }
        }
        outlets {
            /// The line or fields, as a list.
            atoms,
            /// What ends a whole line: 0 a semicolon, 1 a comma, and 2 if there is no such line.
            ending,
        }
        state { field, count }
    }
}

impl TextGet {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (text, rest) = TextName::new(arguments)?;
        Ok(Self { text, field: setting(rest, 0, -1.0), count: setting(rest, 1, 1.0) })
    }

    fn get(&self, cx: &mut MessageContext, number: f32) {
        let Some(lines) = self.text.find(cx) else { return };
        let (lines, mut atoms) = (lines.read(cx), cx.list());
        let ending = match (lines.numbered(number), index(self.field.get())) {
            (None, _) if self.field.get() < 0.0 => Some(2),
            (Some(line), None) => {
                atoms.extend_from_slice(&lines.atoms()[line.clone()]);
                Some(u8::from(lines.atoms().get(line.end) == Some(&Atom::Comma)))
            }
            (None, _) => return,
            (Some(line), Some(field)) => {
                let (line, count) = (&lines.atoms()[line], self.count.get());
                let Some(fields) = index(count).and_then(|count| line.get(field..)?.get(..count))
                else {
                    let length = line.len();
                    return cx.error(format_args!(
                        "cannot get {count} fields from field {field} on: line {number} has {length}"
                    ));
                };
                atoms.extend_from_slice(fields);
                None
            }
        };
        drop(lines);
        if let Some(ending) = ending {
            cx.send_float(1, ending);
        }
        cx.send_list(0, &atoms);
    }
}

pub struct TextSet {
    text: TextName,
    line: Cell<f32>,
    field: Cell<f32>,
}

text_class! {
    /// Replaces a line of a text or some of its fields, or adds a line.
    TextSet as "text set" {
        new(name_line_and_field: &[Atom]);
        inlets {
            /// What to write.
            atoms {
                /// Writes these atoms.
                list(atoms: &[Atom]) => write,
            }
            /// Which line.
            line {
                /// Counted from 0. Any number past the end adds a line.
                float(line: f32) => line.set,
            }
            /// The first field to replace.
            field {
                /// Counted from 0, or -1 for the whole line.
                float(field: f32) => field.set,
            }
        }
        outlets {}
        state { line, field }
    }
}

impl TextSet {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (text, rest) = TextName::new(arguments)?;
        Ok(Self { text, line: setting(rest, 0, 0.0), field: setting(rest, 1, -1.0) })
    }

    fn write(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let Some(lines) = self.text.find(cx) else { return };
        let Some(number) = writable_line(cx, self.line.get()) else { return };
        let mut lines = lines.edit(cx);
        match (lines.line(number), index(self.field.get())) {
            (Some(line), None) => lines.replace(cx, line, atoms),
            (Some(line), Some(field)) if field < line.len() => {
                let (start, count) = (line.start + field, atoms.len().min(line.len() - field));
                lines.replace(cx, start..start + count, &atoms[..count]);
            }
            (None, None) => {
                if lines.is_open() {
                    lines.append_line(cx, &[]);
                }
                lines.append_line(cx, atoms);
            }
            (_, Some(field)) => cx.error(format_args!("line {number} has no field {field} to set")),
        }
    }
}

pub struct TextInsert {
    text: TextName,
    line: Cell<f32>,
}

text_class! {
    /// Puts a new line into a text.
    TextInsert as "text insert" {
        new(name_and_line: &[Atom]);
        inlets {
            /// What to insert.
            atoms {
                /// Inserts these atoms as a line.
                list(atoms: &[Atom]) => insert,
            }
            /// Where to insert.
            line {
                /// The number that the new line gets, counted from 0.
                float(line: f32) => line.set,
            }
        }
        outlets {}
        state { line }
    }
}

impl TextInsert {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (text, rest) = TextName::new(arguments)?;
        Ok(Self { text, line: setting(rest, 0, 0.0) })
    }

    fn insert(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let Some(lines) = self.text.find(cx) else { return };
        let Some(number) = writable_line(cx, self.line.get()) else { return };
        let mut lines = lines.edit(cx);
        let at = lines.line(number).map_or(lines.atoms().len(), |line| line.start);
        lines.insert_line(cx, at, atoms);
    }
}

/// Declares the struct and constructor of a class that keeps only the text's name.
macro_rules! name_only {
    ($($type:ident),+) => {$(
        pub struct $type {
            text: TextName,
        }

        impl $type {
            fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
                Ok(Self { text: TextName::new(arguments)?.0 })
            }
        }
    )+};
}

name_only!(TextDelete, TextSize, TextToList, TextFromList);

text_class! {
    /// Removes a line from a text.
    TextDelete as "text delete" {
        new(name: &[Atom]);
        inlets {
            /// Which line.
            line {
                /// Removes this line, counted from 0. A negative number removes all.
                float(line: f32) => delete,
            }
        }
        outlets {}
        state {}
    }
}

impl TextDelete {
    fn delete(&self, cx: &mut MessageContext, number: f32) {
        let Some(lines) = self.text.find(cx) else { return };
        let mut lines = lines.edit(cx);
        let length = lines.atoms().len();
        match index(number).map(|number| lines.line(number)) {
            None => lines.clear(),
            Some(Some(line)) => lines.replace(cx, line.start..length.min(line.end + 1), &[]),
            Some(None) => cx.warn(format_args!("there is no line {number} to delete")),
        }
    }
}

text_class! {
    /// Counts the lines of a text, or the fields of one line.
    TextSize as "text size" {
        new(name: &[Atom]);
        inlets {
            /// What to count.
            request {
                /// Counts the lines.
                bang() => count_lines,
                /// Counts the fields of this line.
                float(line: f32) => count_fields,
            }
        }
        outlets {
            /// The count, or -1 if there is no such line.
            count,
        }
        state {}
    }
}

impl TextSize {
    fn count_lines(&self, cx: &mut MessageContext) {
        let Some(lines) = self.text.find(cx) else { return };
        let count = lines.read(cx).count();
        cx.send_float(0, count as f32);
    }

    fn count_fields(&self, cx: &mut MessageContext, number: f32) {
        let Some(lines) = self.text.find(cx) else { return };
        let line = lines.read(cx).numbered(number);
        cx.send_float(0, line.map_or(-1.0, |line| line.len() as f32));
    }
}

text_class! {
    /// Sends a whole text as one list.
    TextToList as "text tolist" {
        new(name: &[Atom]);
        inlets {
            /// Asks for the list.
            request {
                /// Sends it.
                bang() => send,
            }
        }
        outlets {
            /// The text, with its semicolons, commas and `$` words as symbols.
            atoms,
        }
        state {}
    }
}

impl TextToList {
    fn send(&self, cx: &mut MessageContext) {
        let Some(lines) = self.text.find(cx) else { return };
        let mut list = cx.list();
        lines.read(cx).to_list(cx, &mut list);
        cx.send_list(0, &list);
    }
}

text_class! {
    /// Replaces a whole text from one list.
    TextFromList as "text fromlist" {
        new(name: &[Atom]);
        inlets {
            /// The new text.
            atoms {
                /// A list such as `[text tolist]` sends.
                list(atoms: &[Atom]) => fill,
            }
        }
        outlets {}
        state {}
    }
}

impl TextFromList {
    fn fill(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let Some(lines) = self.text.find(cx) else { return };
        let mut lines = lines.edit(cx);
        lines.clear();
        lines.append_list(cx, atoms);
    }
}
