//! `[qlist]` and `[textfile]`, which each keep a text of their own and a place in it.

use super::file::{self, LineEnd};
use super::lines::{FINISHED, Lines, is_separator};
use santoor_runtime::prelude::*;

/// Sends what follows a receiver's name in a line. If nothing has that name, that is reported.
pub fn send_words(cx: &mut MessageContext, receiver: Symbol, words: &[Atom]) {
    if !cx.try_send_to(receiver, as_message(words)) {
        report_missing(cx, receiver);
    }
}

fn report_missing(cx: &NodeContext, receiver: Symbol) {
    cx.error(format_args!("nothing receives `{0}`; add a [receive {0}]", cx.text(receiver)));
}

fn as_message(words: &[Atom]) -> Message<'_> {
    match words {
        [Atom::Symbol(selector), arguments @ ..] => Message::new(*selector, arguments),
        _ => Message::List(words),
    }
}

struct TextCursor {
    lines: StateCell<Lines>,
    position: Cell<usize>,
    /// Set when the position is moved from outside, to end a run that is under way.
    moved: Cell<bool>,
}

impl Default for TextCursor {
    fn default() -> Self {
        Self { lines: StateCell::default(), position: Cell::new(FINISHED), moved: Cell::new(false) }
    }
}

/// The methods that the two classes share.
trait HasTextCursor {
    fn cursor(&self) -> &TextCursor;

    fn move_to(&self, position: usize) {
        self.cursor().position.set(position);
        self.cursor().moved.set(true);
    }

    fn rewind(&self, cx: &mut MessageContext) {
        self.move_to(0);
        cx.stop_clock();
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.rewind(cx);
        self.cursor().lines.edit(cx).clear();
    }

    fn set(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.clear(cx);
        self.add_line(cx, atoms);
    }

    fn add_line(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.cursor().lines.edit(cx).append_line(cx, atoms);
    }

    fn add_words(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.cursor().lines.edit(cx).append(cx, atoms);
    }

    fn add_list(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.cursor().lines.edit(cx).append_list(cx, atoms);
    }

    fn read(&self, cx: &mut MessageContext, name: Symbol, format: Symbol) {
        file::read(cx, &mut self.cursor().lines.edit(cx), name, line_end(cx, format));
        self.move_to(FINISHED);
    }

    fn write(&self, cx: &mut MessageContext, name: Symbol, format: Symbol) {
        file::write(cx, &self.cursor().lines.read(cx), name, line_end(cx, format));
    }

    fn show(&self, cx: &mut MessageContext) {
        cx.warn(format_args!("it holds: {}", cx.show(self.cursor().lines.read(cx).atoms())));
    }

    fn ignore(&self, _: &mut MessageContext) {}
}

fn line_end(cx: &NodeContext, format: Symbol) -> LineEnd {
    match cx.text(format).as_str() {
        "cr" => return LineEnd::Newline,
        "" => {}
        other => cx.error(format_args!("unknown format `{other}`; the only one is cr")),
    }
    LineEnd::Semicolon
}

/// `class!` for a class with a `cursor: TextCursor`, whose one inlet gets the shared methods too.
macro_rules! cursor_class {
    (
        $(#[doc = $doc:expr])+
        $type:ty as $name:literal {
            methods { $($methods:tt)* }
            outlets $outlets:tt
            state { $($state:tt)* }
            $($hooks:tt)*
        }
    ) => {
        impl HasTextCursor for $type {
            fn cursor(&self) -> &TextCursor {
                &self.cursor
            }
        }

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new();
                inlets {
                    /// Fills the text and moves through it.
                    control {
                        $($methods)*
                        /// Stops, and goes to the start.
                        rewind() => rewind,
                        /// Empties the text.
                        clear() => clear,
                        /// Replaces the text with this line.
                        set(atoms: &[Atom]) => set,
                        /// Adds these atoms and ends the line.
                        add(atoms: &[Atom]) => add_line,
                        /// The same as `add`.
                        append(atoms: &[Atom]) => add_line,
                        /// Adds these atoms and leaves the line open.
                        add2(atoms: &[Atom]) => add_words,
                        /// Adds a list such as `[text tolist]` sends.
                        addline(atoms: &[Atom]) => add_list,
                        /// Reads a file. With `cr`, line breaks end the messages.
                        read(file: Symbol, format: Symbol = Symbol::EMPTY) => read,
                        /// Writes a file. With `cr`, line breaks end the messages.
                        write(file: Symbol, format: Symbol = Symbol::EMPTY) => write,
                        /// Shows the text among the warnings.
                        print() => show,
                        /// Opens Pd's editor, so it does nothing here.
                        click() => ignore,
                        /// Closes Pd's editor, so it does nothing here.
                        close() => ignore,
                    }
                }
                outlets $outlets
                state { cursor.lines, cursor.position, $($state)* }
                $($hooks)*
            }
        }
    };
}

pub struct Textfile {
    cursor: TextCursor,
}

cursor_class! {
    /// Holds the messages of a file, and sends them one at a time.
    Textfile as "textfile" {
        methods {
            /// Sends the next line.
            bang() => next,
        }
        outlets {
            /// The line, as a message.
            line,
            /// A bang when no line is left.
            done,
        }
        state {}
    }
}

impl Textfile {
    fn new(_: &mut BuildContext) -> Self {
        Self { cursor: TextCursor::default() }
    }

