//! Turns the statements of a `.wire` file into a document, and gathers every error on the way.

use super::attributes::{Attributes, words};
use super::controls::Control;
use super::conventions::{
    VALUES_PER_RECORD, VERSION, atom_box, default_graph, implied_declarations, symbol,
};
use super::fields;
use super::syntax::{self, Attribute, Chain, ParseFailure, Statement, Term, is_name_letter};
use crate::atom::{Word, number};
use crate::lexer::line_starts;
use crate::pd::MAX_NESTING;
use crate::{
    Arrow, Canvas, Document, Item, ItemKind, Port, Position, Record, Side, Span, SyntaxError, Wire,
    nearest,
};
use nom::Offset;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_ERRORS: usize = 100;
/// Arrows between groups multiply, so a short text could ask for any number.
const MAX_WIRES: usize = 1 << 21;

/// Fails with at least one error, in the order of the text.
pub fn read(text: &str) -> Result<Document, Vec<SyntaxError>> {
    let mut reader = Reader::new(text);
    let start = text.trim_start();
    if start.is_empty() {
        reader.reject(
            &text[..0],
            "the file is empty; expected a patch, such as `[osc~ 440] => [dac~]`",
        );
    } else if start.starts_with("#N canvas") {
        reader.reject(
            &start[..2],
            "this is Pd's format; rename the file to .pd, or use `santoor convert`",
        );
    }
    let mut rest = text;
    while !rest.is_empty() && reader.errors.len() < MAX_ERRORS {
        rest = match syntax::statement(rest) {
            Ok((after, statement, comment)) => {
                reader.statement(statement, comment);
                after
            }
            Err(failure) => reader.recover(rest, failure),
        };
        if reader.outer.len() >= MAX_NESTING {
            reader.reject(
                &rest[..0],
                format!("subpatches are nested beyond the limit of {MAX_NESTING}"),
            );
            return Err(reader.errors);
        }
    }
    reader.finish(rest)
}

struct Reader<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    scope: Scope<'a>,
    /// The canvases around it, outermost first, each with the box of the one inside.
    outer: Vec<(Scope<'a>, Item)>,
    templates: Vec<Record>,
    errors: Vec<SyntaxError>,
    /// The words of the lines that made no sense. Any may have been meant to name a box.
    maybe_defined: FxHashSet<&'a str>,
    wire_count: usize,
    has_statement: bool,
    /// Whether the line before was a comment alone.
    is_in_comment: bool,
}

/// A canvas that is still being read.
#[derive(Default)]
struct Scope<'a> {
    canvas: Canvas,
    is_graph: bool,
    has_box: bool,
    names: FxHashMap<&'a str, usize>,
    /// The two ends of each wire, since a name may be used before it is defined.
    ends: Vec<[End<'a>; 2]>,
    /// The numbers given by `@port`, by item.
    port_numbers: FxHashMap<usize, usize>,
    /// The comments that wait for a box to speak of.
    open_comments: Vec<usize>,
    /// Those that stand by a line of only names, each with the wire whose source it speaks of.
    wire_comments: Vec<(usize, usize)>,
}

impl Scope<'_> {
    /// `subject` gets the items and the index of each open comment.
    fn attach_comments(&mut self, mut subject: impl FnMut(&[Item], usize) -> Option<usize>) {
        let items = &mut self.canvas.items;
        self.open_comments.drain(..).for_each(|index| items[index].subject = subject(items, index));
        self.has_box = true;
    }

    /// A comment speaks of the chain's first new box from its own line on, or else of the last.
    fn attach_comments_to_chain(&mut self, first_item: usize, first_wire: usize) {
        if first_item == self.canvas.items.len() {
            self.wire_comments
                .extend(self.open_comments.drain(..).map(|index| (index, first_wire)));
        }
        self.attach_comments(|items, comment| {
            let is_above = |item: &Item| item.span.line < items[comment].span.line;
            Some((first_item + items[first_item..].partition_point(is_above)).min(items.len() - 1))
        });
    }
}

