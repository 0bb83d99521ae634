//! The outline of a `.wire` text.

use super::model::{Attribute, BoxKind, End, Outline, WrittenBox, tokens};
use nom::Offset;
use rustc_hash::FxHashMap;
use santoor_patch::pd::MAX_NESTING;
use santoor_patch::wire::syntax::{self, Chain, Statement, Term};
use std::ops::Range;

/// Each error may cost a search to the end of the text, for a bracket that is not there.
const MAX_ERRORS: usize = 100;

/// Each statement with its range and its comment, or `None` for lines that make no sense.
pub fn statements(
    text: &str,
) -> impl Iterator<Item = (Range<usize>, Option<(Statement<'_>, Option<&str>)>)> {
    let (mut start, mut errors) = (0, 0);
    std::iter::from_fn(move || {
        let rest = Some(&text[start..]).filter(|rest| !rest.is_empty())?;
        let (end, parsed) = match syntax::statement(rest) {
            Ok((after, statement, comment)) => (text.offset(after), Some((statement, comment))),
            Err(_) if errors == MAX_ERRORS => (text.len(), None),
            Err(failure) => {
                errors += 1;
                let at = text.offset(failure.at);
                (text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end + 1), None)
            }
        };
        Some((std::mem::replace(&mut start, end)..end, parsed))
    })
}

pub fn read(text: &str) -> Outline {
    let (outline, open, comments) = Default::default();
    let mut reader = Reader { text, outline, open, comments };
    for (range, parsed) in statements(text) {
        match parsed {
            Some((statement, comment)) => reader.statement(statement, comment, range),
            None => reader.skip(range),
        }
    }
    reader.finish()
}

struct Reader<'a> {
    text: &'a str,
    outline: Outline,
    /// The subpatches that wait for their `end`.
    open: Vec<usize>,
    /// The lines of comment since the last statement or empty line.
    comments: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn range(&self, part: &str) -> Range<usize> {
        let start = self.text.offset(part);
        start..start + part.len()
    }

    fn skip(&mut self, range: Range<usize>) {
        self.outline.skipped.push(range.clone());
        self.comments.clear();
        // A subpatch with a bad first line still has its `end`.
        let mut words = self.text[range.clone()].split_whitespace();
        if words.next() == Some("sub") && !words.next().unwrap_or("").starts_with(['=', '-']) {
            let index = self.add(BoxKind::Subpatch, range, None, &[]);
            self.begin(index);
        }
    }

    fn begin(&mut self, subpatch: usize) {
        self.outline.boxes[subpatch].range.end = self.text.len();
        if self.open.len() < MAX_NESTING {
            self.open.push(subpatch);
        }
    }

    fn statement(
        &mut self,
        statement: Statement<'a>,
        comment: Option<&'a str>,
        whole: Range<usize>,
    ) {
        self.comments.extend(comment.map(|text| text[1..].trim()));
        let first_box = self.outline.boxes.len();
        match statement {
            Statement::Blank if comment.is_some() => return,
            Statement::Chain(chain) => self.chain(chain),
            Statement::Sub { keyword, name, text, attributes } => {
                let words = text.map(syntax::inside);
                let index = self.add(BoxKind::Subpatch, self.range(keyword), words, &attributes);
                self.outline.boxes[index].name = name.map(|name| self.range(name));
                self.begin(index);
            }
            Statement::End(keyword) => {
                if let Some(index) = self.open.pop() {
                    self.outline.boxes[index].range.end = self.range(keyword).end;
                }
            }
            Statement::Array { name, size, attributes, .. } => {
                let start = whole.end - self.text[whole].trim_start().len();
                let range = start..self.range(size.unwrap_or(name)).end;
                self.add(BoxKind::Array, range, Some(name), &attributes);
            }
            Statement::Record { keyword, text, attributes } if keyword != "comment" => {
                let kind = if keyword == "array" { BoxKind::Array } else { BoxKind::Other };
                let range = self.range(keyword).start..self.range(text).end + 1;
                self.add(kind, range, Some(text), &attributes);
            }
            _ => {}
        }
        let comment = std::mem::take(&mut self.comments).join(" ");
        if first_box == 0 && self.outline.heading.is_empty() {
            self.outline.heading.clone_from(&comment);
        }
        if let Some(first) = self.outline.boxes.get_mut(first_box) {
            first.comment = comment;
        }
    }

    fn add(
        &mut self,
        kind: BoxKind,
        range: Range<usize>,
        words: Option<&str>,
        attributes: &[syntax::Attribute],
    ) -> usize {
        let mut written = WrittenBox::new(kind, self.open.last().copied(), range);
        written.words.extend(words.into_iter().flat_map(|it| tokens(self.text, self.range(it))));
        written.attributes.extend(attributes.iter().map(|attribute| Attribute {
            name: attribute.name.into(),
            range: self.range(attribute.name),
            words: tokens(self.text, self.range(attribute.text)).collect(),
        }));
        let port = written.attribute("@port");
        written.order = port.and_then(|port| Some(port.words.first()?.word.number()? as i64));
        self.outline.boxes.push(written);
        self.outline.boxes.len() - 1
    }

    fn chain(&mut self, Chain { groups, .. }: Chain) {
        let (count, mut sources) = (groups.len(), None);
        for (index, group) in groups.iter().enumerate() {
            let first = self.outline.ends.len();
            for term in group {
                let end =
                    End { is_source: index + 1 < count, is_target: index > 0, ..self.term(term) };
                self.outline.ends.push(end);
            }
            let targets = first..self.outline.ends.len();
            self.outline.arrows.extend(sources.replace(targets.clone()).map(|it| [it, targets]));
        }
    }

    fn term(&mut self, term: &Term) -> End {
        let [name, port] = [term.name, term.port].map(|part| part.map(|part| self.range(part)));
        let end = End { canvas: self.open.last().copied(), port, ..End::default() };
        let Some(text) = term.text else { return End { name, ..end } };
        let kind = if text.starts_with('{') { BoxKind::Message } else { BoxKind::Object };
        let index = self.add(kind, self.range(text), Some(syntax::inside(text)), &term.attributes);
        self.outline.boxes[index].name = name;
        End { target: Some(index), ..end }
    }

    fn finish(self) -> Outline {
        let Self { text, mut outline, .. } = self;
        // Of two boxes with one name, the first has it.
        let named = outline.boxes.iter().enumerate().rev().filter_map(|(index, written)| {
            Some(((written.canvas, &text[written.name.clone()?]), index))
        });
        let named = FxHashMap::from_iter(named);
        for end in &mut outline.ends {
            if let Some(name) = &end.name {
                end.target = named.get(&(end.canvas, &text[name.clone()])).copied();
            }
        }
        outline
    }
}
