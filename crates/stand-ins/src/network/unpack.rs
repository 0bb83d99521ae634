//! `[unpackOSC]`.

use super::time_tag;
use santoor_messages::byte;
use santoor_messages::osc_packet::{self, IMMEDIATELY, PacketReader};
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[UnpackOsc::CLASS];

struct UnpackOsc;

class! {
    /// Turns an OSC packet into messages that start with their address. It also reads 64-bit numbers, which the original drops.
    UnpackOsc as "unpackOSC" | "osc/unpackOSC" | "mrpeach/unpackOSC" {
        new();
        inlets {
            /// The packet.
            bytes {
                /// Gives each message in it.
                list(bytes: &[Atom]) => unpack,
            }
        }
        outlets {
            /// The address and the arguments.
            message,
            /// Before them, the milliseconds until their time tag, or 0.
            delay,
        }
    }
}

/// Its buffers must be off the stack before anything is sent.
#[inline(never)]
fn read(cx: &NodeContext, mut bytes: PacketReader, words: &mut Vec<Atom>) -> Option<()> {
    bytes.string(0, |address| words.push(cx.intern_bytes(address).into()))?;
    for tag in bytes.tags()?.iter().map(byte) {
        cx.world.checkpoint(1);
        match tag {
            b'N' => words.push(0.0.into()),
            b'I' => words.push(cx.intern("INF").into()),
            b'b' => cx.append(words, Message::List(bytes.blob()?)),
            b'c' | b'r' => bytes.argument(cx, b'i', words)?,
            _ => bytes.argument(cx, tag, words)?,
        }
    }
    Some(())
}

impl UnpackOsc {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn unpack(&self, cx: &mut MessageContext, bytes: &[Atom]) {
        let mut sent_tag = None;
        osc_packet::read(cx, bytes, &mut |cx, bytes, tag| {
            let mut words = cx.list();
            read(cx, bytes, &mut words)?;
            if sent_tag.replace(tag) != Some(tag) {
                let delay_ms = if tag == IMMEDIATELY { 0.0 } else { time_tag::ms_until(cx, tag) };
                cx.send_float(1, delay_ms as f32);
            }
            cx.send(0, Message::from_words(&words));
            Some(())
        });
    }
}
