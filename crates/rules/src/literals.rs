//! Follows the literal messages of message boxes to the inlets where they arrive unchanged.

use crate::source_map::{Inlet, MappedBox, SourceMap};
use rustc_hash::FxHashSet;
use santoor_patch::ItemKind;
use santoor_patch::atom::{Symbol, Word};
use santoor_runtime::Node;

/// Keeps the work in proportion to the patch, where many boxes send to a name that many receive.
const MAX_INLETS: usize = 256;
/// Bounds the memory, since a long message box may reach all of those.
const MAX_DELIVERIES: usize = 1 << 21;

/// One message at one inlet.
pub struct Delivery<'s, 'a> {
    pub sender: &'s MappedBox<'a>,
    /// Never empty.
    pub words: &'a [Word],
    pub target: &'a Node,
    /// `None` for a receiver of santoor's own, such as `pd`.
    pub mapped: Option<&'s MappedBox<'a>>,
    pub inlet: usize,
    /// Whether one wire leads from the message box to the inlet.
    pub is_direct: bool,
}

impl Delivery<'_, '_> {
    pub fn selector(&self) -> Option<&str> {
        self.words[0].symbol()
    }

    pub fn class(&self) -> &'static str {
        self.mapped.map_or("", |mapped| mapped.class)
    }
}

/// What follows each semicolon of a message box: a receiver, and its messages.
pub fn addressed(words: &[Word]) -> impl Iterator<Item = (&Word, &[Word])> {
    let lines = words.split(|word| *word == Word::Semicolon).skip(1);
    lines
        .filter_map(|line| line[line.iter().position(|word| *word != Word::Comma)?..].split_first())
}

/// The message boxes, less those whose saved text is only what another message last put there.
pub fn fixed_boxes<'s, 'a>(
    source_map: &'s SourceMap<'a>,
    deliveries: &[Delivery],
) -> impl Iterator<Item = &'s MappedBox<'a>> + use<'s, 'a> {
    let edited = targets_of(source_map, deliveries, &["set", "add", "add2"]);
    message_boxes(source_map).filter(move |mapped| !edited.contains(&mapped.cx.node.id))
}

/// The boxes that get one of these selectors, or one that is put together while the patch plays.
pub fn targets_of(
    source_map: &SourceMap,
    deliveries: &[Delivery],
    selectors: &[&str],
) -> FxHashSet<santoor_runtime::NodeId> {
    let told = deliveries.iter().filter(|delivery| match &delivery.words[0] {
        Word::Symbol(selector) => selectors.contains(&selector.as_str()),
        first => matches!(first, Word::DollarSymbol(_)),
    });
    let made_up =
        source_map.boxes.iter().filter(|mapped| makes_selectors(mapped)).flat_map(|mapped| {
            arrivals(source_map, mapped.wires.iter().map(|wire| wire.1).collect())
        });
    told.map(|delivery| delivery.target.id).chain(made_up.map(|(id, _)| id)).collect()
}

fn makes_selectors(mapped: &MappedBox) -> bool {
    mapped.is_external()
        || matches!(mapped.class, "list trim" | "prepend" | "iemlib/prepend" | "routeOSC" | "coll")
}

fn message_boxes<'s, 'a>(source_map: &'s SourceMap<'a>) -> impl Iterator<Item = &'s MappedBox<'a>> {
    source_map.boxes.iter().filter(|mapped| mapped.item.kind == ItemKind::Message)
}

/// `None` if there are too many.
pub fn deliveries<'s, 'a>(source_map: &'s SourceMap<'a>) -> Option<Vec<Delivery<'s, 'a>>> {
    let mut all = Vec::new();
    for sender in message_boxes(source_map) {
        let words = &sender.item.words[..];
        let wired = Vec::from_iter(sender.wired_from(0));
        let own = words.split(|word| *word == Word::Semicolon).next().unwrap_or_default();
        let named = addressed(words).filter_map(|(name, line)| {
            Some((receivers(source_map, Symbol::of(name.symbol()?)), 0, line))
        });
        for (first_inlets, direct, line) in
            [(wired.clone(), wired.len(), own)].into_iter().chain(named)
        {
            for (nth, (id, inlet)) in arrivals(source_map, first_inlets).into_iter().enumerate() {
                let Some(target) = source_map.world.node(id) else { continue };
                let (mapped, is_direct) = (source_map.get(id), nth < direct);
                let messages =
                    line.split(|word| *word == Word::Comma).filter(|words| !words.is_empty());
                all.extend(messages.map(|words| Delivery {
                    sender,
                    words,
                    target,
                    mapped,
                    inlet,
                    is_direct,
                }));
                if all.len() > MAX_DELIVERIES {
                    return None;
                }
            }
        }
    }
    let fixed: FxHashSet<_> =
        fixed_boxes(source_map, &all).map(|mapped| mapped.cx.node.id).collect();
    all.retain(|delivery| fixed.contains(&delivery.sender.cx.node.id));
    Some(all)
}

