//! The calls that make and free instances, open and close patches, and bind receivers.

use super::current::{
    CHOSEN, INSTANCES, MAIN, add_instance, call_hooks, current, edit_instance,
    fallback_for_new_instance, status, with_instance,
};
#[cfg(all(unix, feature = "externals"))]
use super::externals::{Libpd, update_symbols};
use super::header::Header;
use super::instance::PdInstance;
use crate::{guarded, text};
use santoor_runtime::PD_VERSION;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};

static IS_INITIALISED: AtomicBool = AtomicBool::new(false);
static VERBOSITY: AtomicI32 = AtomicI32::new(0);

fn as_pointer(handle: Option<u64>) -> *mut c_void {
    std::ptr::without_provenance_mut(handle.unwrap_or(0) as usize)
}

#[cfg(not(all(unix, feature = "externals")))]
fn update_symbols(_: &mut PdInstance) {}

/// For a call that adds or removes receivers. Those that the host has bound by `pd_bind` must be there for a loadbang.
fn changing_names<T>(work: impl FnOnce(&mut PdInstance) -> Option<T>) -> Option<T> {
    with_instance(|it| {
        update_symbols(it);
        let outcome = work(it);
        update_symbols(it);
        outcome
    })
}

fn instance_pointer(handle: Option<u64>) -> *mut c_void {
    let header = handle.and_then(|handle| INSTANCES.with(handle, |it| it.header)?);
    header.map_or(std::ptr::null_mut(), Header::pointer)
}

/// Gives the release of Pd that santoor follows. Each pointer may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sys_getversion(
    major: *mut c_int,
    minor: *mut c_int,
    bugfix: *mut c_int,
) -> c_uint {
    for (place, part) in [major, minor, bugfix].into_iter().zip([0, PD_VERSION as c_int, 0]) {
        // SAFETY: it is null or the caller's to fill.
        unsafe { place.as_mut() }.into_iter().for_each(|place| *place = part);
    }
    PD_VERSION << 8
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_init() -> c_int {
    #[cfg(all(unix, feature = "externals"))]
    santoor_externals::set_host(&Libpd);
    status(with_instance(|_| (!IS_INITIALISED.swap(true, Relaxed)).then_some(())))
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_clear_search_path() {
    edit_instance(|it| it.settings.search_paths.clear());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_add_to_search_path(folder: *const c_char) {
    with_instance(|it| {
        // SAFETY: it is null or a C string.
        unsafe { text(folder) }.map(|folder| it.settings.search_paths.push(folder.into()))
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_openfile(name: *const c_char, folder: *const c_char) -> *mut c_void {
    let patch = changing_names(|it| {
        // SAFETY: each is null or a C string.
        it.open(&unsafe { Path::new(text(folder)?).join(text(name)?) })
    });
    call_hooks(None);
    as_pointer(patch)
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_closefile(patch: *mut c_void) {
    changing_names(|it| it.close(patch.addr() as u64));
    call_hooks(None);
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_getdollarzero(patch: *mut c_void) -> c_int {
    with_instance(|it| it.dollar_zero(patch.addr() as u64)).unwrap_or(0) as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_bind(name: *const c_char) -> *mut c_void {
    // SAFETY: it is null or a C string.
    as_pointer(changing_names(|it| it.bind(unsafe { text(name) }?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_unbind(binding: *mut c_void) {
    changing_names(|it| it.unbind(binding.addr() as u64));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_exists(name: *const c_char) -> c_int {
    // SAFETY: it is null or a C string.
    let name = unsafe { text(name) }.map(santoor_patch::atom::Symbol::of);
    with_instance(|it| Some(it.world()?.names.has_bindings(name?))).unwrap_or(false).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_new_instance() -> *mut c_void {
    let handle = guarded(None, || {
        LazyLock::force(&MAIN);
        let fallback = Some(fallback_for_new_instance());
        add_instance()
            .inspect(|&new| _ = INSTANCES.with(new, |it| it.fallback_hook_owner = fallback))
    });
    CHOSEN.set(handle.or(CHOSEN.get()));
    instance_pointer(handle)
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_set_instance(instance: *mut c_void) {
    CHOSEN.set(Some(Header::handle_at(instance)));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_free_instance(instance: *mut c_void) {
    let handle = Some(Header::handle_at(instance)).filter(|handle| *handle != *MAIN);
    let owned = guarded(None, || {
        let instance = INSTANCES.remove(handle?)?;
        instance.header.inspect(|header| header.release());
        Some((instance.data, instance.free_data))
    });
    if let Some((data @ 1.., Some(free))) = owned {
        free(std::ptr::with_exposed_provenance_mut(data));
    }
    CHOSEN.set(None);
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_this_instance() -> *mut c_void {
    instance_pointer(Some(current()))
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_main_instance() -> *mut c_void {
    instance_pointer(Some(*MAIN))
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_num_instances() -> c_int {
    INSTANCES.count().max(1) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_set_instancedata(
    data: *mut c_void,
    free: Option<extern "C" fn(*mut c_void)>,
) {
    edit_instance(|it| (it.data, it.free_data) = (data.expose_provenance(), free));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_get_instancedata() -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(with_instance(|it| Some(it.data)).unwrap_or(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_set_verbose(level: c_int) {
    VERBOSITY.store(level.max(0), Relaxed);
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_get_verbose() -> c_int {
    VERBOSITY.load(Relaxed)
}

/// Always fails: santoor cannot drive Pd's window.
#[unsafe(no_mangle)]
pub extern "C" fn libpd_start_gui(_: *const c_char) -> c_int {
    -1
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_stop_gui() {}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_poll_gui() -> c_int {
    0
}
