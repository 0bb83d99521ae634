//! What to tell of the word under the cursor.

use crate::mentions::Mentions;
use crate::names::{Mention, Namespace, Role, is_local};
use crate::outline::BoxKind;
use crate::ports::{Accepted, Port};
use crate::source::{BoxRef, Source};
use crate::target::Target;
use crate::usages::Usages;
use crate::workspace::Workspace;
use crate::{attributes, describe, fields};
use santoor_inspect::reference::text::{columns, paragraph};
use std::ops::Range;
use std::rc::Rc;

const MAX_PLACES: usize = 5;

impl Workspace {
    /// The word, and plain text whose columns need a font of fixed width.
    pub fn hover(&self, source: &Rc<Source>, offset: usize) -> Option<(Range<usize>, String)> {
        let (range, target) = self.target_at(source, offset)?;
        let text = match target {
            Target::Box(it) => self.about_box(&it),
            Target::Field(it, field) => {
                let number = 1 + fields::declared(&it).iter().position(|other| *other == field)?;
                format!("Field {number} of {}", describe::label(&it))
            }
            Target::Port(it, port) => about_port(&it, &port),
            Target::Class(it) => self.reference(&it)?,
            Target::Abstraction(file) => describe::abstraction(&file),
            Target::Name(mention) => self.about_name(source, &mention),
            Target::Selector(accepted) => {
                format!("{}\n{}", accepted.usage, paragraph(&accepted.meaning))
            }
            Target::Attribute(name) => {
                format!("{name}\n{}", attributes::MEANINGS.iter().find(|it| it.0 == name)?.1)
            }
        };
        Some((range, text.trim_end().into()))
    }

    fn about_box(&self, it: &BoxRef) -> String {
        let written = it.written();
        if written.kind == BoxKind::Subpatch {
            return describe::canvas(&it.source, Some(it.index));
        }
        let name = it.name().unwrap_or_default();
        let head = format!("{name} = {}\n{}", describe::label(it), paragraph(&written.comment));
        let port = written.port_side().and_then(|side| {
            let number =
                it.source.port_boxes(written.canvas, side).iter().position(|port| port.is(it))?;
            Some(format!("From outside, it is {side} {number}."))
        });
        format!("{head}\n{}", port.or_else(|| self.reference(it)).unwrap_or_default())
    }

    fn about_name(&self, source: &Rc<Source>, mention: &Mention) -> String {
        let usages = Usages::of(&mut Mentions::new(self), source, mention);
        let places = |role| {
            let mut all = Vec::from_iter(usages.with_role(role).map(|it| it.location().label()));
            all.dedup();
            match all.len() {
                0 => "none".into(),
                1..=MAX_PLACES => all.join(", "),
                count => {
                    format!("{} and {} more", all[..MAX_PLACES].join(", "), count - MAX_PLACES)
                }
            }
        };
        let [defined, used] = match usages.namespace {
            Namespace::Message => ["Receivers", "Senders"],
            _ => ["Definitions", "Uses"],
        };
        let more = match &mention.name {
            name if is_local(name) => " Each copy of this file has its own.",
            name if name.starts_with('/') => " It is an OSC address too.",
            _ => "",
        };
        paragraph(&format!(
            "`{}` is {}.{more}\n{defined}: {}\n{used}: {}",
            mention.name,
            usages.namespace.noun(),
            places(Role::Definition),
            places(Role::Use)
        ))
    }
}

fn about_port(it: &BoxRef, Port { side, number, name, meaning, methods }: &Port) -> String {
    let name = name.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
    let mut text =
        format!("{} {side} {number}{name}\n{}\n", describe::label(it), paragraph(meaning));
    text.extend(Accepted::all_of(methods).map(|one| columns(&one.usage, 2, &one.meaning)));
    text
}
