//! Builds the tree from the slices that the grammar gives, and the text between them.

use super::{
    Attribute, Body, Chain, Comment, Definition, Gap, Group, Joint, Keyed, Line, Lines, Term,
};
use crate::lines::line_end;
use rustc_hash::FxHashMap;
use santoor_patch::Arrow;
use santoor_patch::lexer::Lexer;
use santoor_patch::wire::syntax::{self, Statement};

struct Parser<'a> {
    text: &'a str,
    /// How much of the text the tree has.
    done: usize,
    level: Level,
    /// The canvases around it, each with the unfinished line of the one inside.
    outer: Vec<(Level, Line)>,
}

#[derive(Default)]
struct Level {
    lines: Vec<Line>,
    items: usize,
}

impl Level {
    fn next_item(&mut self) -> usize {
        self.items += 1;
        self.items - 1
    }

    /// A name may be used before it is defined.
    fn finish(mut self) -> Vec<Line> {
        let terms = self.lines.iter().flat_map(Line::terms);
        let named = terms.filter(|term| term.definition.is_some() && !term.name.is_empty());
        let items = FxHashMap::from_iter(named.map(|term| (term.name.clone(), term.item)));
        for term in
            self.lines.iter_mut().flat_map(Line::terms_mut).filter(|it| it.definition.is_none())
        {
            term.item = items.get(&term.name).copied().unwrap_or_default();
        }
        self.lines
    }
}

impl Lines {
    /// For a text that the reader accepts.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { text, done: 0, level: Level::default(), outer: Vec::new() };
        while parser.done < text.len() {
            let (rest, statement, comment) =
                syntax::statement(&text[parser.done..]).map_err(|it| it.message)?;
            parser.line(statement, comment, text.len() - rest.len());
        }
        Ok(Self { root: parser.level.finish(), line_end: line_end(text) })
    }
}

