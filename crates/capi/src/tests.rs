//! The C interfaces, called as C would.

use crate::calls::*;
use crate::opening::*;
use crate::types::SantoorStatus::{self, BadArgument, BadHandle, Empty, Failed};
use crate::types::*;
use crate::{items, text};
use santoor_engine::Settings;
use santoor_patch::atom::value::Value;
use santoor_runtime::PD_VERSION;
use santoor_runtime::report::Report;
use santoor_testkit::Player;
use santoor_testkit::allocator_calls;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const OK: SantoorStatus = SantoorStatus::Ok;

/// The settings, the engine and the controller.
fn open(patch: &CStr, assets: &[(&CStr, &str)]) -> [SantoorHandle; 3] {
    let [mut settings, mut engine, mut controller] = [0; 3];
    // SAFETY: every pointer is to what the call asks for.
    unsafe {
        assert_eq!(santoor_new_settings(48_000, 1, 2, &mut settings), OK);
        for (path, text) in assets {
            assert_eq!(santoor_add_asset(settings, path.as_ptr(), text.as_ptr(), text.len()), OK);
        }
        assert_eq!(santoor_open(settings, patch.as_ptr(), &mut engine, &mut controller), OK);
    }
    [settings, engine, controller]
}

/// An open engine would count as a leak, since the sanitizer does not look through a coroutine's stack.
fn close(handles: [SantoorHandle; 3]) {
    assert_eq!(handles.map(|handle| santoor_close(handle)), [OK; 3]);
}

fn play(engine: SantoorHandle, sound: &mut [f32]) -> SantoorStatus {
    // SAFETY: the buffer has that many stereo frames.
    unsafe { santoor_process(engine, null(), sound.as_mut_ptr(), sound.len() / 2) }
}

#[test]
fn the_header_is_current() {
    let folder = std::path::Path::new(ROOT);
    let config = cbindgen::Config::from_file(folder.join("include/cbindgen.toml")).unwrap();
    let sources = ["types", "opening", "calls"]
        .map(|name| format!("{}/src/{name}.rs", env!("CARGO_MANIFEST_DIR")));
    let builder = sources
        .iter()
        .fold(cbindgen::Builder::new().with_config(config), |all, file| all.with_src(file));
    let (mut made, header) = (Vec::new(), folder.join("include/santoor.h"));
    builder.generate().unwrap().write(&mut made);
    if std::env::var_os("SANTOOR_UPDATE").is_some() {
        std::fs::write(&header, &made).unwrap();
    }
    assert!(
        std::fs::read(header).unwrap() == made,
        "run `SANTOOR_UPDATE=1 cargo test -p santoor-capi header`"
    );
}

#[test]
fn a_removed_asset_plays_on_and_is_not_found_again() {
    let handles @ [settings, engine, controller] =
        open(c"a.wire", &[(c"a.wire", "[sig~ 1] => [dac~]")]);
    // SAFETY: each is null or a C string.
    let remove = |path| unsafe { santoor_remove_asset(settings, path) };
    let path = c"a.wire".as_ptr();
    assert_eq!([path, path, null()].map(remove), [OK, BadArgument, BadArgument]);
    let mut sound = [0.0; 128];
    assert_eq!([santoor_reload(controller), play(engine, &mut sound)], [Failed, OK]);
    assert_eq!(sound[127], 1.0);
    close(handles);
}

