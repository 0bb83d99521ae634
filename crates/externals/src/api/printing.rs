//! Posts and errors. A line that is put together from pieces counts as printed, since `[print]` makes its lines so.

use super::binbufs::Binbuf;
use crate::abi::{CAtom, atoms, kind};
use crate::console;
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int};

/// A longer line is given out in parts.
const MAX_LINE: usize = 1 << 20;
/// Pd's `PD_NORMAL`. The levels below it are errors.
const NORMAL: c_int = 2;

thread_local! {
    static PIECES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn add(piece: &[u8]) {
    let (piece, is_end) = piece.strip_suffix(b"\n").map_or((piece, false), |rest| (rest, true));
    if is_end || PIECES.with_borrow(Vec::len) > MAX_LINE {
        end_line(piece);
    } else {
        PIECES.with_borrow_mut(|line| line.extend(piece));
    }
}

fn end_line(last: &[u8]) {
    // A destructor may post while its thread ends.
    let mut line = PIECES.try_with(RefCell::take).unwrap_or_default();
    let say = if line.is_empty() { console::post } else { console::print };
    line.extend(last);
    String::from_utf8_lossy(&line).split('\n').for_each(say);
}

#[unsafe(export_name = "santoor_pd_add_piece")]
unsafe extern "C" fn add_piece(text: *const c_char) {
    add(CStr::from_ptr(text).to_bytes());
}

#[unsafe(export_name = "santoor_pd_log_line")]
unsafe extern "C" fn log_line(level: c_int, text: *const c_char) {
    let text = CStr::from_ptr(text);
    if level < NORMAL {
        console::error(text.to_string_lossy().trim_end());
    } else {
        end_line(text.to_bytes());
    }
}

pub unsafe extern "C" fn poststring(text: *const c_char) {
    add(b" ");
    add_piece(text);
}

fn add_atom(atom: &CAtom) {
    add(b" ");
    add(&atom.text());
}

pub extern "C" fn postfloat(value: f32) {
    add_atom(&CAtom::of_float(value));
}

pub unsafe extern "C" fn postatom(count: c_int, first: *const CAtom) {
    atoms(count, first).iter().for_each(add_atom);
}

pub extern "C" fn endpost() {
    end_line(b"");
}

pub unsafe extern "C" fn binbuf_print(binbuf: *const Binbuf) {
    for message in Binbuf::atoms(binbuf).split_inclusive(|atom| atom.kind == kind::SEMICOLON) {
        message.iter().for_each(add_atom);
        endpost();
    }
}

pub unsafe extern "C" fn sys_sockerror(action: *const c_char) {
    let reason = std::io::Error::last_os_error();
    console::error(format_args!("{}: {reason}", CStr::from_ptr(action).to_string_lossy()));
}
