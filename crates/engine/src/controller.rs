//! The half that loads, sends and listens, and does all the allocating.
#![warn(missing_docs)]

use crate::arrays::{ArrayJob, ArrayOp};
use crate::classes;
use crate::command::{Command, SharedCounters, WorldReader};
use crate::event_queue::{EventScheduler, EventSender};
use crate::inbox::Inbox;
use crate::loading::{Loaded, Needs, Version, load};
use crate::patch_index::PatchIndex;
use crate::plugin_port::PluginPort;
use crate::presets::{PresetState, PresetStatus, Presets};
use crate::processor::{Engine, Queues};
use crate::requests::{Patch, Pending, QUEUED_VERSIONS, Refusal, Request};
use crate::score::Score;
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_files as files;
use santoor_patch::atom::value::Value;
use santoor_patch::preset::Preset;
use santoor_patch::score::Cue;
use santoor_patch::{self as patch, Diagnostic};
use santoor_runtime::TelemetryRequest;
use santoor_runtime::report::{Capture, Report};
use santoor_runtime::{Registry, ReloadOn, Settings, World};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const QUEUE_BYTES: usize = 1 << 21;
const QUEUED_COMMANDS: usize = 256;

/// Loads a patch, runs its loadbangs, and returns the two halves that play it. A pack that `santoor pack` has
/// made can take the patch's place.
///
/// # Errors
/// If the file cannot be read, is no patch or is cut off, or the settings are out of range. A box
/// or wire that fails is no error here: the rest plays, and [`Controller::poll`] has the report.
pub fn open(
    patch: impl AsRef<Path>,
    settings: &Settings,
) -> Result<(Engine, Controller), Diagnostic> {
    open_with(classes::registry().into(), patch.as_ref(), settings)
}

/// Like [`open`], with a registry that may have more classes. Reloads use it too.
pub fn open_with(
    registry: Arc<Registry>,
    patch: &Path,
    settings: &Settings,
) -> Result<(Engine, Controller), Diagnostic> {
    let (presets, ref settings) = PresetState::new(settings);
    let source = settings.locate(patch);
    let Loaded { world, version, reports } = load(&source, settings, &registry, None)?;
    let file = world.file().to_owned();
    let (scheduler, sender) = EventScheduler::new();
    let (reports_in, report_bytes) = RingBuffer::new(QUEUE_BYTES);
    let (commands, commands_out) = RingBuffer::new(QUEUED_COMMANDS);
    let (returns_in, returns) = RingBuffer::new(QUEUED_COMMANDS);
    let (faded_out_in, faded_out) = RingBuffer::new(QUEUED_VERSIONS);
    let counters = Arc::<SharedCounters>::default();
    let (port, plugin_events) =
        settings.internal.is_plugin.then(|| PluginPort::new(&reports)).unzip();
    let queues = Queues {
        scheduler,
        plugin_events,
        commands: commands_out,
        returns: returns_in,
        waiting: VecDeque::with_capacity(QUEUED_VERSIONS),
        faded_out: faded_out_in,
        counters: counters.clone(),
    };
    let mut engine = Engine::new(world, queues, reports_in);
    engine.port = port.map(Box::new);
    engine.flush_reports();
    let mut controller = Controller {
        played: [(0, Patch { file: file.clone(), index: version.patch_index.clone() })].into(),
        set_folder: file.parent().unwrap_or(Path::new("")).into(),
        file,
        first_source: source.clone(),
        source,
        settings: settings.clone(),
        registry,
        version,
        generation: 0,
        pending: VecDeque::new(),
        request: None,
        accepts_errors: false,
        attempts: (0, None),
        refusal: None,
        faded_out,
        sender,
        commands,
        returns,
        counters,
        inbox: Inbox::new(reports, report_bytes),
        filled_requests: Vec::new(),
        returned_reader: None,
        presets,
    };
    controller.presets().restore_controllers(None);
    Ok((engine, controller))
}

