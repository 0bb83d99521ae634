//! Where a thing is defined, and where it is used.

use crate::fields;
use crate::mentions::Mentions;
use crate::names::Role;
use crate::outline::BoxKind;
use crate::source::{BoxRef, Location, Source};
use crate::target::Target;
use crate::usages::{Usage, Usages};
use crate::workspace::Workspace;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::rc::Rc;

/// None of them is in a built-in abstraction, since those have no files.
#[derive(Default)]
pub struct References {
    pub definitions: Vec<Location>,
    pub uses: Vec<Location>,
}

#[derive(Clone, Copy)]
pub enum SymbolKind {
    Box,
    Port,
    Array,
    Subpatch,
}

/// A named box, a subpatch or an array.
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    pub range: Range<usize>,
    /// The name of the subpatch that it is in.
    pub container: Option<String>,
}

impl Workspace {
    pub fn references(&self, source: &Rc<Source>, offset: usize) -> References {
        let target = self.target_at(source, offset);
        target.map(|(_, target)| self.references_to(source, &target)).unwrap_or_default()
    }

    pub(crate) fn references_to(&self, source: &Rc<Source>, target: &Target) -> References {
        let (definitions, uses) = match target {
            Target::Box(it) => {
                let name = it.written().name.iter().map(|name| it.source.at(name));
                (name.collect(), self.uses_of_box(it))
            }
            Target::Field(it, field) => {
                let name = it.source.slice(field);
                let inside =
                    fields::used(it).into_iter().filter(|used| it.source.slice(used) == name);
                let uses = inside.map(|used| it.source.at(&used)).chain(it.port_uses(name));
                (vec![it.source.at(field)], uses.collect())
            }
            Target::Port(it, port) => {
                let inner = self.inside(it).and_then(|(source, canvas)| {
                    source.port_boxes(canvas, port.side).into_iter().nth(port.number)
                });
                let owner = inner.as_ref().unwrap_or(it);
                let names = port.name.iter().cloned().chain([port.number.to_string()]);
                let uses = names.flat_map(|name| it.port_uses(&name));
                (vec![owner.source.at(&owner.written().range)], uses.collect())
            }
            Target::Abstraction(file) => {
                let word = |copy: BoxRef| {
                    Some(copy.source.at(&copy.written().words[self.instance(&copy)?.word].range))
                };
                (vec![file.at(&(0..0))], self.copies(file).into_iter().filter_map(word).collect())
            }
            Target::Name(mention) => {
                let usages = Usages::of(&mut Mentions::new(self), source, mention);
                let places = |role| usages.with_role(role).map(Usage::location).collect();
                (places(Role::Definition), places(Role::Use))
            }
            Target::Selector(accepted) => (Vec::from_iter(accepted.key.clone()), Vec::new()),
            Target::Class(_) | Target::Attribute(_) => Default::default(),
        };
        let mut seen = FxHashSet::default();
        let [definitions, uses] = [definitions, uses].map(|mut places: Vec<Location>| {
            places.retain(|place| !place.source.is_builtin() && seen.insert(place.key()));
            places
        });
        References { definitions, uses }
    }

    fn uses_of_box(&self, it: &BoxRef) -> Vec<Location> {
        let (source, written) = (&it.source, it.written());
        let ends = source.outline().ends.iter().filter(|end| end.target == Some(it.index));
        let mut uses = Vec::from_iter(ends.filter_map(|end| Some(source.at(end.name.as_ref()?))));
        if let (Some(_), Some(name)) = (written.port_side(), it.name()) {
            let outer =
                written.canvas.map_or_else(|| self.copies(source), |it| vec![source.box_at(it)]);
            uses.extend(outer.iter().flat_map(|outer| outer.port_uses(name)));
        }
        uses
    }
}

pub fn symbols(source: &Rc<Source>) -> Vec<Symbol> {
    let name = |it: &BoxRef| {
        let word = |index: usize| it.written().words.get(index).map(|token| token.word.to_string());
        it.name().map(String::from).or_else(|| match it.written().kind {
            BoxKind::Array => word(0),
            BoxKind::Subpatch => word(1),
            _ => None,
        })
    };
    let symbols = source.boxes().filter_map(|it| {
        let written = it.written();
        let kind = match written.kind {
            BoxKind::Array => SymbolKind::Array,
            BoxKind::Subpatch => SymbolKind::Subpatch,
            _ if written.port_side().is_some() => SymbolKind::Port,
            _ => SymbolKind::Box,
        };
        let start = written.name.iter().fold(written.range.start, |start, it| start.min(it.start));
        let container = written.canvas.and_then(|outer| name(&source.box_at(outer)));
        let name = name(&it).filter(|name| !name.trim().is_empty())?;
        Some(Symbol { name, kind, range: start..written.range.end, container })
    });
    symbols.collect()
}
