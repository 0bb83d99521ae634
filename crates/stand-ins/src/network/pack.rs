//! `[packOSC]`.

use super::time_tag;
use santoor_messages::osc_packet::{BUNDLE, IMMEDIATELY, MAX_BUNDLE_DEPTH, end_string, pad};
use santoor_messages::{byte, push_bytes};
use santoor_runtime::prelude::*;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[PackOsc::CLASS];

const DEFAULT_MAX_BYTES: f32 = 64_000.0;
const RESERVED_BYTES: usize = 256;
/// Each part of a bundle starts with its size.
const SIZE_BYTES: usize = 4;

/// The bundles that are open.
struct Bundles {
    bytes: Vec<u8>,
    /// Where each starts, outermost first. Its size goes there when it is closed.
    starts: Vec<usize>,
}

state_fields!(Bundles { bytes, starts });

struct PackOsc {
    prefix: Cell<Symbol>,
    has_tags: Cell<bool>,
    offset_us: Cell<f64>,
    max_bytes: Cell<f32>,
    bundles: StateCell<Bundles>,
}

class! {
    /// Makes an OSC packet, as a list of bytes.
    PackOsc as "packOSC" | "osc/packOSC" | "mrpeach/packOSC" {
        new();
        inlets {
            /// What to pack.
            input {
                /// Packs an address and its arguments. Whole numbers become integers.
                send(message: &[Atom]) => send,
                /// Packs a message that starts with `/` in the same way. `[` opens a bundle, and `]` closes it.
                anything(message: Message) => on_other,
                /// Takes an address, a word of types and the arguments. The types are `i f s T F N I`, `m` for four bytes of MIDI, and
                /// `b` for all further numbers as a blob.
                sendtyped(message: &[Atom]) => send_typed,
                /// Puts this before each address, or nothing.
                prefix(start: Symbol = Symbol::EMPTY) => set_prefix,
                /// 0 leaves the types out of what `send` packs.
                typetags(on: f32 = 0.0) => set_has_tags,
                /// Dates bundles so many microseconds ahead. -1, as at first, means at once.
                timetagoffset(microseconds: f64 = 0.0) => offset_us.set,
                /// Sets the size of the largest packet, at first 64000.
                bufsize(bytes: f32 = 0.0) => max_bytes.set,
            }
        }
        outlets {
            /// The packet's bytes.
            bytes,
            /// At `[` and `]`, how many bundles were open until then.
            depth,
        }
        state { prefix, has_tags, offset_us, max_bytes, bundles }
    }
}

fn guess_tag(atom: &Atom) -> u8 {
    match *atom {
        Atom::Float(number) if f64::from(number as i32) == number => b'i',
        Atom::Float(_) => b'f',
        _ => b's',
    }
}

fn push_text(cx: &NodeContext, packet: &mut Vec<Atom>, atom: &Atom) {
    match atom.symbol() {
        Some(symbol) => push_bytes(packet, cx.world.symbols.borrow().text(symbol).as_bytes()),
        None => {
            let mut text = cx.string();
            // Writing to a string cannot fail.
            let _ = write!(text, "{:.6}", atom.float().unwrap_or(0.0));
            push_bytes(packet, text.as_bytes());
        }
    }
}

/// Takes as many arguments as the type needs.
fn push_argument(
    cx: &NodeContext,
    packet: &mut Vec<Atom>,
    tag: u8,
    arguments: &mut &[Atom],
) -> Result<(), &'static str> {
    let count = match tag {
        b'T' | b'F' | b'N' | b'I' => return Ok(()),
        b'i' | b'f' | b's' => 1,
        b'm' => 4,
        b'b' => arguments.len().max(1),
        _ => return Err("it knows only the types i, f, s, b, m, T, F, N and I"),
    };
    let taken = arguments.split_off(..count).ok_or("there are more types than arguments")?;
    let is_byte = |atom: &Atom| atom.float().is_some_and(|it| (-128.0..256.0).contains(&it));
    match (tag, taken[0]) {
        (b's', atom) => {
            push_text(cx, packet, &atom);
            end_string(packet);
        }
        (b'i', Atom::Float(number)) => push_bytes(packet, &(number as i32).to_be_bytes()),
        (b'f', Atom::Float(number)) => push_bytes(packet, &(number as f32).to_be_bytes()),
        (b'i' | b'f', _) => return Err("the types i and f need numbers"),
        _ if !taken.iter().all(is_byte) => return Err("the types b and m need bytes"),
        _ => {
            if tag == b'b' {
                push_bytes(packet, &(count as u32).to_be_bytes());
            }
            packet.extend(taken.iter().map(|atom| Atom::Float(byte(atom).into())));
            pad(packet);
        }
    }
    Ok(())
}

impl PackOsc {
    fn new(_: &mut BuildContext) -> Self {
        let (bytes, starts) =
            (Vec::with_capacity(RESERVED_BYTES), Vec::with_capacity(MAX_BUNDLE_DEPTH));
        Self {
            prefix: Cell::new(Symbol::EMPTY),
            has_tags: Cell::new(true),
            offset_us: Cell::new(-1.0),
            max_bytes: Cell::new(DEFAULT_MAX_BYTES),
            bundles: StateCell::new(Bundles { bytes, starts }),
        }
    }

