//! What all controls share: send and receive names, init, and the messages about their appearance.

use super::appearance::{Appearance, CONTROL_ATOMS};
use super::parameter_range::ParameterRange;
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::parameter::Overlay;
use std::ops::RangeInclusive;

/// The settings that Pd saves after a control's name.
#[derive(Clone, Copy)]
pub struct SavedSettings<'a>(&'a [Atom]);

impl<'a> SavedSettings<'a> {
    /// As in Pd, a list of any other length is ignored whole.
    pub fn new(atoms: &'a [Atom], lengths: RangeInclusive<usize>) -> Self {
        Self(if lengths.contains(&atoms.len()) { atoms } else { &[] })
    }

    pub fn number(self, position: usize, default: f32) -> f32 {
        self.0.get(position).and_then(|atom| atom.float()).unwrap_or(default)
    }

    /// Old files keep other flags in the higher bits.
    pub fn flag(self, position: usize) -> bool {
        self.number(position, 0.0) as i32 & 1 == 1
    }

    pub fn name(self, cx: &NodeContext, position: usize) -> Option<Symbol> {
        unless_empty(as_name(cx, *self.0.get(position)?)?)
    }
}

fn unless_empty(name: Symbol) -> Option<Symbol> {
    (name != Symbol::EMPTY && name != const { Symbol::of("empty") }).then_some(name)
}

/// A saved name, which may be a number, such as what `$0` became.
pub fn as_name(cx: &NodeContext, atom: Atom) -> Option<Symbol> {
    let number = |value: f32| cx.intern(&number::show(value.into()).to_string());
    atom.symbol().or_else(|| atom.float().map(number))
}

/// A name that still has its `$0` or `$1` in it, as this canvas means it.
pub fn expanded(cx: &NodeContext, name: Symbol) -> Symbol {
    cx.expand_in_canvas(Atom::DollarSymbol(name)).symbol().unwrap_or(name)
}

pub struct Names {
    pub send: Cell<Option<Symbol>>,
    pub receive: Cell<Option<Symbol>>,
    /// Whether the value is sent at loadbang.
    pub init: Cell<bool>,
    pub overlay: Cell<Option<Overlay>>,
    pub appearance: StateCell<Appearance>,
}

impl Names {
    pub fn new(
        cx: &NodeContext,
        send: Option<Symbol>,
        receive: Option<Symbol>,
        init: bool,
    ) -> Self {
        receive.inspect(|name| cx.listen(*name, 0));
        Self {
            send: Cell::new(send),
            receive: Cell::new(receive),
            init: Cell::new(init),
            overlay: Cell::new(None),
            appearance: Appearance::new(cx, CONTROL_ATOMS),
        }
    }

    /// For the usual layout, where the receive name follows the send name.
    pub fn saved(cx: &NodeContext, saved: SavedSettings, send_position: usize, init: bool) -> Self {
        Self::new(cx, saved.name(cx, send_position), saved.name(cx, send_position + 1), init)
    }

    /// A control that sends to itself stores what it receives without sending it on.
    pub fn sends_to_itself(&self) -> bool {
        self.send.get().is_some() && self.send == self.receive
    }

    /// To the outlet, and then to the send name.
    pub fn emit(&self, cx: &mut MessageContext, message: Message) {
        cx.send(0, message);
        if let Some(name) = self.send.get() {
            cx.send_to(name, message);
        }
    }
}

/// A control that the host can read and move.
pub trait Adjustable {
    /// The names that it receives and sends.
    fn addresses(&self) -> [Option<Symbol>; 2];

    /// `None` if it holds no number.
    fn range(&self) -> Option<ParameterRange>;

    fn get(&self, cx: &NodeContext) -> f64;

    /// Without sending.
    fn set_value(&self, cx: &NodeContext, value: f64);

    /// Sends its value, as when it is moved by hand.
    fn send_value(&self, cx: &mut MessageContext);

    /// While there is one, the control keeps its own value, and sends what the overlay makes of that.
    fn overlay(&self) -> &Cell<Option<Overlay>>;

    /// What [`Adjustable::send_value`] does under an overlay.
    #[cold]
    fn send_overlaid(&self, cx: &mut MessageContext) {
        let (own, overlay) = (self.get(cx), self.overlay().take());
        self.set_value(cx, Overlay::apply(overlay, own));
        self.send_value(cx);
        // This also undoes what has come back by its own name, or by a loop of wires.
        self.set_value(cx, own);
        self.overlay().set(overlay);
    }

    /// Says that a value has gone to the receivers of its send name directly. If that was under an overlay, its `tick`
    /// hook sends the right one after it.
    fn note_bypass(&self, cx: &NodeContext) {
        if self.overlay().get().is_some() {
            cx.set_clock(cx.due_in_ms(0.0));
        }
    }
}

pub trait Control {
    fn names(&self) -> &Names;

    fn set_send(&self, cx: &mut MessageContext, send: Symbol) {
        self.names().send.set(unless_empty(expanded(cx, send)));
    }

    fn set_receive(&self, cx: &mut MessageContext, receive: Symbol) {
        let new = unless_empty(expanded(cx, receive));
        let old = self.names().receive.replace(new);
        if old != new {
            old.inspect(|name| cx.unbind(*name));
            new.inspect(|name| cx.listen(*name, 0));
        }
    }

