//! Makes boxes and wires from a document. A box that fails is reported, and the rest is built.

use crate::arena::Arena;
use crate::canvas::{Canvas, CanvasId, Connection, Scope};
use crate::class::{Object, PortKind};
use crate::context::{Context, Site};
use crate::loader::Library;
use crate::node::{Node, NodeId, Origin};
use crate::settings::Settings;
use crate::signal::Planner;
use crate::structure::{Mouth, Subpatch};
use crate::world::World;
use rustc_hash::FxHashSet;
use santoor_abstractions as embedded;
use santoor_files::bank::Samples;
use santoor_files::{self as files};
use santoor_patch::atom::{Atom, Symbol, Word};
use santoor_patch::{
    self as patch, Diagnostic, Document, Format, Item, ItemKind, Position, Record, Severity, Side,
    Wire, pd,
};
use std::ops::Deref;
use std::path::{Path, PathBuf};

/// The boxes that every patch has beside its own. They are on no canvas, and are made last.
const FIXTURES: &[&str] = &["#midi", "#parameters"];

impl World {
    /// Builds a patch, up to but not including loadbang.
    pub fn build(
        settings: Settings,
        library: Library,
        planner: Planner,
        file: &Path,
    ) -> Result<Box<Self>, Diagnostic> {
        settings.check_ranges().map_err(|reason| Diagnostic::error(file, None, reason))?;
        let world = Box::new(Self::new(settings, library, planner));
        let document = world.library.document(file)?;
        let scope = Scope::new(file, &[], world.library.dollar_zero(0));
        let name = world.symbols.borrow_mut().intern(&file.to_string_lossy()).unwrap_or_default();
        let origin = Origin { file: name, line: 0, label: Symbol::EMPTY };
        world.canvases.push(|id| Canvas::new(CanvasId(id), None, Some(scope), 0));
        world.nodes.push(|id| Node::new(NodeId(id), CanvasId(0), origin, 0));
        let mut creation = Creation::new(world.host());
        let host = creation.create("#pd", &[]);
        creation.give_mouth(world.root(), &file.file_name().unwrap_or_default().to_string_lossy());
        creation.install(host);
        world.host().watch(file);
        Builder { site: world.host(), canvas: world.root(), file: name }.fill_file(document);
        world.add_fixtures();
        world.add_spy();
        Ok(world)
    }

    fn add_fixtures(&self) {
        let origin = self.host().node.origin;
        for class in FIXTURES {
            if let Some(node) =
                self.nodes.push(|id| Node::new(NodeId(id), CanvasId(0), origin, 0).fixture())
            {
                let mut creation = Creation::new(Site { world: self, node });
                let object = creation.create(class, &[]);
                creation.install(object);
            }
        }
    }
}

impl Scope {
    fn new(file: &Path, arguments: &[Atom], dollar_zero: u32) -> Self {
        Self {
            file: file.to_owned(),
            arguments: arguments.into(),
            dollar_zero,
            declared: Default::default(),
        }
    }
}

/// Fills one canvas.
pub(crate) struct Builder<'a> {
    /// The box that the canvas belongs to, or that speaks for it.
    pub site: Site<'a>,
    pub canvas: &'a Canvas,
    pub file: Symbol,
}

impl<'a> Builder<'a> {
    fn error(&self, line: u32, message: impl std::fmt::Display) {
        self.site.world.report(
            Severity::Error,
            Origin { file: self.file, line, label: Symbol::EMPTY },
            message,
        );
    }

    fn fill_file(&mut self, document: &Document) {
        for skipped in &document.skipped {
            self.error(skipped.span.line, &skipped.message);
        }
        for template in &document.templates {
            let atoms: Vec<_> = template.words.iter().map(|word| self.site.atom(word)).collect();
            if let Err(problem) = Creation::new(self.site).create("#struct", &atoms) {
                self.error(template.span.line, problem);
            }
        }
        self.fill(&document.root);
    }

    fn fill(&mut self, source: &patch::Canvas) {
        source.declarations.iter().for_each(|flags| self.declare(flags));
        let made = source.items.iter().take_while(|item| self.add(item).is_some()).count();
        if made < source.items.len() {
            self.site.world.host().report_full();
        }
        self.canvas.sort_ports(self.site.world);
        let mut joined = FxHashSet::default();
        let is_left_out = |end: usize| (made..source.items.len()).contains(&end);
        for wire in
            source.wires.iter().filter(|wire| !is_left_out(wire.from) && !is_left_out(wire.to))
        {
            if let Err(problem) = self.connect(source, wire, &mut joined) {
                let is_pd =
                    Format::of(Path::new(self.site.text(self.file).as_str())) != Some(Format::Wire);
                let Wire { from, to, span, .. } = wire;
                let record = match wire.numbers().filter(|_| is_pd) {
                    Some((outlet, inlet)) => format!(" `connect {from} {outlet} {to} {inlet}`"),
                    None => String::new(),
                };
                self.error(span.line, format_args!("cannot make the wire{record}: {problem}"));
            }
        }
    }

