//! Pd obeys the `#X declare` records at the top of a file, and not the `[declare]` boxes that they repeat.

use super::{Record, Role, remove_records};
use crate::plan::Plan;
use crate::spelling::{respell, symbol};
use santoor_patch::atom::Word;
use santoor_patch::lexer::{Lexer, restore};
use santoor_patch::{Item, escape};

/// The arguments of the `[declare]` boxes among these items, at any depth.
fn declared<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<&'a [Word]> {
    let mut all = Vec::new();
    for item in items {
        match item.inside() {
            Some(inside) => all.extend(declared(inside.items.iter())),
            None if item.class() == Some("declare") && item.words.len() > 1 => {
                all.push(item.arguments())
            }
            None => {}
        }
    }
    all
}

pub(super) fn keep_in_step(root: &mut Vec<Record>, plan: &Plan, line_end: &str) {
    let mut removed = declared(plan.view.canvas.items.iter());
    let mut added = declared(plan.items.iter().flatten().map(|item| &**item));
    added.retain(|flags| {
        removed.iter().position(|it| it == flags).map(|at| removed.remove(at)).is_none()
    });
    let spelled = |text: &str, flags: &[Word]| {
        respell(text, restore, &[&[symbol("#X"), symbol("declare")], flags].concat(), escape::saved)
    };
    let mut added = added.into_iter();
    for flags in removed {
        let repeats = |record: &Record| {
            let words = || Lexer::new(&record.text).skip(2).map(|(word, _)| restore(word));
            record.role == Role::Declaration && words().eq(flags.iter().cloned())
        };
        let Some(at) = root.iter().rposition(repeats) else { continue };
        // A retyped box keeps its turn in the search for files.
        if let Some(flags) = added.next() {
            root[at].text = spelled(&root[at].text, flags);
        } else {
            let mut places = 0..;
            remove_records(root, |_| places.next() == Some(at));
        }
    }
    let first_box =
        root.iter().position(|record| record.role.is_box_or_wire()).unwrap_or(root.len());
    let last = root[..first_box]
        .iter()
        .rposition(|it| matches!(it.role, Role::Window | Role::Declaration));
    let at = last.map_or(first_box, |at| at + 1);
    root.splice(
        at..at,
        added.map(|flags| Record::new(Role::Declaration, spelled("", flags), line_end)),
    );
}
