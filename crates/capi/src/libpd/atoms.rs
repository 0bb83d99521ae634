//! Atoms and symbols, laid out as in Pd's header.

use std::ffi::{c_char, c_int};

const FLOAT: c_int = 1;
const SYMBOL: c_int = 2;

#[repr(C)]
pub struct CSymbol {
    name: *const c_char,
    /// What Pd keeps of its receivers and its table.
    unused: [usize; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
union Word {
    float: f32,
    symbol: *const CSymbol,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CAtom {
    kind: c_int,
    word: Word,
}

// SAFETY: a symbol never changes, and its name is its table's.
unsafe impl Send for CSymbol {}
// SAFETY: it holds a number, or points to such a symbol.
unsafe impl Send for CAtom {}

/// Hosts keep the pointers that they are given, so a symbol lasts as long as its instance.
#[cfg(not(all(unix, feature = "externals")))]
#[derive(Default)]
pub struct Symbols(std::collections::BTreeMap<Box<str>, (Box<CSymbol>, std::ffi::CString)>);

/// They are those of `gensym`, which last as long as the process.
#[cfg(all(unix, feature = "externals"))]
#[derive(Default)]
pub struct Symbols(());

impl Symbols {
    #[cfg(all(unix, feature = "externals"))]
    pub fn get(&mut self, text: &str) -> *const CSymbol {
        santoor_externals::symbol(text).cast()
    }

    #[cfg(not(all(unix, feature = "externals")))]
    pub fn get(&mut self, text: &str) -> *const CSymbol {
        if !self.0.contains_key(text) {
            let name = std::ffi::CString::new(text.replace('\0', "")).unwrap_or_default();
            self.0.insert(
                text.into(),
                (Box::new(CSymbol { name: name.as_ptr(), unused: [0; 2] }), name),
            );
        }
        &*self.0[text].0
    }

    pub fn name(&mut self, text: &str) -> *const c_char {
        // SAFETY: the symbol is alive, and its name never changes.
        unsafe { (*self.get(text)).name }
    }

    pub fn atom(&mut self, text: &str) -> CAtom {
        CAtom { kind: SYMBOL, word: Word { symbol: self.get(text) } }
    }
}

impl CAtom {
    pub fn of_float(float: f32) -> Self {
        let mut word = Word { symbol: std::ptr::null() };
        word.float = float;
        Self { kind: FLOAT, word }
    }

    pub fn float(&self) -> Option<f32> {
        // SAFETY: its kind says that this part is set.
        if self.kind == FLOAT { Some(unsafe { self.word.float }) } else { None }
    }

    /// # Safety
    /// If it is a symbol, that must be one of a live instance's.
    pub unsafe fn name(&self) -> Option<*const c_char> {
        let atom = Some(self).filter(|atom| atom.kind == SYMBOL)?;
        // SAFETY: its kind says that this part is set, and the caller vouches for where it leads.
        unsafe { (!atom.word.symbol.is_null()).then(|| (*atom.word.symbol).name) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_set_float(atom: *mut CAtom, value: f32) {
    if !atom.is_null() {
        // SAFETY: it is the caller's to fill.
        unsafe { atom.write(CAtom::of_float(value)) };
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_set_double(atom: *mut CAtom, value: f64) {
    // SAFETY: it asks the same of its caller.
    unsafe { libpd_set_float(atom, value as f32) }
}

/// Declares calls that read an atom, which is null or one that has been set.
macro_rules! readers {
    ($($name:ident -> $result:ty = |$atom:ident| $value:expr;)+) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(atom: *const CAtom) -> $result {
            // SAFETY: the caller vouches for the atom, and so for its symbol.
            unsafe { atom.as_ref().and_then(|$atom| $value) }.unwrap_or_default()
        }
    )+};
}

readers! {
    libpd_is_float -> c_int = |atom| atom.float().and(Some(1));
    libpd_is_symbol -> c_int = |atom| atom.name().and(Some(1));
    libpd_get_float -> f32 = |atom| atom.float();
    libpd_get_double -> f64 = |atom| atom.float().map(f64::from);
    libpd_get_symbol -> *const c_char = |atom| atom.name();
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_next_atom(atom: *mut CAtom) -> *mut CAtom {
    atom.wrapping_add(1)
}
