//! The named numbers that `[value]` boxes share with each other and with `[expr]`.

use crate::prelude::*;

/// Every `[value]` box has one, and the oldest box of a name holds the one that counts.
#[derive(Default)]
pub struct Variable {
    pub value: Cell<f64>,
}

impl Variable {
    #[inline]
    pub fn find<'a>(cx: &NodeContext<'a>, name: Symbol) -> Option<&'a Cell<f64>> {
        cx.find::<Self>(name).map(|(_, variable)| &variable.value)
    }
}
