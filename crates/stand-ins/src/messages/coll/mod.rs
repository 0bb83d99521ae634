//! cyclone's `[coll]`. Of the boxes that share a name, the oldest holds the collection.

mod collection;
mod edits;
mod file;

use super::library::split_attributes;
use super::unsupported::{NeedsWindow, file_name};
use collection::{Collection, Key};
use edits::{Edit, Refusal};
use santoor_files as files;
use santoor_patch::EXTERNAL_RECORD;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Coll::CLASS];

struct Coll {
    own: StateCell<Collection>,
    /// What the boxes of its name are bound to.
    binding: Option<Symbol>,
    /// The same, until `refer` changes it.
    referred: Cell<Option<Symbol>>,
    last_file: Cell<Symbol>,
    defers_bang: Cell<bool>,
}

class! {
    /// Keeps lists in an order, each under a whole number or a name, as cyclone's does. Boxes with one name share them:
    /// `[coll NAME]` starts with the file of that name if there is one, and `[coll NAME 1]` looks for none. It also
    /// starts with what Pd has saved in the patch. `@threaded 0` may follow.
    Coll as "coll" | "cyclone/coll" {
        new(arguments: &[Atom]);
        inlets {
            /// Keys and commands.
            input {
                /// Sends the entry with this number.
                float(message: Message) => look_up,
                /// Sends the entry with this name.
                symbol(message: Message) => look_up,
                /// Stores the rest under the first number.
                list(message: Message) => store_list,
                /// `store KEY LIST` stores a list under a number or a name.
                store(message: Message) => edit,
                /// `nstore NUMBER NAME LIST` stores one under both.
                nstore(message: Message) => edit,
                /// `insert NUMBER LIST` first adds 1 to that number and all higher ones.
                insert(message: Message) => edit,
                /// The same, but only if the number is taken.
                insert2(message: Message) => edit,
                /// `merge KEY LIST` makes an entry longer.
                merge(message: Message) => edit,
                /// `nsub KEY POSITION ATOM` replaces one atom, counted from 1.
                nsub(message: Message) => edit,
                /// The same, and sends the entry.
                sub(key: Atom, message: Message) => edit_and_send,
                /// `remove KEY` removes an entry.
                remove(message: Message) => edit,
                /// The same, and takes 1 from the higher numbers after it.
                delete(message: Message) => edit,
                /// Removes all.
                clear(message: Message) => edit,
                /// `assoc NAME NUMBER` gives an entry a name too.
                assoc(message: Message) => edit,
                /// `deassoc NAME NUMBER` takes it away.
                deassoc(message: Message) => edit,
                /// `subsym NEW OLD` changes a name.
                subsym(message: Message) => edit,
                /// `swap KEY KEY` exchanges the keys of two entries.
                swap(message: Message) => edit,
                /// Numbers the entries in their order, from 0 or a given number.
                renumber(message: Message) => edit,
                /// Adds 1 to all numbers from 0 up, or from a given one.
                renumber2(message: Message) => edit,
                /// The same.
                separate(message: Message) => edit,
                /// `sort ORDER POSITION` sorts upwards with -1 and downwards with 1, by an atom counted from 1, or with
                /// -1 by the keys.
                sort(message: Message) => edit,
                /// Sends the next entry, and after the last the first.
                bang() => next,
                /// The same.
                next() => next,
                /// Sends the one before.
                prev() => previous,
                /// `goto KEY` chooses the entry that those send next.
                goto(message: Message) => edit,
                /// Chooses the first.
                start(message: Message) => edit,
                /// Chooses the last.
                end(message: Message) => edit,
                /// Sends every entry.
                dump() => dump,
                /// Sends the number of entries.
                length() => length,
                /// Sends one atom of an entry, counted from 1.
                nth(key: Atom, position: f32) => nth,
                /// Sends the lowest number that any entry has at this position, and its key.
                min(position: f32 = 1.0) => minimum,
                /// Sends the highest.
                max(position: f32 = 1.0) => maximum,
                /// Uses the collection of the boxes with this name from now on.
                refer(name: Symbol) => refer,
                /// Replaces all entries by those of a file, with `KEY, LIST;` for each.
                read(file: Symbol = Symbol::EMPTY) => read,
                /// Reads the last file again.
                readagain() => read_again,
                /// Writes such a file.
                write(file: Symbol = Symbol::EMPTY) => write,
                /// Writes the last file again.
                writeagain() => write_again,
                /// With 0, the bang after a `read` comes at once, and not after the present event.
                threaded(on: f32) => set_threaded,
                /// Matters only when Pd saves the patch.
                embed() => ignore,
                /// The same.
                flags() => ignore,
                /// Matters only in Pd's dialogs.
                filetype() => ignore,
                /// Needs Pd's window, and says so.
                open(message: Message) => needs_window,
                /// Does nothing: no window is open.
                wclose() => ignore,
                /// Sends the entry that has the selector as its name.
                anything(message: Message) => look_up,
            }
        }
        outlets {
            /// The list of an entry. A first symbol is its selector.
            list,
            /// Its key, just before.
            key,
            /// A bang when a file has been read.
            read,
            /// A bang after a `dump`.
            dumped,
        }
        state { own, referred, last_file, defers_bang }
        hooks { restore: load_saved, retire: hand_over, tick: announce }
    }
}

