//! A patch's addresses as the nodes of OSCQuery.

use santoor_engine::patch_index::{ParameterInfo, PatchIndex};
use santoor_messages::ParameterRange;
use santoor_patch::atom::value::Value;
use santoor_runtime::Reading;
use santoor_runtime::report::host_protocol::HOST_PREFIX;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

const MAX_ADDRESS_PARTS: usize = 32;
const MAX_OUTGOING: usize = 1024;

/// The bits of `ACCESS`.
const READ: u8 = 1;
const WRITE: u8 = 2;

#[derive(Default)]
pub struct Methods {
    /// A parameter has a range, and a plain receiver none.
    incoming: BTreeMap<String, Option<ParameterRange>>,
    /// The `@label` of each parameter that has one.
    labels: BTreeMap<String, String>,
    /// The last message to each address that the patch has sent to.
    outgoing: BTreeMap<String, Vec<Value>>,
}

/// `None` for a name that OSC cannot spell.
pub fn address_of(name: &str) -> Option<String> {
    let is_plain = |letter: char| !letter.is_control() && !" #*,?[]{}".contains(letter);
    let parts = || name.strip_prefix('/').unwrap_or(name).split('/');
    let address = String::from_iter(parts().flat_map(|part| ["/", part]));
    let is_fit = parts().all(|part| !part.is_empty() && part.chars().all(is_plain));
    (is_fit && parts().count() <= MAX_ADDRESS_PARTS && !address.starts_with(HOST_PREFIX))
        .then_some(address)
}

/// `None` if its box is gone.
fn range_of(reading: &Reading) -> Option<ParameterRange> {
    use ParameterRange::*;
    let (low, high) = reading.ends;
    [
        Button,
        Switch(high),
        Choice((high + 1.0) as u8),
        Linear(low, high),
        Logarithmic(low, high),
        Open,
    ]
    .into_iter()
    .find(|range| Some(range.kind()) == reading.kind)
}

fn describe_parameter(range: ParameterRange, value: Option<f64>) -> Json {
    let bounds = |low: f64, high: f64| json!({ "MIN": low.min(high), "MAX": low.max(high) });
    let (kind, range, value) = match range {
        ParameterRange::Button => return json!({ "TYPE": "N", "ACCESS": WRITE }),
        ParameterRange::Switch(1.0) => ("T", json!({}), json!(value.map(|value| value != 0.0))),
        ParameterRange::Switch(on) => ("f", json!({ "VALS": [0.0, on] }), json!(value)),
        ParameterRange::Choice(count) => {
            ("i", json!({ "MIN": 0, "MAX": count - 1 }), json!(value.map(|it| it as i32)))
        }
        ParameterRange::Linear(low, high) | ParameterRange::Logarithmic(low, high) => {
            ("f", bounds(low, high), json!(value))
        }
        ParameterRange::Open => ("f", json!({}), json!(value)),
    };
    json!({ "TYPE": kind, "ACCESS": READ | WRITE, "RANGE": [range], "VALUE": [value] })
}

fn describe_message(words: &[Value]) -> Json {
    let kinds = words.iter().map(|word| if word.as_number().is_some() { 'f' } else { 's' });
    let values = words
        .iter()
        .map(|word| word.as_number().map_or_else(|| json!(word.to_string()), Json::from));
    match words {
        [] => json!({ "TYPE": "N", "ACCESS": READ, "VALUE": [null] }),
        _ => {
            json!({ "TYPE": String::from_iter(kinds), "ACCESS": READ, "VALUE": Json::from_iter(values) })
        }
    }
}

impl Methods {
    pub fn of(patch_index: &PatchIndex) -> Self {
        let receivers = patch_index.receivers.iter().map(|name| (name, None));
        let all =
            receivers.chain(patch_index.parameters.iter().map(|it| (&it.name, Some(it.range))));
        let label = |it: &ParameterInfo| Some((address_of(&it.name)?, it.label.clone()?));
        Self {
            incoming: all.filter_map(|(name, range)| Some((address_of(name)?, range))).collect(),
            labels: patch_index.parameters.iter().filter_map(label).collect(),
            outgoing: BTreeMap::new(),
        }
    }

    /// True if the address is new.
    pub fn note_sent(&mut self, name: &str, words: &[Value]) -> bool {
        if let Some(last) = self.outgoing.get_mut(name) {
            words.clone_into(last);
            return false;
        }
        let address = address_of(name).filter(|_| self.outgoing.len() < MAX_OUTGOING);
        address.map(|address| self.outgoing.insert(address, words.into())).is_some()
    }

    /// Messages can change the parameters' ranges. True if they have.
    pub fn note_ranges(&mut self, readings: &BTreeMap<String, Reading>) -> bool {
        let mut has_changed = false;
        for (address, reading) in readings {
            if let Some((known, range)) = self.incoming.get_mut(address).zip(range_of(reading)) {
                has_changed |= known.replace(range) != Some(range);
            }
        }
        has_changed
    }

    /// A value as the type that the tree gives its parameter.
    pub fn typed(&self, address: &str, value: f64) -> Option<rosc::OscType> {
        Some(match (*self.incoming.get(address)?)? {
            ParameterRange::Button => return None,
            ParameterRange::Switch(1.0) => (value != 0.0).into(),
            ParameterRange::Choice(_) => (value as i32).into(),
            _ => (value as f32).into(),
        })
    }

    pub fn tree(&self, name: &str, values: &BTreeMap<String, Value>) -> Json {
        let incoming = self.incoming.iter().map(|(address, range)| match range {
            Some(range) => (
                address,
                describe_parameter(*range, values.get(address).and_then(Value::as_number)),
            ),
            None => (address, json!({ "TYPE": "f", "ACCESS": WRITE })),
        });
        let outgoing =
            self.outgoing.iter().filter(|(address, _)| !self.incoming.contains_key(*address));
        let mut root =
            json!({ "FULL_PATH": "/", "ACCESS": 0, "DESCRIPTION": name, "CONTENTS": {} });
        // In this order an address comes before those below it, whose node it would replace.
        let all = BTreeMap::from_iter(
            incoming.chain(outgoing.map(|(address, words)| (address, describe_message(words)))),
        );
        for (address, method) in all {
            let (mut node, mut end) = (&mut root, 0);
            for part in address.split('/').skip(1) {
                end += 1 + part.len();
                node = &mut node["CONTENTS"][part];
                if node.is_null() {
                    *node =
                        if end == address.len() { method.clone() } else { json!({ "ACCESS": 0 }) };
                    node["FULL_PATH"] = address[..end].into();
                }
            }
            if let Some(label) = self.labels.get(address) {
                node["DESCRIPTION"] = label.as_str().into();
            }
        }
        root
    }
}
