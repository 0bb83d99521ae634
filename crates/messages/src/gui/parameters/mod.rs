//! The box that every patch has for its parameters. Presets and MIDI learn act through its
//! messages, so a recorded score replays them.

mod binding;
mod capture;
mod controllers;
pub(super) mod controls;
mod included;
mod label;
mod places;

use super::parameter::Parameter;
use super::parameter_range::ParameterRange;
use capture::{Capturer, Key};
use controllers::Controllers;
use controls::{Controls, context_of, no_parameter, warn};
use included::Included;
use places::Kind;
use santoor_patch::preset::is_place;
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::{
    LEARN, PARAMETER, PRESET_INCLUDE, PRESET_RECALL, PRESET_SAVE, PRESET_VALUES, UNLEARN,
};
use santoor_runtime::{Reading, World};

pub(super) const GLIDE_STEP_MS: f64 = 4.0;
/// A MIDI cable carries twenty controllers in this time.
const FEEDBACK_MS: f64 = 20.0;
/// The inlets before those that monitor send names.
const OWN_INLETS: usize = 7;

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
    controls: Controls,
    /// Those that only send their name. They follow what others send to it.
    senders: Box<[NodeId]>,
    controllers: Controllers,
    included: Included,
    glides: StateCell<Vec<Glide>>,
    next_feedback: Cell<Time>,
    captured_values: StateCell<Vec<(Key, f64)>>,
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
                /// The name, perhaps the controller and the channel, and any options.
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
            /// `/santoor/preset/include NAME...` adds arrays and texts to presets.
            include: Hidden {
                /// Their names.
                anything(message: Message) => include,
            }
            /// The lines of a preset, from the controller.
            recall: Hidden {
                /// The kind of line, a name, and the rest.
                anything(message: Message) => recall,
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
        state { controllers.bindings, controllers.learning, included.names, glides }
        hooks { tick: tick }
    }
}

/// The first word as a name, which may look like a number, and the words after it.
pub(super) fn named<'a>(cx: &NodeContext, message: Message<'a>) -> Option<(Symbol, &'a [Atom])> {
    let (first, rest) = message.as_list();
    let mut text = cx.string();
    let name = first?.symbol().or_else(|| {
        std::fmt::write(&mut *text, format_args!("{}", cx.show(first.as_slice()))).ok()?;
        Some(cx.intern(&text))
    })?;
    Some((name, rest))
}

fn finite(word: Option<&Atom>) -> Option<f64> {
    if let Some(&Atom::Float(value)) = word { value.is_finite().then_some(value) } else { None }
}

fn parameters_of(world: &World) -> Option<&Parameters> {
    world.builtin_nodes().find_map(|node| node.get())
}

pub(super) fn controls_of(cx: NodeContext<'_>) -> Option<&Controls> {
    Some(&cx.find::<Parameters>(const { Symbol::of(PARAMETER) })?.1.controls)
}

/// The names by which presets know the boxes that have none of their own.
pub fn place_names(world: &World) -> Vec<String> {
    let places = parameters_of(world).into_iter().flat_map(|it| &it.controls.places.all);
    places.map(|place| place.name.to_string()).collect()
}

/// Every control that is a parameter. Several may have one name. It costs the patch none of its budget.
pub fn parameters(world: &World) -> impl Iterator<Item = Parameter<'_>> {
    let nodes = parameters_of(world).into_iter().flat_map(|it| &it.controls.nodes);
    nodes.filter_map(|&id| Parameter::of(context_of(world.host(), id)?))
}

/// Fills in the state of each parameter.
pub fn read_parameters(world: &World, readings: &mut [(NodeId, Reading)]) {
    let host = world.host();
    let Some((_, all)) = host.find::<Parameters>(const { Symbol::of(PARAMETER) }) else { return };
    let Controllers { bindings, learning } = &all.controllers;
    for (id, reading) in readings {
        if let Some(parameter) = context_of(host, *id).and_then(Parameter::of) {
            let bindings = bindings.read(&host);
            let binding = bindings.all.iter().find(|binding| binding.name == parameter.name);
            let source = binding.map(|binding| binding.mapping.source);
            *reading = Reading {
                value: parameter.value(),
                kind: Some(parameter.range.kind()),
                ends: parameter.range.ends().unwrap_or_default(),
                controller: source.map(|it| [it.controller.into(), it.channel.into()]),
                is_learning: learning.get().is_some_and(|it| it.name == parameter.name),
            };
        }
    }
}

