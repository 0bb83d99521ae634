//! Turns the tree back into text.

use super::{Body, Chain, Gap, Line, Lines, Term};
use crate::lines::{LINE_ENDS, end_line};

impl Lines {
    pub fn text(&self) -> String {
        let mut text = String::new();
        print_lines(&self.root, self.line_end, &mut text);
        text
    }
}

pub(super) fn print_lines(lines: &[Line], line_end: &str, text: &mut String) {
    let mut comment_above = None;
    for line in lines {
        if !matches!(line.body, Body::Opening) {
            end_line(text, line_end);
        }
        let alone = line.comment.as_ref().filter(|_| matches!(line.body, Body::Blank));
        let item = alone.and_then(|comment| comment.item);
        // With two spaces it would continue another comment that has come to stand above it.
        let is_another = item.zip(comment_above).is_some_and(|(item, above)| item != above);
        if is_another && alone.is_some_and(|comment| comment.text.starts_with("#  ")) {
            text.extend([&line.indent, "#", line_end]);
        }
        text.push_str(&line.indent);
        match &line.body {
            Body::Blank | Body::Opening => {}
            Body::Setting(setting) => text.push_str(setting),
            Body::Chain(chain) => chain.print(text),
            Body::Keyed(keyed) => {
                text.push_str(&keyed.keyword);
                keyed.term.print(text);
                keyed.inside.iter().for_each(|inside| print_lines(inside, line_end, text));
                text.push_str(&keyed.rest);
            }
        }
        line.comment.iter().for_each(|comment| text.extend([&*comment.space, &comment.text]));
        comment_above = item;
        text.push_str(&line.end);
    }
}

impl Chain {
    fn print(&self, text: &mut String) {
        for (index, group) in self.groups.iter().enumerate() {
            for (nth, gap) in group.gaps.iter().enumerate() {
                gap.print(text);
                group.terms.get(nth).inspect(|term| term.print(text));
            }
            if let Some(joint) = self.joints.get(index) {
                text.extend([&joint.before, joint.arrow.text()]);
                joint.after.print(text);
            }
        }
    }

    /// How many letters its first line has, and its last.
    pub(super) fn widths(&self) -> [usize; 2] {
        let mut text = String::new();
        self.print(&mut text);
        [text.split(LINE_ENDS).next(), text.rsplit(LINE_ENDS).next()]
            .map(|it| it.map_or(0, |it| it.chars().count()))
    }
}

impl Gap {
    fn print(&self, text: &mut String) {
        for (before, comment) in &self.comments {
            text.extend([before, &comment.space, &comment.text].map(String::as_str));
        }
        text.push_str(&self.rest);
    }
}

impl Term {
    fn print(&self, text: &mut String) {
        text.push_str(&self.name);
        if let Some(definition) = &self.definition {
            if !self.name.is_empty() && !definition.text.is_empty() {
                text.push_str(if definition.equals.is_empty() {
                    " = "
                } else {
                    &definition.equals
                });
            }
            text.push_str(&definition.text);
        }
        self.port.iter().for_each(|port| text.extend([".", port]));
        for attribute in self.definition.iter().flat_map(|it| &it.attributes) {
            text.extend([&attribute.space, &attribute.name, &attribute.value].map(String::as_str));
        }
    }
}
