//! The box that every patch has for snapshots: presets that are laid over its parameters and taken off again.
//!
//! A snapshot never changes a control's own value. It gives the control an [`Overlay`], which changes what that sends.
//! So glides, MIDI, the panel and saved presets go on working with the value beneath.

mod library;
mod stack;

use super::parameter::Parameter;
use super::parameter_range::ParameterRange;
use super::parameters::controls::{Controls, warn};
use super::parameters::{GLIDE_STEP_MS, controls_of, named};
use library::{Library, Snapshot};
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::{SNAPSHOT_POP, SNAPSHOT_PUSH};
use santoor_runtime::shared::parameter::Overlay;
use stack::{MAX_LAYERS, Refusal, Stack};

/// With no fade under way, the snapshots still reach the controls that a reload has added.
const IDLE_STEP_MS: f64 = 50.0;

pub struct Snapshots {
    library: StateCell<Library>,
    stack: StateCell<Stack>,
}

class! {
    /// The receivers under `/santoor/snapshot/`.
    Snapshots as "#snapshots" {
        new();
        inlets {
            /// `/santoor/snapshot/push NAME MS` lays a preset over the present values.
            push: Hidden {
                /// The name of the preset, and the time of the fade.
                anything(message: Message) => push,
            }
            /// `/santoor/snapshot/pop NAME MS` takes it off again.
            pop: Hidden {
                /// The name of the preset, and the time of the fade.
                anything(message: Message) => pop,
            }
        }
        state { stack }
        hooks { tick: update }
    }
}

/// The name and the time. A reload does not make a request again.
fn request(cx: &NodeContext, address: &str, message: Message) -> Option<(Symbol, f64)> {
    match named(cx, message) {
        _ if cx.world.is_replaying() => None,
        Some((name, [])) => Some((name, 0.0)),
        Some((name, &[Atom::Float(ms)])) if (0.0..f64::INFINITY).contains(&ms) => Some((name, ms)),
        _ => {
            cx.error(format_args!("write `{address} NAME MS`, with a time of 0 or more"));
            None
        }
    }
}

fn report_problems(cx: &NodeContext, controls: &Controls, snapshot: &Snapshot) {
    snapshot.problems.iter().for_each(|problem| cx.relay(problem));
    for name in &snapshot.names {
        let bare = name.trim_start_matches('/');
        let has_name = |it: Parameter| cx.text(it.name).trim_start_matches('/') == bare;
        let is_known = controls.placed(*cx, Symbol::of(name)).is_some()
            || controls.parameters(*cx).any(|it| it.name == Symbol::of(name))
            || controls.parameters(*cx).any(has_name);
        if !is_known {
            let (file, name) = (snapshot.path.display(), name.escape_debug());
            warn(cx, format_args!("the snapshot {file} has `{name}`, and the patch has not"));
        }
    }
}

impl Snapshots {
    fn new(cx: &mut BuildContext) -> Self {
        cx.listen(cx.intern(SNAPSHOT_PUSH), 0);
        cx.listen(cx.intern(SNAPSHOT_POP), 1);
        Self { library: StateCell::new(Library::new(cx)), stack: StateCell::new(Stack::new()) }
    }

    fn fetch(&self, cx: &NodeContext, name: Symbol) -> bool {
        let layers = &self.stack.read(cx).layers[..];
        self.library.edit(cx).fetch(cx, name, |name| layers.iter().any(|it| it.name == name))
    }

    fn push(&self, cx: &mut MessageContext, message: Message) {
        let Some((name, ms)) = request(cx, SNAPSHOT_PUSH, message) else { return };
        if !self.stack.read(cx).is_pushed(name) && !self.fetch(cx, name) {
            return;
        }
        let outcome = self.stack.edit(cx).push(name, cx.now(), ms);
        match outcome {
            Ok(()) => {
                if let Some(controls) = controls_of(**cx) {
                    report_problems(cx, controls, &self.library.read(cx).snapshots[&name]);
                }
                self.update(cx);
            }
            Err(Refusal::AlreadyPushed) => warn(
                cx,
                format_args!("the snapshot `{}` is pushed already", cx.text(name).escape_debug()),
            ),
            Err(Refusal::Full) => {
                cx.error(format_args!("{MAX_LAYERS} snapshots are pushed already; pop one first"))
            }
        }
    }

    fn pop(&self, cx: &mut MessageContext, message: Message) {
        let Some((name, ms)) = request(cx, SNAPSHOT_POP, message) else { return };
        if self.stack.read(cx).is_pushed(name) {
            self.stack.edit(cx).pop(name, cx.now(), ms);
            self.update(cx);
        } else {
            warn(cx, format_args!("the snapshot `{}` is not pushed", cx.text(name).escape_debug()));
        }
    }

    /// After a reload, a snapshot may be pushed that this version has not read.
    fn fetch_missing(&self, cx: &NodeContext) {
        let missing = || {
            let (stack, library) = (self.stack.read(cx), self.library.read(cx));
            stack.layers.iter().map(|it| it.name).find(|it| !library.snapshots.contains_key(it))
        };
        while let Some(name) = missing() {
            if !self.fetch(cx, name) {
                self.stack.edit(cx).layers.retain(|layer| layer.name != name);
            }
        }
    }

    /// Takes one step of the fades.
    fn update(&self, cx: &mut MessageContext) {
        // Each step goes to where the fades are due at the next, so the first is on the sample of its message.
        let time = cx.now().plus_ms(GLIDE_STEP_MS);
        // One step follows the last pop, for a control that was sending when that came.
        if !self.stack.read(cx).layers.is_empty() {
            let is_fading = self.stack.edit(cx).prune(time);
            cx.set_clock(cx.due_in_ms(if is_fading { GLIDE_STEP_MS } else { IDLE_STEP_MS }));
        }
        self.fetch_missing(cx);
        let own_cx = **cx;
        let controls = controls_of(own_cx).into_iter().flat_map(|controls| controls.all(own_cx));
        for parameter in controls.filter(|it| it.range != ParameterRange::Button) {
            let new = self.overlay_of(cx, &parameter, time);
            let old = parameter.control.overlay().replace(new);
            let [before, after] = [old, new].map(|it| Overlay::apply(it, parameter.value()));
            if old != new && (old.is_none() || before != after) {
                parameter.control.send_value(&mut cx.on_behalf_of(parameter.cx.node));
            }
        }
    }

    fn overlay_of(&self, cx: &NodeContext, parameter: &Parameter, time: Time) -> Option<Overlay> {
        let (stack, library) = (self.stack.read(cx), self.library.read(cx));
        let glides = parameter.range.between(0.0, 1.0).is_some();
        let is_logarithmic = matches!(parameter.range, ParameterRange::Logarithmic(..));
        let overlays = stack.layers.iter().filter_map(|layer| {
            let value = *library.snapshots.get(&layer.name)?.values.get(&parameter.name)?;
            let weight = if glides { layer.weight(time) } else { layer.is_pushed().into() };
            (weight > 0.0).then_some(Overlay { value, weight, is_logarithmic })
        });
        overlays.fold(None, |lower, upper| Some(upper.over(lower)))
    }
}
