//! OSC packets as lists of bytes, for patches that do their own networking.

pub mod packet;
pub mod pattern;

use crate::fudi::{byte, push_bytes};
use packet::{PacketReader, end_string, pad};
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[OscFormat::CLASS, OscParse::CLASS];

const RESERVED_BYTES: usize = 256;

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
        packet::read(cx, bytes, &mut |cx, bytes, _| {
            let mut list = cx.list();
            let parts = self.read(cx, bytes, &mut list)?;
            cx.send_float(1, parts as f32);
            cx.send_list(0, &list);
            Some(())
        });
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
        bytes.string(b'/', |part| match self.number(part) {
            Some(number) => list.push(number.into()),
            None if part.is_empty() => {}
            None => {
                cx.world.checkpoint(1);
                list.push(cx.intern_bytes(part).into())
            }
        })?;
        let parts = list.len();
        for tag in bytes.tags()? {
            bytes.argument(cx, byte(tag), list)?;
        }
        Some(parts)
    }
}
