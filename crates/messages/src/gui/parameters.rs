//! The box that every patch has for its parameters. Presets and MIDI learn act through its
//! messages, so a recorded score replays them.

use super::parameter::{Parameter, control_of};
use super::parameter_range::ParameterRange;
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::{LEARNED, PARAMETER, PRESET_SAVE, PRESET_VALUES};
use santoor_runtime::{Reading, World};

const GLIDE_STEP_MS: f64 = 4.0;
const SPARE_BINDINGS: usize = 128;
/// The inlets before those that monitor send names.
const OWN_INLETS: usize = 5;

#[derive(Clone, Copy)]
struct Binding {
    name: Symbol,
    controller: f32,
    channel: f32,
}

state_fields!(Binding { name, controller, channel });

#[derive(Clone, Copy)]
struct Glide {
    name: Symbol,
    path: ParameterRange,
    start: Time,
    ms: f64,
    /// If the control has another value by the next step, something else has taken it over.
    last: f64,
}

state_fields!(Glide { name, start, ms, last });

pub struct Parameters {
    controls: Box<[NodeId]>,
    /// Those that only send their name. They follow what others send to it.
    senders: Box<[NodeId]>,
    bindings: StateCell<Vec<Binding>>,
    glides: StateCell<Vec<Glide>>,
    learning: Cell<Option<Symbol>>,
}

class! {
    /// The receivers under `/santoor/` for parameters, presets and MIDI learn.
    Parameters as "#parameters" {
        new();
        inlets {
            /// `/santoor/parameter NAME VALUE MS` moves a control, gliding if MS is given.
            parameter: Hidden {
                /// The name, the value and the time.
                anything(message: Message) => set,
            }
            /// `/santoor/learn NAME` waits for a controller, and `NAME CONTROLLER CHANNEL` names one.
            learn: Hidden {
                /// The name, and perhaps the controller and the channel.
                anything(message: Message) => learn,
            }
            /// `/santoor/unlearn NAME` frees one parameter, or with no name all.
            unlearn: Hidden {
                /// The name.
                anything(message: Message) => unlearn,
            }
            /// `/santoor/preset/save NAME`.
            save: Hidden {
                /// The name of the preset.
                anything(message: Message) => save,
            }
            /// MIDI controllers.
            controllers: Hidden {
                /// The number, the value and the channel.
                anything(message: Message) => control_change,
            }
            /// The send names of controls that receive none.
            monitored: Hidden[sender_count] {
                /// The value.
                anything(message: Message, nth: Nth) => monitor,
            }
        }
        state { bindings, glides, learning }
        hooks { tick: glide }
    }
}

/// The first word as a name, which may look like a number, and the numbers after it.
fn named<const N: usize>(cx: &NodeContext, message: Message) -> Option<(Symbol, [Option<f64>; N])> {
    let (first, rest) = message.as_list();
    let mut text = cx.string();
    let name = first?.symbol().or_else(|| {
        std::fmt::write(&mut *text, format_args!("{}", cx.show(first.as_slice()))).ok()?;
        Some(cx.intern(&text))
    })?;
    let number = |index: usize| match rest.get(index) {
        Some(Atom::Float(value)) if value.is_finite() => Some(*value),
        _ => None,
    };
    Some((name, std::array::from_fn(number)))
}

/// Fills in the state of each parameter.
pub fn read_parameters(world: &World, readings: &mut [(NodeId, Reading)]) {
    let host = world.host();
    let Some((_, all)) = host.find::<Parameters>(const { Symbol::of(PARAMETER) }) else { return };
    for (id, reading) in readings {
        if let Some(parameter) =
            world.node(*id).and_then(|node| Parameter::of(NodeContext { world, node }))
        {
            let bindings = all.bindings.read(&host);
            let binding = bindings.iter().find(|binding| binding.name == parameter.name);
            *reading = Reading {
                value: parameter.value(),
                controller: binding.map(|binding| [binding.controller, binding.channel]),
                is_learning: all.learning.get() == Some(parameter.name),
            };
        }
    }
}

