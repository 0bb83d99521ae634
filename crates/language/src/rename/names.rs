//! Renames a send, an array, a text, a value, a delay line or a bus.

use super::renaming::Renaming;
use super::unseen;
use crate::classes;
use crate::mentions::Mentions;
use crate::names::{Form, Mention, Namespace, Role, has_argument, is_local};
use crate::outline::BoxKind;
use crate::source::{Location, Source};
use crate::usages::{Usage, Usages};
use crate::workspace::Workspace;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::atom::number;
use santoor_patch::wire::is_name;
use std::rc::Rc;

/// With no `new` name, it only finds out whether the name can be changed.
pub fn rename(
    workspace: &Workspace,
    source: &Rc<Source>,
    mention: &Mention,
    new: Option<&str>,
) -> Result<Renaming, String> {
    let (old, mut mentions) = (&mention.name, Mentions::new(workspace));
    if has_argument(old) {
        return Err(format!("`{old}` is made from an argument, so it stands for many names"));
    } else if is_hosts(old) {
        return Err(format!("`{old}` is one of santoor's own names"));
    }
    let usages = Usages::of(&mut mentions, source, mention);
    unseen::require_readable(&usages.scope, old)?;
    if !is_local(old) {
        unseen::require_complete(workspace, &usages.scope)?;
    }
    usages.found.iter().try_for_each(require_whole)?;
    require_unshared(&mut mentions, &usages, old)?;
    let mut renaming = Renaming::default();
    // A `.pd` file shows its `$` with a backslash, and so an editor offers that.
    let Some(new) = new.map(|new| new.replace("\\$", "$")).filter(|new| new != old) else {
        return Ok(renaming);
    };
    require_valid(&usages, old, &new)?;
    require_free(&mut mentions, &usages, &new)?;
    renaming.replace(usages.found.iter().map(Usage::location), &new);
    renaming.warnings = warnings(&mut mentions, &usages, old);
    Ok(renaming)
}

fn is_hosts(name: &str) -> bool {
    name == "pd" || ["pd-", "/santoor/", "#"].iter().any(|start| name.starts_with(start))
}

/// Fails unless the word is the whole name, in a file of the user's.
fn require_whole(usage: &Usage) -> Result<(), String> {
    let (Usage { source, mention }, name) = (usage, &usage.mention.name);
    let place = || usage.location().label();
    if source.is_builtin() {
        return Err(format!("`{name}` is used in {}, one of santoor's own abstractions", place()));
    } else if mention.form == Form::Built {
        let word = source.slice(&mention.range);
        return Err(format!(
            "the box at {} makes `{name}` from its argument `{word}`, and would lose it",
            place()
        ));
    }
    Ok(())
}

/// Fails if an abstraction uses one of the words for a second thing.
fn require_unshared(mentions: &mut Mentions, usages: &Usages, old: &str) -> Result<(), String> {
    let namespaces = FxHashSet::from_iter(usages.found.iter().map(|it| it.mention.namespace));
    for in_file in usages.found.chunk_by(|one, next| Rc::ptr_eq(&one.source, &next.source)) {
        let starts = FxHashSet::from_iter(in_file.iter().map(|it| it.mention.range.start));
        let is_second = |it: &&Mention| {
            starts.contains(&it.range.start)
                && (it.name != old || !namespaces.contains(&it.namespace))
        };
        if let Some(other) = mentions.in_file(&in_file[0].source).iter().find(is_second) {
            return Err(format!(
                "the word at {} also gives {} the name `{}`, which would change too",
                in_file[0].source.at(&other.range).label(),
                other.namespace.noun(),
                other.name
            ));
        }
    }
    Ok(())
}

fn require_valid(usages: &Usages, old: &str, new: &str) -> Result<(), String> {
    let plain = new.replace("$0", "_");
    let is_special =
        |it: char| it.is_whitespace() || it.is_control() || ",;\\$[]{}()=@#\"".contains(it);
    let variable = usages.found.iter().find(|usage| usage.mention.form == Form::Variable);
    Err(if new.is_empty() || plain.contains(is_special) || new.contains("->") || new == "$0" {
        format!(
            "`{new}` is no name; use one word with no brackets, and none of `, ; \\ $ = @ # \"`"
        )
    } else if number::parse(new).is_some() {
        format!("`{new}` is a number, and no name")
    } else if is_hosts(new) || new == "empty" || new.starts_with('-') {
        format!("`{new}` has a meaning of its own; choose another name")
    } else if is_local(old) != is_local(new) {
        "a `$0` keeps a name to its file, so a rename can neither add nor drop one".into()
    } else if let Some(usage) = variable.filter(|_| !is_name(&plain)) {
        format!(
            "the expression at {} needs a name of letters, digits and `_`",
            usage.location().label()
        )
    } else {
        return Ok(());
    })
}

