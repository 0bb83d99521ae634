//! The texts that the client has open, and the URIs by which it knows files.

use crate::positions::{BYTE_ORDER_MARK, Lines};
use crate::uri;
use lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use santoor_language::{Location, Source, Workspace};
use santoor_patch::Format;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Document {
    pub lines: Lines,
    pub version: i32,
}

pub struct Documents {
    pub workspace: Workspace,
    /// By URI.
    pub open: BTreeMap<String, Document>,
    /// The workspace's, as the client spells them.
    folders: Vec<PathBuf>,
}

impl Documents {
    pub fn new(search_paths: &[PathBuf]) -> Self {
        Self { workspace: Workspace::new(search_paths), open: BTreeMap::new(), folders: Vec::new() }
    }

    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        let removed = Vec::from_iter(removed.iter().filter_map(uri::to_path));
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added.iter().filter_map(uri::to_path));
        self.workspace.set_folders(&self.folders);
    }

    pub fn begin(&mut self, TextDocumentItem { uri, text, version, .. }: TextDocumentItem) {
        // A text with no file finds abstractions as one in the workspace's folder does.
        let mut path = uri::to_path(&uri).unwrap_or_else(|| {
            let folder = self.folders.first().cloned().or_else(|| std::env::current_dir().ok());
            folder.unwrap_or_default().join(format!("<{}>", uri.0.replace(['/', '\\'], " ")))
        });
        if Format::of(&path).is_none() {
            let is_pd = text.trim_start_matches(BYTE_ORDER_MARK).starts_with("#N ");
            path.add_extension(if is_pd { "pd" } else { "wire" });
        }
        self.set(uri, &path, &text, version);
    }

    fn set(&mut self, uri: Uri, path: &Path, text: &str, version: i32) {
        let plain = text.strip_prefix(BYTE_ORDER_MARK);
        let source = self.workspace.open(path, plain.unwrap_or(text));
        let lines = Lines { source, has_mark: plain.is_some() };
        self.open.insert(uri.0, Document { lines, version });
    }

    pub fn change(&mut self, uri: Uri, version: i32, change: Change) -> Result<(), String> {
        let lines = self.lines(&uri)?;
        let text = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let [start, end] = [part.range.start, part.range.end].map(|it| lines.offset(it));
                let (mark, old) = (lines.has_mark.then_some(BYTE_ORDER_MARK), &lines.source.text);
                [&String::from_iter(mark), &old[..start], &part.text, &old[end.max(start)..]]
                    .concat()
            }
        };
        self.set(uri, &lines.source.path, &text, version);
        Ok(())
    }

    pub fn end(&mut self, uri: &Uri) {
        let Some(closed) = self.open.remove(&uri.0) else { return };
        self.workspace.close(&closed.lines.source);
        // The file may be open by another path too.
        if let Some((uri, other)) = self.holding(&closed.lines.source) {
            let (uri, version, source) = (uri.clone(), other.version, other.lines.source.clone());
            self.set(Uri(uri), &source.path, &source.text, version);
        }
    }

    pub fn lines(&self, uri: &Uri) -> Result<Lines, String> {
        let document = self.open.get(&uri.0).ok_or_else(|| format!("{} is not open", uri.0))?;
        Ok(document.lines.clone())
    }

    fn holding(&self, source: &Source) -> Option<(&String, &Document)> {
        let same = self.open.iter().filter(|(_, it)| it.lines.source.path == source.path);
        same.max_by_key(|(_, it)| std::ptr::eq(&*it.lines.source, source))
    }

    /// A file that is not open is reached through the client's own folders, which may be links.
    pub fn address(&self, source: &Rc<Source>) -> (Uri, Lines) {
        let open = self.holding(source);
        let has_mark = open.is_some_and(|(_, document)| document.lines.has_mark);
        let uri = open.map(|(uri, _)| Uri(uri.clone())).unwrap_or_else(|| {
            let files = self.open.keys().filter_map(|it| uri::to_path(&Uri(it.clone())));
            let mut folders = (self.folders.iter().cloned())
                .chain(files.filter_map(|file| Some(file.parent()?.to_owned())));
            let spelled = folders.find_map(|folder| {
                Some(folder.join(source.path.strip_prefix(folder.canonicalize().ok()?).ok()?))
            });
            uri::of_path(spelled.as_ref().unwrap_or(&source.path))
        });
        (uri, Lines { source: source.clone(), has_mark })
    }

    pub fn location(&self, place: &Location) -> lsp_types::Location {
        let (uri, lines) = self.address(&place.source);
        lsp_types::Location { uri, range: lines.range(&place.range) }
    }
}
