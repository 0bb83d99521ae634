//! Points telemetry at one wire. A message wire is followed by one more wire, to a hidden node.

use crate::class::declare::class;
use crate::model::{BuildContext, MessageContext, World};
use crate::parts::canvas::Canvas;
use crate::parts::telemetry::{Source, TelemetryRequest};
use santoor_patch::atom::{Atom, Message};
use std::fmt::Write;

const MAX_SHOWN_ATOMS: usize = 32;

struct WireProbe;

class! {
    /// Records what passes the message wire that telemetry asks for.
    WireProbe as "#probe" {
        new();
        inlets {
            /// That wire.
            wire: Hidden {
                /// Is recorded.
                anything(message: Message) => note,
            }
        }
    }
}

impl WireProbe {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn note(&self, cx: &mut MessageContext, message: Message) {
        let (mut words, mut line) = (cx.list(), cx.string());
        let (first, rest) = message.as_list();
        if !matches!((message, first), (Message::Other(..), _) | (_, Some(Atom::Float(_)))) {
            words.push(
                cx.intern(if first.is_some() && rest.is_empty() {
                    "symbol"
                } else if first.is_some() {
                    "list"
                } else {
                    "bang"
                })
                .into(),
            );
        }
        words.extend(first.iter().chain(rest).take(MAX_SHOWN_ATOMS));
        // Writing to a string cannot fail.
        let _ = writeln!(line, "{}", cx.show(&words));
        cx.world.telemetry.note(|TelemetryRequest { messages, .. }| {
            if line.len() <= messages.capacity() - messages.len() {
                messages.push_str(&line);
            }
        });
    }
}

impl World {
    pub(crate) fn add_wire_probe(&self) {
        if self.settings.internal.is_inspectable {
            let probe = self.host().add_hidden_node(self.root(), Box::new(WireProbe));
            self.telemetry.probe.set(probe.map(|probe| probe.id));
        }
    }

    /// Starts filling this request, or with `None` stops. The last request is left in its place.
    pub fn swap_telemetry(&self, request: &mut Option<Box<TelemetryRequest>>) {
        let telemetry = &self.telemetry;
        let found = request.as_ref().and_then(|request| self.outlet_at(&request.route));
        let tapped = |is_signal| found.filter(|found| found.1 == is_signal).map(|found| found.0);
        telemetry.tapped_signal.set(tapped(true));
        self.move_wire_probe(telemetry.tapped_messages.replace(tapped(false)), tapped(false));
        telemetry.is_on.set(request.is_some());
        telemetry.logs_input.set(request.as_ref().is_some_and(|request| request.logs_input));
        std::mem::swap(request, &mut telemetry.request.borrow_mut());
    }

    /// With whether it gives a signal.
    fn outlet_at(&self, route: &[usize]) -> Option<(Source, bool)> {
        let (subpatches, &[index, outlet]) = route.split_last_chunk()?;
        let child = |canvas: &Canvas, index: usize| self.node(*canvas.boxes.borrow().get(index)?);
        let inside = |canvas, index: &usize| child(canvas, *index)?.canvases(self).next();
        let node = child(subpatches.iter().try_fold(self.root(), inside)?, index)?;
        if node.shape().outlets.get(outlet)?.0.is_signal() {
            return Some(((node.id, outlet), true));
        }
        let (node, outlet) = node.through_port(self, outlet, |canvas| &canvas.outlets);
        Some(((node.id, outlet), false))
    }

    fn move_wire_probe(&self, from: Option<Source>, to: Option<Source>) {
        let Some(probe) = self.telemetry.probe.get().filter(|_| from != to) else { return };
        let found =
            |source: Option<Source>| source.and_then(|(id, outlet)| Some((self.node(id)?, outlet)));
        found(from).inspect(|(node, outlet)| self.remove_wire(node, *outlet, probe, 0));
        found(to).and_then(|(node, outlet)| self.add_wire(node, outlet, probe, 0));
    }
}
