//! Draws an edit that a user could make.

use super::classes::{Classes, OBJECTS};
use super::graph::{Graph, Node};
use santoor_patch::wire::{self, Control};
use santoor_patch::{Format, ItemKind, Position};
use santoor_syntax::{BoxKind, Edit, Tree};

const TEXTS: [&str; 5] =
    ["1 2", "set $1, bang; a $0-b 3", "a} -> {b ] [", "one\n# two \\$1 \\; é", "a\\ b \\1"];
/// Other boxes need these to be made, so Pd would rightly complain without them.
const NEEDED: [&str; 2] = ["declare", "struct"];

pub struct Step {
    pub path: Vec<usize>,
    pub edit: Edit,
    /// The box that is typed, or the boxes that are pasted.
    pub made: Graph,
    /// Whether those are to be pasted from a file of the other format.
    pub crosses_formats: bool,
}

pub struct Generator<'a> {
    pub random: fastrand::Rng,
    pub classes: &'a Classes,
    pub format: Format,
    pub tree: &'a Tree,
}

impl Generator<'_> {
    pub fn step(&mut self, root: &Graph) -> Result<Step, String> {
        let paths = root.paths();
        loop {
            let path = if self.random.bool() {
                &paths[0]
            } else {
                &paths[self.random.usize(..paths.len())]
            };
            let mut step = Step {
                path: path.clone(),
                edit: Edit::Move(Vec::new()),
                made: Graph::default(),
                crosses_formats: false,
            };
            if let Some(edit) = self.edit(root.at(path), &mut step) {
                return Ok(Step { edit: edit?, ..step });
            }
        }
    }

    fn place(&mut self) -> Position {
        Position { x: self.random.i32(-20..600), y: self.random.i32(0..600) }
    }

    /// Mostly neighbours, in the order of the file.
    fn some(&mut self, graph: &Graph, is_fit: impl Fn(&Node) -> bool) -> Option<Vec<usize>> {
        let (first, count) = (self.random.choice(0..graph.nodes.len())?, self.random.usize(1..7));
        let mut items = Vec::from_iter(
            (first..graph.nodes.len()).take(count).filter(|_| self.random.u8(..4) > 0),
        );
        items.extend(self.random.choice(0..first).filter(|_| self.random.bool()));
        items.retain(|&at| is_fit(&graph.nodes[at]));
        items.sort_unstable();
        (!items.is_empty()).then_some(items)
    }

    /// The text for a box of this kind. The reader of `.wire` says what it should make.
    fn typed(&mut self, kind: BoxKind, made: &mut Graph) -> String {
        let (name, text) =
            (format!("new{}", self.random.u32(..)), TEXTS[self.random.usize(..TEXTS.len())]);
        let braced = format!("{{{}}}", text.replace('{', "\\{").replace('}', "\\}"));
        let (text, statement) = match (kind, self.random.usize(..OBJECTS.len() + 2)) {
            (BoxKind::Message, _) => (text.into(), braced),
            (BoxKind::Comment, _) => (text.into(), format!("comment {braced}")),
            (BoxKind::Array, size) => {
                (format!("{name} {}", size + 1), format!("array {name} {}", size + 1))
            }
            (BoxKind::Object, 0) => (format!("pd {name}"), format!("sub {name}\nend")),
            (BoxKind::Object, 1) => ("floatatom".into(), "[floatatom]".into()),
            (BoxKind::Object, at) => (OBJECTS[at - 2].into(), format!("[{}]", OBJECTS[at - 2])),
        };
        *made = Graph::of(&wire::read(&statement).unwrap().root, self.classes);
        text
    }

    fn edit(&mut self, graph: &Graph, step: &mut Step) -> Option<Result<Edit, String>> {
        let is_spare = |node: &Node| !node.holds(&NEEDED);
        let item = self.random.choice(0..graph.nodes.len());
        Some(Ok(match self.random.u8(..9) {
            0 => {
                let kinds = [
                    BoxKind::Object,
                    BoxKind::Object,
                    BoxKind::Object,
                    BoxKind::Message,
                    BoxKind::Comment,
                    BoxKind::Array,
                ];
                let kind = self.random.choice(kinds)?;
                let text = self.typed(kind, &mut step.made);
                // The editor cannot know the inlets of a box that is not made yet.
                let mut pair = Graph {
                    nodes: Vec::from_iter(item.map(|at| graph.nodes[at].clone())),
                    ..Graph::default()
                };
                pair.nodes.push(step.made.nodes[0].clone());
                let source =
                    item.filter(|_| pair.nodes[0].ports.is_some() && pair.allows([0, 0, 1, 0]));
                Edit::Put { kind, text, at: self.place(), source }
            }
            1 => {
                let node = Some(&graph.nodes[item?]).filter(|node| is_spare(node))?;
                let kind = match node.item.kind {
                    _ if node.is_array() => Some(BoxKind::Array).filter(|_| {
                        self.tree
                            .properties(&step.path, item.unwrap_or(0))
                            .iter()
                            .any(|it| it.0 == "save")
                    })?,
                    ItemKind::Message => BoxKind::Message,
                    ItemKind::Comment => BoxKind::Comment,
                    ItemKind::Scalar => return None,
                    _ => BoxKind::Object,
                };
                let text = self.typed(kind, &mut step.made);
                // Fields would give a `$name` in the text another meaning.
                node.item.fields.is_empty().then_some(Edit::Retype {
                    item: item?,
                    text,
                    ports: step.made.nodes[0].ports.clone(),
                })?
            }
            2 => {
                let may_forget = self.format == Format::Wire;
                let items = self.some(graph, |node| node.item.has_place())?;
                Edit::Move(
                    items
                        .into_iter()
                        .map(|at| {
                            (at, Some(self.place()).filter(|it| !may_forget || it.x % 4 != 0))
                        })
                        .collect(),
                )
            }
            3 | 4 => {
                let (from, count) = (item?, graph.nodes.len());
                let to = if self.random.bool() {
                    (from + 1) % count
                } else {
                    self.random.usize(..count)
                };
                let outlet =
                    self.random.choice(0..graph.nodes[from].ports.as_ref()?.outlets.len())?;
                let ends = [
                    from,
                    outlet,
                    to,
                    self.random.choice(0..graph.nodes[to].ports.as_ref()?.inlets.len())?,
                ];
                (from != to && graph.allows(ends) && graph.wires.iter().all(|it| it.0 != ends))
                    .then_some(Edit::Connect(ends))?
            }
            5 => {
                let wires = Vec::from_iter(
                    (0..self.random.u8(..3))
                        .filter_map(|_| Some(self.random.choice(&graph.wires)?.0)),
                );
                Edit::Delete {
                    items: if wires.len() == 2 { Vec::new() } else { self.some(graph, is_spare)? },
                    wires,
                }
            }
            6 => {
                let items = self.some(graph, is_spare)?;
                (step.made, step.crosses_formats) = (graph.part(&items), self.random.bool());
                let offset = self.place();
                return Some(
                    self.tree
                        .copy(&step.path, &graph.ports(), &items)
                        .map(|text| Edit::Paste { text, offset }),
                );
            }
            7 => {
                let items = self.some(graph, |node| {
                    node.item.port_side().is_none() && node.item.has_place() && is_spare(node)
                })?;
                Edit::Wrap {
                    items,
                    name: "part".into(),
                    places: graph.nodes.iter().map(|_| self.place()).collect(),
                }
            }
            _ => self.property(graph, &step.path)?,
        }))
    }

    fn property(&mut self, graph: &Graph, path: &[usize]) -> Option<Edit> {
        let wants_control = self.random.bool();
        let items = Vec::from_iter(
            (0..graph.nodes.len())
                .filter(|&at| !wants_control || Control::like(&graph.nodes[at].item).is_some()),
        );
        let item = self.random.choice(items)?;
        let (name, _) = self.random.choice(self.tree.properties(path, item))?;
        let (number, is_array) = (self.random.u32(1..100), graph.nodes[item].is_array());
        let value = match &*name {
            "name" => format!("named{}", self.random.u32(..)),
            "send" | "receive" => format!("$0-{name}{number}"),
            "label" => ["Gain", "two words", "a, #1 {b}", ""][number as usize % 4].into(),
            "colors" if Control::like(&graph.nodes[item].item)?.get("@colors").len() == 3 => {
                "#102030 #405060 #708090".into()
            }
            "port" => "0".into(),
            "panel" => format!("0 10 {number} 40"),
            "width" => number.to_string(),
            "size" if is_array => number.to_string(),
            "count" | "on" => (number + 9).to_string(),
            "save" => ["", "1"][number as usize % 2].into(),
            _ => return None,
        };
        Some(Edit::SetProperties { item, values: vec![(name, value)] })
    }
}
