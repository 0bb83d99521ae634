//! Keeps the parameters current. A page is sent only the readings that have changed.

use super::digits::parameter_digits;
use crate::canvas::Player;
use crate::page::{Section, Update};
use crate::parts::part::Part;
use rustc_hash::FxHashMap;
use santoor_engine::Controller;
use santoor_engine::patch_index::{ParameterInfo, PatchIndex};
use santoor_platform::thread::lock;
use santoor_runtime::report::host_protocol::PARAMETER;
use santoor_runtime::{Reading, TelemetryRequest};
use serde_json::{Value as Json, json};
use std::sync::{Arc, Mutex};

/// A full update still has this much for readings.
const MIN_BYTES: usize = 1500;

/// Each name with its label.
type List = Arc<[(String, Option<String>)]>;

#[derive(Default)]
struct Table {
    /// It is replaced only by one that differs.
    list: List,
    readings: Vec<Reading>,
}

#[derive(Clone, Default)]
pub struct Parameters(Arc<Mutex<Table>>);

impl Parameters {
    /// One that was there before keeps its reading until the next.
    fn set_list(&self, parameters: &[ParameterInfo]) {
        let list = Arc::from_iter(parameters.iter().map(|it| (it.name.clone(), it.label.clone())));
        let mut table = lock(&self.0);
        if list == table.list {
            return;
        }
        let known = FxHashMap::from_iter(table.list.iter().map(|it| &it.0).zip(&table.readings));
        let reading = |ParameterInfo { name, range, first_value, .. }: &ParameterInfo| {
            let (kind, ends) = (Some(range.kind()), range.ends().unwrap_or_default());
            let first = Reading { value: *first_value, kind, ends, ..Reading::default() };
            known.get(name).map_or(first, |reading| **reading)
        };
        *table = Table { readings: parameters.iter().map(reading).collect(), list };
    }

    /// For a host that knows them while the engine does not run. They are in the order of the patch's index.
    pub fn set_values(&self, values: impl Iterator<Item = Option<f64>>) {
        for (reading, value) in lock(&self.0).readings.iter_mut().zip(values) {
            reading.value = value.unwrap_or(reading.value);
        }
    }

    /// Whether any of them has another value than a preset gives it.
    pub fn differ_from(&self, values: &[(String, f64)]) -> bool {
        let saved = values.iter().map(|(name, value)| (name.trim_start_matches('/'), *value));
        let (saved, table) = (FxHashMap::from_iter(saved), lock(&self.0));
        table.list.iter().zip(&table.readings).any(|((name, _), reading)| {
            let value = saved.get(name.trim_start_matches('/'));
            value.is_some_and(|value| *value as f32 != reading.value as f32)
        })
    }

    pub fn section(&self, player: Arc<dyn Player>) -> impl Section + use<> {
        let (list, sent, next) = Default::default();
        ParameterSection { parameters: self.clone(), player, list, sent, next }
    }
}

/// Takes the readings from the engine.
pub struct Reader {
    parameters: Parameters,
    index: Arc<PatchIndex>,
}

impl Reader {
    pub fn new(parameters: Parameters) -> Self {
        Self { parameters, index: Arc::default() }
    }

    fn follow_version(&mut self, controller: &Controller) {
        if !Arc::ptr_eq(&self.index, controller.telemetry_index()) {
            self.index = controller.telemetry_index().clone();
            self.parameters.set_list(&self.index.parameters);
        }
    }
}

impl Part for Reader {
    fn poll(&mut self, controller: &Controller, request: Option<&mut TelemetryRequest>) {
        self.follow_version(controller);
        if let Some(request) = request {
            let nodes = self.index.parameters.iter().map(|parameter| parameter.node);
            request.readings = nodes.map(|node| (node, Reading::default())).collect();
        }
    }

    fn on_telemetry(&mut self, controller: &Controller, telemetry: &TelemetryRequest) {
        self.follow_version(controller);
        let readings = telemetry.readings.iter().map(|(_, reading)| *reading);
        lock(&self.parameters.0).readings.iter_mut().zip(readings).for_each(|it| *it.0 = it.1);
    }
}

struct ParameterSection {
    parameters: Parameters,
    player: Arc<dyn Player>,
    list: Option<List>,
    sent: Vec<Option<Reading>>,
    /// Where the last update ran out of room, so that all get their turn.
    next: usize,
}

/// `[index, value]`, and all the rest if any of that has changed. `None` if nothing has.
fn change(index: usize, reading: &Reading, sent: Option<&Reading>) -> Option<String> {
    let rest = |it: &Reading| {
        (it.kind, [it.ends.0, it.ends.1].map(f64::to_bits), it.controller, it.is_learning)
    };
    let Reading { value, kind, ends: (low, high), controller, is_learning } = *reading;
    let change = match sent.filter(|sent| rest(sent) == rest(reading)) {
        Some(sent) if sent.value.to_bits() == value.to_bits() => return None,
        Some(_) => json!([index, parameter_digits(value)]),
        None => {
            let [value, low, high] = [value, low, high].map(parameter_digits);
            json!([index, value, [kind, low, high, controller, is_learning]])
        }
    };
    Some(change.to_string())
}

impl Section for ParameterSection {
    fn handle(&mut self, request: &Json) {
        if let Some((name, value)) = request["parameter"].as_str().zip(request["value"].as_f64()) {
            self.player.send(PARAMETER, &[name.into(), value.into()]);
        }
    }

    fn update(&mut self, update: &mut Update) {
        let Table { list, readings } = &*lock(&self.parameters.0);
        // The log and the graphs need their share too.
        let mut room = (update.room() / 2).max(MIN_BYTES);
        if !self.list.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, list)) {
            update.insert("parameters", json!(**list));
            (self.list, self.sent) = (Some(list.clone()), vec![None; list.len()]);
            (self.next, room) = (0, usize::MAX);
        }
        let mut changes = Vec::new();
        for index in (self.next..readings.len()).chain(0..self.next) {
            if room == 0 {
                self.next = index;
                break;
            }
            let sent = self.sent[index].replace(readings[index]);
            if let Some(change) = change(index, &readings[index], sent.as_ref()) {
                room = room.saturating_sub(change.len() + 1);
                changes.push(change);
            }
        }
        if !changes.is_empty() {
            update.insert("readings", format_args!("[{}]", changes.join(",")));
        }
    }
}
