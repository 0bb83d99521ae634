//! The calls of `santoor.h` that make and close handles.

use crate::calls::{CONTROLLERS, ControllerState, ENGINES, failure, run};
use crate::handles::Handles;
use crate::types::{SantoorHandle, SantoorStatus};
use crate::{items, libpd, text};
use SantoorStatus::{BadArgument, BadHandle};
use santoor_engine::ReloadOn;
use santoor_engine::Settings;
use std::ffi::c_char;

static SETTINGS: Handles<Settings> = Handles::new();

fn register<T>(table: &Handles<T>, value: T) -> Result<SantoorHandle, SantoorStatus> {
    table.add(value).ok_or_else(|| failure("too many handles are open"))
}

fn change(
    settings: SantoorHandle,
    change: impl FnOnce(&mut Settings) -> Option<()>,
) -> SantoorStatus {
    run(|| SETTINGS.with(settings, change).ok_or(BadHandle)?.ok_or(BadArgument))
}

/// Makes settings for `santoor_open`, to be closed by `santoor_close`. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_new_settings(
    sample_rate: u32,
    input_channels: u32,
    output_channels: u32,
    settings: *mut SantoorHandle,
) -> SantoorStatus {
    run(|| {
        // SAFETY: it is null or the caller's to fill.
        let handle = unsafe { settings.as_mut() }.ok_or(BadArgument)?;
        let (input_channels, output_channels) = (input_channels as usize, output_channels as usize);
        let settings = Settings::default().with(|it| {
            it.sample_rate = sample_rate;
            it.input_channels = input_channels;
            it.output_channels = output_channels;
        });
        register(&SETTINGS, settings).map(|new| *handle = new)
    })
}

/// Adds a folder to search for abstractions and files. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_add_search_path(
    settings: SantoorHandle,
    folder: *const c_char,
) -> SantoorStatus {
    change(settings, |settings| {
        // SAFETY: it is null or a C string.
        unsafe { text(folder) }.map(|folder| settings.search_paths.push(folder.into()))
    })
}

/// Adds a library of externals to load before the patch, as `pd -lib` does. It needs the option `externals`.
/// Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_add_library(
    settings: SantoorHandle,
    name: *const c_char,
) -> SantoorStatus {
    change(settings, |settings| {
        // SAFETY: it is null or a C string.
        unsafe { text(name) }.map(|name| settings.libraries.push(name.into()))
    })
}

/// For a host of libpd's interface: lets the patches that the current instance opens from now on load externals from
/// the disk. It fails if this build cannot load any. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub extern "C" fn santoor_libpd_allow_externals() -> SantoorStatus {
    run(|| {
        if !cfg!(all(unix, feature = "externals")) {
            return Err(failure("this build of santoor cannot load externals"));
        }
        libpd::edit_instance(|it| it.settings.externals = true);
        Ok(())
    })
}

/// Lets the patch write and delete under a folder. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_allow_write(
    settings: SantoorHandle,
    folder: *const c_char,
) -> SantoorStatus {
    change(settings, |settings| {
        // SAFETY: it is null or a C string.
        unsafe { text(folder) }.map(|folder| settings.write_paths.push(folder.into()))
    })
}

/// Copies a file into memory, where a relative path finds it before the disk is tried. Patches that are
/// open with these settings see a changed file when they are reloaded. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_add_asset(
    settings: SantoorHandle,
    path: *const c_char,
    bytes: *const u8,
    length: usize,
) -> SantoorStatus {
    change(settings, |settings| {
        // SAFETY: each is null, or a C string and that many bytes.
        let (path, bytes) = unsafe { (text(path)?, items(bytes, length)?) };
        settings.assets.get_or_insert_default().insert(path, bytes);
        Some(())
    })
}

/// Takes a file that `santoor_add_asset` has added out of memory, or gives `SANTOOR_STATUS_BAD_ARGUMENT` if there
/// is none. What is playing from it goes on. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_remove_asset(
    settings: SantoorHandle,
    path: *const c_char,
) -> SantoorStatus {
    change(settings, |settings| {
        // SAFETY: it is null or a C string.
        settings.assets.as_ref()?.remove(unsafe { text(path) }?).then_some(())
    })
}

/// Sets `real_time`, `exact`, `externals` or `reports_notices` (1 or 0), `reload_on` (0 at once, 1 beat, 2 bar), `reload_fade_ms`,
/// `preset_glide_ms`, `max_depth`, `max_work`, `max_event_rate` or `max_memory`, as the manual describes them.
/// Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_set_option(
    settings: SantoorHandle,
    name: *const c_char,
    value: u32,
) -> SantoorStatus {
    change(settings, |settings| {
        // SAFETY: it is null or a C string.
        match unsafe { text(name) }? {
            "real_time" => settings.real_time = value != 0,
            "exact" => settings.exact = value != 0,
            "externals" => settings.externals = value != 0,
            "reports_notices" => settings.reports_notices = value != 0,
            "reload_on" => {
                settings.reload_on =
                    *[ReloadOn::Now, ReloadOn::Beat, ReloadOn::Bar].get(value as usize)?
            }
            "reload_fade_ms" => settings.reload_fade_ms = value,
            "preset_glide_ms" => settings.preset_glide_ms = value,
            "max_depth" => settings.max_depth = value,
            "max_work" => settings.max_work = value,
            "max_event_rate" => settings.max_event_rate = value,
            "max_memory" => settings.max_memory = value,
            _ => return None,
        }
        Some(())
    })
}

/// Loads a patch or a pack, and gives the engine that plays it and the controller that talks to it. A box that
/// fails is no failure here: `santoor_poll` reports it. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_open(
    settings: SantoorHandle,
    patch: *const c_char,
    engine: *mut SantoorHandle,
    controller: *mut SantoorHandle,
) -> SantoorStatus {
    run(|| {
        // SAFETY: it is null or a C string.
        let patch = unsafe { text(patch) }.filter(|_| !engine.is_null() && !controller.is_null());
        let settings = SETTINGS.with(settings, |settings| settings.clone()).ok_or(BadHandle)?;
        let halves = santoor_engine::open(patch.ok_or(BadArgument)?, &settings).map_err(failure)?;
        let first = register(&ENGINES, halves.0)?;
        let second = register(&CONTROLLERS, ControllerState::new(halves.1))
            .inspect_err(|_| drop(ENGINES.remove(first)))?;
        // SAFETY: neither is null, and both are the caller's to fill.
        unsafe { (*engine, *controller) = (first, second) };
        Ok(())
    })
}

/// Frees settings, an engine or a controller, in any order. It waits for a call that is using the
/// handle. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub extern "C" fn santoor_close(handle: SantoorHandle) -> SantoorStatus {
    run(|| {
        let closed = SETTINGS.remove(handle).map(drop).or_else(|| ENGINES.remove(handle).map(drop));
        closed.or_else(|| CONTROLLERS.remove(handle).map(drop)).ok_or(BadHandle)
    })
}
