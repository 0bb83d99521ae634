//! The `list` classes. They take any message as a list, with an unusual selector as its first item.

use crate::message_box::report_no_receiver;
use crate::short_list::ShortList;
use santoor_patch::atom::number::truncate;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    ListAppend::CLASS,
    ListPrepend::CLASS,
    ListStore::CLASS,
    ListSplit::CLASS,
    ListTrim::CLASS,
    ListLength::CLASS,
    ListFromSymbol::CLASS,
    ListToSymbol::CLASS,
];

/// Room for what a box may be given to keep while the patch plays.
const SPARE_ITEMS: usize = 64;

/// The list that a box keeps.
struct StoredList {
    items: StateCell<Vec<Atom>>,
}

impl StoredList {
    fn new(first: &[Atom], spare: usize) -> Self {
        let mut items = Vec::with_capacity(first.len() + spare);
        items.extend_from_slice(first);
        Self { items: StateCell::new(items) }
    }

    #[inline(always)]
    fn replace(&self, cx: &NodeContext, message: Message) {
        if cx.may_hold(message.as_list().1.len()) {
            let mut items = self.items.edit(cx);
            items.clear();
            cx.append(&mut items, message);
        }
    }

    #[inline(always)]
    fn append_to(&self, cx: &NodeContext, list: &mut Vec<Atom>) {
        cx.append(list, Message::List(&self.items.read(cx)));
    }

    #[inline(always)]
    fn send_between(&self, cx: &mut MessageContext, before: Message, after: Message) {
        let mut list = ShortList::default();
        let is_short = list.append(before).is_some()
            && list.append(Message::List(&self.items.read(cx))).is_some()
            && list.append(after).is_some();
        if is_short {
            cx.send_list(0, &list);
        } else {
            self.send_long_between(&mut cx.reborrow(), before, after);
        }
    }

    #[inline(never)]
    fn send_long_between(&self, cx: &mut MessageContext, before: Message, after: Message) {
        let mut list = cx.list();
        cx.append(&mut list, before);
        self.append_to(cx, &mut list);
        cx.append(&mut list, after);
        cx.send_list(0, &list);
    }
}

