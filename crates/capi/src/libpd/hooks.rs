//! The calls that set the host's hooks and empty its queues.

use super::atoms::CAtom;
use super::current::{INSTANCES, call_hooks, edit_instance, hook_owner};
use super::instance::PdInstance;
use super::lifecycle::libpd_init;
use super::pending_hooks::{HookQueue, Hooks, QueueKind, Text};
use crate::text;
use std::ffi::c_int;

/// Declares the calls that set each hook, plain and queued.
macro_rules! hooks {
    ($($field:ident($($argument:ty),+) $(replaces $other:ident)?: $set:ident, $set_queued:ident;)+) => {
        $(
            #[unsafe(no_mangle)]
            pub extern "C" fn $set(hook: Option<extern "C" fn($($argument),+)>) {
                change(false, |hooks| {
                    hooks.$field = hook;
                    $(hooks.$other = None;)?
                });
            }

            #[unsafe(no_mangle)]
            pub extern "C" fn $set_queued(hook: Option<extern "C" fn($($argument),+)>) {
                change(true, |hooks| {
                    hooks.$field = hook;
                    $(hooks.$other = None;)?
                });
            }
        )+
    };
}

hooks! {
    print(Text): libpd_set_printhook, libpd_set_queued_printhook;
    bang(Text): libpd_set_banghook, libpd_set_queued_banghook;
    float(Text, f32) replaces double: libpd_set_floathook, libpd_set_queued_floathook;
    double(Text, f64) replaces float: libpd_set_doublehook, libpd_set_queued_doublehook;
    symbol(Text, Text): libpd_set_symbolhook, libpd_set_queued_symbolhook;
    list(Text, c_int, *mut CAtom): libpd_set_listhook, libpd_set_queued_listhook;
    message(Text, Text, c_int, *mut CAtom): libpd_set_messagehook, libpd_set_queued_messagehook;
    note(c_int, c_int, c_int): libpd_set_noteonhook, libpd_set_queued_noteonhook;
    control(c_int, c_int, c_int): libpd_set_controlchangehook, libpd_set_queued_controlchangehook;
    program(c_int, c_int): libpd_set_programchangehook, libpd_set_queued_programchangehook;
    bend(c_int, c_int): libpd_set_pitchbendhook, libpd_set_queued_pitchbendhook;
    aftertouch(c_int, c_int): libpd_set_aftertouchhook, libpd_set_queued_aftertouchhook;
    poly_aftertouch(c_int, c_int, c_int): libpd_set_polyaftertouchhook, libpd_set_queued_polyaftertouchhook;
    byte(c_int, c_int): libpd_set_midibytehook, libpd_set_queued_midibytehook;
}

fn change(is_queued: bool, change: impl FnOnce(&mut Hooks)) {
    edit_instance(|it| {
        it.pending.has_own_hooks = true;
        change(&mut it.pending.hooks[usize::from(is_queued)]);
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_init() -> c_int {
    edit_instance(|it| (it.pending.has_queues, it.pending.hooks[0]) = (true, Hooks::default()));
    libpd_init()
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_release() {
    edit_instance(|it| {
        (it.pending.has_queues, it.pending.hooks[1]) = (false, Hooks::default());
        it.pending.queues[1..].fill_with(HookQueue::default);
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_receive_pd_messages() {
    call_hooks(Some(QueueKind::Messages));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_receive_midi_messages() {
    call_hooks(Some(QueueKind::Midi));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_set_concatenated_printhook(hook: Option<extern "C" fn(Text)>) {
    edit_instance(|PdInstance { pending, .. }| {
        (pending.line_hook, pending.whole_line, pending.has_own_hooks) = (hook, Vec::new(), true)
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_print_concatenator(piece: Text) {
    let owner = hook_owner();
    let finished = INSTANCES.with(owner, |PdInstance { pending, .. }| {
        // SAFETY: it is null or a C string.
        let (hook, piece) = (pending.line_hook?, unsafe { text(piece) }?);
        pending.whole_line.extend_from_slice(piece.as_bytes());
        *pending.whole_line.last_mut().filter(|last| **last == b'\n')? = 0;
        Some((hook, std::mem::take(&mut pending.whole_line)))
    });
    if let Some((hook, mut line)) = finished.flatten() {
        hook(line.as_ptr().cast());
        line.clear();
        INSTANCES.with(owner, |it| it.pending.whole_line = line);
    }
}
