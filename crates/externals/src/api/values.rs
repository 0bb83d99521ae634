//! The numbers that `[value]` boxes share.

use crate::abi::Sym;
use crate::instance::LentValue;
use crate::{frame, lock};
use santoor_runtime::shared::variable::Variable;
use std::ffi::c_int;

const FAILED: c_int = 1;

fn in_patch(name: Sym, new: Option<f32>) -> Option<f32> {
    frame::with(|frame| {
        let variable = Variable::find(&frame.cx, name.entry().hash)?;
        new.inspect(|new| variable.set((*new).into()));
        Some(variable.get() as f32)
    })?
}

/// The address is that of a copy, which is kept in step whenever this object runs.
pub extern "C" fn value_get(name: Sym) -> *mut f32 {
    let (_guard, entry) = (lock::hold(), name.entry());
    if entry.value_holders.replace(entry.value_holders.get() + 1) == 0 {
        entry.value.set(in_patch(name, None).unwrap_or(0.0));
    }
    frame::with(|frame| {
        frame.instance.values.borrow_mut().push(LentValue { name, seen: entry.value.get() });
        frame.instance.note_copy();
    });
    entry.value.as_ptr()
}

pub extern "C" fn value_release(name: Sym) {
    let _guard = lock::hold();
    name.entry().value_holders.update(|count| count.saturating_sub(1));
    frame::with(|frame| {
        let mut values = frame.instance.values.borrow_mut();
        values.iter().position(|it| it.name == name).map(|at| values.remove(at));
    });
}

pub unsafe extern "C" fn value_getfloat(name: Sym, result: *mut f32) -> c_int {
    let (_guard, entry) = (lock::hold(), name.entry());
    let held = (entry.value_holders.get() > 0).then(|| entry.value.get());
    in_patch(name, None).or(held).map_or(FAILED, |value| {
        *result = value;
        0
    })
}

pub extern "C" fn value_setfloat(name: Sym, value: f32) -> c_int {
    let (_guard, entry) = (lock::hold(), name.entry());
    entry.value.set(value);
    if in_patch(name, Some(value)).is_some() || entry.value_holders.get() > 0 { 0 } else { FAILED }
}
