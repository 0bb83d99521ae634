//! Checks a user's description, and makes a class table of it.

use super::usage;
use santoor_patch::atom::Symbol;
use santoor_patch::wire;
use santoor_runtime::Class;
use santoor_runtime::class::table::{Argument, Method, Port, PortKind};
use santoor_runtime::user::class::{self, Description, Row, RowKind};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// On each side.
pub const MAX_PORTS: usize = 64;
/// The selectors of the messages that are only data.
const PLAIN: [&str; 3] = ["float", "symbol", "list"];

/// Class tables are static, so each distinct description is kept once, however many engines use it.
static TABLES: Mutex<BTreeMap<&Description, Result<&Table, String>>> = Mutex::new(BTreeMap::new());

pub struct Table {
    pub name: &'static str,
    pub class: Class,
    /// Of all its inlets.
    pub(crate) methods: Vec<InletMethod>,
    /// The selectors that only set a value at its first inlet.
    pub(crate) settings: Vec<&'static str>,
}

pub(crate) struct InletMethod {
    pub inlet: usize,
    pub selector: Symbol,
    pub method: &'static Method,
    pub is_setting: bool,
}

impl Table {
    /// The error says what is wrong with the description.
    pub fn of(class: &class::Class) -> Result<&'static Self, String> {
        let description = class::description(class);
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        tables.get(description).cloned().unwrap_or_else(|| {
            let kept: &Description = Box::leak(description.clone().into());
            let table = match Self::new(kept) {
                Ok(table) => Ok(&*Box::leak(table.into())),
                Err(reason) => Err(format!("the class `{}`: {reason}", kept.usage)),
            };
            tables.entry(kept).or_insert(table).clone()
        })
    }

    fn new(Description { usage, doc, rows }: &'static Description) -> Result<Self, String> {
        let (name, arguments) = usage::read(usage)?;
        let (mut inlets, mut outlets) = (Vec::new(), Vec::new());
        let (mut methods, mut settings) = (Vec::new(), Vec::new());
        for group in rows.chunk_by(|_, next| matches!(next.kind, RowKind::Message { .. })) {
            let (row, messages) = (&group[0], &group[1..]);
            match (row.kind, messages) {
                (RowKind::Inlet { is_signal }, _) => {
                    let (inlet, taken) = (inlets.len(), read_messages(row, messages, is_signal)?);
                    add_port(&mut inlets, row, is_signal, taken)?;
                    for (method, message) in taken.iter().zip(messages) {
                        // By Pd's custom, what a later inlet gets sets a value.
                        let is_setting = message.kind == RowKind::Message { is_setting: true }
                            || inlet > 0 && PLAIN.contains(&method.selector);
                        settings.extend((is_setting && inlet == 0).then_some(method.selector));
                        let selector = Symbol::of(method.selector);
                        methods.push(InletMethod { inlet, selector, method, is_setting });
                    }
                }
                (RowKind::Outlet { is_signal }, []) => add_port(&mut outlets, row, is_signal, &[])?,
                (RowKind::Outlet { .. }, [stray, ..]) => return Err(without_inlet(stray)),
                (RowKind::Message { .. }, _) => return Err(without_inlet(row)),
            }
        }
        let class = Class {
            // Rules and roles go by a class's first name, and none of those for santoor's classes may apply.
            names: vec![&*format!("##{name}").leak()].leak(),
            doc,
            module: module_path!(),
            arguments,
            inlets: inlets.leak(),
            outlets: outlets.leak(),
            create: |_, _| Err("only the settings can make it".into()),
        };
        Ok(Self { name, class, methods, settings })
    }

    /// Whether any number, symbol or list that its first inlet takes only sets a value.
    pub(crate) fn is_set_by_data(&self) -> bool {
        let takes_data = |it: &&InletMethod| {
            let selector = it.method.selector;
            it.inlet == 0 && (PLAIN.contains(&selector) || selector == "anything")
        };
        let mut methods = self.methods.iter().filter(takes_data).peekable();
        methods.peek().is_some() && methods.all(|it| it.is_setting)
    }

    /// How many signal inlets it has, and how many signal outlets.
    pub(crate) fn signals(&self) -> [usize; 2] {
        let count = |ports: &[Port]| ports.iter().filter(|port| port.kind.is_signal()).count();
        [self.class.inlets, self.class.outlets].map(count)
    }
}

fn without_inlet(message: &Row) -> String {
    format!("declare the message `{}` right after its inlet", message.text)
}

fn add_port(
    ports: &mut Vec<Port>,
    Row { text: name, doc, .. }: &'static Row,
    is_signal: bool,
    methods: &'static [Method],
) -> Result<(), String> {
    if !wire::is_name(name) {
        Err(format!("`{name}` cannot name a port; use a letter, and then letters, digits and `_`"))
    } else if ports.iter().any(|port| port.name == name) {
        Err(format!("two ports on one side are named `{name}`"))
    } else if ports.len() == MAX_PORTS {
        Err(format!("it is over the limit of {MAX_PORTS} ports on one side"))
    } else {
        let kind = if is_signal { PortKind::Signal } else { PortKind::Control };
        ports.push(Port { name, doc, kind, counted: false, methods });
        Ok(())
    }
}

fn read_messages(
    inlet: &Row,
    messages: &'static [Row],
    is_signal: bool,
) -> Result<&'static [Method], String> {
    let mut methods = Vec::<Method>::new();
    for Row { kind, text, doc } in messages {
        let refuse = |reason: &str| format!("the message `{text}`: {reason}");
        let (selector, arguments) = usage::read(text).map_err(|reason| refuse(&reason))?;
        let fault = match (selector, arguments) {
            _ if methods.iter().any(|it| it.selector == selector) => "its inlet has it twice",
            ("float", _) if is_signal => "a signal inlet takes a number as its signal",
            ("pointer", _) => "pointers are only for Pd's objects",
            ("anything", _) if *kind == (RowKind::Message { is_setting: true }) => {
                "it stands for many messages, and so cannot be a setting"
            }
            ("bang" | "anything", [_, ..]) => "it can declare no arguments",
            ("float", [Argument { kind: "number", .. }] | [])
            | ("symbol", [Argument { kind: "symbol", .. }] | []) => "",
            ("float", _) => "it has just one number",
            ("symbol", _) => "it has just one symbol",
            _ => "",
        };
        if !fault.is_empty() {
            return Err(refuse(fault));
        }
        methods.push(Method { selector, doc, arguments });
    }
    if methods.is_empty() && !is_signal {
        return Err(format!(
            "the inlet `{}` takes nothing; declare a message after it",
            inlet.text
        ));
    }
    Ok(methods.leak())
}
