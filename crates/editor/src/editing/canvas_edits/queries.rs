//! What a page asks about a box, with no change to it.

use santoor_engine::Controller;
use santoor_inspect::live::WrittenCanvas;
use santoor_patch::wire::Control;
use santoor_syntax::Tree;
use serde_json::{Value as Json, json};

pub fn help(typed: &str, canvas: Option<WrittenCanvas>, controller: &Controller) -> Json {
    let file = canvas.map_or(controller.file(), |it| it.file());
    let help = santoor_language::help_in_box(typed, file, controller.search_paths());
    let completions =
        Json::from_iter(help.completions.iter().map(|it| json!([it.word, it.summary])));
    json!({ "completions": completions, "reference": help.reference })
}

/// Its text and its properties, and what a control has for those that are not set.
pub fn inspect(tree: &Tree, canvas: &WrittenCanvas, item: usize) -> Json {
    let control = canvas.item(item).and_then(Control::like);
    let fields = control.iter().flat_map(|it| it.fields);
    let defaults = Json::from_iter(
        fields.map(|(attribute, value)| (attribute.trim_start_matches('@'), *value)),
    );
    let (text, properties) =
        (tree.typed_text(canvas.subpatches(), item), tree.properties(canvas.subpatches(), item));
    json!({ "text": text, "properties": properties, "defaults": defaults })
}
