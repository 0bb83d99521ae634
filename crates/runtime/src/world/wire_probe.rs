//! Points telemetry at some outlets. One that sends messages gets one more wire, to a hidden node.

use crate::class::declare::class;
use crate::model::{BuildContext, MessageContext, World};
use crate::parts::tap::{MAX_TAPS, Source, Tap, TapState};
use crate::parts::telemetry::TelemetryRequest;
use crate::prelude::Nth;
use santoor_patch::atom::Message;

struct WireProbe;

class! {
    /// Records what passes the message wires that telemetry asks for.
    WireProbe as "#probe" {
        new();
        inlets {
            /// One for each tap.
            wire: Hidden[count] {
                /// Is recorded.
                anything(message: Message, nth: Nth) => note,
            }
        }
    }
}

impl WireProbe {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn count(&self) -> usize {
        MAX_TAPS
    }

    fn note(&self, cx: &mut MessageContext, message: Message, Nth(tap): Nth) {
        let world = cx.world;
        world.telemetry.note(|request| {
            if let Some(Tap { messages, .. }) = request.taps.get_mut(tap) {
                messages.add(world.now(), message, &world.symbols.borrow());
            }
        });
    }
}

impl World {
    pub(crate) fn add_wire_probe(&self) {
        if self.settings.internal.is_inspectable {
            let probe = self.host().add_hidden_node(self.root(), Box::new(WireProbe));
            self.telemetry.probe.set(probe.map(|probe| probe.id));
            // An outlet's second wire takes two.
            self.reserve_links(2 * MAX_TAPS);
        }
    }

    /// Starts filling this request, or with `None` stops. The last request is left in its place.
    /// No cascade may be under way.
    pub fn swap_telemetry(&self, request: &mut Option<Box<TelemetryRequest>>) {
        let telemetry = &self.telemetry;
        telemetry.taps_signals.set(false);
        for index in 0..MAX_TAPS {
            let source = request.as_ref().and_then(|it| Some(it.taps.get(index)?.source));
            let sends = source.is_some_and(|source| self.state_of(source) == TapState::Messages);
            let signal = source.filter(|_| !sends);
            telemetry.tapped_signals[index].set(signal);
            telemetry.taps_signals.update(|taps| taps || signal.is_some());
            self.move_wire_probe(index, source.filter(|_| sends));
        }
        telemetry.is_on.set(request.is_some());
        telemetry.logs_input.set(request.as_ref().is_some_and(|request| request.logs_input));
        std::mem::swap(request, &mut telemetry.request.borrow_mut());
        for tap in request.iter_mut().flat_map(|filled| &mut filled.taps) {
            tap.state = self.state_of(tap.source);
        }
    }

    fn state_of(&self, source @ (id, outlet): Source) -> TapState {
        let Some(node) = self.node(id).filter(|node| !node.is_deleted.get()) else {
            return TapState::NoBox;
        };
        match node.shape().outlets.get(outlet).filter(|(kind, _)| !kind.is_hidden()) {
            None => TapState::NoOutlet,
            Some((kind, _)) if !kind.is_signal() => TapState::Messages,
            Some(_) if !self.is_dsp_on() => TapState::DspOff,
            Some(_) => {
                let plan = self.plan.plan.borrow();
                plan.as_ref().map_or(TapState::Unwired, |plan| plan.state_of(source))
            }
        }
    }

    fn move_wire_probe(&self, inlet: usize, to: Option<Source>) {
        let sender = |(id, outlet): Source| {
            Some(self.node(id)?.through_port(self, outlet, |canvas| &canvas.outlets))
        };
        let to = to.and_then(sender).map(|(node, outlet)| (node.id, outlet));
        let from = self.telemetry.probed[inlet].replace(to);
        let Some(probe) = self.telemetry.probe.get().filter(|_| from != to) else { return };
        if let Some((node, outlet)) = from.and_then(sender) {
            self.remove_wire(node, outlet, probe, inlet);
            self.free_unused_links(node, outlet);
        }
        // It fires first, so that a message is recorded before those that it causes.
        to.and_then(sender)
            .and_then(|(node, outlet)| self.prepend_wire(node, outlet, probe, inlet));
    }
}
