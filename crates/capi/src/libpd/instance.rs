//! One instance of libpd: an empty patch that holds the open ones, and the host's receivers.

use super::atoms::Symbols;
use super::hooks::Mail;
use santoor_engine::{Settings, classes};
use santoor_files as files;
use santoor_patch::atom::value::Field;
use santoor_runtime::outbox::Direction;
use santoor_runtime::prelude::*;
use santoor_runtime::{Library, Lineage, World};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::path::Path;

const USUAL_RATE: u32 = 44_100;

pub struct Instance {
    pub settings: Settings,
    /// Made when it is first needed, and afresh after the last patch is closed, which frees its boxes.
    world: Option<Box<World>>,
    lineage: Lineage,
    is_dsp_on: bool,
    /// Each patch's first box, and each receiver's name and box, by their handles.
    patches: BTreeMap<u64, NodeId>,
    receivers: BTreeMap<u64, (String, Option<NodeId>)>,
    handles: u64,
    pub symbols: Symbols,
    /// The message that the host is putting together.
    pub draft: Vec<Atom>,
    pub mail: Mail,
    pub data: usize,
    pub free_data: Option<extern "C" fn(*mut c_void)>,
}

impl Instance {
    pub fn new() -> Self {
        Self {
            // As in libpd, nothing is dropped and a late disk is waited for.
            settings: Settings::default().with(|it| {
                it.sample_rate = USUAL_RATE;
                it.output_channels = 0;
                it.real_time = false;
            }),
            world: None,
            lineage: Lineage::default(),
            is_dsp_on: false,
            patches: BTreeMap::new(),
            receivers: BTreeMap::new(),
            handles: 0,
            symbols: Symbols::default(),
            draft: Vec::new(),
            mail: Mail::default(),
            data: 0,
            free_data: None,
        }
    }

    pub fn world(&mut self) -> Option<&mut World> {
        if self.world.is_none() {
            let (library, file) =
                (Library::new(classes::registry(), self.lineage.for_holder()), Path::new("libpd"));
            library.provide(file, Default::default());
            let settings = self.settings.clone().with(|it| it.output_channels = 1);
            let mut world = santoor_engine::build(settings, library, file).ok()?;
            world.set_audio(
                self.settings.sample_rate,
                self.settings.input_channels,
                self.settings.output_channels,
            );
            world.set_dsp(self.is_dsp_on);
            self.receivers
                .values_mut()
                .for_each(|(name, node)| *node = Listener::add(&world, name));
            self.world = Some(world);
        }
        self.world.as_deref_mut()
    }

    /// Moves what the patches have said to where the hooks take it from.
    pub fn collect_mail(&mut self) {
        if let Some(world) = &self.world {
            let mut outbox = world.outbox.borrow_mut();
            let length = outbox.pending().len();
            self.mail.sort(outbox.pending());
            outbox.consume(length);
        }
    }

    pub fn open(&mut self, file: &Path) -> Option<u64> {
        let folders = self.settings.search_paths.clone();
        let world = self.world()?;
        if let Err(problem) = files::read_patch(file) {
            world.host().relay(&problem);
            return None;
        }
        world
            .settings
            .write_paths
            .extend(file.parent().map(Path::to_owned).into_iter().chain(folders.clone()));
        world.settings.write_paths.sort();
        world.settings.write_paths.dedup();
        world.settings.search_paths = folders;
        let canvas = world.open_beside(file).map_err(|problem| world.host().error(problem)).ok()?;
        let mouth = canvas.mouth(world)?.id;
        self.handles += 1;
        self.patches.insert(self.handles, mouth);
        Some(self.handles)
    }

    fn site(&self, node: NodeId) -> Option<Site<'_>> {
        let world = self.world.as_ref()?;
        Some(Site { world, node: world.node(node)? })
    }

    pub fn dollar_zero(&self, patch: u64) -> Option<u32> {
        Some(self.site(*self.patches.get(&patch)?)?.scope().dollar_zero)
    }

    pub fn close(&mut self, patch: u64) -> Option<()> {
        let site = self.patches.remove(&patch).and_then(|mouth| self.site(mouth))?;
        site.world.cascade(site.node, || _ = site.close_guest());
        if site.world.guests().is_empty() {
            self.collect_mail();
            self.close_all();
        }
        Some(())
    }

    pub fn close_all(&mut self) {
        self.patches.clear();
        if let Some(world) = self.world.take() {
            self.lineage = world.library.lineage.borrow().after_closing();
            self.is_dsp_on = world.is_dsp_on();
        }
    }

    pub fn bind(&mut self, name: &str) -> Option<u64> {
        let node = Listener::add(self.world()?, name)?;
        self.handles += 1;
        self.receivers.insert(self.handles, (name.into(), Some(node)));
        Some(self.handles)
    }

    pub fn unbind(&mut self, receiver: u64) -> Option<()> {
        let (name, node) = self.receivers.remove(&receiver)?;
        self.site(node?).map(|site| site.unbind(Symbol::of(&name)))
    }
}

struct Listener(Symbol);

class! {
    /// A receiver of the host's.
    Listener as "#libpd" {
        new();
        inlets {
            /// Its name.
            name: Hidden {
                /// Goes to the host, with its selector first.
                anything(message: Message) => pass,
            }
        }
    }
}

impl Listener {
    fn new(_: &mut Creation) -> Self {
        Self(Symbol::EMPTY)
    }

    fn add(world: &World, name: &str) -> Option<NodeId> {
        let name = world.host().intern(name);
        let node = world.host().add_aide(world.root(), Box::new(Self(name)))?;
        Site { world, node }.bind(name, 0);
        Some(node.id)
    }

    fn pass(&self, cx: &mut Context, message: Message) {
        let (symbols, (first, rest)) = (cx.world.symbols.borrow(), message.as_list());
        let first = first.filter(|_| !matches!(message, Message::Other(..)));
        let field = |atom: &Atom| match *atom {
            Atom::Float(value) => Field::Number(value),
            other => Field::Symbol(symbols.text(other.symbol().unwrap_or_default())),
        };
        let selector = [message.selector().into()];
        let words = selector.iter().chain(&first).chain(rest).map(field);
        cx.world.report_event(Direction::Received, symbols.text(self.0), words);
    }
}
