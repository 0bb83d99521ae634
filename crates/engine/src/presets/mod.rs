//! The controller's half of presets and MIDI learn: all that needs the disk.
//!
//! The patch's half is the box `#parameters`. It captures a preset when it is asked to save, and a recall reaches it
//! as messages.

mod folder;
mod learned;
pub mod lookup;
mod name;
mod recall;
mod status;

pub use folder::files_of;
pub use status::{CurrentPreset, PresetStatus};

use crate::event_queue::EventSender;
use crate::inbox::Inbox;
use crate::patch_index::PatchIndex;
use folder::{Folder, Heads};
use learned::Learned;
use name::Name;
use santoor_files::vfs;
use santoor_patch::atom::value::{Value, ValueRef};
use santoor_patch::preset::{Mapping, Preset};
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::Settings;
use santoor_runtime::report::host_protocol::{
    LEARNED, PRESET_DELETE, PRESET_LOAD, PRESET_PROGRAM, PRESET_RECALL, PRESET_SAVE, PRESET_VALUES,
    UNLEARNED,
};
use santoor_runtime::report::{Capture, CapturedPresets, Event, Report};
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A plug-in saves under this, which no file may be called, and takes the preset from the controller.
pub const UNNAMED_PRESET: &str = "/unnamed";

/// Whether the controller answers this address itself.
pub fn is_preset_request(address: &str) -> bool {
    [PRESET_LOAD, PRESET_DELETE, PRESET_PROGRAM, PRESET_VALUES, LEARNED, UNLEARNED]
        .contains(&address)
}

/// What lasts as long as the controller.
pub struct PresetState {
    captured: CapturedPresets,
    pub unnamed: Option<Capture>,
    pub status: PresetStatus,
    learned: Learned,
    heads: Heads,
    /// How many that were sent for the next block have yet to come back. No later one may overtake them.
    under_way: usize,
}

impl PresetState {
    /// With the settings that every version of the patch must be loaded with.
    pub fn new(settings: &Settings) -> (Self, Settings) {
        let state = Self {
            captured: CapturedPresets::default(),
            unnamed: None,
            status: PresetStatus::default(),
            learned: Learned::new(settings.real_time && !settings.internal.is_plugin),
            heads: Heads::default(),
            under_way: 0,
        };
        let captured = Some(state.captured.clone());
        (state, settings.clone().with(|it| it.internal.captured_presets = captured))
    }
}

/// The parts of a controller that presets use, for the patch that it has now.
pub struct Presets<'a> {
    pub state: &'a mut PresetState,
    pub patch: &'a Path,
    pub index: &'a PatchIndex,
    pub settings: &'a Settings,
    pub sender: &'a EventSender,
    pub inbox: &'a mut Inbox,
}

