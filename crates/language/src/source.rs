//! One version of one file's text.

use crate::names::{Namespace, slots};
use crate::outline::{self, End, Outline, Token, WrittenBox};
use rustc_hash::FxHashMap;
use santoor_patch::lexer::line_starts;
use santoor_patch::{Format, Side};
use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub struct Source {
    /// Its real path.
    pub path: PathBuf,
    /// With no byte-order mark.
    pub text: Arc<str>,
    outline: OnceCell<Outline>,
    line_starts: OnceCell<Vec<usize>>,
    /// For each box, the ends of the wires that leave it.
    wires: OnceCell<Vec<Vec<FanOut>>>,
    receivers: OnceCell<FxHashMap<String, Receivers>>,
    /// For each canvas, its `[inlet]` and `[outlet]` boxes in written order.
    ports: OnceCell<FxHashMap<Option<usize>, Vec<usize>>>,
}

/// The boxes that get what is sent to one name.
#[derive(Default)]
pub(crate) struct Receivers {
    pub boxes: Vec<usize>,
    pub has_array: bool,
}

/// An end, and those that it is wired to.
type FanOut = (usize, Range<usize>);

/// A range of bytes in a file.
#[derive(Clone)]
pub struct Location {
    pub source: Rc<Source>,
    pub range: Range<usize>,
}

/// A box in its file.
#[derive(Clone)]
pub struct BoxRef {
    pub source: Rc<Source>,
    pub index: usize,
}

impl Source {
    pub(crate) fn new(path: PathBuf, text: &str) -> Rc<Self> {
        let (outline, line_starts, wires, receivers, ports) = Default::default();
        Rc::new(Self { path, text: text.into(), outline, line_starts, wires, receivers, ports })
    }

    pub fn format(&self) -> Format {
        Format::of(&self.path).unwrap_or(Format::Pd)
    }

    /// Where each line starts, the first included.
    pub fn line_starts(&self) -> &[usize] {
        let later = || line_starts(&self.text, self.text.len());
        self.line_starts.get_or_init(|| std::iter::once(0).chain(later()).collect())
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| outline::read(self.format(), &self.text))
    }

    /// Whether more has been asked of it than a search of its text.
    pub(crate) fn is_in_use(&self) -> bool {
        self.outline.get().is_some() || self.line_starts.get().is_some()
    }

    pub(crate) fn is_builtin(&self) -> bool {
        santoor_abstractions::text(&self.path).is_some()
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn slice(&self, range: &Range<usize>) -> &str {
        &self.text[range.clone()]
    }

    pub(crate) fn at(self: &Rc<Self>, range: &Range<usize>) -> Location {
        Location { source: self.clone(), range: range.clone() }
    }

    pub(crate) fn box_at(self: &Rc<Self>, index: usize) -> BoxRef {
        BoxRef { source: self.clone(), index }
    }

    pub(crate) fn boxes(self: &Rc<Self>) -> impl Iterator<Item = BoxRef> {
        (0..self.outline().boxes.len()).map(|index| self.box_at(index))
    }

    pub(crate) fn receivers(&self, name: &Token) -> Option<&Receivers> {
        let receivers = self.receivers.get_or_init(|| {
            let mut receivers = FxHashMap::<_, Receivers>::default();
            for (index, written) in self.outline().boxes.iter().enumerate() {
                for mention in slots::in_box(&self.text, written) {
                    if mention.receives() {
                        let of_name = receivers.entry(mention.name).or_default();
                        of_name.boxes.push(index);
                        of_name.has_array |= mention.namespace == Namespace::Array;
                    }
                }
            }
            receivers
        });
        receivers.get(&name.name()?)
    }

    /// The `[inlet]` or `[outlet]` boxes of a canvas, in the order of their ports.
    pub(crate) fn port_boxes(self: &Rc<Self>, canvas: Option<usize>, side: Side) -> Vec<BoxRef> {
        let all = &self.outline().boxes;
        let by_canvas = self.ports.get_or_init(|| {
            let mut by_canvas = FxHashMap::<_, Vec<_>>::default();
            for (index, written) in all.iter().enumerate().filter(|it| it.1.port_side().is_some()) {
                by_canvas.entry(written.canvas).or_default().push(index);
            }
            by_canvas
        });
        let boxes = by_canvas.get(&canvas).into_iter().flatten().map(|&index| (index, &all[index]));
        let (mut ordered, free): (Vec<_>, Vec<_>) = boxes
            .filter(|(_, written)| written.port_side() == Some(side))
            .partition(|(_, written)| written.order.is_some());
        ordered.sort_by_key(|(index, written)| (written.order, std::cmp::Reverse(*index)));
        // Those without a `@port` take the free numbers.
        let (mut ports, mut free) = (Vec::new(), free.into_iter());
        for port in ordered {
            let number = usize::try_from(port.1.order.unwrap_or(0)).unwrap_or(0);
            ports.extend(free.by_ref().take(number.saturating_sub(ports.len())));
            ports.push(port);
        }
        ports.into_iter().chain(free).map(|(index, _)| self.box_at(index)).collect()
    }
}

impl Location {
    /// As in `main.wire:4`.
    pub(crate) fn label(&self) -> String {
        let line = self.source.line_starts().partition_point(|start| *start <= self.range.start);
        format!("{}:{line}", self.source.path.file_name().unwrap_or_default().display())
    }

    pub(crate) fn key(&self) -> (PathBuf, usize) {
        (self.source.path.clone(), self.range.start)
    }
}

impl BoxRef {
    pub fn written(&self) -> &WrittenBox {
        &self.source.outline().boxes[self.index]
    }

    pub fn name(&self) -> Option<&str> {
        self.written().name.as_ref().map(|name| self.source.slice(name))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.index == other.index && self.source.path == other.source.path
    }

    /// A version of its file that has only this box.
    pub fn alone(&self) -> Rc<Source> {
        let (source, written) = (&self.source, self.written());
        let mut text = source.slice(&written.range).to_owned();
        if source.format() == Format::Pd {
            text = format!("#N canvas;\n{text};");
        } else if let Some(fields) = written.attribute("@fields") {
            let words = fields.words.iter().map(|token| source.slice(&token.range));
            text.extend(["@fields"].into_iter().chain(words).flat_map(|word| [" ", word]));
        }
        Source::new(source.path.clone(), &text)
    }

    /// The places where the file has this port of it.
    pub fn port_uses(&self, name: &str) -> Vec<Location> {
        let ends = self.source.outline().ends.iter().filter(|end| end.target == Some(self.index));
        let ports = ends.filter_map(|end| end.port.as_ref());
        ports.filter(|it| self.source.slice(it) == name).map(|it| self.source.at(it)).collect()
    }

    /// The two ends of each wire that leaves it.
    pub fn wires(&self) -> impl Iterator<Item = [&End; 2]> {
        let Outline { boxes, ends, arrows, .. } = self.source.outline();
        let wires = self.source.wires.get_or_init(|| {
            let mut wires = vec![Vec::new(); boxes.len()];
            for [sources, targets] in arrows {
                for (end, source) in sources.clone().filter_map(|it| Some((it, ends[it].target?))) {
                    wires[source].push((end, targets.clone()));
                }
            }
            wires
        });
        let leaving = wires[self.index].iter();
        leaving.flat_map(|(from, targets)| targets.clone().map(|to| [&ends[*from], &ends[to]]))
    }
}
