//! One MIDI controller on one parameter: what its values mean, and what it is sent back.

use crate::gui::parameter_range::{MIDI_RANGE, ParameterRange};
use rustc_hash::FxHasher;
use santoor_patch::atom::value::ValueRef;
use santoor_patch::preset::Mapping;
use santoor_runtime::prelude::*;
use std::hash::Hash;

/// The fine half of a 14-bit controller has a number that is higher by this.
pub const FINE_OFFSET: u8 = 32;
const COARSE_STEPS: f64 = 127.0;
const FINE_STEPS: f64 = 16_383.0;
/// A value that comes back this soon after it was sent is an echo.
const ECHO_MS: f64 = 100.0;
/// More than are sent in that time.
const ECHOES: usize = 8;

#[derive(Clone, Copy)]
pub struct Binding {
    pub name: Symbol,
    pub mapping: Mapping,
    /// False if a preset or a loadbang has made it.
    pub is_learned: bool,
    /// The control that had the name when it was last looked for.
    pub node: Option<NodeId>,
    /// Where the controller last was, from 0 to 1.
    position: Option<f64>,
    /// The value that it left the control at. If that has another now, something else has moved it.
    left_at: Option<f32>,
    /// The coarse half of a 14-bit value, unless that was an echo.
    coarse: Option<u8>,
    /// What the device is taken to show.
    shown: Option<u16>,
    /// The coarse values that were last sent, and when.
    sent: [Option<(u8, Time)>; ECHOES],
}

impl State for Binding {
    fn digest(&self, hasher: &mut FxHasher) {
        self.name.digest(hasher);
        self.mapping.words().for_each(|word| match word {
            ValueRef::Number(value) => value.digest(hasher),
            ValueRef::Symbol(text) => text.hash(hasher),
        });
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        visit(self.name);
    }
}

impl Binding {
    pub fn new(name: Symbol, mapping: Mapping, is_learned: bool) -> Self {
        let (node, position, left_at, coarse, shown, sent) = Default::default();
        Self { name, mapping, is_learned, node, position, left_at, coarse, shown, sent }
    }

    pub fn listens_to(&self, controller: u8, channel: u16) -> bool {
        let Mapping { source, response } = self.mapping;
        let is_fine = response.has_14_bits && controller == source.controller + FINE_OFFSET;
        channel == source.channel && (controller == source.controller || is_fine)
    }

    /// The range that the controller spans.
    fn span(&self, range: ParameterRange) -> ParameterRange {
        let response = self.mapping.response;
        match (response.range, range) {
            (_, ParameterRange::Button) => range,
            (Some((low, high)), ParameterRange::Logarithmic(..)) => {
                ParameterRange::of_range((low.into(), high.into()), true)
            }
            (Some((low, high)), _) => ParameterRange::Linear(low.into(), high.into()),
            (None, ParameterRange::Open) if response.has_14_bits => {
                ParameterRange::Linear(MIDI_RANGE.0, MIDI_RANGE.1)
            }
            (None, _) => range,
        }
    }

    fn curve(&self) -> f64 {
        self.mapping.response.curve.map_or(1.0, f64::from)
    }

    fn value_at(&self, range: ParameterRange, position: f64) -> f64 {
        let (span, fraction) = (self.span(range), position.powf(self.curve()));
        match range {
            ParameterRange::Button | ParameterRange::Switch(_) => span.at(position.round()),
            ParameterRange::Choice(_) => span.at(fraction).round(),
            _ => span.at(fraction),
        }
    }

    fn position_of(&self, range: ParameterRange, value: f64) -> f64 {
        self.span(range).fraction_of(value).powf(self.curve().recip())
    }

    fn full_scale(&self) -> f64 {
        if self.mapping.response.has_14_bits { FINE_STEPS } else { COARSE_STEPS }
    }

