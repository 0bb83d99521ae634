//! Messages and MIDI from the host to its patches.

use super::atoms::CAtom;
use super::current::{status, with_instance, with_instance_then_hooks};
use super::instance::PdInstance;
use super::pending_hooks::MAX_PORT;
use crate::{items, text};
use santoor_engine::Instance;
use santoor_files::midi::codec::{BEND_CENTER, CHANNELS_PER_PORT, MAX_DATA};
use santoor_runtime::prelude::*;
use std::ffi::{c_char, c_int};
use std::ops::Range;

const MAX_MESSAGE_ATOMS: usize = 1 << 22;

/// `None` if nothing has that name.
fn deliver(instance: &Instance, name: Symbol, selector: &str, atoms: &[Atom]) -> Option<()> {
    let message = Message::new(instance.world().host().intern_from_outside(selector), atoms);
    instance.send_now(name, message).then_some(())
}

/// # Safety
/// `name` must be null or a C string.
unsafe fn send(
    name: *const c_char,
    selector: Option<&str>,
    fill: impl FnOnce(&NodeContext, &mut Vec<Atom>) -> Option<()>,
) -> c_int {
    status(with_instance_then_hooks(|it| {
        let instance = &*it.instance()?;
        let world = instance.world();
        let mut atoms = world.host().list();
        fill(&world.host(), &mut atoms)?;
        // SAFETY: the caller vouches for it.
        deliver(instance, Symbol::of(unsafe { text(name) }?), selector?, &atoms)
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_bang(name: *const c_char) -> c_int {
    // SAFETY: it is null or a C string.
    unsafe { send(name, Some("bang"), |_, _| Some(())) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_float(name: *const c_char, value: f32) -> c_int {
    // SAFETY: it is null or a C string.
    unsafe {
        send(name, Some("float"), |_, atoms| {
            atoms.push(value.into());
            Some(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_double(name: *const c_char, value: f64) -> c_int {
    // SAFETY: it asks the same of its caller.
    unsafe { libpd_float(name, value as f32) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_symbol(name: *const c_char, symbol: *const c_char) -> c_int {
    // SAFETY: each is null or a C string.
    unsafe {
        send(name, Some("symbol"), |cx, atoms| {
            text(symbol).map(|it| atoms.push(cx.intern_from_outside(it).into()))
        })
    }
}

/// Pd's own way to make the symbol of an atom, which libpd-rs uses. With externals, their crate has it.
#[cfg(not(all(unix, feature = "externals")))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gensym(name: *const c_char) -> *const super::atoms::CSymbol {
    // SAFETY: it is null or a C string.
    with_instance(|it| Some(it.symbols.get(unsafe { text(name) }?))).unwrap_or_default()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_set_symbol(atom: *mut CAtom, name: *const c_char) {
    // SAFETY: each is null, or the caller's to fill and a C string.
    with_instance(|it| unsafe {
        text(name).filter(|_| !atom.is_null()).map(|name| atom.write(it.symbols.atom(name)))
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_message(
    name: *const c_char,
    selector: *const c_char,
    count: c_int,
    words: *const CAtom,
) -> c_int {
    // SAFETY: each is null, or a C string or that many atoms that have been set.
    unsafe {
        send(name, text(selector), |cx, atoms| {
            for word in items(words, count.try_into().ok()?)? {
                atoms.push(match word.float() {
                    Some(value) => value.into(),
                    None => cx.intern_from_outside(text(word.name()?)?).into(),
                });
            }
            Some(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_list(
    name: *const c_char,
    count: c_int,
    words: *const CAtom,
) -> c_int {
    // SAFETY: it asks the same of its caller.
    unsafe { libpd_message(name, c"list".as_ptr(), count, words) }
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_start_message(room: c_int) -> c_int {
    status(with_instance(|it| {
        it.message_atoms.clear();
        it.message_atoms
            .try_reserve(Some(room.max(0) as usize).filter(|room| *room <= MAX_MESSAGE_ATOMS)?)
            .ok()
    }))
}

fn add(atom: impl FnOnce(&mut PdInstance) -> Option<Atom>) {
    with_instance(|it| {
        atom(it)
            .filter(|_| it.message_atoms.len() < MAX_MESSAGE_ATOMS)
            .map(|atom| it.message_atoms.push(atom))
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_add_float(value: f32) {
    add(|_| Some(value.into()));
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_add_double(value: f64) {
    libpd_add_float(value as f32);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_add_symbol(symbol: *const c_char) {
    // SAFETY: it is null or a C string.
    add(|it| Some(it.world()?.host().intern_from_outside(unsafe { text(symbol) }?).into()));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_finish_message(
    name: *const c_char,
    selector: *const c_char,
) -> c_int {
    status(with_instance_then_hooks(|it| {
        // SAFETY: each is null or a C string.
        let (name, selector) = unsafe { (text(name)?, text(selector)?) };
        let message_atoms = std::mem::take(&mut it.message_atoms);
        let outcome = it
            .instance()
            .and_then(|instance| deliver(instance, Symbol::of(name), selector, &message_atoms));
        it.message_atoms = message_atoms;
        outcome
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_finish_list(name: *const c_char) -> c_int {
    // SAFETY: it asks the same of its caller.
    unsafe { libpd_finish_message(name, c"list".as_ptr()) }
}

/// Declares the MIDI calls: the range of each argument, and the list that they make.
macro_rules! midi_calls {
    ($($name:ident($($argument:ident: $range:expr),+) => $kind:ident $numbers:expr;)+) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($argument: c_int),+) -> c_int {
            status(with_instance_then_hooks(|it| {
                let instance = it.instance().filter(|_| $(($range).contains(&$argument))&&+)?;
                deliver(instance, Midi::$kind.name(), "list", &$numbers.map(|number| Atom::Float(number.into())));
                Some(())
            }))
        }
    )+};
}

const CHANNELS: Range<c_int> = 0..CHANNELS_PER_PORT as c_int * (MAX_PORT + 1);
const DATA: Range<c_int> = 0..MAX_DATA as c_int + 1;
const CENTER: c_int = BEND_CENTER as c_int;

midi_calls! {
    libpd_noteon(channel: CHANNELS, pitch: DATA, velocity: DATA) => Note [pitch, velocity, channel + 1];
    libpd_controlchange(channel: CHANNELS, number: DATA, value: DATA) => Control [number, value, channel + 1];
    libpd_programchange(channel: CHANNELS, program: DATA) => Program [program + 1, channel + 1];
    libpd_pitchbend(channel: CHANNELS, bend: -CENTER..CENTER) => Bend [bend + CENTER, channel + 1];
    libpd_aftertouch(channel: CHANNELS, value: DATA) => Touch [value, channel + 1];
    libpd_polyaftertouch(channel: CHANNELS, pitch: DATA, value: DATA) => KeyTouch [pitch, value, channel + 1];
    libpd_midibyte(port: 0..=MAX_PORT, byte: 0..256) => Byte [byte, port];
    libpd_sysex(port: 0..=MAX_PORT, byte: 0..256) => Exclusive [byte, port];
    libpd_sysrealtime(port: 0..=MAX_PORT, byte: 0..256) => RealTime [port, byte];
}
