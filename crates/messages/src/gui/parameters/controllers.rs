//! The MIDI controllers of a patch's parameters: learning them, following them, and sending values back.

use super::binding::{Binding, FINE_OFFSET};
use super::controls::{Controls, context_of, no_parameter, warn};
use crate::gui::parameter::Parameter;
use santoor_files::midi::codec::CHANNELS_PER_PORT;
use santoor_patch::atom::value::ValueRef;
use santoor_patch::preset::{Mapping, Response, Source};
use santoor_runtime::prelude::*;
use santoor_runtime::report::Direction;
use santoor_runtime::report::host_protocol::{LEARNED, UNLEARNED};

const SPARE_BINDINGS: usize = 128;
const CONTROL_CHANGE: u8 = 0xb0;

/// It never outgrows its room.
pub struct Bindings {
    pub all: Vec<Binding>,
}

state_fields!(Bindings { all }
    /// What the player has learned wins over what the author's loadbang says.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        old.all.iter().filter(|it| it.is_learned).for_each(|it| _ = self.insert(*it));
        true
    }
);

impl Bindings {
    /// False if there is no room.
    fn insert(&mut self, binding: Binding) -> bool {
        self.all.retain(|it| it.name != binding.name);
        let has_room = self.all.len() < self.all.capacity();
        self.all.extend(has_room.then_some(binding));
        has_room
    }
}

/// A parameter that waits for a controller to move.
#[derive(Clone, Copy)]
pub struct Learning {
    pub name: Symbol,
    response: Response,
}

state_fields!(Learning { name });

pub struct Controllers {
    pub bindings: StateCell<Bindings>,
    pub learning: Cell<Option<Learning>>,
}