/// With a space in it, so that it is none of the patch's own names.
fn binding_for(cx: &NodeContext, name: Symbol) -> Symbol {
    let mut text = cx.text(name);
    text.insert_str(0, "coll ");
    cx.intern(&text)
}

impl Coll {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (plain, [_, threaded]) = split_attributes(cx, arguments, ["@embed", "@threaded"])?;
        let name = plain.iter().find_map(|atom| atom.symbol());
        let binding = name.map(|name| binding_for(cx, name));
        let coll = Self {
            own: StateCell::default(),
            binding,
            referred: Cell::new(binding),
            last_file: Cell::new(name.unwrap_or_default()),
            defers_bang: Cell::new(threaded != Some(0.0)),
        };
        if let Some(name) =
            name.filter(|_| plain.iter().all(|it| it.float().is_none_or(|it| it == 0.0)))
        {
            coll.load_namesake(cx, name);
        }
        binding.inspect(|binding| cx.bind(*binding, 0));
        Ok(coll)
    }

    /// Most names are those of no file, so a missing one is no mistake.
    fn load_namesake(&self, cx: &NodeContext, name: Symbol) {
        let (folders, text) = (cx.search_folders(), cx.text(name));
        let text = text.as_str();
        let Some(path) = cx.world.offload(|| files::find_file(&folders, text)) else { return };
        cx.add_source_file(&path);
        let mut collection = self.collection(cx).edit(cx);
        if collection.len() > 0 || file::read(cx, &mut collection, name) {
            cx.set_clock(cx.due_in_ms(0.0));
        }
    }

    fn collection<'a>(&'a self, cx: &NodeContext<'a>) -> &'a StateCell<Collection> {
        let holder = self.referred.get().and_then(|name| cx.find::<Self>(name));
        &holder.map_or(self, |(_, holder)| holder).own
    }

    /// The next oldest box of its name holds the collection from now on.
    fn hand_over(&self, cx: &NodeContext) {
        let mut heir = None;
        if let Some(name) = self.binding.filter(|_| self.own.read(cx).len() > 0) {
            cx.world.visit_named(name, |node, _| {
                heir = Some(node.id).filter(|_| !node.is_deleted.get()).or(heir);
            });
        }
        if let Some(heir) = heir.and_then(|id| cx.world.node(id)?.get::<Self>()) {
            std::mem::swap(&mut *self.own.edit(cx), &mut *heir.own.edit(cx));
        }
    }

    fn load_saved(&self, cx: &mut MessageContext, record: &[Atom]) {
        let words = record.strip_prefix(&[Symbol::of(EXTERNAL_RECORD).into()]).unwrap_or(record);
        if words != [Symbol::of("restore").into()] {
            cx.receive(0, Message::from_words(words));
        }
    }

    /// A refusal is reported.
    fn with_edit<T>(
        &self,
        cx: &NodeContext,
        selector: Symbol,
        work: impl FnOnce(&mut Edit) -> Result<T, Refusal>,
    ) -> Option<T> {
        let collection = &mut *self.collection(cx).edit(cx);
        work(&mut Edit { cx: *cx, collection }).map_err(|it| it.report(cx, selector)).ok()
    }

    fn edit(&self, cx: &mut MessageContext, message: Message) {
        let selector = message.selector();
        self.with_edit(cx, selector, |edit| edit.apply(selector, message.atoms()));
    }

    fn store_list(&self, cx: &mut MessageContext, message: Message) {
        match message.atoms() {
            [Atom::Float(_), _, ..] => self.edit(cx, message),
            _ => cx.error("a list needs a number and then what to store; for a name, use `store`"),
        }
    }

    fn edit_and_send(&self, cx: &mut MessageContext, key: Atom, message: Message) {
        self.edit(cx, message);
        let index = Key::of(key).and_then(|key| self.collection(cx).read(cx).find(cx, key));
        self.send_entry(cx, index);
    }

    /// A key that is not there gives nothing, which is how patches ask.
    fn look_up(&self, cx: &mut MessageContext, message: Message) {
        let Some(atom) = message.as_list().0 else { return };
        let find = |edit: &mut Edit| Ok(edit.collection.find(&edit.cx, edits::key(atom)?));
        let index = self.with_edit(cx, message.selector(), find);
        self.send_entry(cx, index.flatten());
    }

    /// False if there is no such entry.
    fn send_entry(&self, cx: &mut MessageContext, index: Option<usize>) -> bool {
        let mut list = cx.list();
        let key = index.and_then(|index| {
            let collection = self.collection(cx).read(cx);
            let (key, atoms) = collection.get(index)?;
            cx.append(&mut list, Message::List(atoms));
            Some(key)
        });
        let Some(key) = key else { return false };
        cx.send(1, Message::from_atom(key.atom()));
        match list[..] {
            [] => {}
            [atom] => cx.send(0, Message::from_atom(atom)),
            _ => cx.send(0, Message::from_words(&list)),
        }
        true
    }

    fn next(&self, cx: &mut MessageContext) {
        let index = self.collection(cx).edit(cx).step(true);
        self.send_entry(cx, index);
    }

    fn previous(&self, cx: &mut MessageContext) {
        let index = self.collection(cx).edit(cx).step(false);
        self.send_entry(cx, index);
    }

    fn dump(&self, cx: &mut MessageContext) {
        let mut index = 0;
        while cx.spend(1) && self.send_entry(cx, Some(index)) {
            index += 1;
        }
        cx.send_bang(3);
    }

    fn length(&self, cx: &mut MessageContext) {
        let count = self.collection(cx).read(cx).len();
        cx.send_float(0, count as f64);
    }

    fn nth(&self, cx: &mut MessageContext, key: Atom, position: f32) {
        let atom = self.with_edit(cx, Symbol::of("nth"), |edit| {
            let list = edit.collection.list_mut(edit.existing(key)?);
            Ok((position as usize).checked_sub(1).and_then(|at| list.get(at).copied()))
        });
        atom.flatten().inspect(|atom| cx.send(0, Message::from_atom(*atom)));
    }

    fn minimum(&self, cx: &mut MessageContext, position: f32) {
        self.send_extreme(cx, position, -1.0);
    }

    fn maximum(&self, cx: &mut MessageContext, position: f32) {
        self.send_extreme(cx, position, 1.0);
    }

    /// The first of those that are highest when multiplied by `sign`.
    fn send_extreme(&self, cx: &mut MessageContext, position: f32, sign: f64) {
        let (at, collection) =
            ((position as usize).saturating_sub(1), self.collection(cx).read(cx));
        let numbers = collection.iter().filter_map(|(key, list)| match list.get(at) {
            Some(&Atom::Float(value)) => Some((key, value)),
            _ => None,
        });
        let best = numbers
            .reduce(|best, other| if (other.1 - best.1) * sign > 0.0 { other } else { best });
        let best = best.filter(|_| cx.spend_on_moving(collection.len()));
        drop(collection);
        if let Some((key, value)) = best {
            cx.send(1, Message::from_atom(key.atom()));
            cx.send_float(0, value);
        }
    }

    fn refer(&self, cx: &mut MessageContext, name: Symbol) {
        let binding = binding_for(cx, name);
        if cx.find::<Self>(binding).is_none() {
            return cx.error(format_args!("there is no [coll {}]", cx.text(name)));
        }
        self.referred.set(Some(binding));
    }

    /// Every box of its name tells of the new contents.
    fn read(&self, cx: &mut MessageContext, name: Symbol) {
        let Some(name) = file_name(cx, name) else { return };
        if !file::read(cx, &mut self.collection(cx).edit(cx), name) {
            return;
        }
        self.last_file.set(name);
        let (world, defers) = (cx.world, self.defers_bang.get());
        let tell = |cx: &mut MessageContext| match defers {
            true => cx.set_clock(cx.due_in_ms(0.0)),
            false => self.announce(cx),
        };
        if let Some(name) = self.referred.get() {
            world.visit_named(name, |node, _| tell(&mut cx.on_behalf_of(node)));
        }
        if self.binding.is_none() || self.binding != self.referred.get() {
            tell(cx);
        }
    }

    fn announce(&self, cx: &mut MessageContext) {
        cx.send_bang(2);
    }

    fn read_again(&self, cx: &mut MessageContext) {
        self.read(cx, self.last_file.get());
    }

    fn write(&self, cx: &mut MessageContext, name: Symbol) {
        if let Some(name) = file_name(cx, name) {
            self.last_file.set(name);
            file::write(cx, &self.collection(cx).read(cx), name);
        }
    }

    fn write_again(&self, cx: &mut MessageContext) {
        self.write(cx, self.last_file.get());
    }

    fn set_threaded(&self, _: &mut MessageContext, on: f32) {
        self.defers_bang.set(on != 0.0);
    }

    fn ignore(&self, _: &mut MessageContext) {}
}