/// The boxes that a message to an OSC address arrives at, whole or in part.
pub fn reached_from_outside<'s, 'a>(
    source_map: &'s SourceMap<'a>,
) -> impl Iterator<Item = &'s MappedBox<'a>> {
    let is_addressed = |mapped: &&MappedBox| {
        mapped.class == "receive"
            && mapped.name(1).is_some_and(|name| mapped.cx.text(name).starts_with('/'))
    };
    let receivers = source_map.boxes.iter().filter(is_addressed);
    let step = |mapped: &MappedBox, inlet| {
        passed_on_in_part(mapped, inlet).or_else(|| passed_on(source_map, mapped, inlet))
    };
    let inlets =
        receivers.flat_map(move |mapped| follow(source_map, mapped.wired_from(0).collect(), step));
    inlets.filter_map(|(id, _)| source_map.get(id))
}

fn receivers(source_map: &SourceMap, name: Symbol) -> Vec<Inlet> {
    source_map.receivers.get(&name).into_iter().flatten().copied().take(MAX_INLETS).collect()
}

/// These inlets, and then all that they pass a message on to.
fn arrivals(source_map: &SourceMap, inlets: Vec<Inlet>) -> Vec<Inlet> {
    follow(source_map, inlets, |mapped, inlet| passed_on(source_map, mapped, inlet))
}

/// `step` gives the inlets that come after an inlet of a box.
fn follow(
    source_map: &SourceMap,
    mut inlets: Vec<Inlet>,
    step: impl Fn(&MappedBox, usize) -> Option<Vec<Inlet>>,
) -> Vec<Inlet> {
    let mut seen: FxHashSet<_> = inlets.iter().copied().collect();
    let mut next = 0;
    while let Some(&(id, inlet)) = inlets.get(next).filter(|_| inlets.len() < MAX_INLETS) {
        let further = source_map.get(id).and_then(|mapped| step(mapped, inlet));
        inlets.extend(
            further.into_iter().flatten().take(MAX_INLETS).filter(|inlet| seen.insert(*inlet)),
        );
        next += 1;
    }
    inlets
}

fn passed_on(source_map: &SourceMap, mapped: &MappedBox, inlet: usize) -> Option<Vec<Inlet>> {
    let (cx, words) = (mapped.cx, &mapped.item.words);
    Some(match (mapped.class, inlet) {
        ("pd", _) => vec![(*cx.node.canvases(cx.world).next()?.inlets.borrow().get(inlet)?, 0)],
        ("inlet" | "receive" | "spigot", 0) => mapped.wired_from(0).take(MAX_INLETS).collect(),
        ("inlet~", 0) => mapped.wired_from(1).take(MAX_INLETS).collect(),
        ("outlet", 0) => {
            let outlet = cx.canvas().outlets.borrow().iter().position(|id| *id == cx.node.id)?;
            let parent = source_map.get(mapped.parent?).filter(|parent| parent.class == "pd")?;
            parent.wired_from(outlet).take(MAX_INLETS).collect()
        }
        ("send", 0) => receivers(source_map, mapped.name(1)?),
        ("trigger", 0) => {
            let passes = |outlet: usize| Some(words.get(1 + outlet)?.symbol()?.starts_with('a'));
            let wires = mapped.wires.iter().filter(|wire| passes(wire.0) == Some(true));
            wires.map(|wire| wire.1).take(MAX_INLETS).collect()
        }
        _ => return None,
    })
}

/// Where a file's name in a message may go from a box that takes words off, or puts some on.
fn passed_on_in_part(mapped: &MappedBox, inlet: usize) -> Option<Vec<Inlet>> {
    let word = |index: usize| mapped.item.words.get(index).and_then(Word::symbol);
    let passes = |outlet: usize| match mapped.class {
        "trigger" => word(1 + outlet).is_some_and(|kind| kind.starts_with(['a', 'l', 's'])),
        // After a selector such as `gain`, no name follows.
        "list prepend" => word(2).is_none_or(|it| matches!(it, "open" | "queue" | "read")),
        class => class != "list length",
    };
    let is_followed = mapped.class.split(' ').next() == Some("list")
        || inlet == 0 && matches!(mapped.class, "route" | "symbol" | "trigger");
    let wires = mapped.wires.iter().filter(|wire| passes(wire.0));
    is_followed.then(|| wires.map(|wire| wire.1).take(MAX_INLETS).collect())
}
