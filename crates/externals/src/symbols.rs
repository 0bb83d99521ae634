//! The process's one table of C symbols. It takes no lock, since an external's own threads make symbols too.

use crate::abi::{CSymbol, Pd, Sym};
use crate::instance::Binding;
use santoor_patch::atom::Symbol;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

const BUCKET_COUNT: usize = 1 << 15;

static BUCKETS: [AtomicPtr<Entry>; BUCKET_COUNT] = [const { AtomicPtr::new(null_mut()) }; _];

macro_rules! predefined {
    ($($name:ident = $text:literal,)*) => {
        $(#[unsafe(no_mangle)] pub static $name: CSymbol = CSymbol::new($text);)*
        static PREDEFINED: &[Sym] = &[$(&$name),*];
    };
}

predefined! {
    s_ = c"",
    s_bang = c"bang",
    s_float = c"float",
    s_symbol = c"symbol",
    s_pointer = c"pointer",
    s_list = c"list",
    s_anything = c"anything",
    s_signal = c"signal",
    s__N = c"#N",
    s__X = c"#X",
    s_x = c"x",
    s_y = c"y",
}

/// What is kept beside a symbol. Its cells need the lock.
pub struct Entry {
    pub symbol: Sym,
    /// The same symbol in a patch.
    pub hash: Symbol,
    next: *const Entry,
    /// The [`PatchState::symbol_stamp`](crate::patch_state::PatchState) of the last patch that was given its text.
    pub interned_at: Cell<u64>,
    /// The C objects that are bound to it, oldest first.
    pub bindings: RefCell<Vec<Binding>>,
    /// Whether the patch that ran native code last has a receiver of its own by this name.
    pub has_receiver: Cell<bool>,
    /// Two C objects: one that stands for all its receivers, and one for its array.
    pub receivers: Cell<Pd>,
    pub array: Cell<Pd>,
    /// What `value_get` gives the address of, and how many hold that.
    pub value: Cell<f32>,
    pub value_holders: Cell<u32>,
}

#[inline]
fn bucket(hash: Symbol) -> &'static AtomicPtr<Entry> {
    &BUCKETS[hash.short_hash() as usize % BUCKET_COUNT]
}

#[inline]
fn chain(first: *const Entry) -> impl Iterator<Item = &'static Entry> {
    // SAFETY: an entry is whole before it is linked in, and is never freed.
    let follow = |entry: *const Entry| unsafe { entry.as_ref() };
    std::iter::successors(follow(first), move |entry| follow(entry.next))
}

/// `None` if no external has met that symbol yet.
#[inline]
pub fn find(hash: Symbol) -> Option<&'static Entry> {
    chain(bucket(hash).load(Acquire)).find(|entry| entry.hash == hash)
}

/// The text ends at its first zero, as it would for C.
pub fn intern(text: impl AsRef<[u8]>) -> Sym {
    entry_of_text(text.as_ref().split(|byte| *byte == 0).next().unwrap_or_default()).symbol
}

#[inline]
pub fn intern_c_string(text: &CStr) -> Sym {
    entry_of_text(text.to_bytes()).symbol
}

fn entry_of_text(text: &[u8]) -> &'static Entry {
    let hash = match str::from_utf8(text) {
        Ok(text) => Symbol::of(text),
        Err(_) => Symbol::of(&String::from_utf8_lossy(text)),
    };
    loop {
        let first = bucket(hash).load(Acquire);
        if let Some(entry) = chain(first).find(|it| it.hash == hash && it.symbol.bytes() == text) {
            return entry;
        }
        // If another thread comes first, this one is left unused.
        let new = new_entry(text, hash, first);
        if bucket(hash).compare_exchange(first, new, AcqRel, Acquire).is_ok() {
            // SAFETY: it is never freed.
            let entry = unsafe { &*new };
            entry.symbol.entry.store(new.cast(), Release);
            return entry;
        }
    }
}

#[cold]
fn new_entry(text: &[u8], hash: Symbol, next: *const Entry) -> *mut Entry {
    let symbol = PREDEFINED.iter().copied().find(|it| it.bytes() == text).unwrap_or_else(|| {
        let name = CString::new(text).unwrap_or_default().into_boxed_c_str();
        Box::leak(Box::new(CSymbol::new(Box::leak(name))))
    });
    let (interned_at, bindings, has_receiver, value, value_holders) = Default::default();
    let (receivers, array) = (Cell::new(null_mut()), Cell::new(null_mut()));
    Box::into_raw(Box::new(Entry {
        symbol,
        hash,
        next,
        interned_at,
        bindings,
        has_receiver,
        receivers,
        array,
        value,
        value_holders,
    }))
}

impl CSymbol {
    #[inline(always)]
    pub fn entry(&self) -> &'static Entry {
        // SAFETY: it is null or an entry, which is never freed.
        let known = unsafe { self.entry.load(Acquire).cast::<Entry>().as_ref() };
        known.unwrap_or_else(|| entry_of_text(self.bytes()))
    }
}

#[test]
fn a_text_has_one_symbol_and_the_predefined_ones_are_among_them() {
    assert!(intern("one") == intern("one\0two") && intern("one") != intern("two"));
    assert!(intern("float") == &s_float && s_list.entry().hash == Symbol::LIST);
    assert!(intern(b"\xfe") != intern(b"\xff"));
    assert!(find(Symbol::of("one")).is_some_and(|entry| entry.symbol.text() == "one"));
}
