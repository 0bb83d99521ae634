//! The bang button, the toggle and radio buttons.

use super::control::{
    Adjustable, Control, Names, NumericControl, SavedSettings, control_class, is_before_pd_0_46,
};
use super::parameter_range::ParameterRange;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::parameter::Overlay;

/// How long a button that sends to itself ignores input after a bang.
const LOCKOUT_MS: f64 = 2.0;
const MAX_CELLS: u8 = 128;

pub struct Bng {
    pub(super) names: Names,
}

control_class! {
    /// A button that turns any message into a bang.
    Bng as "bng" {
        /// Presses the button.
        press {
            /// Bangs. If the send and receive names are the same, only the outlet gets it.
            bang() => pass,
            /// Bangs, as a click in Pd does.
            click() => press,
            /// Bangs if init is on.
            loadbang() => start,
            /// Bangs.
            anything() => convert,
        }
        appearance { pos, delta }
        ignored { flashtime }
        outlets {
            /// The bang.
            bang,
        }
        state {}
        hooks { loadbang: start }
    }
}

impl Bng {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let saved = SavedSettings::new(settings, 14..=14);
        Self { names: Names::saved(cx, saved, 4, saved.flag(3)) }
    }

    fn start(&self, cx: &mut MessageContext) {
        if self.names.init.get() {
            self.press(cx);
        }
    }

    fn pass(&self, cx: &mut MessageContext) {
        if !self.names.sends_to_itself() {
            self.convert(cx);
        } else if cx.clock().is_none() {
            cx.set_clock(cx.due_in_ms(LOCKOUT_MS));
            cx.send_bang(0);
        }
    }

    fn convert(&self, cx: &mut MessageContext) {
        if cx.clock().is_none() {
            self.press(cx);
        }
    }

    fn press(&self, cx: &mut MessageContext) {
        if self.names.sends_to_itself() {
            cx.set_clock(cx.due_in_ms(LOCKOUT_MS));
        }
        self.names.emit(cx, Message::Bang);
    }
}

impl Adjustable for Bng {
    fn addresses(&self) -> [Option<Symbol>; 2] {
        [self.names.receive.get(), self.names.send.get()]
    }

    fn range(&self) -> Option<ParameterRange> {
        Some(ParameterRange::Button)
    }

    fn get(&self, _: &NodeContext) -> f64 {
        0.0
    }

    fn set_value(&self, _: &NodeContext, _: f64) {}

    fn send_value(&self, cx: &mut MessageContext) {
        self.convert(cx);
    }

    fn overlay(&self) -> &Cell<Option<Overlay>> {
        &self.names.overlay
    }
}

pub struct Toggle {
    pub(super) names: Names,
    value: Cell<f64>,
    value_when_on: Cell<f64>,
}

control_class! {
    /// A switch between 0 and another number, usually 1.
    Toggle as "tgl" | "toggle" {
        /// Works the switch.
        value {
            /// Flips it, and sends the new value.
            bang() => flip,
            /// The same as a bang.
            click() => flip,
            /// Sets the value and sends it.
            float(value: f64) => pass,
            /// Sets the value without sending it.
            set(value: f64) => value.set,
            /// Sets the number that flipping it on gives.
            nonzero(value: f64) => set_value_when_on,
            /// Sends the value if init is on.
            loadbang() => start,
        }
        appearance { pos, delta }
        outlets {
            /// The value.
            value,
        }
        state { value, value_when_on }
        hooks { loadbang: start, tick: output }
    }
}

impl Toggle {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let saved = SavedSettings::new(settings, 13..=14);
        let when_on = Some(saved.number(13, 1.0)).filter(|value| *value != 0.0).unwrap_or(1.0);
        let is_on = saved.flag(1) && saved.number(12, 0.0) != 0.0;
        Self {
            names: Names::saved(cx, saved, 2, saved.flag(1)),
            value: Cell::new(if is_on { when_on.into() } else { 0.0 }),
            value_when_on: Cell::new(when_on.into()),
        }
    }

    fn set_value_when_on(&self, _: &mut MessageContext, value: f64) {
        if value as f32 != 0.0 {
            self.value_when_on.set(value);
        }
    }

    fn flip(&self, cx: &mut MessageContext) {
        self.value.update(|value| if value as f32 == 0.0 { self.value_when_on.get() } else { 0.0 });
        self.output(cx);
    }
}

