//! An instance's session, through all the engines that it has.

use super::loading::{Format, Source, open};
use crate::automation::{Automation, Renaming};
use crate::monitor::{Monitor, warn};
use crate::parameters::{Parameters, StoredParameter};
use crate::player::Player;
use crate::project::PatchCopy;
use crate::shared::{Product, Shared};
use clack_plugin::prelude::HostSharedHandle;
use rtrb::{Producer, RingBuffer};
use santoor_engine::{Controller, Engine, Value};
use santoor_host::lock;
use santoor_host::panel::{PanelState, Picker, Server};
use santoor_host::watcher::Watcher;
use santoor_patch::atom::Symbol;
use santoor_patch::{Diagnostic, preset};
use santoor_runtime::report::Report;
use santoor_runtime::report::host_protocol::PARAMETER;
use santoor_session::pack::plugin::Kind;
use santoor_session::services::panel::{Model, Panel};
use santoor_session::services::{link, reloader::Reloader};
use santoor_session::{Console, Session};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Instant;

/// More than all the versions that may wait for an engine can bring.
const QUEUED_RENAMINGS: usize = 2048;

type Job = Box<dyn FnOnce(&mut Control) + Send>;

#[derive(Clone)]
pub struct Jobs(mpsc::Sender<Job>);

impl Jobs {
    pub(super) fn new() -> (Self, mpsc::Receiver<Job>) {
        let (sender, receiver) = mpsc::channel();
        (Self(sender), receiver)
    }

    pub fn post(&self, job: impl FnOnce(&mut Control) + Send + 'static) {
        // The instance may be closing.
        let _ = self.0.send(Box::new(job));
    }

    pub fn call<R: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Control) -> R + Send + 'static,
    ) -> Option<R> {
        let (reply, answer) = mpsc::channel();
        self.post(move |control| drop(reply.send(job(control))));
        answer.recv().ok()
    }
}

pub struct Control<'a> {
    pub(super) session: Session<'a>,
    pub(super) shared: Arc<Shared>,
    pub(super) host: HostSharedHandle<'static>,
    pub(super) is_closing: bool,
    pub(super) format: Format,
    /// What is playing.
    pub(super) source: Source,
    /// What the user chose, even if it cannot be played now.
    pub(super) chosen: Option<PathBuf>,
    /// For the project: the last version of that which loaded.
    pub(super) copy: Option<Arc<[u8]>>,
    /// What is on the disk, as last seen.
    pub(super) on_disk: Option<PatchCopy>,
    /// Watches the disk while the project's copy plays.
    pub(super) watcher: Option<Watcher>,
    /// The patch's values but for the host's parameters, as last captured.
    pub(super) preset: String,
    /// The patch that those belong to, since `/santoor/load` may change to another.
    pub(super) first_file: PathBuf,
    /// A state that could not be read goes back into the project as it came.
    pub(super) unreadable: Option<Vec<u8>>,
    pub(super) panel: Arc<PanelState>,
    pub(super) model: Model,
    /// With its URL.
    pub(super) server: Option<(Server, String)>,
    /// The engine's frame at the panel's last message, and since when it has been there.
    pub(super) undelivered: Option<(u64, Instant)>,
    /// The engine's frame at the last check for an idle host, and the time of that check.
    pub(super) last_idle_check: (u64, Instant),
    /// How many versions had been tried when the parameters were last bound.
    attempts: u64,
    names: Vec<Option<Symbol>>,
    renamings: Option<Producer<Renaming>>,
}

impl<'a> Control<'a> {
    pub(super) fn new(
        product: Product,
        host: HostSharedHandle<'static>,
        jobs: Jobs,
        console: &'a mut Console,
    ) -> Result<Self, Diagnostic> {
        let (format, source) = (Format::default(), Source::BuiltIn);
        let (engine, controller) = open(&product, &source, format)?;
        let parameters = match product.packed {
            Some(_) => Parameters::fixed(&controller.patch_index().parameters),
            None => Parameters::open(),
        };
        let is_vst3 = host.name().is_some_and(|name| name.to_bytes().ends_with(b"(CLAP-as-VST3)"));
        let shared = Arc::new(Shared::new(product, is_vst3, parameters));
        let session = Session::new(controller, format.rate_hz, console);
        let model = Model::default();
        let mut panel = Panel::new_state(session.cx.controller.file(), &model, &session.cx);
        let (touched, sender) = (shared.clone(), jobs.clone());
        panel.on_send = Some(Box::new(move |address, words| {
            let slot = match (address, words) {
                (PARAMETER, [Value::Symbol(name), ..]) => touched.parameters.named(name),
                _ => None,
            };
            // On Linux, clap-wrapper would keep a gesture until the window is next opened, and play it then.
            let is_passed_on =
                !(touched.is_vst3 && cfg!(target_os = "linux")) || touched.has_window.load(Relaxed);
            slot.inspect(|slot| slot.is_touched.store(is_passed_on, Relaxed));
            touched.is_dirty.fetch_or(slot.is_none(), Relaxed);
            sender.post(|control| control.note_panel_message());
        }));
        panel.picker = shared.product.packed.is_none().then(|| {
            Picker::new(move |path| {
                let path = path.to_owned();
                let outcome = jobs.call(move |control| control.choose(path));
                outcome.ok_or("the plug-in has closed")?.map_err(|error| error.to_string())
            })
        });
        let mut control = Self {
            session,
            shared,
            host,
            is_closing: false,
            format,
            source,
            chosen: None,
            copy: None,
            on_disk: None,
            watcher: None,
            preset: String::new(),
            first_file: PathBuf::new(),
            unreadable: None,
            panel: Arc::new(panel),
            model,
            server: None,
            undelivered: None,
            last_idle_check: (0, Instant::now()),
            attempts: 0,
            names: Vec::new(),
            renamings: None,
        };
        control.start(engine, &[]);
        Ok(control)
    }

