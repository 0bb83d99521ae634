//! `santoor check` and `santoor doc` as functions, for a program whose classes the command cannot know.

use santoor_engine::Settings;
use santoor_engine::user_classes::{self, Table};
use santoor_inspect::{reference, unknown_objects};
use santoor_patch::Diagnostic;
use std::error::Error;
use std::path::Path;

/// Finds the errors and likely mistakes in a patch and its abstractions without playing it, as `santoor check` does.
/// It goes by the settings' classes, assets and search paths. It needs the feature `inspect`.
pub fn check(patch: impl AsRef<Path>, settings: &Settings) -> Vec<Diagnostic> {
    let found = santoor_inspect::check::check_with(&[settings.locate(patch.as_ref())], settings);
    found.diagnostics.into_iter().map(|one| one.diagnostic).collect()
}

/// The reference of an object, as `santoor doc` prints it. It may be one of the settings' classes. It needs the feature
/// `inspect`.
///
/// # Errors
/// If there is no such object, or a class in the settings has a mistake in its description.
pub fn doc(object: &str, settings: &Settings) -> Result<String, Box<dyn Error + Send + Sync>> {
    let words = Vec::from_iter(object.trim_matches(['[', ']']).split_whitespace());
    let name = words.first().copied().unwrap_or_default();
    let tables = settings.classes.iter().map(Table::of).collect::<Result<Vec<_>, _>>()?;
    if let Some(table) = tables.iter().find(|table| table.name == name) {
        return Ok(reference::text::describe_class(&table.class));
    }
    reference::text::describe(&words).ok_or_else(|| {
        let (message, fix) = unknown_objects::explain(
            name,
            &user_classes::names(&settings.classes),
            settings.externals,
        );
        let fix = fix.unwrap_or_else(|| "`santoor doc` lists the objects".into());
        format!("{message}; {fix}").into()
    })
}
