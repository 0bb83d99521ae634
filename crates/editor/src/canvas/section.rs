//! The canvas that one page shows: draws it when it must, and plays what the page does to it.

use super::changes::{Changes, States};
use super::diagnostics::SentDiagnostics;
use super::input::{self, Keyboard, Player};
use super::shared::{Patch, Versions};
use crate::page::{Section, Update};
use santoor_engine::listing::BoxId;
use santoor_inspect::live::{LiveCanvas, Step, Watch};
use santoor_patch::layout;
use santoor_patch::pd::MAX_NESTING;
use santoor_platform::clock::Instant;
use santoor_runtime::report::host_protocol::GUI;
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::Duration;

/// The rate for what may be large and is sent whole: scalars, and a canvas that messages keep changing.
const BULK_BYTES_PER_SECOND: f64 = 60_000.0;

struct Drawn {
    canvas: LiveCanvas,
    versions: Versions,
    /// The main thread reads it for as long as it is kept here.
    _watch: Arc<Watch>,
    changes: Changes,
    diagnostics: SentDiagnostics,
}

pub struct CanvasSection {
    patch: Patch,
    player: Arc<dyn Player>,
    keyboard: Keyboard,
    /// `None` until the page has asked for a canvas.
    path: Option<Vec<Step>>,
    is_new_path: bool,
    drawn: Option<Drawn>,
    layouts: layout::Cache,
    next_bulk: Instant,
    problem: Option<(BoxId, String)>,
}

impl CanvasSection {
    pub fn new(patch: Patch, player: Arc<dyn Player>) -> Self {
        let (keyboard, next_bulk) = (Keyboard::new(player.clone()), Instant::now());
        Self {
            patch,
            player,
            keyboard,
            path: None,
            is_new_path: false,
            drawn: None,
            layouts: layout::Cache::default(),
            next_bulk,
            problem: None,
        }
    }

    fn note_bulk(&mut self, bytes: usize) {
        self.next_bulk =
            Instant::now().plus(Duration::from_secs_f64(bytes as f64 / BULK_BYTES_PER_SECOND));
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

    /// Returns the drawing that it replaces.
    fn draw(&mut self, versions: Versions, update: &mut Update) -> Option<Drawn> {
        if let Some(drawn) = self.drawn.as_ref().filter(|_| !self.is_new_path) {
            self.path = Some(drawn.versions.shown.path_in(&versions.shown, self.path.as_ref()?));
        }
        let (canvas, svg) =
            LiveCanvas::draw(&versions.shown, self.path.as_ref()?, &mut self.layouts)?;
        let watch = self.watch(&canvas, &versions)?;
        let trail = canvas
            .trail
            .iter()
            .map(|it| json!({ "step": it.step, "title": it.title, "copies": it.copies }));
        let (trail, file) = (Json::from_iter(trail), canvas.file.to_string_lossy());
        let version = versions.shown.index.listings.serial;
        let drawing = json!({ "svg": svg, "trail": trail, "file": file, "version": version });
        update.insert("drawing", drawing);
        let is_edit_by_message = !std::mem::take(&mut self.is_new_path)
            && self
                .drawn
                .as_ref()
                .is_some_and(|it| Arc::ptr_eq(&it.versions.shown.index, &versions.shown.index));
        self.note_bulk(if is_edit_by_message { svg.len() } else { 0 });
        let (changes, diagnostics) = (Changes::new(&canvas), SentDiagnostics::default());
        self.drawn.replace(Drawn { canvas, versions, _watch: watch, changes, diagnostics })
    }

    fn play(&mut self, id: BoxId, request: &Json) -> Option<()> {
        let (gesture, versions) = (input::gesture(request)?, self.patch.versions()?);
        match self.drawn.as_mut()?.canvas.play(&versions.playing, id, &gesture) {
            Ok(words) => self.player.send(GUI, &words),
            Err(problem) => self.problem = Some((id, problem)),
        }
        let index = &versions.playing.index;
        let parameter =
            index.parameters.iter().find(|it| Some(it.node) == index.listings.node_of(id))?;
        self.player.note_touch(&parameter.name);
        Some(())
    }

    fn add_changes(&mut self, update: &mut Update, replaced: Option<Drawn>) -> Option<()> {
        let (Drawn { canvas, versions, changes, diagnostics, .. }, shared) =
            (self.drawn.as_mut()?, self.patch.lock());
        let playing = Some(&versions.playing).filter(|it| shared.is_playing(it))?;
        let mut present = States::present(canvas, playing, &shared);
        let all = (shared.diagnostics.clone(), shared.refusal_errors);
        drop(shared);
        replaced.inspect(|old| present.fill_from(canvas, (&old.canvas, &old.changes)));
        changes.add_widgets(canvas, &present, update.room());
        let bulk = changes.add_scalars(canvas, present, Instant::now() >= self.next_bulk);
        changes.flush(update);
        diagnostics.update(update, all, versions, canvas);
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
        let mut replaced = None;
        if self.must_draw(&versions) {
            replaced = self.draw(versions, update);
        } else if let Some(drawn) = self
            .drawn
            .as_ref()
            .filter(|it| !Arc::ptr_eq(&it.versions.playing.index, &versions.playing.index))
            && let Some((watch, drawn)) =
                self.watch(&drawn.canvas, &versions).zip(self.drawn.as_mut())
        {
            (drawn._watch, drawn.versions) = (watch, versions);
        }
        self.add_changes(update, replaced);
        self.problem
            .take()
            .inspect(|(id, text)| update.insert("refused", json!({ "id": id, "text": text })));
    }
}
