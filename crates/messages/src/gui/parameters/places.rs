//! Names for the boxes that a preset holds and that have no name of their own, such as `./mixer/strip(2)/level`.
//!
//! A part is made of what an edit is least likely to change. What may change more easily goes in parentheses, or after
//! `#`, and a recall leaves it out when it finds no box by the whole name.

use super::label::label_position;
use crate::gui::parameter::{Parameter, control_of};
use crate::gui::parameter_range::ParameterRange;
use crate::text::lines::Lines;
use rustc_hash::FxHashMap;
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use santoor_patch::preset::PLACE_PREFIX;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;
use santoor_runtime::structure::{Cloner, SavedState};
use santoor_runtime::{Canvas, Node, World};

const MAX_PART_LETTERS: usize = 40;
/// A longer path gives way to its hash, so that deep nesting takes little memory.
const MAX_PATH_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Control,
    SavedState,
    /// An array or a text, with its `$0` name.
    Data(Symbol),
}

pub struct Place {
    pub name: Box<str>,
    pub node: NodeId,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Places {
    pub all: Vec<Place>,
    by_name: FxHashMap<Symbol, usize>,
}

impl Places {
    pub fn of(world: &World) -> Self {
        let mut walk = Walk {
            world,
            private_names: FxHashMap::default(),
            counts: FxHashMap::default(),
            places: Self::default(),
        };
        world.names.visit_bindings(|name, node| {
            walk.private_names.extend(world.names.is_private(name).then_some((node, name)));
        });
        walk.canvas(world.root(), [PLACE_PREFIX; 2]);
        world
            .opened_patch_boxes()
            .into_iter()
            .for_each(|node| walk.inside(node, [PLACE_PREFIX; 2]));
        walk.places
    }

    pub fn find(&self, name: Symbol) -> Option<&Place> {
        self.all.get(*self.by_name.get(&name)?)
    }
}

/// The paths of a box's canvas, and of the file that it is in.
type Paths<'a> = [&'a str; 2];

/// The wires of one box.
#[derive(Clone, Copy, Default)]
struct Wiring {
    is_fed: bool,
    /// The index and the inlet of the first box that it feeds.
    target: Option<(usize, usize)>,
}

struct Walk<'a> {
    world: &'a World,
    private_names: FxHashMap<NodeId, Symbol>,
    /// How often each path has been given.
    counts: FxHashMap<String, usize>,
    places: Places,
}

/// Without the letters that mean something in a place or in a preset's file.
fn plain(text: &str) -> String {
    let is_plain = |letter: char| !letter.is_whitespace() && !"/()#;,\\".contains(letter);
    let letters = text.chars().filter(|letter| *letter != '$' && !letter.is_control());
    letters.map(|it| if is_plain(it) { it } else { '_' }).take(MAX_PART_LETTERS).collect()
}

fn joined(words: &[Word]) -> String {
    let text = |word: &Word| word.symbol().map_or_else(|| word.to_string(), String::from);
    plain(&Vec::from_iter(words.iter().map(text)).join(" "))
}

fn with_detail(part: &str, detail: &str) -> String {
    if detail.is_empty() { part.into() } else { format!("{part}({detail})") }
}

impl<'a> Walk<'a> {
    fn canvas(&mut self, canvas: &'a Canvas, paths: Paths) {
        let nodes = Vec::from_iter(canvas.nodes(self.world));
        let mut wiring = vec![Wiring::default(); nodes.len()];
        for wire in canvas.connections.borrow().iter().filter(|it| it.from.max(it.to) < nodes.len())
        {
            wiring[wire.to].is_fed = true;
            wiring[wire.from].target.get_or_insert((wire.to, wire.inlet));
        }
        for (node, wiring) in nodes.iter().zip(wiring) {
            let cx = NodeContext { world: self.world, node };
            if let Some((kind, private_name)) = self.kind_of(cx, wiring) {
                // A `$0` name is the same in every subpatch of its file.
                let path = match private_name {
                    Some(name) => format!("{}{}", paths[1], without_dollar_zero(cx, name)),
                    None => format!("{}{}", paths[0], self.describe(node, &nodes, wiring)),
                };
                let name = self.unique(path).into_boxed_str();
                self.places.by_name.insert(Symbol::of(&name), self.places.all.len());
                self.places.all.push(Place { name, node: node.id, kind });
            }
            self.inside(node, paths);
        }
    }

