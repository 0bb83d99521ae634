//! Makes the object of one box from its text.

use crate::class::builtins::Precedence;
use crate::model::{BuildContext, NewObject, NodeContext, Object};
use crate::structure::Subpatch;
use santoor_files::bank::Samples;
use santoor_patch::atom::{Atom, Word};
use santoor_patch::{Item, ItemKind, Position};

impl<'a> BuildContext<'a> {
    pub(crate) fn new(cx: NodeContext<'a>) -> Self {
        Self {
            cx,
            name: "",
            position: Position::default(),
            has_saved_contents: false,
            has_fields: false,
            default_scalars: Vec::new(),
        }
    }

    /// What a signal or scalar inlet reads as until it gets a float. Otherwise that is 0.
    pub fn set_default_scalar(&mut self, inlet: usize, value: f32) {
        self.default_scalars.push((inlet, value));
    }

    pub fn samples(&self) -> Samples {
        self.world.loader.identity.borrow().samples.clone()
    }

    /// `None` for what has no behaviour.
    pub(super) fn make(&mut self, item: &Item) -> Option<NewObject> {
        self.position = item.position;
        self.has_saved_contents = !item.saved.is_empty() && self.world.loader.restores;
        self.has_fields = !item.fields.is_empty();
        let syntax = self.world.registry.builtins.syntax;
        let class = match &item.kind {
            ItemKind::Comment => return None,
            ItemKind::Scalar => syntax.scalar,
            ItemKind::Subpatch(source) => {
                return Some(self.subpatch(source, &self.expanded(&item.words)));
            }
            ItemKind::Message => {
                let atoms: Vec<_> = item.words.iter().map(|word| self.atom(word)).collect();
                return Some(self.create(syntax.message_box, &atoms));
            }
            ItemKind::Object => return self.object(&self.expanded(&item.words), &item.words),
            ItemKind::NumberBox => syntax.number_box,
            ItemKind::SymbolBox => syntax.symbol_box,
            ItemKind::ListBox => syntax.list_box,
            ItemKind::Array => syntax.array,
        };
        Some(self.create(class, &self.expanded(&item.words)))
    }

    fn expanded(&self, words: &[Word]) -> Vec<Atom> {
        words.iter().map(|word| self.expand_in_canvas(self.atom(word))).collect()
    }

    /// Makes what a box with this text would hold. `words` are the box's own, with their `$` as written.
    pub fn object(&mut self, atoms: &[Atom], words: &[Word]) -> Option<NewObject> {
        let Atom::Symbol(first) = *atoms.first()? else {
            let syntax = self.world.registry.builtins.syntax;
            return Some(
                self.create(
                    if atoms.len() > 1 { syntax.numbers } else { syntax.lone_number },
                    atoms,
                ),
            );
        };
        let name = self.text(first).to_string();
        let externals = self.externals().filter(|_| !self.world.registry.is_user_class(&name));
        if let Some(made) = externals.and_then(|it| it.create(self, &name, &atoms[1..], words)) {
            return Some(made);
        }
        let two_words = atoms
            .get(1)
            .and_then(|second| second.symbol())
            .map(|second| format!("{name} {}", self.text(second)));
        let is_class =
            |name: &str| !name.starts_with('#') && self.world.registry.precedence(name).is_some();
        Some(match two_words {
            Some(two_words) if is_class(&two_words) => self.create(&two_words, &atoms[2..]),
            _ if is_class(&name) && !self.is_overridden(&name) => self.create(&name, &atoms[1..]),
            _ => self
                .find_abstraction(&name)
                .map_err(|reason| self.why_not_loaded(&name).unwrap_or(reason))
                .and_then(|file| {
                    let canvas = self.instantiate(&file, &atoms[1..])?;
                    Ok(Box::new(Subpatch::around(self.world, canvas)) as Box<dyn Object>)
                }),
        })
    }

    pub(super) fn create(&mut self, name: &str, atoms: &[Atom]) -> NewObject {
        self.cx.world.registry.create(self, name, atoms)
    }

    fn is_overridden(&self, class: &str) -> bool {
        self.world.registry.precedence(class) == Some(Precedence::Abstraction)
            && self.find_on_disk(class).is_some()
    }

    pub(crate) fn install(self, object: NewObject) {
        let (world, node) = (self.world, self.node);
        match object {
            Ok(object) => node.install(object),
            Err(reason) => return self.error(reason),
        }
        let inlets = &node.shape().inlets;
        if inlets.iter().any(|(kind, _)| kind.has_scalar()) {
            let first = world.scalars.add(inlets.len());
            node.first_scalar.set(Some(first as u32));
        }
        for &(inlet, value) in &self.default_scalars {
            self.set_scalar(inlet, value);
        }
    }
}
