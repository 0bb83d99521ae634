//! The class that the words of a box name.

use crate::outline::WrittenBox;
use rustc_hash::FxHashMap;
use santoor_engine::classes;
use santoor_patch::wire::Control;
use santoor_patch::{Item, ItemKind, Span};
use santoor_runtime::Class;
use santoor_runtime::class::table::Method;
use std::sync::LazyLock;

/// Each class by each of its names, and whether it is one of Pd's.
static CLASSES: LazyLock<FxHashMap<&str, (&Class, bool)>> = LazyLock::new(|| {
    let own = classes::own_classes().map(|class| (class, false));
    let all = own.chain(classes::pd_classes().map(|class| (class, true)));
    all.flat_map(|entry| entry.0.names.iter().map(move |name| (*name, entry))).collect()
});

pub fn named(name: &str) -> Option<&'static Class> {
    CLASSES.get(name).map(|(class, _)| *class)
}

/// No file takes the place of such a class.
pub fn is_pds(name: &str) -> bool {
    CLASSES.get(name).is_some_and(|(_, is_pds)| *is_pds) || is_atom_box(name)
}

pub fn is_atom_box(name: &str) -> bool {
    matches!(name, "floatatom" | "symbolatom" | "listbox")
}

/// The class of an object box, and how many words name it.
pub fn of(written: &WrittenBox) -> Option<(&'static Class, usize)> {
    let head = written.head()?;
    let long = written.symbol(1).and_then(|second| named(&format!("{head} {second}")));
    let short = || if is_atom_box(head) { named(&format!("#{head}")) } else { named(head) };
    long.map(|class| (class, 2)).or_else(|| Some((short()?, 1)))
}

/// Those of its first inlet, which are also those of its name.
pub fn methods(class: &'static Class) -> &'static [Method] {
    class.inlets.first().map_or(&[], |inlet| inlet.methods)
}

/// The attributes of a control with their defaults, in the order of Pd's arguments.
pub fn control(written: &WrittenBox) -> Option<Control> {
    let kind = if is_atom_box(written.head()?) { ItemKind::NumberBox } else { ItemKind::Object };
    Control::like(&Item::new(kind, vec![written.words[0].word.clone()], Span::default()))
}
