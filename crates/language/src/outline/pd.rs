//! The outline of a `.pd` text.

use super::model::{Attribute, BoxKind, End, Outline, Token, WrittenBox, tokens};
use santoor_patch::atom::{Word, Words};
use santoor_patch::lexer::restore;
use santoor_patch::pd::MAX_NESTING;

pub fn read(text: &str) -> Outline {
    let (mut reader, mut record) = (Reader::default(), Vec::new());
    // A first line such as `#!/usr/bin/pd` makes the file a script.
    let start = text.find(['\n', '\r']).filter(|_| text.starts_with("#!")).unwrap_or(0);
    for token in tokens(text, start..text.len()) {
        if token.word == Word::Semicolon {
            reader.record(&record);
            record.clear();
        } else {
            record.push(token);
        }
    }
    let unfinished = record.first().filter(|first| text[first.range.clone()].starts_with('#'));
    reader.outline.skipped.extend(unfinished.map(|first| first.range.start..text.len()));
    reader.outline
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    /// Each open canvas, as its subpatch and its boxes.
    open: Vec<(Option<usize>, Vec<usize>)>,
}

fn restored(words: &[Token]) -> impl Iterator<Item = Token> {
    words.iter().map(|it| Token { word: restore(it.word.clone()), range: it.range.clone() })
}

impl Reader {
    fn record(&mut self, record: &[Token]) -> Option<()> {
        // What follows a comma is the width.
        let record = record.split(|token| token.word == Word::Comma).next()?;
        let [target, selector, rest @ ..] = record else { return None };
        let (range, placed) =
            (target.range.start..record.last()?.range.end, rest.get(2..).unwrap_or_default());
        let canvas = self.open.last().and_then(|(subpatch, _)| *subpatch);
        let mut written = WrittenBox::new(BoxKind::Object, canvas, range.clone());
        written.order = rest.first().and_then(|x| Some(x.word.number()? as i64));
        let (kind, words) = match (target.word.symbol()?, selector.word.symbol().unwrap_or("")) {
            ("#N", "canvas") | ("#X", "graph") if self.open.len() < MAX_NESTING => {
                let subpatch = self.add(WrittenBox { kind: BoxKind::Subpatch, ..written });
                self.open.push((subpatch, Vec::new()));
                return Some(());
            }
            ("#X", "restore" | "pop") if self.open.len() > 1 => {
                let subpatch = &mut self.outline.boxes[self.open.pop()?.0?];
                subpatch.range.end = range.end;
                subpatch.words.extend(restored(placed));
                return Some(());
            }
            ("#A" | "#C", _) => {
                let words =
                    restored(&record[1..]).filter(|it| it.word.number().is_none()).collect();
                let saved = Attribute { name: "@saved".into(), range, words };
                self.outline.boxes[*self.open.last()?.1.last()?].attributes.push(saved);
                return Some(());
            }
            ("#X", "connect") => return self.connect(rest),
            ("#X", "obj") => (BoxKind::Object, placed),
            ("#X", "msg") => (BoxKind::Message, placed),
            ("#X", "array") => (BoxKind::Array, rest),
            ("#X", "scalar") => (BoxKind::Other, rest),
            ("#X", "floatatom" | "symbolatom" | "listbox") => {
                written.words.push(selector.clone());
                (BoxKind::Object, placed)
            }
            ("#X", "text") => {
                if canvas.is_none() && self.outline.heading.is_empty() {
                    let words = Vec::from_iter(restored(placed).map(|token| token.word));
                    self.outline.heading = Words(&words).to_string();
                }
                (BoxKind::Other, &[][..])
            }
            _ => return None,
        };
        written.words.extend(restored(words));
        self.add(WrittenBox { kind, ..written }).map(drop)
    }

    /// `None` before the file's own canvas has begun.
    fn add(&mut self, written: WrittenBox) -> Option<usize> {
        let index = self.outline.boxes.len();
        self.open.last_mut()?.1.push(index);
        self.outline.boxes.push(written);
        Some(index)
    }

    fn connect(&mut self, words: &[Token]) -> Option<()> {
        let (canvas, boxes) = self.open.last()?;
        let end = |at: usize| {
            Some(End {
                canvas: *canvas,
                target: Some(*boxes.get(words.get(at)?.word.number()? as usize)?),
                name: None,
                port: Some(words.get(at + 1)?.range.clone()),
                is_source: at == 0,
                is_target: at > 0,
            })
        };
        let first = self.outline.ends.len();
        self.outline.ends.extend([end(0)?, end(2)?]);
        self.outline.arrows.push([first..first + 1, first + 1..first + 2]);
        Some(())
    }
}
