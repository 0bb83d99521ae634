//! Pd's allocator. It is C's, since externals mix the two.

use std::ffi::c_void;

pub extern "C" fn getbytes(size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    unsafe { libc::calloc(size.max(1), 1) }
}

pub unsafe extern "C" fn copybytes(source: *const c_void, size: usize) -> *mut c_void {
    let copy = getbytes(size);
    if !copy.is_null() && size > 0 {
        copy.copy_from_nonoverlapping(source, size);
    }
    copy
}

/// What it adds is zero.
pub unsafe extern "C" fn resizebytes(
    old: *mut c_void,
    old_size: usize,
    size: usize,
) -> *mut c_void {
    let new = libc::realloc(old, size.max(1));
    if !new.is_null() && size > old_size {
        new.byte_add(old_size).write_bytes(0, size - old_size);
    }
    new
}

/// Writes as much of a text as fits before its closing zero.
pub unsafe fn copy_text(text: &[u8], buffer: *mut std::ffi::c_char, size: usize) {
    let Some(room) = size.checked_sub(1) else { return };
    let length = text.len().min(room);
    buffer.copy_from(text.as_ptr().cast(), length);
    *buffer.add(length) = 0;
}
