//! Reads and writes the parts of an OSC packet that is a list of bytes.

use crate::fudi::{byte, push_bytes};
use arrayvec::ArrayVec;
use santoor_runtime::prelude::*;

pub const BUNDLE: &[u8; 8] = b"#bundle\0";
pub const MAX_BUNDLE_DEPTH: usize = 16;
/// The time tag that means "at once".
pub const IMMEDIATELY: u64 = 1;
const MAX_STRING_BYTES: usize = 1000;

#[inline]
pub fn pad(packet: &mut Vec<Atom>) {
    packet.resize(packet.len().next_multiple_of(4), 0.0.into());
}

/// Adds one to four zeros.
#[inline(always)]
pub fn end_string(packet: &mut Vec<Atom>) {
    let length = (packet.len() + 1).next_multiple_of(4);
    push_bytes(packet, &[0; 4]);
    packet.truncate(length);
}

/// Visits each message of a packet, with the time tag of its bundle. A packet that is broken is reported.
pub fn read(
    cx: &mut MessageContext,
    bytes: &[Atom],
    visit: &mut impl FnMut(&mut MessageContext, PacketReader, u64) -> Option<()>,
) {
    if !bytes.is_empty() && read_part(cx, PacketReader(bytes), IMMEDIATELY, 0, visit).is_none() {
        cx.error("that is no whole OSC packet, or it has a type that is unknown here");
    }
}

fn read_part(
    cx: &mut MessageContext,
    mut bytes: PacketReader,
    time_tag: u64,
    depth: usize,
    visit: &mut impl FnMut(&mut MessageContext, PacketReader, u64) -> Option<()>,
) -> Option<()> {
    if !bytes.0.iter().map(byte).take(BUNDLE.len()).eq(BUNDLE.iter().copied()) {
        bytes.0.first().filter(|first| byte(first) == b'/')?;
        return visit(cx, bytes, time_tag);
    }
    bytes.padded(BUNDLE.len()).filter(|_| depth < MAX_BUNDLE_DEPTH)?;
    let time_tag = u64::from_be_bytes(bytes.array()?);
    while !bytes.0.is_empty() {
        read_part(cx, PacketReader(bytes.blob()?), time_tag, depth + 1, visit)?;
    }
    Some(())
}

/// What is left of a packet.
pub struct PacketReader<'a>(&'a [Atom]);

impl<'a> PacketReader<'a> {
    fn padded(&mut self, count: usize) -> Option<&'a [Atom]> {
        let taken = self.0.get(..count)?;
        self.0 = self.0.get(count.next_multiple_of(4)..).unwrap_or_default();
        Some(taken)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (atoms, mut bytes) = (self.padded(N)?, [0; N]);
        bytes.iter_mut().zip(atoms).for_each(|(place, atom)| *place = byte(atom));
        Some(bytes)
    }

    pub fn blob(&mut self) -> Option<&'a [Atom]> {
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
    pub fn string(&mut self, separator: u8, mut visit: impl FnMut(&[u8])) -> Option<()> {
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

    /// Takes the letters that give the types of the arguments. The oldest senders give none.
    #[inline]
    pub fn tags(&mut self) -> Option<&'a [Atom]> {
        if self.0.is_empty() {
            return Some(&[]);
        }
        Some(self.raw_string()?.split_first().filter(|(first, _)| byte(first) == b',')?.1)
    }

    /// Takes an argument of this type, and adds it to the list as the OSC input would.
    #[inline(always)]
    pub fn argument(&mut self, cx: &NodeContext, tag: u8, list: &mut Vec<Atom>) -> Option<()> {
        cx.world.checkpoint(1);
        let number = match tag {
            b'f' => f64::from(f32::from_be_bytes(self.array()?)),
            b'd' => f64::from(f64::from_be_bytes(self.array()?) as f32),
            b'i' => f64::from(i32::from_be_bytes(self.array()?) as f32),
            // Pd has none of the rest, so they keep their digits as they do in the OSC input.
            b'h' => i64::from_be_bytes(self.array()?) as f64,
            b't' => u64::from_be_bytes(self.array()?) as f64 / 2_f64.powi(32),
            b'T' => 1.0,
            b'F' => 0.0,
            b'N' | b'I' | b'[' | b']' => return Some(()),
            b's' | b'S' => {
                self.string(0, |text| list.push(cx.intern_bytes(text).into()))?;
                return Some(());
            }
            b'c' => {
                let letter = char::from_u32(u32::from_be_bytes(self.array()?))?;
                list.push(cx.intern(letter.encode_utf8(&mut [0; 4])).into());
                return Some(());
            }
            b'm' | b'r' => {
                list.extend(self.array::<4>()?.map(|byte| Atom::from(f32::from(byte))));
                return Some(());
            }
            b'b' => {
                let blob = self.blob()?;
                list.push((blob.len() as f32).into());
                cx.append(list, Message::List(blob));
                return Some(());
            }
            _ => return None,
        };
        list.push(Atom::Float(number));
        Some(())
    }
}
