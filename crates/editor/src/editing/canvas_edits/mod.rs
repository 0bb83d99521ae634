//! Turns what a page does on the canvas into edits of the text.
//!
//! A request has the `path` to its canvas, and names boxes by their ids. Those are looked up in the newest version, since
//! another edit may have come after the page's drawing.

mod other_ports;
mod request;

use super::files::Files;
use request::RequestReader;
use santoor_engine::Controller;
use santoor_inspect::live::{Step, Version, WrittenCanvas};
use santoor_patch::wire::Control;
use santoor_patch::{Format, PortInfo, PortSignature};
use santoor_syntax::{Edit, Edited, Tree};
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

fn help(typed: &str, canvas: Option<WrittenCanvas>, controller: &Controller) -> Json {
    let file = canvas.map_or(controller.file(), |it| it.file());
    let help = santoor_language::help_in_box(typed, file, controller.search_paths());
    let completions =
        Json::from_iter(help.completions.iter().map(|it| json!([it.word, it.summary])));
    json!({ "completions": completions, "reference": help.reference })
}

/// What a control has for the properties that are not set.
fn defaults(canvas: &WrittenCanvas, item: usize) -> Json {
    let control = canvas.item(item).and_then(Control::like);
    let all = control.iter().flat_map(|it| it.fields);
    all.map(|(attribute, value)| (attribute.trim_start_matches('@'), *value)).collect()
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

/// Why a new box cannot be wired to this outlet.
fn obstacle(outlet: Option<&PortInfo>, new: &PortSignature) -> Option<String> {
    let reason = match new.inlets.first() {
        None => "has no inlets",
        Some(inlet) if !inlet.is_signal && outlet?.is_signal => "takes no signal",
        Some(_) => return None,
    };
    Some(format!("the new box is not wired: {} {reason}", new.label))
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
        return Ok(help(typed, canvas, controller));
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
        let item = reader.item(id)?;
        let (text, properties) =
            (tree.typed_text(subpatches, item), tree.properties(subpatches, item));
        let defaults = defaults(&canvas, item);
        return Ok(json!({ "text": text, "properties": properties, "defaults": defaults }));
    }
    let ports = canvas.all_ports();
    other_ports::add(&mut tree, &before, &path);
    let copy = |items: &[usize]| tree.copy(subpatches, &ports, items);
    if let Some(ids) = request.get("copy") {
        return Ok(json!({ "text": copy(&reader.items(ids)?)? }));
    }
    let mut edit = reader.edit(copy)?;
    let overwritten = note_overwritten(request, &edit, |item| tree.typed_text(subpatches, item));
    let mut edited = tree.apply(subpatches, &ports, &edit)?;
    if edited.text != text {
        files.save(controller, file, &edited.text, false)?;
    }
    // Only the new box can tell which ports it has.
    let new_ports = || {
        let built = newest(controller);
        WrittenCanvas::of(&built, &before.path_in(&built, &path))?.ports(*edited.items.first()?)
    };
    let second = match &mut edit {
        Edit::Retype { ports: slot, .. } => {
            *slot = new_ports();
            Some(tree.apply(subpatches, &ports, &edit)?)
        }
        Edit::Put { source: source @ Some(_), .. } => {
            let outlet = source.take().and_then(|item| ports.get(item)?.as_ref()?.outlets.first());
            let obstacle = new_ports().and_then(|new| obstacle(outlet, &new));
            let unwired = |note| {
                Ok::<_, String>(Edited {
                    notes: vec![note],
                    ..tree.apply(subpatches, &ports, &edit)?
                })
            };
            obstacle.map(unwired).transpose()?
        }
        _ => None,
    };
    if let Some(second) = second
        && std::mem::replace(&mut edited, second).text != edited.text
    {
        controller.withdraw_refusal();
        files.save(controller, file, &edited.text, true)?;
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
