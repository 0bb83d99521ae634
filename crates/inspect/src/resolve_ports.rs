//! Reads a patch, and builds it without playing it to learn the ports of its boxes.

use rustc_hash::FxHashMap;
use santoor_engine::Settings;
use santoor_files as files;
use santoor_patch::atom::Word;
use santoor_patch::{
    self as patch, Arrow, Diagnostic, Document, Format, Item, ItemKind, Port, PortSignature,
    Resolved, Severity, Wire,
};
use santoor_runtime::structure::Subpatch;
use santoor_runtime::{Canvas, Node, World};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct ResolvedPatch {
    /// Every wire in it joins two boxes by numbered ports.
    pub document: Document,
    /// What was left out of it. That is a warning if Pd leaves it out too.
    pub diagnostics: Vec<Diagnostic>,
    /// The abstractions in use, at any depth, that Pd could not load for want of a `.pd` file.
    pub only_wire: BTreeSet<PathBuf>,
    /// What externals have posted while they were loaded and made.
    pub posted: Vec<String>,
}

pub fn resolve_ports(file: &Path, settings: &Settings) -> Result<ResolvedPatch, Diagnostic> {
    let world = crate::check::build(file, settings)?;
    let file = world.file();
    let mut document = files::read_patch(file)?;
    let mut resolver = PortResolver {
        world: &world,
        file,
        diagnostics: Vec::new(),
        abstractions: FxHashMap::default(),
    };
    for skipped in std::mem::take(&mut document.skipped) {
        resolver.report(Severity::Warning, skipped.span.line, &skipped.message);
    }
    resolver.canvas(&mut document.root, Some(world.root()));

    let scopes = world.nodes().flat_map(|node| node.canvases(&world).next()?.scope.as_ref());
    let mut only_wire = BTreeSet::from_iter(scopes.map(|scope| scope.file.clone()));
    only_wire.retain(|file| {
        Format::of(file) == Some(Format::Wire) && !file.with_extension("pd").exists()
    });
    let posted = crate::check::building::take_posted(&world);
    Ok(ResolvedPatch { document, diagnostics: resolver.diagnostics, only_wire, posted })
}

struct PortResolver<'a> {
    world: &'a World,
    file: &'a Path,
    diagnostics: Vec<Diagnostic>,
    abstractions: FxHashMap<PathBuf, Option<Arc<Document>>>,
}

impl PortResolver<'_> {
    fn report(&mut self, severity: Severity, line: u32, message: &str) {
        self.diagnostics.push(Diagnostic::new(severity, self.file, Some(line), message));
    }

    fn canvas(&mut self, written: &mut patch::Canvas, built: Option<&Canvas>) {
        let world = self.world;
        let nodes = Vec::from_iter(built.into_iter().flat_map(|built| built.nodes(world)));
        for (index, item) in written.items.iter_mut().enumerate() {
            let node = nodes.get(index).copied().filter(|node| node.object().is_some());
            item.resolved = node.map(|node| Box::new(self.find(node, item)));
            if let ItemKind::Subpatch(inside) = &mut item.kind {
                self.canvas(inside, node.and_then(|node| node.canvases(world).next()));
            }
        }
        for wire in std::mem::take(&mut written.wires) {
            match numbered(&wire, &written.items) {
                Ok(ports) => written.wires.extend(ports.into_iter().map(|(outlet, inlet)| {
                    Wire::numbered([wire.from, outlet, wire.to, inlet], wire.span)
                })),
                Err((severity, message)) => self.report(severity, wire.span.line, &message),
            }
        }
        for (item, node) in written.items.iter_mut().zip(nodes) {
            drop_shared_names(item, node, world);
        }
    }

    fn find(&mut self, node: &Node, item: &Item) -> Resolved {
        let scope = node.canvases(self.world).next().and_then(|inside| inside.scope.as_ref());
        let abstraction = scope.filter(|_| node.get::<Subpatch>().is_some()).and_then(|scope| {
            let read = || self.world.registry.read_patch(&scope.file).ok().map(Arc::new);
            self.abstractions.entry(scope.file.clone()).or_insert_with(read).clone()
        });
        let has_argument = item.words.iter().any(|word| matches!(word, Word::Dollar(1..)))
            || matches!(item.words.first(), Some(Word::DollarSymbol(_)));
        let is_fixed = scope.is_none() && !has_argument;
        Resolved { signature: node.port_signature(self.world, item), is_fixed, abstraction }
    }
}