    pub fn declare(&self, flags: &Record) {
        let scope = self.canvas.scope.as_ref().unwrap_or_else(|| self.site.scope());
        for pair in flags.words.windows(2) {
            if let (Some("-path" | "-stdpath"), Some(folder)) = (pair[0].symbol(), pair[1].symbol())
            {
                let roots = self.site.world.settings.search_paths.iter().map(PathBuf::as_path);
                let mut places =
                    std::iter::once(scope.folder()).chain(roots).map(|root| root.join(folder));
                scope
                    .declared
                    .borrow_mut()
                    .extend(places.find(|place| files::vfs::is_folder(place)));
            }
        }
    }

    /// `None` when the patch has no room for another box.
    pub fn add(&mut self, item: &Item) -> Option<&'a Node> {
        let world = Some(self.site.world).filter(|world| !world.is_out_of_memory())?;
        let origin = Origin {
            file: self.file,
            line: item.span.line,
            label: self.site.intern(&item.label()),
        };
        let name = item.name.as_ref().map(|name| self.site.intern(name));
        let node = world.nodes.push(|id| {
            Node::new(NodeId(id), self.canvas.id, origin, item.position.x).named(name)
        })?;
        self.canvas.boxes.borrow_mut().push(node.id);
        let site = Site { world, node };
        let mut creation = Creation::new(site);
        if let Some(object) = creation.make(item) {
            creation.install(object);
        }
        for record in item.saved.iter().filter(|_| world.library.restores) {
            let atoms: Vec<_> = record.iter().map(|word| site.atom(word)).collect();
            world.cascade(node, || {
                node.object().map_or((), |object| object.restore(&mut Context::new(site), &atoms))
            });
        }
        Some(node)
    }

    pub fn box_at(&self, index: usize) -> Result<&'a Node, String> {
        let boxes = self.canvas.boxes.borrow();
        boxes.get(index).and_then(|&id| self.site.world.node(id)).ok_or_else(|| {
            format!("there is no box {index}; this canvas has {}, counted from 0", boxes.len())
        })
    }

    fn connect(
        &self,
        written: &patch::Canvas,
        wire: &Wire,
        made: &mut FxHashSet<Connection>,
    ) -> Result<(), String> {
        let (world, &Wire { from, to, .. }) = (self.site.world, wire);
        let (source, target) = (self.box_at(from)?, self.box_at(to)?);
        let label = |node: &Node| self.site.text(node.origin.label);
        // A box that failed has been reported, and its wires would only say the same again.
        if [source, target]
            .iter()
            .any(|node| node.object().is_none() && label(node).starts_with('['))
        {
            return Ok(());
        }
        if let Some(ports) = wire.numbers() {
            return self.join([(from, source), (to, target)], ports, made);
        }
        let face = |node: &Node, index: usize| {
            node.face(world, &written.items[index.min(written.items.len() - 1)])
        };
        let pairs = wire.resolve(&face(source, from), &face(target, to))?;
        pairs
            .into_iter()
            .try_for_each(|ports| self.join([(from, source), (to, target)], ports, made))
    }

    pub fn join(
        &self,
        [(from, source), (to, target)]: [(usize, &Node); 2],
        (outlet, inlet): (usize, usize),
        made: &mut FxHashSet<Connection>,
    ) -> Result<(), String> {
        let world = self.site.world;
        let label = |node: &Node| self.site.text(node.origin.label);
        let kind_of = |node: &Node, side: Side, number: usize| {
            let shape = node.shape();
            let ports = if side == Side::Inlet { &shape.inlets } else { &shape.outlets };
            let count = ports.iter().take_while(|(kind, _)| !kind.is_hidden()).count();
            ports[..count].get(number).map(|(kind, _)| *kind).ok_or_else(|| {
                let advice = match count {
                    0 => "remove the wire".into(),
                    1 => format!("its only {side} is 0"),
                    _ => format!("its {side}s are 0 to {}", count - 1),
                };
                format!("{} has no {side} {number}, counted from 0; {advice}", label(node))
            })
        };
        let is_signal = kind_of(source, Side::Outlet, outlet)?.is_signal();
        let in_kind = kind_of(target, Side::Inlet, inlet)?;
        if is_signal && !in_kind.is_signal() {
            let (source, declared) = (label(source), target.shape().inlets[inlet].1.kind);
            let advice = match declared {
                PortKind::Signal => "without its argument the box takes a signal there",
                _ if target.canvases(world).next().is_some() => "make that an [inlet~] inside",
                _ => "[snapshot~] or [env~] makes numbers of a signal",
            };
            return Err(format!(
                "{source} gives a signal, but inlet {inlet} of {} takes only messages; {advice}",
                label(target)
            ));
        }
        let connection = Connection { from, outlet, to, inlet, is_signal };
        if !made.insert(connection) {
            return Err("these ports are wired already; remove one of the wires".into());
        }
        self.canvas.connections.borrow_mut().push(connection);
        if !is_signal {
            let (source, outlet) = source.through_port(world, outlet, |canvas| &canvas.outlets);
            let (target, inlet) = target.through_port(world, inlet, |canvas| &canvas.inlets);
            target.steerable.set(true);
            world
                .add_wire(source, outlet, target.id, inlet)
                .ok_or("the patch is over the limit on wires")?;
        }
        Ok(())
    }
}

