//! Turns what a page does on the canvas into edits of the text.

use super::files::Files;
use santoor_engine::Controller;
use serde_json::Value as Json;

/// Gives the answer for the page.
pub fn handle(_request: &Json, _files: &mut Files, _controller: &mut Controller) -> Json {
    Json::Null
}