    fn inside(&mut self, node: &'a Node, [path, file_path]: Paths) {
        let Some(first) = node.canvases(self.world).next() else { return };
        let file = first.scope.as_ref().map(|scope| &scope.file);
        if file.is_some_and(|file| self.world.registry.is_builtin_abstraction(file)) {
            return;
        }
        let (words, is_clone) = (self.words(node), node.get::<Cloner>().is_some());
        let arguments = joined(words.get(1..).unwrap_or_default());
        let stem = file.and_then(|file| Some(plain(&file.file_stem()?.to_string_lossy())));
        let part = match (self.given_name(node), stem) {
            (Some(name), _) => name,
            (None, Some(stem)) if is_clone => stem,
            (None, Some(stem)) => with_detail(&stem, &arguments),
            (None, None) if arguments.is_empty() => "pd".into(),
            (None, None) => arguments,
        };
        let mut outer = self.unique(format!("{path}{part}"));
        if outer.len() > MAX_PATH_BYTES {
            outer = self.unique(format!("{PLACE_PREFIX}{:08x}", Symbol::of(&outer).short_hash()));
        }
        for (copy, canvas) in node.canvases(self.world).enumerate() {
            let inner = if is_clone { format!("{outer}/{copy}/") } else { format!("{outer}/") };
            self.canvas(canvas, [&inner, if file.is_some() { &inner } else { file_path }]);
        }
    }

    /// With its `$0` name, if it has one.
    fn kind_of(&self, cx: NodeContext, wiring: Wiring) -> Option<(Kind, Option<Symbol>)> {
        if cx.node.get::<SavedState>().is_some() {
            return Some((Kind::SavedState, None));
        }
        if cx.node.shared::<Table>().is_some() || cx.node.shared::<StateCell<Lines>>().is_some() {
            return self.private_names.get(&cx.node.id).map(|&name| (Kind::Data(name), Some(name)));
        }
        let control = control_of(cx).filter(|_| Parameter::of(cx).is_none())?;
        let [receive, send] = control.addresses();
        let is_number_box = ["#floatatom", "nbx"].contains(&cx.node.object()?.class().names[0]);
        let is_display =
            is_number_box && wiring.is_fed && wiring.target.is_none() && send.is_none();
        (control.range()? != ParameterRange::Button && !is_display)
            .then_some((Kind::Control, receive.or(send)))
    }

    /// By its name in a `.wire` file, else by its caption, else by its class and the box that it feeds.
    fn describe(&self, node: &Node, neighbours: &[&Node], wiring: Wiring) -> String {
        self.given_name(node).or_else(|| self.caption(node)).unwrap_or_else(|| {
            let target = wiring.target.filter(|_| node.get::<SavedState>().is_none());
            let target = target.map(|(index, inlet)| match inlet {
                0 => self.sketch(neighbours[index]),
                _ => format!("{}.{inlet}", self.sketch(neighbours[index])),
            });
            let words = self.words(node);
            with_detail(&joined(&words[..words.len().min(1)]), &target.unwrap_or_default())
        })
    }

    /// A box without its numbers, which are edited most.
    fn sketch(&self, node: &Node) -> String {
        let is_control = control_of(NodeContext { world: self.world, node }).is_some();
        let words = self.words(node).into_iter().filter(|word| word.number().is_none());
        let words = Vec::from_iter(words.take(if is_control { 1 } else { 2 }));
        self.given_name(node).unwrap_or_else(|| joined(&words))
    }

    fn given_name(&self, node: &Node) -> Option<String> {
        node.name.map(|name| plain(&self.world.host().text(name)))
    }

    fn caption(&self, node: &Node) -> Option<String> {
        let position = label_position(node.object()?.class().names[0]).map_or(7, |it| it.0);
        let caption = joined(self.words(node).get(position..=position)?);
        (!["", "-", "empty"].contains(&&*caption)).then_some(caption)
    }

    /// As typed, before `$` is expanded.
    fn words(&self, node: &Node) -> Vec<Word> {
        let label = self.world.host().text(node.origin.label);
        let inner = label.strip_prefix(['[', '{']).and_then(|it| it.strip_suffix([']', '}']));
        Lexer::new(inner.unwrap_or(&label)).map(|(word, _)| word).collect()
    }

    /// Those that are alike count in the order of the file.
    fn unique(&mut self, path: String) -> String {
        let count = self.counts.entry(path.clone()).or_default();
        *count += 1;
        if *count == 1 { path } else { format!("{path}#{count}") }
    }
}

/// A `$0` is another number in each version of a patch.
fn without_dollar_zero(cx: NodeContext, name: Symbol) -> String {
    let scopes = cx.enclosing().filter_map(|canvas| canvas.scope.as_ref());
    let bare = scopes.fold(cx.text(name).to_string(), |text, scope| {
        text.replacen(&scope.dollar_zero.to_string(), "", 1)
    });
    let part = plain(bare.trim_matches(['-', '_', '.', '/']));
    if part.is_empty() { "0".into() } else { part }
}