/// Handed to a class's constructor.
pub struct Creation<'a> {
    site: Site<'a>,
    /// Which of the class's names the box was made by.
    pub name: &'static str,
    pub position: Position,
    levels: Vec<(usize, f32)>,
}

impl<'a> Deref for Creation<'a> {
    type Target = Site<'a>;

    fn deref(&self) -> &Site<'a> {
        &self.site
    }
}

type Made = Result<Box<dyn Object>, String>;

impl<'a> Creation<'a> {
    pub(crate) fn new(site: Site<'a>) -> Self {
        Self { site, name: "", position: Position::default(), levels: Vec::new() }
    }

    /// What a signal or level inlet reads as until it gets a float. Otherwise that is 0.
    pub fn start_level(&mut self, inlet: usize, value: f32) {
        self.levels.push((inlet, value));
    }

    pub fn samples(&self) -> Samples {
        self.world.library.lineage.borrow().samples.clone()
    }

    /// `None` for what has no behaviour.
    fn make(&mut self, item: &Item) -> Option<Made> {
        self.position = item.position;
        let class = match &item.kind {
            ItemKind::Comment => return None,
            ItemKind::Scalar => "#scalar",
            ItemKind::Subpatch(source) => {
                return Some(self.subpatch(source, &self.expanded(&item.words)));
            }
            ItemKind::Message => {
                let atoms: Vec<_> = item.words.iter().map(|word| self.atom(word)).collect();
                return Some(self.create("#message", &atoms));
            }
            ItemKind::Object => return self.object(&self.expanded(&item.words)),
            ItemKind::NumberBox => "#floatatom",
            ItemKind::SymbolBox => "#symbolatom",
            ItemKind::ListBox => "#listbox",
            ItemKind::Array => "#array",
        };
        Some(self.create(class, &self.expanded(&item.words)))
    }

    fn expanded(&self, words: &[Word]) -> Vec<Atom> {
        words.iter().map(|word| self.expand_in_canvas(self.atom(word))).collect()
    }

    fn object(&mut self, atoms: &[Atom]) -> Option<Made> {
        let Atom::Symbol(first) = *atoms.first()? else {
            return Some(self.create(if atoms.len() > 1 { "pack" } else { "float" }, atoms));
        };
        let name = self.text(first).to_string();
        let two_words = atoms
            .get(1)
            .and_then(|second| second.symbol())
            .map(|second| format!("{name} {}", self.text(second)));
        let is_class = |name: &str| {
            !name.starts_with('#') && self.world.library.registry.get(Symbol::of(name)).is_some()
        };
        Some(match two_words {
            Some(two_words) if is_class(&two_words) => self.create(&two_words, &atoms[2..]),
            _ if is_class(&name) && !self.is_overridden(&name) => self.create(&name, &atoms[1..]),
            _ => self.find_abstraction(&name).and_then(|file| {
                let canvas = self.instantiate(&file, &atoms[1..])?;
                Ok(Box::new(Subpatch::around(self.world, canvas)) as Box<dyn Object>)
            }),
        })
    }

    fn create(&mut self, name: &str, atoms: &[Atom]) -> Made {
        let (name, class) = self
            .world
            .library
            .registry
            .get(Symbol::of(name))
            .ok_or("santoor has no such object")?;
        self.name = name;
        (class.create)(self, atoms)
    }