impl NumericControl for Toggle {
    fn pass(&self, cx: &mut MessageContext, value: f64) {
        if is_before_pd_0_46(cx) {
            self.set_value_when_on(cx, value);
        }
        self.value.set(value);
        self.pass_on(cx);
    }

    fn value_range(&self) -> ParameterRange {
        ParameterRange::Switch(self.value_when_on.get())
    }

    fn value(&self) -> &Cell<f64> {
        &self.value
    }
}

pub struct Radio {
    pub(super) names: Names,
    value: Cell<f64>,
    cells: Cell<u8>,
    /// `[hdl]` and `[vdl]` send `CELL 1`, and this is the cell that they last sent.
    lit: Cell<Option<u8>>,
    /// Whether they send `CELL 0` for the old cell first.
    sends_off: Cell<bool>,
}

control_class! {
    /// A row of buttons, of which one is chosen. Made as `hdl` or `vdl`, it sends lists: the old
    /// button and 0, then the new one and 1.
    Radio as "hradio" | "vradio" | "rdb" | "radiobut" | "radiobutton" | "hdl" | "vdl" {
        /// Chooses a button.
        value {
            /// Sends the choice.
            bang() => output,
            /// Sets the choice, counted from 0, and sends it.
            float(value: f64) => pass,
            /// Sets the choice without sending it.
            set(value: f64) => value.set,
            /// Sets how many buttons there are.
            number(count: f32) => set_cells,
            /// Has `hdl` and `vdl` send only the new button.
            single_change() => send_new_only,
            /// Has `hdl` and `vdl` send the old button too.
            double_change() => send_old_too,
            /// Sends the choice if init is on.
            loadbang() => start,
        }
        appearance { orientation, pos, delta }
        outlets {
            /// The choice.
            value,
        }
        state { value, cells, lit, sends_off }
        hooks { loadbang: start, tick: output }
    }
}

impl Radio {
    fn new(cx: &mut BuildContext, settings: &[Atom]) -> Self {
        let (saved, sends_lists) = (SavedSettings::new(settings, 15..=15), cx.name.ends_with("dl"));
        let value = if sends_lists && !saved.flag(2) { 0.0 } else { saved.number(14, 0.0) };
        let radio = Self {
            names: Names::saved(cx, saved, 4, saved.flag(2)),
            value: Cell::new(value.into()),
            cells: Cell::new(0),
            lit: Cell::new(sends_lists.then_some(0)),
            sends_off: Cell::new(saved.number(1, 1.0) != 0.0),
        };
        radio.set_cells(cx, saved.number(3, 8.0));
        radio
    }

    fn cell(&self) -> u8 {
        (self.value.get() as f32 as u8).min(self.cells.get() - 1)
    }

    fn set_cells(&self, _: &NodeContext, count: f32) {
        let cells = (count as u8).clamp(1, MAX_CELLS);
        if self.cells.replace(cells) != cells {
            self.lit.update(|lit| lit.map(|_| self.cell()));
        }
    }

    fn send_new_only(&self, _: &mut MessageContext) {
        self.sends_off.set(false);
    }

    fn send_old_too(&self, _: &mut MessageContext) {
        self.sends_off.set(true);
    }
}

impl NumericControl for Radio {
    fn value_range(&self) -> ParameterRange {
        ParameterRange::Choice(self.cells.get())
    }

    fn value(&self) -> &Cell<f64> {
        &self.value
    }

    fn pass(&self, cx: &mut MessageContext, value: f64) {
        self.value.set(value);
        if self.names.sends_to_itself() {
            self.lit.update(|lit| lit.map(|_| self.cell()));
        }
        self.pass_on(cx);
    }

    fn emit(&self, cx: &mut MessageContext) {
        let Some(old) = self.lit.get() else {
            let value = if is_before_pd_0_46(cx) { self.cell().into() } else { self.value.get() };
            return self.names.emit(cx, Message::Float(value));
        };
        let new = self.cell();
        self.lit.set(Some(new));
        let pair = |cell: u8, state| [Atom::Float(cell.into()), Atom::Float(state)];
        if self.sends_off.get() && old != new {
            self.names.emit(cx, Message::List(&pair(old, 0.0)));
        }
        self.names.emit(cx, Message::List(&pair(new, 1.0)));
    }
}
