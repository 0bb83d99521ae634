//! What the word under the cursor stands for.

use crate::mentions::Mentions;
use crate::names::{Form, Mention};
use crate::outline::{BoxKind, End, touches};
use crate::ports::{Accepted, Port};
use crate::source::{BoxRef, Source};
use crate::workspace::Workspace;
use crate::{classes, fields, messages};
use std::ops::Range;
use std::rc::Rc;

pub enum Target {
    /// A box by its name, which for an `[inlet]` or `[outlet]` is that of a port outside.
    Box(BoxRef),
    /// With the place of its name after `@fields`.
    Field(BoxRef, Range<usize>),
    /// One whose name is its class's, or that is given by its number.
    Port(BoxRef, Port),
    /// The word of a box that names its class.
    Class(BoxRef),
    Abstraction(Rc<Source>),
    Name(Mention),
    Selector(Accepted),
    Attribute(String),
}

type Found = Option<(Range<usize>, Target)>;

impl Workspace {
    pub(crate) fn target_at(&self, source: &Rc<Source>, offset: usize) -> Found {
        let at_end = |end: &End| {
            let it = source.box_at(end.target?);
            let touched =
                |part: &Option<Range<usize>>| part.clone().filter(|it| touches(it, offset));
            match (touched(&end.name), touched(&end.port)) {
                (Some(name), _) => Some((name, Target::Box(it))),
                (_, Some(port)) => Some((port.clone(), self.port(it, end, source.slice(&port))?)),
                _ => None,
            }
        };
        let in_chain = source.outline().ends.iter().find_map(at_end);
        in_chain.or_else(|| source.boxes().find_map(|it| self.target_in_box(it, offset)))
    }

    fn port(&self, it: BoxRef, end: &End, name: &str) -> Option<Target> {
        let number = name.parse::<usize>().ok();
        if let Some((source, canvas)) = self.inside(&it).filter(|_| number.is_none()) {
            let mut ports = end.sides().flat_map(|side| source.port_boxes(canvas, side));
            return ports.find(|port| port.name() == Some(name)).map(Target::Box);
        }
        if let Some(field) = field_named(&it, name) {
            return Some(Target::Field(it, field));
        }
        let port = (end.sides().flat_map(|side| self.ports(&it, side)))
            .find(|port| Some(port.number) == number || port.name.as_deref() == Some(name))?;
        Some(Target::Port(it, port))
    }

    fn target_in_box(&self, it: BoxRef, offset: usize) -> Found {
        let (source, written) = (&it.source, it.written());
        if let Some(name) = written.name.clone().filter(|name| touches(name, offset)) {
            return Some((name, Target::Box(it)));
        }
        if let Some(attribute) = (written.attributes.iter())
            .find(|it| touches(&it.range, offset) && source.slice(&it.range) == it.name)
        {
            return Some((attribute.range.clone(), Target::Attribute(attribute.name.clone())));
        }
        let (index, token) = written
            .all_words()
            .enumerate()
            .find(|it| touches(&it.1.range, offset) && it.1.name().is_some())?;
        let mut fields = fields::declared(&it).into_iter().chain(fields::used(&it));
        if let Some(range) = fields.find(|name| touches(name, offset))
            && let Some(field) = field_named(&it, source.slice(&range))
        {
            return Some((range, Target::Field(it, field)));
        }
        let here =
            Mentions::new(self).in_box(&it).into_iter().filter(|it| touches(&it.range, offset));
        if let Some(mention) = here.min_by_key(|mention| mention.form == Form::Built) {
            return Some((mention.range.clone(), Target::Name(mention)));
        }
        let range = token.range.clone();
        if written.kind == BoxKind::Message {
            let is_first =
                |it: &messages::Message| it.words.first().is_some_and(|it| it.range == range);
            let message = messages::split(&written.words).into_iter().find(is_first)?;
            let accepted = self.accepted(&it, &message, &self.family(source));
            let same =
                accepted.into_iter().find(|one| Some(&*one.selector) == token.word.symbol())?;
            return Some((range, Target::Selector(same)));
        }
        written.head()?;
        match self.instance(&it).filter(|instance| instance.word == index) {
            Some(instance) => Some((range, Target::Abstraction(instance.source))),
            None => {
                let class_words = classes::of(written).map_or(1, |(_, words)| words);
                (index < class_words).then_some((range, Target::Class(it)))
            }
        }
    }
}

fn field_named(it: &BoxRef, name: &str) -> Option<Range<usize>> {
    fields::declared(it).into_iter().find(|field| it.source.slice(field) == name)
}
