//! The classes that santoor comes with.

use crate::presets::lookup;
pub use santoor_messages::BUILTIN_NODES;
use santoor_runtime::{Builtins, Class, Precedence, Registry, structure};

pub fn classes() -> impl Iterator<Item = &'static Class> {
    pd_classes().chain(own_classes())
}

/// Those that Pd lacks.
pub fn own_classes() -> impl Iterator<Item = &'static Class> {
    santoor_music::FAMILIES.iter().copied().flatten().copied().chain(santoor_stand_ins::classes())
}

pub fn pd_classes() -> impl Iterator<Item = &'static Class> {
    let single = [structure::CLASSES, santoor_expr::CLASSES];
    let families = [santoor_messages::FAMILIES, santoor_signals::FAMILIES];
    single.into_iter().chain(families.into_iter().flatten().copied()).flatten().copied()
}

/// To play with more classes, add them to this and hand it to [`open_with`](crate::open_with).
pub fn registry() -> Registry {
    let mut registry = Registry::new(Builtins {
        syntax: santoor_messages::SYNTAX_CLASSES,
        nodes: BUILTIN_NODES,
        find_abstraction: santoor_abstractions::find,
        abstraction_text: santoor_abstractions::text,
        advise_on_unknown: santoor_stand_ins::libraries::advice,
        preset_names: lookup::names,
        read_preset: lookup::read,
    });
    #[cfg(all(unix, feature = "externals"))]
    registry.externals.replace(&santoor_externals::Loader);
    let pd = pd_classes().map(|class| (class, Precedence::Class));
    let own = own_classes().map(|class| (class, Precedence::Abstraction));
    for (class, precedence) in pd.chain(own) {
        registry.add(class, precedence).expect("two of santoor's classes share a name");
    }
    registry
}
