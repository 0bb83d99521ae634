//! Which files use which.

use crate::source::{BoxRef, Source};
use crate::workspace::Workspace;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// These files, and then each that `next` leads to, once.
pub fn closure(
    mut sources: Vec<Rc<Source>>,
    mut next: impl FnMut(&Rc<Source>) -> Vec<Rc<Source>>,
) -> Vec<Rc<Source>> {
    let mut seen = FxHashSet::default();
    sources.retain(|source| seen.insert(source.path.clone()));
    let mut index = 0;
    while let Some(source) = sources.get(index) {
        let further = next(source);
        sources.extend(further.into_iter().filter(|source| seen.insert(source.path.clone())));
        index += 1;
    }
    sources
}

impl Workspace {
    /// The boxes that are copies of this file.
    pub(crate) fn copies(&self, source: &Source) -> Vec<BoxRef> {
        let names = self.names_of(source);
        let is_copy = |user: &BoxRef| {
            let mut words = user.written().words.iter().filter_map(|token| token.word.symbol());
            words.any(|word| names.iter().any(|name| word.ends_with(name)))
                && self.instance(user).is_some_and(|instance| instance.source.path == source.path)
        };
        let others = self.naming(&names).filter(|other| other.path != source.path);
        others.flat_map(|other| Vec::from_iter(other.boxes().filter(is_copy))).collect()
    }

    /// The patches that play this file and are a part of no other. It may be one itself.
    pub(crate) fn roots(&self, source: &Rc<Source>) -> Vec<Rc<Source>> {
        let mut roots = Vec::new();
        closure(vec![source.clone()], |source| {
            let users = Vec::from_iter(self.copies(source).into_iter().map(|copy| copy.source));
            roots.extend(users.is_empty().then(|| source.clone()));
            users
        });
        // Files that use each other have none.
        if roots.is_empty() { vec![source.clone()] } else { roots }
    }

    /// These files, and the abstractions that they use at any depth.
    pub(crate) fn with_abstractions(&self, sources: Vec<Rc<Source>>) -> Vec<Rc<Source>> {
        closure(sources, |source| {
            source.boxes().filter_map(|user| Some(self.instance(&user)?.source)).collect()
        })
    }

    /// The files that play together with this one, itself first.
    pub(crate) fn family(&self, source: &Rc<Source>) -> Vec<Rc<Source>> {
        self.with_abstractions([vec![source.clone()], self.roots(source)].concat())
    }
}
