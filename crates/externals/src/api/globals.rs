//! Pd's variables, and what an external can ask about the program that it is in.

use super::name_lists::NameList;
use crate::abi::{CClass, CSymbol, Pd, Sym};
use crate::{frame, symbols};
use santoor_dsp::BLOCK;
use santoor_runtime::World;
use santoor_runtime::prelude::Time;
use std::ffi::{OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Instant;

/// The points in one turn of the table that old externals read. It has one more.
const COSINE_POINTS: usize = 512;

/// `struct _instancestuff`.
#[repr(C)]
struct Stuff {
    libraries: *mut NameList,
    search_paths: *mut NameList,
    standard_paths: *mut NameList,
    other_paths: [*mut NameList; 2],
    tick_frames: c_int,
    device_frames: c_int,
    rate: f32,
    input_channels: c_int,
    output_channels: c_int,
    sound: [*mut f32; 2],
    tick_time: f64,
    hooks: [*mut c_void; 2],
}

/// `t_pdinstance`. All that it points to is null, but for `stuff`.
#[repr(C)]
struct PdInstance {
    time: f64,
    lists: [*mut c_void; 3],
    number: c_int,
    parts: [*mut c_void; 5],
    stuff: *mut Stuff,
    newest: *mut Pd,
    is_locked: c_int,
}

// SAFETY: each of its fields may be zero.
static mut STUFF: Stuff = unsafe { std::mem::zeroed() };
#[unsafe(no_mangle)]
static mut pd_maininstance: PdInstance =
    // SAFETY: as above.
    PdInstance { stuff: &raw mut STUFF, ..unsafe { std::mem::zeroed() } };

/// Pd's value when no older version has been asked for.
#[unsafe(no_mangle)]
static mut pd_compatibilitylevel: c_int = 100_000;
#[unsafe(no_mangle)]
static mut canvas_dspstate: c_int = 0;
#[unsafe(no_mangle)]
static mut sys_noloadbang: c_int = 0;
#[unsafe(no_mangle)]
static mut sys_verbose: c_int = 0;
#[unsafe(no_mangle)]
static mut sys_midiapi: c_int = 0;
#[unsafe(no_mangle)]
static mut pd_extraflags: *const c_char = std::ptr::null();
#[unsafe(no_mangle)]
static mut sys_searchpath: *mut NameList = null_mut();
static USUAL_FOLDER: CSymbol = CSymbol::new(c"/usr/lib/pd");
#[unsafe(no_mangle)]
static mut sys_libdir: Sym = &USUAL_FOLDER;
/// What `cos_table` points to.
pub static mut COSINES: [f32; COSINE_POINTS + 1] = [0.0; _];
/// In microseconds.
static mut SLEEP_GRAIN: c_int = 1000;

/// Classes that externals compare an object's with. Nothing that they can reach has one of these.
macro_rules! absent_classes {
    ($($variable:ident = $name:literal,)*) => {$(
        #[unsafe(no_mangle)]
        static mut $variable: Pd = {
            static NAME: CSymbol = CSymbol::new($name);
            static mut CLASS: CClass = CClass::new(&NAME);
            &raw mut CLASS
        };
    )*};
}

absent_classes! {
    scalar_class = c"scalar",
    vinlet_class = c"inlet",
    voutlet_class = c"outlet",
    clone_class = c"clone",
}

/// Those of the patch that ran native code last. They have a lock of their own, for an external's threads.
static SEARCH_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn search_paths() -> Vec<PathBuf> {
    SEARCH_PATHS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Has the variables describe this patch. The lock must be held.
pub fn show(world: &World) {
    let settings = &world.settings;
    let paths = settings.search_paths.iter().filter_map(|it| std::path::absolute(it).ok());
    let paths = Vec::from_iter(paths);
    // SAFETY: the lock guards them. An old list is not freed, since an external may have kept it.
    unsafe {
        if COSINES[0] == 0.0 {
            let angle = |at| std::f64::consts::TAU * at as f64 / COSINE_POINTS as f64;
            COSINES = std::array::from_fn(|at| angle(at).cos() as f32);
        }
        // Pd's own folder is the one that holds its `extra`. Debian has both of these, and means the first.
        let find = |ending| paths.iter().find(|it| it.ends_with(ending));
        if let Some(folder) = find("puredata/extra").or_else(|| find("pd/extra")) {
            sys_libdir = symbols::intern(folder.parent().unwrap_or(folder).as_os_str().as_bytes());
        }
        let stuff = &raw mut STUFF;
        let listed =
            NameList::texts((*stuff).search_paths).map(|it| OsStr::from_bytes(it.to_bytes()));
        if !listed.eq(paths.iter().map(|it| it.as_os_str())) {
            sys_searchpath =
                NameList::with_all(null_mut(), paths.iter().map(|it| it.as_os_str().as_bytes()));
            (*stuff).search_paths = sys_searchpath;
        }
        ((*stuff).tick_frames, (*stuff).device_frames) = (BLOCK as c_int, BLOCK as c_int);
        (*stuff).rate = world.rate();
        (*stuff).input_channels = settings.input_channels as c_int;
        (*stuff).output_channels = settings.output_channels as c_int;
        (*stuff).tick_time = Time::UNITS_PER_SECOND * BLOCK as f64 / f64::from(world.rate());
    }
    *SEARCH_PATHS.lock().unwrap_or_else(PoisonError::into_inner) = paths;
}

/// The lock must be held.
pub fn show_dsp_state(world: &World) {
    // SAFETY: the lock guards it.
    unsafe { canvas_dspstate = world.is_dsp_on().into() }
}

pub extern "C" fn get_sys_sleepgrain() -> *mut c_int {
    &raw mut SLEEP_GRAIN
}

pub unsafe extern "C" fn get_sys_dacsr() -> *mut f32 {
    &raw mut STUFF.rate
}

pub unsafe extern "C" fn get_sys_schedblocksize() -> *mut c_int {
    &raw mut STUFF.tick_frames
}

/// Seconds since the first call.
pub extern "C" fn sys_getrealtime() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// How many blocks have been computed.
pub extern "C" fn sched_geteventno() -> c_int {
    let blocks = |frame: &frame::Frame| {
        frame.cx.now().0 / Time::UNITS_PER_SECOND * f64::from(frame.cx.world.rate()) / BLOCK as f64
    };
    frame::with(blocks).unwrap_or(0.0) as i64 as c_int
}

pub extern "C" fn sys_getfloatsize() -> c_uint {
    size_of::<f32>() as c_uint
}

pub unsafe extern "C" fn sys_getfunbyname(name: *const c_char) -> *mut c_void {
    libc::dlsym(libc::RTLD_DEFAULT, name)
}
