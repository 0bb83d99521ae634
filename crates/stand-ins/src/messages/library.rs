//! Tells which library a box means, where several have an object of its name.

use santoor_runtime::prelude::*;
use std::path::Path;

/// Whether the box names `library` as its prefix, or has no prefix in a patch that declares that library and not cyclone.
pub fn is_from(cx: &BuildContext, library: &str) -> bool {
    match cx.name.split_once('/') {
        Some((prefix, _)) => prefix == library,
        None => declares(cx, library) && !declares(cx, "cyclone"),
    }
}

/// The file's own records count too, since a `-path` to a folder that is not installed leaves no other trace.
pub fn declares(cx: &NodeContext, library: &str) -> bool {
    let is_meant = |name: &str| Path::new(name).ends_with(library);
    cx.enclosing().filter_map(|canvas| canvas.scope.as_ref()).any(|scope| {
        let records = cx.world.loader.read(&scope.file).into_iter();
        let mut words = records.flat_map(|it| &it.root.declarations).flat_map(|it| &it.words);
        scope.libraries.borrow().iter().any(|name| is_meant(name))
            || words.any(|word| word.symbol().is_some_and(is_meant))
    })
}

/// The class `$usual`, but for a box that [`is_from`] `$library`, which becomes an `$other`.
macro_rules! unless_from {
    ($usual:ty, $library:literal => $other:ty) => {
        &Class {
            create: |cx, arguments| {
                let is_other = $crate::messages::library::is_from(cx, $library);
                (if is_other { <$other>::CLASS } else { <$usual>::CLASS }.create)(cx, arguments)
            },
            ..*<$usual>::CLASS
        }
    };
}

pub(super) use unless_from;

/// Parts cyclone's arguments into the plain ones, and the attributes after them, which look like `@name 1`.
pub fn split_attributes<'a, const COUNT: usize>(
    cx: &NodeContext,
    arguments: &'a [Atom],
    names: [&str; COUNT],
) -> Result<(&'a [Atom], [Option<f32>; COUNT]), String> {
    let is_name = |atom: &Atom| atom.symbol().is_some_and(|name| cx.text(name).starts_with('@'));
    let (plain, attributes) =
        arguments.split_at(arguments.iter().position(is_name).unwrap_or(arguments.len()));
    let mut values = [None; COUNT];
    for pair in attributes.chunks(2) {
        let index = names.iter().position(|name| pair[0] == Symbol::of(name).into());
        let Some((index, value)) = index.zip(pair.get(1).and_then(|value| value.float())) else {
            let known = names.join(" or ");
            return Err(format!("bad attribute `{}`; write {known}, and a number", cx.show(pair)));
        };
        values[index] = Some(value);
    }
    Ok((plain, values))
}

/// The plain arguments of a class that takes only numbers.
pub fn numbers(arguments: &[Atom]) -> Result<Vec<f32>, String> {
    let numbers: Option<_> = arguments.iter().map(|atom| atom.float()).collect();
    numbers.ok_or_else(|| "bad arguments; it takes only numbers".into())
}
