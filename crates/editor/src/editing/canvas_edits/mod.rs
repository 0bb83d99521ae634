//! Turns what a page does on the canvas into edits of the text.
//!
//! A request has the `path` to its canvas, and names boxes by their ids. Those are looked up in the newest version, since
//! another edit may have come after the page's drawing.

mod new_box;
mod other_ports;
mod queries;
mod request;

use super::files::Files;
use request::RequestReader;
use santoor_engine::Controller;
use santoor_inspect::live::{Step, Version, WrittenCanvas};
use santoor_patch::Format;
use santoor_syntax::{Edit, Tree};
use serde_json::{Value as Json, json};
use std::path::Path;

const NO_FILE: &str =
    "this canvas is in no file: a message has made it, or it has just been deleted";
const UNREADABLE: &str =
    "the drawing is not of the file as it is now; mend the errors in the text, or undo";

/// Gives the answer for the page.
pub fn handle(request: &Json, files: &mut Files, controller: &mut Controller) -> Json {
    answer(request, files, controller).unwrap_or_else(|error| json!({ "error": error }))
}

/// The last that could be built, which pages draw.
fn newest(controller: &Controller) -> Version {
    Version::new(controller.refusal().map_or(controller.patch_index(), |it| &it.index).clone())
}

/// A page makes its next edit once it has drawn this version.
pub fn newest_serial(controller: &Controller) -> Json {
    newest(controller).index.listings.serial.into()
}

fn read_only_text(file: &Path) -> Result<String, String> {
    let built_in = santoor_abstractions::text(file).map(|text| Ok(text.into()));
    built_in.unwrap_or_else(|| santoor_files::read_text(file).map_err(|error| error.to_string()))
}

/// The indices of the drawing hold only for the text that it was made from.
fn tree_of(canvas: &WrittenCanvas, text: &str) -> Result<Tree, String> {
    if santoor_files::parse_patch(canvas.file(), text).ok().as_ref() != Some(canvas.document) {
        return Err(UNREADABLE.into());
    }
    Tree::parse(Format::of(canvas.file()).unwrap_or(Format::Pd), text)
}

/// A save from elsewhere may change a box while it is retyped. The page says which text it had `before`.
fn note_overwritten(
    request: &Json,
    edit: &Edit,
    text_of: impl Fn(usize) -> Option<String>,
) -> Option<String> {
    let Edit::Retype { item, .. } = edit else { return None };
    let (before, present) = (request["before"].as_str()?, text_of(*item)?);
    (before != present)
        .then(|| format!("the box had become `{present}` while you typed; undo brings that back"))
}

fn answer(request: &Json, files: &mut Files, controller: &mut Controller) -> Result<Json, String> {
    let path: Vec<Step> = serde_json::from_value(request["path"].clone()).unwrap_or_default();
    let before = newest(controller);
    let canvas = WrittenCanvas::of(&before, &path);
    if let Some(typed) = request["help"].as_str() {
        return Ok(queries::help(typed, canvas, controller));
    }
    let canvas = canvas.ok_or(NO_FILE)?;
    let (file, subpatches) = (canvas.file(), canvas.subpatches());
    // Boxes may be copied from a file that cannot be edited.
    let text = match request.get("copy") {
        Some(_) => read_only_text(file)?,
        None => files.text(file)?,
    };
    let (mut tree, reader) = (tree_of(&canvas, &text)?, RequestReader::new(request, &canvas));
    if let Some(id) = request.get("inspect") {
        return Ok(queries::inspect(&tree, &canvas, reader.item(id)?));
    }
    let ports = canvas.all_ports();
    other_ports::add(&mut tree, &before, &path);
    let copy = |items: &[usize]| tree.copy(subpatches, &ports, items);
    if let Some(ids) = request.get("copy") {
        return Ok(json!({ "text": copy(&reader.items(ids)?)? }));
    }
    let edit = reader.edit(copy)?;
    let overwritten = note_overwritten(request, &edit, |item| tree.typed_text(subpatches, item));
    let mut edited = tree.apply(subpatches, &ports, &edit)?;
    if edited.text != text {
        files.save(controller, file, &edited.text, false)?;
    }
    let new_ports = || {
        let built = newest(controller);
        WrittenCanvas::of(&built, &before.path_in(&built, &path))?.ports(*edited.items.first()?)
    };
    if let Some((edit, note)) = new_box::fitted(edit, &ports, new_ports) {
        let first = std::mem::replace(&mut edited, tree.apply(subpatches, &ports, &edit)?);
        edited.notes.extend(note);
        if edited.text != first.text {
            controller.withdraw_refusal();
            files.save(controller, file, &edited.text, true)?;
        }
    }
    edited.notes.extend(overwritten);
    if edited.text == text && edited.notes.is_empty() {
        edited.notes.push("this changes nothing in the file".into());
    }
    let after = newest(controller);
    let ids = WrittenCanvas::of(&after, &before.path_in(&after, &path)).map(|it| it.ids());
    let selected =
        Vec::from_iter(edited.items.iter().filter_map(|&item| *ids.as_ref()?.get(item)?));
    Ok(json!({ "selected": selected, "notes": edited.notes, "version": newest_serial(controller) }))
}