/// Talks to an [`Engine`] from any other thread. Nothing that it does makes the engine wait.
pub struct Controller {
    pub(crate) file: PathBuf,
    /// What was asked for: the same as `file`, or a pack whose patch that is.
    pub(crate) source: PathBuf,
    pub(crate) first_source: PathBuf,
    /// That of the first patch, under which all later ones lie.
    pub(crate) set_folder: PathBuf,
    pub(crate) settings: Settings,
    pub(crate) registry: Arc<Registry>,
    pub(crate) version: Version,
    sender: EventSender,
    /// How many new versions there have been.
    pub(crate) generation: u64,
    pub(crate) pending: VecDeque<Pending>,
    /// The last versions, each with its first frame. The first is the one that reports now come from.
    pub(crate) played: VecDeque<(u64, Patch)>,
    pub(crate) request: Option<Request>,
    /// Whether the next version plays even if it has new errors.
    pub(crate) accepts_errors: bool,
    pub(crate) attempts: (u64, Option<Diagnostic>),
    pub(crate) refusal: Option<Refusal>,
    faded_out: Consumer<Box<World>>,
    commands: Producer<Box<Command>>,
    returns: Consumer<Box<Command>>,
    counters: Arc<SharedCounters>,
    pub(crate) inbox: Inbox,
    /// Those that have come back filled.
    filled_requests: Vec<TelemetryRequest>,
    returned_reader: Option<Box<dyn WorldReader>>,
    presets: PresetState,
}

impl Controller {
    /// Sends a message that the patch gets at the start of its next block. A leading symbol is the
    /// selector, and no words make a bang. A receiver that starts with `/` is an OSC address.
    /// `/santoor/preset/load`, `/santoor/load`, `/santoor/reload` and `/santoor/restart` read their files during the call.
    ///
    /// # Errors
    /// If the engine is too far behind to take it. The message is dropped.
    pub fn send(&mut self, receiver: &str, message: &[Value]) -> Result<(), Diagnostic> {
        let frame = self.frame();
        if self.answer_at_once(frame, receiver, message)
            || self.awaited_by(receiver).is_none()
                && self.presets().answer_at_once(frame, receiver, message)
        {
            return Ok(());
        }
        self.send_for(None, receiver, message)
    }

    /// Like [`Controller::send`], for the logical time of one frame, counted from the engine's first.
    /// Messages run in the order of their frames. One whose frame has passed runs at once.
    ///
    /// # Errors
    /// If 32,768 messages are waiting already. The message is dropped.
    pub fn send_at(
        &mut self,
        frame: u64,
        receiver: &str,
        message: &[Value],
    ) -> Result<(), Diagnostic> {
        self.send_for(Some(frame), receiver, message)
    }

    fn send_for(&self, frame: Option<u64>, name: &str, words: &[Value]) -> Result<(), Diagnostic> {
        self.sender.send(frame, name, words).then_some(()).ok_or_else(|| {
            self.error("a message was dropped: it is too long, or the queue to the engine is full")
        })
    }

    /// The first frame that the engine has not computed.
    pub fn frame(&self) -> u64 {
        self.counters.frame.load(Relaxed)
    }

    #[doc(hidden)]
    pub fn sender(&self) -> EventSender {
        self.sender.clone()
    }

    /// Plays a score from the engine's next block, in place of any other, and returns its length.
    ///
    /// # Errors
    /// If the file cannot be read, or the engine has stopped taking work.
    pub fn play_score(&mut self, file: impl AsRef<Path>) -> Result<Duration, Diagnostic> {
        let file = self.settings.locate(file.as_ref());
        let cues = self.read_score(&file)?;
        self.play_cues(&file, &cues)
    }

    /// Overwrites a part of an array, before the messages of the engine's next block. If the array is
    /// missing or too short, [`Controller::poll`] has the report.
    ///
    /// # Errors
    /// If the engine has stopped taking work.
    pub fn write_array(
        &mut self,
        name: &str,
        offset: usize,
        samples: &[f32],
    ) -> Result<(), Diagnostic> {
        self.post_array(name, samples.into(), ArrayOp::Write { offset })
    }

    /// Like [`Controller::write_array`] for the whole array, which takes this length. The engine copies
    /// nothing, so a long sound makes no block late.
    ///
    /// # Errors
    /// If the engine has stopped taking work.
    pub fn replace_array(&mut self, name: &str, mut samples: Vec<f32>) -> Result<(), Diagnostic> {
        samples.resize(samples.len().max(1), 0.0);
        self.post_array(name, samples, ArrayOp::Replace)
    }

