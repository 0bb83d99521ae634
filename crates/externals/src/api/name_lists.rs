//! Pd's linked lists of texts, in which it keeps its search paths.

use super::memory::getbytes;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::{null, null_mut};

/// `t_namelist`.
#[repr(C)]
pub struct NameList {
    next: *mut NameList,
    text: *mut c_char,
}

impl NameList {
    unsafe fn links(first: *mut Self) -> impl Iterator<Item = *mut Self> {
        let present = |link: *mut Self| (!link.is_null()).then_some(link);
        std::iter::successors(present(first), move |link| present((**link).next))
    }

    pub unsafe fn texts<'a>(first: *mut Self) -> impl Iterator<Item = &'a CStr> {
        Self::links(first).map(|link| CStr::from_ptr((*link).text))
    }

    /// Gives the list's new start. A text that it has already is left out.
    pub unsafe fn with_all<'a>(
        first: *mut Self,
        texts: impl Iterator<Item = &'a [u8]>,
    ) -> *mut Self {
        let texts = texts.filter(|it| !it.is_empty()).filter_map(|it| CString::new(it).ok());
        texts.fold(first, |list, text| namelist_append(list, text.as_ptr(), 0))
    }
}

pub unsafe extern "C" fn namelist_append(
    first: *mut NameList,
    text: *const c_char,
    may_repeat: c_int,
) -> *mut NameList {
    if may_repeat == 0 && NameList::texts(first).any(|it| it == CStr::from_ptr(text)) {
        return first;
    }
    let new = getbytes(size_of::<NameList>()).cast::<NameList>();
    new.write(NameList { next: null_mut(), text: libc::strdup(text) });
    NameList::links(first).last().map_or(new, |last| {
        (*last).next = new;
        first
    })
}

/// The paths are parted by colons.
pub unsafe extern "C" fn namelist_append_files(
    first: *mut NameList,
    paths: *const c_char,
) -> *mut NameList {
    NameList::with_all(first, CStr::from_ptr(paths).to_bytes().split(|byte| *byte == b':'))
}

pub unsafe extern "C" fn namelist_get(first: *mut NameList, index: c_int) -> *const c_char {
    NameList::texts(first).nth(index.max(0) as usize).map_or(null(), CStr::as_ptr)
}

pub unsafe extern "C" fn namelist_free(first: *mut NameList) {
    // The iterator has read each link's successor before it gives the link.
    for link in NameList::links(first) {
        libc::free((*link).text.cast());
        libc::free(link.cast());
    }
}

#[test]
fn a_list_keeps_its_order_and_repeats_only_when_asked() {
    // SAFETY: the texts are C strings, and the list is used until it is freed.
    unsafe {
        let list = namelist_append_files(null_mut(), c"a:b::a".as_ptr());
        let list = namelist_append(list, c"b".as_ptr(), 1);
        assert_eq!(Vec::from_iter(NameList::texts(list)), [c"a", c"b", c"b"]);
        assert!(namelist_get(list, 3).is_null());
        namelist_free(list);
    }
}
