//! The boxes that hold scalars, and `[append]`, which makes them.

use super::access::Values;
use super::record::{HEAD, Records, Target, Value, pointer_to};
use super::template::{Kind, Templates};
use santoor_runtime::prelude::*;

const MAX_DEPTH: usize = 32;

/// Saved values: a line for a record's numbers and symbols, then one for each text, and for each
/// array its elements and an empty line.
struct Reader<'a> {
    cx: NodeContext<'a>,
    rest: &'a [Atom],
}

impl<'a> Reader<'a> {
    fn line(&mut self) -> &'a [Atom] {
        let end = self.rest.iter().position(|atom| *atom == Atom::Semicolon);
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.get(1..).unwrap_or_default();
        line
    }

    fn fill(&mut self, records: &mut Records, index: usize, line: &[Atom], depth: usize) {
        let (cx, mut atoms) = (self.cx, line.iter().copied());
        for (name, kind) in cx.singleton::<Templates>().fields(records.all[index].template) {
            let value = match kind {
                Kind::Float => {
                    Value::Atom(atoms.next().and_then(Atom::float).unwrap_or(0.0).into())
                }
                Kind::Symbol => {
                    Value::Atom(atoms.next().and_then(Atom::symbol).unwrap_or_default().into())
                }
                Kind::Text => Value::Text { saved: self.line().into(), text_index: None },
                Kind::Array(template, _) => {
                    let mut elements = Vec::new();
                    while let line @ [_, ..] = self.line()
                        && depth < MAX_DEPTH
                        && let Some(element) = records.add(&cx, template)
                    {
                        self.fill(records, element as usize, line, depth + 1);
                        elements.push(element);
                    }
                    if elements.is_empty() {
                        continue;
                    }
                    Value::Array(elements)
                }
            };
            records.all[index].values.push((name, value));
        }
    }
}

fn known_template(cx: &NodeContext, template: Symbol) -> Result<Symbol, String> {
    let known = Some(template).filter(|&template| cx.singleton::<Templates>().has(template));
    known.ok_or_else(|| format!("there is no [struct {}]", cx.text(template)))
}

fn load(cx: &NodeContext, records: &StateCell<Records>, values: &[Atom]) {
    let mut reader = Reader { cx: *cx, rest: values };
    let (line, mut records) = (reader.line(), records.edit(cx));
    records.all[0].values.clear();
    reader.fill(&mut records, 0, line, 0);
}

/// The hooks of a class whose `records` are a scalar.
macro_rules! holds_records {
    ($($type:ty),+) => {$(
        impl $type {
            fn release(&self, cx: &NodeContext) {
                self.records.edit(cx).release(cx);
            }

            fn visit_symbols(&self, cx: &NodeContext, visit: &mut dyn FnMut(Symbol)) {
                self.records.read(cx).visit_symbols(cx, visit);
            }
        }
    )+};
}

holds_records!(Scalar, ScalarDefine);

pub struct Scalar {
    pub records: StateCell<Records>,
}

class! {
    /// One item of data on a canvas.
    Scalar as "#scalar" {
        new(template: Symbol, values: &[Atom]);
        hooks { shared: records, retire: release, symbols: visit_symbols }
    }
}

impl Scalar {
    pub fn blank(template: Symbol) -> Self {
        Self { records: Records::new(template) }
    }

    fn new(cx: &mut BuildContext, template: Symbol, values: &[Atom]) -> Result<Self, String> {
        let records = Records::new(known_template(cx, template)?);
        load(cx, &records, values);
        Ok(Self { records })
    }
}

pub struct ScalarDefine {
    records: StateCell<Records>,
}

class! {
    /// Holds one scalar: `scalar define [-k] TEMPLATE`.
    ScalarDefine as "scalar define" | "scalar d" | "scalar" {
        new(flag_and_template: &[Atom]);
        inlets {
            /// Asks for the pointer.
            control {
                /// Gives it.
                bang() => give,
                /// Sends it to a name.
                send(name: Symbol) => send_to,
            }
        }
        outlets {
            /// The pointer to the scalar.
            pointer,
        }
        hooks { shared: records, restore: load_saved, retire: release, symbols: visit_symbols }
    }
}

impl ScalarDefine {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut names = arguments.iter().filter_map(|atom| atom.symbol());
        let template = names.find(|&name| name != Symbol::of("-k")).unwrap_or(Symbol::FLOAT);
        Ok(Self { records: Records::new(known_template(cx, template)?) })
    }

    /// The record starts with `set` and the template.
    fn load_saved(&self, cx: &mut MessageContext, record: &[Atom]) {
        if cx.refuses_external_record(record) {
            return;
        }
        load(cx, &self.records, record.get(2..).unwrap_or_default());
    }

    fn give(&self, cx: &mut MessageContext) {
        cx.send(0, Message::Pointer(pointer_to(cx.node.id)));
    }

    fn send_to(&self, cx: &mut MessageContext, name: Symbol) {
        super::record::send_pointer(cx, name, pointer_to(cx.node.id));
    }
}

pub struct Append {
    values: Values,
}

class! {
    /// Makes a scalar after the one that its pointer is to: `append TEMPLATE FIELDS...`.
    Append as "append" {
        new(template_and_fields: &[Atom]);
        inlets {
            /// The first field.
            first {
                /// Stores it, and makes the scalar.
                float(value: Atom) => append,
                /// Changes the template, and the field if there is only one.
                set(template: Symbol, field: Option<Symbol>) => values.rename,
            }
            /// One for each further field.
            field[further_fields] {
                /// Stores it.
                float(inlet: Nth, value: Atom) => values.store,
            }
            /// Where to append.
            after {
                /// A scalar, or the start of a canvas.
                pointer(pointer: Pointer) => values.pointer.set,
            }
        }
        outlets {
            /// The new scalar, after which the next one goes.
            pointer,
        }
        hooks { symbols: visit_symbols }
    }
}

impl Append {
    fn visit_symbols(&self, _: &NodeContext, visit: &mut dyn FnMut(Symbol)) {
        self.values.visit_symbols(visit);
    }

    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Self {
        Self { values: Values::new(arguments, 0.0.into()) }
    }

    fn further_fields(&self) -> usize {
        self.values.fields.len() - 1
    }

    fn append(&self, cx: &mut MessageContext, first: Atom) {
        self.values.fields[0].1.set(first);
        match self.make(cx) {
            Ok(Some(pointer)) => {
                self.values.pointer.set(pointer);
                Target::find(cx, pointer).inspect(|target| self.values.write(target));
                cx.send(0, Message::Pointer(pointer));
            }
            Ok(None) => {}
            Err(error) => cx.error(error),
        }
    }

    fn make(&self, cx: &NodeContext) -> Result<Option<Pointer>, String> {
        let (after, template) = (self.values.pointer.get(), self.values.template.get());
        let scalar = Scalar::blank(known_template(cx, template)?);
        let node = cx.world.node(NodeId(after.node)).filter(|node| !node.is_deleted.get());
        let node = node.filter(|_| matches!(after.record, 0 | HEAD));
        let place = NodeContext {
            node: node.ok_or("it has no pointer to a canvas or to one of its scalars")?,
            ..*cx
        };
        let index = place.canvas().boxes.borrow().iter().rposition(|&id| id == place.node.id);
        let made = place.insert_box(index.map_or(0, |index| index + 1), Box::new(scalar));
        Ok(made.map(|node| pointer_to(node.id)))
    }
}