impl Presets<'_> {
    /// Answers a message for the next block in the engine's place, so that a recall comes before the host's next
    /// message. False if the engine must get it.
    pub fn answer_at_once(&mut self, frame: u64, address: &str, words: &[Value]) -> bool {
        if ![PRESET_SAVE, PRESET_LOAD, PRESET_DELETE, PRESET_PROGRAM].contains(&address) {
            return false;
        }
        let state = &mut *self.state;
        if address == PRESET_SAVE || state.under_way > 0 || !self.inbox.has_room() {
            state.under_way += 1;
            return false;
        }
        let request = Event::new(frame, self.settings.sample_rate, address, words);
        self.inbox.answered.push_back(Report::Sent(request));
        self.answer_request(None, address, words);
        true
    }

    /// Acts on a report, if it is a request for presets.
    pub fn answer(&mut self, report: &Report) {
        if let Report::Sent(Event { frame, receiver, message, .. }) = report
            && is_preset_request(receiver)
        {
            if ![LEARNED, UNLEARNED].contains(&&**receiver) {
                self.state.under_way = self.state.under_way.saturating_sub(1);
            }
            self.answer_request(Some(*frame), receiver, message);
        }
    }

    fn answer_request(&mut self, frame: Option<u64>, address: &str, words: &[Value]) {
        let earlier_reports = self.inbox.reports.len();
        let outcome = match (address, words) {
            (PRESET_VALUES, [Value::Number(number), words @ ..]) => {
                self.save(*number as u64, words)
            }
            (PRESET_LOAD, _) => self.load(frame, words),
            (PRESET_DELETE, _) => self.delete(words),
            (PRESET_PROGRAM, _) => self.change_program(frame, words),
            (LEARNED, [name, words @ ..]) => self.note_learned(&name.to_string(), words),
            (UNLEARNED, _) => {
                self.store(words.first().map(Value::to_string).as_deref(), None);
                Ok(())
            }
            _ => Err(self.error(format_args!("{address} is the engine's own"))),
        };
        // A request that fails again says so again.
        if let Err(error) = outcome {
            self.inbox.seen.remove(&error);
            self.report([error]);
        }
        self.state.status.requests += 1;
        let parameter = words.first().filter(|_| [LEARNED, UNLEARNED].contains(&address));
        for report in self.inbox.reports.range(earlier_reports..) {
            if let Report::Problem(problem) = report {
                self.state.status.add_problem(parameter.map(Value::to_string), problem);
            }
        }
    }

    fn folder(&mut self) -> Folder<'_> {
        Folder { patch: self.patch, index: self.index, heads: &mut self.state.heads }
    }

    pub fn offered(&mut self) -> Vec<(String, PathBuf)> {
        let offered = self.folder().offered().into_iter();
        offered.map(|(name, file)| (name.as_str().into(), file)).collect()
    }

    /// The disk is asked, since only it knows whether case makes a difference.
    pub fn would_replace(&mut self, name: &str) -> bool {
        let name = Name::new(Some(&name.into()));
        name.is_ok_and(|name| vfs::is_file(&self.folder().file_to_save(&name)))
    }

    fn make_current(&mut self, file: &Path, values: Vec<(String, f64)>) {
        let (patch, file) = (self.patch.into(), file.into());
        self.state.status.current = Some(CurrentPreset { patch, file, values });
    }

    /// The first word, and a warning of any beyond the `known` ones.
    fn name(&mut self, address: &str, words: &[Value], known: usize) -> Result<Name, Diagnostic> {
        let name = Name::new(words.first()).map_err(|rule| self.error(rule))?;
        if words.len() > known {
            let message = format!(
                "{address} takes `{}` for the name, and leaves the extra words out; a name with spaces is one string, or has a backslash before each",
                name.as_str()
            );
            self.report([Diagnostic::new(Severity::Warning, self.patch, None, message)]);
        }
        Ok(name)
    }

    fn save(&mut self, number: u64, words: &[Value]) -> Result<(), Diagnostic> {
        let captured = self.state.captured.take(number);
        if self.settings.internal.is_plugin && *words == [UNNAMED_PRESET.into()] {
            self.state.unnamed = Some(captured);
            return Ok(());
        }
        let name = self.name(PRESET_SAVE, words, 1)?;
        let (file, patch) = (self.folder().file_to_save(&name), Some(name::of_patch(self.patch)));
        let error = |reason: &dyn Display| {
            Diagnostic::error(&file, None, format_args!("cannot save the preset: {reason}"))
        };
        let preset = Preset { patch, ..captured.map_err(|reason| error(&reason))? };
        folder::write(&file, &preset).map_err(|reason| error(&reason))?;
        self.make_current(&file, preset.values);
        self.notify(format_args!("saved {}", santoor_files::with_slashes(&file)));
        Ok(())
    }

    fn load(&mut self, frame: Option<u64>, words: &[Value]) -> Result<(), Diagnostic> {
        let glide_ms = words.get(1).and_then(Value::as_number);
        let name = self.name(PRESET_LOAD, words, 1 + usize::from(glide_ms.is_some()))?;
        let file = self.folder().file_to_load(&name)?;
        self.recall(frame, &file, glide_ms.unwrap_or(self.settings.preset_glide_ms.into()))
    }

    /// A program that has no preset may be meant for `[pgmin]`.
    fn change_program(&mut self, frame: Option<u64>, words: &[Value]) -> Result<(), Diagnostic> {
        let &[Value::Number(program)] = words else {
            return Err(self.error(format_args!("write `{PRESET_PROGRAM} NUMBER`")));
        };
        let mut offered = self.folder().offered().into_iter();
        let found = offered.find(|(name, _)| name.program() == Some(program));
        found
            .map_or(Ok(()), |(_, it)| self.recall(frame, &it, self.settings.preset_glide_ms.into()))
    }

    pub fn recall(
        &mut self,
        frame: Option<u64>,
        file: &Path,
        glide_ms: f64,
    ) -> Result<(), Diagnostic> {
        let (preset, errors) = folder::read(file)?;
        self.report(errors);
        let values = preset.values.clone();
        self.recall_contents(frame, file, preset, glide_ms)?;
        self.make_current(file, values);
        Ok(())
    }

    pub fn recall_contents(
        &mut self,
        frame: Option<u64>,
        file: &Path,
        mut preset: Preset,
        glide_ms: f64,
    ) -> Result<(), Diagnostic> {
        recall::follow_edits(&mut preset, &self.index.places);
        self.send(frame, file, recall::messages(&preset, glide_ms))
    }

    fn delete(&mut self, words: &[Value]) -> Result<(), Diagnostic> {
        let name = self.name(PRESET_DELETE, words, 1)?;
        let file = self.folder().file_to_delete(&name)?;
        folder::remove(&file).map_err(|error| {
            Diagnostic::error(&file, None, format_args!("cannot delete the preset: {error}"))
        })?;
        self.state.status.current.take_if(|current| !vfs::is_file(&current.file));
        self.notify(format_args!("deleted {}", santoor_files::with_slashes(&file)));
        Ok(())
    }

    fn note_learned(&mut self, name: &str, words: &[Value]) -> Result<(), Diagnostic> {
        let mapping =
            Mapping::parse(words.iter().map(ValueRef::of)).map_err(|it| self.error(it))?;
        self.store(Some(name), Some(mapping));
        let learned = self.state.learned.of(self.patch, &mut Vec::new());
        let sharing = learned.iter().filter(|it| it.0 != name && it.1.source == mapping.source);
        let warnings = Vec::from_iter(sharing.map(|(other, _)| {
            let message = format!(
                "that controller moves `{other}` too; `/santoor/unlearn {other}` ends that"
            );
            Diagnostic::new(Severity::Warning, self.patch, None, message)
        }));
        self.report(warnings);
        self.notify(format_args!(
            "`{name}` follows controller {} on channel {}",
            mapping.source.controller, mapping.source.channel
        ));
        Ok(())
    }

    fn store(&mut self, name: Option<&str>, mapping: Option<Mapping>) {
        let mut problems = Vec::new();
        self.state.learned.set(self.patch, name, mapping, &mut problems);
        self.report(problems);
    }

    pub fn restore_controllers(&mut self, frame: Option<u64>) {
        let mut problems = Vec::new();
        let learned = self.state.learned.of(self.patch, &mut problems).to_vec();
        let messages = learned.iter().map(|entry| recall::controller("learned", entry));
        problems.extend(self.send(frame, self.patch, messages).err());
        self.report(problems);
    }

    fn send(
        &self,
        frame: Option<u64>,
        file: &Path,
        mut messages: impl Iterator<Item = Vec<Value>>,
    ) -> Result<(), Diagnostic> {
        let reason =
            "only a part is recalled: a line is too long, or the queue to the engine is full";
        let is_whole = messages.all(|words| self.sender.send(frame, PRESET_RECALL, &words));
        is_whole.then_some(()).ok_or_else(|| Diagnostic::error(file, None, reason))
    }

    fn report(&mut self, problems: impl IntoIterator<Item = Diagnostic>) {
        self.inbox.reports.extend(problems.into_iter().map(Report::Problem));
    }

    fn notify(&mut self, line: impl Display) {
        if self.settings.reports_notices {
            self.inbox.reports.push_back(Report::Notice(line.to_string()));
        }
    }

    fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.patch, None, message)
    }
}
