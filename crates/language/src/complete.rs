//! Completes the word at a place in a `.wire` text.

use crate::completion::{Completion, CompletionKind, fitting};
use crate::outline::{BoxKind, End};
use crate::repair::repaired;
use crate::source::{BoxRef, Source};
use crate::workspace::{Workspace, real_path};
use crate::{attributes, describe, fields, messages};
use santoor_patch::Format;
use santoor_patch::wire::syntax::is_name_letter;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const KEYWORDS: [(&str, &str); 3] = [
    ("sub", "Begins a subpatch: `sub NAME`."),
    ("end", "Ends a subpatch."),
    ("array", "Makes an array: `array NAME SIZE`."),
];

#[derive(Default)]
pub struct Completions {
    /// The bytes that a completion takes the place of. They end at the cursor.
    pub replaced: Range<usize>,
    /// The best first.
    pub items: Vec<Completion>,
}

/// `text` is that of the `.wire` patch `file`, and `offset` the cursor's, in bytes. Its line need not be finished.
pub fn complete(file: &Path, text: &str, offset: usize, search_paths: &[PathBuf]) -> Completions {
    Workspace::new(search_paths).complete(&Source::new(real_path(file), text), offset)
}

/// Where the typed word starts, and all that may stand there.
type Offer = (usize, Vec<Completion>);

impl Workspace {
    pub fn complete(&self, source: &Source, offset: usize) -> Completions {
        let text = repaired(&source.text, offset).filter(|_| source.format() == Format::Wire);
        let offer = text.and_then(|text| {
            let whole = Source::new(source.path.clone(), &text);
            self.in_chain(&whole, offset).or_else(|| self.in_box(&whole, offset))
        });
        let (start, all) = offer.unwrap_or((offset, Vec::new()));
        let items = fitting(all, source.text.get(start..offset).unwrap_or_default());
        Completions { replaced: start..offset, items }
    }

    fn in_chain(&self, source: &Rc<Source>, offset: usize) -> Option<Offer> {
        let start = |part: &Option<Range<usize>>| {
            Some(part.as_ref().filter(|it| it.contains(&offset))?.start)
        };
        source.outline().ends.iter().find_map(|end| match (start(&end.name), start(&end.port)) {
            (Some(start), _) => Some((start, box_names(source, end))),
            (_, Some(start)) => Some((start, self.port_names(&source.box_at(end.target?), end))),
            _ => None,
        })
    }

    fn port_names(&self, it: &BoxRef, end: &End) -> Vec<Completion> {
        let ports = end.sides().flat_map(|side| self.ports(it, side)).filter_map(|port| {
            // In mid-chain a number is an error.
            let number = (end.sides().count() == 1).then(|| port.number.to_string());
            let meaning = port.meaning.replacen("Signal. ", "Signal: ", 1);
            let summary = format!("{} {}: {meaning}", port.side, port.number);
            Some(Completion::new(
                CompletionKind::Port,
                &port.name.or(number)?,
                summary.trim_end_matches([':', ' ']),
            ))
        });
        ports.collect()
    }

    fn in_box(&self, source: &Rc<Source>, offset: usize) -> Option<Offer> {
        let family = || self.family(source);
        source.boxes().find_map(|it| {
            let written = it.written();
            if let Some(attribute) = written.attributes.iter().find(|it| it.range.contains(&offset))
            {
                let all = attributes::MEANINGS.iter().filter(|(name, _)| {
                    attributes::fits(written, name) && written.attribute(name).is_none()
                });
                let all =
                    all.map(|(name, it)| Completion::new(CompletionKind::Attribute, name, it));
                return Some((attribute.range.start, all.collect()));
            }
            let (index, token) =
                written.all_words().enumerate().find(|it| it.1.range.contains(&offset))?;
            let (start, typed) = (token.range.start, &source.text[token.range.start..offset]);
            if let Some(offer) = field_names(&it, offset) {
                return Some(offer);
            }
            Some(match written.kind {
                _ if index >= written.words.len() => {
                    (start, self.complete_name(&it, offset, &family))
                }
                BoxKind::Message => (start, self.in_message(&it, offset, &family())),
                _ if index > 0 && matches!(written.head(), Some("expr" | "expr~" | "fexpr~")) => {
                    let before = typed.trim_end_matches(|it| is_name_letter(it) || it == '$');
                    (start + before.len(), self.complete_name(&it, offset, &family))
                }
                BoxKind::Object => {
                    (start, self.complete_object(&it, (index, offset), typed, &family))
                }
                _ => (start, self.complete_name(&it, offset, &family)),
            })
        })
    }

    fn in_message(&self, it: &BoxRef, offset: usize, family: &[Rc<Source>]) -> Vec<Completion> {
        let mut all = self.complete_name(it, offset, &|| family.to_vec());
        for message in messages::split(&it.written().words) {
            if message.receiver.is_some_and(|name| name.range.contains(&offset)) {
                all.push(Completion::new(CompletionKind::Name, "pd", "The program itself."));
            } else if message.words.first().is_some_and(|first| first.range.contains(&offset)) {
                all.extend(self.accepted(it, &message, family).iter().map(|one| {
                    let summary = format!("{}: {}", one.usage, one.meaning);
                    Completion::new(CompletionKind::Message, &one.selector, &summary)
                }));
            }
        }
        all
    }
}

fn box_names(source: &Rc<Source>, end: &End) -> Vec<Completion> {
    let boxes = source.outline().boxes_on(end.canvas).map(|(index, _)| source.box_at(index));
    let names = boxes.filter_map(|it| {
        Some(Completion::new(CompletionKind::Box, it.name()?, &describe::label(&it)))
    });
    let keywords = KEYWORDS
        .iter()
        .filter(|(word, _)| !end.is_target && (*word != "end" || end.canvas.is_some()));
    names
        .chain(keywords.map(|(word, it)| Completion::new(CompletionKind::Keyword, word, it)))
        .collect()
}

/// After a `$` in a box that has fields.
fn field_names(it: &BoxRef, offset: usize) -> Option<Offer> {
    let declared = Some(fields::declared(it)).filter(|declared| !declared.is_empty())?;
    let typed = fields::used(it).into_iter().find(|name| name.contains(&offset))?;
    let names = declared.iter().zip(1..).map(|(name, number)| {
        Completion::new(CompletionKind::Name, it.source.slice(name), &format!("Field {number}."))
    });
    Some((typed.start, names.collect()))
}