    pub(crate) fn install(self, object: Made) {
        let (world, node) = (self.world, self.node);
        match object {
            Ok(object) => node.install(object),
            Err(reason) => return self.error(reason),
        }
        let inlets = &node.shape().inlets;
        if inlets.iter().any(|(kind, _)| kind.has_level()) {
            let first = world.levels.add(inlets.len());
            node.first_level.set(Some(first as u32));
        }
        for &(inlet, value) in &self.levels {
            self.set_level(inlet, value);
        }
    }

    fn is_overridden(&self, class: &str) -> bool {
        self.world.library.registry.yields(class) && self.find_on_disk(class).is_some()
    }

    /// An embedded abstraction sees no files, so that it sounds the same in every project.
    fn find_on_disk(&self, name: &str) -> Option<PathBuf> {
        let user = Some(&self.scope().file).filter(|file| embedded::text(file).is_none())?;
        files::find_abstraction(&self.search_folders(), name, user)
    }

    pub(crate) fn find_abstraction(&self, name: &str) -> Result<PathBuf, String> {
        let embedded = || embedded::find(name, &self.scope().file);
        self.find_on_disk(name).or_else(embedded).ok_or_else(|| {
            format!("there is no object `{name}` and no file {name}.pd or {name}.wire; check the spelling, or add its folder with --path")
        })
    }

    /// Builds one instance of an abstraction inside this box.
    pub(crate) fn instantiate(
        &mut self,
        file: &Path,
        arguments: &[Atom],
    ) -> Result<&'a Canvas, String> {
        // Compared as real paths, because `./` in a name makes the path longer at each level.
        let real = |path: &Path| files::vfs::real_path(path).unwrap_or(path.into());
        let is_same =
            |other: &Path| other.file_name() == file.file_name() && real(other) == real(file);
        if self
            .enclosing()
            .filter_map(|canvas| canvas.scope.as_ref())
            .any(|scope| is_same(&scope.file))
        {
            return Err(format!("the abstraction {} contains itself", file.display()));
        }
        self.load_file(file, arguments, Some(self.node.canvas))
    }

    pub(crate) fn load_file(
        &self,
        file: &Path,
        arguments: &[Atom],
        parent: Option<CanvasId>,
    ) -> Result<&'a Canvas, String> {
        self.watch(file);
        let library = &self.site.world.library;
        let document =
            library.document(file).map_err(|problem| format!("cannot load it: {problem}"))?;
        let path_key = self.path_key();
        let scope = Scope::new(file, arguments, library.dollar_zero(path_key));
        let canvas = self.new_canvas(parent, Some(scope), path_key)?;
        self.give_mouth(canvas, &file.file_name().unwrap_or_default().to_string_lossy());
        let file = self.intern(&file.to_string_lossy());
        Builder { site: self.site, canvas, file }.fill_file(document);
        Ok(canvas)
    }

    fn subpatch(&mut self, source: &patch::Canvas, words: &[Atom]) -> Made {
        let canvas = self.empty_subpatch(words.get(1).copied())?;
        Builder { site: self.site, canvas, file: self.node.origin.file }.fill(source);
        Ok(Box::new(Subpatch::around(self.world, canvas)))
    }

    pub(crate) fn empty_subpatch(&self, name: Option<Atom>) -> Result<&'a Canvas, String> {
        let canvas = self.new_canvas(Some(self.node.canvas), None, self.path_key())?;
        match name {
            Some(Atom::Symbol(name)) => self.give_mouth(canvas, &self.text(name)),
            name => self.give_mouth(canvas, &self.show(name.as_slice()).to_string()),
        }
        Ok(canvas)
    }

    fn give_mouth(&self, canvas: &Canvas, name: &str) {
        let node = self.add_aide(canvas, Box::new(Mouth::nameless()));
        if let Some((node, mouth)) = node.and_then(|node| Some((node, node.get::<Mouth>()?))) {
            canvas.mouth.set(Some(node.id));
            mouth.rename(&Site { node, ..self.site }, self.intern(name));
        }
    }

    fn path_key(&self) -> u64 {
        let identity = self.node.name.unwrap_or(self.node.origin.label);
        self.world.library.path_key(self.canvas().path_key, identity)
    }

    fn new_canvas(
        &self,
        parent: Option<CanvasId>,
        scope: Option<Scope>,
        path_key: u64,
    ) -> Result<&'a Canvas, String> {
        if self.enclosing().count() >= pd::MAX_NESTING {
            return Err(format!(
                "subpatches and abstractions are nested beyond the limit of {}",
                pd::MAX_NESTING
            ));
        }
        let canvas =
            self.site.world.canvases.push(|id| Canvas::new(CanvasId(id), parent, scope, path_key));
        canvas.ok_or_else(|| {
            format!("the patch is over the limit of {} canvases", Arena::<Canvas>::CAPACITY)
        })
    }
}
