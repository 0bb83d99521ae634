//! One instance of libpd: an empty patch that holds the open ones, and the host's receivers.

use super::atoms::Symbols;
use super::header::Header;
use super::pending_hooks::PendingHooks;
use santoor_engine::Instance;
use santoor_engine::{Settings, classes};
use santoor_files as files;
use santoor_patch::atom::value::ValueRef;
use santoor_runtime::prelude::*;
use santoor_runtime::report::Direction;
use santoor_runtime::{Loader, ReloadIdentity, World};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::path::Path;

const DEFAULT_RATE: u32 = 44_100;

pub struct PdInstance {
    pub header: Option<&'static Header>,
    pub settings: Settings,
    /// Made when it is first needed, and afresh after the last patch is closed, which frees its boxes.
    instance: Option<Instance>,
    identity: ReloadIdentity,
    is_dsp_on: bool,
    /// Each patch's first box, and each receiver's name and box, by their handles.
    patches: BTreeMap<u64, NodeId>,
    receivers: BTreeMap<u64, (String, Option<NodeId>)>,
    handles: u64,
    /// Those that the host has loaded by `sys_load_lib`.
    libraries: Vec<String>,
    pub symbols: Symbols,
    /// The message that the host is putting together.
    pub message_atoms: Vec<Atom>,
    pub pending: PendingHooks,
    /// The instance whose hooks it uses while it has none. Only the main instance has no such fallback.
    pub fallback_hook_owner: Option<u64>,
    pub data: usize,
    pub free_data: Option<extern "C" fn(*mut c_void)>,
}

impl PdInstance {
    pub fn has_patches(&self) -> bool {
        !self.patches.is_empty()
    }

    pub fn new() -> Self {
        Self {
            header: None,
            fallback_hook_owner: None,
            // As in libpd, nothing is dropped and a late disk is waited for.
            settings: Settings::default().with(|it| {
                it.sample_rate = DEFAULT_RATE;
                it.output_channels = 0;
                it.real_time = false;
            }),
            instance: None,
            identity: ReloadIdentity::default(),
            is_dsp_on: false,
            patches: BTreeMap::new(),
            receivers: BTreeMap::new(),
            handles: 0,
            libraries: Vec::new(),
            symbols: Symbols::default(),
            message_atoms: Vec::new(),
            pending: PendingHooks::default(),
            data: 0,
            free_data: None,
        }
    }

    pub fn instance(&mut self) -> Option<&mut Instance> {
        if self.instance.is_none() {
            let (loader, file) = (Loader::new(self.identity.for_holder()), Path::new("libpd"));
            loader.provide(file, Default::default());
            // Unlike any other host, libpd may have no output.
            let Settings { sample_rate, input_channels, output_channels, .. } = self.settings;
            let settings = self.settings.clone().with(|it| it.output_channels = 1);
            let mut world =
                santoor_engine::build(settings, classes::registry().into(), loader, file).ok()?;
            world.set_audio(sample_rate, input_channels, output_channels);
            world.set_dsp(self.is_dsp_on);
            self.receivers
                .values_mut()
                .for_each(|(name, node)| *node = HostReceiver::add(&world, name));
            self.instance = Some(Instance::new(world));
            for name in std::mem::take(&mut self.libraries) {
                self.load_library(&name);
            }
        }
        self.instance.as_mut()
    }

    pub fn world(&mut self) -> Option<&mut World> {
        self.instance().map(Instance::world_mut)
    }

    /// Moves what the patches have sent and printed into the queues of the hooks.
    pub fn collect_reports(&mut self) {
        if let Some(instance) = &self.instance {
            instance.world().outbox.borrow_mut().drain(|bytes| self.pending.enqueue(bytes));
        }
    }

    pub fn post(&mut self, line: &str) -> Option<()> {
        self.world().map(|world| world.outbox.borrow_mut().notice(line))
    }