    /// Asks for a copy of an array, which [`Controller::poll`] gives as [`Report::Array`] once the engine
    /// has played on.
    ///
    /// ```
    /// # mod santoor {
    /// #     pub use {santoor_engine::*, santoor_files::Assets, santoor_patch::Diagnostic};
    /// #     pub use santoor_runtime::report::Report;
    /// # }
    /// # let assets = santoor::Assets::new();
    /// # assets.insert("main.wire", *b"array steps 4 = 0 2 4 7");
    /// # let mut settings = santoor::Settings::default();
    /// # settings.assets = Some(assets);
    /// # let (mut engine, mut controller) = santoor::open("main.wire", &settings)?;
    /// controller.write_array("steps", 2, &[3.0])?;
    /// controller.request_array("steps")?;
    /// let steps = loop {
    ///     engine.process(&[], &mut [0.0; 128]);
    ///     if let Some(santoor::Report::Array { samples, .. }) = controller.poll() {
    ///         break samples;
    ///     }
    /// };
    /// assert_eq!(steps, [0.0, 2.0, 3.0, 7.0]);
    /// # Ok::<(), santoor::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If the engine has stopped taking work.
    pub fn request_array(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.post_array(name, Vec::new(), ArrayOp::Read { length: None })
    }

    fn post_array(
        &mut self,
        name: &str,
        samples: Vec<f32>,
        operation: ArrayOp,
    ) -> Result<(), Diagnostic> {
        self.post(Command::Array(ArrayJob { name: name.into(), samples, operation }))
    }

    /// The presets that the patch is offered, in alphabetical order.
    #[doc(hidden)]
    pub fn preset_names(&mut self) -> Vec<String> {
        self.offered_presets().into_iter().map(|(name, _)| name).collect()
    }

    /// Like [`Controller::preset_names`], each with its file.
    #[doc(hidden)]
    pub fn offered_presets(&mut self) -> Vec<(String, PathBuf)> {
        self.presets().offered()
    }

    /// Whether a save under this name would replace a file.
    #[doc(hidden)]
    pub fn would_replace_preset(&mut self, name: &str) -> bool {
        self.presets().would_replace(name)
    }

    #[doc(hidden)]
    pub fn preset_status(&mut self) -> &mut PresetStatus {
        &mut self.presets.status
    }

    /// Lets each diagnostic be given once more.
    #[doc(hidden)]
    pub fn forget_diagnostics(&mut self) {
        self.inbox.seen.clear();
    }

    /// Recalls a preset from any file, at once and in the next block.
    #[doc(hidden)]
    pub fn recall_preset(&mut self, file: &Path) -> Result<(), Diagnostic> {
        self.presets().recall(None, file, 0.0)
    }

    /// The preset that the patch has captured for [`UNNAMED_PRESET`](crate::UNNAMED_PRESET), once `poll` has met it.
    #[doc(hidden)]
    pub fn take_unnamed_preset(&mut self) -> Option<Capture> {
        self.presets.unnamed.take()
    }

    /// Like [`Controller::recall_preset`], for one in memory.
    #[doc(hidden)]
    pub fn recall_unnamed_preset(&mut self, preset: Preset) -> Result<(), Diagnostic> {
        let file = self.file.clone();
        self.presets().recall_contents(None, &file, preset, 0.0)
    }

