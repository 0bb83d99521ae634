//! `[text sequence]`: plays the lines of a text, by hand or in time.

use super::define::{TextName, text_class};
use super::lines::{FINISHED, Lines};
use super::qlist::send_words;
use crate::time_unit::TimeUnit;
use santoor_runtime::prelude::*;

const RESERVED_ARGUMENTS: usize = 64;

/// What in a line means to wait.
#[derive(Clone, Copy, PartialEq)]
enum Waits {
    /// Up to this many numbers at its start.
    Numbers(usize),
    /// This symbol at its start. The rest of the line is the wait.
    Marked(Symbol),
}

#[derive(Clone, Copy)]
struct Cursor {
    position: usize,
    /// Whether the numbers at the start of this line have been waited for.
    waited: bool,
    /// The first symbol of a line that ended in a comma, which the next line shares.
    receiver: Option<Symbol>,
}

state_fields!(Cursor { position, waited, receiver });

pub struct TextSequence {
    text: TextName,
    sends_by_name: bool,
    waits: Waits,
    cursor: Cell<Cursor>,
    arguments: StateCell<Vec<Atom>>,
    tempo: Cell<TimeUnit>,
    /// Whether to go on to the next line at once. A message that comes back can clear it.
    running: Cell<bool>,
    /// Whether waits are timed here rather than sent.
    automatic: Cell<bool>,
    delay: Cell<f32>,
}

text_class! {
    /// Plays a text. After its name, `-g` sends each line to the receiver that it starts with and
    /// takes leading numbers for waits; `-w 1` takes one leading number for a wait, and `-w wait`
    /// the lines that start with `wait`; `-t 120 permin` sets the tempo.
    TextSequence as "text sequence" {
        new(name_and_flags: &[Atom]);
        inlets {
            /// Moves through the text.
            control {
                /// Sends lines up to the next wait. A list stands in for `args` meanwhile.
                list(arguments: &[Atom]) => run,
                /// Sends one line or wait.
                step() => step,
                /// Goes to this line, counted from 0.
                line(line: f32) => go_to,
                /// Plays on, taking each wait of one number as a delay.
                auto() => play,
                /// Stops playing.
                stop() => stop,
                /// Sets what `$1`, `$2` and so on stand for in the text.
                args(arguments: &[Atom]) => set_arguments,
                /// Sets the unit of delays, such as `2 msec` or `120 permin`.
                tempo(amount: f32, unit: Symbol) => set_tempo,
            }
        }
        outlets {
            /// Each line as a list, unless `-g` is given.
            line[line_outlets],
            /// Each wait as a list, if `-g` or `-w` is given.
            wait[wait_outlets],
            /// A bang at the end of the text.
            done,
        }
        state { cursor, arguments, tempo, automatic }
        hooks { tick: resume }
    }
}

