//! The arrays and texts that presets hold, and their recall.

use super::controls::warn;
use super::places::{Kind, Places};
use crate::array::resize;
use crate::text::lines::Lines;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

const MAX_INCLUDED: usize = 4096;

pub struct Included {
    /// As the patch knows them, with `$0` expanded.
    pub names: StateCell<Vec<Symbol>>,
}

/// One name may stand for an array and a text at once.
pub fn holders<'a>(
    cx: NodeContext<'a>,
    name: Symbol,
) -> (Option<&'a Table>, Option<&'a StateCell<Lines>>) {
    (cx.find(name).map(|(_, table)| table), cx.find(name).map(|(_, lines)| lines))
}

/// The name in the patch for one in a preset.
fn resolve(places: &Places, name: Symbol) -> Symbol {
    if let Some(Kind::Data(own)) = places.find(name).map(|place| place.kind) { own } else { name }
}

fn warn_of_missing(cx: &NodeContext, kind: &str, name: Symbol) {
    let name = cx.text(name);
    warn(
        cx,
        format_args!("the preset has the {kind} `{}`, and the patch has not", name.escape_debug()),
    );
}

impl Included {
    pub fn new() -> Self {
        Self { names: StateCell::new(Vec::with_capacity(MAX_INCLUDED)) }
    }

    /// With no words, it includes none.
    pub fn choose(&self, cx: &NodeContext, message: Message) {
        let (first, rest) = message.as_list();
        if first.is_none() {
            self.names.edit(cx).clear();
        }
        for word in first.iter().chain(rest).take_while(|_| cx.spend(1)) {
            match word.symbol().filter(|name| !matches!(holders(*cx, *name), (None, None))) {
                Some(name) => self.add(cx, name),
                None => cx.warn(format_args!(
                    "there is no array or text `{}` for presets to include",
                    cx.world.host().show(&[*word])
                )),
            }
        }
    }

    fn add(&self, cx: &NodeContext, name: Symbol) {
        let mut names = self.names.edit(cx);
        if !cx.spend_on_moving(names.len()) || names.contains(&name) {
        } else if names.len() < MAX_INCLUDED {
            names.push(name);
        } else {
            warn(cx, format_args!("presets may include {MAX_INCLUDED} arrays and texts"));
        }
    }

    /// The words are the array's size, the index of the first point here, and the points.
    pub fn recall_array(&self, cx: &NodeContext, places: &Places, name: Symbol, words: &[Atom]) {
        let [Atom::Float(size), Atom::Float(first), points @ ..] = words else { return };
        let (own, first) = (resolve(places, name), *first as usize);
        match (holders(*cx, own).0, first) {
            (None, 0) => warn_of_missing(cx, "array", name),
            (None, _) => {}
            (Some(table), _) => {
                if first == 0 {
                    // Saving over the preset must not lose it.
                    self.add(cx, own);
                    resize(cx, table, *size as usize);
                }
                let mut samples = table.samples.edit(cx);
                for (sample, point) in samples.iter_mut().skip(first).zip(points) {
                    *sample = point.float().unwrap_or(0.0);
                }
            }
        }
    }

    /// The words are the index of the first one here, and those of the text.
    pub fn recall_text(&self, cx: &NodeContext, places: &Places, name: Symbol, words: &[Atom]) {
        let [Atom::Float(first), words @ ..] = words else { return };
        let own = resolve(places, name);
        match (holders(*cx, own).1, *first as usize) {
            (None, 0) => warn_of_missing(cx, "text", name),
            (None, _) => {}
            (Some(lines), first) => {
                if first == 0 {
                    self.add(cx, own);
                    lines.edit(cx).clear();
                }
                lines.edit(cx).append_list(cx, words);
            }
        }
    }
}
