//! The ports of a box, and the messages that they take.

use crate::messages::Message;
use crate::outline::BoxKind;
use crate::source::{BoxRef, Location, Source};
use crate::workspace::Workspace;
use crate::{classes, describe};
use santoor_inspect::check::{build, searching};
use santoor_inspect::reference::usage;
use santoor_patch::Side;
use santoor_runtime::class::table::Method;
use std::rc::Rc;

pub struct Port {
    pub side: Side,
    pub number: usize,
    pub name: Option<String>,
    pub meaning: String,
    pub methods: &'static [Method],
}

/// A message that an inlet takes.
pub struct Accepted {
    pub selector: String,
    pub usage: String,
    pub meaning: String,
    /// The argument of a `[route]` that takes it.
    pub key: Option<Location>,
}

impl Accepted {
    pub fn all_of(methods: &[Method]) -> impl Iterator<Item = Self> {
        methods.iter().filter(|method| method.selector != "anything").map(|method| Self {
            selector: method.selector.into(),
            usage: usage(method.selector, method.arguments),
            meaning: method.doc.into(),
            key: None,
        })
    }
}

impl Workspace {
    pub(crate) fn ports(&self, it: &BoxRef, side: Side) -> Vec<Port> {
        let Some((source, canvas)) = self.inside(it) else {
            return self.ports_of_class(it, side).unwrap_or_default();
        };
        let ports = source.port_boxes(canvas, side).into_iter().enumerate();
        Vec::from_iter(ports.map(|(number, port)| {
            let (name, meaning) = (port.name().map(String::from), describe::port_meaning(&port));
            Port { side, number, name, meaning, methods: &[] }
        }))
    }

    /// Only making a box tells how many ports its arguments give it. It is made alone, as its patch may not load.
    fn ports_of_class(&self, it: &BoxRef, side: Side) -> Option<Vec<Port>> {
        let (source, alone) = (&it.source, it.alone());
        let settings = searching(&self.search_folders(source));
        let world = self.with_texts(Some(&alone), || build(&source.path, &settings)).ok()?;
        let item = world.loader.read(&source.path)?.root.items.first()?;
        let node = world.root().nodes(&world).next()?;
        let (signature, shape) = (node.port_signature(&world, item), node.shape());
        let rows = if side == Side::Inlet { &shape.inlets } else { &shape.outlets };
        let ports = signature.side(side).iter().zip(rows).enumerate();
        Some(Vec::from_iter(ports.map(|(number, (port, (_, row)))| {
            let meaning = format!("{}{}", if port.is_signal { "Signal. " } else { "" }, row.doc);
            Port { side, number, name: port.name.clone(), meaning, methods: row.methods }
        })))
    }

    /// What the inlets take that a message comes to. `family` has the files whose receivers count.
    pub(crate) fn accepted(
        &self,
        sender: &BoxRef,
        message: &Message,
        family: &[Rc<Source>],
    ) -> Vec<Accepted> {
        let hosts = match message.receiver.and_then(|name| name.word.symbol()) {
            Some("pd") => Some("#pd"),
            name => name.filter(|name| name.starts_with("pd-")).map(|_| "#canvas"),
        };
        let methods = hosts.and_then(classes::named).map_or(&[][..], classes::methods);
        let mut all = Vec::from_iter(Accepted::all_of(methods));
        for (target, inlet) in self.arrivals(sender, message, family) {
            let written = target.written();
            if written.head() == Some("route") && inlet == 0 {
                all.extend(written.words[1..].iter().filter_map(|token| {
                    let selector = token.word.symbol()?.to_owned();
                    let meaning = format!("Taken by {}.", describe::label(&target));
                    let key = Some(target.source.at(&token.range));
                    Some(Accepted { usage: selector.clone(), selector, meaning, key })
                }));
                continue;
            }
            let class = match written.kind {
                BoxKind::Array => classes::named("array define"),
                BoxKind::Message => classes::named("#message"),
                _ if self.instance(&target).is_some_and(|instance| instance.word == 0) => None,
                _ => classes::of(written).map(|(class, _)| class),
            };
            // A row that stands for several inlets goes on as far as they do.
            let rows = class.map_or(&[][..], |class| class.inlets);
            let row = rows.iter().take(inlet + 1).find(|row| row.counted).or(rows.get(inlet));
            all.extend(row.into_iter().flat_map(|row| Accepted::all_of(row.methods)));
        }
        all
    }
}