/// The name of a port that the arguments can multiply, such as `item` of `[pack]`, tells a reader
/// less than its number.
fn drop_shared_names(item: &mut Item, node: &Node, world: &World) {
    let are_chosen = item.names_outlets_by_arguments()
        || !item.fields.is_empty()
        || node.canvases(world).next().is_some();
    let Some(resolved) = item.resolved.as_mut().filter(|_| !are_chosen) else { return };
    let inlets = resolved.signature.inlets.iter_mut().zip(&node.shape().inlets);
    for (port, (_, row)) in
        inlets.chain(resolved.signature.outlets.iter_mut().zip(&node.shape().outlets))
    {
        port.name.take_if(|_| row.counted);
    }
}

/// Makes a resolved canvas fit for Pd, where a message box drops a selector: one with `@fields` gets a `[list]`
/// before it, unless no selector can come.
pub fn spell_out_fields(canvas: &mut patch::Canvas) {
    let gives_no_selector = |item: &Item| match item.class() {
        Some("list") => item.words.get(1).and_then(Word::symbol) != Some("trim"),
        class => matches!(class, Some("pack" | "unpack" | "expr" | "f" | "float")),
    };
    let has_fields = |item: &Item| item.kind == ItemKind::Message && !item.fields.is_empty();
    let targets = BTreeSet::from_iter(canvas.wires.iter().filter_map(|wire| {
        let (source, target) = (canvas.items.get(wire.from)?, canvas.items.get(wire.to)?);
        (has_fields(target) && !gives_no_selector(source)).then_some(wire.to)
    }));
    // They come last, so that every other box keeps its number.
    let lists = FxHashMap::from_iter(targets.iter().copied().zip(canvas.items.len()..));
    for wire in &mut canvas.wires {
        wire.to = lists.get(&wire.to).copied().unwrap_or(wire.to);
    }
    for target in targets {
        let span = canvas.items[target].span;
        canvas.wires.push(Wire::numbered([canvas.items.len(), 0, target, 0], span));
        canvas.items.push(Item::new(ItemKind::Object, vec![Word::Symbol("list".into())], span));
    }
    for item in &mut canvas.items {
        item.fields.clear();
        if let ItemKind::Subpatch(inside) = &mut item.kind {
            spell_out_fields(inside);
        }
    }
}

type WireError = (Severity, String);

fn numbered(wire: &Wire, items: &[Item]) -> Result<Vec<(usize, usize)>, WireError> {
    let end = |index: usize| match items.get(index) {
        Some(item) if item.has_place() && item.kind != ItemKind::Comment => Ok(item),
        other => {
            let end = other.map_or_else(|| format!("box {index}, which is not there"), Item::label);
            Err((Severity::Warning, format!("a wire is left out, since it ends at {end}")))
        }
    };
    let ends = [end(wire.from)?, end(wire.to)?];
    if let Some(ports) = wire.numbers() {
        return Ok(vec![ports]);
    }
    // A box that is not known may still be wired by number.
    let (unknown, mut signatures) = (PortSignature::default(), Vec::new());
    for (item, port) in ends.into_iter().zip([&wire.outlet, &wire.inlet]) {
        let is_number = match port {
            Port::Number(_) => wire.arrow != Arrow::All,
            port => *port == Port::Unstated && wire.arrow == Arrow::Single,
        };
        let signature = item
            .resolved
            .as_ref()
            .map(|resolved| &resolved.signature)
            .or(is_number.then_some(&unknown));
        signatures.push(signature.ok_or_else(|| {
            let advice = "give --path or --externals, or wire it with `->` and port numbers";
            let label = item.label();
            (
                Severity::Error,
                format!("{label} cannot be made, so its ports are not known; {advice}"),
            )
        })?);
    }
    wire.resolve(signatures[0], signatures[1]).map_err(|message| (Severity::Error, message))
}
