//! Looks up the states, layers and stingers that messages name.

use crate::streaming::messages::number_in;
use santoor_runtime::prelude::*;
use std::fmt::{self, Display};

/// The most that an error lists.
const MAX_LISTED: usize = 20;
/// Whole numbers below this are exact.
const MAX_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// A game may send as a string what the file has as a number.
pub fn as_in_file(cx: &NodeContext, name: Atom) -> Atom {
    name.symbol().and_then(|symbol| number_in(&cx.text(symbol))).map_or(name, Atom::Float)
}

/// Shows all digits of a whole number, since IDs may differ only in the last.
fn in_full(cx: &NodeContext, names: &[Atom]) -> impl Display {
    fmt::from_fn(move |out| {
        names.iter().enumerate().try_for_each(|(index, name)| {
            out.write_str(if index > 0 { " " } else { "" })?;
            match *name {
                Atom::Float(id) if id.fract() == 0.0 && id.abs() < MAX_EXACT => id.fmt(out),
                _ => cx.show(&[*name]).fmt(out),
            }
        })
    })
}

/// Its place among the names. One that is not there is reported.
pub fn find(
    cx: &NodeContext,
    kind: &str,
    name: Atom,
    known: impl Iterator<Item = Atom> + Clone,
) -> Option<usize> {
    let index = known.clone().position(|known| known == name);
    if index.is_none() {
        let mut names = cx.list();
        names.extend(known.take(MAX_LISTED));
        let has = if names.is_empty() { "none" } else { "" };
        cx.error(format_args!(
            "there is no {kind} {}; the file has {has}{}",
            in_full(cx, &[name]),
            in_full(cx, &names)
        ));
    }
    index
}