    /// The value that a message from the controller gives to a control that has `value`, if any.
    pub fn answer(
        &mut self,
        [controller, byte]: [u8; 2],
        now: Time,
        range: ParameterRange,
        value: f64,
    ) -> Option<f64> {
        let response = self.mapping.response;
        let code = if controller == self.mapping.source.controller {
            // An encoder's single step is no echo, though it may equal what its light was sent.
            let is_step = response.relative.is_some_and(|it| it.steps(byte).abs() == 1);
            self.coarse = Some(byte).filter(|_| is_step || !self.take_echo(byte, now));
            u16::from(self.coarse?) << if response.has_14_bits { 7 } else { 0 }
        } else {
            u16::from(self.coarse?) << 7 | u16::from(byte)
        };
        let is_in_charge = self.left_at.take() == Some(value as f32);
        if let Some(encoding) = response.relative {
            return self.turn(encoding.steps(byte), range, value, is_in_charge);
        }
        let position = f64::from(code) / self.full_scale();
        let (before, wanted) = (self.position.replace(position), self.value_at(range, position));
        match range {
            // Both halves of a 14-bit value would press it.
            ParameterRange::Button => {
                (position >= 0.5 && controller == self.mapping.source.controller).then_some(wanted)
            }
            ParameterRange::Switch(_) => Some(wanted),
            _ if !response.picks_up || is_in_charge || wanted == value => Some(wanted),
            _ => {
                let target = self.position_of(range, value);
                let has_crossed =
                    before.is_some_and(|it| (it - target) * (position - target) < 0.0);
                (has_crossed || (position - target).abs() <= 1.0 / COARSE_STEPS).then_some(wanted)
            }
        }
    }

    fn take_echo(&mut self, byte: u8, now: Time) -> bool {
        let is_echo = |sent: &mut (u8, Time)| sent.0 == byte && now.ms_since(sent.1) <= ECHO_MS;
        self.sent.iter_mut().find_map(|sent| sent.take_if(is_echo)).is_some()
    }

    fn turn(
        &mut self,
        steps: i32,
        range: ParameterRange,
        value: f64,
        is_in_charge: bool,
    ) -> Option<f64> {
        let (count, is_up) = (self.mapping.response.steps, steps > 0);
        let steps = Some(f64::from(steps)).filter(|steps| *steps != 0.0)?;
        match (range, count) {
            (ParameterRange::Button, _) => is_up.then_some(1.0),
            (ParameterRange::Switch(_), _) => Some(self.value_at(range, is_up.into())),
            (ParameterRange::Choice(_), None) => {
                let [first, last] = [0.0, 1.0].map(|end| self.value_at(range, end));
                let next = value.round() + steps * (last - first).signum();
                Some(next.max(first.min(last)).min(first.max(last)))
            }
            _ if self.span(range) == ParameterRange::Open => {
                Some(value + steps * count.map_or(1.0, |count| COARSE_STEPS / f64::from(count)))
            }
            _ => {
                // Its own position adds small steps up, where the control would round them away.
                let start = self.position.filter(|_| is_in_charge);
                let start = start.unwrap_or_else(|| self.position_of(range, value));
                let position = start + steps / count.map_or(COARSE_STEPS, f64::from);
                let position = *self.position.insert(position.clamp(0.0, 1.0));
                Some(self.value_at(range, position))
            }
        }
    }

    fn code_of(&self, range: ParameterRange, value: f64) -> u16 {
        (self.position_of(range, value) * self.full_scale()).round() as u16
    }

    /// Notes the value that the control has after an [answer](Binding::answer).
    pub fn has_moved_to(&mut self, range: ParameterRange, value: f64) {
        self.left_at = Some(value as f32);
        // A fader is where the hand has put it, while the light of a button or an encoder must be told.
        if self.mapping.response.relative.is_none() && !matches!(range, ParameterRange::Switch(_)) {
            self.shown = Some(self.code_of(range, value));
        }
    }

    /// The coarse and perhaps the fine half of what the device is to show now, if that is news to it.
    pub fn feedback(
        &mut self,
        now: Time,
        range: ParameterRange,
        value: f64,
    ) -> Option<(u8, Option<u8>)> {
        let code = self.code_of(range, value);
        if range == ParameterRange::Button || self.shown.replace(code) == Some(code) {
            return None;
        }
        let (coarse, fine) = match self.mapping.response.has_14_bits {
            true => ((code >> 7) as u8, Some(code as u8 & 127)),
            false => (code as u8, None),
        };
        self.sent.rotate_left(1);
        self.sent[ECHOES - 1] = Some((coarse, now));
        Some((coarse, fine))
    }
}
