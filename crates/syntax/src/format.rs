//! Tidies the spacing of a `.wire` text, for `santoor fmt` and the language server.
//!
//! Only spaces and tabs change. Every word stays on its line.

use santoor_patch::wire::syntax::{self, Statement, is_name_letter};
use santoor_patch::{Canvas, Document, ItemKind, Span, SyntaxError, wire};

const INDENT: &str = "  ";
/// As far as `santoor convert` indents.
const MAX_DEPTH: usize = 12;
/// The longest first.
const ARROWS: [&str; 3] = ["->>", "->", "=>"];
const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// The same patch with one space between its parts, and two for each level of indentation.
pub fn format(text: &str) -> Result<String, Vec<SyntaxError>> {
    let document = wire::read(text)?;
    let (mut tidy, mut rest, mut depth) = (String::with_capacity(text.len()), text, 0_usize);
    while let Ok((after, statement, comment)) = syntax::statement(rest)
        && !rest.is_empty()
    {
        let is_sub = matches!(statement, Statement::Sub { .. });
        depth = depth.saturating_sub(matches!(statement, Statement::End(_)).into());
        let mut comments = match statement {
            Statement::Chain(chain) => chain.comments,
            _ => Vec::new(),
        };
        comments.extend(comment);
        comments.reverse();
        let level = depth.min(MAX_DEPTH);
        // The first line of a subpatch goes on further in than its boxes stand.
        let levels = [level, level + 1 + usize::from(is_sub)];
        Printer { tidy: &mut tidy, levels, comments }.statement(&rest[..rest.len() - after.len()]);
        depth += usize::from(is_sub);
        rest = after;
    }
    if tidy == text || wire::read(&tidy).map(meaning).ok() == Some(meaning(document)) {
        return Ok(tidy);
    }
    let message = "tidying its spaces would change the patch, so they are left as they are";
    Err(vec![SyntaxError::new(Span { line: 1, ..Span::default() }, message)])
}

/// Prints one statement, which has been parsed.
struct Printer<'a> {
    tidy: &'a mut String,
    /// The indentation of its first line, and of the others.
    levels: [usize; 2],
    /// Those still to come, the next one last. Any other `#` is a letter.
    comments: Vec<&'a str>,
}

impl Printer<'_> {
    fn statement(&mut self, mut rest: &str) {
        let (mut level, mut last) = (self.levels[0], None::<&str>);
        loop {
            rest =
                rest.trim_start_matches(|it: char| it.is_whitespace() && !LINE_ENDS.contains(&it));
            let Some(first) = rest.chars().next() else { return };
            if LINE_ENDS.contains(&first) {
                self.tidy.push(first);
                (rest, level, last) = (&rest[1..], self.levels[1], None);
                continue;
            }
            let is_port = first == '.' && last.is_some_and(|it| it.starts_with(['[', '{']));
            match last {
                None => self.indent(if first == ')' { self.levels[0] } else { level }),
                Some("(") if !self.is_comment(rest) => {}
                Some(_) if is_port || matches!(first, ')' | ',') => {}
                Some(_) => self.tidy.push(' '),
            }
            let token;
            (token, rest) = rest.split_at(self.token_length(rest, is_port).max(first.len_utf8()));
            if self.is_comment(token) {
                self.comments.pop();
                self.tidy.push_str(without_trailing_blanks(token));
            } else if matches!(first, '[' | '{') {
                self.enclosed(token);
            } else {
                self.tidy.push_str(token);
            }
            last = Some(token);
        }
    }

    fn indent(&mut self, level: usize) {
        self.tidy.extend(std::iter::repeat_n(INDENT, level));
    }

    fn is_comment(&self, text: &str) -> bool {
        self.comments.last().is_some_and(|comment| comment.as_ptr() == text.as_ptr())
    }

    /// 0 for a single mark, such as `=` or `,`.
    fn token_length(&self, text: &str, is_port: bool) -> usize {
        let arrow = |text: &str| ARROWS.iter().find(|arrow| text.starts_with(**arrow));
        if self.is_comment(text) {
            return text.find(LINE_ENDS).unwrap_or(text.len());
        } else if let Some(arrow) = arrow(text) {
            return arrow.len();
        } else if is_port {
            return text[1..].find(|it| !is_name_letter(it)).map_or(text.len(), |at| at + 1);
        }
        let mut letters = unescaped(text);
        let end = if text.starts_with('{') {
            letters.find(|(_, letter)| *letter == '}').map(|(at, _)| at + 1)
        } else if text.starts_with('[') {
            let mut depth = 0;
            letters.find_map(|(at, letter)| {
                depth += i32::from(letter == '[') - i32::from(letter == ']');
                (depth == 0).then_some(at + 1)
            })
        } else {
            let ends_word = |&(at, letter): &(usize, char)| {
                letter.is_whitespace()
                    || ",=()[{".contains(letter)
                    || arrow(&text[at..]).is_some()
                    || self.is_comment(&text[at..])
            };
            letters.find(ends_word).map(|(at, _)| at)
        };
        end.unwrap_or(text.len())
    }

    /// A box, or an attribute's words in braces.
    fn enclosed(&mut self, text: &str) {
        let (inside, mut start) = (syntax::inside(text), 0);
        let (mut is_first, mut starts_line) = (true, false);
        self.tidy.push_str(&text[..1]);
        let gaps =
            unescaped(inside).filter(|(_, it)| BLANKS.contains(it) || LINE_ENDS.contains(it));
        for (at, gap) in gaps.chain([(inside.len(), ' ')]) {
            if start < at {
                if starts_line {
                    self.indent(self.levels[1]);
                } else if !is_first {
                    self.tidy.push(' ');
                }
                self.tidy.push_str(&inside[start..at]);
                (is_first, starts_line) = (false, false);
            }
            if LINE_ENDS.contains(&gap) {
                self.tidy.push(gap);
                starts_line = true;
            }
            start = at + 1;
        }
        self.indent(if starts_line { self.levels[0] } else { 0 });
        self.tidy.push_str(&text[text.len() - 1..]);
    }
}

/// The letters that are neither a backslash nor after one, with their offsets.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().filter(move |&(_, letter)| {
        let is_plain = !is_escaped && letter != '\\';
        is_escaped = !is_escaped && letter == '\\';
        is_plain
    })
}

/// A blank after a backslash is a letter, and stays.
fn without_trailing_blanks(comment: &str) -> &str {
    let trimmed = comment.trim_end_matches(BLANKS).len();
    let blank = unescaped(comment).find(|(at, _)| *at >= trimmed);
    &comment[..blank.map_or(comment.len(), |(at, _)| at)]
}

/// The document without its offsets into the text. Its lines stay.
fn meaning(mut document: Document) -> Document {
    fn forget(span: &mut Span) {
        (span.start, span.end) = (0, 0);
    }
    fn forget_in(canvas: &mut Canvas) {
        canvas.wires.iter_mut().for_each(|wire| forget(&mut wire.span));
        canvas.declarations.iter_mut().for_each(|record| forget(&mut record.span));
        for item in &mut canvas.items {
            forget(&mut item.span);
            if let ItemKind::Subpatch(inside) = &mut item.kind {
                forget_in(inside);
            }
        }
    }
    document.templates.iter_mut().for_each(|record| forget(&mut record.span));
    forget_in(&mut document.root);
    document
}
