//! `[text define]`, which holds a text, and the way that other boxes find it by name.

use super::file::{self, LineEnd};
use super::lines::{Lines, index};
use crate::data::record::{self, Field};
use santoor_patch::atom::Symbols;
use santoor_runtime::prelude::*;
use std::cmp::Ordering;

pub struct TextDefine {
    lines: StateCell<Lines>,
}

class! {
    /// Holds a text, which is a series of messages, under a name. With `-k` before the name, the
    /// text is saved in the patch.
    TextDefine as "text define" | "text d" | "text" {
        new(flags_and_name: &[Atom]);
        inlets {
            /// Messages for the text. They may be sent to its name too.
            control {
                /// Gives a pointer to it, for boxes with `-s`.
                bang() => give_pointer,
                /// Sends that pointer to a name.
                send(name: Symbol) => send_pointer,
                /// Empties the text.
                clear() => clear,
                /// Replaces the text with these atoms.
                set(atoms: &[Atom]) => set,
                /// Adds these atoms at the end.
                addline(atoms: &[Atom]) => append,
                /// Reads a file. With `-c` before its name, line breaks end the messages.
                read(flags_and_file: &[Atom]) => read,
                /// Writes a file. With `-c` before its name, line breaks end the messages.
                write(flags_and_file: &[Atom]) => write,
                /// Sorts the lines: `-r` in reverse, `-u` without repeats, `-k 2` from field 2 on.
                sort(flags: &[Atom]) => sort,
                /// Sends `updated`, as Pd's editor does when it saves.
                notify() => notify,
                /// Opens Pd's editor, so it does nothing here.
                click() => ignore,
                /// Closes Pd's editor, so it does nothing here.
                close() => ignore,
            }
        }
        outlets {
            /// A pointer to the text, whose template is `text` and whose field is `t`.
            pointer,
            /// `updated`, after `notify`.
            notice,
        }
        state { lines }
        hooks { shared: lines, restore: load_saved }
    }
}

impl TextDefine {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        if cx.name == "text" && arguments.first().is_some_and(|first| first.symbol().is_some()) {
            return Err("write `text` and then define, get, set, insert, delete, size, tolist, \
                        fromlist, search or sequence"
                .into());
        }
        if let (_, Some(name)) = flag_and_name(cx, arguments, "-k") {
            cx.bind(name, 0);
        }
        Ok(Self { lines: StateCell::default() })
    }

    /// The file's reader has undone the quoting already.
    fn load_saved(&self, cx: &mut MessageContext, record: &[Atom]) {
        if cx.refuses_external_record(record) {
            return;
        }
        self.lines.edit(cx).append(cx, record.get(1..).unwrap_or_default());
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.lines.edit(cx).clear();
    }

    fn set(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.clear(cx);
        self.append(cx, atoms);
    }

    fn append(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        self.lines.edit(cx).append_list(cx, atoms);
    }

    fn read(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        if let Some((name, line_end)) = file_arguments(cx, arguments) {
            file::read(cx, &mut self.lines.edit(cx), name, line_end);
        }
    }

    fn write(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        if let Some((name, line_end)) = file_arguments(cx, arguments) {
            file::write(cx, &self.lines.read(cx), name, line_end);
        }
    }

    fn notify(&self, cx: &mut MessageContext) {
        let updated = cx.intern("updated");
        cx.send(1, Message::Other(updated, &[]));
    }

    fn give_pointer(&self, cx: &mut MessageContext) {
        cx.send(0, Message::Pointer(record::pointer_to(cx.node.id)));
    }

    fn send_pointer(&self, cx: &mut MessageContext, name: Symbol) {
        record::send_pointer(cx, name, record::pointer_to(cx.node.id));
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn sort(&self, cx: &mut MessageContext, flags: &[Atom]) {
        let (mut reverse, mut unique, mut first_field) = (false, false, 0);
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            match (cx.text(flag.symbol().unwrap_or_default()).as_str(), flags.as_slice()) {
                ("-r", _) => reverse = true,
                ("-u", _) => unique = true,
                ("-k", [Atom::Float(field), ..]) => {
                    first_field = index(*field as f32).unwrap_or(0);
                    flags.next();
                }
                _ => cx.error("bad flag; write `sort [-r] [-u] [-k FIELD]`"),
            }
        }
        let mut lines = self.lines.edit(cx);
        if lines.is_open() {
            lines.append_line(cx, &[]);
        }
        let work = lines.atoms().len() * (lines.count().max(1).ilog2() as usize + 1);
        if !cx.spend(work) {
            return;
        }
        let (mut order, mut sorted, symbols) = (cx.list(), cx.list(), cx.world.symbols.borrow());
        let (sorting, lists) =
            (Sorting { reverse, unique, first_field }, [&mut *order, &mut *sorted]);
        let (unsorted, table) = (&*lines, &*symbols);
        cx.world.offload_bulk(work, || sorting.apply(unsorted, table, lists));
        drop(symbols);
        lines.clear();
        lines.append(cx, &sorted);
    }
}

struct Sorting {
    reverse: bool,
    unique: bool,
    first_field: usize,
}

