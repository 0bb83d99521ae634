//! The calls that set the host's hooks and empty its queues.

use super::atoms::CAtom;
use super::current::{call_all, edit, quietly};
use super::instance::PdInstance;
use super::lifecycle::libpd_init;
use super::pending_hooks::{Hooks, Queue, Text, Tray};
use crate::text;
use std::ffi::c_int;

/// Declares the calls that set each hook, plain and queued.
macro_rules! hooks {
    ($($field:ident($($argument:ty),+) $(replaces $rival:ident)?: $set:ident, $set_queued:ident;)+) => {
        $(
            #[unsafe(no_mangle)]
            pub extern "C" fn $set(hook: Option<extern "C" fn($($argument),+)>) {
                change(false, |hooks| {
                    hooks.$field = hook;
                    $(hooks.$rival = None;)?
                });
            }

            #[unsafe(no_mangle)]
            pub extern "C" fn $set_queued(hook: Option<extern "C" fn($($argument),+)>) {
                change(true, |hooks| {
                    hooks.$field = hook;
                    $(hooks.$rival = None;)?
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
    touch(c_int, c_int): libpd_set_aftertouchhook, libpd_set_queued_aftertouchhook;
    key_touch(c_int, c_int, c_int): libpd_set_polyaftertouchhook, libpd_set_queued_polyaftertouchhook;
    byte(c_int, c_int): libpd_set_midibytehook, libpd_set_queued_midibytehook;
}

fn change(is_queued: bool, change: impl FnOnce(&mut Hooks)) {
    edit(|it| change(&mut it.mail.hooks[usize::from(is_queued)]));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_init() -> c_int {
    edit(|it| (it.mail.has_queues, it.mail.hooks[0]) = (true, Hooks::default()));
    libpd_init()
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_release() {
    edit(|it| {
        (it.mail.has_queues, it.mail.hooks[1]) = (false, Hooks::default());
        it.mail.trays[1..].fill_with(Tray::default);
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_receive_pd_messages() {
    call_all(Some(Queue::Messages));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_queued_receive_midi_messages() {
    call_all(Some(Queue::Midi));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_set_concatenated_printhook(hook: Option<extern "C" fn(Text)>) {
    edit(|it| (it.mail.line_hook, it.mail.whole_line) = (hook, Vec::new()));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_print_concatenator(piece: Text) {
    let finished = quietly(|PdInstance { mail, .. }| {
        // SAFETY: it is null or a C string.
        let (hook, piece) = (mail.line_hook?, unsafe { text(piece) }?);
        mail.whole_line.extend_from_slice(piece.as_bytes());
        *mail.whole_line.last_mut().filter(|last| **last == b'\n')? = 0;
        Some((hook, std::mem::take(&mut mail.whole_line)))
    });
    if let Some((hook, mut line)) = finished {
        hook(line.as_ptr().cast());
        line.clear();
        edit(|it| it.mail.whole_line = line);
    }
}
