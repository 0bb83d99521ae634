//! The C interfaces: santoor's own, from which `include/santoor.h` is made, and libpd's.
//!
//! Handles are numbers that are looked up, never pointers that are dereferenced. The only memory that
//! is trusted is what a caller passes with its length, or as a C string.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]
#![allow(unsafe_code)]

mod calls;
mod handles;
mod libpd;
mod opening;
#[cfg(test)]
mod tests;
mod types;

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Keeps a panic from crossing into C.
fn guarded<T>(failure: T, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(failure)
}

/// `None` if it is null or not UTF-8.
///
/// # Safety
/// `pointer` must be null, or a C string that lasts for `'a`.
unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller vouches for it.
    unsafe { (!pointer.is_null()).then(|| CStr::from_ptr(pointer)) }?.to_str().ok()
}

fn is_usable<T>(start: *const T, count: usize) -> bool {
    !start.is_null() && start.is_aligned() && count <= isize::MAX as usize / size_of::<T>()
}

/// Null will do for no items.
///
/// # Safety
/// `start` must be null, or point to `count` items that last for `'a`.
unsafe fn items<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: the caller vouches for it.
    let all = is_usable(start, count).then(|| unsafe { std::slice::from_raw_parts(start, count) });
    all.or((count == 0).then_some(&[]))
}

/// # Safety
/// As for [`items`], and nothing else may use them meanwhile.
unsafe fn items_mut<'a, T>(start: *mut T, count: usize) -> Option<&'a mut [T]> {
    // SAFETY: the caller vouches for it.
    let all =
        is_usable(start, count).then(|| unsafe { std::slice::from_raw_parts_mut(start, count) });
    all.or((count == 0).then_some(&mut []))
}

/// Puts text into a buffer as a C string, which ends at its first zero if it has one.
fn c_string(buffer: &mut Vec<u8>, text: std::fmt::Arguments) -> *const c_char {
    buffer.clear();
    // Writing to a vector cannot fail.
    let _ = std::io::Write::write_fmt(buffer, format_args!("{text}\0"));
    buffer.as_ptr().cast()
}
