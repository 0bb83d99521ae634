//! The canvas that one page shows: its drawing, and the values and looks that have changed since.

use super::diagnostics::SentDiagnostics;
use super::input::{self, Keyboard};
use super::shared::{Patch, Versions};
use crate::services::panel::section::{Section, Update};
use rustc_hash::FxHashMap;
use santoor_engine::listing::BoxId;
use santoor_host::panel::PanelState;
use santoor_inspect::live::{BoxState, LiveCanvas, Shown, Step, Watch};
use santoor_inspect::scalars::ScalarBuffer;
use santoor_patch::pd::MAX_NESTING;
use santoor_runtime::report::host_protocol::GUI;
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The rate for what may be large and is sent whole: scalars, and a canvas that messages keep changing.
const BULK_BYTES_PER_SECOND: f64 = 60_000.0;
/// Values get this much even if other parts have taken the room.
const MIN_VALUE_BYTES: usize = 3000;

struct Drawn {
    canvas: LiveCanvas,
    versions: Versions,
    /// The main thread reads it for as long as it is kept here.
    _watch: Arc<Watch>,
    /// What the page has of each widget, and of each layer of scalars.
    states: Vec<Option<Arc<BoxState>>>,
    scalars: Vec<Option<Arc<ScalarBuffer>>>,
    /// Where the last update ran out of room for values, and for elements.
    first: [usize; 2],
    diagnostics: SentDiagnostics,
}

pub struct CanvasSection {
    patch: Patch,
    state: Arc<PanelState>,
    keyboard: Keyboard,
    /// `None` until the page has asked for a canvas.
    path: Option<Vec<Step>>,
    is_new_path: bool,
    drawn: Option<Drawn>,
    next_bulk: Instant,
    problem: Option<(BoxId, String)>,
}

fn value_json(id: BoxId, Shown { place, text, level }: Shown) -> Json {
    let short = |share: f64| {
        if share.fract() == 0.0 { json!(share as u64) } else { json!((share * 1e4).round() / 1e4) }
    };
    [json!(id), short(place), json!(text)].into_iter().chain(level.map(short)).collect()
}

impl Drawn {
    /// Adds the widgets that have changed, in turn, until they take this many bytes. `are_elements` chooses between
    /// those whose value is their whole drawing and the others.
    fn follow(
        &mut self,
        present: &[Option<Arc<BoxState>>],
        are_elements: bool,
        room: usize,
        news: &mut News,
    ) {
        let (first, mut bytes) = (self.first[usize::from(are_elements)], 0);
        for index in (first..present.len()).chain(0..first) {
            let (Some(state), sent) = (&present[index], &mut self.states[index]) else { continue };
            let is_element =
                matches!(self.canvas.widgets[index].kind, "array" | "message" | "rectangle");
            if is_element != are_elements || sent.as_ref().is_some_and(|it| Arc::ptr_eq(it, state))
            {
                continue;
            }
            if bytes >= room {
                self.first[usize::from(are_elements)] = index;
                return;
            }
            if sent.replace(state.clone()).is_some_and(|old| old == *state) {
                continue;
            }
            let (elements, widget) =
                (self.canvas.follow(index, state), &self.canvas.widgets[index]);
            let value = widget.shown().map(|shown| value_json(widget.place.id, shown).to_string());
            bytes += elements.iter().chain(&value).map(String::len).sum::<usize>();
            news.elements.extend(elements);
            news.values.extend(value);
        }
    }
}

#[derive(Default)]
struct News {
    elements: Vec<String>,
    /// As JSON.
    values: Vec<String>,
}

impl CanvasSection {
    pub fn new(patch: Patch, state: Arc<PanelState>) -> Self {
        let (keyboard, next_bulk) = (Keyboard::new(state.clone()), Instant::now());
        Self {
            patch,
            state,
            keyboard,
            path: None,
            is_new_path: false,
            drawn: None,
            next_bulk,
            problem: None,
        }
    }

    fn note_bulk(&mut self, bytes: usize) {
        self.next_bulk =
            Instant::now() + Duration::from_secs_f64(bytes as f64 / BULK_BYTES_PER_SECOND);
    }

    fn must_draw(&self, now: &Versions) -> bool {
        self.drawn.as_ref().is_none_or(|Drawn { canvas, versions: then, .. }| {
            self.is_new_path
                || !Arc::ptr_eq(&then.shown.index, &now.shown.index)
                || Instant::now() >= self.next_bulk && !canvas.is_current(&now.shown)
        })
    }

    /// `None` if another version plays by now.
    fn watch(&self, canvas: &LiveCanvas, versions: &Versions) -> Option<Arc<Watch>> {
        let (watch, mut shared) = (Arc::new(canvas.watch(&versions.playing)), self.patch.lock());
        shared.is_playing(&versions.playing).then(|| {
            shared.watches.push(Arc::downgrade(&watch));
            shared.has_new_watch = true;
            watch
        })
    }