/// Declares a class that joins each message to the list that it keeps.
macro_rules! joiner {
    ($(#[doc = $doc:expr])+ $type:ident as $($name:literal)|+, |$message:ident| $before:expr, $after:expr) => {
        struct $type {
            stored: StoredList,
        }

        class! {
            $(#[doc = $doc])+
            $type as $($name)|+ {
                new(items: &[Atom]);
                inlets {
                    /// The list to add to.
                    list {
                        /// Is sent on, joined to the stored list.
                        anything(message: Message) => join,
                    }
                    /// The list to add.
                    stored {
                        /// Replaces it. A bang empties it.
                        anything(message: Message) => replace,
                    }
                }
                outlets {
                    /// The joined list.
                    list,
                }
                state { stored.items }
            }
        }

        impl $type {
            fn new(cx: &mut BuildContext, items: &[Atom]) -> Result<Self, String> {
                refuse_unknown_function(cx, items)?;
                Ok(Self { stored: StoredList::new(items, SPARE_ITEMS) })
            }

            #[inline(always)]
            fn join(&self, cx: &mut MessageContext, $message: Message) {
                self.stored.send_between(cx, $before, $after);
            }

            fn replace(&self, cx: &mut MessageContext, message: Message) {
                self.stored.replace(cx, message);
            }
        }
    };
}

joiner! {
    /// Adds a stored list to the end of each list.
    ListAppend as "list append" | "list", |message| message, Message::Bang
}

joiner! {
    /// Puts a stored list in front of each list.
    ListPrepend as "list prepend", |message| Message::Bang, message
}

fn refuse_unknown_function(cx: &BuildContext, items: &[Atom]) -> Result<(), String> {
    match items.first() {
        Some(&Atom::Symbol(function)) if cx.name == "list" => Err(format!(
            "`{}` is no list function; use append, prepend, store, split, trim, length, fromsymbol or tosymbol",
            cx.text(function)
        )),
        _ => Ok(()),
    }
}

struct ListStore {
    stored: StoredList,
}

class! {
    /// Keeps a list that can be read and edited in parts. Items are counted from 0.
    ListStore as "list store" {
        new(items: &[Atom]);
        inlets {
            /// Reads and edits the list.
            input {
                /// Is sent on with the stored list after it. A bang sends the stored list alone.
                list(message: Message) => join,
                /// Adds items at the end.
                append(items: &[Atom]) => append,
                /// Adds items at the start.
                prepend(items: &[Atom]) => prepend,
                /// Sends one item, or `count` of them. A negative count means all that follow.
                get(index: f32, count: f32 = 1.0) => get,
                /// Overwrites items, as far as the list reaches.
                set(index: Atom, items: &[Atom]) => set,
                /// Adds items before that index.
                insert(index: Atom, items: &[Atom]) => insert,
                /// Removes one item, or `count` of them. A negative count means all that follow.
                delete(index: f32, count: f32 = 1.0) => delete,
                /// Sends the list to a name instead of the outlet.
                send(name: Symbol) => send,
            }
            /// The list to keep.
            stored {
                /// Replaces it. A bang empties it.
                anything(message: Message) => replace,
            }
        }
        outlets {
            /// The items.
            list,
            /// A bang when `get` asks for items that are not there.
            missing,
        }
        state { stored.items }
    }
}

impl ListStore {
    fn new(_: &mut BuildContext, items: &[Atom]) -> Self {
        Self { stored: StoredList::new(items, 4 * SPARE_ITEMS) }
    }

    #[inline(always)]
    fn join(&self, cx: &mut MessageContext, message: Message) {
        self.stored.send_between(cx, message, Message::Bang);
    }

    fn replace(&self, cx: &mut MessageContext, message: Message) {
        self.stored.replace(cx, message);
    }

    fn append(&self, cx: &mut MessageContext, items: &[Atom]) {
        self.insert_at(cx, usize::MAX, items);
    }

    fn prepend(&self, cx: &mut MessageContext, items: &[Atom]) {
        self.insert_at(cx, 0, items);
    }

    fn insert(&self, cx: &mut MessageContext, index: Atom, items: &[Atom]) {
        let index = index.float().unwrap_or_default();
        match usize::try_from(truncate(index)) {
            Ok(index) => self.insert_at(cx, index, items),
            Err(_) => cx.error(format_args!("cannot insert at {index}; items are counted from 0")),
        }
    }

    fn insert_at(&self, cx: &NodeContext, index: usize, new: &[Atom]) {
        let items = &mut *self.stored.items.edit(cx);
        let index = index.min(items.len());
        if cx.may_hold(items.len() + new.len()) && cx.spend_on_moving(items.len() - index) {
            let first_moved = if items.len() + new.len() > items.capacity() { 0 } else { index };
            cx.world.offload_bulk(items.len() - first_moved + new.len(), || {
                drop(items.splice(index..index, new.iter().copied()))
            });
        }
    }

    fn get(&self, cx: &mut MessageContext, index: f32, count: f32) {
        let mut list = cx.list();
        if let Ok(index) = usize::try_from(truncate(index)) {
            let items = self.stored.items.read(cx);
            let rest = items.get(index..).unwrap_or_default();
            cx.append(
                &mut list,
                Message::List(rest.get(..span(count, rest.len())).unwrap_or_default()),
            );
        }
        if list.is_empty() { cx.send_bang(1) } else { cx.send_list(0, &list) }
    }

    fn set(&self, cx: &mut MessageContext, index: Atom, new: &[Atom]) {
        let index = index.float().unwrap_or_default();
        let mut items = self.stored.items.edit(cx);
        if let Some(index) = existing_index(cx, index, items.len()) {
            items[index..].iter_mut().zip(new).for_each(|(item, new)| *item = *new);
        }
    }

    fn delete(&self, cx: &mut MessageContext, index: f32, count: f32) {
        let items = &mut *self.stored.items.edit(cx);
        let Some(index) = existing_index(cx, index, items.len()) else { return };
        let rest = items.len() - index;
        if cx.spend_on_moving(rest) {
            cx.world.offload_bulk(rest, || {
                drop(items.drain(index..index + span(count, rest).min(rest)))
            });
        }
    }

    fn send(&self, cx: &mut MessageContext, name: Symbol) {
        let mut list = cx.list();
        self.stored.append_to(cx, &mut list);
        if cx.spend(list.len()) && !cx.try_send_to(name, Message::List(&list)) {
            report_no_receiver(cx, name.into());
        }
    }
}

/// How many items a count stands for: at least one, and all the rest if it is negative.
fn span(count: f32, rest: usize) -> usize {
    usize::try_from(truncate(count)).map_or(rest, |count| count.max(1))
}

fn existing_index(cx: &NodeContext, index: f32, length: usize) -> Option<usize> {
    let found = usize::try_from(truncate(index)).ok().filter(|index| *index < length);
    if found.is_none() {
        cx.error(format_args!("there is no item {index}; the list has {length}, counted from 0"));
    }
    found
}

struct ListSplit {
    count: Cell<f32>,
}

class! {
    /// Cuts a list in two.
    ListSplit as "list split" {
        new(count: f32 = 0.0);
        inlets {
            /// The list to cut.
            list {
                /// Is cut, and the rest leaves first.
                list(items: &[Atom]) => split,
                /// Counts as a list that starts with the selector.
                anything(message: Message) => other,
            }
            /// Where to cut.
            count {
                /// Sets how many items the first part has.
                float(count: f32) => count.set,
            }
        }
        outlets {
            /// The first part.
            first,
            /// The items after it.
            rest,
            /// A list that is too short to cut, whole.
            short,
        }
        state { count }
    }
}

impl ListSplit {
    fn new(_: &mut BuildContext, count: f32) -> Self {
        Self { count: Cell::new(count) }
    }

    #[inline(always)]
    fn split(&self, cx: &mut MessageContext, items: &[Atom]) {
        match items.split_at_checked(truncate(self.count.get()).max(0) as usize) {
            Some((first, rest)) => {
                cx.send_list(1, rest);
                cx.send_list(0, first);
            }
            None => cx.send_list(2, items),
        }
    }

    fn other(&self, cx: &mut MessageContext, message: Message) {
        let mut items = cx.list();
        cx.append(&mut items, message);
        self.split(cx, &items);
    }
}

/// Declares classes with one inlet, one outlet and no state.
macro_rules! converters {
    ($($(#[doc = $doc:expr])+ $type:ident as $name:literal, $selector:ident($input:ident: $kind:ty) => $convert:ident;)+) => {$(
        struct $type;

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new();
                inlets {
                    /// What to convert.
                    input {
                        /// Is converted and sent on.
                        $selector($input: $kind) => convert,
                    }
                }
                outlets {
                    /// The result.
                    result,
                }
            }
        }

        impl $type {
            fn new(_: &mut BuildContext) -> Self {
                Self
            }

            #[inline(always)]
            fn convert(&self, cx: &mut MessageContext, $input: $kind) {
                $convert(cx, $input);
            }
        }
    )+};
}

converters! {
    /// Turns a list that starts with a symbol into a message with that selector.
    ListTrim as "list trim", anything(message: Message) => trim;
    /// Counts the items of a list.
    ListLength as "list length", anything(message: Message) => length;
    /// Turns a symbol into a list of its bytes in UTF-8.
    ListFromSymbol as "list fromsymbol", symbol(text: Symbol) => to_bytes;
    /// Turns a list of bytes in UTF-8 into a symbol.
    ListToSymbol as "list tosymbol", list(bytes: &[Atom]) => from_bytes;
}

#[inline(always)]
fn trim(cx: &mut MessageContext, message: Message) {
    let trimmed = match message {
        Message::Symbol(selector) => Message::new(selector, &[]),
        Message::List(items) => Message::trimmed(items),
        Message::Float(value) => return cx.send_list(0, &[Atom::Float(value)]),
        _ => message,
    };
    cx.send(0, trimmed);
}

#[inline(always)]
fn length(cx: &mut MessageContext, message: Message) {
    let (first, rest) = message.as_list();
    cx.send_float(0, (usize::from(first.is_some()) + rest.len()) as f64);
}

fn to_bytes(cx: &mut MessageContext, text: Symbol) {
    let mut list = cx.list();
    list.extend(cx.text(text).bytes().map(|byte| Atom::Float(byte.into())));
    cx.send_list(0, &list);
}

/// A zero ends the text, as in C. Bytes that are not UTF-8 become the replacement character.
fn from_bytes(cx: &mut MessageContext, items: &[Atom]) {
    let symbol = {
        let mut text = cx.string();
        let mut bytes = std::mem::take(&mut *text).into_bytes();
        let codes = items.iter().map(|item| truncate(item.float().unwrap_or_default()) as u8);
        bytes.extend(codes.take_while(|&byte| byte != 0));
        let symbol = cx.intern_bytes(&bytes);
        bytes.clear();
        *text = String::from_utf8(bytes).unwrap_or_default();
        symbol
    };
    cx.send_symbol(0, symbol);
}
