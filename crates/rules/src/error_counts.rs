//! Tells the errors that a save brings from those that the patch had already.

use crate::diagnostics::Diagnostics;
use rustc_hash::FxHashMap;
use santoor_patch::Diagnostic;

/// The errors of one version of a patch.
#[derive(Default)]
pub struct ErrorCounts {
    /// In the order that they were found, each with its gist.
    errors: Vec<(String, Diagnostic)>,
    is_cut_short: bool,
}

impl ErrorCounts {
    /// `diagnostics` must hold no warnings.
    pub fn of(diagnostics: &Diagnostics) -> Self {
        let errors = diagnostics.list.iter().map(|raw| (gist(&raw.message), raw.to_diagnostic()));
        Self { errors: errors.collect(), is_cut_short: diagnostics.is_cut_short }
    }

    pub fn all(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors.iter().map(|(_, error)| error)
    }

    /// An error that is here more often than in `old`. If only some of those are known, none can be called new.
    pub fn first_new(&self, old: &Self) -> Option<&Diagnostic> {
        let mut surplus = FxHashMap::<&str, isize>::default();
        for (errors, weight) in [(&self.errors, 1), (&old.errors, -1)] {
            errors.iter().for_each(|(gist, _)| *surplus.entry(gist).or_default() += weight);
        }
        let candidates =
            self.errors.iter().filter(|(gist, _)| !old.is_cut_short && surplus[gist.as_str()] > 0);
        // Of several alike, the new one is the least like an old one.
        let likeness = |(gist, new): &&(String, Diagnostic)| {
            let alike = old.errors.iter().filter(|(other, _)| other == gist);
            alike.map(|(_, old)| (old.subject == new.subject, old.line == new.line)).max()
        };
        candidates.min_by_key(likeness).map(|(_, error)| error)
    }
}

/// The text without what changes when a box is moved or retyped: labels, lines, and the numbers of a wire's boxes.
fn gist(message: &str) -> String {
    let (mut rest, mut gist) = (message.lines().next().unwrap_or_default(), String::new());
    let mut depth = 0_usize;
    while let Some(letter) = rest.chars().next() {
        let after = &rest[letter.len_utf8()..];
        rest = match letter {
            '[' | '{' => {
                depth += 1;
                after
            }
            ']' | '}' => {
                depth = depth.saturating_sub(1);
                after
            }
            _ if depth > 0 => after,
            ':' => after.trim_start_matches(|letter: char| letter.is_ascii_digit()),
            '`' => {
                let (quoted, after) = after.split_once('`').unwrap_or((after, ""));
                gist.push_str(if quoted.starts_with("connect ") { "" } else { quoted });
                after
            }
            _ => {
                gist.push(letter);
                after
            }
        };
    }
    gist
}
