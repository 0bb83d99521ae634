//! Removes and rewrites comments. One with a place or a width is a `comment` statement, and any other starts with `#`.

use super::attributes::set_place_and_width;
use super::style::Style;
use super::{Body, Chain, Comment, Definition, Keyed, Line, Term};
use crate::lines::LINE_ENDS;
use crate::plan::Plan;
use crate::spelling::{respell, spell, spell_all};
use santoor_patch::wire::syntax::inside;
use santoor_patch::wire::words;
use santoor_patch::{Item, ItemKind};

fn fits_after_hash(item: &Item) -> bool {
    let is_plain = !item.is_placed && item.width.is_none() && item.saved.is_empty();
    is_plain && !item.words.is_empty() && !spell_all(&item.words, "").contains(LINE_ENDS)
}

impl Chain {
    /// Takes the comments out from within it, each for a line of its own.
    pub(super) fn take_comments(&mut self, indent: &str, line_end: &str) -> Vec<Line> {
        let mut lines = Vec::new();
        for gap in self.gaps() {
            for (before, comment) in std::mem::take(&mut gap.comments).into_iter().rev() {
                // One that had a line to itself takes that line with it.
                let before = before.trim_end_matches(LINE_ENDS);
                gap.rest.insert_str(0, before);
                lines.push(comment);
            }
        }
        lines.retain(|comment| comment.item.is_some());
        lines.sort_by_key(|comment| comment.item);
        lines.into_iter().map(|comment| alone(comment, indent, line_end)).collect()
    }
}

pub(super) fn alone(comment: Comment, indent: &str, line_end: &str) -> Line {
    Line {
        comment: Some(Comment { space: String::new(), ..comment }),
        ..Line::new(indent, Body::Blank, line_end)
    }
}

impl Line {
    /// Gives each of its comments a line of its own, on the side that keeps the order of the items.
    pub(super) fn apart_from_comments(mut self, style: &Style) -> Vec<Line> {
        let indent = if matches!(self.body, Body::Opening) {
            style.indent.clone()
        } else {
            self.indent.clone()
        };
        let mut lines = self
            .chain_mut()
            .map(|it| it.take_comments(&indent, style.line_end))
            .unwrap_or_default();
        let goes_first = self.chain().is_some() || self.keyed().is_some_and(Keyed::is_short_array);
        let comment = self.comment.take().map(|comment| alone(comment, &indent, style.line_end));
        let pair = if goes_first { [comment, Some(self)] } else { [Some(self), comment] };
        lines.extend(pair.into_iter().flatten());
        lines
    }

    fn comment_alone(&self) -> Option<usize> {
        self.comment.as_ref().filter(|_| matches!(self.body, Body::Blank))?.item
    }
}

/// Deals with all that is changed about comments. A removed one on a line of its own is left for `boxes`.
pub(super) fn follow(lines: Vec<Line>, plan: &Plan, style: &Style) -> Result<Vec<Line>, String> {
    let needs_statement =
        |item: usize| plan.change(item).is_some_and(|(_, new)| !fits_after_hash(new));
    let mut apart = Vec::with_capacity(lines.len());
    for mut line in lines {
        if matches!(line.body, Body::Blank) {
            apart.push(line);
            continue;
        }
        let loses_keyword = line
            .keyed()
            .and_then(|it| plan.change(it.term.item))
            .is_some_and(|(_, new)| is_hash_comment(new));
        let mut must_part = loses_keyword;
        for comment in line.comments() {
            let Some(item) = comment.item else { continue };
            must_part |= needs_statement(item);
            if plan.item(item).is_none() {
                *comment = Comment::default();
            } else if let Some((_, new)) = plan.change(item).filter(|_| !needs_statement(item)) {
                comment.text = format!("#{}", retyped(&comment.text[1..], new));
            }
        }
        line.comment.take_if(|comment| comment.text.is_empty());
        if must_part { apart.extend(line.apart_from_comments(style)) } else { apart.push(line) }
    }

    let (mut apart, mut done) = (apart.into_iter().peekable(), Vec::new());
    while let Some(line) = apart.next() {
        let item = line.comment_alone().or(line.keyed().map(|keyed| keyed.term.item));
        let change = item.and_then(|item| Some((item, plan.change(item)?)));
        let Some((item, (old, new))) =
            change.filter(|(_, (_, new))| line.keyed().is_none() || is_hash_comment(new))
        else {
            done.push(line);
            continue;
        };
        let indent = line.indent.clone();
        let own = [line]
            .into_iter()
            .chain(std::iter::from_fn(|| apart.next_if(|it| it.comment_alone() == Some(item))));
        let text = Vec::from_iter(own.map(|line| match (line.body, line.comment) {
            (Body::Keyed(keyed), _) => {
                inside(&keyed.term.definition.unwrap_or_default().text).to_owned()
            }
            (_, comment) => comment.unwrap_or_default().text.split_off(1),
        }));
        let text =
            if old.words == new.words { text.join("\n") } else { retyped(&text.join("\n"), new) };
        match in_own_words(&text, item, new, &indent, style) {
            Some(lines) => done.extend(lines),
            None => done.extend(style.written(new, item, &indent)?),
        }
    }
    Ok(done)
}

fn is_hash_comment(item: &Item) -> bool {
    item.kind == ItemKind::Comment && fits_after_hash(item)
}

fn retyped(text: &str, new: &Item) -> String {
    respell(text, |word| word, &new.words, |word| spell(word, ""))
}

/// The comment in the form that it needs, with the spelling and the line breaks of `text`, if those can stay.
fn in_own_words(
    text: &str,
    item: usize,
    new: &Item,
    indent: &str,
    style: &Style,
) -> Option<Vec<Line>> {
    let rows = Vec::from_iter(text.split(LINE_ENDS).filter(|row| !row.trim().is_empty()));
    if words(&rows.join("\n")) != new.words || rows.iter().any(|row| row.trim_end().ends_with('\\'))
    {
        return None;
    }
    if fits_after_hash(new) {
        let line = |(nth, row): (usize, &&str)| {
            let spaces = row.len() - row.trim_start_matches(' ').len();
            let text = format!(
                "#{}{row}",
                " ".repeat(if nth == 0 { 1_usize } else { 2 }.saturating_sub(spaces))
            );
            let text = if nth > 0 && spaces > indent.len() + 1 && !indent.is_empty() {
                format!("#  {}", row.trim_start())
            } else {
                text
            };
            alone(Comment { space: String::new(), text, item: Some(item) }, indent, style.line_end)
        };
        return Some(rows.iter().enumerate().map(line).collect());
    }
    let rows = Vec::from_iter(rows.iter().map(|row| row.trim_matches([' ', '\t'])));
    let text = format!("{{{}}}", rows.join(&format!("{}{indent}  ", style.line_end)));
    let mut definition = Definition { text, ..Definition::default() };
    set_place_and_width(&mut definition, None, new);
    let has_braces = inside(&definition.text).contains(['{', '}']);
    let term = Term { item, definition: Some(definition), ..Term::default() };
    let keyed = Keyed { keyword: "comment ".into(), term, inside: None, rest: String::new() };
    (!has_braces).then(|| vec![Line::new(indent, Body::Keyed(keyed), style.line_end)])
}