    /// Plays another engine in place of the present one, with these values and [`Control::preset`].
    pub(super) fn replace(
        &mut self,
        source: Source,
        opened: (Engine, Controller),
        values: &[StoredParameter],
    ) {
        self.session.start_over(opened.1, self.format.rate_hz);
        (self.source, self.undelivered) = (source, None);
        self.start(opened.0, values);
    }

    fn start(&mut self, mut engine: Engine, values: &[StoredParameter]) {
        let (shared, session) = (self.shared.clone(), &mut self.session);
        session.cx.console.copies = Some(Vec::new());
        session.catch_up(&mut engine);
        session.add(Monitor::new(shared.clone()));
        session.add(link::in_plugin());
        if matches!(self.source, Source::File(_)) {
            Reloader::new(&[], &mut session.cx)
                .into_iter()
                .for_each(|reloader| session.add(reloader));
        }
        let panel = Panel::new(self.panel.clone(), self.model.clone(), &shared.status, &session.cx);
        session.add(panel);
        (self.first_file, self.attempts) = (session.cx.controller.file().into(), 0);
        self.recall_preset();

        // The old player must not write its values over the new ones. It is dropped once the lock is free.
        let old = lock(&shared.player).take();
        shared.parameters.restore(values);
        self.bind_parameters();
        let (renamings, consumer) = RingBuffer::new(QUEUED_RENAMINGS);
        (self.names, self.renamings) = (shared.parameters.names(), Some(renamings));
        let player = Box::new(Player::new(engine, Automation::new(&self.names, consumer)));
        shared.has_played.store(false, Relaxed);
        shared.is_offline.store(self.format.is_offline, Relaxed);
        *lock(&shared.player) = Some(player);
        drop(old);
        self.show_source();
    }

    fn recall_preset(&mut self) {
        if self.preset.is_empty() || !self.plays_chosen_patch() {
            return;
        }
        let cx = &mut self.session.cx;
        match preset::read(&self.preset) {
            Ok((preset, errors)) => {
                errors.iter().for_each(|it| {
                    warn(cx, format_args!("a value in the project is left out: {}", it.message))
                });
                let outcome = cx.controller.recall_unnamed_preset(preset);
                cx.console.show(outcome.err().map(Report::Problem));
            }
            Err(error) => {
                warn(cx, format_args!("the project's values are left out: {}", error.message))
            }
        }
    }

    pub(super) fn plays_chosen_patch(&self) -> bool {
        let is_stand_in =
            matches!(self.source, Source::BuiltIn) && self.shared.product.packed.is_none();
        !is_stand_in && self.session.cx.controller.file() == self.first_file
    }

    fn bind_parameters(&mut self) {
        let (cx, parameters) = (&mut self.session.cx, &self.shared.parameters);
        if let count @ 1.. = parameters.bind(&cx.controller.patch_index().parameters) {
            let slots = parameters.slots.len();
            warn(
                cx,
                format_args!(
                    "the host can automate {slots} parameters, so {count} more are only in the panel"
                ),
            );
        }
        if self.shared.product.kind == Kind::Instrument && cx.controller.needs().has_input {
            warn(cx, "[adc~] is silent in an instrument; use the effect, santoor FX");
        }
    }

    fn show_source(&mut self) {
        let name = |path: &PathBuf| {
            let parts =
                Vec::from_iter(path.iter().rev().take(2).map(|part| part.to_string_lossy()));
            Vec::from_iter(parts.into_iter().rev()).join("/")
        };
        lock(&self.shared.summary).title = match (&self.source, &self.shared.product.packed) {
            (_, Some(packed)) => packed.path().with_extension("").to_string_lossy().into(),
            (Source::BuiltIn, None) => "No patch; choose one in the panel".into(),
            (Source::File(path), None) => name(path),
            (Source::Copy(path, _), None) => format!("{} (the project's copy)", name(path)),
        };
        self.panel.picker.as_ref().inspect(|picker| lock(&picker.chosen).clone_from(&self.chosen));
        self.host.request_callback();
    }

    /// Takes up a reload, or a change of patch, that the controller has made.
    pub(super) fn has_new_version(&mut self) -> bool {
        let (attempts, refusal) = self.session.cx.controller.attempts();
        let is_new =
            std::mem::replace(&mut self.attempts, *attempts) != *attempts && refusal.is_none();
        if is_new {
            self.bind_parameters();
            let names = self.shared.parameters.names();
            for (index, name) in
                names.iter().enumerate().filter(|(index, name)| self.names[*index] != **name)
            {
                let _ = self.renamings.as_mut().map(|queue| queue.push((index, *name)));
            }
            self.names = names;
        }
        is_new
    }
}