    /// The patch, with the search path and the permission that the host has given since it was made.
    fn world_for_loading(&mut self) -> Option<&mut World> {
        let (folders, externals) = (self.settings.search_paths.clone(), self.settings.externals);
        let world = self.world()?;
        (world.settings.search_paths, world.settings.externals) = (folders, externals);
        Some(world)
    }

    pub fn load_library(&mut self, name: &str) -> Option<()> {
        let world = self.world_for_loading()?;
        let loaded = world.registry.externals?.load_library(&world.host(), name);
        loaded.map_err(|reason| world.host().error(reason)).ok()?;
        if !world.settings.libraries.iter().any(|known| known == name) {
            world.settings.libraries.push(name.into());
            self.libraries.push(name.into());
        }
        Some(())
    }

    pub fn open(&mut self, file: &Path) -> Option<u64> {
        let world = self.world_for_loading()?;
        let folders = world.settings.search_paths.clone();
        if let Err(error) = files::read_patch(file) {
            world.host().relay(&error);
            return None;
        }
        world
            .settings
            .write_paths
            .extend(file.parent().map(Path::to_owned).into_iter().chain(folders));
        world.settings.write_paths.sort();
        world.settings.write_paths.dedup();
        let canvas = world.open_beside(file).map_err(|error| world.host().error(error)).ok()?;
        let receiver = canvas.receiver(world)?.id;
        self.handles += 1;
        self.patches.insert(self.handles, receiver);
        Some(self.handles)
    }

    fn context(&self, node: NodeId) -> Option<NodeContext<'_>> {
        let world = self.instance.as_ref()?.world();
        Some(NodeContext { world, node: world.node(node)? })
    }

    pub fn dollar_zero(&self, patch: u64) -> Option<u32> {
        Some(self.context(*self.patches.get(&patch)?)?.scope().dollar_zero)
    }

    pub fn close(&mut self, patch: u64) -> Option<()> {
        let cx = self.patches.remove(&patch).and_then(|receiver| self.context(receiver))?;
        cx.world.cascade(cx.node, || _ = cx.close_patch());
        if cx.world.opened_patches().is_empty() {
            self.collect_reports();
            self.close_all();
        }
        Some(())
    }

    pub fn close_all(&mut self) {
        self.patches.clear();
        if let Some(instance) = self.instance.take() {
            let world = instance.world();
            self.identity = world.loader.identity.borrow().after_closing();
            self.is_dsp_on = world.is_dsp_on();
        }
    }

    pub fn bind(&mut self, name: &str) -> Option<u64> {
        let node = HostReceiver::add(self.world()?, name)?;
        self.handles += 1;
        self.receivers.insert(self.handles, (name.into(), Some(node)));
        Some(self.handles)
    }

    pub fn unbind(&mut self, receiver: u64) -> Option<()> {
        let (name, node) = self.receivers.remove(&receiver)?;
        self.context(node?).map(|cx| cx.unbind(Symbol::of(&name)))
    }
}

struct HostReceiver(Symbol);

class! {
    /// A receiver of the host's.
    HostReceiver as "#libpd" {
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

impl HostReceiver {
    fn new(_: &mut BuildContext) -> Self {
        Self(Symbol::EMPTY)
    }

    fn add(world: &World, name: &str) -> Option<NodeId> {
        let name = world.host().intern(name);
        let node = world.host().add_hidden_node(world.root(), Box::new(Self(name)))?;
        NodeContext { world, node }.bind(name, 0);
        Some(node.id)
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        let (symbols, (first, rest)) = (cx.world.symbols.borrow(), message.as_list());
        let first = first.filter(|_| !matches!(message, Message::Other(..)));
        let field = |atom: &Atom| match *atom {
            Atom::Float(value) => ValueRef::Number(value),
            other => ValueRef::Symbol(symbols.text(other.symbol().unwrap_or_default())),
        };
        let selector = [message.selector().into()];
        let words = selector.iter().chain(&first).chain(rest).map(field);
        cx.world.report_event(Direction::Received, symbols.text(self.0), words);
    }
}
