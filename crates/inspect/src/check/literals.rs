//! Follows what message boxes say, as it is written, to the inlets where it arrives unchanged.

use super::source_map::{Inlet, Placed, Survey};
use rustc_hash::FxHashSet;
use santoor_patch::ItemKind;
use santoor_patch::atom::{Symbol, Word};
use santoor_runtime::Node;

/// Keeps the work in proportion to the patch, where many boxes send to a name that many receive.
const MAX_INLETS: usize = 256;

/// One message at one inlet.
pub struct Delivery<'s, 'a> {
    pub sender: &'s Placed<'a>,
    /// Never empty.
    pub words: &'a [Word],
    pub target: &'a Node,
    /// `None` for a receiver of santoor's own, such as `pd`.
    pub placed: Option<&'s Placed<'a>>,
    pub inlet: usize,
    /// Whether one wire leads from the message box to the inlet.
    pub is_direct: bool,
}

impl Delivery<'_, '_> {
    pub fn selector(&self) -> Option<&str> {
        self.words[0].symbol()
    }

    pub fn class(&self) -> &'static str {
        self.placed.map_or("", |placed| placed.class)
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
    survey: &'s Survey<'a>,
    deliveries: &[Delivery],
) -> impl Iterator<Item = &'s Placed<'a>> + use<'s, 'a> {
    let edited = steered(survey, deliveries, &["set", "add", "add2"]);
    message_boxes(survey).filter(move |placed| !edited.contains(&placed.cx.node.id))
}

/// The boxes that get one of these selectors, or one that is put together while the patch plays.
pub fn steered(
    survey: &Survey,
    deliveries: &[Delivery],
    selectors: &[&str],
) -> FxHashSet<santoor_runtime::NodeId> {
    let told = deliveries.iter().filter(|delivery| match &delivery.words[0] {
        Word::Symbol(selector) => selectors.contains(&selector.as_str()),
        first => matches!(first, Word::DollarSymbol(_)),
    });
    let trimmers = survey.boxes.iter().filter(|placed| placed.class == "list trim");
    let trimmed = trimmers.flat_map(|placed| arrivals(survey, placed.wired_from(0).collect()));
    told.map(|delivery| delivery.target.id).chain(trimmed.map(|(id, _)| id)).collect()
}

fn message_boxes<'s, 'a>(survey: &'s Survey<'a>) -> impl Iterator<Item = &'s Placed<'a>> {
    survey.boxes.iter().filter(|placed| placed.item.kind == ItemKind::Message)
}

pub fn deliveries<'s, 'a>(survey: &'s Survey<'a>) -> Vec<Delivery<'s, 'a>> {
    let mut all = Vec::new();
    for sender in message_boxes(survey) {
        let words = &sender.item.words[..];
        let wired = Vec::from_iter(sender.wired_from(0));
        let own = words.split(|word| *word == Word::Semicolon).next().unwrap_or_default();
        let named = addressed(words).filter_map(|(name, line)| {
            Some((receivers(survey, Symbol::of(name.symbol()?)), 0, line))
        });
        for (first_inlets, direct, line) in
            [(wired.clone(), wired.len(), own)].into_iter().chain(named)
        {
            for (nth, (id, inlet)) in arrivals(survey, first_inlets).into_iter().enumerate() {
                let Some(target) = survey.world.node(id) else { continue };
                let (placed, is_direct) = (survey.get(id), nth < direct);
                let messages =
                    line.split(|word| *word == Word::Comma).filter(|words| !words.is_empty());
                all.extend(messages.map(|words| Delivery {
                    sender,
                    words,
                    target,
                    placed,
                    inlet,
                    is_direct,
                }));
            }
        }
    }
    let fixed: FxHashSet<_> = fixed_boxes(survey, &all).map(|placed| placed.cx.node.id).collect();
    all.retain(|delivery| fixed.contains(&delivery.sender.cx.node.id));
    all
}

fn receivers(survey: &Survey, name: Symbol) -> Vec<Inlet> {
    survey.receivers.get(&name).into_iter().flatten().copied().take(MAX_INLETS).collect()
}

/// These inlets, and then all that they pass a message on to.
fn arrivals(survey: &Survey, mut inlets: Vec<Inlet>) -> Vec<Inlet> {
    let mut seen: FxHashSet<_> = inlets.iter().copied().collect();
    let mut next = 0;
    while let Some(&(id, inlet)) = inlets.get(next).filter(|_| inlets.len() < MAX_INLETS) {
        let further = survey.get(id).and_then(|placed| passed_on(survey, placed, inlet));
        inlets.extend(
            further.into_iter().flatten().take(MAX_INLETS).filter(|inlet| seen.insert(*inlet)),
        );
        next += 1;
    }
    inlets
}

fn passed_on(survey: &Survey, placed: &Placed, inlet: usize) -> Option<Vec<Inlet>> {
    let (cx, words) = (placed.cx, &placed.item.words);
    Some(match (placed.class, inlet) {
        ("pd", _) => vec![(*cx.node.canvases(cx.world).next()?.inlets.borrow().get(inlet)?, 0)],
        ("inlet" | "receive" | "spigot", 0) => placed.wired_from(0).collect(),
        ("inlet~", 0) => placed.wired_from(1).collect(),
        ("outlet", 0) => {
            let outlet = cx.canvas().outlets.borrow().iter().position(|id| *id == cx.node.id)?;
            let parent = survey.get(placed.parent?).filter(|parent| parent.class == "pd")?;
            parent.wired_from(outlet).collect()
        }
        ("send", 0) => receivers(survey, placed.name(1)?),
        ("trigger", 0) => {
            let passes = |outlet: usize| Some(words.get(1 + outlet)?.symbol()?.starts_with('a'));
            let wires = placed.wires.iter().filter(|wire| passes(wire.0) == Some(true));
            wires.map(|wire| wire.1).collect()
        }
        _ => return None,
    })
}
