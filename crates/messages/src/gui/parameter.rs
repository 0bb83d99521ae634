//! A control as the host sees it: a name, a range and a value.

use super::atoms::AtomBox;
use super::buttons::{Bang, Radio, Toggle};
use super::numbers::{NumberBox, Slider};
use santoor_runtime::prelude::*;

/// What a number box without limits spans under a MIDI controller.
const MIDI_RANGE: (f64, f64) = (0.0, 127.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParameterRange {
    /// A bang has no value.
    Button,
    /// 0, or this.
    Switch(f64),
    /// One of this many, counted from 0.
    Choice(u8),
    Linear(f64, f64),
    Logarithmic(f64, f64),
    Open,
}

impl ParameterRange {
    pub fn of_range((low, high): (f64, f64), is_logarithmic: bool) -> Self {
        match (high - low).abs() {
            0.0 | 1e36.. => Self::Open,
            _ if is_logarithmic && low * high > 0.0 => Self::Logarithmic(low, high),
            _ => Self::Linear(low, high),
        }
    }

    /// The value at a share of the way, from 0 to 1.
    pub fn at(self, share: f64) -> f64 {
        match self {
            Self::Button => share.round(),
            Self::Switch(on) => share.round() * on,
            Self::Choice(count) => (share * f64::from(count)).floor().min(f64::from(count - 1)),
            Self::Linear(low, high) => low + share * (high - low),
            Self::Logarithmic(low, high) => low * (high / low).powf(share),
            Self::Open => Self::Linear(MIDI_RANGE.0, MIDI_RANGE.1).at(share).round(),
        }
    }

    /// The span of a glide between two values, if this kind of control can glide.
    pub fn between(self, from: f64, to: f64) -> Option<Self> {
        match self {
            Self::Logarithmic(..) if from * to > 0.0 => Some(Self::Logarithmic(from, to)),
            Self::Linear(..) | Self::Logarithmic(..) | Self::Open => Some(Self::Linear(from, to)),
            _ => None,
        }
    }
}

pub trait Adjustable {
    /// The names that it receives and sends.
    fn addresses(&self) -> [Option<Symbol>; 2];

    /// `None` if it holds no number.
    fn span(&self) -> Option<ParameterRange>;

    fn get(&self, cx: &NodeContext) -> f64;

    /// Without sending.
    fn put(&self, cx: &NodeContext, value: f64);

    /// Sends its value, as when it is moved by hand.
    fn announce(&self, cx: &mut MessageContext);
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: Symbol,
    pub span: ParameterRange,
    pub cx: NodeContext<'a>,
    pub control: &'a dyn Adjustable,
}

pub fn control_of<'a>(cx: NodeContext<'a>) -> Option<&'a dyn Adjustable> {
    fn get<'a, T: Object + Adjustable>(cx: NodeContext<'a>) -> Option<&'a dyn Adjustable> {
        Some(cx.node.get::<T>()?)
    }
    [get::<Slider>, get::<NumberBox>, get::<Toggle>, get::<Radio>, get::<Bang>, get::<AtomBox>]
        .iter()
        .find_map(|get| get(cx))
}

impl<'a> Parameter<'a> {
    /// A control is one if it receives, or else sends, a name that is not made from `$0`.
    pub fn of(cx: NodeContext<'a>) -> Option<Self> {
        let control = control_of(cx)?;
        let name = control
            .addresses()
            .into_iter()
            .flatten()
            .find(|name| !cx.world.names.is_private(*name))?;
        Some(Self { name, span: control.span()?, cx, control })
    }

    pub fn value(&self) -> f64 {
        self.control.get(&self.cx)
    }

    pub fn move_to(&self, cx: &mut MessageContext, value: f64) {
        self.control.put(&self.cx, value);
        self.control.announce(&mut cx.on_behalf_of(self.cx.node));
    }
}
