//! OSC packets as lists of bytes, for patches that do their own networking.

use crate::fudi::{byte, push_bytes};
use arrayvec::ArrayVec;
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[OscFormat::CLASS, OscParse::CLASS];

const BUNDLE: &[u8; 8] = b"#bundle\0";
const MAX_BUNDLE_DEPTH: usize = 16;
const MAX_STRING_BYTES: usize = 1000;
const RESERVED_BYTES: usize = 256;

#[inline]
fn pad(packet: &mut Vec<Atom>) {
    packet.resize(packet.len().next_multiple_of(4), 0.0.into());
}

/// Adds one to four zeros.
#[inline(always)]
fn end_string(packet: &mut Vec<Atom>) {
    let length = (packet.len() + 1).next_multiple_of(4);
    push_bytes(packet, &[0; 4]);
    packet.truncate(length);
}

/// Each argument's type, its atom, and the bytes that follow it if it is a blob.
#[inline(always)]
fn typed<'a>(
    mut types: &[u8],
    mut arguments: &'a [Atom],
) -> impl Iterator<Item = (u8, &'a Atom, &'a [Atom])> {
    std::iter::from_fn(move || {
        let atom = arguments.split_off_first()?;
        Some(match types.split_off_first() {
            None => (if atom.symbol().is_some() { b's' } else { b'f' }, atom, &[][..]),
            Some(b'b') => {
                let count = atom.float().unwrap_or(0.0);
                let count = if count < 0.0 { usize::MAX } else { count as usize };
                (b'b', atom, arguments.split_off(..count.min(arguments.len()))?)
            }
            Some(&tag) => (tag, atom, &[][..]),
        })
    })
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

    fn format(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let mut packet = cx.list();
        if self.write(cx, &mut packet, arguments).is_some() {
            cx.send_list(0, &packet);
        }
    }

    fn write(&self, cx: &NodeContext, packet: &mut Vec<Atom>, arguments: &[Atom]) -> Option<()> {
        let types = (self.types.get() != Symbol::EMPTY).then(|| cx.text(self.types.get()));
        let types = types.as_ref().map_or("", |types| types.as_str());
        push_bytes(packet, self.address.read(cx).as_bytes());
        end_string(packet);
        push_bytes(packet, b",");
        for (index, (tag, ..)) in typed(types.as_bytes(), arguments).enumerate() {
            if !matches!(tag, b'f' | b'i' | b's' | b'b') {
                let tag = types.chars().nth(index)?;
                cx.error(format_args!("`{tag}` is no type; use i, f, s or b"));
                return None;
            }
            push_bytes(packet, &[tag]);
            cx.world.checkpoint(1);
        }
        end_string(packet);
        for (tag, atom, blob) in typed(types.as_bytes(), arguments) {
            let number = atom.float().unwrap_or(0.0);
            match tag {
                b'f' => push_bytes(packet, &number.to_be_bytes()),
                b'i' => push_bytes(packet, &(number as i32).to_be_bytes()),
                b's' => {
                    let symbol = atom.symbol().unwrap_or(Symbol::FLOAT);
                    push_bytes(packet, cx.world.symbols.borrow().text(symbol).as_bytes());
                    end_string(packet);
                }
                _ => {
                    push_bytes(packet, &(blob.len() as u32).to_be_bytes());
                    let bytes = blob.iter().inspect(|_| cx.world.checkpoint(1));
                    packet.extend(bytes.map(|atom| Atom::from(atom.float().unwrap_or(0.0))));
                    pad(packet);
                }
            }
            cx.world.checkpoint(1);
            cx.may_hold(packet.len()).then_some(())?;
        }
        Some(())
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

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (atoms, mut bytes) = (self.padded(N)?, [0; N]);
        bytes.iter_mut().zip(atoms).for_each(|(place, atom)| *place = byte(atom));
        Some(bytes)
    }

    fn blob(&mut self) -> Option<&'a [Atom]> {
        let count = u32::from_be_bytes(self.array()?);
        self.padded(count as usize)
    }

    /// Takes a string, without the zeros that end it.
    #[inline]
    fn raw_string(&mut self) -> Option<&'a [Atom]> {
        let length = self.0.iter().position(|atom| byte(atom) == 0)?;
        self.padded(length + 1)?.get(..length)
    }

    /// Takes a string, and visits the parts into which the separator cuts it, each cut to the greatest length.
    #[inline(always)]
    fn string(&mut self, separator: u8, mut visit: impl FnMut(&[u8])) -> Option<()> {
        let mut part = ArrayVec::<u8, MAX_STRING_BYTES>::new();
        for (index, byte) in self.0.iter().map(byte).enumerate() {
            if byte != 0 && byte != separator {
                _ = part.try_push(byte);
                continue;
            }
            visit(&part);
            if byte == 0 {
                return self.padded(index + 1).map(drop);
            }
            part.clear();
        }
        None
    }
}

