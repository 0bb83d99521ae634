//! Reads and sets the attributes of a box, one at a time.

use super::{Attribute, Definition, Line, Lines};
use crate::plan::Settings;
use santoor_patch::Item;
use santoor_patch::wire::syntax::inside;
use santoor_patch::wire::{Control, words};

impl Definition {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.name == name).map(|it| it.value.trim_start())
    }

    /// `None` removes it. One that is there keeps its place and its spaces.
    pub(super) fn set(&mut self, name: &str, value: Option<&str>) {
        let Some(value) = value else { return self.remove(|other| other == name) };
        let spaced = if value.is_empty() { String::new() } else { format!(" {value}") };
        match self.attributes.iter_mut().find(|it| it.name == name) {
            Some(attribute) if attribute.value.trim_start() == value => {}
            Some(attribute) => attribute.value = spaced,
            None => self.attributes.push(Attribute {
                space: " ".into(),
                name: name.into(),
                value: spaced,
            }),
        }
    }

    pub(super) fn remove(&mut self, is_removed: impl Fn(&str) -> bool) {
        self.attributes.retain(|attribute| !is_removed(&attribute.name));
    }
}

pub(super) fn is_setting(control: &Control, name: &str) -> bool {
    control.fields.iter().any(|(field, _)| *field == name)
}

impl Lines {
    /// The attributes of a control, unless its brackets hold Pd's row of arguments.
    pub fn settings(&self, path: &[usize], item: usize, control: &Control) -> Option<Settings> {
        let term =
            self.canvas(path).ok()?.iter().flat_map(Line::terms).find(|term| term.defines(item))?;
        let definition =
            term.definition.as_ref().filter(|it| words(inside(&it.text)).len() == 1)?;
        let own = definition.attributes.iter().filter(|it| is_setting(control, &it.name));
        Some(own.map(|it| (it.name.clone(), it.value.trim_start().into())).collect())
    }

    /// Whether `declare` statements take the place of what the `[declare]` boxes imply.
    pub fn has_declarations(&self) -> bool {
        self.root.iter().any(
            |line| matches!(&line.body, super::Body::Setting(text) if text.starts_with("declare")),
        )
    }
}

/// Only what differs from `old` is touched.
pub(super) fn set_place_and_width(definition: &mut Definition, old: Option<&Item>, new: &Item) {
    let place =
        |item: &Item| item.is_placed.then(|| format!("{} {}", item.position.x, item.position.y));
    if old.and_then(place) != place(new) {
        definition.set("@at", place(new).as_deref());
    }
    if old.and_then(|old| old.width) != new.width {
        definition.set("@width", new.width.map(|width| width.to_string()).as_deref());
    }
}