impl<'a> Parser<'a> {
    fn start(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn take_to(&mut self, end: usize) -> String {
        self.text[std::mem::replace(&mut self.done, end)..end].into()
    }

    fn take_before(&mut self, part: &str) -> String {
        self.take_to(self.start(part))
    }

    fn take_through(&mut self, part: &str) -> String {
        self.take_to(self.start(part) + part.len())
    }

    /// With the brace that closes it, if it has one.
    fn take_value(&mut self, value: &str) -> String {
        let start = self.start(value);
        self.take_to(start + value.len() + usize::from(self.text[..start].ends_with('{')))
    }

    fn take_spaces(&mut self) -> String {
        let rest = self.text[self.done..]
            .trim_start_matches(|it: char| it.is_whitespace() && !matches!(it, '\r' | '\n'));
        self.take_before(rest)
    }

    /// A comment goes before the boxes of its line.
    fn comment_item(&mut self, comment: &str) -> Option<usize> {
        Lexer::new(&comment[1..]).next().map(|_| self.level.next_item())
    }

    fn line(&mut self, statement: Statement<'a>, comment: Option<&'a str>, end: usize) {
        let indent = self.take_spaces();
        let mut inner = Vec::new();
        if let Statement::Chain(chain) = &statement {
            inner.extend(chain.comments.iter().map(|text| (*text, self.comment_item(text))));
            inner.reverse();
        }
        let goes_first = matches!(statement, Statement::Chain(_) | Statement::Array { .. });
        let mut item = comment.filter(|_| goes_first).and_then(|text| self.comment_item(text));
        let mut line = self.statement(statement, Line { indent, ..Line::default() }, inner);
        if let Some(text) = comment {
            let above = self
                .level
                .lines
                .last()
                .filter(|it| matches!((&it.body, &line.body), (Body::Blank, Body::Blank)));
            let above = above.and_then(|it| it.comment.as_ref()?.item);
            if above.is_some() && text.starts_with("#  ") {
                item = Lexer::new(&text[1..]).next().and(above);
            } else if !goes_first {
                item = self.comment_item(text);
            }
            line.comment = Some(Comment {
                space: self.take_before(text),
                text: self.take_through(text),
                item,
            });
        }
        line.end = self.take_to(end);
        self.level.lines.push(line);
    }

    fn statement(
        &mut self,
        statement: Statement<'a>,
        mut line: Line,
        comments: Vec<(&'a str, Option<usize>)>,
    ) -> Line {
        line.body = match statement {
            Statement::Blank => Body::Blank,
            Statement::Version(version) => Body::Setting(self.take_through(version)),
            Statement::Canvas(attributes) => Body::Setting(
                attributes.last().map(|it| self.take_value(it.text)).unwrap_or_default(),
            ),
            Statement::Record { keyword: "struct" | "declare", text, .. } => {
                Body::Setting(self.take_value(text))
            }
            Statement::Record { text, attributes, .. } => {
                let start = self.start(text);
                let text = Some(&self.text[start - 1..start + text.len() + 1]);
                Body::Keyed(self.keyed(syntax::Term { name: None, text, port: None, attributes }))
            }
            Statement::Array { name, size, attributes, values } => {
                let last = size.unwrap_or(name);
                let text = Some(&self.text[self.start(name)..self.start(last) + last.len()]);
                let keyed = self.keyed(syntax::Term { name: None, text, port: None, attributes });
                Body::Keyed(Keyed {
                    rest: values.last().map(|it| self.take_through(it)).unwrap_or_default(),
                    ..keyed
                })
            }
            Statement::Chain(chain) => Body::Chain(self.chain(chain, comments)),
            Statement::Sub { name, text, attributes, .. } => {
                line.body =
                    Body::Keyed(self.keyed(syntax::Term { name, text, port: None, attributes }));
                self.outer.push((std::mem::take(&mut self.level), line));
                return Line { body: Body::Opening, ..Line::default() };
            }
            Statement::End(keyword) => {
                let rest = line.indent + &self.take_through(keyword);
                let (level, mut line) = self.outer.pop().unwrap_or_default();
                let inside = Some(std::mem::replace(&mut self.level, level).finish());
                if let Body::Keyed(keyed) = &mut line.body {
                    (keyed.inside, keyed.rest) = (inside, rest);
                }
                return line;
            }
        };
        line
    }

    fn keyed(&mut self, term: syntax::Term<'a>) -> Keyed {
        let keyword = self.take_to(self.start_of(&term));
        Keyed { keyword, term: self.term(term, true), inside: None, rest: String::new() }
    }

    fn start_of(&self, term: &syntax::Term) -> usize {
        term.name.or(term.text).map_or(self.done, |first| self.start(first))
    }

    fn term(&mut self, term: syntax::Term<'a>, is_definition: bool) -> Term {
        let name = term.name.map(|name| self.take_through(name)).unwrap_or_default();
        let (equals, text) =
            term.text.map(|it| (self.take_before(it), self.take_through(it))).unwrap_or_default();
        let port = term.port.map(|port| self.take_through(port).split_off(1));
        let attributes = term.attributes.iter().map(|attribute| Attribute {
            space: self.take_before(attribute.name),
            name: self.take_through(attribute.name),
            value: self.take_value(attribute.text),
        });
        let definition = Some(Definition { equals, text, attributes: attributes.collect() })
            .filter(|_| is_definition);
        Term {
            item: if is_definition { self.level.next_item() } else { 0 },
            name,
            definition,
            port,
        }
    }

    /// `comments` has those that are still to come, last first.
    fn gap(&mut self, end: usize, comments: &mut Vec<(&'a str, Option<usize>)>) -> Gap {
        let mut gap = Gap::default();
        while let Some((text, item)) = comments.pop_if(|(text, _)| self.start(text) < end) {
            let mut before = self.take_before(text);
            let space = before.split_off(before.trim_end_matches([' ', '\t']).len());
            gap.comments.push((before, Comment { space, text: self.take_through(text), item }));
        }
        Gap { rest: self.take_to(end), ..gap }
    }

    /// Where the next letter is that is no space and in no comment.
    fn next_letter(&self) -> usize {
        let mut rest = self.text[self.done..].trim_start();
        while rest.starts_with('#') {
            rest = crate::lines::split_line(rest).1.trim_start();
        }
        self.text.len() - rest.len()
    }

    fn chain(
        &mut self,
        written: syntax::Chain<'a>,
        mut comments: Vec<(&'a str, Option<usize>)>,
    ) -> Chain {
        let (mut chain, mut arrows) = (Chain::default(), written.arrows.into_iter());
        for terms in written.groups {
            let has_parentheses = self.text[self.done..].starts_with('(');
            let mut group = Group { terms: Vec::new(), gaps: Vec::new() };
            for term in terms {
                group.gaps.push(self.gap(self.start_of(&term), &mut comments));
                let is_definition = term.text.is_some();
                group.terms.push(self.term(term, is_definition));
            }
            let end = if has_parentheses { self.next_letter() + 1 } else { self.done };
            group.gaps.push(self.gap(end, &mut comments));
            chain.groups.push(group);
            if let Some(text) = arrows.next() {
                let before = self.take_before(text);
                let arrow = Arrow::of(&self.take_through(text)).unwrap_or(Arrow::Single);
                chain.joints.push(Joint {
                    before,
                    arrow,
                    after: self.gap(self.next_letter(), &mut comments),
                });
            }
        }
        chain
    }
}
