//! `@fields`, which gives names to the `$1` of a message box and the `$f1` of an expression.
//!
//! A document holds the numbered forms, which are Pd's, and the names beside them.

use super::attributes::{Attributes, words};
use super::syntax::{is_name, is_name_letter};
use crate::{Field, Item, ItemKind, Side, nearest};

/// The letters after a `$` by which an expression knows its inputs and outputs.
const PORT_LETTERS: &str = "fisvxy";

impl Item {
    /// The side whose ports its fields name. A message box has one inlet for all of them.
    pub fn side_of_fields(&self) -> Option<Side> {
        match self.class()? {
            "expr" | "expr~" | "fexpr~" | "pack" => Some(Side::Inlet),
            "unpack" => Some(Side::Outlet),
            _ => None,
        }
    }

    pub fn may_have_fields(&self) -> bool {
        self.kind == ItemKind::Message || self.side_of_fields().is_some()
    }

    /// For an expression, the letters that its inputs may have, with the usual one first.
    fn input_letters(&self) -> &'static str {
        match self.class() {
            Some("expr") => "fis",
            Some("expr~") => "vfis",
            Some("fexpr~") => "xfis",
            _ => "",
        }
    }

    fn refers_to_fields(&self) -> bool {
        self.kind == ItemKind::Message || !self.input_letters().is_empty()
    }

    /// What follows the `$` in the numbered form of a field.
    fn numbered(&self, index: usize) -> String {
        let letter = self.fields[index].letter.or(self.input_letters().chars().next());
        format!("{}{}", String::from_iter(letter), index + 1)
    }

    /// Whether an expression knows this `$name` by itself, as it does `$f1` and `$y`.
    fn is_port(&self, name: &str) -> bool {
        let digits =
            name.strip_prefix(|first: char| PORT_LETTERS.contains(first.to_ascii_lowercase()));
        self.kind != ItemKind::Message
            && digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// Puts the names of its fields back into `text`, which is its words as they are typed.
    pub fn with_field_names(&self, text: &str) -> String {
        if self.fields.is_empty() || !self.refers_to_fields() {
            return text.into();
        }
        replace_dollars(text, |dollar| {
            let name = &dollar[1..];
            let digits = name.trim_start_matches(|letter| PORT_LETTERS.contains(letter));
            let index = digits.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            match index.filter(|&at| at < self.fields.len() && self.numbered(at) == name) {
                Some(index) => Some(format!("${}", self.fields[index].name)),
                None => (is_name(name) && !self.is_port(name)).then(|| format!("\\{dollar}")),
            }
        })
    }
}

/// Takes the attribute, and numbers the names in `text`, which is the inside of the item's box.
pub(super) fn apply<'a>(item: &mut Item, text: &'a str, attributes: &mut Attributes<'a>) {
    let Some((at, given)) = attributes.one("@fields") else { return };
    if given.is_empty() {
        attributes.reject(at, "expected names after `@fields`, such as `pitch velocity`");
    }
    let mut indices = rustc_hash::FxHashMap::default();
    for word in &given {
        let written = word.to_string();
        let (name, kind) =
            written.split_once(':').map_or((&*written, None), |it| (it.0, Some(it.1)));
        let letters = item.input_letters();
        let letter = letters.chars().find(|letter| kind == Some(letter.encode_utf8(&mut [0; 4])));
        let mistake = if !is_name(name) || kind.is_some() && letters.is_empty() {
            format!("expected the name of a field, such as `pitch`, found `{written}`")
        } else if kind.is_some() && letter.is_none() {
            format!("expected one of the letters `{letters}` after `{name}:`")
        } else if indices.insert(name.to_owned(), item.fields.len()).is_some() {
            format!("there are two fields named `{name}`; choose another name")
        } else {
            item.fields.push(Field { name: name.into(), letter });
            continue;
        };
        return attributes.reject(at, mistake);
    }
    if given.is_empty() || !item.refers_to_fields() {
        return;
    }
    let mut unknown = None;
    let numbered = replace_dollars(text, |dollar| {
        let name = &dollar[1..];
        let index = indices.get(name);
        if index.is_none() && is_name(name) && !item.is_port(name) {
            unknown.get_or_insert(dollar);
        }
        index.map(|&index| format!("${}", item.numbered(index)))
    });
    if let Some(dollar) = unknown {
        let names = Vec::from_iter(item.fields.iter().map(|field| field.name.as_str()));
        let advice = match nearest(&dollar[1..], names.iter().copied()) {
            Some(meant) => format!("did you mean `${meant}`?"),
            None => format!("its fields are {}", names.join(", ")),
        };
        attributes.reject(dollar, format!("this box has no field `{}`; {advice}", &dollar[1..]));
    }
    item.words = words(&numbered);
}

/// `replacement` gets each `$` that is not escaped, with the letters and digits after it.
fn replace_dollars<'a>(
    text: &'a str,
    mut replacement: impl FnMut(&'a str) -> Option<String>,
) -> String {
    let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(['$', '\\']) {
        let (is_dollar, after) = (rest[start..].starts_with('$'), &rest[start + 1..]);
        let length = match is_dollar {
            true => after.find(|letter| !is_name_letter(letter)).unwrap_or(after.len()),
            false => after.chars().next().map_or(0, char::len_utf8),
        };
        let found = &rest[start..start + 1 + length];
        replaced.push_str(&rest[..start]);
        let new = if is_dollar { replacement(found) } else { None };
        replaced.push_str(new.as_deref().unwrap_or(found));
        rest = &after[length..];
    }
    replaced + rest
}