/// Has `parse` read the words after a parameter's name.
fn parsed<T>(
    cx: &NodeContext,
    words: &[Atom],
    parse: impl FnOnce(&mut dyn Iterator<Item = ValueRef<'_>>) -> Result<T, &'static str>,
) -> Option<T> {
    let symbols = cx.world.symbols.borrow();
    let outcome = parse(&mut words.iter().map(|word| match *word {
        Atom::Float(value) => ValueRef::Number(value),
        other => ValueRef::Symbol(symbols.text(other.symbol().unwrap_or_default())),
    }));
    drop(symbols);
    outcome.inspect_err(|reason| cx.error(reason)).ok()
}

impl Controllers {
    pub fn new(controls: usize) -> Self {
        let all = Vec::with_capacity(controls + SPARE_BINDINGS);
        Self { bindings: StateCell::new(Bindings { all }), learning: Cell::new(None) }
    }

    pub fn learn(&self, cx: &NodeContext, name: Symbol, words: &[Atom]) {
        match parsed(cx, words, |words| Response::parse(words)) {
            Some((Some(source), response)) => self.keep(cx, name, Mapping { source, response }),
            Some((None, response)) => self.learning.set(Some(Learning { name, response })),
            None => {}
        }
    }

    /// What a loadbang asks for is the author's default, and is not stored as the player's choice.
    fn keep(&self, cx: &NodeContext, name: Symbol, mapping: Mapping) {
        let is_learned = !cx.world.is_loading();
        if self.bind(cx, Binding::new(name, mapping, is_learned)) && is_learned {
            let name = cx.text(name);
            let words = std::iter::once(ValueRef::Symbol(&name)).chain(mapping.words());
            cx.world.report_event(Direction::Sent, LEARNED, words);
        }
    }

    fn bind(&self, cx: &NodeContext, binding: Binding) -> bool {
        let is_bound = self.bindings.edit(cx).insert(binding);
        if !is_bound {
            warn(cx, "there is no room for another controller; send /santoor/unlearn");
        }
        is_bound
    }

    /// Takes one that was learned in an earlier run. It is kept though its parameter is gone, which an edit may bring back.
    pub fn restore(&self, cx: &NodeContext, name: Symbol, words: &[Atom]) {
        if let Some(mapping) = parsed(cx, words, |words| Mapping::parse(words)) {
            self.bind(cx, Binding::new(name, mapping, true));
        }
    }

    /// Takes one from a preset, unless its parameter or its controller has been learned otherwise.
    pub fn recall(&self, cx: &NodeContext, name: Symbol, words: &[Atom]) {
        let Some(mapping) = parsed(cx, words, |words| Mapping::parse(words)) else { return };
        let Source { controller, channel } = mapping.source;
        let bindings = self.bindings.read(cx);
        let own = bindings.all.iter().find(|it| it.name == name);
        let mut learned = bindings.all.iter().filter(|it| it.is_learned);
        let rival = own.filter(|it| it.is_learned);
        let rival =
            rival.or_else(|| learned.find(|it| it.listens_to(controller, channel))).copied();
        if own.is_some_and(|own| own.mapping == mapping) {
            return;
        }
        drop(bindings);
        let Some(Binding { name: kept, mapping: Mapping { source, .. }, .. }) = rival else {
            self.bind(cx, Binding::new(name, mapping, false));
            return;
        };
        warn(
            cx,
            format_args!(
                "`{}` keeps controller {} on channel {} as it was learned, so the preset's `learn {} {controller} {channel}` is left out; /santoor/unlearn frees it",
                cx.text(kept).escape_debug(),
                source.controller,
                source.channel,
                cx.text(name).escape_debug(),
            ),
        );
    }

    /// With no name, frees all.
    pub fn unlearn(&self, cx: &NodeContext, controls: &Controls, name: Option<Symbol>) {
        let is_bound = |name| self.bindings.read(cx).all.iter().any(|it| it.name == name);
        let name = match name.map(|name| (name, controls.parameter(*cx, name))) {
            Some((name, None)) if !is_bound(name) => {
                return no_parameter(cx, name, |message| cx.warn(message));
            }
            found => found.map(|(name, parameter)| parameter.map_or(name, |it| it.name)),
        };
        self.bindings.edit(cx).all.retain(|it| name.is_some_and(|name| name != it.name));
        if !cx.world.is_loading() {
            let name = name.map(|name| cx.text(name));
            let words = name.iter().map(|name| ValueRef::Symbol(name));
            cx.world.report_event(Direction::Sent, UNLEARNED, words);
        }
    }

    fn finish_learning(&self, cx: &NodeContext, mut controller: u8, channel: u16) {
        let Some(Learning { name, response }) = self.learning.get() else { return };
        if response.has_14_bits {
            if controller >= 2 * FINE_OFFSET {
                return cx.warn(format_args!(
                    "controller {controller} cannot have 14 bits; move another"
                ));
            }
            controller %= FINE_OFFSET;
        }
        self.learning.set(None);
        self.keep(cx, name, Mapping { source: Source { controller, channel }, response });
    }

    pub fn follow(
        &self,
        cx: &mut MessageContext,
        controls: &Controls,
        [controller, byte]: [u8; 2],
        channel: u16,
    ) {
        self.finish_learning(cx, controller, channel);
        let listens = |binding: &Binding| binding.listens_to(controller, channel);
        self.visit(cx, controls, listens, |cx, index, parameter| {
            let Parameter { name, range, .. } = parameter;
            let value = self.bindings.edit(cx).all[index].answer(
                [controller, byte],
                cx.now(),
                range,
                parameter.value(),
            );
            let Some(value) = value else { return };
            controls.move_all(cx, name, value);
            if let Some(own) =
                self.bindings.edit(cx).all.get_mut(index).filter(|it| it.name == name)
            {
                own.has_moved_to(range, parameter.value());
            }
        });
    }

    pub fn has_feedback(&self, cx: &NodeContext) -> bool {
        self.bindings.read(cx).all.iter().any(|it| it.mapping.response.has_feedback)
    }

    pub fn send_feedback(&self, cx: &mut MessageContext, controls: &Controls) {
        let wants = |binding: &Binding| binding.mapping.response.has_feedback;
        self.visit(cx, controls, wants, |cx, index, parameter| {
            let mut bindings = self.bindings.edit(cx);
            let binding = &mut bindings.all[index];
            let Mapping { source: Source { controller, channel }, response } = binding.mapping;
            let news = binding.feedback(cx.now(), parameter.range, parameter.value());
            drop(bindings);
            let Some((coarse, fine)) = news else { return };
            let per_port = u16::from(CHANNELS_PER_PORT);
            let port = response.feedback_port.map_or((channel - 1) / per_port, |port| port - 1);
            let status = CONTROL_CHANGE | ((channel - 1) % per_port) as u8;
            cx.send_midi(port.into(), &[status, controller, coarse]);
            if let Some(fine) = fine {
                cx.send_midi(port.into(), &[status, controller + FINE_OFFSET, fine]);
            }
        });
    }

    /// Calls `visit` with the index and the parameter of each binding that is wanted. It may send, and so change them.
    fn visit(
        &self,
        cx: &mut MessageContext,
        controls: &Controls,
        is_wanted: impl Fn(&Binding) -> bool,
        mut visit: impl FnMut(&mut MessageContext, usize, Parameter),
    ) {
        let (own_cx, count) = (**cx, self.bindings.read(cx).all.len());
        for index in 0..if cx.spend_on_moving(count) { count } else { 0 } {
            let mut bindings = self.bindings.edit(cx);
            let Some(binding) = bindings.all.get_mut(index).filter(|it| is_wanted(it)) else {
                continue;
            };
            let known = binding.node.and_then(|id| Parameter::of(context_of(own_cx, id)?));
            let parameter = known.filter(|it| it.name == binding.name);
            let parameter = parameter
                .or_else(|| controls.parameters(own_cx).find(|it| it.name == binding.name));
            binding.node = parameter.map(|it| it.cx.node.id);
            drop(bindings);
            parameter.inspect(|parameter| visit(cx, index, *parameter));
        }
    }
}