impl Parameters {
    fn new(cx: &mut BuildContext) -> Self {
        let addresses = [PARAMETER, LEARN, UNLEARN, PRESET_SAVE, PRESET_INCLUDE];
        for (inlet, address) in addresses.iter().enumerate() {
            cx.listen(cx.intern(address), inlet);
        }
        cx.bind(cx.intern(PRESET_RECALL), addresses.len());
        cx.listen_to_midi(Midi::Control, addresses.len() + 1);
        cx.intern(PRESET_VALUES);
        let (controls, mut senders) = (Controls::of(**cx), Vec::new());
        for parameter in
            controls.nodes.iter().filter_map(|&id| Parameter::of(context_of(**cx, id)?))
        {
            if parameter.control.addresses()[0] != Some(parameter.name) {
                cx.monitor(parameter.name, OWN_INLETS + senders.len());
                senders.push(parameter.cx.node.id);
            }
        }
        let count = controls.nodes.len();
        Self {
            controls,
            senders: senders.into(),
            controllers: Controllers::new(count),
            included: Included::new(),
            glides: StateCell::new(Vec::with_capacity(count)),
            next_feedback: Cell::default(),
            // A control with a place may be given a name too.
            captured_values: StateCell::new(Vec::with_capacity(2 * count)),
        }
    }

    fn sender_count(&self) -> usize {
        self.senders.len()
    }

    /// If there is none, that is reported.
    fn find<'a>(&'a self, cx: NodeContext<'a>, name: Symbol) -> Option<Parameter<'a>> {
        let found = self.controls.parameter(cx, name);
        if found.is_none() {
            no_parameter(&cx, name, |message| cx.warn(message));
        }
        found
    }

    fn set(&self, cx: &mut MessageContext, message: Message) {
        let Some((name, words)) = named(cx, message) else {
            return cx.error("write `/santoor/parameter NAME VALUE`");
        };
        if let Some(parameter) = self.find(**cx, name) {
            self.move_to(cx, parameter, words);
        }
    }

    /// The words are the value and the time of the glide.
    fn move_to(&self, cx: &mut MessageContext, parameter: Parameter, words: &[Atom]) {
        let (Parameter { name, range, .. }, last) = (parameter, parameter.value());
        let (value, ms) = (finite(words.first()).unwrap_or(last), finite(words.get(1)));
        self.end_glide(cx, name);
        match range.between(last, value).zip(ms.filter(|ms| *ms > 0.0)) {
            Some((path, ms)) => {
                self.glides.edit(cx).push(Glide { name, path, start: cx.now(), ms, last });
                self.keep_clock(cx);
            }
            None => self.controls.move_all(cx, name, value),
        }
    }

    fn end_glide(&self, cx: &NodeContext, name: Symbol) {
        self.glides.edit(cx).retain(|glide| glide.name != name);
    }

    /// Has the clock run for as long as there is a glide or feedback.
    fn keep_clock(&self, cx: &NodeContext) {
        let ms = match self.glides.read(cx).is_empty() {
            false => GLIDE_STEP_MS,
            true if self.controllers.has_feedback(cx) => FEEDBACK_MS,
            true => return,
        };
        if cx.clock().is_none_or(|due| due.time > cx.now().plus_ms(ms)) {
            cx.set_clock(cx.due_in_ms(ms));
        }
    }

    fn tick(&self, cx: &mut MessageContext) {
        let mut steps = cx.list();
        self.glides.edit(cx).retain_mut(|glide| {
            let fraction = (cx.now().ms_since(glide.start) / glide.ms).min(1.0);
            let mut controls = self.controls.named(**cx, glide.name);
            let is_ours = controls.any(|own| own.value() as f32 == glide.last as f32);
            glide.last = glide.path.at(fraction);
            steps.extend(
                [glide.name.into(), Atom::Float(glide.last)].into_iter().filter(|_| is_ours),
            );
            is_ours && fraction < 1.0
        });
        cx.stop_clock();
        self.keep_clock(cx);
        for step in steps.chunks(2) {
            if let [Atom::Symbol(name), Atom::Float(value)] = *step {
                self.controls.move_all(cx, name, value);
            }
        }
        if cx.now() >= self.next_feedback.get() {
            // A little early, so that no rounding makes it miss a tick.
            self.next_feedback.set(cx.now().plus_ms(FEEDBACK_MS - 1.0));
            self.controllers.send_feedback(cx, &self.controls);
        }
    }

