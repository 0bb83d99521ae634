//! `gensym` is apart from `exports`, so that a host which links it statically gets none of Pd's other names with it.

use crate::abi::Sym;
use crate::{host, symbols};
use std::ffi::{CStr, c_char};

#[unsafe(no_mangle)]
unsafe extern "C" fn gensym(text: *const c_char) -> Option<Sym> {
    // A host may go on to read the symbol's `s_thing`.
    host::update_names();
    (!text.is_null()).then(|| symbols::intern_c_string(CStr::from_ptr(text)))
}
