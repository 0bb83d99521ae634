//! The structs of Pd 0.55's headers. Externals read and write their fields, so the layouts are the interface.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_short, c_uint, c_void};
use std::ptr::{null, null_mut};

/// How many typed arguments a method can have.
pub const MAX_ARGUMENTS: usize = 5;

/// `t_pd`: the start of anything that takes messages.
pub type Pd = *mut CClass;
/// `t_method`: a function whose real type its class or caller knows.
pub type Function = unsafe extern "C" fn();
/// Symbols are never freed. Pd's functions take null for one only where an `Option` says so.
pub type Sym = &'static CSymbol;

#[repr(C)]
pub struct CSymbol {
    pub name: *const c_char,
    /// Where a message to this name goes, or null.
    pub thing: Cell<*mut Pd>,
    /// Pd's link to the next symbol. Here it leads to what `symbols` keeps beside this one.
    pub entry: std::sync::atomic::AtomicPtr<c_void>,
}

// SAFETY: the name never changes, and `thing` is written only under the lock.
unsafe impl Sync for CSymbol {}

impl CSymbol {
    pub const fn new(name: &'static CStr) -> Self {
        let entry = std::sync::atomic::AtomicPtr::new(null_mut());
        Self { name: name.as_ptr(), thing: Cell::new(null_mut()), entry }
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the name is a C string that is never freed.
        unsafe { CStr::from_ptr(self.name) }.to_bytes()
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

impl PartialEq for CSymbol {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// `t_atomtype`.
pub mod kind {
    pub const NULL: u32 = 0;
    pub const FLOAT: u32 = 1;
    pub const SYMBOL: u32 = 2;
    pub const POINTER: u32 = 3;
    pub const SEMICOLON: u32 = 4;
    pub const COMMA: u32 = 5;
    pub const OPTIONAL_FLOAT: u32 = 6;
    pub const OPTIONAL_SYMBOL: u32 = 7;
    pub const DOLLAR: u32 = 8;
    pub const DOLLAR_SYMBOL: u32 = 9;
    /// A method that takes the selector and all atoms as they are.
    pub const GIMME: u32 = 10;
}

#[derive(Clone, Copy)]
#[repr(C)]
pub union CWord {
    pub float: f32,
    pub symbol: Option<Sym>,
    pub pointer: *mut CPointer,
    pub index: c_int,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct CAtom {
    pub kind: u32,
    pub word: CWord,
}

impl CAtom {
    #[inline(always)]
    pub fn of_float(float: f32) -> Self {
        Self { kind: kind::FLOAT, word: CWord { float } }
    }

    #[inline(always)]
    pub fn of_symbol(symbol: Sym) -> Self {
        Self { kind: kind::SYMBOL, word: CWord { symbol: Some(symbol) } }
    }

    pub fn of_pointer(pointer: *mut CPointer) -> Self {
        Self { kind: kind::POINTER, word: CWord { pointer } }
    }

    pub fn of_index(kind: u32, index: c_int) -> Self {
        Self { kind, word: CWord { index } }
    }

    #[inline(always)]
    pub fn float(&self) -> Option<f32> {
        // SAFETY: the kind says which field is set.
        if self.kind == kind::FLOAT { Some(unsafe { self.word.float }) } else { None }
    }

    #[inline(always)]
    pub fn symbol(&self) -> Option<Sym> {
        // SAFETY: as above.
        if self.kind == kind::SYMBOL { unsafe { self.word.symbol } } else { None }
    }

    pub fn pointer(&self) -> Option<*mut CPointer> {
        // SAFETY: as above.
        if self.kind == kind::POINTER { Some(unsafe { self.word.pointer }) } else { None }
    }
}

/// The atoms of a C call. Null or a count below 1 gives none.
#[inline(always)]
pub unsafe fn atoms<'a>(count: c_int, first: *const CAtom) -> &'a [CAtom] {
    // Some methods look at the first atom even if there is none.
    const NONE: &[CAtom; 1] = &[CAtom { kind: kind::NULL, word: CWord { symbol: None } }];
    if count <= 0 || first.is_null() {
        &NONE[..0]
    } else {
        std::slice::from_raw_parts(first, count as usize)
    }
}

/// `t_gpointer`. It only carries one of the patch's pointers through an external, which must not follow it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CPointer {
    pub node: usize,
    pub record: u32,
    pub stamp: usize,
}

/// `t_object`: the start of anything that can be in a box.
#[repr(C)]
pub struct CObject {
    pub class: Pd,
    pub next: *mut CObject,
    pub binbuf: *mut c_void,
    pub outlets: *mut COutlet,
    pub inlets: *mut CInlet,
    pub x: c_short,
    pub y: c_short,
    pub width: c_short,
    pub box_kind: u8,
}

pub mod box_kind {
    pub const COMMENT: u8 = 0;
    pub const OBJECT: u8 = 1;
    pub const MESSAGE: u8 = 2;
    pub const ATOM: u8 = 3;
}

impl CObject {
    pub const fn of_class(class: Pd) -> Self {
        let (next, binbuf, outlets, inlets) = (null_mut(), null_mut(), null_mut(), null_mut());
        Self {
            class,
            next,
            binbuf,
            outlets,
            inlets,
            x: 0,
            y: 0,
            width: 0,
            box_kind: box_kind::OBJECT,
        }
    }

    pub fn place_at(&mut self, position: santoor_patch::Position) {
        (self.x, self.y) = (position.x as c_short, position.y as c_short);
    }

    /// Those after the first, which is the object itself.
    pub unsafe fn inlets(this: *const Self) -> impl Iterator<Item = *mut CInlet> {
        let present = |inlet: *mut CInlet| (!inlet.is_null()).then_some(inlet);
        std::iter::successors(present((*this).inlets), move |inlet| present((**inlet).next))
    }

    pub unsafe fn outlets(this: *const Self) -> impl Iterator<Item = *mut COutlet> {
        let present = |outlet: *mut COutlet| (!outlet.is_null()).then_some(outlet);
        std::iter::successors(present((*this).outlets), move |outlet| present((**outlet).next))
    }
}

/// No header has this struct or the next, but libraries carry copies of Pd's.
#[repr(C)]
pub struct CInlet {
    pub class: Pd,
    pub next: *mut CInlet,
    pub owner: *mut CObject,
    pub target: *mut Pd,
    /// The selector that it takes. With none, it passes everything on as it is.
    pub from: Option<Sym>,
    pub value: InletValue,
}

#[repr(C)]
pub union InletValue {
    /// What the selector becomes.
    pub to: Option<Sym>,
    /// Where a passive inlet stores what it gets.
    pub slot: *mut c_void,
    /// What a signal inlet reads as while it has no wire.
    pub scalar: f32,
}

#[repr(C)]
pub struct COutlet {
    pub owner: *mut CObject,
    pub next: *mut COutlet,
    pub connections: *mut c_void,
    pub selector: Option<Sym>,
    /// The rest is ours: the `Instance` of its box, or null while it is in none, and its place there.
    pub instance: *const c_void,
    pub index: usize,
}

/// `t_methodentry`. It also stands for a constructor.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CMethod {
    pub selector: Sym,
    pub function: Function,
    /// They end with [`kind::NULL`].
    pub kinds: [u8; MAX_ARGUMENTS + 1],
}

pub type ListMethod = unsafe extern "C" fn(*mut Pd, Option<Sym>, c_int, *const CAtom);

#[repr(C)]
pub struct CClass {
    pub name: Sym,
    pub help_name: Sym,
    /// Where its binary is.
    pub folder: Option<Sym>,
    pub size: usize,
    pub first_method: *const CMethod,
    pub method_count: c_int,
    pub free: Option<unsafe extern "C" fn(*mut Pd)>,
    pub bang: unsafe extern "C" fn(*mut Pd),
    pub pointer: unsafe extern "C" fn(*mut Pd, *mut CPointer),
    pub float: unsafe extern "C" fn(*mut Pd, f32),
    pub symbol: unsafe extern "C" fn(*mut Pd, Sym),
    pub list: ListMethod,
    pub anything: ListMethod,
    pub widget: *const c_void,
    pub parent_widget: *const c_void,
    pub save: Option<Function>,
    pub properties: Option<Function>,
    pub next: *mut CClass,
    /// Not 0 if the first inlet takes signals. Above 0, it is where the object keeps that inlet's scalar.
    pub scalar_offset: c_int,
    pub flags: c_uint,
    pub free_class: Option<Function>,
    /// The rest is ours: which of the six common methods are the class's own.
    pub defined: u8,
    pub methods: Vec<CMethod>,
}

/// The bits of [`CClass::flags`].
pub mod flag {
    pub const GRAPHICAL: u32 = 1;
    pub const PATCHABLE: u32 = 1 << 1;
    pub const FIRST_INLET: u32 = 1 << 2;
    pub const MULTICHANNEL: u32 = 1 << 4;
    /// An inlet with no wire gives one sample, and not a block of them.
    pub const SCALAR_INLETS: u32 = 1 << 5;
    pub const SCALAR_FIRST_INLET: u32 = 1 << 6;
}

/// The bits of [`CClass::defined`].
pub mod common {
    pub const BANG: u8 = 1;
    pub const POINTER: u8 = 1 << 1;
    pub const FLOAT: u8 = 1 << 2;
    pub const SYMBOL: u8 = 1 << 3;
    pub const LIST: u8 = 1 << 4;
    pub const ANYTHING: u8 = 1 << 5;
}

impl CClass {
    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    #[inline(always)]
    pub fn defines(&self, method: u8) -> bool {
        self.defined & method != 0
    }

    /// The newest of that selector.
    #[inline]
    pub fn method(&self, selector: Sym) -> Option<CMethod> {
        self.methods.iter().rfind(|method| method.selector == selector).copied()
    }
}

/// `t_signal`.
#[repr(C)]
pub struct CSignal {
    pub frames: c_int,
    /// One channel after another.
    pub samples: *mut f32,
    pub rate: f32,
    pub channels: c_int,
    pub overlap: c_int,
    pub references: c_int,
    pub is_borrowed: c_int,
    pub is_scalar: c_int,
    pub links: [*const CSignal; 3],
    pub capacity: c_int,
}

impl CSignal {
    pub fn new(
        samples: *mut f32,
        frames: usize,
        channels: usize,
        rate: f32,
        overlap: usize,
    ) -> Self {
        Self {
            frames: frames as c_int,
            samples,
            rate,
            channels: channels as c_int,
            overlap: overlap as c_int,
            references: 1,
            is_borrowed: 0,
            is_scalar: 0,
            links: [null(); 3],
            capacity: (frames * channels) as c_int,
        }
    }
}

/// `t_glist`, a canvas. It has no window.
#[repr(C)]
pub struct CGlist {
    pub object: CObject,
    pub boxes: *mut CObject,
    pub stub: *mut c_void,
    pub validity: c_int,
    pub owner: *const CGlist,
    /// Its size and place on the screen, and its ticks along x.
    pub geometry: [c_int; 16],
    pub x_labels: *mut c_void,
    pub y_ticks: [c_int; 5],
    pub y_labels: *mut c_void,
    pub y_label_place: f32,
    pub editor: *mut c_void,
    pub name: Option<Sym>,
    pub font_size: c_int,
    pub next: *mut CGlist,
    /// Null unless it is a whole file.
    pub environment: *const CEnvironment,
    pub flags: c_uint,
    pub zoom: c_int,
    pub private: *mut c_void,
}

/// What the canvases of one file share. No header has it, but libraries carry copies of Pd's.
#[repr(C)]
pub struct CEnvironment {
    pub folder: Sym,
    pub argument_count: c_int,
    pub arguments: *const CAtom,
    pub dollar_zero: c_int,
    pub declared_paths: *mut c_void,
}
