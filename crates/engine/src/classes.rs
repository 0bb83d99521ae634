//! Every class that a patch can use.

use santoor_runtime::{Class, Registry, structure};

pub fn classes() -> impl Iterator<Item = &'static Class> {
    pd_classes().chain(own_classes())
}

pub fn own_classes() -> impl Iterator<Item = &'static Class> {
    santoor_music::FAMILIES.iter().copied().flatten().copied()
}

pub fn pd_classes() -> impl Iterator<Item = &'static Class> {
    let single = [structure::CLASSES, santoor_expr::CLASSES];
    let families = [santoor_messages::FAMILIES, santoor_signals::FAMILIES];
    single.into_iter().chain(families.into_iter().flatten().copied()).flatten().copied()
}

pub fn registry() -> Registry {
    Registry::new(classes()).yielding(own_classes())
}
