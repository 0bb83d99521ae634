//! Makes random edits to one file, and checks each against a model that shares no code with the editor.

mod classes;
mod generate;
mod graph;
mod model;
mod untouched;

pub use classes::Classes;
use generate::Generator;
use graph::Graph;
use santoor_patch::{Document, Format, pd, wire};
use santoor_syntax::{Change, Edit, Tree, encode_like};

/// Why a wrap may be refused. Any other refusal is a fault.
const REFUSALS: [&str; 2] = ["makes a loop", "are not known"];

pub struct Trial<'a> {
    format: Format,
    /// The file, as the edits so far have left it.
    pub bytes: Vec<u8>,
    classes: &'a Classes,
    random: fastrand::Rng,
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn read(format: Format, text: &str) -> Result<Document, String> {
    match format {
        Format::Pd => pd::read(text).map_err(|error| error.message),
        Format::Wire => wire::read(text).map_err(|errors| errors[0].message.clone()),
    }
}

fn kind(edit: &Edit) -> String {
    format!("{edit:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

impl<'a> Trial<'a> {
    pub fn new(format: Format, bytes: Vec<u8>, classes: &'a Classes, seed: u64) -> Self {
        Self { format, bytes, classes, random: fastrand::Rng::with_seed(seed) }
    }

    /// Gives the kind of each edit that was made.
    pub fn run(&mut self, edits: usize) -> Result<Vec<String>, String> {
        let (original, mut changes, mut kinds) = (self.bytes.clone(), Vec::new(), Vec::new());
        for _ in 0..edits {
            let before = self.bytes.clone();
            kinds.extend(self.edit()?);
            changes.push(Change::between(&before, &self.bytes));
        }
        let undone = changes
            .iter()
            .rev()
            .try_fold(self.bytes.clone(), |bytes, it| it.inverse().apply(&bytes));
        if undone == Some(original) { Ok(kinds) } else { Err("undoing gives other bytes".into()) }
    }

    fn tree(&self, format: Format, text: &str) -> Result<(Tree, Graph), String> {
        let (mut tree, graph) =
            (Tree::parse(format, text)?, Graph::of(&read(format, text)?.root, self.classes));
        for path in graph.paths() {
            tree.add_ports(&path, graph.at(&path).ports());
        }
        Ok((tree, graph))
    }

    fn edit(&mut self) -> Result<Option<String>, String> {
        let text = decode(&self.bytes);
        let (tree, graph) = self.tree(self.format, &text)?;
        if encode_like(&self.bytes, &tree.text()) != self.bytes {
            return Err("reading and writing gives other bytes".into());
        }
        let mut generator = Generator {
            random: self.random.fork(),
            classes: self.classes,
            format: self.format,
            tree: &tree,
        };
        let mut step = generator.step(&graph)?;
        if let Edit::Paste { text, .. } = &mut step.edit
            && step.crosses_formats
        {
            *text = self.in_other_format(text)?;
        }
        let context = |fault: String| {
            format!("{fault}\nat {:?} on canvas {:?} of\n{text}", step.edit, step.path)
        };
        let edited = match tree.apply(&step.path, &graph.at(&step.path).ports(), &step.edit) {
            Err(error) if REFUSALS.iter().any(|it| error.contains(it)) => return Ok(None),
            edited => edited.map_err(context)?,
        };
        let context = |fault: String| format!("{}\nwhich gives\n{}", context(fault), edited.text);
        let (new_tree, found) = self.tree(self.format, &edited.text).map_err(context)?;
        model::check(&graph, &step, self.format, &edited, (&new_tree, &found)).map_err(context)?;
        let bytes = encode_like(&self.bytes, &edited.text);
        if decode(&bytes) != edited.text {
            return Err(context("the bytes do not spell the text".into()));
        }
        let kept =
            untouched::check(self.format, [&text, &edited.text], &graph, &step).map_err(context)?;
        // Stray bytes would come back as the three of a replacement character.
        let spelled =
            |bytes: &[u8]| bytes.windows(3).filter(|it| *it == "\u{fffd}".as_bytes()).count();
        if kept.matches('\u{fffd}').count() + spelled(&bytes)
            > edited.text.matches('\u{fffd}').count() + spelled(&self.bytes)
        {
            return Err(context("stray bytes have changed".into()));
        }
        self.bytes = bytes;
        Ok(Some(kind(&step.edit)))
    }

    /// By way of an empty file of that format.
    fn in_other_format(&self, text: &str) -> Result<String, String> {
        let format = if self.format == Format::Pd { Format::Wire } else { Format::Pd };
        let paste = Edit::Paste { text: text.into(), offset: Default::default() };
        let edited = Tree::parse(format, "")?
            .apply(&[], &[], &paste)
            .map_err(|it| format!("{it}\nat pasting\n{text}"))?;
        let (tree, graph) = self.tree(format, &edited.text)?;
        tree.copy(&[], &graph.ports(), &edited.items)
    }
}