    pub(crate) fn presets(&mut self) -> Presets<'_> {
        self.presets_of(false)
    }

    /// Those of the newest version, or of the one that the last report came from.
    pub(crate) fn presets_of(&mut self, is_for_report: bool) -> Presets<'_> {
        let Self { presets: state, file, version, played, settings, sender, inbox, .. } = self;
        let played = played.front().filter(|_| is_for_report).map(|(_, it)| (&it.file, &it.index));
        let (patch, index) = played.unwrap_or((file, &version.patch_index));
        Presets { state, patch, index, settings, sender, inbox }
    }

    #[doc(hidden)]
    pub fn patch_index(&self) -> &Arc<PatchIndex> {
        &self.version.patch_index
    }

    /// That of the version that the engine has, while a newer one may wait for it.
    #[doc(hidden)]
    pub fn playing_index(&self) -> &Arc<PatchIndex> {
        self.played.back().map_or(&self.version.patch_index, |(_, patch)| &patch.index)
    }

    /// How many versions wait for a beat. Any other takes over within a block, or never if the host has stopped.
    fn waiting_versions(&self) -> usize {
        if self.settings.reload_on == ReloadOn::Now { 0 } else { self.pending.len() }
    }

    /// That of the version which telemetry is about: the newest, unless that waits for a beat.
    #[doc(hidden)]
    pub fn telemetry_index(&self) -> &Arc<PatchIndex> {
        if self.waiting_versions() == 0 { self.patch_index() } else { self.playing_index() }
    }

    fn telemetry_generation(&self) -> u64 {
        self.generation - self.waiting_versions() as u64
    }

    /// Has the engine fill this request, in place of the last one, which then comes back.
    #[doc(hidden)]
    pub fn request_telemetry(
        &mut self,
        request: Option<TelemetryRequest>,
    ) -> Result<(), Diagnostic> {
        self.post(Command::Telemetry(request.map(|request| {
            Box::new(TelemetryRequest { generation: self.telemetry_generation(), ..request })
        })))
    }

    /// Only those of the playing version.
    #[doc(hidden)]
    pub fn take_telemetry(&mut self) -> Vec<TelemetryRequest> {
        let (generation, is_playing) =
            (self.telemetry_generation(), self.pending.len() == self.waiting_versions());
        self.filled_requests.retain(|request| request.generation == generation && is_playing);
        std::mem::take(&mut self.filled_requests)
    }

    /// Has the engine run a reader, which then comes back. Only one may be on its way.
    #[doc(hidden)]
    pub fn post_reader(&mut self, reader: Box<dyn WorldReader>) -> Result<(), Diagnostic> {
        self.post(Command::Read(reader))
    }

    #[doc(hidden)]
    pub fn take_reader(&mut self) -> Option<Box<dyn WorldReader>> {
        self.returned_reader.take()
    }

    #[doc(hidden)]
    pub fn read_score(&mut self, file: &Path) -> Result<Vec<Cue>, Diagnostic> {
        let text = files::read_text(file).map_err(|error| {
            Diagnostic::error(file, None, format_args!("cannot open the score: {error}"))
        })?;
        let (cues, errors) = patch::score::read(&text);
        let errors = errors
            .into_iter()
            .map(|error| Diagnostic::error(file, Some(error.span.line), error.message));
        self.inbox.reports.extend(errors.map(Report::Problem));
        Ok(cues)
    }

    #[doc(hidden)]
    pub fn play_cues(&mut self, file: &Path, cues: &[Cue]) -> Result<Duration, Diagnostic> {
        self.post(Command::Score(Score::new(file.to_string_lossy().into(), cues)))?;
        let ms: f64 = cues.iter().filter_map(|cue| cue.wait_ms).map(|ms| ms.max(0.0)).sum();
        Ok(Duration::try_from_secs_f64(ms / 1000.0).unwrap_or(Duration::MAX))
    }

    #[doc(hidden)]
    pub fn needs(&self) -> &Needs {
        &self.version.needs
    }

    /// How many messages from outside the patch has had.
    #[doc(hidden)]
    pub fn events(&self) -> u64 {
        self.counters.events.load(Relaxed)
    }

    /// The next thing that the patch has printed or sent, or that went wrong. A diagnostic is given only once.
    /// Call this regularly: it also frees what the engine has finished with, and answers the requests that
    /// need files, such as `/santoor/load` from a score.
    pub fn poll(&mut self) -> Option<Report> {
        if let Some(request) = self.inbox.answered.pop_front() {
            return Some(request);
        }
        if self.inbox.reports.is_empty() {
            self.collect();
        }
        let report = self.inbox.next(&self.file);
        self.answer(report.as_ref());
        report
    }

    pub(crate) fn collect(&mut self) {
        self.take_returns();
        self.read_reports();
        // The engine may have changed versions in between.
        self.take_returns();
    }

    pub(crate) fn read_reports(&mut self) {
        self.inbox.collect(&self.file, self.counters.dropped_reports.load(Relaxed));
    }

    pub(crate) fn take_returns(&mut self) {
        while self.faded_out.pop().is_ok() {}
        while let Ok(command) = self.returns.pop() {
            match *command {
                Command::Patch(swap) => {
                    // The old version has filled them, even those that were meant for the new one.
                    self.filled_requests.clear();
                    self.note_swap(&swap);
                }
                Command::Telemetry(request) => {
                    self.filled_requests.extend(request.map(|request| *request))
                }
                Command::Array(ArrayJob {
                    name,
                    samples,
                    operation: ArrayOp::Read { length: Some(length) },
                }) => {
                    let report = if samples.len() == length {
                        Some(Report::Array { name, samples })
                    } else {
                        let again = ArrayOp::Read { length: None };
                        self.post_array(&name, Vec::with_capacity(length), again)
                            .err()
                            .map(Report::Problem)
                    };
                    self.inbox.reports.extend(report);
                }
                Command::Read(reader) => self.returned_reader = Some(reader),
                Command::Array(_) | Command::Score(_) => {}
            }
        }
    }

    pub(crate) fn post(&mut self, command: Command) -> Result<(), Diagnostic> {
        self.take_returns();
        self.commands.push(Box::new(command)).map_err(|_| self.stalled())
    }

    fn stalled(&self) -> Diagnostic {
        self.error("the engine is not running, and its queue is full")
    }

    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(&self.file, None, message)
    }
}
