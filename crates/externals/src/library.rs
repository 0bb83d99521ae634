//! The constructors and loaders that externals have registered.
//!
//! A binary is set up once for the process. What it registers meanwhile is recorded, so that each patch sees just the
//! libraries that it has asked for, in the order that it asked.

use crate::abi::{CMethod, Sym};
use crate::glist::Glist;
use crate::instance::StoredMessage;
use crate::lock::Locked;
use std::ffi::{c_char, c_int};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Tries to load a class from a folder, and says whether it has.
pub type LoaderFunction = unsafe extern "C" fn(*const Glist, *const c_char, *const c_char) -> c_int;

#[derive(Clone, Default)]
pub struct Library {
    pub constructors: Vec<CMethod>,
    pub loaders: Vec<LoaderFunction>,
    /// What it has sent, and to which name. Some add their folder to the search path in this way.
    pub messages: Vec<(Sym, StoredMessage)>,
    /// What it has added to the declared paths of the canvas that it was loaded for.
    pub folders: Vec<String>,
    /// Whether its binary imports any of the means to walk a canvas's boxes.
    pub may_walk: bool,
}

/// Those that are being set up, outermost first.
static RECORDING: Locked<Vec<Library>> = Locked::new(Vec::new());
/// What has been registered outside any of them, as by a host that has externals compiled in.
static COMPILED_IN: Locked<Library> = Locked::new(Library {
    constructors: Vec::new(),
    loaders: Vec::new(),
    messages: Vec::new(),
    folders: Vec::new(),
    may_walk: false,
});
static HAS_COMPILED_IN: AtomicBool = AtomicBool::new(false);
/// The folder of the binary or script that is being set up.
pub static FOLDER: Locked<Option<Sym>> = Locked::new(None);

pub fn register(add: impl Fn(&mut Library)) {
    if RECORDING.with(|all| all.iter_mut().map(&add).count()) == 0 {
        COMPILED_IN.with(add);
        HAS_COMPILED_IN.store(true, Relaxed);
    }
}

/// Gives what `set_up` registers. The lock must be held throughout.
pub fn record(set_up: impl FnOnce()) -> Library {
    RECORDING.with(|all| all.push(Library::default()));
    set_up();
    RECORDING.with(Vec::pop).unwrap_or_default()
}

/// `None`, with no lock taken, if there is nothing.
pub fn with_compiled_in<T>(read: impl FnOnce(&Library) -> Option<T>) -> Option<T> {
    HAS_COMPILED_IN.load(Relaxed).then(|| COMPILED_IN.with(|library| read(library)))?
}