#[test]
fn null_stale_and_mistaken_arguments_are_refused() {
    let [settings, engine, controller] = open(c"a.wire", &[(c"a.wire", "[adc~] => [dac~]")]);
    let (mut sound, mut handle, name) = ([0.0; 128], 0, c"x".as_ptr());
    // SAFETY: every pointer is null or to what the call asks for.
    unsafe {
        assert_eq!(santoor_new_settings(48_000, 0, 2, null_mut()), BadArgument);
        assert_eq!(santoor_set_option(settings, name, 1), BadArgument);
        assert_eq!(santoor_add_asset(settings, name, null(), 4), BadArgument);
        assert_eq!(santoor_open(settings, null(), &mut handle, &mut handle), BadArgument);
        assert_eq!(santoor_open(settings, c"gone.pd".as_ptr(), &mut handle, &mut handle), Failed);
        assert!(text(santoor_last_error()).unwrap().starts_with("gone.pd: error: cannot open"));
        assert_eq!(santoor_process(engine, null(), null_mut(), 64), BadArgument);
        assert_eq!(santoor_process(engine, sound.as_ptr(), sound.as_mut_ptr(), 64), BadArgument);
        assert_eq!(santoor_process(engine, null(), sound.as_mut_ptr(), usize::MAX), BadArgument);
        assert_eq!(santoor_send(controller, null(), null(), 0), BadArgument);
        assert_eq!(santoor_send(controller, c"\xff".as_ptr(), null(), 0), BadArgument);
        assert_eq!(santoor_send(controller, name, null(), 2), BadArgument);
        assert_eq!(santoor_poll(controller, null_mut()), BadArgument);
        assert_eq!(santoor_send(engine, name, null(), 0), BadHandle);
    }
    assert_eq!([0, controller, u64::MAX].map(|wrong| play(wrong, &mut sound)), [BadHandle; 3]);
    assert!(ENGINES.with(engine, |_| play(engine, &mut sound)) == Some(SantoorStatus::Busy));
    close([settings, engine, controller]);
    let in_the_same_slots = open(c"a.wire", &[(c"a.wire", "[f]")]);
    assert_eq!(
        [play(engine, &mut sound), santoor_reload(controller), santoor_close(settings)],
        [BadHandle; 3]
    );
    close(in_the_same_slots);
}

#[test]
fn reports_and_arrays_cross_both_ways() {
    let patch = "array a 2\n[r /in] -> ([s /out], [print heard])\n[nothing]";
    let [settings, engine, controller] = open(c"a.wire", &[(c"a.wire", patch)]);
    let words = [
        SantoorValue { symbol: c"né".as_ptr(), number: 0.0 },
        SantoorValue { symbol: null(), number: 2.5 },
    ];
    let (mut reports, mut report) = (Vec::new(), MaybeUninit::<SantoorReport>::uninit());
    // SAFETY: every pointer is to what the call asks for, and a report's are followed before the next poll.
    unsafe {
        assert_eq!(santoor_send_at(controller, 70, c"/in".as_ptr(), words.as_ptr(), 2), OK);
        assert_eq!(
            santoor_replace_array(controller, c"a".as_ptr(), [1.0, 2.0, 3.0].as_ptr(), 3),
            OK
        );
        assert_eq!(santoor_write_array(controller, c"a".as_ptr(), 1, &9.0, 1), OK);
        assert_eq!(santoor_write_array(controller, c"a".as_ptr(), 3, &9.0, 1), OK);
        assert_eq!(santoor_request_array(controller, c"a".as_ptr()), OK);
        for _ in 0..2 {
            assert_eq!(play(engine, &mut [0.0; 256]), OK);
            while santoor_poll(controller, report.as_mut_ptr()) != Empty {
                let SantoorReport { kind, frame, words, samples, count, text: line } =
                    report.assume_init_read();
                let word = |word: &SantoorValue| {
                    text(word.symbol).map_or(word.number.to_string(), String::from)
                };
                reports.push(match kind {
                    SantoorKind::Sent => format!(
                        "{frame} {}",
                        Vec::from_iter(items(words, count).unwrap().iter().map(word)).join(" ")
                    ),
                    SantoorKind::Array => format!("{:?}", items(samples, count).unwrap()),
                    _ => text(line)
                        .unwrap()
                        .rsplit("error: ")
                        .next()
                        .unwrap()
                        .chars()
                        .take(23)
                        .collect(),
                });
            }
        }
        assert_eq!(
            santoor_add_asset(settings, c"a.wire".as_ptr(), b"[sig~ 1] => [dac~]".as_ptr(), 18),
            OK
        );
    }
    let expected = [
        "[nothing]: there is no ",
        "1 values from 3 on do n",
        "70 né 2.5",
        "heard: né 2.5",
        "[1.0, 9.0, 3.0]",
    ];
    assert_eq!(reports, expected);
    let mut sound = [0.0; 8192];
    assert_eq!([santoor_reload(controller), play(engine, &mut sound)], [OK; 2]);
    assert_eq!(sound[8191], 1.0);
    close([settings, engine, controller]);
}