#[derive(Clone, Copy)]
enum End<'a> {
    Item(usize),
    Name(&'a str),
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let line_starts = std::iter::once(0).chain(line_starts(text, text.len())).collect();
        let (scope, outer, templates, errors, maybe_defined) = Default::default();
        Self {
            text,
            line_starts,
            scope,
            outer,
            templates,
            errors,
            maybe_defined,
            wire_count: 0,
            has_statement: false,
            is_in_comment: false,
        }
    }

    fn span(&self, part: &str) -> Span {
        let start = self.text.offset(part);
        let line = self.line_starts.partition_point(|&line_start| line_start <= start);
        Span { start: start as u32, end: (start + part.len()) as u32, line: line as u32 }
    }

    fn reject(&mut self, at: &str, message: impl Into<String>) {
        self.errors.push(SyntaxError::new(self.span(at), message));
    }

    /// Skips to the line after the error.
    fn recover(
        &mut self,
        statement: &'a str,
        ParseFailure { at, message }: ParseFailure<'a>,
    ) -> &'a str {
        self.reject(at, message);
        let next_line = self.line_starts.get(self.span(at).line as usize);
        let rest = &self.text[next_line.copied().unwrap_or(self.text.len())..];
        let skipped = &statement[..statement.len() - rest.len()];
        self.maybe_defined.extend(skipped.split(|letter| !is_name_letter(letter)));
        // A subpatch with a bad first line still has its `end`.
        let mut words = skipped.split_whitespace();
        if words.next() == Some("sub") && !words.next().unwrap_or("").starts_with(['=', '-']) {
            self.begin_sub(at, None, None, Vec::new());
        }
        rest
    }

    fn statement(&mut self, statement: Statement<'a>, mut comment: Option<&'a str>) {
        let is_blank = matches!(statement, Statement::Blank);
        // A comment goes before the boxes that it speaks of, wherever it stands on their line.
        if let Statement::Chain(Chain { comments, .. }) = &statement {
            comments.iter().for_each(|text| _ = self.comment(text, false));
        }
        if matches!(statement, Statement::Chain(_) | Statement::Array { .. }) {
            comment.take().inspect(|text| _ = self.comment(text, false));
        }
        let (next_item, next_wire) = (self.scope.canvas.items.len(), self.scope.ends.len());
        if matches!(statement, Statement::Sub { .. } | Statement::Array { .. }) {
            self.scope.attach_comments(|_, _| Some(next_item));
        }
        match statement {
            // An empty line parts the heading of a canvas from its first box.
            Statement::Blank if comment.is_none() && !self.scope.has_box => self.scope.open_comments.clear(),
            Statement::Blank => {}
            Statement::Version(at) if self.has_statement => self.reject(at, "the version belongs on the first line"),
            Statement::Version(VERSION) => {}
            Statement::Version(other) => self.reject(
                other,
                format!("expected version {VERSION} of the format; for version {other}, get a newer santoor"),
            ),
            Statement::Chain(chain) => {
                self.chain(chain);
                self.scope.attach_comments_to_chain(next_item, next_wire);
            }
            Statement::Sub { keyword, name, text, attributes } => self.begin_sub(keyword, name, text, attributes),
            Statement::End(at) if self.outer.is_empty() => self.reject(at, "this `end` has no `sub` to close"),
            Statement::End(_) => self.end_sub(),
            Statement::Array { name, size, attributes, values } => self.array(name, size, attributes, &values),
            Statement::Canvas(attributes) => {
                let mut attributes = Attributes::new(attributes);
                take_graph_settings(&mut self.scope.canvas, &mut attributes);
                self.check(attributes);
            }
            Statement::Record { keyword, text, attributes } => self.record(keyword, text, attributes),
        }
        self.has_statement |= !is_blank;
        let goes_on = self.is_in_comment && is_blank;
        self.is_in_comment = comment.is_some_and(|text| self.comment(text, goes_on)) && is_blank;
    }

    /// False for a `#` with no words, which only makes room.
    fn comment(&mut self, text: &str, may_go_on: bool) -> bool {
        let (mut words, span) = (words(&text[1..]), self.span(text));
        let (items, has_words) = (&mut self.scope.canvas.items, !words.is_empty());
        match items.last_mut() {
            Some(last) if may_go_on && text.starts_with("#  ") => last.words.append(&mut words),
            _ if has_words => {
                self.scope.open_comments.push(items.len());
                items.push(Item::new(ItemKind::Comment, words, span));
            }
            _ => {}
        }
        has_words
    }

    fn check(&mut self, attributes: Attributes) {
        attributes
            .finish()
            .into_iter()
            .for_each(|ParseFailure { at, message }| self.reject(at, message));
    }

    /// Names the item that is added next.
    fn define(&mut self, name: Option<&'a str>) -> Option<String> {
        let name = name?;
        let items = &self.scope.canvas.items;
        let first = *self.scope.names.entry(name).or_insert(items.len());
        if let Some(line) = items.get(first).map(|item| item.span.line) {
            self.reject(
                name,
                format!("`{name}` already names the box on line {line}; choose another name"),
            );
        }
        Some(name.into())
    }

    fn chain(&mut self, Chain { groups, arrows, .. }: Chain<'a>) {
        let mut sources: Vec<(End, Port)> = Vec::new();
        for (index, group) in groups.into_iter().enumerate() {
            let is_between = index > 0 && index < arrows.len();
            let targets: Vec<_> =
                group.into_iter().map(|term| self.term(term, is_between)).collect();
            for (from, outlet) in &sources {
                let span = self.span(arrows[index - 1]);
                let arrow = Arrow::of(arrows[index - 1]).unwrap_or(Arrow::Single);
                if self.wire_count + targets.len() > MAX_WIRES {
                    self.reject(
                        arrows[index - 1],
                        format!("the patch is over the limit of {MAX_WIRES} wires"),
                    );
                    break;
                }
                self.wire_count += targets.len();
                for (to, inlet) in &targets {
                    let (outlet, inlet) = (outlet.clone(), inlet.clone());
                    self.scope.canvas.wires.push(Wire {
                        from: 0,
                        outlet,
                        to: 0,
                        inlet,
                        arrow,
                        span,
                    });
                    self.scope.ends.push([*from, *to]);
                }
            }
            sources = targets;
        }
    }

    fn term(
        &mut self,
        Term { name, text, port, attributes }: Term<'a>,
        is_between: bool,
    ) -> (End<'a>, Port) {
        let port = match port
            .map(|port| (port, port.starts_with(|first: char| first.is_ascii_digit())))
        {
            None => Port::Unstated,
            Some((digits, true)) if is_between => {
                let message = "in mid-chain a number could mean an inlet or an outlet; use the port's name, or end the chain here";
                self.reject(digits, message);
                Port::Unstated
            }
            Some((digits, true)) => Port::Number(digits.parse().unwrap_or(usize::MAX)),
            Some((name, false)) if is_between => Port::Between(name.into()),
            Some((name, false)) => Port::Name(name.into()),
        };
        let Some(text) = text else { return (End::Name(name.unwrap_or(&self.text[..0])), port) };
        let index = self.scope.canvas.items.len();
        let mut item = Item { name: self.define(name), ..new_box(text, self.span(text)) };
        let mut attributes = Attributes::new(attributes);
        if item.arguments().is_empty()
            && let Some(mut control) = Control::like(&item)
            && (control.fill(&mut attributes) || item.is_atom_box())
        {
            item.words.extend(control.values.concat());
        }
        if item.may_have_fields() {
            fields::apply(&mut item, syntax::inside(text), &mut attributes);
        }
        if item.port_side().is_some() {
            self.scope
                .port_numbers
                .extend(attributes.count("@port").map(|number| (index, number as usize)));
        }
        self.apply_common_attributes(&mut item, attributes);
        self.scope.canvas.items.push(item);
        (End::Item(index), port)
    }

    /// Applies the attributes that any box may have.
    fn apply_common_attributes(&mut self, item: &mut Item, mut attributes: Attributes) {
        if item.port_side().is_none()
            && let Some([x, y]) = attributes.whole_numbers("@at", "x and y in pixels")
        {
            (item.position, item.is_placed) = (Position { x, y }, true);
        }
        item.width = attributes.count("@width");
        item.saved.extend(attributes.every("@saved").into_iter().map(|(_, words)| words));
        self.check(attributes);
    }

    fn begin_sub(
        &mut self,
        keyword: &str,
        name: Option<&'a str>,
        text: Option<&str>,
        attributes: Vec<Attribute>,
    ) {
        let words = text.map_or_else(
            || ["pd"].into_iter().chain(name).map(symbol).collect(),
            |text| words(syntax::inside(text)),
        );
        let mut inside = Scope { is_graph: words == [symbol("graph")], ..Scope::default() };
        let mut item = Item {
            name: self.define(name),
            ..Item::new(ItemKind::Object, words, self.span(keyword))
        };
        let mut attributes = Attributes::new(attributes);
        take_graph_settings(&mut inside.canvas, &mut attributes);
        self.apply_common_attributes(&mut item, attributes);
        self.outer.push((std::mem::replace(&mut self.scope, inside), item));
    }

    fn end_sub(&mut self) {
        let Some((outside, item)) = self.outer.pop() else { return };
        let inside = std::mem::replace(&mut self.scope, outside);
        let kind = ItemKind::Subpatch(Box::new(self.close(inside)));
        self.scope.canvas.items.push(Item { kind, ..item });
    }

    fn array(
        &mut self,
        name: &'a str,
        size: Option<&str>,
        attributes: Vec<Attribute>,
        texts: &[&str],
    ) {
        let values: Vec<_> =
            texts.iter().map_while(|text| number::parse(text)).map(Word::Number).collect();
        let count =
            size.and_then(|size| words(size).pop()).unwrap_or(Word::Number(texts.len() as f64));
        if let (Some(size), Word::Symbol(_)) = (size, &count) {
            self.reject(size, format!("expected the size of the array, found `{size}`"));
        }
        if let Some(text) = texts.get(values.len()) {
            self.reject(text, format!("expected a number, found `{text}`"));
        } else if let Some(extra) = count.number().and_then(|count| texts.get(count as usize)) {
            self.reject(extra, format!("there are {} values for an array of {count}", texts.len()));
        }
        let mut attributes = Attributes::new(attributes);
        let flags = attributes.count("@flags").unwrap_or((!values.is_empty()).into());
        let mut head = words(name);
        head.extend([count.clone(), symbol("float"), Word::Number(flags.into())]);
        let mut array = Item::new(ItemKind::Array, head, self.span(name));
        let records = values.chunks(VALUES_PER_RECORD).zip((0..).step_by(VALUES_PER_RECORD));
        array.saved.extend(
            records
                .map(|(values, first): (_, u32)| [&[Word::Number(first.into())], values].concat()),
        );
        if self.scope.is_graph || attributes.one("@bare").is_some() {
            self.apply_common_attributes(&mut array, attributes);
            return self.scope.canvas.items.push(array);
        }
        array.saved.extend(attributes.every("@saved").into_iter().map(|(_, words)| words));
        let graph =
            attributes.one("@graph").map_or_else(|| default_graph(&count), |(_, words)| words);
        let canvas = Canvas { items: vec![array], graph: Some(graph), ..Canvas::default() };
        let mut item =
            Item::new(ItemKind::Subpatch(Box::new(canvas)), vec![symbol("graph")], self.span(name));
        // No wire can use this name, but it tells one graph from another in a reload.
        item.name = Some(format!("array {name}"));
        self.apply_common_attributes(&mut item, attributes);
        self.scope.canvas.items.push(item);
    }

    fn record(&mut self, keyword: &str, text: &str, attributes: Vec<Attribute>) {
        let (words, span, attributes) =
            (words(text), self.span(keyword), Attributes::new(attributes));
        let records = match keyword {
            "struct" => &mut self.templates,
            "declare" => &mut self.scope.canvas.declarations,
            _ => {
                let kind = match keyword {
                    "scalar" => ItemKind::Scalar,
                    "array" => ItemKind::Array,
                    _ => ItemKind::Comment,
                };
                let mut item = Item::new(kind, words, span);
                self.apply_common_attributes(&mut item, attributes);
                if item.kind == ItemKind::Comment {
                    self.scope.open_comments.push(self.scope.canvas.items.len());
                }
                return self.scope.canvas.items.push(item);
            }
        };
        records.push(Record { words, span });
        self.check(attributes);
    }

    fn close(&mut self, scope: Scope<'a>) -> Canvas {
        let Scope { mut canvas, names, ends, port_numbers, wire_comments, .. } = scope;
        let mut find = |end| match end {
            End::Item(index) => index,
            End::Name(name) => names.get(name).copied().unwrap_or_else(|| {
                if self.errors.len() < MAX_ERRORS && self.maybe_defined.insert(name) {
                    let advice = match nearest(name, names.keys().copied()) {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None => format!(
                            "name one with `{name} = [...]`, or write `[{name}]` for a new box"
                        ),
                    };
                    self.reject(name, format!("no box on this canvas is named `{name}`; {advice}"));
                }
                0
            }),
        };
        for (wire, ends) in canvas.wires.iter_mut().zip(ends) {
            [wire.from, wire.to] = ends.map(&mut find);
        }
        for (comment, wire) in wire_comments {
            canvas.items[comment].subject = canvas.wires.get(wire).map(|wire| wire.from);
        }
        for side in [Side::Inlet, Side::Outlet] {
            self.number_ports(&mut canvas.items, side, &port_numbers);
        }
        canvas
    }

    /// Ports without `@port` take the free numbers in written order.
    fn number_ports(&mut self, items: &mut [Item], side: Side, given: &FxHashMap<usize, usize>) {
        let ports: Vec<_> =
            (0..items.len()).filter(|&index| items[index].port_side() == Some(side)).collect();
        let mut is_free = vec![true; ports.len()];
        for (index, &number) in ports.iter().filter_map(|index| given.get_key_value(index)) {
            if !is_free.get_mut(number).is_some_and(std::mem::take) {
                let message =
                    format!("expected a `@port` below {} that no other {side} has", ports.len());
                self.errors.push(SyntaxError::new(items[*index].span, message));
            }
        }
        let mut free = (0..ports.len()).filter(|&number| is_free[number]);
        for index in &ports {
            items[*index].position.x =
                given.get(index).copied().or_else(|| free.next()).unwrap_or(0) as i32;
        }
    }

    fn finish(mut self, unread: &str) -> Result<Document, Vec<SyntaxError>> {
        if !unread.is_empty() {
            self.reject(
                &unread[..0],
                format!("after {MAX_ERRORS} errors, the rest of the file is not read"),
            );
            return Err(self.errors);
        }
        while let Some((_, item)) = self.outer.last() {
            self.errors
                .push(SyntaxError::new(item.span, "this subpatch is never closed; expected `end`"));
            self.end_sub();
        }
        let scope = std::mem::take(&mut self.scope);
        let mut root = self.close(scope);
        if root.declarations.is_empty() {
            root.declarations = implied_declarations(&root);
        }
        root.declarations.retain(|record| !record.words.is_empty());
        if self.errors.is_empty() {
            return Ok(Document { root, templates: self.templates, skipped: Vec::new() });
        }
        self.errors.sort_by_key(|error| error.span.start);
        self.errors.truncate(MAX_ERRORS);
        Err(self.errors)
    }
}

fn new_box(text: &str, span: Span) -> Item {
    let inside = syntax::inside(text);
    let mut words = words(inside);
    let kind = match inside.split_ascii_whitespace().next().and_then(atom_box) {
        _ if text.starts_with('{') => ItemKind::Message,
        Some(kind) if words.first().and_then(Word::symbol).and_then(atom_box).is_some() => {
            words.remove(0);
            kind
        }
        _ => ItemKind::Object,
    };
    Item::new(kind, words, span)
}

fn take_graph_settings(canvas: &mut Canvas, attributes: &mut Attributes) {
    canvas.graph = attributes.one("@graph").map(|(_, words)| words);
    canvas.axes = attributes.every("@axis").into_iter().map(|(_, words)| words).collect();
}
