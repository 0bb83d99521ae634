//! One engine as a WebAssembly module. Each node has an instance of its own, so a trap ends only that node.
//!
//! `js/engine.ts` is the other side of these functions. Words go in by [`words`], and records come out by [`records`].
#![cfg(target_family = "wasm")]
#![allow(unsafe_code)]

mod buffers;
#[cfg(feature = "editor")]
mod editor;
mod records;
mod words;

use buffers::Buffers;
use cap::Cap;
use santoor_engine::patch_index::PatchIndex;
use santoor_engine::{Controller, Engine, ReloadOn, Settings};
use santoor_patch::Diagnostic;
use std::alloc::System;
use std::cell::RefCell;

/// Half of what 32 bits can address, which leaves room for the one request that passes the limit.
/// The playground opens strangers' patches, and gives them less.
const MAX_MEMORY_MIB: u32 = if cfg!(feature = "editor") { 512 } else { 2048 };
/// Its pages take memory only once they are used.
const FIRST_HEAP_BYTES: usize = 64 << 20;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

struct Player {
    engine: Engine,
    controller: Controller,
    buffers: Buffers,
}

thread_local! {
    static PLAYER: RefCell<Option<Player>> = const { RefCell::new(None) };
}

fn with_player<T: Default>(work: impl FnOnce(&mut Player) -> T) -> T {
    PLAYER.with_borrow_mut(|player| player.as_mut().map(work).unwrap_or_default())
}

/// Gives the page the error of a call, if there is one.
fn answer<T>(outcome: Result<T, Diagnostic>) -> Option<T> {
    outcome.inspect_err(|error| records::diagnostic("failure", error)).ok()
}

/// Opens the patch or pack that the first word names.
#[unsafe(no_mangle)]
extern "C" fn open_patch(
    rate_hz: u32,
    inputs: usize,
    outputs: usize,
    is_exact: bool,
    reload_on: u32,
    reload_fade_ms: u32,
) {
    // The allocator would grow the memory by 64 KiB at a time, and each growth is slow.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_HEAP_BYTES)));
    let settings = Settings::default().with(|it| {
        (it.sample_rate, it.input_channels, it.output_channels) = (rate_hz, inputs, outputs);
        // A worklet has no second thread or stack, so all that is asked in a block is done in it.
        it.real_time = false;
        (it.exact, it.reload_fade_ms) = (is_exact, reload_fade_ms);
        it.reload_on = match reload_on {
            1 => ReloadOn::Beat,
            2 => ReloadOn::Bar,
            _ => ReloadOn::Now,
        };
        it.max_memory = MAX_MEMORY_MIB;
        it.internal.is_inspectable = cfg!(feature = "editor");
        it.internal.allocated_bytes = Some(|| ALLOCATOR.allocated());
    });
    let halves = answer(words::take(|path, _| santoor_engine::open(path, &settings)));
    PLAYER.set(halves.map(|(engine, controller)| {
        let buffers = Buffers::new(engine.channels());
        Player { engine, controller, buffers }
    }));
}

#[unsafe(no_mangle)]
extern "C" fn close_patch() {
    PLAYER.set(None);
}

/// Sends the words to the first of them, at a frame unless that is negative.
#[unsafe(no_mangle)]
extern "C" fn send_words(frame: f64) {
    with_player(|Player { controller, .. }| {
        answer(words::take(|receiver, message| match frame < 0.0 {
            true => controller.send(receiver, message),
            false => controller.send_at(frame as u64, receiver, message),
        }));
    });
}

#[unsafe(no_mangle)]
extern "C" fn reload() {
    with_player(|player| answer(player.controller.reload()));
}

/// Plays the score that the first word names, and gives its length in seconds.
#[unsafe(no_mangle)]
extern "C" fn play_score() -> f64 {
    with_player(|player| {
        let length = answer(words::take(|path, _| player.controller.play_score(path)));
        length.unwrap_or_default().as_secs_f64()
    })
}

/// Lists those of the newest version, with the values that they have in the playing one.
#[unsafe(no_mangle)]
extern "C" fn list_parameters() {
    with_player(|player| {
        let playing = PatchIndex::of_controls(player.engine.world()).parameters;
        for parameter in &player.controller.patch_index().parameters {
            let now = playing.iter().find(|it| it.name == parameter.name).unwrap_or(parameter);
            records::parameter(parameter, now.first_value);
        }
    });
}

/// Sets the frames of each [`process`], and gives the address of the channels: inputs, then outputs.
#[unsafe(no_mangle)]
extern "C" fn set_frames(frames: usize) -> *mut f32 {
    with_player(|player| player.buffers.resize(frames))
}

#[unsafe(no_mangle)]
extern "C" fn process() {
    with_player(|player| player.engine.process_buffers(&mut player.buffers));
}

/// Takes all reports. Past `room` of them, only diagnostics are passed on. Gives how many were dropped.
#[unsafe(no_mangle)]
extern "C" fn poll(mut room: usize) -> usize {
    with_player(|Player { engine, controller, .. }| {
        let mut dropped = 0;
        loop {
            let has_more = engine.flush_reports();
            while let Some(report) = controller.poll() {
                dropped += usize::from(!records::report(&report, room > 0));
                room = room.saturating_sub(1);
            }
            if !has_more {
                return dropped;
            }
        }
    })
}