    fn set_init(&self, _: &mut MessageContext, init: f32) {
        self.names().init.set(init != 0.0);
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn set_appearance(&self, cx: &mut MessageContext, message: Message) {
        let mut appearance = self.names().appearance.edit(cx);
        if message.selector() != const { Symbol::of("delta") } {
            return appearance.note(message);
        }
        let saved = [cx.node.position.x as f32, cx.node.position.y as f32];
        let step = |nth: usize| message.atoms().get(nth).and_then(|it| it.float()).unwrap_or(0.0);
        let [x, y] = appearance.position().unwrap_or(saved);
        appearance.note_position([x + step(0).trunc(), y + step(1).trunc()]);
    }
}

/// A control that holds one number.
pub trait NumericControl: Control + Sized {
    fn value(&self) -> &Cell<f64>;

    fn value_range(&self) -> ParameterRange;

    fn output(&self, cx: &mut MessageContext) {
        if self.names().overlay.get().is_some() { self.send_overlaid(cx) } else { self.emit(cx) }
    }

    fn emit(&self, cx: &mut MessageContext) {
        let value = if is_before_pd_0_46(cx) { self.shown_value() } else { self.value().get() };
        self.names().emit(cx, Message::Float(value));
    }

    /// The value that Pd's drawing of it stands for.
    fn shown_value(&self) -> f64 {
        self.value().get()
    }

    fn pass(&self, cx: &mut MessageContext, value: f64) {
        self.value().set(value);
        self.pass_on(cx);
    }

    fn pass_on(&self, cx: &mut MessageContext) {
        if self.names().sends_to_itself() { self.note_bypass(cx) } else { self.output(cx) }
    }

    fn start(&self, cx: &mut MessageContext) {
        if self.names().init.get() {
            self.output(cx);
        }
    }
}

/// `class!` for a class with `names: Names`. Its first inlet gets the shared methods, and keeps
/// the messages listed under `appearance` along with those that all controls have.
macro_rules! control_class {
    (
        $(#[doc = $doc:expr])+
        $type:ty as $($name:literal)|+ {
            $(#[doc = $inlet_doc:expr])+
            $inlet:ident $(: $kind:ident)? { $($methods:tt)* }
            appearance { $($setting:ident),* }
            $(ignored { $($ignored:ident),* })?
            $(inlets { $($inlets:tt)* })?
            outlets $outlets:tt
            state { $($state:tt)* }
            $($hooks:tt)*
        }
    ) => {
        impl Control for $type {
            fn names(&self) -> &Names {
                &self.names
            }
        }

        control_class! {
            @appearance [$($setting)* size color label label_pos label_font] [$($($ignored)*)? zoom]
            $(#[doc = $doc])+
            $type as $($name)|+;
            [$(#[doc = $inlet_doc])+ $inlet $(: $kind)?] [$($methods)*] [$($($inlets)*)?]
            outlets $outlets
            state { names.send, names.receive, names.init, names.overlay, names.appearance, $($state)* }
            $($hooks)*
        }
    };
    (
        @appearance [$($setting:ident)*] [$($ignored:ident)*]
        $(#[doc = $doc:expr])+
        $type:ty as $($name:literal)|+;
        [$($inlet:tt)*] [$($methods:tt)*] [$($inlets:tt)*]
        $($rest:tt)*
    ) => {
        class! {
            $(#[doc = $doc])+
            /// A `.wire` patch gives its settings as attributes, such as `@receive NAME`.
            $type as $($name)|+ {
                new(saved_settings: &[Atom]);
                inlets {
                    $($inlet)* {
                        $($methods)*
                        /// Sets the name that it sends to, or `empty` for none.
                        send(name: Symbol = Symbol::EMPTY) => set_send,
                        /// Sets the name that it receives, or `empty` for none.
                        receive(name: Symbol = Symbol::EMPTY) => set_receive,
                        /// Sets whether `loadbang` makes it send.
                        init(on: f32) => set_init,
                        $(
                            /// Changes how the panel shows it, as in Pd.
                            $setting(values: Message) => set_appearance,
                        )*
                        $(
                            /// Matters only on Pd's screen.
                            $ignored() => ignore,
                        )*
                    }
                    $($inlets)*
                }
                $($rest)*
            }
        }
    };
}

pub(super) use control_class;

impl<T: NumericControl> Adjustable for T {
    fn addresses(&self) -> [Option<Symbol>; 2] {
        [self.names().receive.get(), self.names().send.get()]
    }

    fn range(&self) -> Option<ParameterRange> {
        Some(self.value_range())
    }

    fn get(&self, _: &NodeContext) -> f64 {
        self.value().get()
    }

    fn set_value(&self, _: &NodeContext, value: f64) {
        self.value().set(value);
    }

    fn send_value(&self, cx: &mut MessageContext) {
        self.output(cx);
    }

    fn overlay(&self) -> &Cell<Option<Overlay>> {
        &self.names().overlay
    }
}

/// Before Pd 0.46 a control gave what it showed, not the number that it had been sent.
pub fn is_before_pd_0_46(cx: &NodeContext) -> bool {
    cx.world.status.compatibility.get() < 46
}