impl Sorting {
    /// Line numbers are kept as atoms in `order`, since those are the lists that can be borrowed.
    fn apply(&self, lines: &Lines, symbols: &Symbols, [order, sorted]: [&mut Vec<Atom>; 2]) {
        order.extend((0..lines.count() as u32).map(Atom::Dollar));
        let place = |number: &Atom| match number {
            Atom::Dollar(number) => lines.line(*number as usize).unwrap_or_default(),
            _ => 0..0,
        };
        let compare = |left: &Atom, right: &Atom, first_field| {
            let key = |number| lines.atoms()[place(number)].get(first_field..).unwrap_or_default();
            compare_lines(symbols, key(left), key(right))
        };
        order.sort_unstable_by(|left, right| {
            let by_key = compare(left, right, self.first_field);
            let by_key = if self.reverse { by_key.reverse() } else { by_key };
            by_key.then_with(|| place(left).start.cmp(&place(right).start))
        });
        if self.unique {
            order.dedup_by(|later, earlier| compare(later, earlier, 0).is_eq());
        }
        for line in order.iter().map(place) {
            sorted.extend_from_slice(lines.atoms().get(line.start..=line.end).unwrap_or_default());
        }
    }
}

/// Field by field, numbers before symbols. A line that runs out comes first.
fn compare_lines(symbols: &Symbols, left: &[Atom], right: &[Atom]) -> Ordering {
    let text = |atom: &Atom| symbols.text(atom.symbol().unwrap_or_default());
    let mut fields =
        left.iter().zip(right).map(|(left, right)| match (left.float(), right.float()) {
            // Adding zero makes the two zeros equal.
            (Some(left), Some(right)) => (left + 0.0).total_cmp(&(right + 0.0)),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => text(left).cmp(text(right)),
        });
    fields.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
}

/// Whether `flag` is among the leading flags, and the symbol after them.
fn flag_and_name(cx: &NodeContext, arguments: &[Atom], flag: &str) -> (bool, Option<Symbol>) {
    let mut given = false;
    for symbol in arguments.iter().map_while(|atom| atom.symbol()) {
        match cx.text(symbol) {
            text if *text == flag => given = true,
            text if text.starts_with('-') => {
                cx.error(format_args!("unknown flag {text}; the only one is {flag}"))
            }
            _ => return (given, Some(symbol)),
        }
    }
    (given, None)
}

fn file_arguments(cx: &NodeContext, arguments: &[Atom]) -> Option<(Symbol, LineEnd)> {
    let (by_newline, name) = flag_and_name(cx, arguments, "-c");
    if name.is_none() {
        cx.error("the file's name is missing");
    }
    Some((name?, if by_newline { LineEnd::Newline } else { LineEnd::Semicolon }))
}

fn text_in<'a>(cx: &NodeContext<'a>, field: &Field) -> Option<&'a StateCell<Lines>> {
    let holder = cx.world.node(NodeId(field.pointer.get().node));
    if let Some(define) = holder.and_then(|node| node.get::<TextDefine>()) {
        return Some(&define.lines);
    }
    field.target(cx)?.text(field.name.get())
}

/// The text that a box works on: by a name, which is looked up at each use, or in a scalar.
pub struct TextName {
    pub name: Cell<Symbol>,
    field: Option<Field>,
}

impl TextName {
    /// Takes the name or `-s TEMPLATE FIELD` from the front of a box's arguments, and returns the rest too.
    pub fn new(arguments: &[Atom]) -> Result<(Self, &[Atom]), String> {
        let (name, field, rest) = match Field::from_flag("-s", arguments) {
            (None, [Atom::Symbol(name), rest @ ..]) => (*name, None, rest),
            (field, rest) => (Symbol::EMPTY, field, rest),
        };
        if name == const { Symbol::of("-s") } {
            return Err("write `-s TEMPLATE FIELD`".into());
        }
        Ok((Self { name: Cell::new(name), field }, rest))
    }

    pub fn point_at(&self, pointer: Pointer) {
        self.field.as_ref().inspect(|field| field.pointer.set(pointer));
    }

    /// If there is no such text, that is reported.
    #[inline(always)]
    pub fn find<'a>(&self, cx: &NodeContext<'a>) -> Option<&'a StateCell<Lines>> {
        if let Some(field) = &self.field {
            return text_in(cx, field);
        }
        let found = cx.find::<StateCell<Lines>>(self.name.get());
        if found.is_none() {
            let name = cx.text(self.name.get());
            cx.error(format_args!("there is no text named `{name}`; add a [text define {name}]"));
        }
        found.map(|(_, lines)| lines)
    }
}

/// `class!` for a class with a `text: TextName`, which gets a last inlet to rename it.
macro_rules! text_class {
    (
        $(#[doc = $doc:expr])+
        $type:ty as $name:literal {
            new $arguments:tt;
            inlets { $($inlets:tt)* }
            outlets $outlets:tt
            state { $($state:tt)* }
            $($hooks:tt)*
        }
    ) => {
        class! {
            $(#[doc = $doc])+
            $type as $name {
                new $arguments;
                inlets {
                    $($inlets)*
                    /// Which text to use.
                    text {
                        /// The name of a `[text define]`.
                        symbol(name: Symbol) => text.name.set,
                        /// With `-s TEMPLATE FIELD` for a name, the scalar that holds it.
                        pointer(scalar: Pointer) => text.point_at,
                    }
                }
                outlets $outlets
                state { text.name, $($state)* }
                $($hooks)*
            }
        }
    };
}

pub(super) use text_class;