#[test]
fn a_scene_sounds_alike_from_a_score_from_rust_and_from_c_at_any_buffer_size() {
    const FRAMES: usize = 72_000;
    let patch = format!("{ROOT}/patches/planet/main.wire");
    let cues: [(u64, &str, &[f64]); 4] = [
        (1, "/world", &[1234567890.0, 120.0]),
        (250, "/step", &[1.0, 3.0, 0.5, 0.0, 0.0, 1.0]),
        (617, "/step", &[0.0, 5.0, 0.75, 1.0, 0.0, 1.0]),
        (1003, "/step", &[1.0, 2.0, 0.25, 0.0, 0.0, 1.0]),
    ];
    // A frame's time lies just inside it.
    let (mut score, mut last_ms) = (format!("{};", 1.0 / 1024.0), 0);
    for (ms, address, numbers) in cues {
        let numbers = String::from_iter(numbers.iter().map(|number| format!(" {number}")));
        score += &format!("\n{} {address}{numbers};", ms - std::mem::replace(&mut last_ms, ms));
    }
    let (engine, controller) = santoor_engine::open(&patch, &Settings::default()).unwrap();
    let mut player = Player::wire("[f]");
    (player.engine, player.controller) = (engine, controller);
    let [left, right] = player.perform(&score, 1.5);
    let scored = Vec::from_iter(left.into_iter().zip(right).flat_map(<[f32; 2]>::from));
    assert!(scored.iter().any(|sample| sample.abs() > 0.02));

    for size in [64, 441, 2048] {
        let (mut engine, mut controller) =
            santoor_engine::open(&patch, &Settings::default()).unwrap();
        let [_, c_engine, c_controller] = open(&CString::new(&*patch).unwrap(), &[]);
        for (ms, address, numbers) in cues {
            let values = Vec::from_iter(numbers.iter().map(|&number| Value::from(number)));
            controller.send_at(48 * ms, address, &values).unwrap();
            let words = Vec::from_iter(
                numbers.iter().map(|&number| SantoorValue { symbol: null(), number }),
            );
            let address = CString::new(address).unwrap();
            // SAFETY: it gets a C string and that many words.
            let status = unsafe {
                santoor_send_at(
                    c_controller,
                    48 * ms,
                    address.as_ptr(),
                    words.as_ptr(),
                    words.len(),
                )
            };
            assert_eq!(status, OK);
        }
        let [mut from_rust, mut from_c] = [(); 2].map(|()| vec![0.0; 2 * FRAMES]);
        let calls = allocator_calls(|| {
            from_rust.chunks_mut(2 * size).for_each(|buffer| engine.process(&[], buffer));
            from_c.chunks_mut(2 * size).for_each(|buffer| assert_eq!(play(c_engine, buffer), OK));
        });
        assert!(from_rust == scored && from_c == scored, "at {size} frames");
        assert_eq!(calls, 0);
        assert!(
            !std::iter::from_fn(|| controller.poll())
                .any(|report| matches!(report, Report::Problem(_)))
        );
    }
}