    fn next(&self, cx: &mut MessageContext) {
        let TextCursor { lines, position, .. } = &self.cursor;
        let (lines, mut words) = (lines.read(cx), cx.list());
        let rest = lines.atoms().get(position.get()..).unwrap_or_default();
        let start =
            rest.iter().position(|atom| !is_separator(atom)).map(|blank| position.get() + blank);
        words.extend_from_slice(lines.rest_of_line(start.unwrap_or(FINISHED)));
        position.set(start.map_or(FINISHED, |start| start + words.len()));
        drop(lines);
        if words.is_empty() { cx.send_bang(1) } else { cx.send(0, as_message(&words)) }
    }
}

pub struct Qlist {
    cursor: TextCursor,
    /// The milliseconds that one unit of waiting takes.
    unit_ms: Cell<f32>,
    /// When the pending wait began, and its length then in milliseconds.
    wait: Cell<Option<(Time, f32)>>,
    busy: Cell<bool>,
}

cursor_class! {
    /// Plays lines such as `250 pitch 60;`: a wait in milliseconds, a receiver and a message.
    Qlist as "qlist" {
        methods {
            /// Plays from the start, in time.
            bang() => play,
            /// Sends the messages up to the next wait. With 1, it passes over them.
            next(silently: f32 = 0.0) => next,
            /// Sets the speed: 2 is twice as fast.
            tempo(speed: f32) => set_speed,
        }
        outlets {
            /// The numbers of the wait that `next` has come to.
            wait,
            /// A bang at the end.
            done,
        }
        state { unit_ms, wait }
        hooks { tick: resume }
    }
}

/// Why a run of messages ended.
enum Pause {
    /// At numbers, which are left in the list of words.
    Wait,
    End,
    Interrupted,
}

impl Qlist {
    fn new(_: &mut BuildContext) -> Self {
        Self {
            cursor: TextCursor::default(),
            unit_ms: Cell::new(1.0),
            wait: Cell::new(None),
            busy: Cell::new(false),
        }
    }

    fn play(&self, cx: &mut MessageContext) {
        self.rewind(cx);
        // A restart by one of its own messages waits until that run has ended.
        if self.busy.get() { self.wait_ms(cx, 0.0) } else { self.resume(cx) }
    }

    fn wait_ms(&self, cx: &NodeContext, ms: f32) {
        // Pd takes a start at time 0 for no wait at all, so `tempo` at load does not shorten it.
        self.wait.set((cx.now() != Time::default()).then_some((cx.now(), ms)));
        cx.set_clock(cx.due_in_ms(ms.into()));
    }

    fn set_speed(&self, cx: &mut MessageContext, speed: f32) {
        let unit_ms = 1.0 / speed.clamp(1e-20, 1e20);
        let old_unit_ms = self.unit_ms.replace(unit_ms);
        // As in Pd, a second change within one wait measures from the wait's first length.
        if let Some((start, ms)) = self.wait.get().filter(|_| cx.clock().is_some()) {
            let left_ms = (ms - cx.now().ms_since(start) as f32).max(0.0) * (unit_ms / old_unit_ms);
            cx.set_clock(cx.due_in_ms(left_ms.into()));
        }
    }

    fn resume(&self, cx: &mut MessageContext) {
        let mut words = cx.list();
        if self.run(cx, false, &mut words) {
            let units = words.first().and_then(|first| first.float()).unwrap_or(0.0);
            self.wait_ms(cx, units * self.unit_ms.get());
        }
    }

    fn next(&self, cx: &mut MessageContext, silently: f32) {
        let mut words = cx.list();
        if self.run(cx, silently != 0.0, &mut words) {
            // Pd refuses a `next` that comes straight back from this outlet.
            self.busy.set(true);
            cx.send_list(0, &words);
            self.busy.set(false);
        }
    }

    /// True if it came to a wait, whose numbers are then in `words`.
    fn run(&self, cx: &mut MessageContext, silently: bool, words: &mut Vec<Atom>) -> bool {
        if self.busy.replace(true) {
            cx.error("`next` came back from one of its own messages; put a [delay 0] in between");
            return false;
        }
        let pause = self.send_messages(cx, silently, words);
        self.busy.set(false);
        if matches!(pause, Pause::End) {
            self.cursor.position.set(FINISHED);
            self.wait.set(None);
            cx.send_bang(1);
        }
        matches!(pause, Pause::Wait)
    }

    fn send_messages(
        &self,
        cx: &mut MessageContext,
        silently: bool,
        words: &mut Vec<Atom>,
    ) -> Pause {
        let TextCursor { lines, position, moved } = &self.cursor;
        let mut receiver = None;
        moved.set(false);
        while !moved.get() && cx.spend(1) {
            let lines = lines.read(cx);
            let rest = lines.atoms().get(position.get()..).unwrap_or_default();
            let Some(&first) = rest.first() else { return Pause::End };
            let is_wait = receiver.is_none() && first.float().is_some();
            let belongs =
                |atom: &&Atom| atom.float().is_some() || !is_wait && atom.symbol().is_some();
            words.clear();
            words.push(first);
            if !is_separator(&first) {
                words.extend(rest[1..].iter().take_while(belongs));
            }
            position.set(position.get() + words.len());
            drop(lines);
            match (first, receiver) {
                _ if is_wait => return Pause::Wait,
                (Atom::Semicolon, _) => receiver = None,
                (Atom::Symbol(name), None) if !cx.is_bound(name) => report_missing(cx, name),
                (Atom::Symbol(name), None) => {
                    receiver = Some(name);
                    if !silently && words.len() > 1 {
                        send_words(cx, name, &words[1..]);
                    }
                }
                (Atom::Float(_) | Atom::Symbol(_), Some(name)) if !silently => {
                    send_words(cx, name, words)
                }
                _ => {}
            }
        }
        Pause::Interrupted
    }
}