impl TextSequence {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (text, mut flags) = TextName::new(arguments)?;
        let (mut sends_by_name, mut waits, mut tempo) =
            (false, Waits::Numbers(0), TimeUnit::default());
        while let [Atom::Symbol(flag), rest @ ..] = flags {
            flags = match (cx.text(*flag).as_str(), rest) {
                ("-g", _) => {
                    sends_by_name = true;
                    rest
                }
                ("-w", [wait, rest @ ..]) => {
                    let numbers = Waits::Numbers(wait.float().unwrap_or(0.0) as usize);
                    waits = wait.symbol().map_or(numbers, Waits::Marked);
                    rest
                }
                ("-t", [Atom::Float(amount), Atom::Symbol(unit), rest @ ..]) => {
                    tempo = TimeUnit::new(cx, *amount as f32, *unit);
                    rest
                }
                (other, _) => {
                    cx.error(format_args!("bad flag {other}; use -g, -w WAIT or -t AMOUNT UNIT"));
                    rest
                }
            };
        }
        Ok(Self {
            text,
            sends_by_name,
            waits,
            cursor: Cell::new(Cursor { position: FINISHED, waited: false, receiver: None }),
            arguments: StateCell::new(Vec::with_capacity(RESERVED_ARGUMENTS)),
            tempo: Cell::new(tempo),
            running: Cell::new(false),
            automatic: Cell::new(false),
            delay: Cell::new(0.0),
        })
    }

    fn line_outlets(&self) -> usize {
        usize::from(!self.sends_by_name)
    }

    fn wait_outlets(&self) -> usize {
        usize::from(self.sends_by_name || self.waits != Waits::Numbers(0))
    }

    fn set_arguments(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        arguments.clone_into(&mut self.arguments.edit(cx));
    }

    fn set_tempo(&self, cx: &mut MessageContext, amount: f32, unit: Symbol) {
        self.tempo.set(self.tempo.get().change_to(cx, TimeUnit::new(cx, amount, unit)));
    }

    fn go_to(&self, cx: &mut MessageContext, number: f32) {
        let Some(lines) = self.text.find(cx) else { return };
        let line = lines.read(cx).numbered(number);
        if line.is_none() {
            cx.error(format_args!("the text has no line {number}"));
        }
        let position = line.map_or(FINISHED, |line| line.start);
        self.cursor.set(Cursor { position, waited: false, receiver: None });
    }

    fn stop(&self, cx: &mut MessageContext) {
        self.running.set(false);
        self.automatic.set(false);
        cx.stop_clock();
    }

    fn step(&self, cx: &mut MessageContext) {
        self.stop(cx);
        self.advance(cx, &[]);
    }

    fn run(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        self.running.set(true);
        while self.running.get() {
            if cx.spend(1) { self.advance(cx, arguments) } else { self.stop(cx) }
        }
    }

    fn play(&self, cx: &mut MessageContext) {
        cx.stop_clock();
        self.automatic.set(true);
        self.resume(cx);
    }

    fn resume(&self, cx: &mut MessageContext) {
        self.cursor.update(|cursor| Cursor { receiver: None, ..cursor });
        while self.automatic.get() {
            self.run(cx, &[]);
            if self.automatic.get() && self.delay.get() > 0.0 {
                return self.tempo.get().set_clock(cx, self.delay.get().into());
            }
        }
    }

    /// What comes next, whether it is a wait, and the cursor after it.
    fn next<'a>(&self, lines: &'a Lines) -> Option<(&'a [Atom], bool, Cursor)> {
        let Cursor { position, waited, receiver } = self.cursor.get();
        lines.atoms().get(position)?;
        let line = lines.rest_of_line(position);
        let most_numbers = match self.waits {
            _ if waited || receiver.is_some() => 0,
            _ if self.sends_by_name => usize::MAX,
            Waits::Numbers(count) => count,
            Waits::Marked(_) => 0,
        };
        let numbers = line.iter().take(most_numbers).map_while(|atom| atom.float()).count();
        let (atoms, is_wait, length) = match line {
            _ if numbers > 0 => (&line[..numbers], true, numbers),
            [Atom::Symbol(mark), wait @ ..]
                if receiver.is_none() && self.waits == Waits::Marked(*mark) =>
            {
                (wait, true, line.len() + 1)
            }
            _ => (line, false, line.len() + 1),
        };
        let position = Some(position + length).filter(|next| *next < lines.atoms().len());
        Some((
            atoms,
            is_wait,
            Cursor { position: position.unwrap_or(FINISHED), waited: is_wait, receiver: None },
        ))
    }

    fn advance(&self, cx: &mut MessageContext, given: &[Atom]) {
        let Some(text) = self.text.find(cx) else { return self.finish(cx) };
        let (lines, stored, mut words) = (text.read(cx), self.arguments.read(cx), cx.list());
        let Some((atoms, is_wait, mut after)) = self.next(&lines) else {
            drop((lines, stored));
            return self.finish(cx);
        };
        let before = self.cursor.get();
        let arguments = if given.is_empty() { &stored[..] } else { given };
        words.extend(before.receiver.map(Atom::Symbol));
        words.extend(atoms.iter().map(|atom| cx.expand(*atom, arguments)));
        if !is_wait && lines.atoms().get(before.position + atoms.len()) == Some(&Atom::Comma) {
            after.receiver = words.first().and_then(|first| first.symbol());
        }
        let is_blank = atoms.is_empty();
        drop((lines, stored));
        self.cursor.set(after);
        match &words[..] {
            wait if is_wait => self.wait(cx, wait),
            line if !self.sends_by_name => cx.send_list(0, line),
            _ if is_blank => {}
            [Atom::Symbol(receiver), message @ ..] => send_words(cx, *receiver, message),
            _ => cx.error("a line must name its receiver, after any waiting time"),
        }
    }

    fn wait(&self, cx: &mut MessageContext, wait: &[Atom]) {
        self.running.set(false);
        match wait {
            [Atom::Float(delay)] if self.automatic.get() => self.delay.set(*delay as f32),
            _ => {
                self.automatic.set(false);
                cx.send_list(self.line_outlets(), wait);
            }
        }
    }

    fn finish(&self, cx: &mut MessageContext) {
        self.cursor.update(|cursor| Cursor { position: FINISHED, ..cursor });
        self.running.set(false);
        self.automatic.set(false);
        cx.send_bang(self.line_outlets() + self.wait_outlets());
    }
}