unsafe extern "C" {
    safe fn libpd_new_instance() -> *mut c_void;
    safe fn libpd_free_instance(instance: *mut c_void);
    safe fn libpd_init_audio(inputs: c_int, outputs: c_int, rate: c_int) -> c_int;
    safe fn libpd_set_floathook(hook: extern "C" fn(*const c_char, f32));
    safe fn libpd_set_instance(instance: *mut c_void);
    safe fn libpd_set_instancedata(data: *mut c_void, free: extern "C" fn(*mut c_void));
    safe fn libpd_set_noteonhook(hook: extern "C" fn(c_int, c_int, c_int));
    safe fn libpd_set_pitchbendhook(hook: extern "C" fn(c_int, c_int));
    safe fn libpd_noteon(channel: c_int, pitch: c_int, velocity: c_int) -> c_int;
    safe fn libpd_pitchbend(channel: c_int, bend: c_int) -> c_int;
    safe fn libpd_main_instance() -> *mut c_void;
    safe fn libpd_queued_init() -> c_int;
    safe fn libpd_queued_receive_pd_messages();
    safe fn libpd_set_queued_floathook(hook: extern "C" fn(*const c_char, f32));
    fn gensym(name: *const c_char) -> *const *const c_char;
    fn sys_getversion(major: *mut c_int, minor: *mut c_int, bugfix: *mut c_int) -> u32;
    fn libpd_float(name: *const c_char, value: f32) -> c_int;
    fn libpd_bind(name: *const c_char) -> *mut c_void;
    fn libpd_openfile(name: *const c_char, folder: *const c_char) -> *mut c_void;
    fn libpd_process_float(ticks: c_int, input: *const f32, output: *mut f32) -> c_int;
}

thread_local!(static RECEIVED: std::cell::Cell<f32> = const { std::cell::Cell::new(0.0) });
extern "C" fn add_received(_: *const c_char, value: f32) {
    RECEIVED.set(RECEIVED.get() + value);
}

#[test]
fn libpds_process_call_and_hooks_allocate_nothing_in_the_steady_state() {
    let player = Player::wire(
        "[loadbang] -> {; pd dsp 1} \n[loadbang] -> [metro 4] -> {2} -> [s tick]\n[sig~ 0.5] => [dac~]",
    );
    let folder = CString::new(player.folder.path().to_str().unwrap()).unwrap();
    let (instance, mut sound) = (libpd_new_instance(), [0.0; 30 * 128]);
    libpd_init_audio(0, 2, 48_000);
    libpd_set_floathook(add_received);
    // SAFETY: the texts are C strings, and the buffer holds that many stereo blocks.
    unsafe {
        assert!(!libpd_bind(c"tick".as_ptr()).is_null());
        assert!(!libpd_openfile(c"main.wire".as_ptr(), folder.as_ptr()).is_null());
        libpd_process_float(1, null(), sound.as_mut_ptr());
        assert_eq!(
            allocator_calls(|| assert_eq!(libpd_process_float(30, null(), sound.as_mut_ptr()), 0)),
            0
        );
    }
    assert_eq!((RECEIVED.get(), sound), (22.0, [0.5; 30 * 128]));
    libpd_free_instance(instance);
}

#[test]
fn libpds_instances_are_apart_and_their_hooks_may_send() {
    extern "C" fn count_down(name: *const c_char, value: f32) {
        add_received(name, value);
        // SAFETY: a hook's name is a C string.
        assert!(value == 0.0 || unsafe { libpd_float(name, value - 1.0) } == 0);
    }
    extern "C" fn free(data: *mut c_void) {
        add_received(null(), data.addr() as f32);
    }
    // SAFETY: it is a C string.
    let send = || unsafe { libpd_float(c"x".as_ptr(), 3.0) };
    let first = libpd_new_instance();
    libpd_set_floathook(count_down);
    libpd_set_instancedata(std::ptr::without_provenance_mut(100), free);
    // SAFETY: it is a C string.
    unsafe { libpd_bind(c"x".as_ptr()) };
    let second = libpd_new_instance();
    assert_eq!((send(), RECEIVED.get()), (-1, 0.0));
    libpd_set_instance(first);
    assert_eq!((send(), RECEIVED.get()), (0, 6.0));
    [first, second].into_iter().for_each(|instance| libpd_free_instance(instance));
    libpd_set_instance(first);
    assert_eq!((send(), RECEIVED.get()), (-1, 106.0));
}

