//! What the author has given a user's object, and what a reload makes of a change to that.
//!
//! The object is opaque, so its fingerprint is of its arguments and of the messages that loadbang has sent it. If only
//! settings differ, the running object is kept and gets those. Otherwise the new version's own object plays.

use super::queue::MessageQueue;
use super::running::Running;
use super::table::Table;
use rustc_hash::FxHasher;
use santoor_patch::atom::{Atom, Symbol};
use santoor_runtime::prelude::{State, Time};
use santoor_runtime::user::arguments::Arguments;
use santoor_runtime::{Merged, Migrate};
use std::any::Any;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};

fn digest(earlier: impl Hash, atoms: &[Atom]) -> u64 {
    let mut hasher = FxHasher::default();
    (earlier, atoms.len()).hash(&mut hasher);
    atoms.iter().for_each(|atom| atom.digest(&mut hasher));
    hasher.finish()
}

/// It stays with its version of the patch.
pub struct Authored {
    arguments: u64,
    /// Of all messages, in their order.
    messages: u64,
    /// Whether any of them was more than a setting, and so may depend on the others.
    has_events: bool,
    /// Of the messages to each method.
    by_method: Vec<Option<u64>>,
    /// The arguments of each setting, tagged with its method.
    pub settings: MessageQueue,
    /// The methods whose settings a kept object has yet to get.
    pub is_pending: Vec<bool>,
}

impl Authored {
    pub fn new(table: &Table, arguments: &[Atom]) -> Self {
        Self {
            arguments: digest((), arguments),
            messages: 0,
            has_events: false,
            by_method: vec![None; table.methods.len()],
            settings: MessageQueue::default(),
            is_pending: vec![false; table.methods.len()],
        }
    }

    pub fn note(&mut self, method: usize, selector: Symbol, atoms: &[Atom]) {
        self.messages = digest((self.messages, method, selector), atoms);
        self.by_method[method] = Some(digest(self.by_method[method], atoms));
    }

    /// `None` for an event.
    pub fn keep_setting(&mut self, method: usize, arguments: Option<Arguments>) {
        self.has_events =
            self.has_events || !arguments.is_some_and(|it| self.settings.push(method, it.words()));
    }

    /// A setting that is no longer sent cannot be taken back.
    fn differs_only_in_settings(&self, old: &Self) -> bool {
        let mut methods = self.by_method.iter().zip(&old.by_method);
        self.arguments == old.arguments
            && !self.has_events
            && !old.has_events
            && methods.all(|(new, old)| new.is_some() || old.is_none())
    }
}

/// The one migrated field of a user's box.
pub struct Loaded {
    pub authored: RefCell<Authored>,
    pub running: RefCell<Running>,
    /// What the object has sent, and has yet to leave. It is apart so that the kernel can run meanwhile.
    pub outbox: RefCell<MessageQueue>,
}

impl Loaded {
    fn of(field: &dyn Migrate) -> Option<&Self> {
        (field as &dyn Any).downcast_ref()
    }

    /// False if either has panicked, since a reload gives that box a new start.
    fn swap(&self, other: &Self) -> bool {
        let are_sound = [self, other].iter().all(|it| !it.running.borrow().instance.has_panicked);
        if are_sound {
            self.running.swap(&other.running);
            self.outbox.swap(&other.outbox);
        }
        are_sound
    }
}

impl Migrate for Loaded {
    /// It has the format too, since to prepare the running object for another would allocate.
    fn fingerprint(&self) -> u64 {
        let (authored, instance) = (self.authored.borrow(), &self.running.borrow().instance);
        let format = instance.format.map(|it| (it.frames, it.rate.to_bits(), it.overlap));
        digest((authored.arguments, authored.messages, format, instance.has_panicked), &[])
    }

    fn shift_times(&self, by: Time) {
        self.running.borrow_mut().instance.due.shift_times(by);
    }

    fn visit_symbols(&self, _: &mut dyn FnMut(Symbol)) {}

    fn swap_with(&self, other: &dyn Migrate) {
        Self::of(other).inspect(|other| _ = self.swap(other));
    }

    fn merge(&self, old: &dyn Migrate, _: u64, _: bool) -> Merged {
        let Some(old) = Self::of(old) else { return Merged::Whole };
        let (authored, before) = (&mut *self.authored.borrow_mut(), old.authored.borrow());
        let [format, old_format] = [self, old].map(|it| it.running.borrow().instance.format);
        if !(format == old_format && authored.differs_only_in_settings(&before) && self.swap(old)) {
            return if old.running.borrow().has_played { Merged::Lost } else { Merged::Whole };
        }
        let mut outcome = Merged::Whole;
        for (method, &was_played) in self.running.borrow().played_methods.iter().enumerate() {
            match (authored.by_method[method] != before.by_method[method], was_played) {
                (true, true) => outcome = Merged::KeptRunning,
                (is_changed, _) => authored.is_pending[method] = is_changed,
            }
        }
        outcome
    }

    /// A user's object cannot be copied, so the version that fades out plays the other one.
    fn copy_from(&self, _: &dyn Migrate) {}
}