    fn set_prefix(&self, cx: &mut MessageContext, start: Symbol) {
        match start == Symbol::EMPTY || cx.text(start).starts_with('/') {
            true => self.prefix.set(start),
            false => cx.error("a prefix must start with `/`"),
        }
    }

    fn set_has_tags(&self, _: &mut MessageContext, on: f32) {
        self.has_tags.set(on != 0.0);
    }

    fn send(&self, cx: &mut MessageContext, message: &[Atom]) {
        match message {
            [Atom::Symbol(address), arguments @ ..] => self.pack_guessed(cx, *address, arguments),
            _ => cx.error("write an address after `send`"),
        }
    }

    fn send_typed(&self, cx: &mut MessageContext, message: &[Atom]) {
        let [Atom::Symbol(address), Atom::Symbol(types), ref arguments @ ..] = *message else {
            return cx.error("write an address and a word of types after `sendtyped`");
        };
        self.pack(cx, address, cx.text(types).bytes(), true, arguments);
    }

    fn on_other(&self, cx: &mut MessageContext, message: Message) {
        match cx.text(message.selector()).as_str() {
            "[" => self.open_bundle(cx),
            "]" => self.close_bundle(cx),
            address if address.starts_with('/') => {
                self.pack_guessed(cx, message.selector(), message.atoms());
            }
            other => cx.error(format_args!("`{other}` is no address; start it with `/`")),
        }
    }

    fn pack_guessed(&self, cx: &mut MessageContext, address: Symbol, arguments: &[Atom]) {
        self.pack(cx, address, arguments.iter().map(guess_tag), self.has_tags.get(), arguments);
    }

    fn pack(
        &self,
        cx: &mut MessageContext,
        address: Symbol,
        tags: impl Iterator<Item = u8> + Clone,
        has_tags: bool,
        mut arguments: &[Atom],
    ) {
        let mut packet = cx.list();
        [self.prefix.get(), address]
            .iter()
            .for_each(|&part| push_text(cx, &mut packet, &part.into()));
        end_string(&mut packet);
        if has_tags {
            push_bytes(&mut packet, b",");
            packet.extend(tags.clone().map(|tag| Atom::Float(tag.into())));
            end_string(&mut packet);
        }
        for tag in tags {
            if let Err(reason) = push_argument(cx, &mut packet, tag, &mut arguments) {
                return cx.error(reason);
            }
            cx.world.checkpoint(1);
            if !self.has_room(cx, packet.len()) {
                return;
            }
        }
        if !arguments.is_empty() {
            return cx.error("there are more arguments than types");
        }
        if self.depth(cx) == 0 {
            cx.send_list(0, &packet);
        } else if self.has_room(cx, SIZE_BYTES + packet.len()) {
            let size = (packet.len() as u32).to_be_bytes();
            self.bundles.edit(cx).bytes.extend(size.into_iter().chain(packet.iter().map(byte)));
        }
    }

    fn depth(&self, cx: &NodeContext) -> usize {
        self.bundles.read(cx).starts.len()
    }

    fn has_room(&self, cx: &NodeContext, more_bytes: usize) -> bool {
        let bytes = self.bundles.read(cx).bytes.len().saturating_sub(SIZE_BYTES) + more_bytes;
        let fits = bytes as f32 <= self.max_bytes.get();
        if !fits {
            let limit = self.max_bytes.get();
            cx.error(format_args!("the packet is over its limit of {limit} bytes; send `bufsize`"));
        }
        fits && cx.may_hold(bytes)
    }

    fn open_bundle(&self, cx: &mut MessageContext) {
        let depth = self.depth(cx);
        if depth == MAX_BUNDLE_DEPTH {
            return cx.error(format_args!("bundles are nested beyond the limit of {depth}"));
        }
        let offset_us = self.offset_us.get();
        let tag =
            if offset_us == -1.0 { IMMEDIATELY } else { time_tag::in_ms(cx, offset_us / 1000.0) };
        let header = [&[0; SIZE_BYTES][..], BUNDLE, &tag.to_be_bytes()];
        if self.has_room(cx, header.iter().map(|part| part.len()).sum()) {
            let mut bundles = self.bundles.edit(cx);
            let Bundles { bytes, starts } = &mut *bundles;
            starts.push(bytes.len());
            header.iter().for_each(|part| bytes.extend_from_slice(part));
            drop(bundles);
            cx.send_float(1, depth as f32);
        }
    }

    fn close_bundle(&self, cx: &mut MessageContext) {
        let (depth, mut packet) = (self.depth(cx), cx.list());
        {
            let Bundles { bytes, starts } = &mut *self.bundles.edit(cx);
            let Some(start) = starts.pop() else { return cx.error("no bundle is open") };
            let (size, contents) = bytes[start..].split_at_mut(SIZE_BYTES);
            size.copy_from_slice(&(contents.len() as u32).to_be_bytes());
            if starts.is_empty() {
                push_bytes(&mut packet, contents);
                bytes.clear();
            }
        }
        cx.send_float(1, depth as f32);
        if !packet.is_empty() {
            cx.send_list(0, &packet);
        }
    }
}
