//! Messages from outside the patch: how they travel as bytes, and whom they reach.

use crate::atom::{Atom, Message, Symbol};
use crate::patch::Severity;
use crate::runtime::{Origin, World};

/// The most that one message takes as bytes. The largest UDP packet, all of it a blob, fits.
pub const MAX_EVENT_BYTES: usize = 1 << 20;
const NUMBER: u8 = 0;
const SYMBOL: u8 = 1;

/// One word of a message to a patch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Objects compute on it as f32, but route and store all of its digits.
    Number(f64),
    /// A symbol, even if it looks like a number or has spaces.
    Symbol(String),
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Symbol(text.into())
    }
}

/// Prefixes `bytes` with their length.
pub fn framed(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

pub fn encode(receiver: &str, message: &[Value]) -> Vec<u8> {
    let mut bytes = framed(receiver.as_bytes());
    for value in message {
        match value {
            Value::Number(value) => bytes.extend([NUMBER].into_iter().chain(value.to_le_bytes())),
            Value::Symbol(text) => {
                bytes.extend([SYMBOL].into_iter().chain(framed(text.as_bytes())))
            }
        }
    }
    bytes
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
    str::from_utf8(bytes.split_off(..length as usize)?).ok()
}

fn take_atom(world: &World, bytes: &mut &[u8]) -> Option<Atom> {
    Some(match *bytes.split_off_first()? {
        NUMBER => Atom::Float(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)),
        _ => Atom::Symbol(world.host().intern(take_text(bytes)?)),
    })
}

/// Runs an encoded message at the world's present time. `origin` is blamed if nothing receives it.
pub fn deliver(world: &World, mut bytes: &[u8], origin: Origin) {
    let Some(receiver) = take_text(&mut bytes).filter(|receiver| !receiver.is_empty()) else {
        return;
    };
    let mut words = world.host().list();
    words.extend(std::iter::from_fn(|| take_atom(world, &mut bytes)));
    world.cascade(world.host().node, || {
        let reached = if receiver.starts_with('/') {
            deliver_to_address(world, receiver, &mut words)
        } else {
            world.send_to(Symbol::of(receiver), Message::from_words(&words))
        };
        if !reached {
            world.report(
                Severity::Warning,
                origin,
                format_args!("nothing receives {receiver}; add [receive {receiver}]"),
            );
        }
    });
}

/// Reaches every receiver named by the address or a leading part of it, with or without the first
/// slash, longest name first. The rest of the address goes in front of the arguments.
fn deliver_to_address(world: &World, address: &str, words: &mut Vec<Atom>) -> bool {
    let (mut prefix, mut reached) = (address, false);
    while let Some((shorter, last_part)) = prefix.rsplit_once('/') {
        for name in [prefix, &prefix[1..]] {
            reached |= world.send_from_network(Symbol::of(name), Message::from_words(words));
        }
        if !shorter.is_empty() && !last_part.is_empty() {
            let number = crate::atom::number::parse(last_part).map(Atom::Float);
            words.insert(0, number.unwrap_or_else(|| world.host().intern(last_part).into()));
        }
        prefix = shorter;
    }
    reached
}
