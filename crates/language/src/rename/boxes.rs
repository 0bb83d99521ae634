//! Renames a box or a field.

use super::renaming::Renaming;
use super::unseen;
use crate::mentions::Mentions;
use crate::names::Namespace;
use crate::outline::BoxKind;
use crate::source::BoxRef;
use crate::target::Target;
use crate::workspace::Workspace;
use crate::{classes, fields};
use santoor_patch::wire::is_name;
use std::ops::Range;

fn replace_references(
    workspace: &Workspace,
    it: &BoxRef,
    target: &Target,
    new: &str,
) -> Result<Renaming, String> {
    if !is_name(new) {
        return Err(format!(
            "`{new}` is no name; use a letter or `_`, then letters, digits and `_`"
        ));
    }
    let (references, mut renaming) =
        (workspace.references_to(&it.source, target), Renaming::default());
    renaming.replace([references.definitions, references.uses].concat(), new);
    Ok(renaming)
}

pub fn rename_box(workspace: &Workspace, it: &BoxRef, new: &str) -> Result<Renaming, String> {
    let (source, written, old) = (&it.source, it.written(), it.name().unwrap_or_default());
    if source.is_builtin() {
        return Err(format!("`{old}` is a port of one of santoor's own abstractions"));
    }
    let mut others =
        source.boxes().filter(|other| other.written().canvas == written.canvas && !other.is(it));
    if let Some(other) = others.find(|other| other.name() == Some(new)) {
        return Err(format!(
            "`{new}` already names the box at {}",
            source.at(&other.written().range).label()
        ));
    }
    let mut readers = vec![source.clone()];
    if written.port_side().is_some() && written.canvas.is_none() {
        readers.extend(workspace.naming(&workspace.names_of(source)));
    }
    unseen::require_readable(&readers, old)?;
    let mut renaming = replace_references(workspace, it, &Target::Box(it.clone()), new)?;
    if written.kind == BoxKind::Subpatch && written.words.is_empty() && new != old {
        rename_canvas(workspace, it, [old, new], &mut renaming)?;
    }
    // A preset finds these by a path of names.
    if workspace.inside(it).is_some()
        || classes::control(written).is_some()
        || matches!(written.head(), Some("knob" | "savestate" | "array" | "table" | "text"))
    {
        renaming.warnings.extend(unseen::in_other_files(&workspace.roots(source), old));
    }
    Ok(renaming)
}

/// `sub voice` also takes the messages to `pd-voice`.
fn rename_canvas(
    workspace: &Workspace,
    it: &BoxRef,
    names: [&str; 2],
    renaming: &mut Renaming,
) -> Result<(), String> {
    let ([old, new], family) =
        (names.map(|name| format!("pd-{name}")), workspace.family(&it.source));
    let words = |name: &str| {
        let tokens = family.iter().flat_map(|source| {
            let all = source.outline().boxes.iter().flat_map(|written| written.all_words());
            all.filter(|token| token.word.symbol() == Some(name))
                .map(|token| source.at(&token.range))
        });
        Vec::from_iter(tokens)
    };
    if let Some(places) = unseen::places(words(&new)) {
        return Err(format!("the subpatch would get the messages to `{new}` from {places}"));
    }
    let (uses, mut mentions, mut canvases) = (words(&old), Mentions::new(workspace), 0);
    for source in family.iter().filter(|_| !uses.is_empty()) {
        let all = mentions.in_file(source);
        canvases += all
            .iter()
            .filter(|it| it.name == old && it.namespace == Namespace::Message && it.receives())
            .count();
    }
    if canvases > 1 {
        let places = unseen::places(uses).unwrap_or_default();
        return Err(format!(
            "this subpatch and another both get the messages to `{old}` from {places}"
        ));
    }
    renaming.replace(uses, &new);
    Ok(())
}

pub fn rename_field(
    workspace: &Workspace,
    it: &BoxRef,
    field: &Range<usize>,
    new: &str,
) -> Result<Renaming, String> {
    let (source, old) = (&it.source, it.source.slice(field));
    let mut taken = fields::declared(it).into_iter().chain(fields::used(it));
    if new != old && taken.any(|other| source.slice(&other) == new) {
        return Err(format!("this box already has a `{new}`"));
    }
    unseen::require_readable(std::slice::from_ref(source), old)?;
    replace_references(workspace, it, &Target::Field(it.clone(), field.clone()), new)
}
