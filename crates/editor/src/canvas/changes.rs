//! Sends a page the values and elements of its drawing that have changed, as far as there is room.

use super::shared::Shared;
use crate::page::Update;
use rustc_hash::FxHashMap;
use santoor_engine::listing::BoxId;
use santoor_inspect::live::{BoxState, LiveCanvas, Shown, Version};
use santoor_inspect::scalars::ScalarBuffer;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// Values get this much even if other parts have taken the room.
const MIN_VALUE_BYTES: usize = 2000;

/// The state of each widget of a drawing, and of each layer of scalars.
pub struct States {
    widgets: Vec<Option<Arc<BoxState>>>,
    layers: Vec<Option<Arc<ScalarBuffer>>>,
}

impl States {
    /// What has been read of the playing version.
    pub fn present(canvas: &LiveCanvas, playing: &Version, shared: &Shared) -> Self {
        let widgets = canvas
            .widgets
            .iter()
            .map(|it| shared.states.get(&playing.node_of(it.place.id)?).cloned());
        let layers =
            canvas.layers.iter().map(|it| shared.scalars.get(&playing.key_of(it.step)?).cloned());
        Self { widgets: widgets.collect(), layers: layers.collect() }
    }

    /// What the page had of the same boxes stands in until they have been read again.
    pub fn fill_from(&mut self, canvas: &LiveCanvas, old: (&LiveCanvas, &Changes)) {
        let earlier = old.0.widgets.iter().map(|it| it.place.id).zip(&old.1.sent.widgets);
        let earlier = FxHashMap::from_iter(earlier);
        for (state, widget) in self.widgets.iter_mut().zip(&canvas.widgets) {
            *state = state.take().or_else(|| (*earlier.get(&widget.place.id)?).clone());
        }
    }
}

pub struct Changes {
    sent: States,
    /// Where the last update ran out of room for values, and for elements.
    first: [usize; 2],
    /// SVG, and JSON, for the next update.
    elements: String,
    values: Vec<String>,
}

fn value_json(id: BoxId, Shown { place, text, level }: Shown) -> Json {
    let short = |share: f64| {
        if share.fract() == 0.0 { json!(share as u64) } else { json!((share * 1e4).round() / 1e4) }
    };
    [json!(id), short(place), json!(text)].into_iter().chain(level.map(short)).collect()
}

impl Changes {
    pub fn new(canvas: &LiveCanvas) -> Self {
        let sent = States {
            widgets: vec![None; canvas.widgets.len()],
            layers: vec![None; canvas.layers.len()],
        };
        Self { sent, first: [0; 2], elements: String::new(), values: Vec::new() }
    }

    /// Adds the widgets that have changed, in turn, until they take this many bytes, and at least one. `are_elements`
    /// chooses between those whose value is their whole drawing and the others.
    fn add_in_turn(
        &mut self,
        canvas: &mut LiveCanvas,
        present: &States,
        are_elements: bool,
        room: usize,
    ) {
        let (first, mut bytes) = (self.first[usize::from(are_elements)], 0);
        for index in (first..present.widgets.len()).chain(0..first) {
            let (Some(state), sent) = (&present.widgets[index], &mut self.sent.widgets[index])
            else {
                continue;
            };
            let is_element =
                matches!(canvas.widgets[index].kind, "array" | "message" | "rectangle");
            if is_element != are_elements || sent.as_ref().is_some_and(|it| Arc::ptr_eq(it, state))
            {
                continue;
            }
            if bytes > room {
                self.first[usize::from(are_elements)] = index;
                return;
            }
            if sent.replace(state.clone()).is_some_and(|old| old == *state) {
                continue;
            }
            let (elements, widget) = (canvas.follow(index, state), &canvas.widgets[index]);
            let value = widget.shown().map(|shown| value_json(widget.place.id, shown).to_string());
            bytes += elements.iter().chain(&value).map(String::len).sum::<usize>();
            self.elements.extend(elements);
            self.values.extend(value);
        }
    }

    /// Each kind leaves some room to those after it. The first values of a drawing all go at once.
    pub fn add_widgets(&mut self, canvas: &mut LiveCanvas, present: &States, room: usize) {
        let room = if self.sent.widgets.iter().all(Option::is_none) { usize::MAX } else { room };
        self.add_in_turn(canvas, present, false, (room / 3 * 2).max(MIN_VALUE_BYTES));
        let taken = self.elements.len() + self.values.iter().map(String::len).sum::<usize>();
        self.add_in_turn(canvas, present, true, room.saturating_sub(taken) / 2);
    }

    /// Unless it `may_renew` them, it adds only those that the page lacks. Returns their bytes.
    pub fn add_scalars(&mut self, canvas: &LiveCanvas, present: States, may_renew: bool) -> usize {
        let before = self.elements.len();
        for ((layer, sent), buffer) in
            canvas.layers.iter().zip(&mut self.sent.layers).zip(present.layers)
        {
            let is_new = |buffer: &Arc<_>| {
                sent.as_ref().is_none_or(|it| may_renew && !Arc::ptr_eq(it, buffer))
            };
            if let Some(buffer) = buffer.filter(is_new) {
                self.elements += &layer.draw(sent.insert(buffer));
            }
        }
        self.elements.len() - before
    }

    pub fn flush(&mut self, update: &mut Update) {
        if !self.elements.is_empty() || !self.values.is_empty() {
            let (elements, values) = (
                Json::from(std::mem::take(&mut self.elements)),
                std::mem::take(&mut self.values).join(","),
            );
            update.insert(
                "changes",
                format_args!("{{\"elements\":{elements},\"values\":[{values}]}}"),
            );
        }
    }
}