#[test]
fn libpds_instances_without_hooks_share_the_main_ones_queue() {
    // In the order of LibPdIntegration for Unity, with two patches and then one with a hook of its own.
    libpd_queued_init();
    libpd_set_queued_floathook(add_received);
    let instances = [1.0, 20.0, 300.0].map(|value| {
        let instance = libpd_new_instance();
        libpd_queued_init();
        if value == 300.0 {
            libpd_set_queued_floathook(add_received);
        }
        // SAFETY: it is a C string.
        unsafe {
            libpd_bind(c"x".as_ptr());
            libpd_float(c"x".as_ptr(), value);
        }
        instance
    });
    assert_eq!(RECEIVED.get(), 0.0);
    for (instance, total) in instances.into_iter().zip([21.0, 21.0, 321.0]) {
        libpd_set_instance(instance);
        libpd_queued_receive_pd_messages();
        assert_eq!(RECEIVED.get(), total);
        libpd_free_instance(instance);
    }
}

#[test]
fn libpds_new_instance_uses_the_hooks_that_were_set_on_one_left_behind() {
    extern "C" fn subtract(_: *const c_char, value: f32) {
        RECEIVED.set(RECEIVED.get() - value);
    }
    let left_behind = libpd_new_instance();
    libpd_queued_init();
    libpd_set_queued_floathook(subtract);
    let instances = [1.0, 20.0].map(|value| {
        let instance = libpd_new_instance();
        // SAFETY: it is a C string.
        unsafe {
            libpd_bind(c"x".as_ptr());
            libpd_float(c"x".as_ptr(), value);
        }
        instance
    });
    libpd_queued_receive_pd_messages();
    assert_eq!(RECEIVED.get(), -21.0);
    instances.into_iter().chain([left_behind]).for_each(|it| libpd_free_instance(it));
}

#[test]
fn libpds_wrappers_may_read_pds_own_structures() {
    let (instance, mut minor) = (libpd_new_instance(), 0);
    libpd_init_audio(0, 2, 44_100);
    // SAFETY: an instance starts with its time, and has its number after three pointers. A symbol starts with its name.
    unsafe {
        let number = |instance: *mut c_void| *instance.byte_add(32).cast::<c_int>();
        assert!(number(libpd_main_instance()) == 0 && number(instance) > 0);
        libpd_process_float(2, null(), [0.0; 256].as_mut_ptr());
        assert_eq!(instance.cast::<f64>().read().round(), 128.0 * 320.0);
        assert_eq!(text(*gensym(c"a b".as_ptr())), Some("a b"));
        assert_eq!(gensym(c"a b".as_ptr()), gensym(c"a b".as_ptr()));
        let code = sys_getversion(null_mut(), &mut minor, null_mut());
        assert_eq!((code, minor as u32), (PD_VERSION << 8, PD_VERSION));
    }
    libpd_free_instance(instance);
}

#[test]
fn libpds_midi_goes_through_a_patch_to_its_hooks() {
    thread_local!(static MIDI: std::cell::RefCell<Vec<Vec<c_int>>> = Default::default());
    extern "C" fn note(channel: c_int, pitch: c_int, velocity: c_int) {
        MIDI.with_borrow_mut(|calls| calls.push(vec![channel, pitch, velocity]));
    }
    extern "C" fn bend(channel: c_int, bend: c_int) {
        MIDI.with_borrow_mut(|calls| calls.push(vec![channel, bend]));
    }
    let player = Player::wire("[notein 18] -> [noteout 35]\n[bendin 1] -> [- 8192] -> [bendout 2]");
    let folder = CString::new(player.folder.path().to_str().unwrap()).unwrap();
    let instance = libpd_new_instance();
    libpd_set_noteonhook(note);
    libpd_set_pitchbendhook(bend);
    // SAFETY: both are C strings.
    assert!(!unsafe { libpd_openfile(c"main.wire".as_ptr(), folder.as_ptr()) }.is_null());
    assert_eq!([127, 128].map(|pitch| libpd_noteon(17, pitch, 1)), [0, -1]);
    assert_eq!([-8193, -8192, 8191, 8192].map(|bend| libpd_pitchbend(0, bend)), [-1, 0, 0, -1]);
    assert_eq!(MIDI.take(), [vec![34, 127, 0], vec![1, -8192], vec![1, 8191]]);
    libpd_free_instance(instance);
}
