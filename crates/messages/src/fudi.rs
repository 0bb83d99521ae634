//! FUDI, Pd's messages as text: to and from lists of bytes, and to standard output.

use santoor_patch::lexer::Lexer;
use santoor_runtime::prelude::*;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[FudiFormat::CLASS, FudiParse::CLASS, Stdout::CLASS];

/// To copy an atom takes less time than to make one.
static BYTES: [Atom; 256] = {
    let (mut atoms, mut byte) = ([Atom::Float(0.0); 256], 0);
    while byte < atoms.len() {
        atoms[byte] = Atom::Float(byte as f64);
        byte += 1;
    }
    atoms
};

#[inline(always)]
pub fn push_bytes(list: &mut Vec<Atom>, bytes: &[u8]) {
    list.extend(bytes.iter().map(|&byte| BYTES[usize::from(byte)]));
}

#[inline(always)]
pub fn byte(atom: &Atom) -> u8 {
    /// Adding it leaves a number's whole part in the upper half of the bits, which is faster than a cast.
    const OFFSET: f64 = (1 << 20) as f64;
    let &Atom::Float(value) = atom else { return 0 };
    // The bits of a negative number are greater too.
    if value.to_bits() < 256_f64.to_bits() {
        ((value + OFFSET).to_bits() >> 32) as u8
    } else {
        truncated_byte(value)
    }
}

#[cold]
fn truncated_byte(value: f64) -> u8 {
    value as f32 as i32 as u8
}

/// Writes a message as a message box would hold it.
fn write_message(cx: &NodeContext, message: Message, text: &mut String) {
    let mut atoms = cx.list();
    match message {
        Message::Float(_) | Message::List([Atom::Float(_), ..]) | Message::Other(..) => {}
        _ => atoms.push(message.selector().into()),
    }
    cx.append(&mut atoms, message);
    // Writing to a string cannot fail.
    let _ = write!(text, "{}", cx.show(&atoms));
}

/// Sends each message of a text from an outlet.
pub fn send_messages(cx: &mut MessageContext, outlet: usize, text: &str) {
    let mut atoms = cx.list();
    let mut words = Lexer::new(text).peekable();
    while let Some((word, _)) = words.next().filter(|_| cx.spend(1)) {
        cx.world.checkpoint(0);
        let is_last = words.peek().is_none();
        match cx.atom(&word) {
            Atom::Dollar(_) | Atom::DollarSymbol(_) => {
                return cx.error("a message from outside may not hold `$`");
            }
            Atom::Semicolon | Atom::Comma => {}
            atom if is_last => atoms.push(atom),
            atom => {
                atoms.push(atom);
                continue;
            }
        }
        if !atoms.is_empty() {
            cx.send(outlet, Message::from_words(&atoms));
            atoms.clear();
        }
    }
}

struct FudiFormat {
    ending: &'static str,
}

class! {
    /// Spells a message as a list of bytes. With `-u` it leaves out the semicolon and line break.
    FudiFormat as "fudiformat" {
        new(flag: Option<Symbol>);
        inlets {
            /// What to spell.
            message {
                /// Gives its bytes.
                anything(message: Message) => format,
            }
        }
        outlets {
            /// The bytes.
            bytes,
        }
    }
}

impl FudiFormat {
    fn new(_: &mut BuildContext, flag: Option<Symbol>) -> Self {
        Self { ending: if flag == Some(Symbol::of("-u")) { "" } else { ";\n" } }
    }

    fn format(&self, cx: &mut MessageContext, message: Message) {
        let (mut text, mut bytes) = (cx.string(), cx.list());
        if let Message::Float(_) | Message::List([Atom::Float(_), ..]) = message {
            text.extend([cx.text(message.selector()).as_str(), " "]);
        }
        write_message(cx, message, &mut text);
        text.push_str(self.ending);
        let (list, text) = (&mut *bytes, text.as_bytes());
        cx.world.offload_bulk(text.len(), || push_bytes(list, text));
        cx.send_list(0, &bytes);
    }
}

struct FudiParse;

class! {
    /// Reads a list of bytes as messages.
    FudiParse as "fudiparse" {
        new();
        inlets {
            /// The text.
            bytes {
                /// Sends each message in it.
                list(bytes: &[Atom]) => parse,
            }
        }
        outlets {
            /// The messages.
            message,
        }
    }
}

impl FudiParse {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn parse(&self, cx: &mut MessageContext, bytes: &[Atom]) {
        let bytes = cx.world.offload_bulk(bytes.len(), || Vec::from_iter(bytes.iter().map(byte)));
        send_messages(cx, 0, &String::from_utf8_lossy(&bytes));
    }
}

struct Stdout {
    ending: &'static str,
    is_binary: bool,
}

class! {
    /// Writes each message as a line of output, with a semicolon unless there is the flag `-cr`. With
    /// `-b`, a list is the bytes of the line.
    Stdout as "stdout" {
        new(flags: &[Atom]);
        inlets {
            /// What to write.
            message {
                /// Writes it.
                anything(message: Message) => write,
            }
        }
    }
}

impl Stdout {
    fn new(_: &mut BuildContext, flags: &[Atom]) -> Self {
        let has = |flag| flags.contains(&Symbol::of(flag).into());
        Self { ending: if has("-cr") { "" } else { ";" }, is_binary: has("-b") || has("-binary") }
    }

    fn write(&self, cx: &mut MessageContext, message: Message) {
        if self.is_binary {
            let (first, rest) = message.as_list();
            let bytes = Vec::from_iter(first.iter().chain(rest).map(byte));
            return cx.print(String::from_utf8_lossy(&bytes).trim_end_matches('\n'));
        }
        let mut text = cx.string();
        write_message(cx, message, &mut text);
        cx.print(format_args!("{text}{}", self.ending));
    }
}