struct OscParse {
    reads_numbers: bool,
}

class! {
    /// Turns an OSC packet into a list: the parts of its address, then its arguments. With `-n`,
    /// a part that spells a number is one. It reads every type that the OSC input does.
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
        if bytes.0.iter().map(byte).take(BUNDLE.len()).eq(BUNDLE.iter().copied()) {
            let _name_and_time_tag = bytes.padded(16).filter(|_| depth < MAX_BUNDLE_DEPTH)?;
            while !bytes.0.is_empty() {
                self.packet(cx, PacketReader(bytes.blob()?), depth + 1)?;
            }
            return Some(());
        }
        let mut list = cx.list();
        let parts = self.read(cx, bytes, &mut list)?;
        cx.send_float(1, parts as f32);
        cx.send_list(0, &list);
        Some(())
    }

    #[inline]
    fn number(&self, part: &[u8]) -> Option<f32> {
        self.reads_numbers.then_some(())?;
        Some(number::parse(str::from_utf8(part).ok()?)? as f32)
    }

    /// Returns how many items are the address. Its buffers must be off the stack before anything is sent.
    #[inline(never)]
    fn read(
        &self,
        cx: &NodeContext,
        mut bytes: PacketReader,
        list: &mut Vec<Atom>,
    ) -> Option<usize> {
        bytes.0.first().filter(|first| byte(first) == b'/')?;
        bytes.string(b'/', |part| match self.number(part) {
            Some(number) => list.push(number.into()),
            None if part.is_empty() => {}
            None => {
                cx.world.checkpoint(1);
                list.push(cx.intern_bytes(part).into())
            }
        })?;
        let parts = list.len();
        // The oldest senders give no type tags.
        if bytes.0.is_empty() {
            return Some(parts);
        }
        let (_, tags) =
            bytes.raw_string()?.split_first().filter(|(first, _)| byte(first) == b',')?;
        for tag in tags {
            cx.world.checkpoint(1);
            let number = match byte(tag) {
                b'f' => f64::from(f32::from_be_bytes(bytes.array()?)),
                b'd' => f64::from(f64::from_be_bytes(bytes.array()?) as f32),
                b'i' => f64::from(i32::from_be_bytes(bytes.array()?) as f32),
                // Pd has none of the rest, so they keep their digits as they do in the OSC input.
                b'h' => i64::from_be_bytes(bytes.array()?) as f64,
                b't' => u64::from_be_bytes(bytes.array()?) as f64 / 2_f64.powi(32),
                b'T' => 1.0,
                b'F' => 0.0,
                b'N' | b'I' | b'[' | b']' => continue,
                b's' | b'S' => {
                    bytes.string(0, |text| list.push(cx.intern_bytes(text).into()))?;
                    continue;
                }
                b'c' => {
                    let letter = char::from_u32(u32::from_be_bytes(bytes.array()?))?;
                    list.push(cx.intern(letter.encode_utf8(&mut [0; 4])).into());
                    continue;
                }
                b'm' | b'r' => {
                    list.extend(bytes.array::<4>()?.map(|byte| Atom::from(f32::from(byte))));
                    continue;
                }
                b'b' => {
                    let blob = bytes.blob()?;
                    list.push((blob.len() as f32).into());
                    cx.append(list, Message::List(blob));
                    continue;
                }
                _ => return None,
            };
            list.push(Atom::Float(number));
        }
        Some(parts)
    }
}