impl Parameters {
    fn new(build_cx: &mut BuildContext) -> Self {
        for (inlet, address) in
            [PARAMETER, "/santoor/learn", "/santoor/unlearn", PRESET_SAVE].iter().enumerate()
        {
            build_cx.listen(build_cx.intern(address), inlet);
        }
        build_cx.listen_to_midi(Midi::Control, 4);
        let world = build_cx.world;
        let controls = Vec::from_iter(
            world
                .nodes()
                .map(|node| NodeContext { world, node })
                .filter(|node_cx| control_of(*node_cx).is_some()),
        );
        let mut senders = Vec::new();
        for Parameter { name, cx: node_cx, control, .. } in
            controls.iter().filter_map(|node_cx| Parameter::of(*node_cx))
        {
            if control.addresses()[0] != Some(name) {
                build_cx.monitor(name, OWN_INLETS + senders.len());
                senders.push(node_cx.node.id);
            }
        }
        Self {
            bindings: StateCell::new(Vec::with_capacity(controls.len() + SPARE_BINDINGS)),
            glides: StateCell::new(Vec::with_capacity(controls.len())),
            controls: controls.iter().map(|node_cx| node_cx.node.id).collect(),
            senders: senders.into(),
            learning: Cell::new(None),
        }
    }

    fn sender_count(&self) -> usize {
        self.senders.len()
    }

    fn all<'a>(&'a self, cx: NodeContext<'a>) -> impl Iterator<Item = Parameter<'a>> {
        let (world, controls) = (
            cx.world,
            if cx.spend_on_moving(self.controls.len()) { &self.controls[..] } else { &[] },
        );
        controls
            .iter()
            .filter_map(move |&id| Parameter::of(NodeContext { world, node: world.node(id)? }))
    }

    /// A first slash makes no difference.
    fn find<'a>(&'a self, cx: NodeContext<'a>, name: Symbol) -> Option<Parameter<'a>> {
        let is_alike = |other: Symbol| {
            cx.text(other).trim_start_matches('/') == cx.text(name).trim_start_matches('/')
        };
        let found = self.all(cx).find(|parameter| parameter.name == name);
        let found = found.or_else(|| self.all(cx).find(|parameter| is_alike(parameter.name)));
        if found.is_none() {
            let name = cx.text(name);
            cx.warn(format_args!(
                "there is no parameter `{}`; give a control that receive name",
                name.escape_debug()
            ));
        }
        found
    }

    fn move_all(&self, cx: &mut MessageContext, name: Symbol, value: f64) {
        self.all(**cx)
            .filter(|parameter| parameter.name == name)
            .for_each(|parameter| parameter.move_to(cx, value));
    }

    fn set(&self, cx: &mut MessageContext, message: Message) {
        let Some((name, [value, ms])) = named(cx, message) else {
            return cx.error("write `/santoor/parameter NAME VALUE`");
        };
        let Some(parameter @ Parameter { name, range, .. }) = self.find(**cx, name) else { return };
        let (last, value) = (parameter.value(), value.unwrap_or(parameter.value()));
        self.glides.edit(cx).retain(|glide| glide.name != name);
        match range.between(last, value).zip(ms.filter(|ms| *ms > 0.0)) {
            Some((path, ms)) => {
                self.glides.edit(cx).push(Glide { name, path, start: cx.now(), ms, last });
                cx.set_clock(cx.clock().unwrap_or_else(|| cx.due_in_ms(GLIDE_STEP_MS)));
            }
            None => self.move_all(cx, name, value),
        }
    }