fn require_free(mentions: &mut Mentions, usages: &Usages, new: &str) -> Result<(), String> {
    let clashes = |other: &Mention| {
        usages.found.iter().map(|usage| &usage.mention).any(|own| {
            own.namespace == other.namespace
                || own.sends() && other.receives()
                || own.receives() && other.sends()
        })
    };
    for source in &usages.scope {
        if let Some(other) =
            mentions.in_file(source).iter().find(|it| it.name == new && clashes(it))
        {
            let place = source.at(&other.range).label();
            return Err(format!("`{new}` is already {}, at {place}", other.namespace.noun()));
        }
    }
    Ok(())
}

fn warnings(mentions: &mut Mentions, usages: &Usages, old: &str) -> Vec<String> {
    let mut all = Vec::new();
    let (made_up, loose) = doubtful_words(mentions, usages, old);
    all.extend(unseen::places(made_up).map(|places| {
        format!(
            "a name that is put together at {places} may come out as `{old}`, and is not changed"
        )
    }));
    all.extend(unseen::places(loose).map(|places| {
        format!("the word `{old}` at {places} is not known to be this name, and is not changed")
    }));
    all.extend(usages.namesakes.first().map(|other| {
        let (noun, place) = (other.mention.namespace.noun(), other.location().label());
        format!(
            "`{old}` is also {noun}, at {place}, and a message to that name no longer reaches both"
        )
    }));
    let is_public = usages.namespace == Namespace::Message && !is_local(old);
    if is_public && (old.starts_with('/') || usages.with_role(Role::Use).next().is_none()) {
        let address = old.trim_start_matches('/');
        all.push(format!("programs that use the OSC address `/{address}` must change too"));
    }
    if usages.namespace.receives() {
        all.extend(unseen::in_other_files(&usages.scope, old));
    }
    all
}

/// The words from which the name may be made while the patch plays, and those that spell it for no known purpose.
fn doubtful_words(
    mentions: &mut Mentions,
    usages: &Usages,
    old: &str,
) -> (Vec<Location>, Vec<Location>) {
    let (mut made_up, mut loose) = (Vec::new(), Vec::new());
    // A `$0` may be handed to any abstraction, and on from there.
    let files = mentions.workspace.with_abstractions(usages.scope.clone());
    for source in files.iter().filter(|source| !source.is_builtin()) {
        let known = mentions.in_file(source);
        let starts = FxHashMap::from_iter(known.iter().map(|it| (it.range.start, it)));
        let is_in_scope = usages.scope.iter().any(|other| other.path == source.path);
        for written in &source.outline().boxes {
            let leading_words = match written.kind {
                BoxKind::Object => classes::of(written).map_or(1, |(_, words)| words),
                // A selector with arguments.
                BoxKind::Message => {
                    usize::from(written.symbol(0).is_some() && written.words.len() > 1)
                }
                _ => 0,
            };
            // Their other words are labels and keys, and go nowhere.
            let is_label = classes::control(written).is_some()
                || written.kind == BoxKind::Subpatch
                || matches!(written.head(), Some("print" | "route" | "select" | "sel"));
            for token in written.all_words().skip(leading_words) {
                let (Some(word), mention) = (token.name(), starts.get(&token.range.start)) else {
                    continue;
                };
                let word = mention.filter(|it| it.form != Form::Built).map_or(&word, |it| &it.name);
                let is_related = mention.map_or(!is_label, |it| {
                    it.namespace == usages.namespace
                        || it.namespace.receives() && usages.namespace.receives()
                });
                let is_pattern = has_argument(word) || word.contains('%');
                if is_pattern && is_related && unseen::may_become(word, old) {
                    made_up.push(source.at(&token.range));
                } else if word == old && mention.is_none() && !is_label && is_in_scope {
                    loose.push(source.at(&token.range));
                }
            }
        }
    }
    (made_up, loose)
}
