//! The half that loads, sends and listens, and does all the allocating.

use super::agenda::{Agenda, Sender};
use super::audio::{Engine, Queues};
use super::reload::{Outline, Swap};
use super::score::Score;
use super::{Gauges, Parcel, Settings, Value};
use crate::patch::score::Cue;
use crate::patch::{self, Diagnostic, Severity};
use crate::runtime::outbox::{self, Report};
use crate::runtime::{Library, Lineage, World};
use crate::{files, objects};
use rtrb::{Consumer, Producer, RingBuffer};
use rustc_hash::FxHashSet;
use std::collections::{BTreeSet, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const QUEUE_BYTES: usize = 1 << 21;
const QUEUED_PARCELS: usize = 8;
/// Distinct problems that are reported of one version of a patch.
const MAX_PROBLEMS: usize = 1000;

/// Loads a patch, runs its loadbangs, and returns the two halves that play it.
///
/// # Errors
/// If the file cannot be read, is no patch or is cut off, or the settings are out of range. A box
/// or wire that fails is no error here: the rest plays, and [`Controller::poll`] has the report.
pub fn open(
    patch: impl AsRef<Path>,
    settings: &Settings,
) -> Result<(Engine, Controller), Diagnostic> {
    let file = patch.as_ref().to_owned();
    let Loaded { world, version, reports } = load(&file, settings, None)?;
    let (agenda, sender) = Agenda::new();
    let (reports_in, report_bytes) = RingBuffer::new(QUEUE_BYTES);
    let (parcels, parcels_out) = RingBuffer::new(QUEUED_PARCELS);
    let (returns_in, returns) = RingBuffer::new(QUEUED_PARCELS);
    let gauges = Arc::<Gauges>::default();
    let queues = Queues {
        agenda,
        reports: reports_in,
        parcels: parcels_out,
        returns: returns_in,
        gauges: gauges.clone(),
    };
    let mut engine = Engine::new(world, queues);
    engine.flush_reports();
    let inbox = Inbox { reports, ..Inbox::default() };
    let settings = settings.clone();
    Ok((
        engine,
        Controller {
            file,
            settings,
            version,
            sender,
            report_bytes,
            parcels,
            returns,
            gauges,
            inbox,
        },
    ))
}

/// Talks to an [`Engine`] from any other thread. Nothing that it does makes the engine wait.
pub struct Controller {
    file: PathBuf,
    settings: Settings,
    version: Version,
    sender: Sender,
    report_bytes: Consumer<u8>,
    parcels: Producer<Box<Parcel>>,
    returns: Consumer<Box<Parcel>>,
    gauges: Arc<Gauges>,
    inbox: Inbox,
}

/// What the next reload needs to know of the patch that is playing.
struct Version {
    outline: Outline,
    lineage: Lineage,
    needs: Needs,
    /// The box and text of each error from building it.
    flaws: FxHashSet<(Option<String>, String)>,
}

/// What the playing version wants of its host.
pub(crate) struct Needs {
    /// The files and folders that it was made from.
    pub sources: BTreeSet<PathBuf>,
    /// Whether a box has failed, perhaps for want of a file.
    pub has_flaws: bool,
    pub has_input: bool,
}

struct Loaded {
    world: Box<World>,
    version: Version,
    reports: VecDeque<Report>,
}

#[derive(Default)]
struct Inbox {
    reports: VecDeque<Report>,
    /// The start of a record whose end has yet to arrive.
    partial: Vec<u8>,
    seen: FxHashSet<Diagnostic>,
    dropped_told: usize,
}

fn take_reports(world: &World) -> VecDeque<Report> {
    let mut outbox = world.outbox.borrow_mut();
    let (mut bytes, length) = (outbox.pending(), outbox.pending().len());
    let reports = std::iter::from_fn(|| outbox::decode(&mut bytes)).collect();
    outbox.consume(length);
    reports
}

fn errors(reports: &VecDeque<Report>) -> impl Iterator<Item = &Diagnostic> {
    reports.iter().filter_map(|report| match report {
        Report::Problem(problem) if problem.severity == Severity::Error => Some(problem),
        _ => None,
    })
}

fn flaw(problem: &Diagnostic) -> (Option<String>, String) {
    (problem.subject.clone(), problem.message.clone())
}

fn load(file: &Path, settings: &Settings, playing: Option<&Version>) -> Result<Loaded, Diagnostic> {
    let setup = settings.setup().map_err(|problem| Diagnostic::error(file, None, problem))?;
    let lineage = playing.map(|version| version.lineage.clone()).unwrap_or_default();
    let library = Library::new(objects::registry(), lineage);
    let world = World::build(setup, library, file)?;
    let mut reports = take_reports(&world);
    let flaws: FxHashSet<_> = errors(&reports).map(flaw).collect();
    if playing.is_some() {
        world.rehearse();
    }
    world.start();
    reports.append(&mut take_reports(&world));
    let has_input = world
        .nodes()
        .any(|node| node.object().is_some_and(|object| object.class().names[0] == "adc~"));
    let needs = Needs { sources: world.sources(), has_flaws: !flaws.is_empty(), has_input };
    let lineage = world.library.lineage.borrow().clone();
    let version = Version { outline: Outline::of(&world), lineage, needs, flaws };
    Ok(Loaded { world, version, reports })
}

impl Controller {
    /// Sends a message that the patch gets at the start of its next block. A leading symbol is the
    /// selector, and no words make a bang. A receiver that starts with `/` is an OSC address.
    ///
    /// # Errors
    /// If the engine is too far behind to take it. The message is dropped.
    pub fn send(&mut self, receiver: &str, message: &[Value]) -> Result<(), Diagnostic> {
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
        self.gauges.frame.load(Relaxed)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn sender(&self) -> Sender {
        self.sender.clone()
    }

    /// Plays a score from the engine's next block, in place of any other, and returns its length.
    ///
    /// # Errors
    /// If the file cannot be read, or the engine has stopped taking work.
    pub fn play_score(&mut self, file: impl AsRef<Path>) -> Result<Duration, Diagnostic> {
        let cues = self.read_score(file.as_ref())?;
        self.play_cues(file.as_ref(), &cues)
    }

    pub(crate) fn read_score(&mut self, file: &Path) -> Result<Vec<Cue>, Diagnostic> {
        let text = files::read_text(file).map_err(|error| {
            Diagnostic::error(file, None, format_args!("cannot open the score: {error}"))
        })?;
        let (cues, slips) = patch::score::read(&text);
        let slips = slips
            .into_iter()
            .map(|slip| Diagnostic::error(file, Some(slip.span.line), slip.message));
        self.inbox.reports.extend(slips.map(Report::Problem));
        Ok(cues)
    }

    pub(crate) fn play_cues(&mut self, file: &Path, cues: &[Cue]) -> Result<Duration, Diagnostic> {
        self.post(Parcel::Score(Score::new(file.to_string_lossy().into(), cues)))?;
        let ms: f64 = cues.iter().filter_map(|cue| cue.wait_ms).map(|ms| ms.max(0.0)).sum();
        Ok(Duration::try_from_secs_f64(ms / 1000.0).unwrap_or(Duration::MAX))
    }

    pub(crate) fn needs(&self) -> &Needs {
        &self.version.needs
    }

    /// How many messages from outside the patch has had.
    pub(crate) fn events(&self) -> u64 {
        self.gauges.events.load(Relaxed)
    }

    /// Loads the patch's files again, and has the engine change to them between two blocks.
    /// Running state carries over, except for the values that the author has changed.
    ///
    /// # Errors
    /// If the patch cannot be read, or has a box or wire that fails and did not before. The old
    /// version plays on.
    pub fn reload(&mut self) -> Result<(), Diagnostic> {
        let Loaded { world, version, mut reports } =
            load(&self.file, &self.settings, Some(&self.version))?;
        let is_new = |error: &&Diagnostic| {
            version.flaws.contains(&flaw(error)) && !self.version.flaws.contains(&flaw(error))
        };
        if let Some(error) = errors(&reports).find(is_new) {
            return Err(error.clone());
        }
        let (count, bytes) =
            (self.gauges.symbols.load(Relaxed), self.gauges.symbol_bytes.load(Relaxed));
        world.make_room_for_symbols((count, bytes));
        self.post(Parcel::Patch(Swap::new(world, &self.version.outline, &version.outline)))?;
        self.version = version;
        self.collect();
        self.inbox.seen.clear();
        // What the new version's loadbangs sent, the old one's have sent already.
        reports.retain(|report| !matches!(report, Report::Sent(_)));
        self.inbox.reports.append(&mut reports);
        Ok(())
    }

    /// The next thing that the patch has printed or sent, or that went wrong. A problem is given only once.
    /// Call this regularly: it also frees what the engine has finished with.
    pub fn poll(&mut self) -> Option<Report> {
        if self.inbox.reports.is_empty() {
            self.collect();
        }
        while let Some(report) = self.inbox.reports.pop_front() {
            let seen = &mut self.inbox.seen;
            match &report {
                Report::Problem(problem)
                    if seen.len() >= MAX_PROBLEMS || !seen.insert(problem.clone()) =>
                {
                    continue;
                }
                Report::Problem(_) if seen.len() == MAX_PROBLEMS => {
                    let last = self.error(format_args!(
                        "{MAX_PROBLEMS} problems have been reported; no more will be"
                    ));
                    return Some(Report::Problem(last));
                }
                _ => return Some(report),
            }
        }
        None
    }

    fn collect(&mut self) {
        while self.returns.pop().is_ok() {}
        // An empty ring reads as an error, after all that it held has been appended.
        let _ = self.report_bytes.read_to_end(&mut self.inbox.partial);
        let mut bytes = &self.inbox.partial[..];
        self.inbox.reports.extend(std::iter::from_fn(|| outbox::decode(&mut bytes)));
        self.inbox.partial = bytes.to_vec();
        let dropped = self.gauges.dropped_reports.load(Relaxed);
        // Doubling keeps the count current without repeating it for ever.
        if dropped > 2 * self.inbox.dropped_told {
            self.inbox.dropped_told = dropped;
            let problem = self.error(format_args!(
                "{dropped} lines and messages were dropped: the patch prints and sends faster than they are read"
            ));
            self.inbox
                .reports
                .push_back(Report::Problem(Diagnostic { severity: Severity::Warning, ..problem }));
        }
    }

    fn post(&mut self, parcel: Parcel) -> Result<(), Diagnostic> {
        while self.returns.pop().is_ok() {}
        self.parcels
            .push(Box::new(parcel))
            .map_err(|_| self.error("the engine is not running, and its queue is full"))
    }

    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(&self.file, None, message)
    }
}
