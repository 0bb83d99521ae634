//! Reads and writes the fields that the `get` and `set` messages of `[pointer]` name.
//!
//! A path is a field's name, or `ARRAY INDEX` and then a path within that element.

use super::record::Target;
use super::template::Kind;
use santoor_runtime::prelude::*;

/// Takes a path from the front of `words`, and gives the record that it ends in, with the field.
fn follow<'a>(
    cx: &NodeContext<'a>,
    mut target: Target<'a>,
    words: &mut &[Atom],
) -> Option<(Target<'a>, Symbol)> {
    while cx.spend(1) {
        let Some(field) = words.split_off_first().and_then(|word| word.symbol()) else {
            cx.error("give the name of a field; after that of an array come an index and a field");
            return None;
        };
        if target.table().is_none() && !matches!(target.kind(field), Some(Kind::Array(..))) {
            return Some((target, field));
        }
        let Some(index) = words.split_off_first().and_then(|word| word.float()) else {
            cx.error(format_args!(
                "give an index and a field after the array `{}`",
                cx.text(field)
            ));
            return None;
        };
        target = Target::find(cx, target.element(field, index as usize)?)?;
    }
    None
}

/// Appends the value of each path. `None` after a mistake, which is reported.
pub fn get<'a>(
    cx: &NodeContext<'a>,
    scalar: Target<'a>,
    mut paths: &[Atom],
    values: &mut Vec<Atom>,
) -> Option<()> {
    while !paths.is_empty() {
        let (target, field) = follow(cx, scalar, &mut paths)?;
        if target.kind(field) == Some(Kind::Text) {
            let lines = target.text(field)?.read(cx);
            let (atoms, length) = (lines.atoms(), values.len() + lines.atoms().len());
            (cx.may_hold(length) && cx.spend_on_moving(atoms.len())).then_some(())?;
            cx.world.offload_bulk(atoms.len(), || values.extend_from_slice(atoms));
        } else {
            values.push(target.get(field)?);
        }
    }
    Some(())
}

/// Each path comes before its value. A text takes all that is left.
pub fn set<'a>(cx: &NodeContext<'a>, scalar: Target<'a>, mut words: &[Atom]) -> Option<()> {
    while !words.is_empty() {
        let (target, field) = follow(cx, scalar, &mut words)?;
        if target.kind(field) == Some(Kind::Text) {
            let mut lines = target.text(field)?.edit(cx);
            lines.clear();
            lines.append_list(cx, words);
            break;
        }
        let Some(&value @ (Atom::Float(_) | Atom::Symbol(_))) = words.split_off_first() else {
            cx.error(format_args!("give a number or symbol after `{}`", cx.text(field)));
            return None;
        };
        target.set(field, value);
    }
    Some(())
}
