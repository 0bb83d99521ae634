//! OSC packets as lists of bytes, for patches that do their own networking.

use crate::fudi::{byte, push_bytes};
use arrayvec::ArrayVec;
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[OscFormat::CLASS, OscParse::CLASS];

const MAX_BUNDLE_DEPTH: usize = 16;
const MAX_STRING_BYTES: usize = 1000;
const RESERVED_BYTES: usize = 256;

fn pad(packet: &mut Vec<Atom>) {
    packet.resize(packet.len().next_multiple_of(4), 0.0.into());
}

fn push_string(packet: &mut Vec<Atom>, text: &str) {
    push_bytes(packet, text.as_bytes());
    packet.push(0.0.into());
    pad(packet);
}

struct OscFormat {
    address: StateCell<String>,
    types: Cell<Symbol>,
}

class! {
    /// Makes an OSC packet: `oscformat [-f TYPES] ADDRESS-PARTS...`.
    OscFormat as "oscformat" {
        new(flag_and_address: &[Atom]);
        inlets {
            /// The packet's contents.
            arguments {
                /// Gives the packet.
                list(arguments: &[Atom]) => format,
                /// Changes the address.
                set(parts: &[Atom]) => set_address,
                /// A letter for each argument: `i`, `f`, `s`, or `b` for a count and that many bytes.
                format(types: Symbol = Symbol::EMPTY) => types.set,
            }
        }
        outlets {
            /// The packet's bytes.
            bytes,
        }
        state { address, types }
    }
}

impl OscFormat {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let (types, parts) = match *arguments {
            [flag, Atom::Symbol(types), ref parts @ ..] if flag == Symbol::of("-f").into() => {
                (types, parts)
            }
            _ => (Symbol::EMPTY, arguments),
        };
        let format = Self {
            address: StateCell::new(String::with_capacity(RESERVED_BYTES)),
            types: types.into(),
        };
        format.set_address(cx, parts);
        format
    }

    fn set_address(&self, cx: &NodeContext, parts: &[Atom]) {
        let mut address = self.address.edit(cx);
        address.clear();
        for part in parts {
            // Writing to a string cannot fail.
            let _ = match part.symbol().map(|symbol| cx.text(symbol)) {
                Some(text) => write!(address, "/{}", text.strip_prefix('/').unwrap_or(&text)),
                None => write!(address, "/{}", cx.show(&[*part])),
            };
        }
    }

    fn format(&self, cx: &mut MessageContext, mut arguments: &[Atom]) {
        let (mut tags, mut data, mut packet) = (cx.string(), cx.list(), cx.list());
        let types = cx.text(self.types.get());
        let mut types = types.chars();
        tags.push(',');
        while let Some(atom) = arguments.split_off_first() {
            let (tag, number) = (types.next(), atom.float().unwrap_or(0.0));
            let tag = tag.unwrap_or(if atom.symbol().is_some() { 's' } else { 'f' });
            match tag {
                'f' => push_bytes(&mut data, &number.to_be_bytes()),
                'i' => push_bytes(&mut data, &(number as i32).to_be_bytes()),
                's' => push_string(&mut data, &cx.text(atom.symbol().unwrap_or(Symbol::FLOAT))),
                'b' => {
                    let count = if number < 0.0 { usize::MAX } else { number as usize };
                    let blob =
                        arguments.split_off(..count.min(arguments.len())).unwrap_or_default();
                    push_bytes(&mut data, &(blob.len() as u32).to_be_bytes());
                    data.extend(
                        blob.iter()
                            .inspect(|_| cx.world.checkpoint(1))
                            .map(|atom| Atom::from(atom.float().unwrap_or(0.0))),
                    );
                    pad(&mut data);
                }
                _ => return cx.error(format_args!("`{tag}` is no type; use i, f, s or b")),
            }
            tags.push(tag);
            cx.world.checkpoint(1);
            if !cx.may_hold(data.len()) {
                return;
            }
        }
        push_string(&mut packet, &self.address.read(cx));
        let (bytes, tags) = (&mut *packet, tags.as_str());
        cx.world.offload_bulk(tags.len(), || push_string(bytes, tags));
        cx.append(&mut packet, Message::List(&data));
        cx.send_list(0, &packet);
    }
}

