//! Answers the requests about a document.

use crate::client::Client;
use crate::documents::Documents;
use crate::positions::Lines;
use lsp_types::{
    BaseSymbolInformation, CompletionItem, CompletionItemKind, CompletionList, CompletionParams,
    DefinitionParams, DocumentFormattingParams, DocumentSymbolParams, Hover, HoverParams, Location,
    MarkupContent, MarkupKind, PrepareRenameParams, Range, ReferenceParams, RenameParams,
    SymbolInformation, SymbolKind, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use santoor_language::{self as language, CompletionKind};
use santoor_patch::Format;
use std::collections::HashMap;

/// The reason for a failure is for the user.
type Answer<T> = Result<T, String>;

pub struct Requests<'a> {
    pub documents: &'a mut Documents,
    pub client: &'a Client,
    /// For the user to read after the answer.
    pub warning: Option<String>,
}

impl Requests<'_> {
    fn cursor(&self, at: &TextDocumentPositionParams) -> Answer<(Lines, usize)> {
        let lines = self.documents.lines(&at.text_document.uri)?;
        let offset = lines.offset(at.position);
        Ok((lines, offset))
    }

    /// Not every client tells of changes on the disk, and a place in an old text would be wrong.
    fn cursor_afresh(&mut self, at: &TextDocumentPositionParams) -> Answer<(Lines, usize)> {
        self.documents.workspace.refresh();
        self.cursor(at)
    }

    pub fn completion(&mut self, params: CompletionParams) -> Answer<CompletionList> {
        let (lines, offset) = self.cursor(&params.text_document_position_params)?;
        let found = self.documents.workspace.complete(&lines.source, offset);
        let range = lines.range(&found.replaced);
        let items = found.items.into_iter().enumerate().map(|(rank, it)| CompletionItem {
            kind: Some(match it.kind {
                CompletionKind::Class => CompletionItemKind::Class,
                CompletionKind::Box => CompletionItemKind::Variable,
                CompletionKind::Port => CompletionItemKind::Field,
                CompletionKind::Message => CompletionItemKind::Method,
                CompletionKind::Attribute => CompletionItemKind::Property,
                CompletionKind::Name => CompletionItemKind::Reference,
                CompletionKind::Keyword => CompletionItemKind::Keyword,
            }),
            detail: Some(it.summary),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(TextEdit { range, new_text: it.word.clone() }.into()),
            label: it.word,
            ..CompletionItem::default()
        });
        // The next letter may bring others, as the `/` after the name of a folder does.
        Ok(CompletionList {
            is_incomplete: true,
            items: items.collect(),
            ..CompletionList::default()
        })
    }

    pub fn hover(&mut self, params: HoverParams) -> Answer<Option<Hover>> {
        let (lines, offset) = self.cursor(&params.text_document_position_params)?;
        Ok(self.documents.workspace.hover(&lines.source, offset).map(|(range, text)| {
            // A comment cannot close a fence that is longer than its own backticks.
            let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(3.max(longest + 1));
            let (kind, value) = match self.client.shows_markdown {
                true => (MarkupKind::Markdown, format!("{fence}text\n{text}\n{fence}")),
                false => (MarkupKind::PlainText, text),
            };
            Hover {
                contents: MarkupContent { kind, value }.into(),
                range: Some(lines.range(&range)),
            }
        }))
    }

    pub fn definition(&mut self, params: DefinitionParams) -> Answer<Vec<Location>> {
        let (lines, offset) = self.cursor_afresh(&params.text_document_position_params)?;
        let found = self.documents.workspace.references(&lines.source, offset);
        Ok(found.definitions.iter().map(|place| self.documents.location(place)).collect())
    }

    pub fn references(&mut self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let (lines, offset) = self.cursor_afresh(&params.text_document_position_params)?;
        let found = self.documents.workspace.references(&lines.source, offset);
        let definitions = found.definitions.iter().filter(|_| params.context.include_declaration);
        Ok(definitions.chain(&found.uses).map(|place| self.documents.location(place)).collect())
    }

    pub fn prepare_rename(&mut self, params: PrepareRenameParams) -> Answer<Range> {
        let (lines, offset) = self.cursor_afresh(&params.text_document_position_params)?;
        Ok(lines.range(&self.documents.workspace.prepare_rename(&lines.source, offset)?))
    }

    pub fn rename(&mut self, params: RenameParams) -> Answer<WorkspaceEdit> {
        let (lines, offset) = self.cursor_afresh(&params.text_document_position_params)?;
        let renaming = self.documents.workspace.rename(&lines.source, offset, &params.new_name)?;
        let mut changes = HashMap::<_, Vec<_>>::new();
        for (place, new_text) in renaming.edits {
            let Location { uri, range } = self.documents.location(&place);
            changes.entry(uri).or_default().push(TextEdit { range, new_text });
        }
        if !renaming.warnings.is_empty() {
            self.warning = Some(format!("Renamed, but {}.", renaming.warnings.join(". Also, ")));
        }
        Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
    }

    pub fn symbols(&mut self, params: DocumentSymbolParams) -> Answer<Vec<SymbolInformation>> {
        let uri = params.text_document.uri;
        let lines = self.documents.lines(&uri)?;
        let symbols = language::symbols(&lines.source).into_iter().map(|it| {
            let kind = match it.kind {
                language::SymbolKind::Box => SymbolKind::Object,
                language::SymbolKind::Port => SymbolKind::Field,
                language::SymbolKind::Array => SymbolKind::Array,
                language::SymbolKind::Subpatch => SymbolKind::Module,
            };
            let base = BaseSymbolInformation {
                name: it.name,
                kind,
                tags: None,
                container_name: it.container,
            };
            SymbolInformation::new(
                None,
                Location { uri: uri.clone(), range: lines.range(&it.range) },
                base,
            )
        });
        Ok(symbols.collect())
    }

    /// Only the lines that change are replaced, so that the cursor and marks stay.
    pub fn formatting(&mut self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        let lines = self.documents.lines(&params.text_document.uri)?;
        let source = &lines.source;
        if source.format() == Format::Pd {
            return Ok(Vec::new());
        }
        let tidy = santoor_syntax::format(&source.text).map_err(|errors| {
            let line = errors.first().map_or(1, |error| error.span.line);
            format!("line {line} has a syntax error, so the file is not formatted")
        })?;
        let ends = ['\r', '\n'];
        let (mut edits, mut start) = (Vec::new(), 0);
        for (old, new) in source.text.split(ends).zip(tidy.split(ends)) {
            let range = lines.range(&(start..start + old.len()));
            edits.extend((old != new).then(|| TextEdit { range, new_text: new.into() }));
            start += old.len() + 1;
        }
        Ok(edits)
    }
}