    /// Returns the states that the page had of the same boxes, which stand in until they have been read again.
    fn draw(
        &mut self,
        versions: Versions,
        update: &mut Update,
    ) -> Option<FxHashMap<BoxId, Arc<BoxState>>> {
        let (canvas, svg) = LiveCanvas::draw(&versions.shown, self.path.as_ref()?)?;
        let watch = self.watch(&canvas, &versions)?;
        let trail = canvas
            .trail
            .iter()
            .map(|it| json!({ "step": it.step, "title": it.title, "copies": it.copies }));
        update.insert("drawing", json!({ "svg": svg, "trail": Json::from_iter(trail) }));
        let is_edit_by_message = !std::mem::take(&mut self.is_new_path)
            && self
                .drawn
                .as_ref()
                .is_some_and(|it| Arc::ptr_eq(&it.versions.shown.index, &versions.shown.index));
        self.note_bulk(if is_edit_by_message { svg.len() } else { 0 });
        let (states, scalars) = (vec![None; canvas.widgets.len()], vec![None; canvas.layers.len()]);
        let (first, diagnostics) = Default::default();
        let old = self.drawn.replace(Drawn {
            canvas,
            versions,
            _watch: watch,
            states,
            scalars,
            first,
            diagnostics,
        })?;
        let states = old.canvas.widgets.iter().zip(old.states);
        Some(states.filter_map(|(widget, state)| Some((widget.place.id, state?))).collect())
    }

    fn play(&mut self, id: BoxId, request: &Json) -> Option<()> {
        let (gesture, versions) = (input::gesture(request)?, self.patch.versions()?);
        match self.drawn.as_mut()?.canvas.play(&versions.playing, id, &gesture) {
            Ok(words) => self.state.send(GUI, &words),
            Err(problem) => self.problem = Some((id, problem)),
        }
        let index = &versions.playing.index;
        let parameter =
            index.parameters.iter().find(|it| Some(it.node) == index.listings.node_of(id))?;
        self.state.note_touch(&parameter.name);
        Some(())
    }

    fn add_changes(
        &mut self,
        update: &mut Update,
        earlier: &FxHashMap<BoxId, Arc<BoxState>>,
    ) -> Option<()> {
        let (drawn, shared) = (self.drawn.as_mut()?, self.patch.lock());
        let playing = Some(&drawn.versions.playing).filter(|it| shared.is_playing(it))?;
        let state_of = |id| {
            playing
                .node_of(id)
                .and_then(|node| shared.states.get(&node))
                .or(earlier.get(&id))
                .cloned()
        };
        let states = Vec::from_iter(drawn.canvas.widgets.iter().map(|it| state_of(it.place.id)));
        let scalars = Vec::from_iter(
            drawn
                .canvas
                .layers
                .iter()
                .map(|it| shared.scalars.get(&playing.key_of(it.step)?).cloned()),
        );
        let diagnostics = (shared.diagnostics.clone(), shared.refusal_errors);
        drop(shared);

        let (mut news, is_first) = (News::default(), drawn.states.iter().all(Option::is_none));
        let room = if is_first { usize::MAX } else { update.room() };
        drawn.follow(&states, false, room.max(MIN_VALUE_BYTES), &mut news);
        let taken = news.elements.iter().chain(&news.values).map(String::len).sum();
        drawn.follow(&states, true, room.saturating_sub(taken) / 2, &mut news);
        let mut bulk = 0;
        for ((layer, sent), buffer) in
            drawn.canvas.layers.iter().zip(&mut drawn.scalars).zip(scalars)
        {
            let is_new = |buffer: &Arc<_>| {
                sent.as_ref()
                    .is_none_or(|it| !Arc::ptr_eq(it, buffer) && Instant::now() >= self.next_bulk)
            };
            if let Some(buffer) = buffer.filter(is_new) {
                let svg = layer.draw(sent.insert(buffer));
                bulk += svg.len();
                news.elements.push(svg);
            }
        }
        if !news.elements.is_empty() || !news.values.is_empty() {
            let (elements, values) = (Json::from(news.elements.concat()), news.values.join(","));
            update.insert(
                "changes",
                format_args!("{{\"elements\":{elements},\"values\":[{values}]}}"),
            );
        }
        drawn.diagnostics.update(update, diagnostics, &drawn.versions.shown, &drawn.canvas);
        (bulk > 0).then(|| self.note_bulk(bulk))
    }
}

impl Section for CanvasSection {
    fn handle(&mut self, request: &Json) {
        if let Ok(mut path) = serde_json::from_value::<Vec<Step>>(request["show"].clone()) {
            path.truncate(MAX_NESTING);
            (self.path, self.is_new_path) = (Some(path), true);
        }
        request["play"].as_u64().map(|id| self.play(id, request));
        self.keyboard.handle(request);
    }

    fn update(&mut self, update: &mut Update) {
        let Some(versions) = self.patch.versions() else { return };
        let mut earlier = FxHashMap::default();
        if self.must_draw(&versions) {
            earlier = self.draw(versions, update).unwrap_or_default();
        } else if let Some(drawn) = self
            .drawn
            .as_ref()
            .filter(|it| !Arc::ptr_eq(&it.versions.playing.index, &versions.playing.index))
            && let Some((watch, drawn)) =
                self.watch(&drawn.canvas, &versions).zip(self.drawn.as_mut())
        {
            (drawn._watch, drawn.versions) = (watch, versions);
        }
        self.add_changes(update, &earlier);
        self.problem
            .take()
            .inspect(|(id, text)| update.insert("refused", json!({ "id": id, "text": text })));
    }
}