/// What is left of a packet.
struct PacketReader<'a>(&'a [Atom]);

impl<'a> PacketReader<'a> {
    fn padded(&mut self, count: usize) -> Option<&'a [Atom]> {
        let taken = self.0.get(..count)?;
        self.0 = self.0.get(count.next_multiple_of(4)..).unwrap_or_default();
        Some(taken)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        Some(self.padded(N)?.first_chunk::<N>()?.each_ref().map(byte))
    }

    fn blob(&mut self) -> Option<&'a [Atom]> {
        let count = u32::from_be_bytes(self.array()?);
        self.padded(count as usize)
    }

    fn string(&mut self, text: &mut String) -> Option<()> {
        let length = self.0.iter().position(|atom| byte(atom) == 0)?;
        let bytes = self.padded(length + 1)?[..length].iter().map(byte).take(MAX_STRING_BYTES);
        text.clear();
        text.push_str(&String::from_utf8_lossy(&ArrayVec::<_, MAX_STRING_BYTES>::from_iter(bytes)));
        Some(())
    }
}

struct OscParse {
    reads_numbers: bool,
}

class! {
    /// Turns an OSC packet into a list: the parts of its address, then its arguments. With `-n`,
    /// a part that spells a number is one.
    OscParse as "oscparse" {
        new(flag: Option<Symbol>);
        inlets {
            /// The packet.
            bytes {
                /// Gives each message in it.
                list(bytes: &[Atom]) => parse,
            }
        }
        outlets {
            /// The list.
            message,
            /// How many of its items are the address.
            parts,
        }
    }
}

impl OscParse {
    fn new(_: &mut BuildContext, flag: Option<Symbol>) -> Self {
        Self { reads_numbers: flag == Some(Symbol::of("-n")) }
    }

    fn parse(&self, cx: &mut MessageContext, bytes: &[Atom]) {
        if !bytes.is_empty() && self.packet(cx, PacketReader(bytes), 0).is_none() {
            cx.error("that is no whole OSC packet, or it has a type that is unknown here");
        }
    }

    fn packet(&self, cx: &mut MessageContext, mut bytes: PacketReader, depth: usize) -> Option<()> {
        let (mut text, mut tags, mut list) = (cx.string(), cx.string(), cx.list());
        bytes.string(&mut text)?;
        if *text == "#bundle" {
            let _time_tag = bytes.padded(8).filter(|_| depth < MAX_BUNDLE_DEPTH)?;
            while !bytes.0.is_empty() {
                self.packet(cx, PacketReader(bytes.blob()?), depth + 1)?;
            }
            return Some(());
        }
        let part = |part| match number::parse(part).filter(|_| self.reads_numbers) {
            Some(number) => Atom::from(number as f32),
            None => cx.intern(part).into(),
        };
        list.extend(text.strip_prefix('/')?.split('/').filter(|part| !part.is_empty()).map(part));
        let parts = list.len();
        bytes.string(&mut tags)?;
        for tag in tags.strip_prefix(',')?.chars() {
            let atom = match tag {
                'f' => f32::from_be_bytes(bytes.array()?).into(),
                'd' => Atom::from(f64::from_be_bytes(bytes.array()?) as f32),
                'i' => Atom::from(i32::from_be_bytes(bytes.array()?) as f32),
                's' => bytes.string(&mut text).map(|()| cx.intern(&text))?.into(),
                'T' => 1.0.into(),
                'F' => 0.0.into(),
                'b' => {
                    let blob = bytes.blob()?;
                    list.push((blob.len() as f32).into());
                    cx.append(&mut list, Message::List(blob));
                    continue;
                }
                _ => return None,
            };
            list.push(atom);
        }
        cx.send_float(1, parts as f32);
        cx.send_list(0, &list);
        Some(())
    }
}
