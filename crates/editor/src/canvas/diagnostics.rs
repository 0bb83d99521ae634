//! Sends a page the patch's diagnostics, with the boxes and wires that they mark.

use super::shared::Versions;
use crate::page::Update;
use santoor_inspect::live::{LiveCanvas, Marks, Place};
use santoor_patch::{Diagnostic, Severity};
use santoor_platform::clock::Instant;
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::Duration;

/// Marking looks through the whole patch, and a box may fail many times in a row.
const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct SentDiagnostics(Option<(Arc<Vec<Diagnostic>>, Instant)>);

pub fn place_json(Place { path, id }: &Place) -> Json {
    json!({ "path": path, "id": id })
}

impl SentDiagnostics {
    /// The first `refused` of them are those of a refused save.
    pub fn update(
        &mut self,
        update: &mut Update,
        (all, refused): (Arc<Vec<Diagnostic>>, usize),
        Versions { shown, playing }: &Versions,
        canvas: &LiveCanvas,
    ) {
        if self
            .0
            .as_ref()
            .is_some_and(|(sent, at)| Arc::ptr_eq(sent, &all) || at.elapsed() < INTERVAL)
        {
            return;
        }
        let marks = Marks::of(shown, &all, &canvas.canvases());
        let entry = |(nth, (diagnostic, place)): (usize, (&Diagnostic, &Option<Place>))| {
            let (is_error, place) =
                (diagnostic.severity == Severity::Error, place.as_ref().map(place_json));
            json!({
                "text": diagnostic.to_string(),
                "isError": is_error,
                "isOfSave": nth < refused,
                "place": place,
                "file": diagnostic.file.to_string_lossy(),
                "line": diagnostic.line,
            })
        };
        let list = Json::from_iter(all.iter().zip(&marks.places).enumerate().map(entry));
        let Marks { failed_boxes, failed_wires, holders, .. } = marks;
        let can_play = !Arc::ptr_eq(&shown.index, &playing.index);
        update.insert(
            "diagnostics",
            json!({ "list": list, "boxes": failed_boxes, "wires": failed_wires, "holders": holders, "canPlay": can_play }),
        );
        self.0 = Some((all, Instant::now()));
    }
}
