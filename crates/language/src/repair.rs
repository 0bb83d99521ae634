//! Makes a whole statement of the one that is being typed, so that the grammar can tell what the cursor is in.

use crate::outline::wire::statements;
use santoor_patch::wire::syntax::statement;

/// Makes a word where none has been begun.
const LETTER: &str = "x";
const CLOSERS: [&str; 6] = ["", "]", "}", "]]", "])", "})"];
const ENDINGS: [&str; 5] = ["", " -> _", "_", ")", ") -> _"];

/// The text with a letter at `offset`, and with what its line lacks. The rest of that line stays if it can.
pub fn repaired(text: &str, offset: usize) -> Option<String> {
    let (before, after) = text.split_at_checked(offset)?;
    let marked = [before, LETTER, after].concat();
    let start = statements(&marked).find(|(range, _)| offset < range.end)?.0.start;
    let (line, later) = after.split_at(after.find(['\r', '\n']).unwrap_or(after.len()));
    let lines = [line, ""].into_iter();
    let repairs = lines.flat_map(|line| ENDINGS.map(|ending| (line, ending)));
    let repairs = repairs.flat_map(|(line, ending)| CLOSERS.map(|closer| (closer, line, ending)));
    let mut texts = repairs
        .map(|(closer, line, ending)| [before, LETTER, closer, line, ending, later].concat());
    texts.find(|text| statement(&text[start..]).is_ok())
}
