//! Every mention of one name, in all the files that play together.

use crate::mentions::Mentions;
use crate::names::{Mention, Namespace, Role, has_argument, is_local};
use crate::project::closure;
use crate::source::{Location, Source};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone)]
pub struct Usage {
    pub source: Rc<Source>,
    pub mention: Mention,
}

impl Usage {
    pub fn location(&self) -> Location {
        self.source.at(&self.mention.range)
    }
}

pub struct Usages {
    /// That of the thing which has the name. A sender's may be an array's or a text's.
    pub namespace: Namespace,
    pub found: Vec<Usage>,
    /// The mentions of another thing with this name, which messages reach too.
    pub namesakes: Vec<Usage>,
    /// The files in which the name means this.
    pub scope: Vec<Rc<Source>>,
}

impl Usages {
    /// Two patches in a folder share a name only through an abstraction that mentions it.
    pub fn of(mentions: &mut Mentions, source: &Rc<Source>, wanted: &Mention) -> Self {
        let is_related = |other: &Mention| {
            other.name == wanted.name
                && (other.namespace == wanted.namespace
                    || other.namespace.receives() && wanted.namespace.receives())
        };
        let is_private = is_local(&wanted.name) || has_argument(&wanted.name);
        let mut scope = BTreeMap::new();
        let files = closure(vec![source.clone()], |source| {
            let mut family = match is_private || source.is_builtin() {
                true => vec![source.clone()],
                false => mentions.workspace.family(source),
            };
            family.retain(|file| {
                scope.insert(file.path.clone(), file.clone()).is_none()
                    && mentions.in_file(file).iter().any(is_related)
            });
            family
        });
        let mut all = Vec::new();
        for source in files {
            let here = mentions.in_file(&source);
            let related = here.iter().filter(|it| is_related(it));
            all.extend(related.map(|it| Usage { source: source.clone(), mention: it.clone() }));
        }
        let has = |test: &dyn Fn(&Mention) -> bool| all.iter().any(|usage| test(&usage.mention));
        let is_sent_to = has(&Mention::sends);
        // A number that is sent to the name of a [value] sets it, so the two are one.
        let is_received = has(&|it| {
            it.namespace == Namespace::Value || it.namespace == Namespace::Message && !it.sends()
        });
        let stores = [Namespace::Array, Namespace::Text];
        let store =
            stores.into_iter().find(|store| !is_received && has(&|it| it.namespace == *store));
        let meant = |mention: &Mention| match mention.namespace {
            Namespace::Value if is_sent_to => Namespace::Message,
            _ if mention.sends() => store.unwrap_or(Namespace::Message),
            own => own,
        };
        let namespace = meant(wanted);
        let (found, mut namesakes): (Vec<_>, Vec<_>) =
            all.iter().cloned().partition(|usage| meant(&usage.mention) == namespace);
        namesakes.retain(|usage| is_sent_to && usage.mention.role == Role::Definition);
        Self { namespace, found, namesakes, scope: scope.into_values().collect() }
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Usage> {
        self.found.iter().filter(move |usage| usage.mention.role == role)
    }
}
