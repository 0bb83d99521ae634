//! The libraries that well-known objects come from, and how to load each.

mod names;

use crate::messages::library::declares;
use names::{Form, LIBRARIES};
use santoor_runtime::prelude::NodeContext;

#[derive(Clone, Copy)]
pub struct Library {
    pub name: &'static str,
    form: Form,
}

impl Library {
    fn find(is_wanted: impl Fn(&str, &str) -> bool) -> Option<Self> {
        let &(name, form, _) = LIBRARIES.iter().find(|row| is_wanted(row.0, row.2))?;
        Some(Self { name, form })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::find(|library, _| library.eq_ignore_ascii_case(name))
    }

    /// By the prefix of `library/object`, or else the best-known one that has the object.
    pub fn of_object(name: &str) -> Option<Self> {
        let prefixed = name.split_once('/').and_then(|(prefix, _)| Self::named(prefix));
        prefixed.or_else(|| Self::find(|_, objects| is_among(name, objects)))
    }

    /// One that has the object, and that the box's patch declares.
    pub fn declared_with(cx: &NodeContext, name: &str) -> Option<Self> {
        Self::find(|library, objects| {
            is_among(name, objects) && declares(cx, &library.to_lowercase())
        })
    }

    /// As [`Self::how_to_load`], for a box that has failed.
    pub fn how_to_get(self, object: &str, externals: bool) -> String {
        let advice = self.how_to_load(externals);
        match (self.form, object.split_once('/')) {
            (Form::Binary | Form::BinaryAndAbstractions, Some((_, plain))) => {
                format!("{advice}; the box may then have to be just `{plain}`")
            }
            _ => advice,
        }
    }

    /// What the user has to do to get its objects. `externals` says whether they are allowed already.
    pub fn how_to_load(self, externals: bool) -> String {
        let (name, folder) = (self.name, self.name.to_lowercase());
        let flag = if externals { "" } else { "--externals and " };
        match self.form {
            Form::Binary => format!("install {name}, and load it with {flag}--lib {folder}"),
            Form::BinaryAndAbstractions => format!(
                "install {name}, and load it with {flag}--lib {folder}, and with --path to its folder"
            ),
            Form::Folder => format!("install {name}, and load it with {flag}--path to its folder"),
            Form::Abstractions => format!("install {name}, and add its folder with --path"),
            Form::Graphics => "santoor shows no pictures, so leave the box out".into(),
        }
    }
}

fn is_among(name: &str, objects: &str) -> bool {
    let fits =
        |known: &str| known.strip_suffix('*').map_or(known == name, |it| name.starts_with(it));
    objects.split(' ').any(fits)
}

/// What to do about a name that is no object. `externals` says whether they are allowed.
pub fn advice(name: &str, externals: bool) -> String {
    match Library::of_object(name) {
        Some(library) => {
            format!(
                "it is from the library {}: {}",
                library.name,
                library.how_to_get(name, externals)
            )
        }
        None if externals => "no binary of that name was found either, so check the spelling, \
                              or add its folder with --path or its library with --lib"
            .into(),
        None => "check the spelling, or add its folder with --path; \
                 if it is a compiled external, it needs --externals"
            .into(),
    }
}
