//! The messages in a message box, and the inlets where they arrive unchanged.

use crate::outline::{End, Token};
use crate::source::{BoxRef, Source};
use crate::workspace::Workspace;
use crate::{classes, fields};
use santoor_patch::Side;
use santoor_patch::atom::Word;
use std::rc::Rc;

/// How many inlets are followed from one message.
const MAX_INLETS: usize = 64;

pub struct Message<'a> {
    /// The word after the last semicolon. With none, the message leaves by the outlet.
    pub receiver: Option<&'a Token>,
    pub words: &'a [Token],
}

/// A box and the number of one of its inlets.
pub type Inlet = (BoxRef, usize);

/// A receiver with no message has an empty one.
pub fn split(words: &[Token]) -> Vec<Message<'_>> {
    let mut messages = Vec::new();
    for (index, line) in words.split(|token| token.word == Word::Semicolon).enumerate() {
        let first = line.iter().position(|token| token.word != Word::Comma).filter(|_| index > 0);
        let (receiver, line) = first.map_or((None, line), |at| (Some(&line[at]), &line[at + 1..]));
        let parts = line.split(|token| token.word == Word::Comma);
        messages.extend(parts.map(|words| Message { receiver, words }));
    }
    messages
}

impl Workspace {
    /// The number of the port that an end stands for on one side. A name that is not found is on the other side.
    fn port_number(&self, source: &Rc<Source>, end: &End, side: Side) -> Option<usize> {
        let Some(port) = end.port.as_ref().map(|port| source.slice(port)) else { return Some(0) };
        let target = source.box_at(end.target?);
        let by_name = || match (self.inside(&target), side) {
            (Some((source, canvas)), _) => {
                source.port_boxes(canvas, side).iter().position(|it| it.name() == Some(port))
            }
            (None, Side::Outlet) if target.written().head() == Some("route") => {
                let written = target.written();
                let key = (1..written.words.len()).position(|it| written.symbol(it) == Some(port));
                key.or((port == "rest").then_some(written.words.len() - 1))
            }
            (None, _) => {
                let class = classes::of(target.written())?.0;
                let ports = if side == Side::Inlet { class.inlets } else { class.outlets };
                ports.iter().position(|it| it.name.trim_start_matches("r#") == port)
            }
        };
        let field = || fields::declared(&target).iter().position(|it| source.slice(it) == port);
        port.parse()
            .ok()
            .or_else(field)
            .or_else(by_name)
            .or((end.is_source && end.is_target).then_some(0))
    }

    /// The inlets that are wired to the outlets which `passes` picks.
    fn wired(&self, from: &BoxRef, passes: impl Fn(usize) -> bool) -> Vec<Inlet> {
        let source = &from.source;
        let wires = from.wires().take(MAX_INLETS).filter_map(|[outlet, inlet]| {
            self.port_number(source, outlet, Side::Outlet).filter(|number| passes(*number))?;
            Some((source.box_at(inlet.target?), self.port_number(source, inlet, Side::Inlet)?))
        });
        wires.collect()
    }

    /// Where a message of this box goes: through subpatches, abstractions, and the boxes that pass it on whole.
    /// A name is followed to the receivers in `sources`.
    pub(crate) fn arrivals(
        &self,
        sender: &BoxRef,
        message: &Message,
        sources: &[Rc<Source>],
    ) -> Vec<Inlet> {
        let mut inlets = match message.receiver {
            Some(name) => receivers(sources, name),
            None => self.wired(sender, |_| true),
        };
        let selector = message.words.first().and_then(|token| token.word.symbol());
        let mut next = 0;
        while let Some((target, inlet)) = inlets.get(next).filter(|_| inlets.len() < MAX_INLETS) {
            for further in self.passed_on(target, *inlet, selector, sources) {
                if !inlets.iter().any(|known| known.0.is(&further.0) && known.1 == further.1) {
                    inlets.push(further);
                }
            }
            next += 1;
        }
        inlets
    }

    fn passed_on(
        &self,
        target: &BoxRef,
        inlet: usize,
        selector: Option<&str>,
        sources: &[Rc<Source>],
    ) -> Vec<Inlet> {
        let written = target.written();
        let class = classes::of(written).map_or("", |(class, _)| class.names[0]);
        if let Some((source, canvas)) = self.inside(target).filter(|_| class != "clone") {
            let port = source.port_boxes(canvas, Side::Inlet).into_iter().nth(inlet);
            return Vec::from_iter(port.map(|port| (port, 0)));
        }
        let keys = 1..written.words.len();
        match (class, inlet) {
            ("inlet" | "receive" | "spigot", 0) => self.wired(target, |_| true),
            ("inlet~", 0) => self.wired(target, |outlet| outlet == 1),
            ("trigger", 0) => self.wired(target, |outlet| {
                written.symbol(1 + outlet).is_some_and(|kind| kind.starts_with('a'))
            }),
            ("route", 0) if keys.clone().all(|key| written.symbol(key) != selector) => {
                self.wired(target, |outlet| outlet == keys.len())
            }
            ("send", 0) => written.words.get(1).map_or(Vec::new(), |name| receivers(sources, name)),
            _ => Vec::new(),
        }
    }
}

/// The `[receive]` boxes, arrays, texts and controls of this name.
fn receivers(sources: &[Rc<Source>], name: &Token) -> Vec<Inlet> {
    let all = sources.iter().flat_map(|source| {
        let boxes = source.receivers(name).into_iter().flat_map(|it| &it.boxes);
        boxes.map(|index| (source.box_at(*index), 0))
    });
    all.take(MAX_INLETS).collect()
}
