//! What the client and the server tell each other at the start.

use lsp_types::Uri;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Client {
    pub folders: Vec<Uri>,
    pub shows_markdown: bool,
    pub watches_files: bool,
}

impl Client {
    /// Only these few are read, so that no quirk among a client's many other capabilities keeps the server from starting.
    pub fn of(params: &Value) -> Self {
        let listed = params["workspaceFolders"].as_array().into_iter().flatten();
        let mut folders = Vec::from_iter(listed.filter_map(|folder| folder["uri"].as_str()));
        folders.extend(params["rootUri"].as_str().filter(|_| folders.is_empty()));
        let able = &params["capabilities"];
        let formats = able["textDocument"]["hover"]["contentFormat"].as_array();
        Self {
            folders: folders.into_iter().map(|folder| Uri(folder.into())).collect(),
            shows_markdown: formats.is_some_and(|formats| formats.contains(&json!("markdown"))),
            watches_files: able["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"]
                == true,
        }
    }
}

pub fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "santoor", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": {} },
            "completionProvider": { "triggerCharacters": ["[", "{", ".", "@", "$", "/"] },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

/// Asks to be told when another program saves a patch.
pub fn watchers() -> Value {
    json!({ "registrations": [{
        "id": "patches",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": [{ "globPattern": "**/*.{wire,pd}" }] },
    }] })
}
