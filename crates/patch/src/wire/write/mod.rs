//! Writes a document as `.wire`, the way a person would: in chains, naming only what needs a name.

mod chains;
mod forms;
mod names;
mod printer;
#[cfg(test)]
mod tests;

use super::conventions::{implied_declarations, symbol};
use crate::atom::Word;
use crate::{Arrow, Canvas, Document, Item, ItemKind, Record, Side, Wire};
use chains::{Chain, Line, Term};
pub use names::suggest_name;
use printer::{Phrase, Printer};
use rustc_hash::FxHashMap;

/// Names that say no more than a port's number does.
pub const VAGUE_PORTS: [&str; 6] = ["left", "right", "value", "input", "output", "result"];

/// The document's ports must be numbers. Boxes keep their order, and so do the wires of each outlet.
pub fn write(document: &Document) -> String {
    let mut printer = Printer::default();
    for template in &document.templates {
        printer.statement(Phrase::record("struct", &template.words));
    }
    let texts = |records: &[Record]| {
        Vec::from_iter(
            records.iter().map(|flags| flags.words.clone()).filter(|all| !all.is_empty()),
        )
    };
    let declared = texts(&document.root.declarations);
    if declared != texts(&implied_declarations(&document.root)) {
        let none = declared.is_empty().then(Vec::new);
        for flags in declared.into_iter().chain(none) {
            printer.statement(Phrase::record("declare", &flags));
        }
    }
    if document.root.graph.is_some() || !document.root.axes.is_empty() {
        let mut phrase = Phrase::new("canvas");
        forms::graph_settings(&mut phrase, &document.root);
        printer.statement(phrase);
    }
    printer.leave_room();
    Writer::fill(&mut printer, &document.root, false);
    printer.finish()
}

/// Writes one canvas.
struct Writer<'a> {
    items: &'a [Item],
    names: Vec<Option<String>>,
    /// The ports that stand out of their written order, by item.
    port_numbers: FxHashMap<usize, usize>,
    /// Whether more than one of an item's outlets is wired.
    branches: Vec<bool>,
    is_graph: bool,
}

impl<'a> Writer<'a> {
    fn fill(printer: &mut Printer, canvas: &'a Canvas, is_graph: bool) {
        let items = &canvas.items[..];
        let mut wires = Vec::from_iter(canvas.wires.iter().filter_map(Wire::ends));
        wires.sort_by_key(|&[from, outlet, ..]| (from, outlet));
        let mut branches = vec![false; items.len()];
        for pair in wires.windows(2) {
            branches[pair[0][0]] |= pair[0][0] == pair[1][0] && pair[0][1] != pair[1][1];
        }
        let lines = chains::plan(items, &wires, &branches);
        let names = names::choose(items, &wires, &lines);
        let mut port_numbers = FxHashMap::default();
        for ports in [Side::Inlet, Side::Outlet].map(|side| canvas.ports(side)) {
            let mut written = ports.clone();
            written.sort_unstable();
            let moved = (0..ports.len()).filter(|&number| ports[number] != written[number]);
            port_numbers.extend(moved.map(|number| (ports[number], number)));
        }
        let writer = Self { items, names, port_numbers, branches, is_graph };
        for line in &lines {
            match line {
                Line::Item(index) => writer.item(printer, *index),
                Line::Chain(chain) => printer.statement(writer.chain(chain)),
            }
        }
    }

    /// What cannot stand in a chain.
    fn item(&self, printer: &mut Printer, index: usize) {
        let (item, name) = (&self.items[index], self.names[index].as_deref());
        match &item.kind {
            ItemKind::Subpatch(inside) => {
                let may_be_short = name.is_none() && !self.is_graph;
                match forms::graph_with_array(item).filter(|_| may_be_short) {
                    Some(phrase) => printer.statement(phrase),
                    None => sub(printer, item, inside, name),
                }
            }
            ItemKind::Array => printer.statement(forms::bare_array(item, self.is_graph)),
            ItemKind::Comment if forms::fits_a_comment_line(item) => printer.comment(&item.words),
            kind => {
                let keyword = if *kind == ItemKind::Scalar { "scalar" } else { "comment" };
                let mut phrase = Phrase::record(keyword, &item.words);
                forms::common_attributes(&mut phrase, item);
                printer.statement(phrase);
            }
        }
    }

    fn chain(&self, Chain { source, steps }: &Chain) -> Phrase {
        let mut phrase = Phrase::new("");
        let names_outlet = steps.first().is_some_and(|step| step.arrow == Arrow::Single)
            && (source.port > 0
                || self.branches[source.item]
                || self.items[source.item].names_outlets_by_arguments());
        self.term(&mut phrase, source, names_outlet.then_some(Side::Outlet));
        for step in steps {
            phrase.glue(&format!(" {}", step.arrow.text()));
            let is_group = step.targets.len() > 1;
            for (nth, target) in step.targets.iter().enumerate() {
                phrase.push(if is_group && nth == 0 { "(" } else { "" });
                self.term(&mut phrase, target, (target.port > 0).then_some(Side::Inlet));
                if is_group {
                    phrase.glue(if nth + 1 < step.targets.len() { "," } else { ")" });
                }
            }
        }
        phrase
    }

    /// `stated` is the side of the port, if that has to be written.
    fn term(&self, phrase: &mut Phrase, term: &Term, stated: Option<Side>) {
        let (item, name) = (&self.items[term.item], self.names[term.item].as_deref());
        let port = stated.map_or_else(String::new, |side| match port_name(item, side, term.port) {
            Some(name) => format!(".{name}"),
            None if term.port == 0 && !self.branches[term.item] => String::new(),
            None => format!(".{}", term.port),
        });
        if !term.is_new {
            return phrase.glue(&format!("{}{port}", name.unwrap_or_default()));
        }
        if let Some(name) = name {
            phrase.glue(&format!("{name} = "));
        }
        forms::new_box(phrase, item, &port);
        if let Some(&number) = self.port_numbers.get(&term.item) {
            phrase.attribute("@port", &[Word::Number(number as f64)]);
        }
        forms::common_attributes(phrase, item);
    }
}

fn port_name(item: &Item, side: Side, port: usize) -> Option<&str> {
    let signature = item.fixed_signature()?;
    let name = signature.side(side).get(port)?.name.as_deref()?;
    let is_chosen = item.names_outlets_by_arguments() || item.inside().is_some();
    (signature.find(side, name) == Some(port) && (is_chosen || !VAGUE_PORTS.contains(&name)))
        .then_some(name)
}

fn sub(printer: &mut Printer, item: &Item, inside: &Canvas, name: Option<&str>) {
    let mut phrase = Phrase::new(&match name {
        Some(name) if item.words == [symbol("pd"), symbol(name)] => format!("sub {name}"),
        Some(name) => format!("sub {name} = {}", printer::bracketed(&item.words)),
        None => format!("sub {}", printer::bracketed(&item.words)),
    });
    forms::graph_settings(&mut phrase, inside);
    forms::common_attributes(&mut phrase, item);
    printer.begin_sub(phrase);
    for flags in inside.declarations.iter().filter(|flags| !flags.words.is_empty()) {
        printer.statement(Phrase::record("declare", &flags.words));
    }
    Writer::fill(printer, inside, item.words == [symbol("graph")]);
    printer.end_sub();
}