    fn glide(&self, cx: &mut MessageContext) {
        let mut steps = cx.list();
        self.glides.edit(cx).retain_mut(|glide| {
            let fraction = (cx.now().ms_since(glide.start) / glide.ms).min(1.0);
            let is_ours = self
                .all(**cx)
                .any(|own| own.name == glide.name && own.value() as f32 == glide.last as f32);
            glide.last = glide.path.at(fraction);
            steps.extend(
                [glide.name.into(), Atom::Float(glide.last)].into_iter().filter(|_| is_ours),
            );
            is_ours && fraction < 1.0
        });
        if !self.glides.read(cx).is_empty() {
            cx.set_clock(cx.due_in_ms(GLIDE_STEP_MS));
        }
        for step in steps.chunks(2) {
            if let [Atom::Symbol(name), Atom::Float(value)] = *step {
                self.move_all(cx, name, value);
            }
        }
    }

    fn learn(&self, cx: &mut MessageContext, message: Message) {
        self.learning.set(None);
        let Some((name, [controller, channel])) = named(cx, message) else { return };
        match (self.find(**cx, name), controller) {
            (Some(Parameter { name, .. }), Some(controller)) => {
                self.bind(cx, name, controller as f32, channel.unwrap_or(1.0) as f32)
            }
            (found, _) => self.learning.set(found.map(|parameter| parameter.name)),
        }
    }

    fn bind(&self, cx: &NodeContext, name: Symbol, controller: f32, channel: f32) {
        let mut bindings = self.bindings.edit(cx);
        bindings.retain(|binding| binding.name != name);
        bindings.push(Binding { name, controller, channel });
    }

    fn unlearn(&self, cx: &mut MessageContext, message: Message) {
        let meant = named::<0>(cx, message)
            .map(|(name, _)| self.find(**cx, name).map_or(name, |found| found.name));
        self.bindings.edit(cx).retain(|binding| meant.is_some_and(|name| name != binding.name));
    }

    fn control_change(&self, cx: &mut MessageContext, message: Message) {
        let Message::List(&[Atom::Float(number), Atom::Float(value), Atom::Float(channel)]) =
            message
        else {
            return;
        };
        let source = (number as f32, channel as f32);
        if let Some(name) = self.learning.take() {
            self.bind(cx, name, source.0, source.1);
            cx.send_to(
                cx.intern(LEARNED),
                Message::List(&[name.into(), source.0.into(), source.1.into()]),
            );
        }
        let mut names = cx.list();
        names.extend(
            self.bindings
                .read(cx)
                .iter()
                .filter(|it| (it.controller, it.channel) == source)
                .map(|it| Atom::from(it.name)),
        );
        for name in names.iter().filter_map(|name| name.symbol()) {
            let range = self
                .all(**cx)
                .find(|parameter| parameter.name == name)
                .map(|parameter| parameter.range);
            if let Some(range) =
                range.filter(|range| *range != ParameterRange::Button || value >= 64.0)
            {
                self.move_all(cx, name, range.at(value / 127.0));
            }
        }
    }

    fn monitor(&self, cx: &mut MessageContext, message: Message, Nth(index): Nth) {
        let node_cx =
            cx.world.node(self.senders[index]).map(|node| NodeContext { world: cx.world, node });
        if let (Some(parameter), (Some(Atom::Float(value)), [])) =
            (node_cx.and_then(Parameter::of), message.as_list())
        {
            parameter.control.set_value(cx, value);
        }
    }

    /// Sends the host each name with its value, controller and channel. `-` stands for none.
    fn save(&self, cx: &mut MessageContext, message: Message) {
        let (mut words, none) = (cx.list(), Atom::from(cx.intern("-")));
        words.push(message.as_list().0.unwrap_or(Symbol::EMPTY.into()));
        for parameter in self.all(**cx) {
            let value = if parameter.range == ParameterRange::Button {
                none
            } else {
                Atom::Float(parameter.value())
            };
            let bound = self
                .bindings
                .read(cx)
                .iter()
                .copied()
                .find(|binding| binding.name == parameter.name);
            words.extend([parameter.name.into(), value]);
            words.extend(bound.map_or([none; 2], |binding| {
                [binding.controller, binding.channel].map(Atom::from)
            }));
        }
        cx.send_to(cx.intern(PRESET_VALUES), Message::List(&words));
    }
}
