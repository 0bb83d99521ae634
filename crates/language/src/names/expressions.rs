//! The arrays and values that an expression names.

use super::kinds::{Form, Mention, Namespace, Role};
use std::ops::Range;

/// Their first argument is an array.
const ARRAY_FUNCTIONS: [&str; 5] = ["size", "sum", "Sum", "avg", "Avg"];

pub fn mentions(text: &str, range: Range<usize>) -> Vec<Mention> {
    let (mut found, mut at) = (Vec::new(), range.start);
    let mut function = "";
    // A `.pd` file has a backslash before each `$`.
    let is_letter = |at: usize, letter: char| {
        letter.is_alphanumeric() || "_$".contains(letter) || text[at..].starts_with("\\$")
    };
    while let Some(first) = text[at..range.end].chars().next() {
        let is_quoted = first == '"';
        let start = at + usize::from(is_quoted);
        let is_end = |&(next, letter): &(usize, char)| {
            if is_quoted { letter == '"' } else { !is_letter(start + next, letter) }
        };
        let end =
            text[start..range.end].char_indices().find(is_end).map_or(range.end, |it| start + it.0);
        at = (end + usize::from(is_quoted)).max(at + first.len_utf8()).min(range.end);
        if start == end {
            continue;
        }
        let (name, after) = (text[start..end].replace('\\', ""), text[at..range.end].trim_start());
        let is_array =
            ARRAY_FUNCTIONS.contains(&std::mem::take(&mut function)) || after.starts_with('[');
        let is_inlet = name
            .strip_prefix('$')
            .is_some_and(|rest| !rest.starts_with(|it: char| it.is_ascii_digit()));
        if after.starts_with('(') {
            function = &text[start..end];
        } else if !is_inlet && !first.is_ascii_digit() && (is_array || !is_quoted) {
            let namespace = if is_array { Namespace::Array } else { Namespace::Value };
            let form = if is_quoted { Form::Argument } else { Form::Variable };
            found.push(Mention { namespace, role: Role::Use, form, name, range: start..end });
        }
    }
    found
}
