//! Makes boxes and wires from a document. A box that fails is reported, and the rest is built.

use crate::id::Origin;
use crate::model::{BuildContext, Node, NodeContext};
use crate::parts::budget::BOX_WORK;
use crate::parts::canvas::Canvas;
use rustc_hash::FxHashSet;
use santoor_files as files;
use santoor_patch::atom::Symbol;
use santoor_patch::{self as patch, Document, Item, Severity, Wire};
use santoor_patch::{Format, Record};
use std::path::{Path, PathBuf};

/// What making a wire counts as at a checkpoint.
const WIRE_WORK: usize = 16;

/// Fills one canvas.
pub(crate) struct Builder<'a> {
    /// The box that the canvas belongs to, or that speaks for it.
    pub cx: NodeContext<'a>,
    pub canvas: &'a Canvas,
    pub file: Symbol,
}

impl<'a> Builder<'a> {
    fn error(&self, line: u32, message: impl std::fmt::Display) {
        self.report(Severity::Error, line, message);
    }

    fn report(&self, severity: Severity, line: u32, message: impl std::fmt::Display) {
        self.cx.world.report(
            severity,
            Origin { file: self.file, line, label: Symbol::EMPTY },
            message,
        );
    }

    pub(super) fn fill_file(&mut self, document: &Document) {
        for skipped in &document.skipped {
            self.error(skipped.span.line, &skipped.message);
        }
        // A template's name may have the file's own `$0` or arguments.
        let node = self.canvas.receiver(self.cx.world).unwrap_or(self.cx.node);
        let inside = NodeContext { node, ..self.cx };
        for template in &document.templates {
            let atom = |word| inside.expand_in_canvas(inside.atom(word));
            let atoms: Vec<_> = template.words.iter().map(atom).collect();
            if let Err(error) = BuildContext::new(self.cx)
                .create(self.cx.world.registry.builtins.syntax.template, &atoms)
            {
                self.error(template.span.line, error);
            }
        }
        self.fill(&document.root);
    }

    pub(super) fn fill(&mut self, source: &patch::Canvas) {
        source.declarations.iter().for_each(|flags| self.declare(flags));
        let made = source.items.iter().take_while(|item| self.add(item).is_some()).count();
        if made < source.items.len() {
            self.cx.world.host().report_full();
        }
        self.canvas.sort_ports(self.cx.world);
        let mut joined = FxHashSet::default();
        let is_left_out = |end: usize| (made..source.items.len()).contains(&end);
        for wire in
            source.wires.iter().filter(|wire| !is_left_out(wire.from) && !is_left_out(wire.to))
        {
            self.cx.world.checkpoint(WIRE_WORK);
            if let Err(error) = self.connect(source, wire, &mut joined) {
                let is_pd =
                    Format::of(Path::new(self.cx.text(self.file).as_str())) != Some(Format::Wire);
                let Wire { from, to, span, .. } = wire;
                let record = match wire.numbers().filter(|_| is_pd) {
                    Some((outlet, inlet)) => format!(" `connect {from} {outlet} {to} {inlet}`"),
                    None => String::new(),
                };
                self.error(span.line, format_args!("cannot make the wire{record}: {error}"));
            }
        }
    }

    pub fn declare(&self, flags: &Record) {
        let scope = self.canvas.scope.as_ref().unwrap_or_else(|| self.cx.scope());
        for pair in flags.words.windows(2) {
            if let (Some("-path" | "-stdpath"), Some(folder)) = (pair[0].symbol(), pair[1].symbol())
            {
                let roots = self.cx.world.settings.search_paths.iter().map(PathBuf::as_path);
                let mut places = std::iter::once(scope.folder())
                    .chain(roots)
                    .map(|root| files::resolve(root, folder));
                let found =
                    self.cx.world.offload(|| places.find(|place| files::vfs::is_folder(place)));
                let mut declared = scope.declared.borrow_mut();
                let new = found.filter(|folder| !declared.contains(folder));
                declared.extend(new);
            } else if let (Some("-lib" | "-stdlib"), Some(name)) =
                (pair[0].symbol(), pair[1].symbol())
            {
                let node = self.canvas.receiver(self.cx.world).unwrap_or(self.cx.node);
                if let Err(reason) = (NodeContext { node, ..self.cx }).declare_library(name) {
                    self.report(Severity::Warning, flags.span.line, reason);
                }
            }
        }
    }

    /// `None` when the patch has no room for another box.
    pub fn add(&mut self, item: &Item) -> Option<&'a Node> {
        let world = Some(self.cx.world).filter(|world| !world.is_out_of_memory())?;
        let origin =
            Origin { file: self.file, line: item.span.line, label: self.cx.intern(&item.label()) };
        let name = item.name.as_ref().map(|name| self.cx.intern(name));
        let node = world
            .graph
            .add_node(|id| Node::new(id, self.canvas.id, origin, item.position).named(name))?;
        self.canvas.boxes.borrow_mut().push(node.id);
        let node_cx = NodeContext { world, node };
        let mut build_cx = BuildContext::new(node_cx);
        node.is_being_made.set(true);
        if let Some(object) = build_cx.make(item) {
            build_cx.install(object);
        }
        node.is_being_made.set(false);
        world.graph.note_edit();
        for record in item.saved.iter().filter(|_| world.loader.restores) {
            let atoms: Vec<_> = record.iter().map(|word| node_cx.atom(word)).collect();
            world.cascade(node, || {
                node.object().map_or((), |object| node_cx.enter(|cx| object.restore(cx, &atoms)))
            });
        }
        world.checkpoint(BOX_WORK);
        Some(node)
    }
}
