//! Writes events as a score that plays them at the same times.

use santoor_patch::atom::value::ValueRef;
use santoor_patch::atom::{Escaped, number};
use santoor_runtime::Time;
use santoor_runtime::report::Event;
use std::io::{self, Write};

/// Up to here, f32 holds a wait to a thousandth of a millisecond. A longer one takes two.
const MAX_EXACT_WAIT_MS: f64 = 16_384.0;

#[derive(Default)]
pub struct ScoreWriter {
    /// The time that the written waits add up to, so that rounding errors do not accumulate.
    time: Time,
    has_lines: bool,
}

impl ScoreWriter {
    pub fn has_lines(&self) -> bool {
        self.has_lines
    }

    pub fn write(&mut self, event: &Event, out: &mut impl Write) -> io::Result<()> {
        while event.time.ms_since(self.time) > MAX_EXACT_WAIT_MS {
            let whole_ms = (event.time.ms_since(self.time) as f32).next_down().floor();
            writeln!(out, "{whole_ms};")?;
            self.time = self.time.plus_ms(whole_ms.into());
        }
        if event.time > self.time {
            let nearest = event.time.ms_since(self.time) as f32;
            // The least bit early could fall in the block before.
            let is_early = self.time.plus_ms(nearest.into()) < event.time;
            let wait_ms = if is_early { nearest.next_up() } else { nearest };
            write!(out, "{wait_ms} ")?;
            self.time = self.time.plus_ms(wait_ms.into());
        }
        self.has_lines = true;
        write_symbol(&event.receiver, out)?;
        for value in &event.message {
            out.write_all(b" ")?;
            match ValueRef::of(value) {
                ValueRef::Symbol(text) => write_symbol(text, out),
                ValueRef::Number(value) if value.fract() == 0.0 => write!(out, "{value}"),
                ValueRef::Number(value) => write!(out, "{}", value as f32),
            }?;
        }
        out.write_all(b";\n")
    }
}

fn write_symbol(text: &str, out: &mut impl Write) -> io::Result<()> {
    if text.is_empty() {
        return out.write_all(b"\"\"");
    }
    if number::parse(text).is_some() || text == "\"\"" {
        out.write_all(b"\\")?;
    }
    let escaped = Escaped(text).to_string();
    out.write_all(
        escaped.replace('\n', "\\\n").replace('\r', "\\\r").replace('\t', "\\\t").as_bytes(),
    )
}
