//! The words that tie a MIDI controller to a parameter. They are the same in a file and in a message, and the audio
//! thread reads and writes them, so nothing here allocates.

use crate::atom::value::ValueRef::{self, Number, Symbol};
use arrayvec::ArrayVec;
use std::iter::Peekable;

/// Sixteen ports of sixteen.
const CHANNELS: u16 = 256;
const PORTS: u16 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    pub controller: u8,
    /// From 1, and on from 17 for the second port.
    pub channel: u16,
}

/// How an endless encoder spells a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// 1 is a step up, and 127 a step down.
    TwosComplement,
    /// 65 is a step up, and 63 a step down.
    Offset,
    /// 1 is a step up, and 65 a step down.
    SignBit,
    /// 65 is a step up, and 1 a step down.
    InvertedSignBit,
}

const ENCODINGS: [(&str, Encoding); 4] = [
    ("twos", Encoding::TwosComplement),
    ("offset", Encoding::Offset),
    ("sign", Encoding::SignBit),
    ("sign-up", Encoding::InvertedSignBit),
];

impl Encoding {
    pub fn steps(self, value: u8) -> i32 {
        let (low, is_high) = (i32::from(value & 63), value >= 64);
        match (self, is_high) {
            (Self::TwosComplement, true) | (Self::Offset, false) => low - 64,
            (Self::SignBit, true) | (Self::InvertedSignBit, false) => -low,
            _ => low,
        }
    }
}

/// How a parameter answers its controller.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Response {
    /// The values at the controller's two ends.
    pub range: Option<(f32, f32)>,
    /// The power that its position is raised to.
    pub curve: Option<f32>,
    pub picks_up: bool,
    pub relative: Option<Encoding>,
    /// How many steps of an encoder span the range.
    pub steps: Option<u16>,
    pub has_14_bits: bool,
    pub has_feedback: bool,
    /// From 1. With none, it is the output that has the number of the controller's input.
    pub feedback_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    pub source: Source,
    pub response: Response,
}

fn number<'a>(words: &mut Peekable<impl Iterator<Item = ValueRef<'a>>>) -> Option<f32> {
    let &Number(value) = words.peek()? else { return None };
    words.next();
    Some(value as f32)
}

fn whole(value: f32, low: u16, high: u16) -> Option<u16> {
    Some(value as u16).filter(|whole| f32::from(*whole) == value && (low..=high).contains(whole))
}

impl Response {
    /// Reads `[CONTROLLER [CHANNEL]] OPTION...`.
    pub fn parse<'a>(
        words: impl Iterator<Item = ValueRef<'a>>,
    ) -> Result<(Option<Source>, Self), &'static str> {
        let words = &mut words.peekable();
        let source = match number(words) {
            Some(controller) => Some(Source {
                controller: whole(controller, 0, 127).ok_or("a controller is from 0 to 127")? as u8,
                channel: whole(number(words).unwrap_or(1.0), 1, CHANNELS)
                    .ok_or("a channel is from 1 to 256")?,
            }),
            None => None,
        };
        let mut response = Self::default();
        while let Some(option) = words.next() {
            response.read_option(option, words)?;
        }
        if response.relative.is_some() && (response.has_14_bits || response.picks_up) {
            Err("`relative` goes with neither `14bit` nor `pickup`")
        } else if response.steps.is_some() && response.relative.is_none() {
            Err("`steps` is for a `relative` controller")
        } else if response.has_14_bits && source.is_some_and(|it| it.controller >= 32) {
            Err("a `14bit` controller is from 0 to 31, and its fine half is 32 higher")
        } else {
            Ok((source, response))
        }
    }

    fn read_option<'a>(
        &mut self,
        option: ValueRef,
        words: &mut Peekable<impl Iterator<Item = ValueRef<'a>>>,
    ) -> Result<(), &'static str> {
        match option {
            Symbol("range") => {
                let ends = number(words).zip(number(words));
                let ends = ends.filter(|(low, high)| (high - low).is_normal());
                self.range =
                    Some(ends.ok_or("write `range LOW HIGH`, with two different numbers")?);
            }
            Symbol("curve") => {
                let power = number(words).filter(|power| (0.01..=100.0).contains(power));
                self.curve = Some(power.ok_or("write `curve POWER`, from 0.01 to 100")?);
            }
            Symbol("pickup") => self.picks_up = true,
            Symbol("relative") => {
                let is_next = |name| matches!(words.peek(), Some(Symbol(word)) if *word == name);
                let named = ENCODINGS.map(|it| it.0).into_iter().position(is_next);
                named.inspect(|_| _ = words.next());
                self.relative = Some(ENCODINGS[named.unwrap_or(0)].1);
            }
            Symbol("steps") => {
                let count = number(words).and_then(|count| whole(count, 1, u16::MAX));
                self.steps = Some(count.ok_or("write `steps COUNT`, from 1 to 65535")?);
            }
            Symbol("14bit") => self.has_14_bits = true,
            Symbol("feedback") => {
                let port = |port| whole(port, 1, PORTS).ok_or("a port is from 1 to 16");
                self.feedback_port = number(words).map(port).transpose()?;
                self.has_feedback = true;
            }
            _ => {
                return Err(
                    "a controller's options are `range LOW HIGH`, `curve POWER`, `pickup`, \
                            `relative twos|offset|sign|sign-up`, `steps COUNT`, `14bit` and `feedback PORT`",
                );
            }
        }
        Ok(())
    }
}

impl Mapping {
    /// Like [`Response::parse`], where the controller must be given.
    pub fn parse<'a>(words: impl Iterator<Item = ValueRef<'a>>) -> Result<Self, &'static str> {
        let (source, response) = Response::parse(words)?;
        Ok(Self { source: source.ok_or("expected `learn NAME CONTROLLER CHANNEL;`")?, response })
    }

    /// What [`Mapping::parse`] reads.
    pub fn words<'a>(&self) -> impl Iterator<Item = ValueRef<'a>> + Clone + use<'a> {
        let Self { source, response } = *self;
        let mut words = ArrayVec::<_, 16>::new();
        words.extend([Number(source.controller.into()), Number(source.channel.into())]);
        if let Some((low, high)) = response.range {
            words.extend([Symbol("range"), Number(low.into()), Number(high.into())]);
        }
        if let Some(power) = response.curve {
            words.extend([Symbol("curve"), Number(power.into())]);
        }
        words.extend(response.picks_up.then_some(Symbol("pickup")));
        if let Some((name, _)) = ENCODINGS.iter().find(|it| Some(it.1) == response.relative) {
            words.extend([Symbol("relative"), Symbol(name)]);
        }
        if let Some(count) = response.steps {
            words.extend([Symbol("steps"), Number(count.into())]);
        }
        words.extend(response.has_14_bits.then_some(Symbol("14bit")));
        words.extend(response.has_feedback.then_some(Symbol("feedback")));
        words.extend(response.feedback_port.map(|port| Number(port.into())));
        words.into_iter()
    }
}