    fn learn(&self, cx: &mut MessageContext, message: Message) {
        self.controllers.learning.set(None);
        if let Some((name, words)) = named(cx, message)
            && let Some(parameter) = self.find(**cx, name)
        {
            self.controllers.learn(cx, parameter.name, words);
            self.keep_clock(cx);
        }
    }

    fn unlearn(&self, cx: &mut MessageContext, message: Message) {
        self.controllers.unlearn(cx, &self.controls, named(cx, message).map(|(name, _)| name));
    }

    fn control_change(&self, cx: &mut MessageContext, message: Message) {
        if let Message::List(&[Atom::Float(number), Atom::Float(value), Atom::Float(channel)]) =
            message
        {
            let was_learning = self.controllers.learning.get().is_some();
            let bytes = [number, value].map(|it| (it as u8).min(127));
            self.controllers.follow(cx, &self.controls, bytes, (channel as u16).clamp(1, 256));
            if was_learning {
                self.keep_clock(cx);
            }
        }
    }

    fn monitor(&self, cx: &mut MessageContext, message: Message, Nth(index): Nth) {
        if let (Some(parameter), (Some(Atom::Float(value)), [])) =
            (context_of(**cx, self.senders[index]).and_then(Parameter::of), message.as_list())
        {
            parameter.control.set_value(cx, value);
            parameter.control.note_bypass(&parameter.cx);
        }
    }

    fn save(&self, cx: &mut MessageContext, message: Message) {
        let Self { controls, controllers, included, captured_values: values, .. } = self;
        Capturer { controls, controllers, included, values }.save(cx, message);
    }

    fn include(&self, cx: &mut MessageContext, message: Message) {
        self.included.choose(cx, message);
    }

    fn recall(&self, cx: &mut MessageContext, message: Message) {
        const SET: Symbol = Symbol::of("set");
        const LEARN: Symbol = Symbol::of("learn");
        const LEARNED: Symbol = Symbol::of("learned");
        const STATE: Symbol = Symbol::of("state");
        const ARRAY: Symbol = Symbol::of("array");
        const TEXT: Symbol = Symbol::of("text");
        let Message::Other(kind, &[Atom::Symbol(name), ref words @ ..]) = message else { return };
        match kind {
            SET => {
                for line in message.atoms().chunks(3) {
                    if let [Atom::Symbol(name), words @ ..] = line {
                        self.recall_value(cx, *name, words);
                    }
                }
            }
            LEARN | LEARNED => {
                match (kind, self.find_recalled(**cx, name).map(|it| it.name)) {
                    (LEARNED, found) => self.controllers.restore(cx, found.unwrap_or(name), words),
                    (_, Some(name)) => self.controllers.recall(cx, name, words),
                    (_, None) => {}
                }
                self.keep_clock(cx);
            }
            STATE => self.recall_state(cx, name, words),
            ARRAY => self.included.recall_array(cx, &self.controls.places, name, words),
            TEXT => self.included.recall_text(cx, &self.controls.places, name, words),
            _ => {}
        }
    }

    fn find_recalled<'a>(&'a self, cx: NodeContext<'a>, name: Symbol) -> Option<Parameter<'a>> {
        let (found, text) = (self.controls.parameter(cx, name), cx.text(name));
        if found.is_none() && is_place(&text) {
            let name = text.escape_debug();
            warn(&cx, format_args!("the preset has the control `{name}`, and the patch has not"));
        } else if found.is_none() {
            no_parameter(&cx, name, |message| warn(&cx, message));
        }
        found
    }

    fn recall_value(&self, cx: &mut MessageContext, name: Symbol, words: &[Atom]) {
        let placed = self.controls.placed(**cx, name);
        let wanted = words.first().and_then(|word| word.float());
        // One that was never touched has never sent, and its 0 would replace the argument of the box behind it.
        if placed.is_some_and(|it| Some(it.value() as f32) == wanted) {
            self.end_glide(cx, name);
        } else if let Some(parameter) = placed.or_else(|| self.find_recalled(**cx, name)) {
            self.move_to(cx, parameter, words);
        }
    }

    fn recall_state(&self, cx: &mut MessageContext, name: Symbol, list: &[Atom]) {
        let place = self.controls.places.find(name).filter(|it| it.kind == Kind::SavedState);
        match place.and_then(|place| context_of(**cx, place.node)) {
            Some(own) => cx.on_behalf_of(own.node).send_list(0, list),
            None => warn(
                cx,
                format_args!(
                    "the preset has the [savestate] `{}`, and the patch has not",
                    cx.text(name).escape_debug()
                ),
            ),
        }
    }
}
