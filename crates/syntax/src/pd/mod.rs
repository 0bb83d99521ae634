//! The tree of a `.pd` file: its records, each with the spaces around it.

mod declarations;
mod follow;
mod items;

use crate::lines::{LINE_ENDS, end_line, line_end, split_line};
use santoor_patch::Canvas;
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;

#[derive(Clone)]
pub struct Records {
    /// The first line of a script.
    head: String,
    root: Vec<Record>,
    /// What follows the last semicolon.
    tail: String,
    line_end: &'static str,
}

#[derive(Clone)]
struct Record {
    lead: String,
    /// Without its semicolon.
    text: String,
    /// The spaces after the semicolon, up to the start of the next line.
    trail: String,
    role: Role,
    /// For the record that closes a subpatch, all of those before it.
    inside: Vec<Record>,
    /// A new record starts a line.
    is_new: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// `#N canvas`.
    Window,
    Item(usize),
    /// The `#X f` of an item.
    Width(usize),
    /// An `#A` or `#C` of an item.
    Contents(usize),
    /// By its index among the wires of the canvas. A new one has none.
    Wire(Option<usize>),
    Graph,
    Declaration,
    Other,
}

impl Role {
    fn item(self) -> Option<usize> {
        match self {
            Self::Item(index) | Self::Width(index) | Self::Contents(index) => Some(index),
            _ => None,
        }
    }

    fn is_box_or_wire(self) -> bool {
        self.item().is_some() || matches!(self, Self::Wire(_))
    }
}

impl Record {
    fn new(role: Role, text: String, line_end: &str) -> Self {
        Self {
            lead: String::new(),
            text,
            trail: line_end.into(),
            role,
            inside: Vec::new(),
            is_new: true,
        }
    }
}

/// A canvas whose records are being read, with how many of its items and wires they have covered.
#[derive(Default)]
struct Level<'a> {
    canvas: Option<&'a Canvas>,
    records: Vec<Record>,
    items: usize,
    wires: usize,
}

impl Level<'_> {
    /// The reader has found which records are items and wires, and tells by where they start.
    fn role(&mut self, start: u32, head: [&str; 2]) -> Role {
        let (items, wires) = self.canvas.map_or((&[][..], &[][..]), |it| (&it.items, &it.wires));
        let (item, wire) = (self.items, self.wires);
        self.items += items[item..].iter().take_while(|it| it.span.start <= start).count();
        self.wires += wires[wire..].iter().take_while(|it| it.span.start <= start).count();
        match (head, item.checked_sub(1)) {
            _ if self.items > item => Role::Item(item),
            _ if self.wires > wire => Role::Wire(Some(wire)),
            (["#N", "canvas"] | ["#X", "graph"], _) => Role::Window,
            (["#X", "f"], Some(last)) => Role::Width(last),
            (["#A" | "#C", _], Some(last)) => Role::Contents(last),
            (["#X", "coords"], _) => Role::Graph,
            (["#X", "declare"], _) => Role::Declaration,
            _ => Role::Other,
        }
    }
}

impl Records {
    /// `root` is what the text says.
    pub fn parse(text: &str, root: &Canvas) -> Self {
        let start =
            if text.starts_with("#!") { text.find(LINE_ENDS).unwrap_or(text.len()) } else { 0 };
        let (mut level, mut outer) = (Level { canvas: Some(root), ..Level::default() }, Vec::new());
        let (mut done, mut first, mut head, mut count, mut has_window) =
            (start, None, ["", ""], 0, false);
        for (word, span) in Lexer::new(&text[start..]) {
            let (from, to) = (start + span.start as usize, start + span.end as usize);
            let begin = *first.get_or_insert(from);
            if word != Word::Semicolon {
                head.get_mut(count).into_iter().for_each(|slot| *slot = &text[from..to]);
                count += 1;
                continue;
            }
            let mut inside = Vec::new();
            match head {
                ["#N", "canvas"] | ["#X", "graph"] if std::mem::replace(&mut has_window, true) => {
                    let canvas = level.canvas.and_then(|it| it.items.get(level.items)?.inside());
                    outer.push(std::mem::replace(&mut level, Level { canvas, ..Level::default() }));
                }
                ["#X", "restore" | "pop"] => {
                    if let Some(parent) = outer.pop() {
                        inside = std::mem::replace(&mut level, parent).records;
                    }
                }
                _ => {}
            }
            let spaces =
                text[to..].len() - text[to..].trim_start_matches([' ', '\t', '\r', '\n']).len();
            let trail = split_line(&text[to..to + spaces]).0;
            let role = level.role(begin as u32, head);
            let [lead, own] = [&text[done..begin], &text[begin..from]].map(String::from);
            level.records.push(Record {
                lead,
                text: own,
                trail: trail.into(),
                role,
                inside,
                is_new: false,
            });
            (done, first, head, count) = (to + trail.len(), None, ["", ""], 0);
        }
        let root = outer.into_iter().chain([level]).flat_map(|level| level.records).collect();
        Self {
            head: text[..start].into(),
            root,
            tail: text[done..].into(),
            line_end: line_end(text),
        }
    }

    pub fn text(&self) -> String {
        let mut text = self.head.clone();
        self.root.iter().for_each(|record| self.print(record, &mut text));
        text + &self.tail
    }

    fn print(&self, record: &Record, text: &mut String) {
        record.inside.iter().for_each(|record| self.print(record, text));
        if record.is_new {
            end_line(text, self.line_end);
        }
        text.extend([&record.lead, &record.text, ";", &record.trail]);
    }

    /// The boxes and wires of one canvas, after `window`.
    pub fn excerpt(&self, path: &[usize], window: &str) -> Result<String, String> {
        let mut records = &self.root;
        for &index in path {
            records = &records[position_of(records, index)?].inside;
        }
        let mut text = String::from(window);
        for record in records.iter().filter(|record| record.role.is_box_or_wire()) {
            self.print(record, &mut text);
            end_line(&mut text, self.line_end);
        }
        Ok(text)
    }
}

fn position_of(records: &[Record], item: usize) -> Result<usize, String> {
    let found = records.iter().position(|record| record.role == Role::Item(item));
    found.ok_or_else(|| {
        "this box shares its record with another, and can be edited only as text".into()
    })
}

/// Where records share a line, the end of that line stays.
fn remove_records(records: &mut Vec<Record>, mut is_removed: impl FnMut(&Record) -> bool) {
    for record in std::mem::take(records) {
        if !is_removed(&record) {
            records.push(record);
        } else if let Some(last) = records.last_mut().filter(|it| !it.trail.ends_with(LINE_ENDS)) {
            last.trail = record.trail;
        }
    }
}
