//! Offsets in bytes, and the protocol's positions, whose columns count UTF-16 code units.

use lsp_types::{Position, Range};
use santoor_language::Source;
use std::rc::Rc;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// A text as the client counts it.
#[derive(Clone)]
pub struct Lines {
    pub source: Rc<Source>,
    /// Most editors hide a byte-order mark. In the text of one that does not, it takes a column.
    pub has_mark: bool,
}

impl Lines {
    fn first_column(&self, line: usize) -> u32 {
        u32::from(self.has_mark && line == 0)
    }

    /// A position beyond the end of its line, or of the text, stands for that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let (text, starts, line) = (&self.source.text, self.source.line_starts(), line as usize);
        let Some(&start) = starts.get(line) else { return text.len() };
        let end = starts.get(line + 1).copied().unwrap_or(text.len());
        let mut column = self.first_column(line);
        let before = text[start..end].trim_end_matches(['\r', '\n']).chars().take_while(|letter| {
            column += letter.len_utf16() as u32;
            column <= character
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn position(&self, offset: usize) -> Position {
        let (text, starts) = (&self.source.text, self.source.line_starts());
        let offset = text.floor_char_boundary(offset);
        let line = starts.partition_point(|start| *start <= offset) - 1;
        let before = &text[starts[line]..offset];
        // One long line may hold thousands of places.
        let units =
            if before.is_ascii() { before.len() } else { before.encode_utf16().count() } as u32;
        Position { line: line as u32, character: self.first_column(line) + units }
    }

    pub fn range(&self, range: &std::ops::Range<usize>) -> Range {
        Range { start: self.position(range.start), end: self.position(range.end) }
    }
}
